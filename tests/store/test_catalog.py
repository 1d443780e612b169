import os
import shutil

import pytest

from dossier_core.service.listing import list_dossiers
from dossier_core.service.opening import open_store
from dossier_core.store import catalog, watcher
from dossier_core.store.root import Store
from tests.support import create, eventually, hand_edit, opened, refused, save, state, tree


def slugs(ctx, **filters):
    return [row.slug for row in list_dossiers(ctx, **filters).data]


def test_order_is_live_then_priority_then_due_then_longest_untouched(ctx):
    create(ctx, "Done", status="resolved", importance="high", urgency="high")
    for name, fields in [
        ("Old", {}),
        ("New", {}),
        ("Due", {"due_date": "+3d"}),
        ("Urgent", {"urgency": "high"}),
    ]:
        create(ctx, name, **fields)
    assert slugs(ctx, status="all") == ["urgent", "due", "old", "new", "done"]
    assert "done" not in slugs(ctx)


def test_the_go_store_opens_whole_and_no_topic_changes_but_the_merged_one(go_home):
    before = tree(go_home)
    ctx = opened(go_home)
    listed = list_dossiers(ctx, "all")
    assert (len(listed.data), listed.warnings, sum(row.conflicts for row in listed.data)) == (
        14,
        [],
        2,
    )
    assert all(state(ctx, row.id).distilled_state.startswith("# ") for row in listed.data)
    assert slugs(ctx, lead="tomas") == ["postgres-16-upgrade", "mobile-offline-sync"]
    after = tree(go_home)
    changed = {path for path in before if after[path] != before[path]}
    assert changed - {"config.yaml"} == {"pager-noise-cleanup/dossier.md"}
    assert after["config.yaml"] == b"token_target: 100000\nschema_version: 3\n"
    assert b"\nmerged_into: dos_" in after["pager-noise-cleanup/dossier.md"]


def test_the_sweep_heals_once_without_making_topics_look_fresh(go_home):
    file = go_home / "flaky-ci-tests/dossier.md"
    hand_edit(file, "importance: low", "importance: medium")
    before = file.read_text()
    assert "medium" in open_store(Store(go_home), "cli").warnings[0]
    assert file.read_text() == before.replace("medium", "high")
    file.write_text(before)
    assert not open_store(Store(go_home), "cli").warnings and file.read_text() == before


def test_a_newer_schema_is_refused(go_home):
    (go_home / "config.yaml").write_text("\ufeffschema_version: 4\r\n")
    with refused("unsupported_schema", "Upgrade"):
        opened(go_home)


def test_an_unreadable_dossier_is_named_never_written_and_hides_nothing(ctx, home):
    create(ctx), create(ctx, "Other")
    hand_edit(home / "pricing/dossier.md", "status: active", "status: [oops")
    before = tree(home)
    listed = list_dossiers(ctx)
    assert [row.slug for row in listed.data] == [
        "other"
    ] and "pricing/dossier.md, line" in listed.warnings[0]
    with refused("invalid_frontmatter"):
        save(ctx, fields={"lead": "Wen"})
    assert tree(home) == before


def test_moved_and_copied_folders_are_found_and_the_original_keeps_the_id(ctx, home):
    saved = create(ctx)
    shutil.copytree(home / "pricing", home / "pricing copy")
    assert "share the id" in list_dossiers(ctx).warnings[0]
    assert save(ctx, saved.id, fields={"lead": "Wen"}).data.slug == "pricing"
    (home / "archive").mkdir()
    (home / "pricing").rename(home / "archive/pricing")
    assert state(ctx, saved.id).path == state(ctx, "pricing").path == home / "archive/pricing"


@pytest.mark.parametrize(
    "ref", ["../outside", "..", "", ".", "a\0b", "x" * 5000, "pricing/../../outside"], ids=range(7)
)
def test_no_reference_reaches_outside_the_store(ctx, home, ref):
    create(ctx)
    outside = home.parent / "outside"
    shutil.copytree(home / "pricing", outside)
    for attempt in (ref, str(outside)):
        with refused("not_found"):
            state(ctx, attempt)


def test_a_damaged_cache_is_rebuilt(ctx, home):
    create(ctx)
    slugs(ctx)
    [cache] = ctx.store.cache.glob("catalog*")
    cache.write_bytes(cache.read_bytes().replace(b"Pricing", b"Wrecked"))
    assert [row.name for row in list_dossiers(opened(home)).data] == ["Pricing"]


def test_another_process_s_write_is_seen_without_a_sweep(ctx, cli, monkeypatch):
    create(ctx)
    slugs(ctx)
    ctx.store.catalog.watched = True
    monkeypatch.setattr(catalog, "SMALL_STORE", 0)
    monkeypatch.setattr(ctx.store.catalog, "sweep", lambda: pytest.fail("swept"))
    cli("status", "pricing", "blocked")
    assert slugs(ctx, status="blocked") == ["pricing"]


@pytest.mark.parametrize(("watches", "checked_whole"), [(6000, 2000), (0, 2000), (0, 0)])
def test_hand_edits_become_change_events_with_or_without_watches(
    ctx, home, monkeypatch, watches, checked_whole
):
    monkeypatch.setattr(watcher, "_CHECKED_WHOLE", checked_whole)
    monkeypatch.setattr(watcher, "_SLICE", watcher._SLICE if checked_whole else 0)
    monkeypatch.setattr(watcher, "MAX_WATCHES", watches)
    create(ctx)
    seen = {}
    ctx.store.catalog.subscribe(
        lambda changes: seen.update({change.folder: change.after for change in changes})
    )
    watching = watcher.Watcher(home, ctx.store.catalog, print, len)
    watching.start()
    try:
        eventually(lambda: ctx.store.catalog.watched)
        swap = home / "pricing/.swap"
        swap.write_text((home / "pricing/dossier.md").read_text().replace("active", "blocked"))
        os.replace(swap, home / "pricing/dossier.md")
        eventually(lambda: seen["pricing"].fields.status == "blocked")
        (home / "pricing").rename(home / "moved")
        eventually(lambda: seen["pricing"] is None and seen.get("moved"))
        hand_edit(home / "moved/dossier.md", "blocked", "waiting")
        eventually(lambda: seen["moved"] and seen["moved"].fields.status == "waiting")
        shutil.rmtree(home / "moved")
        eventually(lambda: seen["moved"] is None)
    finally:
        watching.stop()


def test_unwatched_topics_are_looked_at_a_few_at_a_time_and_new_ones_at_once(
    ctx, home, monkeypatch
):
    monkeypatch.setattr(catalog, "SMALL_STORE", 0)
    for name, value in {"_CHECKED_WHOLE": 0, "_SLICE": 0, "_LOOKED_AT": 1}.items():
        monkeypatch.setattr(watcher, name, value)
    names = ["one", "three", "two"]
    for name in names:
        create(ctx, name, f"About {name}.")
    watching = watcher.Watcher(home, ctx.store.catalog, print, len)
    watching._tick()
    for name in names:
        hand_edit(home / name / "dossier.md", "active", "blocked")
    found = []
    for _ in ctx.store.catalog.candidates():  # entries that are no topic take a turn too
        watching._tick()
        found.append(len(slugs(ctx, status="blocked")))
    assert set(found) - {0} == {1, 2, 3}
    monkeypatch.setattr(watcher, "_LOOKED_AT", 0)
    (home / "one").rename(home / "moved")
    watching._tick()
    assert sorted(slugs(ctx, status="blocked")) == ["moved", "three", "two"]
