import json
import shutil
import threading

import pytest

from dossier_core.model.artifact import NewArtifact
from dossier_core.model.ids import derived_id
from dossier_core.service.syncing import rounds, sharing, status
from dossier_core.sync import ledger, paths, remotes
from dossier_core.sync.clone import Clone
from tests.gits import git
from tests.support import append, body_of, create, hand_edit, refused, save, tree
from tests.sync.machines import bare, remote_paths, remote_tip, settle


class Died(BaseException):
    pass


def codes(warnings):
    return [warning.code for warning in warnings]


def standing(machine):
    return status.status(machine.ctx).data[0]


def write_remote(tmp_path, url, writes):
    with Clone(tmp_path / "by-hand", url) as clone:
        assert clone.push(clone.commit(clone.fetch(), writes, author="Sample"))


@pytest.fixture
def both(pair):
    """With Pricing on each."""
    create(pair[0].ctx)
    for one in pair:
        one.sync()
    return pair


def test_edits_on_two_machines_merge_and_then_rounds_are_quiet(both, url):
    laptop, desktop = both
    append(laptop.ctx, "- From the laptop.")
    save(desktop.ctx, fields={"status": "blocked"})
    assert standing(laptop).waiting == 1
    assert settle(laptop, desktop) == []
    assert laptop.revisions() == desktop.revisions()
    assert "From the laptop" in body_of(desktop.ctx)
    assert "status: blocked" in (laptop.home / "pricing/dossier.md").read_text()
    journal = laptop.home / ".run/changes"
    before = (remote_tip(url), tree(laptop.home / "pricing"), journal.read_bytes())
    [quiet] = laptop.sync().data
    assert (quiet.sent, quiet.received, standing(laptop).waiting) == (0, 0, 0)
    assert (remote_tip(url), tree(laptop.home / "pricing"), journal.read_bytes()) == before


def test_what_is_personal_travels_and_nothing_local(both, url):
    laptop, desktop = both
    (laptop.home / "_personal/people").mkdir(parents=True)
    (laptop.home / "_personal/people/maya.md").write_text("# Maya Sample\n")
    settle(laptop, desktop)
    assert (desktop.home / "_personal/people/maya.md").read_text() == "# Maya Sample\n"
    assert not [path for path in remote_paths(url) if "config" in path or "/." in path]


def test_the_joiners_topic_makes_way_and_all_agree_on_names(machine, url):
    laptop, desktop = machine("laptop"), machine("desktop")
    first, second = create(laptop.ctx), create(desktop.ctx, body="# Other\n")
    (desktop.home / "pricing").rename(desktop.home / "Pricing")
    laptop.connect(url)
    assert codes(desktop.connect(url).warnings) == ["sync_renamed"]
    assert settle(laptop, desktop) == []
    expected = {first.id: "pricing", second.id: f"Pricing-{second.id[-6:]}"}
    assert laptop.folders() == desktop.folders() == expected
    assert body_of(laptop.ctx, second.id) == "# Other\n"


def test_folders_that_are_swapped_or_archived_by_hand_follow(both):
    laptop, desktop = both
    for name in ("Hiring", "Old"):
        create(laptop.ctx, name)
    settle(laptop, desktop)
    (laptop.home / "archive").mkdir()
    moves = [("pricing", "x"), ("hiring", "pricing"), ("x", "hiring"), ("old", "archive/old")]
    for old, new in moves:
        (laptop.home / old).rename(laptop.home / new)
    expected = laptop.folders()
    settle(laptop, desktop)
    assert laptop.folders() == desktop.folders() == expected


@pytest.mark.parametrize(
    ("asked", "given"),
    [
        ("../out", "out"),
        ("Context", "dossier"),
        (".local", "local"),
        ("config.yaml", "config-yaml"),
    ],
)
def test_an_arriving_topic_cannot_take_a_place_of_the_stores(pair, url, tmp_path, asked, given):
    laptop, desktop = pair
    topic = create(laptop.ctx)
    laptop.sync()
    write_remote(tmp_path, url, {paths.topic(topic.id) + paths.FOLDER: asked.encode()})
    desktop.sync()
    assert desktop.folders() == {topic.id: given}


def test_a_topic_without_an_id_keeps_one_id_everywhere(machine, url):
    laptop, desktop = machine("laptop"), machine("desktop")
    created = create(laptop.ctx, "Notes")
    (desktop.home / "notes").mkdir()
    (desktop.home / "notes/dossier.md").write_text("---\nname: Notes\n---\nBy hand.\n")
    laptop.connect(url)
    desktop.connect(url)
    settle(laptop, desktop)
    assert laptop.folders() == desktop.folders()
    assert laptop.folders().keys() == {created.id, derived_id("dos", "notes")}


