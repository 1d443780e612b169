"""A base never vouches for text that its holder was not shown."""

import pytest

from dossier_core.model.sections import SectionEdit
from dossier_core.service import conflicts, reading
from tests.support import append, body_of, conflict_from, create, refused, save, state

BODY = "## Decisions\n- Go.\n- Hire.\n\n## Findings\n- One.\n\n## Next Steps\n- Draft.\n"
NEW_STEPS = [SectionEdit("Next Steps", "- Send.", replace=True)]


@pytest.fixture
def person(ctx):
    create(ctx, body=BODY)
    return ctx._replace(actor="app")


@pytest.fixture(params=[{"session_id": "s"}, {"connection": "c"}])
def agent(ctx, request):
    return ctx._replace(actor="agent", **request.param)


def test_the_revision_of_a_merged_save_does_not_cover_what_was_merged(person, agent):
    state(agent)
    append(person, "- Call Legal.", "Next Steps")
    reply = append(agent, "- Two.")
    assert 'merged with that: Next Steps (added "Call Legal.")' in reply.warnings[0]
    conflict_from(agent, base=reply.data.revision, sections=NEW_STEPS)
    assert "- Call Legal." in body_of(person)


def test_nor_does_it_on_the_command_line(person, ctx):
    state(ctx)
    append(person, "- Call Legal.", "Next Steps")
    conflict_from(ctx, base=append(ctx, "- Two.").data.revision, sections=NEW_STEPS)


def test_it_covers_that_once_the_section_has_been_read(person, agent):
    state(agent)
    append(person, "- Call Legal.", "Next Steps")
    revision = append(agent, "- Two.").data.revision
    reading.recall(agent, "pricing", "Next Steps")
    assert not save(agent, base=revision, sections=NEW_STEPS).warnings
    assert body_of(person).endswith("- One.\n- Two.\n\n## Next Steps\n- Send.\n")


def test_a_writer_can_go_on_from_its_own_replies(person, agent):
    revision = state(agent).revision
    append(person, "- Sell.", "Decisions")
    for turn in range(12):
        edit = SectionEdit("Next Steps", f"- Turn {turn}.", replace=True)
        revision = save(agent, base=revision, sections=[edit]).data.revision
    assert body_of(person) == BODY.replace("Hire.", "Hire.\n- Sell.").replace("Draft", "Turn 11")
    assert len(list((person.store.home / ".run/bases").iterdir())) <= 8


def test_one_that_has_read_nothing_cannot_replace_by_its_replys_revision(person, agent):
    conflict_from(agent, base=append(agent, "- Two.").data.revision, sections=NEW_STEPS)


def test_the_revision_that_a_conflict_names_is_no_way_round_it(person, agent):
    base = state(agent).revision
    append(person, "- Call Legal.", "Next Steps")
    with refused("concurrent_edit") as caught:
        save(agent, base=base, sections=NEW_STEPS)
    conflict_from(agent, base=caught.value.details["current_revision"], sections=NEW_STEPS)


def test_reading_one_section_does_not_bring_a_deleted_decision_back(person, agent):
    state(agent)
    save(person, base=state(person).revision, body=BODY.replace("- Hire.\n", ""))
    append(person, "- Two.")
    revision = reading.recall(agent, "pricing", "Findings").data.revision
    save(agent, base=revision, body=BODY.replace("- One.\n", "- One and two.\n"))
    assert body_of(person) == BODY.replace("- Hire.\n", "").replace("- One.", "- One and two.")


def test_a_body_that_it_settled_on_counts_as_seen(person, agent):
    base = state(agent).revision
    append(person, "- Call Legal.", "Next Steps")
    conflict = conflict_from(agent, base=base, sections=NEW_STEPS)
    settled = conflicts.resolve(agent, "pricing", conflict, conflicts.Resolution(body="Settled."))
    save(agent, base=settled.data.revision, body="Settled, and more.")
    assert body_of(person) == "Settled, and more."
