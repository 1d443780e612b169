"""Markdown as people write it: lead-ins, comments, rules, moved entries and repeated headings."""

import pytest

from dossier_core.model import sections
from dossier_core.service import conflicts
from dossier_core.service.conflicts import Resolution
from tests.support import append, body_of, conflict_from, create, opened, save, state

HEAD = "## Findings\n"


@pytest.fixture
def ctx(tmp_path):
    return opened(tmp_path / "store")


def settled(ctx, *, base, current, proposed, keep):
    create(ctx, body=HEAD + base)
    revision = state(ctx).revision
    save(ctx, base=revision, body=HEAD + current)
    conflict = conflict_from(ctx, base=revision, body=HEAD + proposed)
    conflicts.resolve(ctx, "pricing", conflict, Resolution(keep))
    return body_of(ctx).removeprefix(HEAD)


def joined(ctx, *, target, source):
    create(ctx, body=HEAD + target)
    create(ctx, name="Vendors", body=HEAD + source)
    conflicts.resolve_merge(ctx, "vendors", "pricing", Resolution("both"))
    return body_of(ctx).removeprefix(HEAD)


@pytest.mark.parametrize(
    ("target", "source"),
    [
        ("**Acme**\n\nToo dear.\n", "**Globex**\n\nNo SOC 2.\n"),
        ("Acme:\n\nToo dear.\n", "Globex:\n\nToo dear.\n"),
        ("**Acme**\n\nPros:\n- Cheap\n", "**Globex**\n\nPros:\n- Fast\n"),
        ("Blockers:\n- None\n", "Risks:\n- n/a\n"),
        ("We asked Acme.\n", "Run:\n```\nmake\n```\n\nThat takes an hour.\n"),
    ],
)
def test_a_topic_merge_keeps_text_under_its_lead_in(ctx, target, source):
    assert joined(ctx, target=target, source=source) == f"{target}\n{source}"


def test_a_topic_merge_joins_what_stands_under_one_bold_line(ctx):
    acme, globex, cons = (
        "**Acme**\n\nPros:\n- Cheap\n",
        "**Globex**\n\nPros:\n- Fast\n",
        "Cons:\n- Slow\n",
    )
    merged = joined(ctx, target=f"{acme}\n{globex}", source=f"**Acme**\n\n{cons}")
    assert merged == f"{acme}\n{cons}\n{globex}"


ACME, GLOBEX = "Acme:\n- Cheap\n", "Globex:\n- Fast\n"
TABLE = "| Vendor | Price |\n|---|---|\n"
MONDAY, FRIDAY = "### Call\n- Monday with Acme\n", "### Call\n- Friday with Globex\n"
CHANGES_THAT_MERGE = {
    "added under a lead-in that was removed": (
        f"{ACME}\n{GLOBEX}",
        ACME,
        f"{ACME}\n{GLOBEX}- Breached\n",
        f"{ACME}\nGlobex:\n\n- Breached\n",
    ),
    "added under a lead-in that was renamed": (
        ACME,
        "Acme Ltd:\n- Cheap\n",
        f"{ACME}- Breached\n",
        "Acme Ltd:\n- Cheap\n- Breached\n",
    ),
    "added to a table that was removed": (
        f"Quotes.\n\n{TABLE}| Acme | 1 |\n",
        "Quotes.\n",
        f"Quotes.\n\n{TABLE}| Acme | 1 |\n| Globex | 2 |\n",
        f"Quotes.\n\n{TABLE}| Globex | 2 |\n",
    ),
    "moved and removed": (
        "- Draft\n- Review\n- Sign\n",
        "- Draft\n- Review\n",
        "- Sign\n- Draft\n- Review\n",
        "- Draft\n- Review\n",
    ),
    "moved and ticked": (
        "- [ ] Draft\n- [ ] Review\n- [ ] Sign\n",
        "- [ ] Draft\n- [ ] Review\n- [x] Sign\n",
        "- [ ] Sign\n- [ ] Draft\n- [ ] Review\n",
        "- [ ] Draft\n- [ ] Review\n- [x] Sign\n",
    ),
    "added under a heading that was repeated above": (
        MONDAY,
        f"{FRIDAY}\n{MONDAY}",
        f"{MONDAY}- They agreed\n",
        f"{FRIDAY}\n{MONDAY}- They agreed\n",
    ),
    "added under a repeated heading whose twin was removed": (
        f"{MONDAY}\n{FRIDAY}",
        FRIDAY,
        f"{MONDAY}\n{FRIDAY}- They agreed\n",
        f"{FRIDAY}- They agreed\n",
    ),
}


@pytest.mark.parametrize("keep", ["current", "proposed", "both"])
@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize("case", CHANGES_THAT_MERGE)
def test_settling_applies_both_changes(ctx, case, swapped, keep):
    base, current, proposed, expected = CHANGES_THAT_MERGE[case]
    if swapped:
        current, proposed = proposed, current
    assert settled(ctx, base=base, current=current, proposed=proposed, keep=keep) == expected


def test_an_item_that_both_renumbered_takes_the_children_of_both(ctx):
    merged = settled(
        ctx,
        base="1. Draft\n2. Sign\n   - Legal\n",
        current="1. Plan\n2. Draft\n3. Sign\n   - Legal\n   - Sales\n",
        proposed="1. Sign\n   - Legal\n   - Board\n",
        keep="both",
    )
    assert merged == "1. Plan\n3. Sign\n   - Legal\n   - Sales\n   - Board\n"


def test_an_append_finds_its_heading_under_another_subheading(ctx):
    create(ctx, body=f"{HEAD}### Vendors\n#### Acme\n- Cheap\n\n#### Globex\n- Fast\n")
    append(ctx, "#### Acme\n- Breached")
    assert (
        body_of(ctx)
        == f"{HEAD}### Vendors\n#### Acme\n- Cheap\n- Breached\n\n#### Globex\n- Fast\n"
    )


def test_a_heading_inside_a_comment_starts_no_section(ctx):
    comment = "<!--\n## Old plan\n\n- Wait.\n-->\n"
    create(ctx, body=f"{HEAD}- One.\n\n{comment}\n## Next Steps\n- Call.\n")
    append(ctx, "- Two.")
    assert body_of(ctx) == f"{HEAD}- One.\n\n{comment}\n- Two.\n\n## Next Steps\n- Call.\n"


def test_a_comment_that_is_never_closed_hides_no_section():
    body = f"{HEAD}<!-- check\n\n## Decisions\n- Go.\n\n## Next Steps\n<!-- ask -->\n- A --> B\n"
    assert [section.heading for section in sections.split(body)[1:]] == [
        "Findings",
        "Decisions",
        "Next Steps",
    ]
    arrow = f"{HEAD}<!-- check\n\n## Decisions\n- A --> B\n"
    assert sections.items(arrow, "Decisions") == ["A --> B"]


def test_an_append_goes_above_the_rule_that_ends_its_section(ctx):
    create(ctx, body=f"{HEAD}- One.\n\n---\n\n## Next Steps\n- Call.\n")
    append(ctx, "- Two.")
    append(ctx, "Three.")
    assert body_of(ctx) == f"{HEAD}- One.\n- Two.\n\nThree.\n\n---\n\n## Next Steps\n- Call.\n"
