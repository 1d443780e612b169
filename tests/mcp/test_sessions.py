import json
import subprocess
import sys

import pytest
from mcp.types import ToolAnnotations

from dossier_core.mcp import dispatch, server
from dossier_core.mcp.tools import TOOLS
from dossier_core.model.errors import DossierError
from tests.support import (
    DOSSIER,
    Cli,
    append,
    body_of,
    create,
    hosted,
    http_agent,
    soon,
    stdio_agent,
)

FINDING = {"id": "pricing", "sections": [{"heading": "Findings", "append": "- Once."}]}


async def test_identity_prefers_explicit_then_the_join_then_the_environment(ctx, home):
    async with stdio_agent(
        home, CLAUDE_CODE_SESSION_ID="inherited", DOSSIER_SESSION="last"
    ) as agent:
        use = {"claudecode/toolUseId": "t1"}
        found = []
        for arguments in ({"session_id": "explicit", "meta": use}, {"meta": use}, {}):
            await agent.client.call_tool("bind", {"session_id": "joined", "tool_use_id": "t1"})
            reply = await agent.reply("session", **arguments)
            found.append((reply["data"]["session_id"], "stale" in str(reply["warnings"])))
        assert found == [("explicit", False), ("joined", False), ("inherited", True)]
        assert (await agent.error("session", session_id="../x"))["code"] == "invalid_input"


async def test_there_is_no_shared_session_and_a_typo_keeps_the_binding(ctx, home, cli):
    async with stdio_agent(home) as agent:
        assert (await agent.error("session"))["code"] == "harness_capability_unavailable"
        await agent("promote", name="Pricing", session_id="s")
        await agent("promote", name="Hiring", session_id="s")
        assert (await agent.error("session", id="hirin", session_id="s"))["code"] == "not_found"
    assert cli.data("active", DOSSIER_SESSION="s")["slug"] == "pricing"
    cli("switch", "hiring")
    assert cli.data("active").items() >= {"session_id": "sess_default", "slug": "hiring"}.items()


async def test_a_partly_read_body_cannot_be_saved_over_the_rest(ctx, home):
    body = "## Findings\n" + "".join(f"- line {n}\n" for n in range(20_000))
    create(ctx, body=body)
    async with stdio_agent(home) as agent:
        first = await agent("recall", id="pricing")
        base = {"id": "pricing", "base_revision": first["revision"]}
        part = first["distilled_state"]
        for lossy in (
            {"distilled_state_markdown": part},
            {"sections": [{"heading": "Findings", "replace": part}]},
        ):
            assert (await agent.error("save", **base, **lossy))["details"] == {
                "reason": "partial_read"
            }
        append(ctx, "- moved on")
        assert "no longer join up" in (await agent.error("recall", id="pricing", page=2))["message"]
        pages = [await agent("recall", id="pricing", page=n) for n in (1, 2)]
        assert "".join(page["distilled_state"] for page in pages) == body + "- moved on\n"
        await agent(
            "save",
            id="pricing",
            base_revision=pages[1]["revision"],
            distilled_state_markdown="Distilled.",
        )


async def test_150000_characters_come_in_one_reply(ctx, home):
    create(ctx, body="a" * 150_000)
    async with hosted(home), http_agent(home) as agent:
        assert (await agent("recall", id="pricing"))["pages"] == 1


async def test_calls_go_to_the_app_while_it_is_open_with_the_callers_session_and_folder(
    ctx, home, tmp_path
):
    (tmp_path / "notes.txt").write_text("Relative.\n")
    async with stdio_agent(home, cwd=tmp_path, DOSSIER_SESSION="s") as agent:
        await agent("list")
        async with hosted(home) as (_, calls):
            assert (await agent("promote", name="Pricing", from_file_path="notes.txt"))[
                "artifact_ids"
            ]
        await agent("save", id="pricing", distilled_state_markdown="On the session's own base.")
    assert [call.name for call in calls] == ["dossier_promote"]


