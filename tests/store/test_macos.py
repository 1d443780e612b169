"""What macOS is documented to do, simulated."""

import errno
import fcntl
import os
import shlex
import sys
import unicodedata
from types import SimpleNamespace

import pytest
import watchfiles

from dossier_core.chains import materialize
from dossier_core.claude import headless
from dossier_core.plans.workspace import Workspace
from dossier_core.service import chain_editing, doctor
from dossier_core.store import catalog, watcher
from dossier_core.store.config import Config
from dossier_core.store.journal import Journal
from tests.store import mac_disk
from tests.support import (
    append,
    body_of,
    create,
    eventually,
    hand_edit,
    opened,
    refused,
    save,
    state,
)

KOREAN = "가격"
DECOMPOSED = unicodedata.normalize("NFD", KOREAN)


@pytest.fixture(params=["APFS", "HFS+"])
def mac(request, monkeypatch, ctx, home):
    mac_disk.simulate(monkeypatch, home, decomposes=request.param == "HFS+")
    return ctx


@pytest.fixture
def long_running(mac, monkeypatch):
    """As in the app on a large store, where no sweep would put a wrong name right."""
    monkeypatch.setattr(catalog, "SMALL_STORE", 0)
    mac.store.catalog.snapshot()
    mac.store.catalog.watched = True
    return mac


def folders(ctx):
    return [row.folder for row in ctx.store.catalog.snapshot().rows]


@pytest.mark.parametrize(
    ("name", "typed"), [("Pricing", "Pricing"), (KOREAN, KOREAN), (KOREAN, DECOMPOSED)]
)
def test_another_spelling_reaches_the_one_topic(long_running, home, name, typed):
    ctx = long_running
    created = create(ctx, name)
    saved = save(ctx, typed, fields={"lead": "Wen"}).data
    assert created.slug == saved.slug and saved.slug in os.listdir(home)
    assert set((home / ".run/changes").read_text().split("\0")) == {saved.slug, ""}
    assert folders(ctx) == [saved.slug]
    assert ctx.store.catalog.original(saved.id) == saved.slug
    ctx.store.catalog.save()
    assert [finding.check for finding in doctor.examine(opened(home))] == ["uncited_finding"]


def test_a_misspelt_name_in_the_journal_makes_no_second_topic(long_running, home):
    create(long_running)
    hand_edit(home / "pricing/dossier.md", "active", "blocked")
    Journal(home / ".run/changes").record("PRICING")
    [row] = long_running.store.catalog.snapshot().rows
    assert (row.folder, row.fields.status) == ("pricing", "blocked")


def test_a_folder_renamed_only_in_case_is_still_one_topic(mac, home):
    saved = create(mac)
    assert folders(mac) == ["pricing"]
    os.rename(home / "pricing", home / "Pricing")
    later = opened(home)
    assert state(later, saved.id).path == home / "Pricing"
    assert folders(later) == folders(mac) == ["Pricing"]
    assert [finding.check for finding in doctor.examine(later)] == ["uncited_finding"]


def test_a_new_topic_does_not_take_a_folder_that_differs_in_case(mac, home):
    create(mac)
    os.rename(home / "pricing", home / "Pricing")
    second = create(mac, body="Second.\n")
    assert sorted(folders(mac)) == ["Pricing", second.slug]
    assert "Seats undercharge" in body_of(mac, "Pricing")


def test_a_folder_copied_from_a_mac_answers_to_its_name_as_typed(ctx, home):
    create(ctx, KOREAN)
    os.rename(home / KOREAN, home / DECOMPOSED)
    assert save(ctx, KOREAN, fields={"lead": "Wen"}).data.slug == DECOMPOSED


def test_a_new_chain_does_not_overwrite_one_that_differs_in_case(mac, home):
    create(mac)
    path = chain_editing.new(mac, "pricing", "site", "research", "First").data.path
    os.rename(path, path.with_name("Site.yaml"))
    with refused("invalid_input", "Site.yaml exists already"):
        chain_editing.new(mac, "pricing", "site", "research", "Second")
    assert chain_editing.show(mac, "pricing", "site").data.name == "Site"
    assert chain_editing.unused_name(mac, "pricing", "site") == "site-2"


