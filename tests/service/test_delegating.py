from datetime import date

import pytest

from dossier_core.model.delegation_reply import read_reply
from dossier_core.service.delegating import delegate
from dossier_core.service.people.asks import list_asks
from dossier_core.service.people.persons import add_person
from dossier_core.service.people.replying import record_reply, understand_reply
from dossier_core.store.archive import load
from tests.support import NOW, create, hand_edit, opened, refused, save, state
from tests.tui.driver import running

FRIDAY = NOW.date()
BODY = """\
## Situation
Seats undercharge. [src:art_a#L1]

## Decisions
- Two tiers. [src:art_a]
  - For now.
- [Rejected] Three tiers; too many.

## Findings
- Only background.
- [Rejected] Usage billing; no meters. [src:art_b]

## Delegation
- Objective: Ship.
"""


@pytest.fixture
def ctx(home):
    context = opened(home, lambda: NOW)
    create(context, body=BODY, lead="Wen Li", due_date="2099-01-10")
    yield context
    context.store.catalog.close()


def paste(ctx, text, **options):
    return record_reply(ctx, understand_reply(ctx, "pricing", text, **options).data).data


def promises(ctx):
    return [(ask.giver, ask.state, ask.promised) for ask in list_asks(ctx).data]


def test_the_note_gives_the_background_without_citations(ctx):
    note = delegate(ctx, "pricing").data.note
    assert "## Situation\nSeats undercharge.\n" in note
    assert "## Already decided\n- Two tiers.\n  - For now.\n\n" in note
    assert "## Already ruled out\n- Three tiers; too many.\n- Usage billing; no meters.\n" in note
    assert "## When you finish, report\n- **Outcome:**" in note
    assert "art_" not in note and "Only background" not in note and "your time" not in note


@pytest.mark.parametrize("title", ["### Rejected paths", "**Rejected**", "Rejected:"])
def test_what_stands_under_a_rejected_heading_is_never_given_as_decided(ctx, title):
    table = "| What | Why |\n|---|---|\n| Ship | Ready |\n"
    body = f"## Decisions\n{table}\n{title}\n- Wait.\n\n## Objective\nShip.\n"
    create(ctx, "Launch", body=body.replace("\n", "\r\n"))
    note = delegate(ctx, "launch").data.note
    assert "## Already decided\n- | What | Why |\n  |---|---|\n  | Ship | Ready |\n\n" in note
    assert "## Already ruled out\n- Wait.\n" in note


def test_a_name_with_markup_still_gets_one_ask(ctx):
    save(ctx, fields={"name": "Pricing *v2* [EU] (due: soon)"})
    paste(ctx, "Accepted.")
    paste(ctx, "Accepted. Done by Jan 8.")
    assert promises(ctx) == [("Wen Li", "promised", "2027-01-08")]


def test_the_note_is_dated_in_the_colleagues_time(ctx):
    add_person(ctx, "Wen Li", timezone="Asia/Tokyo")
    assert "Fri 2026-12-25 21:00 your time (Asia/Tokyo)" in delegate(ctx, "pricing").data.note


def test_a_private_topic_has_no_note(ctx):
    hand_edit(state(ctx).path / "dossier.md", "\nname:", "\nprivate: true\nname:")
    with refused("invalid_input", "dossier private pricing off"):
        delegate(ctx, "pricing")


@pytest.mark.parametrize(
    ("text", "finish"),
    [
        ("Accepted. I'll start on Monday and expect to finish by Jan 8.", date(2027, 1, 8)),
        ("\ufeffHi,\r\n\r\n- **Accepted**\r\n- Done by Friday, 8 Jan\r\n", date(2027, 1, 8)),
        ("Yes, I’ll take it. No problem. ETA: 2027-01-08", date(2027, 1, 8)),
        ("Will do by tuesday!\n\nOn Fri, Sam wrote:\nWhat if not?", date(2026, 12, 29)),
        ("Accepted. First step by Monday.", None),
    ],
)
def test_a_plain_acceptance_is_read_with_its_day(text, finish):
    reading = read_reply(text, FRIDAY)
    assert (reading.accepted, reading.finish, reading.finish_unclear) == (True, finish, False)