async def test_a_doubt_about_the_session_keeps_its_code_through_the_app(ctx, home):
    create(ctx)
    async with hosted(home), stdio_agent(home, CLAUDE_CODE_SESSION_ID="inherited") as agent:
        reply = await agent.reply("session", id="pricing")
    assert reply["warning_codes"][-1] == "session_doubtful"


async def test_a_tool_that_an_older_app_lacks_is_served_by_the_front(ctx, home, monkeypatch):
    create(ctx)
    older_tools = {name: tool for name, tool in TOOLS.items() if name != "dossier_recall"}
    monkeypatch.setattr(dispatch, "TOOLS", older_tools)
    older_definitions = {name: server._definitions()[name] for name in older_tools}
    monkeypatch.setattr(server, "_definitions", lambda: older_definitions)
    async with hosted(home) as (_, calls), stdio_agent(home) as agent:
        assert (await agent("recall", id="pricing"))["distilled_state"] == body_of(ctx)
        await agent("list")
    assert [call.name for call in calls] == ["dossier_list"]


async def test_the_apps_failure_stands_whatever_its_words(home, monkeypatch):
    def fail(_ctx, _args):
        raise DossierError("not_found", "There is no tool shed.")

    monkeypatch.setitem(TOOLS, "dossier_list", TOOLS["dossier_list"]._replace(handler=fail))
    async with hosted(home), stdio_agent(home) as agent:
        assert (await agent.error("list"))["message"] == "There is no tool shed."


DYING_APP = """
import asyncio, os, sys
from pathlib import Path
from tests.support import hosted
replace = os.replace
def dying(source, target):
    commits = str(target).endswith("dossier.md")
    if commits and sys.argv[2] == "before": os._exit(9)
    replace(source, target)
    if commits: os._exit(9)
os.replace = dying
async def main():
    async with hosted(Path(sys.argv[1])): await asyncio.sleep(60)
asyncio.run(main())
"""


@pytest.mark.parametrize("moment", ["before", "after"])
async def test_a_write_whose_reply_was_lost_is_applied_exactly_once(ctx, home, moment):
    create(ctx)
    with subprocess.Popen([sys.executable, "-c", DYING_APP, home, moment]) as app:
        await soon((home / ".run/endpoint.json").exists)
        async with stdio_agent(home) as agent:
            assert (await agent("save", **FINDING))["revision"].startswith("rev_")
        assert app.wait(20) == 9
    assert body_of(ctx).count("- Once.") == 1


def test_the_server_exits_with_its_client(home):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    request = (
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}) + "\n"
    )
    done = subprocess.run(
        [DOSSIER, "mcp", "serve"],
        env=Cli(home).env,
        input=request.encode(),
        capture_output=True,
        timeout=60,
    )
    assert (done.returncode, done.stderr) == (0, b"")


async def test_an_app_that_describes_a_tool_otherwise_is_not_sent_its_calls(ctx, home, monkeypatch):
    create(ctx)
    older = dict(server._definitions())
    hints = ToolAnnotations(read_only_hint=False, open_world_hint=False)
    older["dossier_session"] = older["dossier_session"].model_copy(update={"annotations": hints})
    monkeypatch.setattr(server, "_definitions", lambda: older)
    async with hosted(home) as (_, calls), stdio_agent(home, DOSSIER_SESSION="s") as agent:
        assert (await agent("session", id="pricing"))["state"]
    assert not calls


async def test_a_subagent_that_promotes_leaves_its_parent_unbound(ctx, home, cli):
    async with hosted(home), stdio_agent(home) as agent:
        join = {"session_id": "parent", "tool_use_id": "t1", "agent_id": "a1"}
        await agent.client.call_tool("bind", join)
        reply = await agent.reply("promote", name="Pricing", meta={"claudecode/toolUseId": "t1"})
    assert reply["data"]["slug"] == "pricing"
    assert not cli.data("active", "--session", "parent")["slug"]
