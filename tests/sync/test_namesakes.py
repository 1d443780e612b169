"""Topics made by hand, with no id, in folders of one name."""

import shutil

import pytest

from dossier_core.model.ids import derived_id
from dossier_core.service import sessions, teams
from dossier_core.service.commit import heal
from dossier_core.service.syncing import sharing
from dossier_core.store import notes
from tests.gits import git
from tests.support import hand_edit
from tests.sync.machines import bare, settle

BY_NAME = derived_id("dos", "notes")


def by_hand(machine, text, newline="\n"):
    file = machine.home / "notes/dossier.md"
    file.parent.mkdir()
    file.write_text(f"---\nname: Notes\n---\n{text}\n", newline=newline)
    return file


def texts(machine):
    """By id."""
    folders = {key: machine.ctx.store.folder(name) for key, name in machine.folders().items()}
    assert not any(folder.conflicts.ids() for folder in folders.values())
    return {key: folder.read().body.strip() for key, folder in folders.items()}


@pytest.mark.parametrize("id_written_down", [False, True])
def test_two_different_ones_both_survive(pair, id_written_down):
    laptop, desktop = pair
    for one, text in ((laptop, "Pricing."), (desktop, "Hiring.")):
        by_hand(one, text)
        if id_written_down:
            heal(one.ctx, "notes")
    settle(laptop, desktop)
    assert sorted(texts(laptop).values()) == ["Hiring.", "Pricing."]
    assert laptop.folders() == desktop.folders()
    assert laptop.revisions() == desktop.revisions()
    assert settle(laptop, desktop) == []


def test_private_notes_and_sessions_stay_with_their_topic(pair):
    laptop, desktop = pair
    for one, text in ((laptop, "Pricing."), (desktop, "Hiring.")):
        by_hand(one, text)
        notes.add(one.ctx.store, text, private=True, topic=BY_NAME)
    session = desktop.ctx._replace(session_id="one")
    sessions.switch(session, "notes")
    settle(laptop, desktop)
    for one in pair:
        kept = notes.read_all(one.ctx.store).readable
        assert {note.topic: note.text for note in kept} == texts(one)
    assert texts(desktop)[sessions.bound_id(session)] == "Hiring."


def test_the_same_text_with_other_line_ends_is_one_topic(pair):
    laptop, desktop = pair
    by_hand(laptop, "Pricing.")
    by_hand(desktop, "Pricing.", newline="\r\n")
    settle(laptop, desktop)
    assert texts(laptop) == texts(desktop) == {BY_NAME: "Pricing."}


def test_a_copy_that_was_edited_since_is_one_topic(pair):
    laptop, desktop = pair
    file = by_hand(laptop, "Pricing.")
    heal(laptop.ctx, "notes")
    shutil.copytree(file.parent, desktop.home / "notes")
    hand_edit(file, "Pricing.", "Pricing by seat.")
    settle(laptop, desktop)
    assert texts(laptop) == texts(desktop) == {BY_NAME: "Pricing by seat."}


@pytest.fixture
def teammates(machine, url):
    maya, tom = machine("maya", me="Maya Sample"), machine("tom", me="Tom Sample")
    for one, text in ((maya, "Pricing."), (tom, "Hiring.")):
        one.connect(url, "core")
        by_hand(one, text)
    sharing.share(maya.ctx, "notes", "core")
    return maya, tom


def test_a_teammates_arrives_beside_ones_own_which_stays_unshared(teammates):
    maya, tom = teammates
    settle(maya, tom)
    assert texts(maya) == {BY_NAME: "Pricing."}
    assert sorted(texts(tom).values()) == ["Hiring.", "Pricing."]
    assert teams.teams_by_topic(tom.ctx) == {BY_NAME: ("core",)}


def test_two_that_are_shared_at_once_both_reach_the_team(teammates):
    maya, tom = teammates
    sharing.share(tom.ctx, "notes", "core")
    settle(maya, tom)
    hand_edit(tom.home / tom.folders()[BY_NAME] / "dossier.md", "Pricing.", "Pricing by seat.")
    assert settle(tom, maya) == []
    assert texts(maya) == texts(tom)
    assert sorted(texts(maya).values()) == ["Hiring.", "Pricing by seat."]


def test_one_that_has_to_keep_its_id_is_never_merged_with_a_teams(teammates, tmp_path, url):
    maya, tom = teammates
    tom.connect(bare(tmp_path, "own"))
    maya.sync()
    assert "core has another notes" in tom.sync().warnings[0]
    sharing.share(tom.ctx, "notes", "core")
    assert "no longer shared" in settle(tom, maya)[0]
    assert texts(tom) == {BY_NAME: "Hiring."}
    assert "Hiring." not in git(url, "log", "--patch", "dossier")
