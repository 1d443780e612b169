"""The external editor, played by real scripts."""

import fcntl
import os
import termios

import pytest

from dossier_core.service import drafts
from dossier_tui import editor as editors
from tests.benchmarks.terminal import Terminal
from tests.support import BODY, append, body_of, create
from tests.tui.driver import running

WRITE = 'echo "Typed." >> "$1"'
WAIT = "echo Ready; read never"


@pytest.fixture
def editor(tmp_path, monkeypatch):
    def install(script, name="edit"):
        path = tmp_path / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        monkeypatch.setenv("EDITOR", str(path))
        return {"EDITOR": str(path)}

    return install


def draft_files(home):
    return sorted(home.glob(".local/drafts/*"))


@pytest.mark.parametrize(("choice", "added"), [("save", "Typed.\n"), ("discard", "")])
async def test_a_failed_editors_changes_are_offered(ctx, home, editor, choice, added):
    create(ctx)
    editor(f"{WRITE}; exit 1", "vi")
    async with running(home) as ui:
        await ui.press("enter", "e")
        await ui.sees("vi exited with status 1", "Save it")
        assert body_of(ctx) == BODY
        await ui.type(choice, "enter")
    assert body_of(ctx) == BODY + added
    assert draft_files(home) == []


async def test_an_offer_that_was_left_outlives_the_app_and_merges(ctx, home, editor):
    create(ctx)
    editor(f"{WRITE}; exit 1")
    async with running(home) as ui:
        await ui.press("enter", "e", "escape")
    append(ctx, "- Meanwhile.")
    editor('echo "More." >> "$1"')
    async with running(home) as ui:
        await ui.press("enter", "e")
        await ui.sees("never saved")
        await ui.type("again", "enter")
    assert body_of(ctx).endswith("Typed.\nMore.\n")
    assert "Meanwhile." in body_of(ctx)


@pytest.mark.parametrize(
    ("name", "advice"), [("code", '/code --wait"'), ("unknown", "a command that waits")]
)
async def test_an_editor_that_returns_at_once_keeps_its_draft(
    ctx, home, editor, monkeypatch, name, advice
):
    monkeypatch.setattr(editors, "_AT_ONCE", 0 if name == "code" else 3600)
    create(ctx)
    editor("exit 0", name)
    async with running(home) as ui:
        await ui.press("enter", "e")
        [path] = home.glob(".local/drafts/*.md")
        await ui.sees("returned at once", advice, str(path))
        path.write_text(BODY + "Later.\n")
        await ui.press("e", "enter")
    assert body_of(ctx) == BODY + "Later.\n"


@pytest.mark.parametrize("status", [0, 1])
async def test_quitting_without_a_change_leaves_nothing(ctx, home, editor, status):
    create(ctx)
    editor(f"exit {status}", "vi")
    async with running(home) as ui:
        await ui.press("enter", "e")
        await ui.sees("Nothing was changed.")
    assert draft_files(home) == []


def test_only_old_drafts_without_an_edit_are_cleared_away(ctx):
    create(ctx)
    create(ctx, "Other")
    old, edited = drafts.start_draft(ctx, "pricing"), drafts.start_draft(ctx, "other")
    edited.path.write_text("Mine")
    for path in old.path.parent.iterdir():
        os.utime(path, (0, 0))
    recent = drafts.start_draft(ctx, "pricing")
    assert drafts.kept_draft(ctx, "pricing") is None
    assert [draft.path.exists() for draft in (old, edited, recent)] == [False, True, True]
    assert drafts.kept_draft(ctx, "other") == edited


def take_the_terminal():
    """So that Ctrl+C signals the app and its editor, as it does under a shell."""
    os.setsid()
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


@pytest.mark.parametrize(
    ("script", "shown", "added"),
    [
        (WAIT, "Stopped waiting", ""),
        (f"{WRITE}; {WAIT}", "Save it", "Typed.\n"),
        (f"trap '' INT HUP; {WRITE}; {WAIT}", "Save it", "Typed.\n"),
    ],
    ids=["unchanged", "changed", "deaf to signals"],
)
def test_ctrl_c_while_waiting_returns_to_the_app(ctx, cli, editor, script, shown, added):
    create(ctx)
    with Terminal(cli.env | editor(script), preexec_fn=take_the_terminal) as terminal:
        steps = [("Unassigned", ""), ("Priority", "\r"), ("Ready", "e"), (shown, "\x03")]
        for text, keys in steps:
            terminal.wait_for(text, keys, patience=30)
        terminal.wait_for("Saved the" if added else "Drafted", "\r", patience=30)
    assert terminal.process.returncode == 0
    assert body_of(ctx) == BODY + added
