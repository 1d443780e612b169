import json
import shlex
import stat
import subprocess
from pathlib import Path

import pytest

from dossier_core.claude import executable
from tests.support import DOSSIER, hand_edit, tree

THEIRS = {
    "model": "opus",
    "permissions": {"allow": ["Bash(ls)"]},
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "notify dossier"}]}],
        "PreToolUse": [],
    },
}


@pytest.fixture
def user(cli):
    (Path(cli.env["HOME"]) / ".claude").mkdir()
    return Path(cli.env["HOME"])


def config(user):
    return {
        name: content
        for name, content in tree(user).items()
        if ".claude" in name and not name.endswith(".bak")
    }


def test_init_adds_keeps_backs_up_and_uninstall_restores(cli, user, home, tmp_path):
    real = tmp_path / "dotfiles.json"
    real.write_text(json.dumps(THEIRS, indent=4) + "\n")
    real.chmod(0o640)
    settings = user / ".claude/settings.json"
    settings.symlink_to(real)
    (user / ".claude.json").write_text(
        json.dumps({"history": "\ud83d", "mcpServers": {"x": {}}}, indent=2)
    )
    before = config(user)
    cli.run_from(tmp_path)

    done = cli.json("init", "-y", "--offline")
    assert [c["name"] for c in done["data"]["capabilities"] if not c["available"]] == [
        "exact token counts"
    ]
    assert "dossier install" in done["warnings"][0]
    assert sorted(Path(backup).read_bytes() for backup in done["data"]["backups"]) == sorted(
        before.values()
    )
    assert settings.is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o640
    theirs, ours = json.loads(real.read_text())["hooks"]["Stop"]
    assert shlex.split(ours["hooks"][0]["command"]) == [
        cli.program,
        "hook",
        "stop",
        "--home",
        str(home),
    ]
    assert theirs == THEIRS["hooks"]["Stop"][0]

    everything = tree(user) | tree(home)
    assert cli.data("init", "-y", "--offline")["changed"] == []
    assert tree(user) | tree(home) == everything
    cli("uninstall", "-y")
    assert config(user) == before and (home / "context/guide.md").exists()


def test_without_a_terminal_it_shows_the_changes_and_makes_none(cli, user):
    assert "settings.json: add six hooks" in cli("init").stderr and config(user) == {}


@pytest.mark.parametrize(
    "text", ['{"hooks": ', "[]", '{"hooks": {"Stop": 5}}', '{"permissions": []}']
)
def test_a_malformed_config_is_refused_and_nothing_changes(cli, user, text):
    (user / ".claude/settings.json").write_text(text)
    assert "settings.json" in cli("init", "-y", "--offline", code=1).stderr
    assert config(user) == {".claude/settings.json": text.encode()}


def test_the_go_tools_entries_are_replaced_in_a_moved_config_folder(cli, user, tmp_path):
    moved = tmp_path / "moved"
    moved.mkdir()
    go = {"type": "command", "command": '"/opt/go tools/dossier" hook session-start'}
    other = {"type": "command", "command": "echo hi"}
    old = {
        "hooks": {"SessionStart": [{"hooks": [go, other]}]},
        "mcpServers": {"dossier": {"command": "x"}},
    }
    (moved / "settings.json").write_text(
        json.dumps(old | {"customInstructions": ["Use the dossier skill"]})
    )
    (moved / ".claude.json").write_text('{"mcpServers": {"dossier": {"command": "/opt/dossier"}}}')
    cli("init", "-y", "--offline", CLAUDE_CONFIG_DIR=str(moved))
    settings = json.loads((moved / "settings.json").read_text())
    kept, ours = settings["hooks"]["SessionStart"]
    assert set(settings) == {"hooks", "permissions"}
    assert kept["hooks"] == [other]
    assert DOSSIER in str(ours)
    assert (
        json.loads((moved / ".claude.json").read_text())["mcpServers"]["dossier"]["command"]
        == DOSSIER
    )
    assert (moved / "skills/dossier/SKILL.md").exists() and config(user) == {}


def test_an_edited_skill_survives_init_and_uninstall(cli, user):
    cli("init", "-y", "--offline")
    (user / ".claude/skills/dossier/SKILL.md").write_text("Mine.")
    cli("init", "-y", "--offline"), cli("uninstall", "-y")
    assert config(user) == {".claude/skills/dossier/SKILL.md": b"Mine."}


def test_a_wrong_vocabulary_is_refused_by_its_hash(cli):
    assert "SHA-256" in cli("init", "-y", "--vocabulary", __file__, code=1).stderr


@pytest.mark.parametrize(
    ("program", "volatile"),
    [
        ("code/dossier/.venv/bin/dossier", True),
        ("code/dossier/.direnv/python-3.11/bin/dossier", True),
        ("code/dossier/.tools/ci/oldest-venv/bin/dossier", True),
        (".local/share/uv/tools/dossier/bin/dossier", False),
        ("venv/bin/dossier", False),
    ],
)
def test_a_checkout_is_known_at_any_depth_and_the_home_folder_is_none(program, volatile):
    """Not through `is_volatile`, to which all that a test makes is in a temporary folder."""
    user = Path.home()
    (user / "code/dossier").mkdir(parents=True)
    (user / "code/dossier/pyproject.toml").touch()
    (user / "pyproject.toml").touch()
    assert executable._lies_in_a_checkout(user / program) == volatile


