"""Topics that are new, tags, and changing several topics at once."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.model.errors import DossierError
from dossier_core.model.tags import TagChange, typed_change
from dossier_core.service import briefing, listing, saving, triage
from dossier_core.service.commit import Edit, commit
from dossier_core.service.importing import note
from dossier_core.service.triage import Target
from dossier_core.sync.version_merge import merge
from tests.support import NOW, create, save, state
from tests.sync.test_version_merge import BASE

LOWEST = {"importance": "low", "urgency": "low"}


def header(ctx, slug="pricing"):
    return state(ctx, slug).frontmatter


def rows(ctx):
    return [(row.slug, row.priority_label) for row in ctx.store.catalog.snapshot().rows]


def test_a_topic_is_new_and_first_until_someone_chooses_even_the_default(ctx):
    create(ctx, "Urgent", importance="high", urgency="high")
    create(ctx)
    save(ctx, fields={"lead": "Ana", "due_date": "fri"})
    assert rows(ctx) == [("pricing", "new"), ("urgent", "1 Do")]
    listed = listing.list_dossiers(ctx).data
    assert [(row.priority_score, row.untriaged) for row in listed] == [(1, False), (4, True)]

    chosen = saving.update(ctx, "pricing", LOWEST).data
    assert rows(ctx) == [("urgent", "1 Do"), ("pricing", "4 Delete")]
    saving.undo(ctx, chosen)
    assert header(ctx).untriaged


def test_undoing_every_choice_makes_a_topic_new_again(ctx):
    create(ctx)
    first = saving.update(ctx, "pricing", {"importance": "high", "urgency": "high"}).data
    second = saving.update(ctx, "pricing", LOWEST).data
    saving.undo(ctx, second)
    saving.undo(ctx, first)
    assert header(ctx).untriaged


def test_a_priority_that_an_earlier_release_lowered_counts_as_chosen(ctx):
    create(ctx, importance="high")
    folder = ctx.store.locate("pricing")
    commit(ctx, folder, lambda _: Edit(updates=LOWEST))
    assert b"priority_chosen" not in folder.read().content
    assert rows(ctx) == [("pricing", "4 Delete")]


def test_an_imported_note_has_chosen_only_if_it_names_a_priority():
    def is_marked(text):
        return "priority_chosen" in note.read(text, "n.md", [], NOW.date()).properties

    assert is_marked("---\npriority: low\n---\nText\n")
    assert not is_marked("Text\n")


def test_a_brief_puts_new_topics_first_and_says_so_only_beside_chosen_ones(ctx):
    create(ctx, lead="Ana")
    assert "· new" not in briefing.brief(ctx, "Ana").data.markdown
    create(ctx, "Audit", lead="Ana", importance="high")
    text = briefing.brief(ctx, "Ana").data.markdown
    assert text.index("Pricing (active · new)") < text.index("Audit (active)")


def test_a_brief_puts_what_is_blocked_or_overdue_before_new_topics(ctx):
    create(ctx, "Fresh", lead="Ana", due_date=str(ctx.store.today() + timedelta(days=2)))
    create(ctx, "Stuck", lead="Ana", status="blocked", **LOWEST)
    create(ctx, "Late", lead="Ana", due_date="2020-01-01", **LOWEST)
    items = briefing.brief(ctx, "Ana").data.items
    for part in ("discuss", "changed"):
        assert [item.slug for item in items if item.part == part] == ["late", "stuck", "fresh"]


def test_a_brief_gives_no_label_to_text_under_no_heading(ctx):
    create(ctx, body="Seats undercharge.\n", lead="Ana")
    assert "\n- Seats undercharge.\n" in briefing.brief(ctx, "Ana").data.markdown


def test_a_failure_is_named_and_the_rest_are_done_and_undone(ctx):
    seen = {name: create(ctx, name).revision for name in ("a", "b", "c")}
    saving.update(ctx, "b", {"lead": "Theirs"})
    targets = [Target("nowhere"), *(Target(*pair) for pair in seen.items())]
    batch = triage.update_all(ctx, targets, {"lead": "Mine"}).data
    assert [failure.dossier for failure in batch.failed] == ["nowhere", "b"]
    assert [header(ctx, name).lead for name in seen] == ["Mine", "Theirs", "Mine"]
    assert state(ctx, "b").conflicts

    saving.update(ctx, "a", {"lead": "Later"})
    undone = triage.undo_all(ctx, batch.changed).data
    assert [failure.dossier for failure in undone.failed] == ["a"]
    assert [header(ctx, name).lead for name in seen] == ["Later", "Theirs", ""]


@pytest.mark.parametrize(
    ("fields", "tags"),
    [({"status": "soon"}, TagChange()), ({}, TagChange(["#"])), ({}, TagChange(["a"], ["A"]))],
)
def test_a_bad_value_changes_no_topic(ctx, fields, tags):
    revision = create(ctx).revision
    with pytest.raises(DossierError):
        triage.update_all(ctx, [Target("pricing")], fields, tags)
    assert state(ctx).revision == revision


def test_undoing_tags_keeps_those_that_others_added(ctx):
    create(ctx)
    save(ctx, tags=TagChange(add=["Old"]))
    mine = saving.SaveRequest(tags=TagChange(add=["#q1, yes"], remove=["old"]))
    saved = saving.save(ctx, "pricing", mine).data
    save(ctx, tags=TagChange(add=["theirs", "Q1"]))
    assert header(ctx).tags == ("q1", "yes", "theirs")
    saving.undo(ctx, saved)
    assert header(ctx).tags == ("theirs", "Old")


def test_a_typed_line_adds_and_removes_and_keeps_a_known_tag_with_spaces_whole():
    change = typed_change("big deals, #q1 q2 -x", shown=["big deals", "old"], known={"big deals"})
    assert change == TagChange(add=("q1", "q2"), remove=("old", "x"))


TAG_SETS = st.sets(st.sampled_from("abcd"))


def version_with(start, tags, chosen, hours):
    change = TagChange.between(start.tags, sorted(tags))
    edited = start.with_header(start.header_with(change, chosen))
    return edited.revised({}, None, NOW + timedelta(hours=hours))


@given(TAG_SETS, TAG_SETS, TAG_SETS, st.booleans(), st.booleans())
def test_sync_merges_tags_as_a_set_and_keeps_a_choice(was, ours, theirs, we_chose, they_chose):
    base = version_with(BASE, was, False, 0)
    one = version_with(base, ours, we_chose, 1)
    other = version_with(base, theirs, they_chose, 2)
    merged = merge(base, one, other)
    assert set(merged.version.tags) == (ours & theirs) | (ours - was) | (theirs - was)
    assert merged.version.marks_priority_chosen == (we_chose or they_chose)
    assert not merged.keys_kept
    assert merge(base, other, one).version.content == merged.version.content
