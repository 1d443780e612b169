"""No tool, resource, prompt, hook or `context/` file gives an agent a private note."""

import json

import pytest

from dossier_core.claude.hooks import EVENTS
from dossier_core.service import context_files
from dossier_core.service.people import capturing, persons
from tests.mcp.test_resources import on_both_transports, read
from tests.support import BODY, body_of, create, stdio_agent, tree

MARK = "zanzibar"
TEXT = f"Salary talk {MARK}"


@pytest.fixture
def note_file(ctx, home):
    create(ctx, body=BODY + "\n## Delegation\n- Objective: Settle it\n", lead="Maya Chen")
    create(ctx, "Packaging", "# Packaging\n", lead="Maya Chen")
    capturing.capture(ctx, "An open item", person="maya")
    for place in ({}, {"topic": "pricing"}, {"topic": "packaging"}, {"person": "maya"}):
        captured = capturing.capture(ctx, TEXT, private=True, **place).data
    return home / f"_personal/private/{captured.id}.md"


def calls_that_work(revision, workspace):
    topic = {"id": "pricing"}
    chain = {**topic, "chain": "study"}
    return [
        ("session", topic),
        ("list", {"status": "all"}),
        ("recall", topic),
        ("save", {**topic, "sections": [{"heading": "Findings", "append": "- Two."}]}),
        ("update", {**topic, "next_action": "Decide"}),
        ("promote", {"name": "Salary talk", "force": True}),
        ("search", {"query": "salary talk"}),
        ("link", {**topic, "session_content": "Salary bands"}),
        ("artifact", topic),
        ("merge", {"source_id": "packaging", "target_id": "pricing", "resolved_conflicts": "both"}),
        ("conflict", topic),
        ("brief", {"lead": "maya"}),
        ("brief", {}),
        ("changes", topic),
        ("changes", {**topic, "action": "diff", "revision": revision}),
        ("history", {**topic, "action": "restore", "revision": revision}),
        ("delegate", topic),
        ("ask", {"action": "list"}),
        ("snooze", {**topic, "until": "+3d"}),
        ("note", {"text": TEXT, "private": True, "person": "maya"}),
        ("plan", {**topic, "action": "init", "name": "rollout"}),
        ("plan", {**topic, "action": "status"}),
        ("chain_new", {**chain, "goal": "Salary talk", "workspace": str(workspace)}),
        ("chain_inspect", {**chain, "action": "known", "about": "salary talk"}),
        ("chain_run", {**chain, "action": "start"}),
    ]


def calls_that_fail(note_file):
    return [
        ("recall", {"id": f"_personal/private/{note_file.stem}"}),
        ("artifact", {"id": "pricing", "artifact_id": note_file.stem}),
        ("link", {"id": "pricing", "from_file_path": str(note_file)}),
        ("link", {"from_file_path": str(note_file)}),
        ("promote", {"name": "Copy", "from_file_path": str(note_file), "force": True}),
        ("chain_edit", {"id": "pricing", "operations": [{"op": "remove", "node": "absent"}]}),
        ("more", {"rest": note_file.stem}),
    ]


@on_both_transports
async def test_no_tool_resource_or_prompt_returns_a_private_note(home, note_file, connected):
    async with connected(home) as agent:
        revision = (await agent("recall", id="pricing"))["revision"]
        working = calls_that_work(revision, workspace=home.with_name("user"))
        failing = calls_that_fail(note_file)
        offered = {tool.name for tool in (await agent.client.list_tools()).tools}
        assert offered == {f"dossier_{name}" for name, _ in working + failing}
        for name, arguments in working + failing:
            reply = await agent.reply(name, session_id="s1", **arguments)
            assert reply["ok"] == ((name, arguments) in working), (name, reply)
            assert MARK not in json.dumps(reply), name
        assert await agent("search", query=MARK) == []
        for resource in (await agent.client.list_resources()).resources:
            assert MARK not in f"{resource} {await read(agent, resource.uri)}"
        assert MARK not in str(await agent.client.get_prompt("brief", {"lead": "maya"}))
    holders = [path for path, content in tree(home).items() if MARK.encode() in content]
    assert [path.rpartition("/")[0] for path in holders] == ["_personal/private"] * 5


def test_no_hook_or_context_file_holds_a_private_note(ctx, cli, home, note_file):
    cli("switch", "pricing", CLAUDE_CODE_SESSION_ID="bound")
    printed = ""
    for session in ("bound", "unbound"):
        for name in EVENTS:
            printed += cli("hook", name, stdin=json.dumps({"session_id": session})).stdout
    context_files.refresh(ctx)
    written = b"".join(tree(home / "context").values()).decode()
    assert "Seats undercharge." in printed
    assert "Pricing" in written
    assert MARK not in printed + written


async def test_an_agents_notes_arrive_with_their_secrets_masked(ctx, home):
    create(ctx, lead="Maya Chen")
    token = "ghp_" + "aB3dE5gH7jK9" * 3
    async with stdio_agent(home) as agent:
        for place in ({}, {"topic": "pricing"}, {"person": "maya"}, {"private": True}):
            reply = await agent.reply("note", text=f"Rotate {token}", **place)
            assert reply["warning_codes"] == ["secret_masked"]
    assert "Rotate" in body_of(ctx)
    assert "Rotate" in persons.page_of(ctx, "Maya Chen").agenda[0]
    assert len(capturing.inbox(ctx).data) == 2
    assert token.encode() not in b"".join(tree(home).values())


async def test_a_chain_cannot_quote_a_private_note(home, note_file):
    chain = {"id": "pricing", "chain": "site"}
    context = {"op": "add_context", "node": "investigate", "values": {"file": str(note_file)}}
    async with stdio_agent(home) as agent:
        await agent("chain_new", **chain, goal="A page", workspace=str(home.with_name("user")))
        await agent("chain_edit", **chain, operations=[context])
        reply = json.dumps(await agent.reply("chain_run", **chain, action="start"))
    assert "is a private note" in reply
    assert MARK not in reply
