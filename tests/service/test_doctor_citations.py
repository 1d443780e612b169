import pytest

from dossier_core.service import doctor
from tests.support import append, create

CITED = "[src:art_1#L1]"


def uncited(ctx):
    found = [finding for finding in doctor.examine(ctx) if finding.check.startswith("uncited")]
    return [(finding.check, finding.message) for finding in found]


def test_decisions_and_findings_without_a_source_share_one_line(ctx):
    body = f"## Decisions\n- Go.\n\n## Findings\n- One.\n- Two {CITED}\n\n### Old\nThree.\n"
    create(ctx, body=body)
    assert uncited(ctx) == [("uncited_decision", "1 decision and 2 findings without a source")]


@pytest.mark.parametrize(
    "text",
    [
        "None yet.",
        "- _No findings so far_",
        "(nothing yet)",
        "- [ ] Send the model (from: Maya Sample; to: Sam Sample)",
        "<!-- What did we learn? -->",
        f"The survey {CITED} found:\n- One.\n- Two.",
        f"**Acme**\n\n- One {CITED}\n\n```\nlog\n```\n\n---",
        f"| Plan | Churn |\n|---|---|\n| Pro | 3% {CITED} |",
    ],
)
def test_what_claims_nothing_or_is_cited_is_not_counted(ctx, text):
    create(ctx, body=f"## Findings\n{text}\n")
    assert uncited(ctx) == []
    append(ctx, "None of the customers renewed.")
    assert uncited(ctx) == [("uncited_finding", "1 finding without a source")]


def test_an_imported_note_is_the_source_of_what_it_said(ctx, cli, tmp_path):
    note = tmp_path / "Pricing.md"
    note.write_bytes(b"---\r\ntags: a\r\n---\r\n## Decisions\r\n* Go.\r\n## Findings\r\n* One.\r\n")
    cli("import", note)
    assert uncited(ctx) == []
    append(ctx, "- Two.")
    assert uncited(ctx) == [("uncited_finding", "1 finding without a source")]
