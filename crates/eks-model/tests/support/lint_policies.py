"""Reads a JSON list of policy documents and prints parliament's findings for each."""

import json
import sys

from parliament import analyze_policy_string  # type: ignore


def findings(document: str) -> list[dict[str, str]]:
    policy = analyze_policy_string(document)
    return [{"issue": finding.issue, "detail": str(finding.detail)} for finding in policy.findings]


json.dump([findings(document) for document in json.load(sys.stdin)], sys.stdout)