def test_a_chain_writes_neither_into_the_store_nor_one_file_twice(tmp_path, home):
    run = SimpleNamespace(
        graph=SimpleNamespace(initialiser=SimpleNamespace(workspace=str(tmp_path)))
    )
    with refused("invalid_input", "inside the store"):
        materialize.plan(run, {"STORE/notes.md": "x"}, home)
    with refused("invalid_input", "the same file"):
        materialize.plan(run, {KOREAN: "x", DECOMPOSED: "y"}, home)


def test_a_plan_is_found_under_the_name_that_its_folder_has(mac, home):
    workspace = Workspace(home / ".handoff")
    (workspace.path / "features/Login").mkdir(parents=True)
    assert workspace.init("login")[0].name == workspace.current_name == "Login"
    feature, _ = workspace.init(KOREAN)
    assert feature.name in workspace.names()
    assert workspace.feature(KOREAN) == workspace.feature() == feature


def test_one_recursive_watch_sees_every_topic(ctx, home, monkeypatch):
    for number in range(20):
        create(ctx, f"Topic {number}")
    calls = []
    watch = watchfiles.watch

    def as_fsevents(*paths, **options):
        """It reports the store's path as the disk spells it."""
        calls.append((paths, options["recursive"]))
        for events in watch(*paths, **options):
            yield {
                (kind, path.replace(str(home), str(home.with_name("STORE"))))
                for kind, path in events
            }

    monkeypatch.setattr(watchfiles, "watch", as_fsevents)
    monkeypatch.setattr(watcher, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(watcher, "_SLICE", 0)  # no rolling check and no sweep: only events can tell
    monkeypatch.setattr(catalog, "SMALL_STORE", 0)
    seen = {}
    ctx.store.catalog.subscribe(
        lambda changes: seen.update({change.folder: change.after for change in changes})
    )
    watching = watcher.Watcher(home, ctx.store.catalog, print, len)
    watching.start()
    try:
        eventually(lambda: ctx.store.catalog.watched)
        hand_edit(home / "topic-7/dossier.md", "active", "blocked")
        eventually(lambda: seen["topic-7"] and seen["topic-7"].fields.status == "blocked")
    finally:
        watching.stop()
    assert calls == [((str(home),), True)]


def full_sync(monkeypatch, action):
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    real = fcntl.fcntl

    def control(descriptor, command, *args):
        return (
            action(descriptor) if command == fcntl.F_FULLFSYNC else real(descriptor, command, *args)
        )

    monkeypatch.setattr(fcntl, "fcntl", control)


def test_a_commit_flushes_the_drive_before_and_after_its_rename(ctx, home, monkeypatch):
    create(ctx)
    file = home / "pricing/dossier.md"
    flushed = []
    full_sync(
        monkeypatch,
        lambda descriptor: flushed.append((os.fstat(descriptor).st_ino, "New" in file.read_text())),
    )
    append(ctx, "- New.")
    assert (file.stat().st_ino, False) in flushed
    assert (file.parent.stat().st_ino, True) in flushed


def test_a_disk_without_a_full_flush_is_written_to_but_a_failed_flush_is_an_error(ctx, monkeypatch):
    def fail(_descriptor):
        raise OSError(code, os.strerror(code))

    create(ctx)
    full_sync(monkeypatch, fail)
    code = errno.ENOTSUP
    append(ctx, "- On a share.")
    code = errno.EIO
    with pytest.raises(OSError):
        append(ctx, "- Lost.")
    assert "On a share" in body_of(ctx) and "Lost" not in body_of(ctx)


async def test_an_answer_stands_when_its_finished_group_cannot_be_signalled(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "killpg", refuse)
    command = shlex.join([sys.executable, "-c", 'print(\'{"result": "Yes."}\')'])
    assert (await headless.ask(Config(claude_command=command), "Well?", tmp_path)).text == "Yes."
