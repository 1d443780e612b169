"""Nothing that is typed or pasted is lost."""

import re
from pathlib import Path

import pytest

import dossier_tui
from dossier_core.model import sections
from dossier_core.model.delegation import TERMS
from dossier_tui.screens.dialog_drafts import DialogDrafts
from tests.benchmarks.terminal import Terminal
from tests.support import BODY, body_of, conflict_from, create, save, state
from tests.tui.driver import running


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
async def test_a_paste_is_joined_in_a_line_and_kept_in_a_text(ctx, home, end):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter", "n")
        await ui.paste(f"{end}Call{end}{end}  Wen\ttoday{end}", "enter", "o")
        await ui.paste(f"Why?{end}When?", "ctrl+s", "d")
        await ui.paste(f"Said:{end}## Findings", "ctrl+j", "x", "enter")
    fields = state(ctx).frontmatter.fields
    assert (fields.next_action, fields.open_questions) == ("Call Wen today", ("Why?", "When?"))
    [note] = sections.items(body_of(ctx), "Notes")
    assert note.endswith("] Said:\n    ## Findings\n    x")


@pytest.mark.parametrize(
    "keys",
    [[], ["ctrl+f"], ["ctrl+p"], ["enter", "slash"], ["enter", "l"], ["enter", "p", "tab"]],
    ids=["leads", "search", "palette", "filter", "picker", "due date"],
)
async def test_every_line_takes_a_whole_paste(ctx, home, keys):
    create(ctx)
    async with running(home) as ui:
        await ui.press(*keys)
        await ui.paste("12\rJan")
        assert ui.app.focused.value == "12 Jan"
        ui.app.copy_to_clipboard("a\nb")
        await ui.press("ctrl+v")
        assert ui.app.focused.value == "12 Jana b"


def test_no_screen_uses_a_field_that_cuts_a_paste():
    screens = Path(dossier_tui.__file__).parent.glob("screens/*.py")
    plain_field = re.compile(r"\b(Input|TextArea)\(|class \w+\((Input|TextArea)\)")
    assert [path.name for path in screens if plain_field.search(path.read_text())] == []


def test_a_real_terminals_paste_arrives_whole(ctx, cli):
    create(ctx)
    with Terminal(cli.env) as terminal:
        for text, keys in (("Unassigned", ""), ("Priority", "\r"), ("What was said", "d")):
            terminal.wait_for(text, keys, patience=30)
        terminal.wait_for("Added the note", "\x1b[200~one\rtwo\r\nthree\x1b[201~\r", patience=30)
    assert "] one\n    two\n    three\n" in body_of(ctx)


async def test_esc_keeps_a_draft_for_that_field_of_that_topic_until_it_is_saved(ctx, home):
    create(ctx)
    create(ctx, "Zebra")
    async with running(home) as ui:
        await ui.press("enter")
        await ui.type("nCall", "escape", "r")
        assert "Call" not in ui.text
        await ui.press("escape", "j", "n")
        assert "Call" not in ui.text
        await ui.press("escape", "k", "n")
        assert "Your draft from before" in ui.text
        await ui.type(" Wen", "enter")
        assert state(ctx).frontmatter.next_action == "Call Wen"
        save(ctx, fields={"next_action": "Later"})
        await ui.sees("Later")
        await ui.press("n")
        assert ui.app.focused.value == "Later"


@pytest.mark.parametrize(
    "keys",
    [["o"], ["d"], ["l"], ["p", "tab"], ["c"], ["a"], ["C", "c", "enter"]],
    ids=["questions", "note", "lead", "due date", "new topic", "source", "chain"],
)
async def test_every_dialog_keeps_its_draft(ctx, home, keys):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter", *keys)
        await ui.type("Zq", "escape")
        assert "Zq" not in ui.text
        await ui.press(*(key for key in keys if key != "C"))
        assert "Zq" in ui.text


async def test_a_draft_shows_what_was_written_since_and_can_be_dropped(ctx, home):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter")
        await ui.type("nMine", "escape")
        save(ctx, fields={"next_action": "Theirs"})
        await ui.sees("Theirs")
        await ui.press("n", "escape", "n")
        assert 'Written here since: "Theirs"' in ui.text
        await ui.press("ctrl+r")
        assert ui.app.focused.value == "Theirs"
        await ui.press("ctrl+r")
        assert ui.app.focused.value == "Mine"
        await ui.press("ctrl+r", "escape", "n")
        assert ui.app.focused.value == "Theirs"


async def test_a_drafted_decision_is_still_a_decision(ctx, home):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter", "d", "tab")
        await ui.type("Ship", "escape", "d", "enter")
    assert "Ship" in sections.items(body_of(ctx), "Decisions")[0]


async def test_leaving_a_later_step_keeps_the_earlier_answers(ctx, home):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter", "C")
        await ui.type("cresearch", "enter")
        await ui.type("Why?", "enter", "escape")
        await ui.type("cresearch", "enter")
        assert ui.app.focused.value == "Why?"
        await ui.press("enter", "enter")
        await ui.sees("Investigate")
        assert ui.app.kept(DialogDrafts) == {}


async def test_a_dispute_keeps_what_was_written_for_it(ctx, home):
    base = create(ctx).revision
    save(ctx, base=base, body=BODY.replace("One", "Two"))
    conflict_from(ctx, base=base, body=BODY.replace("One", "Three"))
    async with running(home) as ui:
        await ui.press("enter", "x")
        await ui.type("e- Four.", "escape", "e", "ctrl+s", "enter")
    assert "- Four." in body_of(ctx)


async def test_search_and_the_brief_show_every_warning_whole(ctx, home):
    create(ctx)
    broken = ["alpha", "bravo", "charlie", "delta"]
    for name in broken:
        create(ctx, name)
        (home / name / "dossier.md").write_text("---\n: [\n---\n")
    async with running(home, (120, 50)) as ui:
        await ui.press("ctrl+f")
        await ui.type("undercharje")
        await ui.sees("1 hit", "so similar words were tried.")
        assert ui.text.count("Not searched:") == len(broken)
        await ui.press("escape", "enter", "ctrl+o")
        await ui.sees("Brief", *(f"{name}/dossier.md" for name in broken))


async def test_a_delegation_names_every_missing_term(ctx, home):
    create(ctx, body=f"## Delegation\n- {TERMS[0]}: Ship it.\n")
    async with running(home, (200, 30)) as ui:
        await ui.press("enter", "D")
        await ui.sees(f"The contract has no {', '.join(TERMS[1:])}.")
