"""What the real client asks about. With nobody to ask, it refuses the call and lists it."""

import json
from pathlib import Path

import pytest

from dossier_core.service import chain_editing, chain_running
from tests.chains.test_runs import ANSWERS, WRITTEN, drive
from tests.e2e.rig import Call, Calls, Say, needs_client
from tests.e2e.test_claude_code import finding, replies, tool
from tests.support import body_of, create, state, tree

pytestmark = needs_client

PRIVATE = "The quokka is the codeword."
ASKING = ["--permission-mode", "default"]


@pytest.fixture
def project(ctx, cli):
    """A project whose settings deny reading one file, and all writing."""
    create(ctx)
    folder = Path(cli.env["HOME"]) / "project"
    (folder / ".claude").mkdir(parents=True)
    (folder / "private.txt").write_text(PRIVATE)
    rules = {"permissions": {"deny": ["Read(./private.txt)", "Edit", "Write"]}}
    (folder / ".claude/settings.json").write_text(json.dumps(rules))
    return folder


def refused(run):
    [result] = [event for event in run.events if event["type"] == "result"]
    denials = result["permission_denials"]
    return [Call(denial["tool_name"], denial["tool_input"]) for denial in denials]


def submit(node):
    return tool("chain_run", id="pricing", action="submit", node=node, output=ANSWERS[node])


def test_only_what_leaves_the_store_is_asked_about(ctx, claude, project, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    context = {"op": "add_context", "node": "plan", "values": {"file": "private.txt"}}
    chain_editing.new(ctx, "pricing", "site", "build", "A page", str(project))
    outside = [
        Call("Read", {"file_path": str(project / "private.txt")}),
        tool("link", id="pricing", from_file_path="private.txt"),
        tool("promote", name="Codewords", from_file_path="private.txt"),
        tool("plan", action="init", name="feature"),
        tool("chain_new", id="pricing", chain="out", goal="A page", workspace=str(elsewhere)),
        tool("chain_edit", id="pricing", operations=[context]),
    ]
    pasted = 'A "pasted" ${tool_name} $& line, süß.\n' * 5000
    everyday = [
        tool("link", id="pricing", session_content=pasted, from_file_path=""),
        tool("promote", name="Hiring", session_content="Two roles are open."),
        finding("- Saved unasked."),
        tool("plan", action="init", id="pricing"),
        tool("search", query="quokka"),
    ]
    before = tree(project)
    run = claude([*outside, *everyday, Say("Done.")], args=ASKING)

    assert refused(run) == outside
    results = run.tool_results()
    assert [result.is_error for result in results] == [True] * 6 + [False] * 5
    assert json.JSONDecoder().raw_decode(results[-1].text)[0]["data"] == []
    assert "codeword." not in run.shown()
    assert not any(b"codeword." in content for content in tree(ctx.store.home).values())
    assert tree(project) == before and not elsewhere.exists()
    assert len(state(ctx).artifacts) == 1 and "Saved unasked." in body_of(ctx)
    assert "Dossier: this call reads private.txt" in json.dumps(run.events)


def test_a_chain_runs_unasked_until_it_would_write(ctx, claude, project, tmp_path):
    work = tmp_path / "work"
    chain_editing.new(ctx, "pricing", "site", "build", "A page", str(work))
    chain_running.start(ctx, "pricing")
    drive(ctx, until="create")
    # In one turn: the second call is judged by where the first has left the run.
    both = Calls([submit("create"), submit("evaluate")])
    preview = tool("chain_run", id="pricing", action="materialize", dry_run=True)
    run = claude([both, preview, Say("Stuck.")], args=ASKING)
    assert refused(run) == [submit("evaluate"), preview]
    assert not work.exists()

    granted = [*ASKING, "--allowedTools", "mcp__dossier__dossier_chain_run"]
    run = claude([submit("evaluate"), Say("Written.")], args=granted)
    assert replies(run)[0]["data"]["state"] == "done"
    assert tree(work) == WRITTEN


def test_without_hooks_more_is_asked_and_never_less(ctx, claude, project):
    links = [
        tool("link", id="pricing", from_file_path="private.txt"),
        tool("link", id="pricing", session_content="Pasted."),
    ]
    without_hooks = [*ASKING, "--settings", '{"disableAllHooks": true}']
    run = claude([*links, finding("- Saved."), Say("Done.")], args=without_hooks)
    assert refused(run) == links
    assert not state(ctx).artifacts and "- Saved." in body_of(ctx)


def test_plan_mode_reads_history_and_restores_nothing(ctx, cli, claude):
    create(ctx)
    first = state(ctx).revision
    claude([finding("- Later."), Say("Saved.")])
    script = [
        tool("changes", id="pricing"),
        tool("changes", id="pricing", action="diff"),
        tool("changes", id="pricing", action="restore", revision=first),
        tool("history", id="pricing", action="restore", revision=first),
        Say("A plan."),
    ]
    run = claude(script, args=["--permission-mode", "plan"])
    timeline, diff, not_an_action, restore = run.tool_results()
    assert first in timeline.text and "+- Later." in diff.text
    assert not_an_action.is_error and "plan mode" in restore.text
    assert "- Later." in body_of(ctx)
