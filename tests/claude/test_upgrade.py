"""Going on from version 0.1.0, with its store and its entries in Claude Code's config."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from dossier_core import __version__
from dossier_core.resources import ASSETS
from tests.support import DATA, DOSSIER, tree

THEIR_HOOK = {"hooks": [{"type": "command", "command": "true"}]}


@pytest.fixture
def user(cli, home):
    shutil.copytree(DATA / "store-v2", home)
    return Path(cli.env["HOME"])


def wire_as_released(user, program):
    shutil.copytree(DATA / "claude-0.1.0", user / ".claude")
    path = user / ".claude/settings.json"
    path.write_text(path.read_text().replace("PROGRAM", shlex.quote(str(program))))
    server = {"type": "stdio", "command": str(program), "args": ["mcp", "serve"]}
    (user / ".claude.json").write_text(json.dumps({"mcpServers": {"dossier": server}}))


def settings(user):
    return json.loads((user / ".claude/settings.json").read_text())


def session_start(cli, user):
    """What the registered hook tells the session that the store has bound."""
    [group] = settings(user)["hooks"]["SessionStart"]
    [hook] = group["hooks"]
    payload = json.dumps({"session_id": "sample-session", "source": "resume"})
    return subprocess.check_output(
        hook["command"], shell=True, env=cli.env, input=payload, encoding="utf-8"
    )


def copy_of_version(user, version):
    """Stands in for what `dossier install` left, as far as saying its version."""
    launcher = user / ".local/share/dossier/runtime/bin/dossier"
    launcher.parent.mkdir(parents=True)
    launcher.write_text(f"#!/bin/sh\necho dossier {version}\n")
    launcher.chmod(0o755)
    stable = user / ".local/bin/dossier"
    stable.parent.mkdir()
    stable.symlink_to(launcher)
    return stable


def test_the_released_wiring_goes_on_working_and_init_brings_it_up_to_date(cli, user):
    wire_as_released(user, DOSSIER)
    assert "Cap any rise at 25%" in session_start(cli, user)
    assert "Run `dossier init`" in cli("doctor").stdout

    cli("init", "-y", "--offline")
    assert "Claude Code" not in cli("doctor").stdout
    assert "Cap any rise at 25%" in session_start(cli, user)
    assert tree(user / ".claude/skills") == tree(ASSETS / "skills")
    assert "mcp__dossier" not in settings(user)["permissions"]["allow"]

    cli("uninstall", "-y")
    assert settings(user) == {"theme": "dark", "hooks": {"Stop": [THEIR_HOOK]}}


def test_init_replaces_a_copy_of_an_earlier_version_once_agreed(cli, user, tmp_path):
    cli.run_from(tmp_path)
    stable = copy_of_version(user, "0.1.0")
    wire_as_released(user, stable)
    assert f"{stable} is the earlier version 0.1.0" in cli("doctor").stdout

    unasked = cli("init", "--offline")
    assert "`dossier install` replaces it" in unasked.stderr
    assert "✗ MCP tools" in unasked.stdout

    assert "✓ MCP tools" in cli("init", "-y", "--offline").stdout
    said = subprocess.check_output([stable, "--version"], env=cli.env, encoding="utf-8")
    assert said == f"dossier {__version__}\n"
    assert "Cap any rise at 25%" in session_start(cli, user)


def test_init_keeps_a_copy_of_a_later_version(cli, user, tmp_path):
    cli.run_from(tmp_path)
    stable = copy_of_version(user, "10.0.0")
    cli("init", "-y", "--offline")
    assert "10.0.0" in stable.read_text()
