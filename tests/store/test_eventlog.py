import codecs
import json
import os
import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from dossier_core.model.artifact import NewArtifact
from dossier_core.service import history, meeting
from dossier_core.service.briefing import brief
from dossier_core.service.commit import Edit, commit
from dossier_core.store import config, meetings
from dossier_core.store.folder import Folder
from dossier_core.store.history import History
from dossier_core.store.writer import writer_id
from tests.support import DATA, NOW, append, create, hand_edit, opened, save


class Clock:
    now = NOW

    def __call__(self):
        return self.now

    def set(self, hours):
        self.now = NOW + timedelta(hours=hours)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def ctx(home, clock):
    context = opened(home, clock)
    create(context, lead="Wen")
    return context


def elsewhere(home, hours=0):
    """A copy of the store that Ada uses, on a clock that is this far out."""
    copy = shutil.copytree(home, home.with_name("copy"))
    config.update(copy / "config.yaml", {"me": "Ada"})
    return opened(copy, lambda: NOW + timedelta(hours=hours))


def bring(source, target, *parts):
    for part in parts:
        if (source.store.home / part).is_dir():
            shutil.copytree(source.store.home / part, target.store.home / part, dirs_exist_ok=True)
        else:
            shutil.copy(source.store.home / part, target.store.home / part)


def bring_own_log(source, target, folder):
    (target.store.home / folder).mkdir(exist_ok=True)
    bring(source, target, f"{folder}/{writer_id(source.store.home)}.jsonl")


def timeline(ctx):
    return history.timeline(ctx, "pricing").data[::-1]


def entries(ctx):
    return ctx.store.locate("pricing").audit.entries()


def test_a_writer_outlasts_a_move_and_the_loss_of_run_but_a_copy_is_another(ctx, home):
    [log] = (home / "pricing/audit").iterdir()
    before = log.read_bytes()
    other = elsewhere(home)
    append(other, "- From the copy.")
    assert (other.store.home / "pricing/audit" / log.name).read_bytes() == before
    assert len(list((other.store.home / "pricing/audit").iterdir())) == 2
    shutil.rmtree(home / ".run")
    moved = home.rename(home.with_name("moved"))
    append(opened(moved), "- After the move.")
    assert os.listdir(moved / "pricing/audit") == [log.name]


def test_a_clock_that_steps_back_reorders_nothing_and_invents_nothing(ctx, clock):
    revisions = [entries(ctx)[0].after_revision]
    for hours in (2, -30, -29, 1):
        clock.set(hours)
        revisions.append(append(ctx, f"- At {hours}.").data.revision)
    assert [(event.revision, event.actor) for event in timeline(ctx)] == [
        (r, "cli") for r in revisions
    ]


def test_a_time_finds_no_version_that_was_made_after_a_later_one(ctx, clock):
    for hours in (2, 1):
        clock.set(hours)
        append(ctx, f"- At {hours}.")
    found = History(ctx.store.locate("pricing"), NOW + timedelta(hours=9))
    assert "- At" not in found.at(NOW + timedelta(hours=1.5)).body
    assert "- At 1." in found.at(NOW + timedelta(hours=3)).body


def test_one_time_far_in_the_future_does_not_make_all_later_versions_new(ctx, clock):
    for hours in (9000, 1):
        clock.set(hours)
        append(ctx, f"- At {hours}.")
    found = History(ctx.store.locate("pricing"), NOW + timedelta(hours=9))
    assert "- At 1." in found.at(NOW + timedelta(hours=3)).body


def test_a_brief_has_what_came_after_the_meeting_whatever_the_clock_said(ctx, clock):
    clock.set(50)
    save(ctx, artifacts=[NewArtifact("Before", "one")])
    clock.set(1)
    meeting.mark_met(ctx, "Wen")
    clock.set(-50)
    append(ctx, "- Said afterwards.")
    save(ctx, artifacts=[NewArtifact("After", "two")])
    clock.set(60)
    found = brief(ctx, "Wen").data
    assert [source.title for source in found.changed[0].new_sources] == ["After"]
    assert "Said afterwards" in found.markdown


def test_another_writers_save_is_theirs_and_in_its_place(ctx, home):
    other = elsewhere(home, hours=-100)
    theirs = append(other, "- Theirs.").data.revision
    bring(other, ctx, "pricing")
    assert [event.who for event in timeline(ctx)] == ["cli", "Ada"]
    append(ctx, "- Ours.")
    assert [event.who for event in timeline(ctx)] == ["cli", "Ada", "cli"]
    assert entries(ctx)[-1].parents == (theirs,)


