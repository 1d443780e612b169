"""The real app, mostly on a pseudo-terminal, given all of its keys at once."""

import time

import pytest
from textual.events import Key, Paste

from dossier_tui import typeahead
from tests.benchmarks.terminal import Terminal
from tests.support import create, state
from tests.tui.driver import running


@pytest.fixture
def terminal(ctx, cli):
    create(ctx, "Alpha", next_action="old", importance="high", lead="Quinn")
    create(ctx, "Beta", "The canary sang.", urgency="high", lead="Quinn")
    with Terminal(cli.env) as opened:
        opened.wait_for("Unassigned")
        yield opened


@pytest.mark.parametrize(
    ("keys", "actions"),
    [
        ("\rn\x15abx\x7fc\r", ("abc", "")),
        ("quinx\x7fn\rnabc\rjndef\r", ("abc", "def")),
        ("\rnone\rntwo\r", ("two", "")),
        ("\r/betx\x7fa\r\rnopened\r", ("old", "opened")),
    ],
    ids=["backspace", "two topics", "one field twice", "filter"],
)
def test_bunched_keys_do_what_they_would_one_by_one(ctx, terminal, keys, actions):
    terminal.wait_for("Commands and topics", f"{keys}\x10")
    topics = [state(ctx, slug) for slug in ("alpha", "beta")]
    assert tuple(topic.frontmatter.next_action for topic in topics) == actions
    assert not any(topic.conflicts for topic in topics)


def test_keys_wait_for_a_save_that_waits_for_a_lock(ctx, terminal):
    terminal.wait_for("Alpha", "\r")
    with ctx.store.folder("alpha").lock():
        terminal.wait_for("Next action · Alpha", "none\rntwo\r")
        time.sleep(typeahead._PATIENCE + 0.5)
    terminal.wait_for("Commands and topics", "\x10")
    assert state(ctx, "alpha").frontmatter.next_action == "two"


def test_enter_in_search_waits_for_the_hits(terminal):
    assert terminal.wait_for("tokens", "\x06canary\r")


async def test_a_paste_keeps_its_place_among_held_keys(ctx, home):
    create(ctx, "Alpha")
    bunch = [Key("n", "n"), Key("a", "a"), Paste("pasted"), Key("z", "z"), Key("enter", None)]
    async with running(home) as ui:
        await ui.press("enter")
        for event in bunch:
            ui.app.call_later(ui.app._typeahead.take, event)
        await ui.until(lambda: state(ctx, "alpha").frontmatter.next_action)
    assert state(ctx, "alpha").frontmatter.next_action == "apastedz"


def test_a_paste_waits_its_turn(ctx, terminal):
    terminal.wait_for("Commands and topics", "\rn\x15a\x1b[200~pasted\x1b[201~z\r\x10")
    assert state(ctx, "alpha").frontmatter.next_action == "apastedz"
