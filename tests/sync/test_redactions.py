import base64
import hashlib
import json
import shutil
import subprocess

import pytest

from dossier_core.model.artifact import NewArtifact
from dossier_core.service import redacting
from dossier_core.service.syncing import connecting, sharing
from dossier_core.sync.clone import Clone
from tests.gits import git
from tests.service.test_redacting import SECRET, faults, holding, leak, redact
from tests.support import BODY, append, body_of, create, save, state
from tests.sync.machines import bare, remote_paths, remote_tip, settle

LEAKY = BODY.replace("- One.", f"- Uses {SECRET}")


def at_the_tip(url, text=SECRET):
    """Whether any file of the remote's tip holds the text, in any case."""
    done = subprocess.run(["git", "archive", "dossier"], cwd=url, capture_output=True, check=True)
    return text.lower().encode() in done.stdout.lower()


def in_any_object(repository):
    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    done = subprocess.run(command, cwd=repository, capture_output=True, check=True)
    return SECRET.encode() in done.stdout


def records(url):
    names = [path for path in remote_paths(url) if path.startswith("redactions/")]
    return [git(url, "show", f"dossier:{name}") for name in names]


def told(result):
    return [warning for warning in result.warnings if warning.code == "sync_redacted"]


def conflict_files(machine):
    return sorted(path.name for path in machine.home.glob("*/conflicts/*.*"))


def assert_gone(url, *machines):
    """From all of them, which agree and have nothing more to say to each other."""
    settle(*machines)
    tip = remote_tip(url)
    for machine in machines:
        assert not machine.sync().warnings
        assert not holding(machine.ctx)
        assert machine.revisions() == machines[0].revisions()
    assert not at_the_tip(url)
    assert remote_tip(url) == tip


def push_by_hand(tmp_path, url, path, content):
    with Clone(tmp_path / "by-hand", url) as clone:
        assert clone.push(clone.commit(clone.fetch(), {path: content}, author="Sample"))


def interrupted(*_):
    raise KeyboardInterrupt


@pytest.fixture
def leaked(pair):
    laptop, desktop = pair
    create(laptop.ctx, body=LEAKY)
    laptop.sync()
    desktop.sync()
    return laptop, desktop


@pytest.fixture
def team(machine, tmp_path):
    url = bare(tmp_path, "team")
    sam, maya = machine("sam"), machine("maya", me="Maya Sample")
    sam.connect(url, "core")
    maya.connect(url, "core")
    create(sam.ctx, body=LEAKY)
    sharing.share(sam.ctx, "pricing", "core")
    sam.sync()
    maya.sync()
    return url, sam, maya


def test_a_redaction_reaches_the_other_machine_and_a_later_one(pair, url, machine):
    laptop, desktop = pair
    leak(laptop.ctx)
    settle(laptop, desktop)
    assert holding(desktop.ctx)
    assert at_the_tip(url)
    conflicts = conflict_files(desktop)

    result = redact(laptop.ctx, SECRET)
    assert "git history keeps it" in result.warnings[-1]
    redacted = laptop.revisions()
    assert not told(laptop.sync())
    assert not at_the_tip(url)
    [notice] = told(desktop.sync())
    assert notice.startswith("Sam Sample redacted")
    assert not holding(desktop.ctx)

    third = machine("third")
    assert not told(third.connect(url))
    assert_gone(url, laptop, desktop, third)
    assert desktop.revisions() == redacted
    assert sorted(third.folders().values()) == ["pricing", "rotate-redacted"]
    assert conflict_files(desktop) == conflicts
    assert not faults(desktop.ctx)
    [record] = records(url)
    text = SECRET.encode()
    for giveaway in (SECRET, hashlib.sha256(text).hexdigest(), base64.b64encode(text).decode()):
        assert giveaway not in record
    assert json.loads(record).keys() == {"format", "author", "commit", "spans", "topics"}