def test_an_id_that_is_a_path_is_named_and_never_sent(both, url):
    laptop, _ = both
    [topic_id] = laptop.folders()
    create(laptop.ctx, "Odd")
    odd = laptop.home / "odd/dossier.md"
    hand_edit(odd, "id: dos_", "id: ../../dos_")
    [warning] = laptop.sync().warnings
    assert warning.startswith("odd was not synced")
    assert paths.topic_ids(remote_paths(url)) == {topic_id}


def test_a_copied_folder_stays_here_and_is_named(both):
    laptop, desktop = both
    shutil.copytree(laptop.home / "pricing", laptop.home / "copy")
    hand_edit(laptop.home / "copy/dossier.md", "One.", "Only in the copy.")
    [warning] = laptop.sync().warnings
    assert warning.startswith("copy is not synced")
    desktop.sync()
    assert list(desktop.folders().values()) == ["pricing"]
    assert "Only in the copy" not in body_of(desktop.ctx)


def test_a_folder_removed_by_hand_comes_back_and_deletes_nothing(both):
    laptop, desktop = both
    shutil.rmtree(laptop.home / "pricing")
    assert codes(settle(laptop, desktop)) == ["sync_restored"]
    assert laptop.revisions() == desktop.revisions() != {}


def test_an_older_copy_put_back_does_not_undo_later_edits(both, tmp_path):
    laptop, desktop = both
    shutil.copytree(laptop.home / "pricing", tmp_path / "backup")
    append(laptop.ctx, "- Later.")
    laptop.sync()
    shutil.rmtree(laptop.home / "pricing")
    shutil.copytree(tmp_path / "backup", laptop.home / "pricing")
    settle(laptop, desktop)
    assert "Later." in body_of(laptop.ctx)
    assert laptop.revisions() == desktop.revisions()


def test_an_unreadable_topic_waits_and_the_rest_go_on(both):
    laptop, desktop = both
    file = desktop.home / "pricing/dossier.md"
    hand_edit(file, "status: active", "status: [active")
    broken = file.read_bytes()
    append(laptop.ctx, "- Meanwhile.")
    create(laptop.ctx, "Hiring")
    assert set(codes(settle(laptop, desktop))) == {"not_synced"}
    assert file.read_bytes() == broken
    assert list(desktop.folders().values()) == ["hiring"]
    assert "pricing" in standing(desktop).troubles[0]
    hand_edit(file, "status: [active", "status: active")
    assert desktop.sync().warnings == []
    assert "Meanwhile." in body_of(desktop.ctx)


def test_a_bad_topic_on_the_remote_is_named_each_round_and_stops_no_other(pair, url, tmp_path):
    laptop, desktop = pair
    create(laptop.ctx)
    laptop.sync()
    bad = paths.topic("dos_bad")
    write_remote(tmp_path, url, {bad + "dossier.md": b"---\n[\n", bad + paths.FOLDER: b"bad\n"})
    for _ in range(2):
        [warning] = desktop.sync().warnings
        assert warning.startswith("bad was not synced")
    assert list(desktop.folders().values()) == ["pricing"]
    assert not (desktop.home / "bad").exists()


def test_an_unreachable_remote_is_reported_and_changes_wait(both, url):
    laptop, desktop = both
    last_synced = standing(laptop).last_synced
    shutil.move(url, f"{url}.away")
    append(laptop.ctx, "- Offline.")
    [failed] = rounds.sync(laptop.ctx).data
    assert failed == standing(laptop)
    assert (failed.reached, failed.waiting, failed.last_synced) == (False, 1, last_synced)
    assert failed.cause == "no_repository"
    shutil.move(f"{url}.away", url)
    settle(laptop, desktop)
    assert "Offline." in body_of(desktop.ctx)
    assert standing(laptop).problem == ""


@pytest.mark.parametrize(
    "damage", [("-d", "refs/heads/dossier"), ("refs/heads/dossier", "dossier~")]
)
def test_an_emptied_or_rewritten_remote_is_joined_again(both, url, machine, damage):
    laptop, desktop = both
    git(url, "update-ref", *damage)
    assert codes(laptop.sync().warnings) == ["sync_rejoined"]
    settle(desktop, laptop)
    third = machine("third")
    third.connect(url)
    assert third.revisions() == laptop.revisions() == desktop.revisions() != {}


def test_a_newer_format_is_refused_and_not_written_to(both, url, tmp_path):
    laptop, _ = both
    write_remote(tmp_path, url, {paths.MARKER: json.dumps({"format": 2}).encode()})
    tip = remote_tip(url)
    append(laptop.ctx, "- Kept.")
    [failed] = rounds.sync(laptop.ctx).data
    assert (failed.cause, failed.waiting) == ("unsupported_schema", 1)
    assert remote_tip(url) == tip