def test_saves_made_apart_are_no_hand_edit_and_read_alike_in_both_copies(ctx, home):
    other = elsewhere(home, hours=1)
    ours = append(ctx, "- Ours.").data.revision
    theirs = append(other, "- Theirs.").data.revision
    for source, target in ((other, ctx), (ctx, other)):
        bring_own_log(source, target, "pricing/audit")
        bring(source, target, "pricing/history")
    assert entries(ctx) == entries(other)
    assert [event.actor for event in timeline(ctx)] == ["cli"] * 3
    folder = ctx.store.locate("pricing")
    joined = commit(
        ctx, folder, lambda current: Edit(body=f"{current.body}- Theirs.\n", merges=[theirs])
    )
    parents = History(folder, NOW).parents()
    assert (
        parents[joined.after.revision] == (ours, theirs) and parents[ours] == parents[theirs] != ()
    )
    assert [event.actor for event in timeline(ctx)] == ["cli"] * 4


def test_putting_back_the_version_that_another_writer_left_is_a_hand_edit(ctx, home):
    other = elsewhere(home)
    append(other, "- Theirs.")
    bring(ctx, other, "pricing/dossier.md")
    assert timeline(other)[-1].actor == "hand edit"


def as_early(entry, **changes):
    keys = ("event", "dossier_id", "before_revision", "after_revision")
    return (
        json.dumps(
            {"ts": entry.ts.isoformat(), **{key: getattr(entry, key) for key in keys}, **changes}
        )
        + "\n"
    )


def test_the_go_tools_shards_are_ordered_by_their_revisions(ctx, home, clock):
    for hours in (-5, -9):
        clock.set(hours)
        append(ctx, f"- At {hours}.")
    made = entries(ctx)
    shutil.rmtree(home / "pricing/audit")
    (home / "pricing/audit").mkdir()
    (home / "pricing/audit.log").write_text(as_early(made[0], actor="cli"))
    (home / "pricing/audit/zoe.log").write_text(as_early(made[1]))
    (home / "pricing/audit/ada.log").write_text(as_early(made[2]))
    assert [event.actor for event in timeline(ctx)] == ["cli", "zoe", "ada"]
    hand_edit(home / "pricing/dossier.md", "Drafted", "Sent")
    append(ctx, "- Ours.")
    assert [event.actor for event in timeline(ctx)] == ["cli", "zoe", "ada", "hand edit", "cli"]


@pytest.mark.parametrize("store", ["store-v2", "go-store"])
def test_early_logs_read_whole_and_once_however_they_were_joined_or_saved(tmp_path, store):
    logs = list(shutil.copytree(DATA / store, tmp_path / store).glob("*/audit.log"))
    assert logs
    for log in logs:
        audit, lines = Folder(tmp_path / store, log.parent.name).audit, log.read_bytes()
        ids = [entry.id for entry in audit.entries()]
        assert len(set(ids)) == len(lines.splitlines())
        log.write_bytes(codecs.BOM_UTF8 + lines.replace(b"\n", b"\r\n") + b"\n" + lines)
        assert [entry.id for entry in audit.entries()] == ids and not audit.damaged_lines()


def test_a_sync_tools_second_copy_of_a_log_adds_nothing(ctx, home):
    [log] = (home / "pricing/audit").iterdir()
    shutil.copy(log, log.with_name(f"{log.stem} (conflicted copy).jsonl"))
    append(ctx, "- More.")
    assert [entry.event for entry in entries(ctx)] == ["create", "save"]


def test_a_lost_line_costs_only_itself(ctx, home):
    append(ctx, "- One more.")
    append(ctx, "- Two more.")
    [log] = (home / "pricing/audit").iterdir()
    first, _, last = log.read_text().splitlines()
    log.write_text(f"{first}\n{{torn\n{last}\n")
    assert len(entries(ctx)) == 2 and Folder(home, "pricing").audit.damaged_lines() == [(log, 2)]


def test_the_last_meeting_is_the_one_marked_last_and_two_copies_undo_it_once(ctx, home, clock):
    for hours in (5, 1):
        clock.set(hours)
        meeting.mark_met(ctx, "Wen")
    meeting.rename_lead(ctx, "Wen", "Wen Okafor")
    assert brief(ctx, "Wen").data.last_met == NOW + timedelta(hours=1)
    other = elsewhere(home)
    for copy in (ctx, other):
        meeting.mark_met(copy, "Wen", undo=True)
    bring_own_log(other, ctx, meetings.FOLDER)
    assert brief(ctx, "Wen").data.last_met == NOW + timedelta(hours=5)


def test_the_author_is_me_else_gits_name_else_the_accounts(ctx, home, monkeypatch):
    def author(context):
        append(context, f"- Line {len(entries(ctx))}.")
        return entries(ctx)[-1].author

    monkeypatch.delenv("GIT_CONFIG_GLOBAL", raising=False)
    monkeypatch.setenv("LOGNAME", "sam")
    assert author(ctx) == "sam"
    (Path.home() / ".gitconfig").write_text("[user]\nname = Sam Okafor\n")
    hook = ctx._replace(actor="hook")
    assert author(hook) == "sam"  # a hook never runs git
    assert (author(ctx), author(hook)) == ("Sam Okafor", "Sam Okafor")
    config.update(home / "config.yaml", {"me": "Samuel"})
    assert author(ctx._replace(actor="agent")) == "Samuel"