def test_install_passes_over_bytecode_that_another_python_is_writing(tmp_path, monkeypatch):
    """A dangling link stands for the file that is listed, and gone when its turn comes."""
    for package in ("dossier_core", "dossier_tui"):
        (tmp_path / package).mkdir()
        (tmp_path / package / "module.py").touch()
        (tmp_path / package / "module.cpython-311.pyc.1399").symlink_to("renamed")
    monkeypatch.setattr(executable, "_PACKAGES", tmp_path)
    monkeypatch.setattr(executable, "is_volatile", lambda _path: True)
    runtime = executable.install().data.resolve().parents[1]
    [copied] = runtime.glob("lib/*/site-packages/dossier_tui")
    assert [path.name for path in copied.glob("module.*")] == ["module.py"]


def test_install_makes_a_copy_that_runs_and_is_registered(cli, tmp_path):
    user = tmp_path / "a home"
    user.mkdir()
    cli.env["HOME"] = str(user)
    cli.run_from(tmp_path)
    stable = cli.data("install")
    subprocess.run(
        [stable, "init", "-y", "--offline"],
        env=cli.env,
        cwd=tmp_path,
        check=True,
        capture_output=True,
    )
    assert (
        json.loads((user / ".claude.json").read_text())["mcpServers"]["dossier"]["command"]
        == stable
    )
    cli("promote", "Pricing")
    [group] = json.loads((user / ".claude/settings.json").read_text())["hooks"]["SessionStart"]
    assert "Pricing" in subprocess.check_output(
        group["hooks"][0]["command"], shell=True, env=cli.env, input="{}", text=True
    )


def allowed(user):
    return json.loads((user / ".claude/settings.json").read_text())["permissions"]["allow"]


@pytest.mark.parametrize("blanket", ["mcp__dossier", "mcp__dossier__*"])
def test_doctor_reports_a_rule_for_every_tool_and_init_replaces_it(cli, user, blanket):
    cli("init", "-y", "--offline")
    rules = allowed(user)
    path = user / ".claude/settings.json"
    settings = json.loads(path.read_text())
    settings["permissions"]["allow"] = ["Bash(ls)", blanket, "mcp__dossier2"]
    path.write_text(json.dumps(settings))
    assert f"the rule {blanket} lets" in cli("doctor").stdout

    assert f"remove the rule {blanket}" in cli("init", "-y", "--offline").stderr
    assert allowed(user) == ["Bash(ls)", "mcp__dossier2", *rules]
    assert "mcp__dossier__dossier_save" in rules and "mcp__dossier__dossier_link" not in rules
    assert "the rule" not in cli("doctor").stdout
    cli("uninstall", "-y")
    assert allowed(user) == ["Bash(ls)", "mcp__dossier2"]


def test_init_withdraws_its_own_outdated_rule_and_keeps_the_persons(cli, user):
    cli("init", "-y", "--offline")
    rules = allowed(user)
    ours, theirs = "mcp__dossier__dossier_link", "mcp__dossier__dossier_plan"
    hand_edit(user / ".claude/dossier-install.json", '"rules": [', f'"rules": ["{ours}",')
    hand_edit(user / ".claude/settings.json", '"allow": [', f'"allow": ["{ours}", "{theirs}",')
    cli("init", "-y", "--offline")
    assert allowed(user) == [theirs, *rules]


def test_the_settings_in_the_manual_are_those_that_init_writes(cli, user):
    cli("init", "-y", "--offline")
    manual = (Path(__file__).parents[2] / "docs/claude-code.md").read_text()
    by_hand = json.loads(manual.split("```json")[-1].split("```")[0])
    written = json.loads((user / ".claude/settings.json").read_text())
    assert set(by_hand["permissions"]["allow"]) <= set(allowed(user))
    assert set(by_hand["hooks"]) == set(written["hooks"])
    [group] = by_hand["hooks"]["PreToolUse"]
    assert group["hooks"] == [ours["hooks"][0] for ours in written["hooks"]["PreToolUse"]]


def doubled(cli):
    return [finding for finding in cli.data("doctor") if finding["check"] == "doubled_hooks"]


def test_doctor_names_hooks_that_a_project_registers_again(cli, user, tmp_path):
    cli("init", "-y", "--offline")
    cli.cwd = user  # where the user's settings are the project's too
    assert not doubled(cli)

    project = tmp_path / "project"
    for folder in (".git", ".claude", "src"):
        (project / folder).mkdir(parents=True)
    (project / ".claude/settings.json").write_text(json.dumps(THEIRS))
    local = project / ".claude/settings.local.json"
    hook = {"type": "command", "command": "/opt/old/dossier hook stop"}
    local.write_text("\ufeff" + json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    cli.cwd = project / "src"
    [finding] = doubled(cli)
    assert "hooks for Stop are" in finding["message"]
    assert f'"hooks" in {local}.' in finding["advice"]

    local.write_text("{")
    assert f"{local}, line 1" in cli("doctor").stdout


def test_init_mends_a_hook_that_the_users_settings_hold_twice(cli, user):
    cli("init", "-y", "--offline")
    cli.cwd = user
    path = user / ".claude/settings.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["SessionStart"] *= 2
    path.write_text(json.dumps(settings))
    [finding] = doubled(cli)
    assert finding["advice"].startswith("Run `dossier init`")
    cli("init", "-y", "--offline")
    assert not doubled(cli)
