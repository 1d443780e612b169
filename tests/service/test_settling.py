"""Conflicts and topic merges keep every entry, with its children and under its headings."""

import shutil

import pytest

from dossier_core.model.sections import SectionEdit
from dossier_core.service import conflicts
from dossier_core.service.merging import merge
from tests.support import (
    BODY,
    append,
    body_of,
    conflict_from,
    create,
    hand_edit,
    refused,
    save,
    state,
)


def disputes(ctx, conflict):
    return conflicts.show_conflict(ctx, "pricing", conflict).data.disputes


def settle(ctx, conflict, keep):
    conflicts.resolve(ctx, "pricing", conflict, conflicts.Resolution(keep))


def clash_of(ctx, was, ours, theirs, heading="Findings"):
    base = create(ctx, body=f"## {heading}\n{was}").revision
    save(ctx, base=base, body=f"## {heading}\n{ours}")
    return conflict_from(ctx, base=base, body=f"## {heading}\n{theirs}")


def merged(ctx, target, source):
    create(ctx, "Pricing", f"## Findings\n{target}")
    create(ctx, "Other", f"## Findings\n{source}")
    merge(ctx, "other", "pricing")
    return body_of(ctx).removeprefix("## Findings\n")


def test_a_topic_merge_keeps_each_line_under_its_own_subheading(ctx):
    target = "### Acme\n- Price: 10k\n\n### Initech\n- SOC 2: no\n"
    source = "### Globex\n- SOC 2: no\n- Price: 10k\n\n### Acme\n- Breached in March\n"
    assert merged(ctx, target, source) == (
        "### Globex\n- SOC 2: no\n- Price: 10k\n\n"
        "### Acme\n- Price: 10k\n- Breached in March\n\n### Initech\n- SOC 2: no\n"
    )


def test_a_topic_merge_keeps_each_line_under_its_own_lead_in_or_table_head(ctx):
    target = "**Acme**\n- Price: 10k\n\n| SOC 2 |\n|---|\n| no |\n\nSee the deck.\n"
    source = (
        "- Loose.\n\n**Globex**\n- Price: 10k\n\n"
        "| SOC 2 |\n|---|\n| due |\n\n| SSO |\n|---|\n| no |\n"
    )
    assert merged(ctx, target, source) == (
        "- Loose.\n\n**Acme**\n- Price: 10k\n\n| SOC 2 |\n|---|\n| no |\n\nSee the deck.\n\n"
        "**Globex**\n- Price: 10k\n\n| SOC 2 |\n|---|\n| due |\n\n| SSO |\n|---|\n| no |\n"
    )


def test_a_topic_merge_joins_rows_under_their_own_table_head(ctx):
    soc, sso = "| SOC 2 |\n|---|\n", "| SSO |\n|---|\n| no |\n"
    joined = merged(ctx, f"{soc}| no |\n\nSee the deck.\n", f"{soc}| due |\n\n{sso}")
    assert joined == f"{soc}| no |\n| due |\n\nSee the deck.\n\n{sso}"


@pytest.mark.parametrize("was", ["", "None.\n", "- Undecided\n"])
def test_keeping_both_leaves_each_item_its_children(ctx, was):
    acme = "- Acme\n  - rejected\n  - too dear\n"
    globex = "- Globex\n  - rejected\n  - no SOC 2\n"
    settle(ctx, clash_of(ctx, was, acme, globex), "both")
    assert body_of(ctx) == f"## Findings\n{acme}{globex}"


@pytest.mark.parametrize(
    ("was", "ours", "theirs", "result"),
    [
        ("- a\n", "- a\n- b\n", "- a\n- c\n", "- a\n- b\n- c\n"),
        ("- a\n", "- a\n- b\n", "- b\n- a\n- c\n", "- a\n- b\n- c\n"),
        ("Text.\n", "Text.\nOurs.\n", "Text.\nTheirs.\n", "Text.\nOurs.\nTheirs.\n"),
        ("- a\n", "- a\n  - b\n", "- a\n  - c\n", "- a\n  - b\n  - c\n"),
        ("  - a\n", "  - a\n  - b\n", "- c\n- a\n", "- c\n- a\n- b\n"),
        (
            "- first\n- second\n",
            "- first!\n- second\n",
            "- first\n- second?\n",
            "- first!\n- second?\n",
        ),
        ("- a\n- b\n- c\n", "- b\n- c\n", "- a\n- b\n", "- b\n"),
        ("|h|\n|-|\n", "|h|\n|-|\n\nText.\n", "|h|\n|-|\n|r|\n", "|h|\n|-|\n|r|\n\nText.\n"),
        ("- a\n", "- a\n### X\n- b\n", "- a\n- c\n", "- a\n- c\n### X\n- b\n"),
    ],
)
def test_changes_to_different_entries_need_no_choice(ctx, was, ours, theirs, result):
    conflict = clash_of(ctx, was, ours, theirs)
    assert not disputes(ctx, conflict)
    settle(ctx, conflict, "current")
    assert body_of(ctx) == f"## Findings\n{result}"


