"""Arguments as models really send them."""

import json

from dossier_core.service import conflicts
from tests.plans.test_workflow import write_plan
from tests.support import BODY, append, body_of, conflict_from, create, state, stdio_agent

QUESTIONS = ["Who pays?", "When?"]


def clash(ctx):
    base = state(ctx).revision
    append(ctx, "- Theirs.", heading="Current State")
    return conflict_from(ctx, base=base, body=BODY.replace("Drafted.", "Mine."))


async def test_a_save_decodes_its_lists_and_objects_at_every_depth(ctx, home):
    create(ctx)
    provenance = {"origin": "a call", "url": "https://a.test"}
    artifact = {"title": "Call", "content": '["text"]', "provenance": json.dumps(provenance)}
    async with stdio_agent(home) as agent:
        saved = await agent(
            "save",
            id="pricing",
            sections='[{"heading": "Findings", "append": "- Two.\n- Three."}]',
            artifacts=json.dumps([json.dumps(artifact)]),
            frontmatter_updates=json.dumps({"open_questions": json.dumps(QUESTIONS)}),
        )
        source = await agent("artifact", id="pricing", artifact_id=saved["artifact_ids"][0])
        broken = await agent.error("save", id="pricing", sections='[{"heading": "Findings"')
    assert "- One.\n- Two.\n- Three.\n" in body_of(ctx)
    assert list(state(ctx).frontmatter.open_questions) == QUESTIONS
    assert source["content"].strip() == '["text"]'
    assert source["provenance"].items() >= provenance.items()
    assert broken["code"] == "invalid_input" and "sections" in broken["message"]


async def test_text_that_only_looks_like_json_stays_text(ctx, home):
    create(ctx)
    cases = {
        json.dumps(QUESTIONS): QUESTIONS,
        "[urgent] who pays?": ["[urgent] who pays?"],
        "[2027]": ["[2027]"],
        '{"who": "pays"}': ['{"who": "pays"}'],
        "[]": [],
    }
    async with stdio_agent(home) as agent:
        for sent, stored in cases.items():
            await agent("update", id="pricing", open_questions=sent, next_action=sent)
            assert list(state(ctx).frontmatter.open_questions) == stored
            assert state(ctx).frontmatter.next_action == sent


async def test_a_resolution_and_a_merges_answers_are_decoded(ctx, home):
    create(ctx)
    resolution = {"keep": "proposed", "frontmatter_updates": json.dumps({"lead": "Wen"})}
    create(ctx, "Second", status="blocked")
    create(ctx, "Third", status="waiting")
    async with stdio_agent(home) as agent:
        await agent(
            "conflict",
            id="pricing",
            conflict_id=clash(ctx),
            resolution=json.dumps(resolution),
        )
        assert "Mine." in body_of(ctx) and state(ctx).frontmatter.lead == "Wen"

        pair = {"source_id": "second", "target_id": "third"}
        await agent("merge", **pair, resolved_conflicts='{"status": "source"}')
        assert state(ctx, "third").frontmatter.status == "blocked"

        pair = {"source_id": "third", "target_id": "pricing"}
        conflict_id = (await agent.error("merge", **pair))["details"]["conflict_id"]
        await agent("merge", **pair, resolved_conflicts=json.dumps([conflict_id]))
    assert state(ctx, "third").frontmatter.status == "archived"


async def test_chains_and_plans_decode_their_lists(ctx, home, tmp_path):
    create(ctx)
    values = {"facts": '["A", "B"]', "request": '["stays", "text"]'}
    operations = [{"op": "set_initialiser", "values": json.dumps(values)}]
    async with stdio_agent(home, cwd=tmp_path) as agent:
        chain = {"id": "pricing", "chain": "site"}
        await agent("chain_new", **chain, template="research", goal="Why?", gaps='["G", "H"]')
        edited = await agent("chain_edit", **chain, operations=json.dumps(operations))
        started = await agent("plan", action="init", id="pricing", name="export")
        write_plan(home / started["path"])
        evidence = {"files": '["a.py", "b.py"]', "commands": '["make"]', "result": "passed"}
        await agent("plan", action="done", id="pricing", **evidence)
    node = edited["graph"]["nodes"][0]
    assert (node["facts"], node["gaps"]) == (["A", "B"], ["G", "H"])
    assert node["request"] == values["request"]
    written = (home / started["path"] / "STATE.md").read_text()
    assert "b.py" in written and '["' not in written


async def test_an_empty_text_beside_the_real_one_erases_nothing(ctx, home):
    create(ctx)
    sections = [
        {"heading": "Findings", "append": "- Two.", "replace": ""},
        {"heading": "Current State", "append": "", "replace": "Sent."},
    ]
    async with stdio_agent(home) as agent:
        await agent("save", id="pricing", base_revision=state(ctx).revision, sections=sections)
        for text in ("", "- Both."):
            unclear = [{"heading": "Findings", "append": text, "replace": text}]
            error = await agent.error("save", id="pricing", sections=unclear)
            assert error["code"] == "invalid_input"
    assert body_of(ctx) == BODY.replace("- One.", "- One.\n- Two.").replace("Drafted.", "Sent.")


async def test_an_empty_settled_body_is_refused(ctx, home):
    create(ctx)
    conflict = {"id": "pricing", "conflict_id": clash(ctx)}
    before = body_of(ctx)
    async with stdio_agent(home) as agent:
        for beside in ({}, {"keep": "both"}, {"frontmatter_updates": {"status": "blocked"}}):
            resolution = {"distilled_state_markdown": " ", **beside}
            error = await agent.error("conflict", **conflict, resolution=resolution)
            assert error["code"] == "invalid_input"
    assert body_of(ctx) == before
    assert len(conflicts.list_conflicts(ctx).data) == 1


async def test_an_empty_body_beside_a_field_change_is_refused(ctx, home):
    revision = create(ctx).revision
    async with stdio_agent(home) as agent:
        error = await agent.error(
            "save",
            id="pricing",
            base_revision=revision,
            distilled_state_markdown="",
            frontmatter_updates={"status": "blocked"},
        )
    assert error["code"] == "invalid_input" and "empty body" in error["message"]
    assert state(ctx).revision == revision


async def test_a_body_whose_line_breaks_are_escaped_gets_a_warning(ctx, home):
    def is_warned(reply):
        return any("literal \\n" in warning for warning in reply["warnings"])

    create(ctx)
    conflict_id = clash(ctx)
    escaped = BODY.replace("\n", "\\n")
    async with stdio_agent(home) as agent:
        resolution = {"distilled_state_markdown": escaped}
        conflict = {"id": "pricing", "conflict_id": conflict_id}
        assert is_warned(await agent.reply("conflict", **conflict, resolution=resolution))
        for body in (BODY, escaped):
            recalled = await agent("recall", id="pricing")
            base = {"id": "pricing", "base_revision": recalled["revision"]}
            reply = await agent.reply("save", **base, distilled_state_markdown=body)
            assert reply["ok"], reply
            assert is_warned(reply) == (body == escaped)
        promoted = {"name": "Hiring", "distilled_state_markdown": escaped, "force": True}
        assert is_warned(await agent.reply("promote", **promoted))
