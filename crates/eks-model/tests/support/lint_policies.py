"""Reads a JSON list of policy documents and prints parliament's findings for each, one for each action."""

import json
import sys
from collections.abc import Iterator

from parliament import analyze_policy_string  # type: ignore


def findings(text: str) -> Iterator[str]:
    document = json.loads(text)
    for statement in document["Statement"]:
        # A trust policy's resource is its role. parliament stops reading a statement that does not name one.
        if "Principal" in statement:
            statement.setdefault("Resource", "arn:aws:iam::111122223333:role/itself")
    for finding in analyze_policy_string(json.dumps(document)).findings:
        for detail in finding.detail if isinstance(finding.detail, list) else [finding.detail]:
            yield f"{finding.issue} {detail['action'] if isinstance(detail, dict) else detail}"


json.dump([sorted(set(findings(text))) for text in json.load(sys.stdin)], sys.stdout)
