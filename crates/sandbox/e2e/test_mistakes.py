"""What the Pulumi CLI prints for a program with three mistakes."""

import os

from harness import REPOSITORY

RECORD = REPOSITORY / "examples/mistakes/preview.txt"
REFRESH = "UPDATE_PREVIEW=1 cargo sandbox e2e -k mistakes"


def test_one_preview_names_all_three_mistakes(sandbox):
    preview = sandbox.project("examples/mistakes").preview(fails=True)
    # Lines that start with @ are the CLI's sign of life, and depend on how long it waits.
    lines = [line.rstrip() for line in preview.output.splitlines() if not line.startswith("@ ")]
    printed = "\n".join(lines).rstrip() + "\n"
    if os.environ.get("UPDATE_PREVIEW"):
        RECORD.write_text(printed)
    assert printed == RECORD.read_text(), f"if the change is wanted, run: {REFRESH}"
    assert all(f"[{code}]" in printed for code in ("invalid-service-range", "image-architecture", "sizes-out-of-order"))
    assert [step for step in preview.steps if step.type.startswith("aws:")] == []


def test_the_readme_shows_that_preview():
    readme = " ".join((REPOSITORY / "README.md").read_text().split())
    problems = [line.strip() for line in RECORD.read_text().splitlines() if "- property" in line]
    assert len(problems) == 3
    assert [problem for problem in problems if problem not in readme] == []
