"""From a topic to Claude Code, which a script plays here. `e2e/test_work.py` has the real one."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from dossier_core.store import config
from dossier_core.store.sessions import SessionFile
from tests.benchmarks.terminal import Terminal
from tests.support import DOSSIER, append, create, eventually, http_agent, soon, state
from tests.tui.driver import running
from tests.tui.test_editor import take_the_terminal

AWKWARD = """-p "it's" #{pane_id} #(touch made) $(touch made) [red];"""
STAND_IN = """
import json, os, pathlib, sys, time
here = pathlib.Path(__file__).parent
call = {"args": sys.argv[1:], "cwd": os.getcwd(), "env": dict(os.environ)}
(here / "call").write_text(json.dumps(call))
(here / "call").rename(here / f"call-{time.time_ns()}")
print("Stand-in ready", flush=True)
while (here / "hold").exists():
    time.sleep(0.02)
sys.exit(int(os.environ.get("STAND_IN_STATUS", 0)))
"""


class StandIn:
    def __init__(self, folder):
        self.folder = folder
        self.hold = folder / "hold"

    @property
    def calls(self):
        return [json.loads(path.read_text()) for path in sorted(self.folder.glob("call-*"))]


@pytest.fixture
def client(ctx, cli, tmp_path, monkeypatch):
    monkeypatch.delenv("TMUX", raising=False)
    folder = tmp_path / "client"
    folder.mkdir()
    (folder / "claude.py").write_text(STAND_IN)
    cli("init", "-y", "--offline")
    command = shlex.join([sys.executable, str(folder / "claude.py")])
    config.update(ctx.store.config_path, {"claude_command": command})
    create(ctx)
    stand_in = StandIn(folder)
    yield stand_in
    stand_in.hold.unlink(missing_ok=True)


@pytest.fixture
def tmux(cli):
    """Runs commands on a server of this test's own."""
    program = shutil.which("tmux")
    if not program:
        pytest.skip("tmux is not installed")
    cli.env["PATH"] += f":{Path(program).parent}"
    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # a socket's path has a length limit

        def run(*arguments):
            command = [program, "-f", os.devnull, "-S", f"{short}/socket", *arguments]
            return subprocess.check_output(command, env=cli.env, text=True)

        yield run
        run("kill-server")


def had_session(ctx, session_id, folder, at="2026-01-05T09:30:00Z"):
    transcript = folder / f"{session_id}.jsonl"
    transcript.write_text('{"type":"user","message":{"role":"user","content":"Hello"}}\n')
    record = {
        "dossier_id": state(ctx).frontmatter.id,
        "cwd": str(folder),
        "last_active": at,
        "transcript_path": str(transcript),
    }
    SessionFile(ctx.store.home, session_id).update(record)
    return transcript


@pytest.mark.parametrize("prompt", [AWKWARD, "- fix the tests", "two\nlines"])
def test_the_name_and_the_prompt_stay_text(ctx, cli, client, prompt):
    topic = create(ctx, AWKWARD)
    cli("work", topic.slug, prompt, "--new")
    [call] = client.calls
    session_id = call["args"][1]
    assert call["args"] == ["--session-id", session_id, f"--name={AWKWARD}", "--", prompt]
    assert cli.data("active", "--session", session_id)["slug"] == topic.slug


def test_the_folder_is_remembered_until_it_is_gone_or_moved(cli, client, tmp_path):
    first, second, third = (tmp_path / name for name in ("first", "second", "third"))
    for cli.cwd in (first, second):
        cli.cwd.mkdir()
        cli("work", "pricing")
    first.rmdir()
    assert f"{first}, is gone" in cli("work", "pricing").stderr
    third.mkdir()
    cli.cwd = third
    cli("work", "pricing", "--here")
    assert [Path(call["cwd"]) for call in client.calls] == [first, first, second, third]


def test_the_last_session_that_the_client_still_has_is_resumed(ctx, cli, client, tmp_path):
    had_session(ctx, "older", tmp_path, at="2026-01-04T09:30:00Z")
    newer = had_session(ctx, "newer", tmp_path)
    cli("work", "pricing")
    newer.unlink()
    cli("work", "pricing", code=3, STAND_IN_STATUS="3")
    cli("work", "pricing", "--new")
    resumed, fallback, fresh = client.calls
    assert (resumed["args"], resumed["cwd"]) == (["--resume", "newer"], str(tmp_path))
    assert fallback["args"] == ["--resume", "older"]
    assert fresh["args"][0] == "--session-id"


