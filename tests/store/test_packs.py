import itertools
import shutil
import subprocess
from functools import partial

import pytest

from dossier_core.model.ids import revision_of
from dossier_core.model.sections import SectionEdit
from dossier_core.service import doctor, history
from dossier_core.store import versions
from dossier_core.store.folder import Folder
from tests.support import append, body_of, create, opened, refused, save
from tests.survival.faults import BUG, DONE, FAULTS, run_with_fault

PACK_VERSIONS = 5
LEFT_LOOSE = 2


@pytest.fixture(autouse=True)
def small_packs(monkeypatch):
    monkeypatch.setattr(versions, "PACK_VERSIONS", PACK_VERSIONS)
    monkeypatch.setattr(versions, "LEFT_LOOSE", LEFT_LOOSE)


def pack_small(home):
    """For a child process, which fixtures do not reach."""
    versions.PACK_VERSIONS = PACK_VERSIONS
    versions.LEFT_LOOSE = LEFT_LOOSE
    Folder(home, "pricing").pack_history()


def grow(ctx, appends):
    first = create(ctx).revision
    return [first, *(append(ctx, f"- Line {n}.").data.revision for n in range(appends))]


def grow_loose(ctx, appends):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(versions, "PACK_VERSIONS", 1000)
        return grow(ctx, appends)


def packs_in(home):
    return sorted((home / "pricing/history").glob("*.tar.xz"))


def assert_whole(home, revisions):
    folder = Folder(home, "pricing")
    assert folder.revisions() == sorted(revisions)
    assert [revision_of(folder.version(revision).content) for revision in revisions] == revisions


def test_saves_pack_older_versions_which_still_restore_and_serve_as_a_base(ctx, home):
    revisions = grow(ctx, 12)
    assert len(packs_in(home)) == 2 and len(list((home / "pricing/history").glob("*.md"))) == 3
    assert_whole(home, revisions)
    assert [event.revision for event in history.timeline(ctx, "pricing").data] == revisions[::-1]
    save(ctx, base=revisions[0], sections=[SectionEdit("Situation", "Changed.", replace=True)])
    assert "Changed." in body_of(ctx) and "Line 11" in body_of(ctx)
    history.restore(ctx, "pricing", revisions[1][:12])
    assert "Line 0" in body_of(ctx) and "Line 1" not in body_of(ctx)


def test_large_versions_are_packed_by_size(ctx, home, monkeypatch):
    monkeypatch.setattr(versions, "PACK_VERSIONS", 1000)
    monkeypatch.setattr(versions, "PACK_BYTES", 1000)
    revisions = grow(ctx, 6)
    assert len(packs_in(home)) == 1
    assert_whole(home, revisions)


def test_tar_unpacks_every_version_byte_for_byte(ctx, home, tmp_path):
    revisions = grow(ctx, 6)
    [pack] = packs_in(home)
    subprocess.run(["tar", "-xf", pack, "-C", tmp_path], check=True)
    assert {path.stem: revision_of(path.read_bytes()) for path in tmp_path.glob("*.md")} == {
        revision: revision for revision in revisions[:5]
    }


def test_a_loose_history_is_packed_by_doctor_and_two_copies_packs_can_be_joined(
    ctx, home, tmp_path
):
    revisions = grow_loose(ctx, 12)
    copy = shutil.copytree(home, tmp_path / "copy")
    for store in (home, copy):
        found = {
            finding.check: finding.severity for finding in doctor.examine(opened(store), fix=True)
        }
        assert found["unpacked_history"] == "fixed"
    shutil.copytree(copy / "pricing/history", home / "pricing/history", dirs_exist_ok=True)
    assert len(packs_in(home)) == 4
    assert_whole(home, revisions)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_any_step_of_packing_loses_no_version(ctx, home, tmp_path, fault):
    revisions = grow_loose(ctx, 6)
    for nth in itertools.count(1):
        copy = shutil.copytree(home, tmp_path / f"copy-{nth}")
        outcome = run_with_fault(partial(pack_small, copy), fault, nth)
        assert outcome != BUG
        assert_whole(copy, revisions)
        Folder(copy, "pricing").pack_history()
        assert packs_in(copy)
        assert_whole(copy, revisions)
        if outcome == DONE:
            break
    assert nth > 10


def test_of_two_processes_that_chose_the_same_versions_one_packs_them(ctx, home):
    revisions = grow_loose(ctx, 6)
    one, other = Folder(home, "pricing"), Folder(home, "pricing")

    def overtaken():
        other.pack_history()
        return one.lock()

    late = versions.Versions(one.history, overtaken)
    late.pack(next(late.batches(largest=10_000)))
    assert len(packs_in(home)) == 1
    assert_whole(home, revisions)


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-30], lambda b: b[:200] + b"x" + b[201:], lambda b: b""]
)
def test_doctor_names_a_damaged_pack_and_the_rest_goes_on_working(ctx, home, damage):
    revisions = grow(ctx, 12)
    first = packs_in(home)[0]
    first.write_bytes(damage(first.read_bytes()))
    [finding] = [finding for finding in doctor.examine(ctx) if finding.check == "damaged_pack"]
    assert finding.severity == "error" and first.name in finding.message
    with refused("not_found"):
        history.restore(ctx, "pricing", revisions[0])
    history.restore(ctx, "pricing", revisions[6])
    assert len(history.timeline(ctx, "pricing").data) == 14