@pytest.mark.parametrize(
    "when",
    [
        "Done in the spring.",
        "Done by Monday or Tuesday.",
        "Done by 3/4.",
        "Done by 2020-01-01.",
        "It takes three weeks.",
        "First draft done by Monday.",
        "Ready Monday. Finished by Jan 8.",
    ],
)
def test_an_unclear_day_is_not_guessed(ctx, when):
    reply = understand_reply(ctx, "pricing", f"Accepted. {when}").data
    assert reply.accepted and not reply.promised


@pytest.mark.parametrize(
    "text",
    [
        "Not accepted.",
        "Accepted, if Legal signs.",
        "Accepted. But I can’t start this month.",
        "Accepted?",
        "Agreed that it matters. Ask Jonas.",
        "Agreed, it is a mess. Ask Jonas.",
        "Jonas accepted.",
        "Thanks, got it.",
        "> Accepted\nLooking.",
        "Looking.\n\nOn Fri, Sam wrote:\nAccepted.",
        "- **Accepted**, or what you would change",
    ],
)
def test_a_doubtful_reply_is_no_acceptance(text):
    assert not read_reply(text, FRIDAY).accepted


def test_acceptance_is_one_promised_ask_which_a_later_reply_moves(ctx):
    paste(ctx, "Accepted.")
    assert promises(ctx) == [("Wen Li", "promised", "2099-01-10")]
    paste(ctx, "Accepted. Done by Jan 8.")
    assert promises(ctx) == [("Wen Li", "promised", "2027-01-08")]
    assert list_asks(ctx).data[0].due == "2099-01-10"


def test_a_doubtful_reply_is_archived_and_its_question_kept(ctx):
    text = "Accepted. Who signs off?\n"
    paste(ctx, text)
    [source] = state(ctx).artifacts
    assert load(source.path).text() == text
    assert ctx.store.locate("pricing").read().fields.open_questions == ("Who signs off?",)
    assert promises(ctx) == []
    paste(ctx, text, promised="jan 8")
    assert promises(ctx) == [("Wen Li", "promised", "2027-01-08")]
    assert len(state(ctx).artifacts) == 1


def test_a_reply_needs_words_and_a_colleague(ctx):
    create(ctx, "Hiring", body="Nobody leads this.")
    with refused("invalid_input", "empty"):
        paste(ctx, " \n")
    with refused("invalid_input", "dossier lead hiring NAME"):
        understand_reply(ctx, "hiring", "Accepted.")


def test_the_command_shows_what_it_understood_and_can_be_told_better(ctx, cli):
    trial = cli("delegate", "pricing", "--reply", "--dry-run", stdin="Accepted.")
    assert "promised for Sat 01/10/99" in trial.stderr and not state(ctx).artifacts
    cli("delegate", "pricing", "--reply", "--promised", "2099-02-01", stdin="Ja, gern.")
    assert promises(ctx) == [("Wen Li", "promised", "2099-02-01")]
    cli("delegate", "pricing", "--dry-run", code=1)


async def test_the_app_saves_a_reply_only_after_showing_it_understood(ctx, home):
    async with running(home) as ui:
        await ui.press("enter", "D", "i")
        await ui.paste("Probably fine.", "ctrl+s")
        await ui.sees("Not read as an acceptance")
        await ui.press("down", "enter")
        await ui.type("jan 8", "enter")
        await ui.sees("promised for Fri 01/08/27")
        assert not state(ctx).artifacts
        await ui.press("enter")
        await ui.sees("Archived the reply")
    assert promises(ctx) == [("Wen Li", "promised", "2027-01-08")]
