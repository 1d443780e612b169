import json
from pathlib import Path

import pytest

from tests.benchmarks.terminal import Terminal

COMMANDS = [
    "ls",
    "show x",
    "search x",
    "history x",
    "doctor",
    "chain list x",
    "mcp url",
    "status x blocked",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_mistyped_home_is_an_error_and_creates_nothing(cli, tmp_path, command):
    typo = tmp_path / "stroe"
    assert f"There is no store at {typo}." in cli(*command.split(), "--home", typo, code=1).stderr
    assert not typo.exists()


def test_a_folder_that_is_no_store_is_left_as_it_is(cli, home):
    home.mkdir()
    (home / "config.yaml").write_text("port: 80\n")
    assert "no store" in cli("ls", "--home", home, code=1).stderr
    assert "no store" in cli("ls").stderr
    assert [path.name for path in home.iterdir()] == ["config.yaml"]
    assert (home / "config.yaml").read_text() == "port: 80\n"


@pytest.mark.parametrize("is_folder", [False, True])
def test_completion_and_hooks_create_nothing(cli, home, is_folder):
    if is_folder:
        home.mkdir()
    assert not cli(_DOSSIER_COMPLETE="line_complete", COMP_LINE="dossier show ").stdout.strip()
    for hook in ("session-start", "stop", "pre-compaction", "session-end"):
        done = cli("hook", hook, "--home", home, stdin=json.dumps({"session_id": "s"}))
        assert done.stdout == done.stderr == ""
    assert home.exists() == is_folder and not list(home.glob("*"))


def test_a_first_time_user_is_told_how_to_begin(cli):
    del cli.env["DOSSIER_HOME"]
    default = Path(cli.env["HOME"], ".dossier")
    listed = cli("ls")
    assert "`dossier promote NAME`" in listed.stdout and "`dossier init`" in listed.stderr
    for command in (["search", "x"], ["conflicts"], ["doctor"], ["active"], ["path"]):
        assert "no store" in cli(*command).stderr
    assert not default.exists()
    cli("promote", "Pricing")
    assert cli("ls").stderr == "" and default.is_dir()


def test_the_app_asks_before_it_makes_a_named_store(cli, tmp_path):
    named = tmp_path / "new"
    with Terminal(cli.env, "--home", named) as terminal:
        terminal.wait_for("Create one?")
        terminal.wait_for("Check the path", "\r")
    assert not named.exists()
    with Terminal(cli.env, "--home", named) as terminal:
        terminal.wait_for("Create one?")
        terminal.wait_for("Dossier", "y\r")
    assert (named / "config.yaml").exists()