@pytest.mark.parametrize("command", ["no-such-client", "'unclosed", "/"])
def test_a_missing_client_is_named_and_nothing_is_bound(ctx, home, cli, client, command):
    config.update(ctx.store.config_path, {"claude_command": command})
    assert "set claude_command" in cli("work", "pricing", code=1).stderr
    assert not list(home.glob("sessions/*.json"))


def test_a_client_that_is_not_wired_to_this_store_is_not_started(cli, client, tmp_path):
    cli("init", "-y", "--offline", "--home", tmp_path / "other")
    assert "set up for another store" in cli("work", "pricing", code=1).stderr
    cli("uninstall", "-y")
    assert "Run `dossier init" in cli("work", "pricing", code=1).stderr
    assert "only inside tmux" in cli("work", "pricing", "--window", code=1).stderr
    assert client.calls == []


async def test_the_endpoint_serves_meanwhile_and_the_changes_are_shown(ctx, home, client):
    create(ctx, "Second")
    client.hold.touch()
    async with running(home, serve=True, topic="pricing") as ui:
        await ui.until(lambda: ui.app.status.serving)
        await ui.pilot.press("W", "W")
        await soon(lambda: client.calls)
        async with http_agent(home) as agent:
            await agent("save", id="pricing", sections=[{"heading": "Findings", "append": "- New"}])
        append(ctx, "- Elsewhere", ref="second")
        client.hold.unlink()
        await ui.sees("What changed", "agent: edited Findings", "+- New", "Also changed: Second")
        assert "created" not in ui.text
    assert len(client.calls) == 1


async def test_a_failure_and_an_idle_session_are_told(home, client, monkeypatch):
    monkeypatch.setenv("STAND_IN_STATUS", "2")
    async with running(home) as ui:
        await ui.press("enter", "N")
        await ui.sees("exited with status 2", "Pricing: nothing changed")


async def test_the_demo_starts_no_client(home, client):
    async with running(home, sample=True) as ui:
        await ui.press("enter", "W")
        await ui.sees("The demo does not start Claude Code")
    assert client.calls == []


async def test_recent_sessions_show_only_where_there_are_some(ctx, home, tmp_path):
    create(ctx)
    async with running(home, topic="pricing") as ui:
        await ui.sees("Seats undercharge")
        assert "session" not in ui.text
    for number in range(5):
        had_session(ctx, f"s{number}", Path.home(), at=f"2026-01-05T09:3{number}:00Z")
    async with running(home, topic="pricing") as ui:
        await ui.sees("09:34 in ~ · W resumes", "09:32 in ~ · 2 earlier")


def test_ctrl_c_ends_the_client_and_not_the_app(cli, client):
    client.hold.touch()
    with Terminal(cli.env, "tui", "pricing", preexec_fn=take_the_terminal) as terminal:
        terminal.wait_for("Drafted", patience=30)
        terminal.wait_for("Stand-in ready", "W", patience=30)
        terminal.wait_for("status 130", "\x03", patience=30)
    assert terminal.process.returncode == 0


def test_inside_tmux_one_window_is_opened_with_the_apps_environment(ctx, client, tmux, tmp_path):
    def shows(text):
        return eventually(lambda: text in tmux("capture-pane", "-p", "-t", ":0"), patience=60)

    def active_window():
        return tmux("display-message", "-p", "#{window_name}").strip()

    folder = tmp_path / AWKWARD
    folder.mkdir()
    had_session(ctx, "last", folder)
    client.hold.touch()
    tmux("new-session", "-d", "env", "ONLY_THE_APP=has this", str(DOSSIER), "tui", "pricing")
    shows("W resumes")
    tmux("send-keys", "-t", ":0", "W")
    shows("in a new tmux window")
    [call] = eventually(lambda: client.calls)
    assert (call["args"], call["cwd"]) == (["--resume", "last"], str(folder))
    assert call["env"]["ONLY_THE_APP"] == "has this"
    assert active_window() == "pricing"

    tmux("select-window", "-t", ":0")
    tmux("send-keys", "-t", ":0", "W")
    eventually(lambda: active_window() == "pricing")
    append(ctx, "- Meanwhile")
    client.hold.unlink()
    shows("Claude Code has closed. Pricing: edited")
    assert len(client.calls) == 1
