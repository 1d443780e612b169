"""Topics as resources and the brief as a prompt, through the real client on both transports."""

from contextlib import asynccontextmanager

import pytest
from mcp import MCPError, types

from dossier_core.mcp import resources
from tests.support import BODY, create, hosted, http_agent, state, stdio_agent


@asynccontextmanager
async def over_http(home):
    async with hosted(home), http_agent(home) as agent:
        yield agent


on_both_transports = pytest.mark.parametrize("connected", [stdio_agent, over_http])


async def read(agent, uri):
    [contents] = (await agent.client.read_resource(uri)).contents
    return contents.text


@on_both_transports
async def test_live_topics_are_listed_and_any_is_read(ctx, home, connected):
    create(ctx, lead="Priya", next_action="Ask finance", open_questions=["Per seat?"])
    create(ctx, "Outage", importance="high", urgency="high")
    old = create(ctx, "Old", "# Old\nLong gone.\n", status="archived")
    async with connected(home) as agent:
        listed = (await agent.client.list_resources()).resources
        assert [topic.uri for topic in listed] == ["dossier://outage", "dossier://pricing"]
        assert listed[1].description == "Pricing · active · Priya"
        text = await read(agent, listed[1].uri)
        assert text.endswith(BODY)
        assert "Next action: Ask finance\nOpen question: Per seat?\n" in text
        assert not (await agent.client.list_resource_templates()).resource_templates
        for ref in (old.slug, old.id):
            assert "Long gone." in await read(agent, f"dossier://{ref}")

        for uri in ("dossier://nothing", "dossier://", "dossier://..%2Fconfig.yaml", "x://pricing"):
            with pytest.raises(MCPError) as caught:
                await read(agent, uri)
            assert caught.value.code == types.INVALID_PARAMS
            assert caught.value.data == {"code": "not_found"}

        error = await agent.error("save", id="pricing", distilled_state_markdown="From memory.")
        assert error["code"] == "base_revision_required"


async def test_the_list_is_bounded_and_is_no_news_to_the_app(ctx, home, monkeypatch):
    monkeypatch.setattr(resources, "MOST_LISTED", 4)
    for name in ("Alpha", "Bravo", "Charlie", "Delta", "Echo"):
        create(ctx, name, next_action="So long that few fit in one reply. " * 400)
    state(ctx, "echo").path.rename(home / "écho two")
    async with hosted(home) as (_, calls), http_agent(home) as agent:
        listed = await agent.client.list_resources()
        assert len({topic.uri for topic in listed.resources}) == 4
        assert listed.next_cursor is None
        assert "Dossier: Echo" in await read(agent, "dossier://%C3%A9cho%20two")
        assert not calls


async def test_a_state_in_pages_says_how_to_read_on(ctx, home):
    create(ctx, body=BODY + "A line of the state.\n" * 9000)
    async with over_http(home) as agent:
        assert 'dossier_recall with id "pricing" and page 2' in await read(
            agent, "dossier://pricing"
        )


@on_both_transports
async def test_the_brief_prompt_is_the_tools_text(ctx, home, connected):
    create(ctx, lead="Priya", status="blocked")
    create(ctx, "Outage", lead="Sam")
    async with connected(home) as agent:
        assert [prompt.name for prompt in (await agent.client.list_prompts()).prompts] == ["brief"]
        for arguments in ({}, {"lead": "pri", "since": "2026-01-01"}):
            prompt = await agent.client.get_prompt("brief", arguments)
            text = prompt.messages[0].content.text
            assert text == (await agent("brief", **arguments))["markdown"]
        assert "Pricing" in text and "Outage" not in text

        for name, arguments in (("brief", {"since": "once"}), ("briefs", {})):
            with pytest.raises(MCPError) as caught:
                await agent.client.get_prompt(name, arguments)
            assert caught.value.code == types.INVALID_PARAMS
