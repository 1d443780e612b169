"""Keys remapped under `keys:` in config.yaml."""

import pytest

from dossier_tui.keymap import apply_keymap, checked_keymap
from dossier_tui.keys import use_keymap
from tests.support import create, state
from tests.tui.driver import running


@pytest.fixture(autouse=True)
def default_keys_afterwards():
    yield
    use_keymap({})


@pytest.fixture
def alpha(ctx):
    create(ctx, "Alpha", next_action="old", lead="Quinn")


@pytest.mark.parametrize(
    ("written", "keys"),
    [
        ("Ctrl+B", "ctrl+b"),
        ("ctrl-b", "ctrl+b"),
        ("Control + b", "ctrl+b"),
        ("^B", "ctrl+b"),
        ("Shift+Ctrl+K", "ctrl+shift+k"),
        ("shift+y", "Y"),
        ("Y", "Y"),
        ("F5", "f5"),
        ("Del", "delete"),
        (7, "7"),
        ("#", "number_sign"),
        ("number_sign", "number_sign"),
        ("+", "plus"),
        ("-", "minus"),
        ("^", "circumflex_accent"),
        (",", "comma"),
        ("ctrl+,", "ctrl+comma"),
        ("é", "é"),
        ("F5, ctrl-b", "f5,ctrl+b"),
        ("f5,,,f6", "f5,comma,f6"),
        (",,f5", "comma,f5"),
        ("-,+,f5", "minus,plus,f5"),
        ("ctrl+,,f5,", "ctrl+comma,f5"),
        (["F5", 7, ",", "f5"], "f5,7,comma"),
    ],
)
def test_keys_are_read_as_people_write_them(written, keys):
    assert checked_keymap({"remove_text": written}) == ({"remove_text": keys}, [])


@pytest.mark.parametrize("written", ["edit(next_action)", 'Edit("next-action")'])
def test_an_id_needs_no_quotes_or_exact_case(written):
    assert checked_keymap({written: "f5"}) == ({"edit('next_action')": "f5"}, [])


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        ({"serch": "f5"}, "nothing has the id serch. Did you mean search?"),
        ({404: "f5"}, "nothing has the id 404. docs/keys.md"),
        ({"search": "ctrl+banana"}, "'ctrl+banana' is not a key"),
        ({"search": "hyperr+k"}, "'hyperr+k' is not a key"),
        ({"search": "ctrl+"}, "'ctrl+' is not a key"),
        ({"search": 12}, "'12' is not a key"),
        ({"search": ["f5", "f99"]}, "'f99' is not a key"),
        ({"search": "shift+1"}, "write the sign that it types"),
        ({"search": None}, "no key is given"),
        ({"search": ""}, "no key is given"),
        ({"search": "ctrl+p"}, "search keeps its default, as ctrl+p is used for palette"),
        ({"search": "+"}, "+ is used for raise_ask"),
        ({"search": "f9"}, "f9 is used for theme"),
        ({"history": "j"}, "j is used for moving"),
        ({"history": "ctrl+q"}, "ctrl+q is used for quitting"),
    ],
)
def test_a_bad_entry_is_named_and_the_others_hold(entry, says):
    keymap, (warning,) = checked_keymap({"theme": "f9", **entry})
    assert keymap == {"theme": "f9"}
    assert says in warning


def test_one_key_may_serve_on_two_screens():
    wanted = {"restore": "f5", "met": "f5"}
    assert checked_keymap(wanted) == (wanted, [])


def test_a_key_is_not_free_if_its_binding_could_not_move():
    keymap, warnings = checked_keymap({"history": "ctrl+p", "merge": "h"})
    assert keymap == {}
    assert "h is used for history" in warnings[1]


async def test_a_remapped_key_acts_and_the_default_does_not(ctx, home, alpha):
    async with running(home) as ui:
        apply_keymap(ui.app, {"edit('next_action')": "Ctrl+B"})
        await ui.press("enter", "n")
        assert "Next action · Alpha" not in ui.text
        await ui.press("ctrl+b", "ctrl+u")
        await ui.type("new", "enter")
    assert state(ctx, "alpha").frontmatter.next_action == "new"


async def test_two_keys_can_be_swapped(home, alpha):
    async with running(home) as ui:
        apply_keymap(ui.app, {"edit('next_action')": "s", "edit('status')": "n"})
        await ui.press("enter", "s")
        await ui.sees("Next action · Alpha")
        await ui.press("escape", "n")
        await ui.sees("Status · Alpha")


async def test_the_footer_the_help_and_the_palette_show_the_remapped_key(home, alpha):
    async with running(home, size=(200, 60)) as ui:
        apply_keymap(ui.app, {"search": ["ctrl-b", "F5"]})
        await ui.press("enter")
        assert "^b search" in ui.text
        await ui.press("question_mark")
        assert "ctrl+b f5" in ui.line("Search every topic")
        await ui.press("escape", "ctrl+p")
        await ui.type("search every")
        assert "^b" in ui.line("Search every topic")


async def test_a_remapped_letter_is_still_typed_in_a_field(home, alpha):
    async with running(home) as ui:
        apply_keymap(ui.app, {"theme": "U"})
        theme = ui.app.theme
        await ui.press("enter", "slash")
        await ui.type("xUyU")
        assert ui.app.focused.value == "xUyU"
        assert ui.app.theme == theme
        await ui.press("escape", "U")
        assert ui.app.theme != theme


async def test_a_warning_is_shown_as_text_and_the_defaults_work(home, alpha):
    async with running(home) as ui:
        apply_keymap(ui.app, {"[/bold]": "x", "edit('next_action')": "s"})
        await ui.sees("nothing has the id [/bold]", "s is used for edit('status')")
        await ui.press("enter", "n")
        await ui.sees("Next action · Alpha")


@pytest.mark.parametrize(
    ("written", "pressed"),
    [("Ctrl+B", "ctrl+b"), ("7", "7"), ("[F5, ctrl-b]", "ctrl+b"), ('[f5, ",", f6]', "comma")],
)
async def test_keys_come_from_config_yaml(home, alpha, written, pressed):
    with (home / "config.yaml").open("a", encoding="utf-8") as config:
        config.write(f"keys:\n  edit('next_action'): {written}\n")
    async with running(home) as ui:
        await ui.press("enter", pressed)
        await ui.sees("Next action · Alpha")


async def test_advice_names_the_remapped_key(home, alpha):
    async with running(home) as ui:
        apply_keymap(ui.app, {"link": "f5"})
        await ui.press("enter", "v")
        await ui.sees("Press f5 to archive a file")
