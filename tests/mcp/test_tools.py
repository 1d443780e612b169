from tests.support import POSTGRES, POSTGRES_CONFLICT, stdio_agent


async def test_the_tools_over_stdio(go_home):
    async with stdio_agent(go_home) as agent:
        tools = {tool.name: tool for tool in (await agent.client.list_tools()).tools}
        assert tools["dossier_list"].annotations.read_only_hint
        assert not tools["dossier_save"].annotations.read_only_hint
        page = await agent.reply("list", status="all", limit=10)
        assert len(page["data"]) == 10 and page["warnings"][0].startswith("4 more")

        made = await agent(
            "promote", name="Pricing", distilled_state_markdown="## Findings\n- One.\n", lead="Wen"
        )
        await agent("update", id=made["id"], status="blocked", lead="", due_date="2027-01-12")
        await agent("save", id="pricing", sections=[{"heading": "Findings", "append": "- Two."}])
        state = await agent("recall", id="pricing")
        assert state["distilled_state"] == "## Findings\n- One.\n- Two.\n"
        assert (
            state["frontmatter"].items()
            >= {"status": "blocked", "lead": "", "due_date": "2027-01-12"}.items()
        )

        clash = await agent.error(
            "save",
            id="pricing",
            base_revision=made["revision"],
            distilled_state_markdown="## Findings\nx",
        )
        assert clash["code"] == "concurrent_edit"
        assert [found["id"] for found in await agent("conflict", id="pricing")] == [
            clash["details"]["conflict_id"]
        ]
        shown = await agent("conflict", id=POSTGRES, conflict_id=POSTGRES_CONFLICT)
        assert shown["disputes"][0]["title"] == "Current State"
        await agent("conflict", id=POSTGRES, conflict_id=POSTGRES_CONFLICT, resolution="proposed")
        assert (
            "fell behind"
            in (await agent("recall", id=POSTGRES, section="current state"))["distilled_state"]
        )

        for bad in (
            {"id": "pricing", "staus": "active"},
            {"id": "pricing", "status": "nope"},
            {"status": []},
        ):
            assert (await agent.error("update", **bad))["code"] == "invalid_input"
        assert (await agent.error("recall", id="../x"))["code"] == "not_found"
