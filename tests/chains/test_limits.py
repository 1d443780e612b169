"""What a chain may not write, and which of its steps may use the web."""

import shutil

import pytest

from dossier_core.chains.edits import Operation
from dossier_core.chains.outputs import file_map
from dossier_core.service import chain_editing, chain_running
from tests.chains.test_runs import WRITTEN, begin, drive, work
from tests.support import hand_edit, refused, tree
from tests.tui.driver import running

__all__ = ["work"]


@pytest.mark.parametrize(
    "path",
    [
        ".claude/settings.json",
        "packages/a/.NpmRc",
        "deep/er/.AWS/credentials",
        ".mcp.json",
        ".vscode/tasks.json",
        ".aw\N{LATIN SMALL LETTER LONG S}/config",
        ".\N{KELVIN SIGN}ube/config",
        "\N{FULLWIDTH FULL STOP}\N{FULLWIDTH LATIN SMALL LETTER C}laude/x",
        ".g\N{LATIN SMALL LETTER DOTLESS I}t/config",
        ".\N{LATIN SMALL LETTER SHARP S}h/config",
        ".cla\N{ZERO WIDTH NON-JOINER}ude/x",
        ".claude. /x",
        ".npmrc::$DATA",
    ],
)
def test_credentials_and_tool_settings_are_refused_in_any_spelling(path):
    with refused("invalid_input", path):
        file_map(f"--- FILE: {path} ---\nx\n")


@pytest.mark.parametrize("path", [".gitignore", "docs/claude.md", "aws/config.py", "café.txt"])
def test_names_that_only_resemble_them_are_written(path):
    assert file_map(f"--- FILE: {path} ---\nx\n") == {path: "x\n"}


def test_a_symlink_does_not_lead_into_a_tools_settings(ctx, work):
    (work / ".claude").mkdir()
    (work / "css").symlink_to(".claude")
    begin(ctx, work)
    assert "is protected" in drive(ctx).reason
    assert not list((work / ".claude").iterdir())


@pytest.mark.parametrize("gone", ["index.html", "css/site.css", "css"])
def test_a_file_deleted_during_the_run_comes_back_only_in_a_new_run(ctx, home, work, gone):
    (work / "css").mkdir()
    (work / "css/site.css").write_text("old\n")
    begin(ctx, work)
    shutil.move(work / gone, work.parent / "bin")
    before = tree(work)
    assert "was deleted during the run" in drive(ctx).reason
    assert "was deleted during the run" in chain_running.retry(ctx, "pricing").data.reason
    assert tree(work) == before
    chain_running.start(ctx, "pricing")
    assert drive(ctx).state == "done"
    assert tree(work) == WRITTEN
    assert len(list((home / ".run/workspaces").iterdir())) == 1  # the unfinished run's


def test_deleting_another_file_stops_nothing_and_a_finished_run_can_restore_its_own(ctx, work):
    (work / "notes.txt").write_text("x")
    begin(ctx, work)
    (work / "notes.txt").unlink()
    assert drive(ctx).state == "done"
    (work / "index.html").unlink()
    chain_running.write_files(ctx, "pricing")
    assert tree(work) == WRITTEN


@pytest.mark.parametrize(
    ("template", "steps"), [("build", []), ("portfolio", []), ("research", ["investigate"])]
)
def test_only_research_comes_with_the_web(ctx, work, template, steps):
    chain = chain_editing.new(ctx, "pricing", "site", template, "A page", str(work)).data
    assert [node.id for node in chain.graph.nodes if node.web] == steps


def test_show_and_validate_say_which_steps_may_use_the_web(ctx, cli, work):
    chain = chain_editing.new(ctx, "pricing", "site", "research", "Prices").data
    page = Operation("add_context", "doc", values={"url": "https://prices.test"})
    chain_editing.edit(ctx, "pricing", "site", [page])
    assert "investigate (investigate); may use the web" in cli("chain", "show", "pricing").stdout
    said = cli("chain", "validate", "pricing").stderr
    assert "investigate may use the web" in said
    assert "doc cannot fetch its URL" in said
    with refused("invalid_input", "only a step that an agent does"):
        on_the_start = Operation("set", "initialiser", values={"web": "true"})
        chain_editing.edit(ctx, "pricing", "site", [on_the_start])
    hand_edit(chain.path, "web: true", "Web: No")
    assert not chain_editing.show(ctx, "pricing").data.graph.node("investigate").web
    hand_edit(chain.path, "Web: No", "web: maybe")
    with refused("invalid_input", "web is true or false"):
        chain_editing.show(ctx, "pricing")


async def test_the_canvas_shows_that_a_step_may_use_the_web(ctx, home, work):
    begin(ctx, work, "research")
    async with running(home, (120, 40)) as ui:
        await ui.press("enter", "C")
        await ui.sees("web: true")
