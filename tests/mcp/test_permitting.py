"""The hook's answer for each kind of call, and the hints that clients are shown."""

import json

import pytest

from dossier_core.chains.edits import Operation
from dossier_core.mcp.calls import Call, Caller
from dossier_core.mcp.dispatch import dispatch
from dossier_core.mcp.tools import TOOLS
from dossier_core.service import chain_editing, chain_running, planning
from tests.chains.test_runs import ANSWERS, begin, drive
from tests.support import create, stdio_agent, tree

UNASKED = "allow"


@pytest.fixture
def work(ctx, tmp_path):
    create(ctx)
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


def answer(ctx, hook_input):
    return json.loads(dispatch(ctx, Call("permit", hook_input, Caller())).text)


def verdict(ctx, name, /, **arguments):
    """The decision, or else what the person is told."""
    hook_input = {"tool_name": f"mcp__dossier__dossier_{name}", "tool_input": json.dumps(arguments)}
    reply = answer(ctx, hook_input)
    if "hookSpecificOutput" in reply:
        return reply["hookSpecificOutput"]["permissionDecision"]
    return reply["systemMessage"].removeprefix("Dossier: this call ")


def run_verdict(ctx, action):
    return verdict(ctx, "chain_run", id="pricing", action=action)


@pytest.mark.parametrize(
    "hook_input",
    [
        {},
        {"tool_name": "mcp__dossier__dossier_link", "tool_input": "${tool_input}"},
        {"tool_name": "mcp__dossier__dossier_link", "tool_input": "[]"},
        {"tool_name": "mcp__dossier__dossier_unknown", "tool_input": "{}"},
        {"tool_name": "Bash", "tool_input": "{}"},
    ],
)
def test_a_call_that_is_not_understood_is_not_allowed(ctx, hook_input):
    assert answer(ctx, hook_input) == {}


def test_arguments_are_read_as_the_tool_reads_them(ctx):
    assert verdict(ctx, "link", from_file_path=None, session_content="Text") == UNASKED
    assert verdict(ctx, "link", from_file_path=7, session_id="abc") == "reads 7"
    operations = [{"op": "set", "values": json.dumps({"Workspace": "/srv"})}]
    edit = {"id": "pricing", "operations": json.dumps(operations)}
    assert verdict(ctx, "chain_edit", **edit) == "gives a chain the Workspace /srv"
    assert verdict(ctx, "chain_edit", **edit, dry_run=True) == UNASKED
    rewording = [{"op": "set", "node": "plan", "values": {"prompt": "Be brief."}}]
    assert verdict(ctx, "chain_edit", id="pricing", operations=rewording) == UNASKED


def test_a_plan_is_asked_about_once_it_lies_in_a_repository(ctx, work):
    planning.init(ctx, "own", "pricing")
    assert verdict(ctx, "plan", id="pricing", action="done") == UNASKED
    assert verdict(ctx, "plan", id="pricing", action="attach", path=str(work)).endswith(str(work))
    in_repository = ctx._replace(cwd=work)
    planning.init(in_repository, "feature")
    planning.attach(in_repository, "pricing")
    assert verdict(ctx, "plan", id="pricing") == f"uses the plan in {work / '.handoff'}"
    assert verdict(ctx, "plan", id="nothing").startswith("could not be checked")


def test_a_context_file_is_asked_about_whenever_a_prompt_would_quote_it(ctx, work):
    context = Operation(op="add_context", node="create", values={"file": "notes.md"})
    begin(ctx, work, "build", context)
    assert run_verdict(ctx, "start") == run_verdict(ctx, "next") == UNASKED
    drive(ctx, until="create")
    assert run_verdict(ctx, "next") == "reads notes.md"
    chain_running.stop(ctx, "pricing")
    assert run_verdict(ctx, "next") == UNASKED
    assert run_verdict(ctx, "retry") == "reads notes.md"
    chain_running.retry(ctx, "pricing")
    chain_running.submit(ctx, "pricing", "", "create", ANSWERS["create"])

    before = tree(ctx.store.home)
    assert run_verdict(ctx, "submit") == f"writes files in {work} and reads notes.md"
    assert run_verdict(ctx, "stop") == UNASKED
    assert tree(ctx.store.home) == before

    first = first_step(ctx)
    chain_editing.edit(ctx, "pricing", "site", [context._replace(node=first)])
    assert run_verdict(ctx, "start") == "reads notes.md"


def first_step(ctx):
    graph = chain_editing.show(ctx, "pricing").data.graph
    return graph.after(graph.initialiser.id)[0]


def test_retrying_a_write_that_failed_is_asked_about(ctx, work):
    (work / "index.html").mkdir()
    begin(ctx, work)
    assert drive(ctx).state == "failed"
    assert run_verdict(ctx, "retry") == run_verdict(ctx, "materialize") == f"writes files in {work}"


def test_a_tool_that_takes_a_path_declares_its_reach():
    for tool in TOOLS.values():
        names = tool.arguments.model_fields
        if any(word in name for name in names for word in ("path", "workspace", "folder")):
            assert tool.outside, tool.name


async def test_clients_are_shown_the_hints(ctx, home):
    async with stdio_agent(home) as agent:
        listed = (await agent.client.list_tools()).tools
    hints = {tool.name.removeprefix("dossier_"): tool.annotations for tool in listed}
    assert "permit" not in hints
    assert hints["changes"].read_only_hint and not hints["history"].read_only_hint
    assert hints["save"].destructive_hint and not hints["save"].idempotent_hint
    assert hints["update"].destructive_hint and hints["update"].idempotent_hint
    assert hints["link"].destructive_hint is False and hints["link"].open_world_hint
    assert not any(hint.read_only_hint and hint.destructive_hint for hint in hints.values())
