"""A key means one thing, and the footer and the help offer what matters where the person is."""

from collections import defaultdict

from dossier_core.service.people.asks import add_ask
from dossier_tui.keymap import screens_with_keys
from dossier_tui.keys import default_bindings
from tests.support import create
from tests.tui.driver import running

# These act on whatever is under the cursor.
GENERAL_KEYS = {"enter", "space", "tab", "shift+tab", "up", "down", "j", "k"}
# Each key that has several ids, under the meaning that they share.
ONE_MEANING = {
    "add material": ("a", {"link", "context"}),
    "note": ("d", {"note", "agenda"}),
    "edit": ("e", {"editor", "edit", "answer('changes')"}),
    "go to": ("g", {"go", "outline"}),
    "insert": ("i", {"agenda", "insert", "paste_reply"}),
    "move into a topic": ("m", {"merge", "file"}),
    "name": ("r", {"edit('name')", "aliases"}),
    "decide": ("x", {"conflict", "review"}),
    "start afresh": ("N", {"work_afresh", "run(True)"}),
    "take away": ("X", {"remove", "discard", "answer('reject')", "stop_sharing"}),
    "run": ("ctrl+r", {"run", "sync_now"}),
    "agree": ("ctrl+s", {"apply", "approve", "remove_text", "share_topic"}),
    "include what is left out": ("full_stop", {"fold", "transcripts"}),
    "earlier": ("left_square_bracket", {"other_run(-1)", "part(-1)", "section(-1)"}),
    "later": ("right_square_bracket", {"other_run(1)", "part(1)", "section(1)"}),
}
# On the conflict screen, `z` was released as a second key for undo.
RELEASED = {"z": {"snooze", "undo"}}


def footer(ui):
    return ui.line("help")


def test_a_key_means_the_same_on_every_screen():
    ids = defaultdict(set)
    for screen in screens_with_keys():
        for binding in default_bindings(screen).values():
            for name in set(binding.key.split(",")) - GENERAL_KEYS:
                ids[name].add(binding.id)
    shared = {name: found for name, found in ids.items() if len(found) > 1}
    assert shared == dict(ONE_MEANING.values()) | RELEASED


async def test_an_empty_store_offers_only_to_create_and_to_quit(home):
    async with running(home) as ui:
        assert footer(ui).split() == ["^n", "new", "topic", "^q", "quit", "?", "help"]


async def test_a_selection_brings_the_keys_that_act_on_it(ctx, home):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter", "space")
        assert "# tags  z snooze" in footer(ui) and "filter" not in footer(ui)
        await ui.press("escape")
        assert "filter" in footer(ui) and "snooze" not in footer(ui)


async def test_a_screen_with_nothing_to_copy_does_not_offer_to(ctx, home):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter", "P")
        await ui.sees("has no plan")
        assert "copy" not in footer(ui) and "`" not in ui.text
        await ui.press("escape", "D")
        await ui.sees("write a ## Delegation section")
        assert "copy" not in footer(ui)


async def test_a_persons_page_offers_the_keys_of_the_ask_under_the_cursor(ctx, home):
    create(ctx, lead="Maya Chen")
    add_ask(ctx, "Redlines", giver="Maya Chen")
    async with running(home) as ui:
        await ui.type("maya", "ctrl+g")
        assert "space done" not in footer(ui)
        await ui.press("j", "j", "j")
        assert "space done  + promised  - drop" in footer(ui)


async def test_the_note_dialog_says_what_tab_would_make_of_it(ctx, home):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter", "d")
        await ui.sees("tab decision")
        await ui.press("tab")
        await ui.sees("Decision ·", "tab note")


async def test_help_counts_the_lines_out_of_view_and_fits_a_wide_screen(ctx, home):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter", "question_mark", "j", "j")
        await ui.sees("↑ 2 above · ↓")
        await ui.pilot.resize_terminal(200, 60)
        await ui.until(lambda: "below" not in ui.text and "Marks" in ui.text)
        assert "Everywhere" in ui.line("On this screen")
        assert "Share with a team" not in ui.text
