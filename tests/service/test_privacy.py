"""A topic's private mark stays until the user clears it."""

import pytest

from dossier_core.service import history, merging, renaming_leads
from dossier_core.service.people import capturing
from dossier_core.service.people.privacy import private_notes, set_private
from tests.support import body_of, create, hand_edit, refused, save, state, tree


@pytest.fixture(autouse=True)
def pricing(ctx):
    return create(ctx, lead="Maya Chen")


def is_private(ctx, ref="pricing"):
    return state(ctx, ref).frontmatter.private


def test_the_mark_is_one_line_that_comes_and_goes(ctx, home):
    file = home / "pricing/dossier.md"
    before = file.read_bytes()
    set_private(ctx, "pricing", True)
    assert file.read_bytes().replace(b"private: true\n", b"") == before
    assert is_private(ctx)
    set_private(ctx, "pricing", False)
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("line", "private"),
    [("Private: YES", True), ("private: ture", True), ("private: False", False)],
)
def test_anything_but_a_plain_no_is_private(ctx, home, line, private):
    hand_edit(home / "pricing/dossier.md", "status:", f"{line}\nstatus:")
    assert is_private(ctx) == private


def test_whole_bodies_and_old_versions_keep_the_mark(ctx, home, pricing):
    set_private(ctx, "pricing", True)
    save(ctx, base=pricing.revision, body="---\nprivate: false\n---\n# New\n")
    assert is_private(ctx)
    history.restore(ctx, "pricing", pricing.revision)
    assert is_private(ctx)
    (home / "pricing/dossier.md").write_text("damaged")
    history.restore(ctx, "pricing", pricing.revision)
    assert is_private(ctx)


@pytest.mark.parametrize("caller", [{"actor": "agent"}, {"session_id": "s1"}])
def test_an_agent_can_set_the_mark_but_not_clear_it(ctx, caller):
    agent = ctx._replace(**caller)
    set_private(agent, "pricing", True)
    with refused("invalid_input", "not an agent"):
        set_private(agent, "pricing", False)
    with refused("invalid_input"):
        save(agent, fields={"private": False})
    assert is_private(ctx)


def test_a_private_topic_merges_only_into_a_private_one(ctx, home):
    create(ctx, "Packaging", "# Packaging\n", lead="Wen")
    set_private(ctx, "pricing", True)
    before = tree(home)
    with refused("invalid_input", "would publish it"):
        merging.merge(ctx, "pricing", "packaging")
    assert tree(home) == before
    set_private(ctx, "packaging", True)
    merging.merge(ctx, "pricing", "packaging", "both")
    assert "Seats undercharge." in body_of(ctx, "packaging")
    assert is_private(ctx, "packaging")


def test_a_mark_on_either_side_of_gits_markers_holds(ctx, home):
    sides = "<<<<<<< HEAD\nlead: Maya Chen\n=======\nlead: Wen\nprivate: true\n>>>>>>> theirs\n"
    hand_edit(home / "pricing/dossier.md", "lead: Maya Chen\n", sides)
    assert is_private(ctx)
    save(ctx, fields={"next_action": "Decide"})
    assert is_private(ctx)


def test_private_notes_follow_a_rename(ctx):
    capturing.capture(ctx, "Her pay", person="maya", private=True)
    capturing.capture(ctx, "Her share", topic="pricing", private=True)
    renaming_leads.rename_lead(ctx, "Maya Chen", "Maya Okafor")
    assert [note.text for note in private_notes(ctx, person="Maya Okafor")] == ["Her pay"]
    assert [note.text for note in private_notes(ctx, topic="pricing")] == ["Her share"]
