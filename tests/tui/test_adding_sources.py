import os
import threading
from pathlib import Path

import pytest

from dossier_core.service import material, sources
from dossier_core.service.demo import build_demo
from dossier_tui import desktop
from dossier_tui.typed_paths import completions, is_drop, paths_in
from tests.support import NOW, create, save
from tests.tui.driver import running
from tests.tui.test_archive import marked

NAMES = ["Q3 plan (final).txt", "Zoë's notes.txt"]


@pytest.fixture
def papers(tmp_path):
    folder = tmp_path / "papers"
    folder.mkdir()
    for name in NAMES:
        (folder / name).write_text(f"This is {name}\n")
    return folder


def titles(ctx):
    return sorted(source.title for source in sources.list_sources(ctx, "pricing").data)


@pytest.mark.parametrize(
    "dropped",
    [
        "{0}/Q3\\ plan\\ \\(final\\).txt {0}/Zoë\\'s\\ notes.txt ",
        "'{0}/Q3 plan (final).txt' '{0}/Zoë'\\''s notes.txt' ",
        '"{0}/Q3 plan (final).txt" "{0}/Zoë\'s notes.txt"',
        "{0}/Q3 plan (final).txt\n{0}/Zoë's notes.txt\n",
        "file://{0}/Q3%20plan%20(final).txt\r\nfile://localhost{0}/Zo%C3%AB's%20notes.txt\r\n",
    ],
)
def test_a_drop_is_read_however_the_terminal_quotes_it(papers, dropped):
    dropped = dropped.format(papers)
    assert is_drop(dropped)
    assert paths_in(dropped) == [papers / name for name in NAMES]


def test_completion_offers_beginnings_first_and_no_hidden_files(papers):
    (papers / "notes").mkdir()
    (papers / ".notes").touch()
    assert [one.name for one in completions(f"{papers}/NOT")] == ["notes/", "Zoë's notes.txt"]
    assert completions(f"{papers}/nowhere/x") == completions("\0/") == []


async def test_a_file_is_picked_by_completing_its_name(ctx, home, papers):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter", "enter", "enter", "a")
        await ui.paste(str(papers)[:-2], "tab")
        await ui.sees(*NAMES)
        await ui.press("down", "enter")
        assert titles(ctx) == []
        await ui.press("enter")
        await ui.sees("Added the source")
    assert titles(ctx) == ["Zoë's notes.txt"]


async def test_dropped_files_go_in_once_and_a_refused_one_is_named(ctx, home, papers):
    create(ctx)
    (papers / "costs.xlsx").write_bytes(b"PK\3\4\0\0")
    dropped = " ".join(path.as_uri() for path in sorted(papers.iterdir()))
    async with running(home) as ui:
        await ui.press("enter", "enter", "enter")
        await ui.paste("Not a path.")
        assert "Add a source" not in ui.text
        await ui.paste(dropped, "enter")
        await ui.sees("Added 2 sources", "costs.xlsx is")
        await ui.press("v")
        await ui.paste(str(papers / NAMES[0]), "enter")
        await ui.sees("sources already")
    assert titles(ctx) == NAMES


async def test_keys_work_while_a_long_file_is_read(ctx, home, papers, monkeypatch):
    create(ctx)
    may_end = threading.Event()
    read = material.file_artifact
    monkeypatch.setattr(material, "file_artifact", lambda *args: may_end.wait(30) and read(*args))
    async with running(home) as ui:
        await ui.press("enter", "enter", "enter")
        await ui.paste(str(papers / NAMES[0]))
        await ui.pilot.press("enter", "v")
        await ui.sees("No sources yet")
        may_end.set()
        await ui.sees("1 source")


@pytest.fixture
def opened_files(tmp_path, monkeypatch):
    """A desktop whose opener writes down what it is given."""
    record = tmp_path / "opened"
    for name in ("open", "xdg-open"):
        script = tmp_path / name
        script.write_text(f'#!/bin/sh\necho "$1" >> "{record}"\n')
        script.chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("DISPLAY", ":99")
    monkeypatch.delenv("SSH_CONNECTION", raising=False)
    return record


async def test_an_original_is_opened_unless_that_might_run_it(ctx, home, tmp_path, opened_files):
    create(ctx)
    for name in ("chart.png", "setup.command"):
        (tmp_path / name).write_bytes(b"\0" + name.encode())
        save(ctx, artifacts=[material.attachment_artifact(tmp_path / name)])
    async with running(home) as ui:
        await ui.press("enter", "enter", "enter", "v", "ctrl+e", "down", "ctrl+e")
        await ui.sees("might run it")
    (opened,) = opened_files.read_text().splitlines()
    assert Path(opened).read_bytes() == b"\0chart.png"


async def test_a_claim_cited_to_a_pdf_opens_at_its_lines(home, tmp_path, opened_files):
    build_demo(home, tmp_path / "cache", NOW)
    async with running(home, (120, 40)) as ui:
        await ui.press("ctrl+f")
        await ui.paste("library cannot send")
        await ui.sees("Single sign-on")
        await ui.press("enter")
        await ui.click("[2]")
        assert marked(ui) == ["Logout requests must be signed before the pilot begins."]
        await ui.press("ctrl+e")
    assert Path(opened_files.read_text().strip()).read_bytes().startswith(b"%PDF")


def test_nothing_is_started_where_there_is_no_desktop(tmp_path, opened_files, monkeypatch):
    monkeypatch.delenv("DISPLAY")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("SSH_CONNECTION", "remote")
    assert not desktop.show(tmp_path / "paper.pdf")
    assert not opened_files.exists()