def test_only_the_entry_that_both_changed_is_disputed(ctx):
    conflict = clash_of(ctx, "- Costs 10k\n", "- Costs 12k\n- Ours.\n", "- Theirs.\n- Costs 15k\n")
    [dispute] = disputes(ctx, conflict)
    assert (dispute.current, dispute.proposed) == ("- Costs 12k\n", "- Costs 15k\n")
    settle(ctx, conflict, "proposed")
    assert body_of(ctx) == "## Findings\n- Theirs.\n- Costs 15k\n- Ours.\n"


def test_a_narrative_rewritten_twice_is_one_dispute(ctx):
    ours, theirs = "Late.\n\nStaffed.\n", "On time.\n\nShort of people.\n"
    conflict = clash_of(ctx, "On time.\n\nStaffed.\n", ours, theirs, "Current State")
    assert [(d.current, d.proposed) for d in disputes(ctx, conflict)] == [(ours, theirs)]


@pytest.mark.parametrize(("keep", "status"), [("current", "waiting"), ("proposed", "blocked")])
def test_either_choice_of_status_keeps_both_writers_findings(ctx, keep, status):
    base = create(ctx).revision
    save(ctx, base=base, fields={"status": "waiting"}, sections=[SectionEdit("Findings", "- Two.")])
    theirs = {"fields": {"status": "blocked"}, "sections": [SectionEdit("Findings", "- Three.")]}
    conflict = conflict_from(ctx, base=base, **theirs)
    assert [dispute.title for dispute in disputes(ctx, conflict)] == ["status"]
    settle(ctx, conflict, keep)
    assert body_of(ctx) == BODY.replace("- One.\n", "- One.\n- Two.\n- Three.\n")
    assert state(ctx).frontmatter.status == status


def test_two_added_questions_are_both_kept(ctx):
    base = create(ctx, open_questions=["Why?", "How?"]).revision
    save(ctx, fields={"open_questions": ["Why?", "How?", "Who?"]})
    conflict = conflict_from(ctx, base=base, fields={"open_questions": ["Why?", "When?"]})
    assert not disputes(ctx, conflict)
    settle(ctx, conflict, "proposed")
    assert state(ctx).frontmatter.open_questions == ("Why?", "Who?", "When?")


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("base_is", ["unknown", "only under .run"])
def test_settling_reverts_nothing_that_came_later(ctx, home, base_is, whole):
    create(ctx)
    hand_edit(home / "pricing/dossier.md", "Seats", "Licences")
    base = "rev_unknown" if base_is == "unknown" else state(ctx).revision
    mine = body_of(ctx).replace("Drafted", "Mine")
    hand_edit(home / "pricing/dossier.md", "Drafted", "Theirs")
    request = (
        {"body": mine} if whole else {"sections": [SectionEdit("Current State", "Mine.", True)]}
    )
    conflict = conflict_from(ctx, base=base, **request)
    shutil.rmtree(home / ".run")
    for heading in ("Findings", "Current State", "Risks"):
        append(ctx, "- Later.", heading)
    settle(ctx, conflict, "proposed")
    expected = mine.replace("- One.\n", "- One.\n- Later.\n") + "\n- Later.\n\n## Risks\n- Later.\n"
    assert body_of(ctx) == expected


def test_removing_a_section_spares_what_was_added_to_it_after_the_conflict(ctx):
    base = create(ctx).revision
    append(ctx, "- Two.")
    conflict = conflict_from(ctx, base=base, body=BODY.replace("## Findings\n- One.\n\n", ""))
    append(ctx, "- Later.")
    settle(ctx, conflict, "proposed")
    assert body_of(ctx) == BODY.replace("- One.", "- Later.")


def test_a_field_resent_unchanged_leaves_anothers_change(ctx):
    base = create(ctx, lead="Wen").revision
    save(ctx, fields={"status": "blocked"})
    save(ctx, base=base, fields={"status": "active", "lead": "Ada"})
    assert (state(ctx).frontmatter.status, state(ctx).frontmatter.lead) == ("blocked", "Ada")


def test_a_section_resent_unchanged_leaves_anothers_edit(ctx):
    base = create(ctx).revision
    append(ctx, "- Theirs.")
    edits = [SectionEdit("Findings", "- One.", True), SectionEdit("Current State", "Done.", True)]
    save(ctx, base=base, sections=edits)
    assert body_of(ctx) == BODY.replace("- One.\n", "- One.\n- Theirs.\n").replace(
        "Drafted", "Done"
    )


def test_the_pointer_to_a_merges_survivor_outlasts_the_next_action(ctx):
    merged(ctx, "- a\n", "- b\n")
    warnings = save(ctx, "other", fields={"next_action": "Nothing"}).warnings
    assert 'merged into "Pricing"' in warnings[0]
    with refused("invalid_input", "already merged"):
        merge(ctx, "pricing", "other")
    save(ctx, "other", fields={"status": "active"})
    assert not save(ctx, "other", fields={"status": "archived"}).warnings
