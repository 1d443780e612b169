"""What the real client's conversations leave in the archive, and what `@` and `/` bring in."""

import json
import os
import random
import re
import select
import string
import subprocess
import termios
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest

from dossier_core.service import history
from tests.e2e.rig import BINARY, DUMMY_KEY, Call, MockApi, Say, client_env, needs_client, text_of
from tests.e2e.test_claude_code import tool, transcripts
from tests.support import create, eventually

pytestmark = needs_client
LONG = "".join(f"Step {number} of many.\n" for number in range(300))


@pytest.fixture
def type_meanwhile(monkeypatch):
    """Types into the running client, as a person does while it works."""
    clients = []

    class Recorded(subprocess.Popen):
        def __init__(self, command, **options):
            super().__init__(command, **options)
            if command[0] == str(BINARY):
                clients.append(self)

    def send(text):
        message = {"type": "user", "message": {"role": "user", "content": text}}
        print(json.dumps(message), file=clients[-1].stdin, flush=True)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return send


def test_the_whole_conversation_is_archived_once(ctx, cli, claude, tmp_path, type_meanwhile):
    create(ctx)
    project = tmp_path / "project"
    (project / "specs").mkdir(parents=True)
    (project / "specs/tiers.txt").write_text("Three tiers.\n")
    (project / "notes.txt").write_text(LONG)
    token = "ghp_" + "".join(random.Random(2).choices(string.ascii_letters + string.digits, k=36))
    (project / "log.txt").write_text(f"{'.' * 979} {token} {'.' * 3000}")

    def correct_it(_request):
        type_meanwhile("No, make it blue.")
        # This lasts until the client has noted the correction.
        wait = "until grep -rqs 'make it bl[u]e' ~/.claude/projects; do sleep 0.1; done"
        return Call("Bash", {"command": f"{wait}; cat log.txt"})

    task = {"description": "Count tiers", "prompt": "How many?", "run_in_background": False}
    script = [
        tool("session", id="pricing"),
        correct_it,
        Call("Agent", task | {"subagent_type": "general-purpose"}),
        Call("Read", {"file_path": str(project / "specs/tiers.txt")}),
        Say("I counted three."),
        Say("Blue it is."),
    ]
    prompts = ["Read @notes.txt and @specs", "/compact"]
    run = claude(script, prompts, cwd=project, args=["--allowedTools", "Bash"])
    assert "No, make it blue." in run.shown() and token in run.shown()

    resume = ["--resume", run.session_ids[0]]
    claude([Say("Resumed.")], cwd=project, args=resume)
    fork = str(uuid.uuid4())
    cli("switch", "pricing", "--session", fork)
    claude([Say("Forked.")], cwd=project, args=[*resume, "--fork-session", "--session-id", fork])

    text = "".join(transcripts(ctx))
    for passage in (
        f"[file] {project}/notes.txt\n{LONG}",
        f"[folder] {project}/specs\ntiers.txt",
        "[user, mid-turn] No, make it blue.",
        "(general-purpose): Count tiers\n\n[subagent user] How many?",
        "[subagent tool result] 1\tThree tiers.",
        "[subagent assistant] I counted three.",
        "[assistant] Blue it is.",
        "[assistant] Resumed.",
        "[assistant] Forked.",
    ):
        assert text.count(passage) == 1, passage
    assert token[:12] not in text
    messages = str(history.timeline(ctx, "pricing").data)
    assert "1 secret masked" in messages
    for request in run.requests:
        assert request["system"][-1]["text"].strip()[:60] not in text


def test_a_plan_is_archived_whole_as_proposed_and_as_edited(ctx, claude):
    create(ctx)

    def write_plan(request):
        shown = "\n".join(text_of(message["content"]) for message in request["messages"])
        path = re.search(r"/\S+/plans/\S+\.md", shown)[0]
        return Call("Write", {"file_path": path, "content": LONG})

    # A hook stands in for the person, who edits the plan and approves it.
    decision = {"behavior": "allow", "updatedInput": {"plan": LONG.replace("many", "few")}}
    verdict = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}
    approve = {"type": "command", "command": f"printf %s '{json.dumps(verdict)}'"}
    hooks = {"PermissionRequest": [{"matcher": "ExitPlanMode", "hooks": [approve]}]}
    args = ["--permission-mode", "plan", "--permission-prompt-tool", "stdio"]
    args += ["--settings", json.dumps({"hooks": hooks})]
    script = [write_plan, Call("ExitPlanMode"), tool("session", id="pricing"), Say("Planned.")]
    claude(script, args=args, timeout=40)
    [text] = transcripts(ctx)
    assert f"[plan] {LONG}" in text
    assert f"[edited plan] {LONG.replace('many', 'few')}" in text


def test_the_model_reads_any_topic_by_uri_and_a_command_gives_the_brief(ctx, claude):
    create(ctx, lead="Priya", status="blocked")
    create(ctx, "Old", "# Old\nLong gone.\n", status="archived")
    script = [
        Call("ReadMcpResourceTool", {"server": "dossier", "uri": "dossier://old"}),
        tool("brief", lead="Priya"),
        Say("Briefed."),
    ]
    run = claude(script, ["/mcp__dossier__brief Priya"])
    old, brief = run.tool_results()
    assert "Long gone." in old.text
    markdown = json.JSONDecoder().raw_decode(brief.text)[0]["data"]["markdown"]
    assert markdown.startswith("# 1:1 with Priya") and markdown.strip() in run.shown(0)


@contextmanager
def in_a_terminal(home, api):
    """The interactive client. Yields a function that types keys until a text has been drawn."""
    project = home / "project"
    project.mkdir()
    config = home / ".claude.json"
    answered_already = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]]},
        "projects": {str(project): {"hasTrustDialogAccepted": True}},
    }
    config.write_text(json.dumps(json.loads(config.read_text()) | answered_already))
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (30, 120))
    env = client_env(home, api.url) | {"TERM": "xterm-256color"}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}

    def press(keys, *, until, again=""):
        os.write(ours, keys.encode())
        drawn = bytearray()

        def is_drawn():
            if select.select([ours], [], [], 1)[0]:
                drawn.extend(os.read(ours, 1 << 16))
            else:
                os.write(ours, again.encode())
            return until.encode() in drawn

        eventually(is_drawn, patience=60)

    with subprocess.Popen([BINARY], cwd=project, env=env, **streams) as client:
        try:
            yield press
        finally:
            client.kill()
            os.close(ours)
            os.close(theirs)


@pytest.mark.usefixtures("claude")
def test_at_offers_a_topic_and_shows_the_model_its_state(ctx, cli):
    """Only the interactive client attaches resources."""
    create(ctx)
    with MockApi([Say("Understood")]) as api, in_a_terminal(Path(cli.env["HOME"]), api) as press:
        press("", until="\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}")
        # The last letter is typed again until the server has connected and the menu has the topic.
        press("See @pricin", until="dossier://pricing", again="\x7fn")
        press("\t", until="dossier:")
        press("\r", until="Understood", again="\r")
    assert "Seats undercharge." in json.dumps(api.requests[0]["messages"])
