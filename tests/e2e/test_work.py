"""`dossier work` and the app's key, with the real client against a scripted model."""

import json
import shlex
from pathlib import Path

import pytest

from dossier_core.store import config
from tests.benchmarks.terminal import Terminal
from tests.e2e.rig import BINARY, DUMMY_KEY, MockApi, Say, client_env, needs_client, text_of
from tests.e2e.test_claude_code import finding, transcripts
from tests.support import body_of, create
from tests.tui.test_editor import take_the_terminal

pytestmark = needs_client


@pytest.fixture
def project(ctx, cli, tmp_path):
    """A folder that the client trusts, in a home where it has been through its first start."""
    folder = tmp_path / "project"
    folder.mkdir()
    first_start = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
        "projects": {str(folder): {"hasTrustDialogAccepted": True}},
    }
    Path(cli.env["HOME"], ".claude.json").write_text(json.dumps(first_start))
    cli("init", "-y", "--offline")
    config.update(ctx.store.config_path, {"claude_command": shlex.quote(str(BINARY))})
    create(ctx)
    return folder


def shown(request):
    parts = [request["system"], *(message["content"] for message in request["messages"])]
    return "\n".join(map(text_of, parts))


def test_work_starts_bound_then_resumes_in_its_folder_or_starts_afresh(ctx, cli, project, tmp_path):
    with MockApi([Say("First answer."), Say("Second answer."), Say("Third answer.")]) as api:
        cli.env |= client_env(Path(cli.env["HOME"]), api.url)
        cli.cwd = project
        cli("work", "pricing", '- it\'s "quoted"')
        cli.cwd = tmp_path
        cli("work", "pricing", "--", "--version")
        cli("work", "pricing", "mcp", "--new")  # which is also a command of the client's
    first, resumed, fresh = map(shown, api.requests)
    assert "Seats undercharge" in first and '- it\'s "quoted"' in first
    assert "First answer." in resumed and "--version" in resumed
    assert "First answer." not in fresh and "Seats undercharge" in fresh
    assert str(project) in fresh
    archived = "".join(transcripts(ctx))
    assert [archived.count(f"{nth} answer.") for nth in ("First", "Second", "Third")] == [1, 1, 1]


def test_the_key_lends_the_terminal_and_shows_what_changed(ctx, cli, project):
    with MockApi([finding("- Learned in the session."), Say("Noted.")]) as api:
        env = cli.env | client_env(Path(cli.env["HOME"]), api.url)
        with Terminal(env, "tui", "pricing", cwd=project, preexec_fn=take_the_terminal) as terminal:
            terminal.wait_for("Drafted")
            terminal.wait_for("❯", "W")
            terminal.wait_for("onward", "onward")
            terminal.wait_for("Noted.", "\r")
            terminal.wait_for("/exit", "/exit")
            terminal.wait_for("Learned in the session.", "\r")
    assert terminal.process.returncode == 0
    assert "Seats undercharge" in shown(api.requests[0])
    assert "Learned in the session." in body_of(ctx)
    assert "[user] onward" in transcripts(ctx)[0]
