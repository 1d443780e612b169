"""Tags and aliases through merges, restores and conflicts."""

import pytest

from dossier_core.model.tags import TagChange
from dossier_core.service import conflicts, history, merging, saving
from dossier_core.service.conflicts import Resolution
from tests.support import conflict_from, create, hand_edit, refused, save, state


def version(ctx, slug="pricing"):
    return ctx.store.locate(slug).read()


def create_with(ctx, name, frontmatter):
    slug = create(ctx, name).slug
    hand_edit(ctx.store.locate(slug).file, "status:", f"{frontmatter}\nstatus:")


@pytest.fixture
def pair(ctx):
    create_with(ctx, "Pricing", "tags: billing, Q1\nalias: Prices")
    create_with(ctx, "Seats", "tags: ['#q1', risk]\naliases: [prices, '#seats, and more']")


@pytest.mark.parametrize("way", ["at once", "from its conflict"])
def test_a_merge_has_the_tags_and_aliases_of_both(ctx, pair, way):
    save(ctx, fields={"lead": "Ana"})
    save(ctx, "seats", fields={"lead": "Bo"})
    if way == "at once":
        merging.merge(ctx, "seats", "pricing", "target")
    else:
        with refused("conflict_detected") as caught:
            merging.merge(ctx, "seats", "pricing")
        conflicts.resolve(ctx, "pricing", caught.value.conflict_id, Resolution(keep="current"))
    assert version(ctx).tags == ("billing", "Q1", "risk")
    assert version(ctx).aliases == ("Prices", "#seats, and more")


def test_a_merge_with_a_topic_whose_priority_was_chosen_is_not_new(ctx, pair):
    save(ctx, "seats", fields={"importance": "low", "urgency": "low"})
    merging.merge(ctx, "seats", "pricing", "both")
    assert not state(ctx).frontmatter.untriaged


def test_a_restore_brings_back_tags_and_aliases_and_can_be_undone(ctx, pair):
    first = version(ctx)
    merging.merge(ctx, "seats", "pricing", "both")
    save(ctx, tags=TagChange(remove=["billing"]))
    last = version(ctx)

    restored = history.restore(ctx, "pricing", first.revision).data
    assert set(version(ctx).tags) == {"billing", "Q1"}
    assert version(ctx).aliases == ("Prices",)
    saving.undo(ctx, restored)
    assert (version(ctx).tags, version(ctx).aliases) == (last.tags, last.aliases)


def test_a_restore_keeps_a_tag_that_was_added_after_its_base(ctx):
    first = create(ctx).revision
    seen = save(ctx, tags=TagChange(add=["seen"])).data.revision
    save(ctx, tags=TagChange(add=["unseen"]))
    history.restore(ctx, "pricing", first, base_revision=seen)
    assert version(ctx).tags == ("unseen",)


@pytest.mark.parametrize(
    ("keep", "expected"),
    [
        ("current", ("billing", "later", "2027")),
        ("proposed", ("billing", "later", "2027")),
        ("discard", ("billing", "Q1", "later")),
    ],
)
def test_a_disputed_save_keeps_its_tags_until_it_is_settled(ctx, pair, cli, keep, expected):
    base = version(ctx).revision
    save(ctx, fields={"lead": "Ana"}, tags=TagChange(add=["later"]))
    tags = TagChange(add=["#2027"], remove=["q1"])
    conflict = conflict_from(ctx, base=base, fields={"lead": "Bo"}, tags=tags)
    assert conflict_from(ctx, base=base, fields={"lead": "Bo"}, tags=tags) == conflict
    assert conflict_from(ctx, base=base, fields={"lead": "Bo"}) != conflict
    assert cli.data("conflicts", "pricing", conflict)["add_tags"] == ["2027"]

    conflicts.resolve(ctx, "pricing", conflict, Resolution(keep=keep))
    assert version(ctx).tags == expected


def test_a_disputed_save_that_chose_the_default_priority_still_chooses_it(ctx):
    base = create(ctx).revision
    save(ctx, fields={"lead": "Ana"})
    fields = {"lead": "Bo", "importance": "low", "urgency": "low"}
    conflict = conflict_from(ctx, base=base, fields=fields)
    conflicts.resolve(ctx, "pricing", conflict, Resolution(keep="current"))
    assert not state(ctx).frontmatter.untriaged