@pytest.mark.parametrize("pushed_first", [False, True])
def test_edits_made_meanwhile_lose_the_text_and_merge(leaked, url, pushed_first):
    laptop, desktop = leaked
    append(desktop.ctx, f"- Also {SECRET} in staging")
    save(desktop.ctx, artifacts=[NewArtifact("Log", f"key {SECRET}\n")])
    create(desktop.ctx, "Other", body=LEAKY)
    redact(laptop.ctx, SECRET)
    append(laptop.ctx, "- Rotated")
    if pushed_first:
        desktop.sync()
    laptop.sync()
    assert not holding(laptop.ctx)
    desktop.sync()
    assert not at_the_tip(url)

    assert_gone(url, laptop, desktop)
    for line in ("- Also REDACTED in staging", "- Rotated", "- Uses REDACTED"):
        assert body_of(laptop.ctx).count(line) == 1
    assert not conflict_files(laptop)
    assert not faults(laptop.ctx)


def test_a_push_that_races_the_redaction_is_cleaned_too(leaked, url, monkeypatch):
    laptop, desktop = leaked
    append(desktop.ctx, f"- Also {SECRET}")
    redact(laptop.ctx, SECRET)
    push = Clone.push

    def losing(clone, commit):
        monkeypatch.undo()
        desktop.sync()
        return push(clone, commit)

    monkeypatch.setattr(Clone, "push", losing)
    laptop.sync()

    assert not at_the_tip(url)
    assert "- Also REDACTED" in body_of(laptop.ctx)
    assert_gone(url, laptop, desktop)


def test_a_round_that_was_already_sending_the_text_is_made_good(pair, url, monkeypatch):
    laptop, desktop = pair
    create(laptop.ctx, body=LEAKY)
    push = Clone.push

    def overtaken(clone, commit):
        monkeypatch.undo()
        redact(laptop.ctx, SECRET)
        return push(clone, commit)

    monkeypatch.setattr(Clone, "push", overtaken)
    laptop.sync()
    desktop.sync()
    assert holding(desktop.ctx)

    assert_gone(url, laptop, desktop)
    assert not conflict_files(desktop)


def test_an_emptied_remote_does_not_bring_it_back(leaked, url, tmp_path):
    laptop, desktop = leaked
    redact(laptop.ctx, SECRET)
    laptop.sync()
    shutil.rmtree(url)
    bare(tmp_path)
    desktop.sync()
    assert at_the_tip(url)

    laptop.sync()

    assert not holding(laptop.ctx)
    assert_gone(url, laptop, desktop)


def test_connecting_again_does_not_bring_it_back(leaked, url):
    laptop, desktop = leaked
    connecting.disconnect(laptop.ctx)
    redact(laptop.ctx, SECRET)
    laptop.connect(url)
    assert not holding(laptop.ctx)
    assert_gone(url, laptop, desktop)


def test_a_file_changed_after_the_redaction_is_no_clash(pair, url):
    laptop, desktop = pair
    mine = "context/mine.md"
    (laptop.home / "context").mkdir(exist_ok=True)
    (laptop.home / mine).write_text(f"Key {SECRET}\n")
    settle(laptop, desktop)
    (desktop.home / mine).write_text(f"Key {SECRET}, expired\n")
    redact(laptop.ctx, SECRET)

    assert_gone(url, laptop, desktop)
    copies = [path.read_text() for path in laptop.home.glob("context/mine*")]
    assert copies == ["Key REDACTED, expired\n"]


def test_a_text_is_followed_in_the_spelling_and_the_name_that_it_had(pair, url):
    laptop, desktop = pair
    create(laptop.ctx, body=BODY.replace("- One.", "- correct horse\n  battery stäple"))
    (laptop.home / "pricing/artifacts").mkdir(exist_ok=True)
    (laptop.home / f"pricing/artifacts/{SECRET}.txt").write_text("plain\n")
    append(laptop.ctx, "- postgres://app:postgres@db.example.com and postgres itself")
    settle(laptop, desktop)
    assert holding(desktop.ctx)
    redact(laptop.ctx, "correct horse battery stäple", SECRET)
    redacting.redact(laptop.ctx, redacting.found(laptop.ctx))

    assert_gone(url, laptop, desktop)
    assert not holding(desktop.ctx, "battery")
    assert "app:REDACTED@db.example.com and postgres itself" in body_of(desktop.ctx)
    assert (desktop.home / "pricing/artifacts/REDACTED.txt").exists()


