"""A section edit changes that section and no other, or is refused."""

import pytest

from dossier_core.model.sections import SectionEdit
from dossier_core.service import briefing, reading
from dossier_core.service.meeting import mark_met
from tests.support import append, body_of, create, refused, save, state

LATER = "## Decisions\n- Go.\n\n## Findings\n```{}\nSELECT 1\n```\n"


def replace(ctx, heading, text):
    return save(ctx, base=state(ctx).revision, sections=[SectionEdit(heading, text, True)])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("heading", ["# Appendix", "Appendix\n--------", "Appendix\n==="])
def test_a_section_ends_at_a_heading_of_any_style(ctx, heading, newline):
    appendix = f"{heading}\nKept.\n".replace("\n", newline)
    create(ctx, body="# Pricing\n\n## Next Steps\n- Old.\n\n".replace("\n", newline) + appendix)
    replace(ctx, "Next Steps", "- New.")
    append(ctx, "- Then.", "Next Steps")
    assert body_of(ctx).endswith(f"- New.\n- Then.\n\n{appendix}")


def test_an_underlined_section_can_be_read_and_edited(ctx):
    create(ctx, body="Pricing\n=======\n\nFindings\n--------\n- Old.\n")
    replace(ctx, "findings", "- New.")
    assert reading.recall(ctx, "pricing", "Findings").data.distilled_state == (
        "Findings\n--------\n- New.\n"
    )


def test_a_new_section_does_not_fall_under_an_appendix(ctx):
    create(ctx, body="# Pricing\n\n## Findings\n- One.\n\n# Appendix\nKept.\n")
    append(ctx, "- Churn.", "Risks")
    assert body_of(ctx).endswith("- One.\n\n## Risks\n- Churn.\n\n# Appendix\nKept.\n")


@pytest.mark.parametrize("language", ["", "sql"])
@pytest.mark.parametrize("whole", [False, True])
def test_a_cut_off_fence_takes_no_other_section_with_it(ctx, language, whole):
    later = LATER.format(language)
    cut_off = "It fails:\n```\nTraceback (most recent"
    create(ctx, body=f"## Current State\n{cut_off if whole else 'Fine.'}\n\n{later}")
    if not whole:
        replace(ctx, "Current State", cut_off)
        assert f"{cut_off}\n```\n\n{later}" in body_of(ctx)
    replace(ctx, "Current State", "Mended.")
    assert body_of(ctx) == f"## Current State\nMended.\n\n{later}"


def test_two_cut_off_fences_that_read_as_one_block_refuse_the_edit(ctx):
    body = "## Current State\n```\nfirst\n\n## Decisions\n- Go.\n\n## Findings\n```\nsecond\n"
    create(ctx, body=body)
    with refused("invalid_input", "would also change Decisions, Findings"):
        replace(ctx, "Current State", "Mended.")
    assert body_of(ctx) == body


def test_an_append_after_a_cut_off_fence_is_not_code(ctx):
    create(ctx, body="## Findings\n```\nTraceback\n")
    append(ctx, "- Two.")
    assert body_of(ctx) == "## Findings\n```\nTraceback\n```\n\n- Two.\n"


def test_an_append_goes_above_subheadings_or_under_the_one_that_it_names(ctx):
    create(ctx, body="## Decisions\n- Go.\n\n### Rejected\n- Wait.\n")
    append(ctx, "- Hire.", "Decisions")
    append(ctx, "### Deferred\n- Rebrand.\n\n### rejected\n- Sell.", "Decisions")
    append(ctx, "#### Detail\nSmall.", "Decisions")
    assert body_of(ctx) == (
        "## Decisions\n- Go.\n- Hire.\n\n#### Detail\nSmall.\n\n"
        "### Rejected\n- Wait.\n- Sell.\n\n### Deferred\n- Rebrand.\n"
    )


def test_an_appended_row_joins_its_table(ctx):
    create(ctx, body="## Findings\n| Vendor |\n|---|\n| Acme |\n")
    append(ctx, "| Globex |")
    assert body_of(ctx).endswith("| Acme |\n| Globex |\n")


@pytest.mark.parametrize("heading", ["## Risks", "# Risks", "Risks\n-----"])
@pytest.mark.parametrize("replaces", [True, False])
def test_text_that_would_start_another_section_is_refused_by_name(ctx, heading, replaces):
    base = create(ctx).revision
    edit = SectionEdit("Current State", f"Done.\n\n{heading}\nChurn.", replaces)
    with refused("invalid_input", 'another section: "Risks"'):
        save(ctx, base=base, sections=[edit])
    assert state(ctx).revision == base


def test_the_brief_shows_an_append_that_begins_with_a_subheading(ctx):
    create(ctx, lead="Wen")
    mark_met(ctx, "Wen")
    append(ctx, "### Acme\nPrice: 10k")
    assert "- **Found:** Acme: Price: 10k" in briefing.brief(ctx, "Wen").data.markdown


def test_an_empty_body_beside_a_field_is_refused(ctx):
    base = create(ctx).revision
    with refused("invalid_input", "empty body"):
        save(ctx, base=base, body="", fields={"status": "blocked"})
    assert state(ctx).revision == base


@pytest.mark.parametrize(
    ("body", "warned"),
    [
        (r"# Pricing\n\n## Findings\n- One.", True),
        ("## Findings\n" + r"- One.\n- Two.", True),
        ("## Findings\n" + r"- Files are in C:\new, and lines end in `\n\n`.", False),
    ],
)
def test_line_breaks_sent_as_backslash_n_get_a_warning(ctx, body, warned):
    warnings = save(ctx, base=create(ctx).revision, body=body).warnings
    assert any(r"literal \n" in warning for warning in warnings) == warned