def test_a_lost_race_goes_round_again(both, monkeypatch):
    laptop, desktop = both
    append(laptop.ctx, "- Slow.")
    append(desktop.ctx, "- Quick.")
    push = Clone.push

    def overtaken(clone, commit):
        monkeypatch.setattr(Clone, "push", push)
        desktop.sync()
        return push(clone, commit)

    monkeypatch.setattr(Clone, "push", overtaken)
    laptop.sync()
    desktop.sync()
    assert "Slow." in body_of(desktop.ctx)
    assert "Quick." in body_of(laptop.ctx)


def test_dying_just_after_a_push_makes_no_clash_with_ones_own_next_edit(pair, monkeypatch):
    laptop, desktop = pair
    page = laptop.home / "context/mine.md"
    page.parent.mkdir(exist_ok=True)
    page.write_text("First.\n")
    push = Clone.push

    def fatal(clone, commit):
        push(clone, commit)
        raise Died

    with monkeypatch.context() as patch, pytest.raises(Died):
        patch.setattr(Clone, "push", fatal)
        laptop.sync()
    page.write_text("Second.\n")
    assert settle(laptop, desktop) == []
    assert (desktop.home / "context/mine.md").read_text() == "Second.\n"


def test_a_lost_ledger_and_clone_change_nothing(both, url):
    laptop, _ = both
    tip = remote_tip(url)
    ledger.forget(laptop.home, remotes.PERSONAL)
    shutil.rmtree(laptop.home / ".local/clones")
    assert laptop.sync().warnings == []
    assert remote_tip(url) == tip


def test_a_file_over_the_hosts_limit_stays_in_the_status_until_it_is_gone(both):
    laptop, _ = both
    large = laptop.home / "pricing/artifacts/large.txt"
    large.parent.mkdir(exist_ok=True)
    with open(large, "wb") as file:
        file.truncate(101 << 20)
    settle(laptop)
    assert "large.txt" in standing(laptop).troubles[0]
    large.unlink()
    assert laptop.sync().warnings == []


def test_only_one_syncs_at_a_time(both):
    laptop, _ = both
    holding, done = threading.Event(), threading.Event()

    def hold():
        with rounds.one_at_a_time(laptop.ctx):
            holding.set()
            done.wait()

    other = threading.Thread(target=hold)
    other.start()
    try:
        holding.wait()
        with refused("store_busy", "Another process is syncing"):
            rounds.sync(laptop.ctx, wait=False)
        assert standing(laptop).reached
    finally:
        done.set()
        other.join()


def test_a_teammates_topic_renames_none_of_mine_and_goes_on_to_my_machines(both, machine, tmp_path):

    laptop, desktop = both
    [mine] = laptop.folders()
    maya = machine("maya", me="Maya Sample")
    team = bare(tmp_path, "team")
    maya.connect(team, "core")
    laptop.connect(team, "core")
    hers = create(maya.ctx, body="# Hers\n")
    sharing.share(maya.ctx, "pricing", "core")
    maya.sync()
    laptop.sync()
    desktop.sync()
    expected = {mine: "pricing", hers.id: f"pricing-{hers.id[-6:]}"}
    assert laptop.folders() == desktop.folders() == expected
    settle(laptop, maya)
    assert maya.folders() == {hers.id: "pricing"}


def test_the_go_tools_store_travels_whole(go_home, machine, url):
    laptop, desktop = machine(go_home.name), machine("desktop")
    laptop.connect(url)
    desktop.connect(url)
    tip = remote_tip(url)
    settle(laptop, desktop)
    assert laptop.folders() == desktop.folders() != {}
    assert laptop.revisions() == desktop.revisions()
    assert remote_tip(url) == tip


def test_changes_by_hand_deep_in_a_topic_are_noticed(both):
    laptop, _ = both
    topic = laptop.home / "pricing"
    dropped = topic / "artifacts/call.txt"
    feature = topic / "plan/features/one"
    for path in (dropped, feature / "notes.md"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("First.\n")
    changes = [
        lambda: dropped.write_text("First, and more.\n"),
        lambda: (feature / "notes.md").write_text("Second.\n"),
        lambda: feature.rename(feature.with_name("two")),
    ]
    for change in changes:
        laptop.sync()
        assert standing(laptop).waiting == 0
        change()
        assert standing(laptop).waiting == 1


def test_a_source_goes_to_the_team_once_transcripts_are_allowed(machine, url):
    laptop = machine("laptop")
    laptop.connect(url, "core")
    talk = NewArtifact(type="transcript", title="Talk", content="Said.\n", ref="talk")
    [source] = create(laptop.ctx, body="# P\n[src:@talk]\n", artifacts=[talk]).artifact_ids
    for transcripts in (False, True):
        sharing.share(laptop.ctx, "pricing", "core", transcripts=transcripts)
        laptop.sync()
        assert any(f"artifacts/{source}" in path for path in remote_paths(url)) == transcripts
