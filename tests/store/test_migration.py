import errno
import itertools
import json
import os
import shutil
from functools import partial

import pytest

from dossier_core.claude import hooks
from dossier_core.service import drafts
from dossier_core.service.opening import open_store
from dossier_core.store import config
from dossier_core.store.root import Store
from tests.store.readable import everything
from tests.support import DATA, NOW, hand_edit, opened, save, tree
from tests.survival.faults import BUG, DONE, run_with_fault

KAFKA = "queue-migration-to-kafka"
MERGED = "invoice-pdf-redesign"


def copy_of(name, home):
    shutil.copytree(DATA / name, home, symlinks=True)
    return home


def reopened(home):
    return open_store(Store(home, lambda: NOW), "cli")


def format_of(home):
    return config.read(home / "config.yaml").schema_version


@pytest.fixture
def lived_in(home):
    """Format 2, with a base and a draft only under .run/, and a pointer that is only prose."""
    store = Store(copy_of("store-v2", home))
    folder = store.folder(KAFKA)
    [conflict] = folder.conflicts.all()[0]
    name = f"{conflict.base_revision}.md"
    (folder.history / name).rename(store.run("bases") / name)

    (store.run("drafts") / "draft.md").write_text("Typed, and never saved.")
    origin = {"slug": KAFKA, "base_revision": conflict.base_revision, "original": ""}
    (store.run("drafts") / "draft.json").write_text(json.dumps(origin))

    merged = store.folder(MERGED).read()
    hand_edit(merged.path, f"status: {merged.fields.status}", "status: archived")
    pointer = (
        store.folder(MERGED)
        .read()
        .revised({"next_action": f"Merged into {folder.read().id} ({KAFKA})"}, None, None)
    )
    merged.path.write_bytes(pointer.content)
    assert b"merged_into" not in pointer.content
    return home


def assert_migrated_whole(home, before):
    """The merged topic gains a version, and the base that was on the shelf joins the history."""
    shutil.rmtree(home / ".run")
    after = everything(home)
    assert format_of(home) == 3
    for key in before.keys() - {MERGED, KAFKA, "briefs"}:
        assert after[key] == before[key], key
    for slug in (MERGED, KAFKA):
        for part in ("state", "sources", "conflicts"):
            assert after[slug][part] == before[slug][part]
        assert before[slug]["versions"].items() <= after[slug]["versions"].items()
    ctx = opened(home)
    folder = ctx.store.folder(KAFKA)
    assert folder.version(folder.conflicts.all()[0][0].base_revision)
    assert f"merged_into: {folder.read().id}\n" in (home / MERGED / "dossier.md").read_text()
    assert drafts.kept_draft(ctx, KAFKA).path.read_text() == "Typed, and never saved."


def test_what_format_2_kept_in_passing_is_made_to_last(lived_in):
    before = everything(lived_in)
    ctx = reopened(lived_in).data
    assert_migrated_whole(lived_in, before)
    save(ctx, MERGED, fields={"next_action": "Nothing"})
    assert ctx.store.folder(MERGED).read().merged_into == ctx.store.folder(KAFKA).read().id


def interrupted_copies(original, fault):
    """A copy for each file operation of its migration, struck there and then opened again."""
    home = original.with_name("struck")
    for nth in itertools.count(1):
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(original, home, symlinks=True)
        outcome = run_with_fault(partial(reopened, home), fault, nth)
        assert outcome != BUG
        assert not reopened(home).warnings
        yield home
        if outcome == DONE:
            assert nth > 20
            return


def test_the_released_store_reads_the_same_wherever_its_migration_dies(home):
    before = everything(copy_of("store-v2", home))
    for struck in interrupted_copies(home, "death"):
        assert format_of(struck) == 3
        assert "/.endpoint.json" in (struck / ".gitignore").read_text()
        assert everything(struck) == before


@pytest.mark.parametrize("fault", ["death", "full disk"])
def test_an_interrupted_migration_completes_on_the_next_run(lived_in, fault):
    before = everything(lived_in)
    for struck in interrupted_copies(lived_in, fault):
        assert_migrated_whole(struck, before)


def test_a_store_that_cannot_be_written_is_read_as_it_is(home, monkeypatch):
    """Permissions do not bind root, so the system's refusal is played here."""
    expected = everything(copy_of("store-v2", home.with_name("writable")))
    before = tree(copy_of("store-v2", home))

    def read_only(real, writes):
        def call(path, *args, **kwargs):
            if str(path).startswith(str(home)) and writes(path, *args):
                raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(path))
            return real(path, *args, **kwargs)

        return call

    monkeypatch.setattr(os, "mkdir", read_only(os.mkdir, lambda *_: True))
    monkeypatch.setattr(
        os, "open", read_only(os.open, lambda _, flags, *__: flags & (os.O_WRONLY | os.O_RDWR))
    )
    [warning] = reopened(home).warnings
    assert "read as it is" in warning
    assert everything(home) == expected
    assert tree(home) == before


def test_hooks_work_on_format_2_and_leave_the_migration_to_others(lived_in):
    [base] = (lived_in / ".run/bases").iterdir()
    os.utime(base, (0, 0))
    bound = {"session_id": "sample-session"}
    assert "open topics" in hooks.run("session-start", {}, lived_in, pytest.fail)
    assert "usage-based-pricing" in hooks.run("session-start", bound, lived_in, pytest.fail)
    hooks.run("stop", bound, lived_in, pytest.fail)
    Store(lived_in).prune()
    assert format_of(lived_in) == 2
    assert base.exists()


def test_an_unreadable_topic_does_not_hold_the_migration_up(lived_in):
    hand_edit(lived_in / KAFKA / "dossier.md", "status: ", "status: [")
    ctx = reopened(lived_in).data
    shutil.rmtree(lived_in / ".run")
    hand_edit(lived_in / KAFKA / "dossier.md", "status: [", "status: ")
    folder = ctx.store.folder(KAFKA)
    assert format_of(lived_in) == 3
    assert folder.version(folder.conflicts.all()[0][0].base_revision)