def test_a_text_that_never_went_tells_the_remote_nothing_and_leaves_the_clone(
    pair, url, monkeypatch
):
    laptop, _ = pair
    create(laptop.ctx, body=LEAKY)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Clone, "push", interrupted)
        laptop.sync()
    clone = laptop.home / ".local/clones/personal"
    assert in_any_object(clone)

    redact(laptop.ctx, SECRET)
    laptop.sync()

    assert not records(url)
    assert not in_any_object(url)
    assert not in_any_object(clone)


def test_a_store_that_never_synced_keeps_no_fingerprint(machine):
    alone = machine("alone")
    create(alone.ctx, body=LEAKY)
    assert not redact(alone.ctx, SECRET).warnings
    assert not (alone.home / ".local/redacted").exists()


def test_a_teammate_redacts_only_what_is_shared_on_all_my_machines(team, url, machine):
    team_url, sam, maya = team
    create(sam.ctx, "Mine", body=LEAKY)
    (sam.home / "context").mkdir(exist_ok=True)
    (sam.home / "context/mine.md").write_text(SECRET)
    sam.connect(url)
    desktop = machine("desktop")
    desktop.connect(url)
    append(sam.ctx, "- Meanwhile")
    redact(maya.ctx, SECRET)
    maya.sync()

    [notice] = told(sam.sync())
    [passed_on] = told(desktop.sync())

    assert notice.startswith("Maya Sample redacted")
    assert passed_on.startswith("Maya Sample redacted")
    for mine in (sam, desktop):
        kept = {path.relative_to(mine.home).parts[0] for path in holding(mine.ctx)}
        assert kept - {".run"} == {"mine", "context"}
        assert not conflict_files(mine)
    assert not at_the_tip(team_url)
    maya.sync()
    assert state(maya.ctx).revision == state(desktop.ctx).revision
    assert "- Meanwhile" in body_of(maya.ctx)


def test_a_team_hears_only_of_a_text_that_it_had(team):
    url, sam, maya = team
    create(sam.ctx, "Mine", body=BODY.replace("One.", "salary of 123456"))
    tip = remote_tip(url)
    redact(sam.ctx, "salary of 123456")
    sam.sync()
    assert remote_tip(url) == tip

    redact(sam.ctx, SECRET)
    sam.sync()
    maya.sync()
    assert not holding(maya.ctx)
    assert len(records(url)) == 1


@pytest.mark.parametrize(
    ("text", "changes", "why"),
    [
        ("Uses", {}, "would refuse"),
        ("updated_at", {}, "part of the structure"),
        (SECRET, {"commit": "0" * 40}, "history that it points into is gone"),
        (SECRET, {"commit": "--all"}, "not in the form"),
        (SECRET, {"spans": [{"file": "1"}]}, "not in the form"),
        (SECRET, {"format": 2}, "newer Dossier"),
    ],
)
def test_a_bad_record_is_told_once_and_changes_nothing(team, tmp_path, text, changes, why):
    url, sam, _ = team
    listed = sorted(remote_paths(url))
    [path] = [path for path in listed if path.endswith("/dossier.md")]
    offset = git(url, "show", f"dossier:{path}").encode().index(text.encode())
    span = {"file": listed.index(path), "offset": offset, "length": len(text)}
    span |= {"in_name": False, "lead_in": 0}
    record = {"author": "Maya", "commit": remote_tip(url), "spans": [span], "topics": None}
    push_by_hand(tmp_path, url, "redactions/bad.json", json.dumps(record | changes).encode())
    before = sam.revisions()

    [notice] = told(sam.sync())

    assert why in notice
    assert sam.revisions() == before
    assert not sam.sync().warnings
