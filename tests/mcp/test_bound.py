"""Every tool on an oversized store: no reply is too long, and the way to the rest works."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.mcp.bound import Bound, bounded_reply
from dossier_core.mcp.cutting import CUT_MARK, Cutter, size
from dossier_core.mcp.pages import remainder, window
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result, envelope
from dossier_core.service import briefing, chain_running, conflicts, history, listing, sources
from tests.chains.test_runs import drive
from tests.plans.test_workflow import write_plan
from tests.support import Agent, body_of, conflict_from, create, save, state, stdio_agent

BOUND = 40_000
FAILURE_BOUND = 10_000
WAY_ON = re.compile(r'For the rest of (\S+), call dossier_more with rest "(\w+)" and offset (\d+)')
SCENARIOS = {}


def prose(word, lines=1500):
    """Its JSON is much longer than it is."""
    ending = 'says "so" \\ 🙂 and goes on a while.'
    return "".join(f"- {word} {number} {ending}\n" for number in range(lines))


def keys_of(path):
    """`data[0].name` is "data", 0 and "name"."""
    words = re.findall(r"\w+", path)
    return [int(word) if word.isdigit() else word for word in words]


class Measured(Agent):
    """Holds every reply to the bound, and notes which tools were called."""

    def __init__(self, client):
        super().__init__(client)
        self.called = set()

    async def reply(self, tool, /, **arguments):
        result = await self.client.call_tool(f"dossier_{tool}", arguments)
        self.called.add(f"dossier_{tool}")
        text = result.content[0].text
        reply = json.loads(text)
        units = len(text.encode("utf-16-le")) // 2
        assert units < 200_000
        assert len(reply["warning_codes"]) == len(reply["warnings"])
        for warning, code in zip(reply["warnings"], reply["warning_codes"], strict=True):
            if "as if it were whole" in warning:
                assert code == "cut"
        if reply["ok"] and tool in ("recall", "session"):
            recalled = reply["data"].get("state", reply["data"])
            units -= size(recalled["distilled_state"])
        bound = BOUND if reply["ok"] else FAILURE_BOUND
        assert units <= bound, tool
        return reply

    async def whole(self, tool, /, **arguments):
        """The reply as it was before it was cut, put together by doing what it says."""
        return await self.completed(await self.reply(tool, **arguments))

    async def completed(self, reply):
        told = "\n".join(reply["warnings"])
        for path, rest, offset in WAY_ON.findall("\n".join(reply["next_actions"])):
            assert f"{path} is cut" in told
            *outer, last = keys_of(path)
            holder = reply
            for key in outer:
                holder = holder[key]
            holder[last] = await self._completed(holder[last], rest, int(offset))
        return reply

    async def _completed(self, start, rest, offset):
        if isinstance(start, dict):
            return dict(await self._completed(list(start.items()), rest, offset))
        if isinstance(start, str):
            assert start[offset:] == CUT_MARK
        value = start[:offset]
        while True:
            part = await self.whole("more", rest=rest, offset=len(value))
            value += part["data"]
            if f'rest "{rest}" and offset {len(value)}.' not in "".join(part["next_actions"]):
                return value

    async def by_offset(self, tool, /, **arguments):
        items, offset = [], 0
        while True:
            reply = await self.whole(tool, **arguments, offset=offset)
            items += reply["data"]
            more = re.search(
                r"pass offset (\d+)",
                " ".join(reply["warnings"] + reply["next_actions"]),
            )
            if not more:
                assert offset, "it was not long enough to need a second call"
                return items
            offset = int(more[1])


def covers(*tools):
    def register(scenario):
        SCENARIOS[scenario] = {f"dossier_{tool}" for tool in tools}
        return scenario

    return register


def drop_notes(home, number, body):
    for index in range(number):
        (home / f"note-{index}").mkdir()
        text = f"---\nname: Note {index}\nnext_action: {'Do it. ' * 20}\n---\n{body}"
        (home / f"note-{index}" / "dossier.md").write_text(text)


@covers("brief")
async def brief_of_700_notes(ctx, agent):
    drop_notes(ctx.store.home, 700, f"## Findings\n{prose('Finding', 2)}")
    create(ctx, "Stuck", status="blocked")
    whole = briefing.brief(ctx).data
    first = await agent.whole("brief")
    assert first["data"].keys() == set(whole._fields)
    assert first["data"]["discuss"][0]["slug"] == "stuck"
    assert first["warning_codes"][0] == "more"
    pages = [first["data"]]
    reply = first
    while f"page {len(pages) + 1}" in "".join(reply["next_actions"]):
        reply = await agent.reply("brief", page=len(pages) + 1)
        pages.append(reply["data"])
    shown = "".join(page["markdown"] for page in pages)
    assert set(whole.markdown.split("\n")) <= set(shown.split("\n"))
    assert shown.count("\n### ") == whole.markdown.count("\n### ") == 701
    assert all(f"of {len(pages)} of the brief" in page["markdown"] for page in pages)
    item = first["data"]["items"][-1]
    assert first["data"]["markdown"].split("\n")[item["first_line"]].startswith("### Note")
    assert (await agent.error("brief", page=len(pages) + 1))["code"] == "invalid_input"


@covers("ask", "note")
async def six_hundred_asks(ctx, agent):
    asks = "".join(f"- [ ] Send part {number} (from: Sample Lead)\n" for number in range(600))
    create(ctx, body=f"## Asks\n{asks}")
    listed = await agent.whole("ask", action="list")
    texts = {ask["text"] for ask in listed["data"]}
    assert texts == {f"Send part {number}" for number in range(600)}
    assert (await agent.reply("note", text=prose("Thought")))["ok"]


@covers("brief", "delegate")
async def one_huge_topic(ctx, agent):
    objective = "Win. " * 20_000
    create(
        ctx,
        body=f"## Delegation\n- Objective: {objective}\n\n## Findings\n- {'Long ' * 20_000}\n",
    )
    assert (await agent.whole("brief"))["data"]["markdown"] == briefing.brief(ctx).data.markdown
    assert objective.strip() in (await agent.whole("delegate", id="pricing"))["data"]["note"]


@covers("list", "search")
async def long_fields_and_many_warnings(ctx, agent):
    for number in range(30):
        create(ctx, f"Topic {number} {'wide ' * 500}", next_action="Go. " * 500)
    create(ctx, "Huge", next_action="Go on. " * 9000, open_questions=prose("Why", 900).split("\n"))
    for number in range(300):
        (ctx.store.home / f"broken-{number}").mkdir()
        (ctx.store.home / f"broken-{number}" / "dossier.md").write_text("---\nname: [\n---\n")
    expected = listing.list_dossiers(ctx).data
    rows = await agent.by_offset("list")
    assert [(row["slug"], row["next_action"], tuple(row["open_questions"])) for row in rows] == [
        (row.slug, row.next_action, row.open_questions) for row in expected
    ]
    found = await agent.whole("search", query="wide")
    assert len(found["data"]) == 20
    assert sum("broken-" in warning for warning in found["warnings"]) == 300


@covers("history", "changes", "update")
async def long_history(ctx, agent):
    create(ctx)
    for number in range(60):
        await agent("update", id="pricing", next_action=f"{number} {'step ' * 300}")
    earlier = state(ctx).revision
    save(ctx, base=earlier, body=prose("Line", 5000))
    events = await agent.by_offset("history", id="pricing")
    expected = history.timeline(ctx, "pricing", limit=100).data
    assert [event["revision"] for event in events] == [event.revision for event in expected]
    diff = await agent.whole("history", id="pricing", action="diff")
    assert diff["data"]["diff"] == history.diff(ctx, "pricing").data.diff
    assert await agent.by_offset("changes", id="pricing") == events
    await agent("history", id="pricing", action="restore", revision=earlier)


@covers("artifact", "link", "save", "more")
async def many_and_long_sources(ctx, agent):
    create(ctx)
    many = [{"title": f"Source {number}", "content": "Text"} for number in range(300)]
    provenance = {f"key{number}": "value " * 10 for number in range(900)}
    many.append({"title": "Traced", "content": "Text", "provenance": provenance})
    await agent("save", id="pricing", artifacts=many)
    listed = await agent.by_offset("artifact", id="pricing")
    expected = sources.list_sources(ctx, "pricing").data
    assert [row["id"] for row in listed] == [row.id for row in expected]
    assert [row["provenance"] for row in listed] == [row.provenance for row in expected]

    text = prose("Before") + "one long line " * 9000 + "\n" + '""""\n' * 20_000
    [source] = (await agent("link", id="pricing", session_content=text))["artifact_ids"]
    read, lines = "", ""
    while True:
        reply = await agent.whole("artifact", artifact_id=source, lines=lines)
        read += reply["data"]["content"]
        assert reply["data"]["last_line"] == read.count("\n")
        way_on = re.search(r'Read on with lines "(.*?)"', "".join(reply["next_actions"]))
        if not way_on:
            break
        lines = way_on[1]
    assert read == text


@covers("conflict")
async def many_and_long_conflicts(ctx, agent):
    base = create(ctx, f"Pricing {'wide ' * 400}")
    save(ctx, base.slug, base.revision, body=f"## Findings\n{prose('Ours')}")
    proposed = f"## Findings\n{prose('Theirs')}"
    long_one = conflict_from(ctx, base.slug, base.revision, body=proposed)
    for number in range(25):
        conflict_from(ctx, base.slug, base.revision, body=f"## Findings\n- Try {number}.\n")
    assert len({row["id"] for row in await agent.by_offset("conflict")}) == 26

    named = {"id": base.slug, "conflict_id": long_one}
    assert (await agent("conflict", **named))["proposed_body"].endswith(CUT_MARK)
    shown = (await agent.whole("conflict", **named))["data"]
    expected = conflicts.show_conflict(ctx, base.slug, long_one).data
    assert shown["proposed_body"] == proposed
    assert shown["disputes"] == [dispute._asdict() for dispute in expected.disputes]
    await agent("conflict", **named, resolution="proposed")


@covers("merge", "promote")
async def long_failures(ctx, agent):
    for name in ("Apples", "Oranges"):
        body = f"## Current State\n{prose(name)}"
        create(ctx, name, body, next_action=prose(name, 300), lead=name * 400)
    refusal = await agent.whole("merge", source_id="apples", target_id="oranges")
    assert refusal["error"]["code"] == "conflict_detected"
    assert "only the start of a long text" in "".join(refusal["next_actions"])
    await agent("merge", source_id="apples", target_id="oranges", resolved_conflicts="both")

    name = " ".join(["Plums"] * 9000)
    await agent("promote", name=name)
    again = await agent.whole("promote", name=name)
    assert again["error"]["code"] == "ambiguous_target"
    assert again["data"][0]["name"] == name
    assert name in (await agent.whole("update", id="oranges", status=name))["error"]["message"]
    assert (await agent.error("x" * 50_000))["code"] == "not_found"


@covers("snooze")
async def a_long_name_in_a_snooze(ctx, agent):
    name = " ".join(["Plums"] * 9000)
    slug = create(ctx, name, due_date="2020-01-01").slug
    snoozed = await agent.whole("snooze", id=slug, until="+2w")
    assert snoozed["data"]["until"]
    assert snoozed["warnings"][0].startswith(f"{name} is due")
    assert (await agent.error("snooze", id=slug, until="soon " * 20_000))["code"] == "invalid_input"


@covers("recall", "session")
async def a_state_is_never_cut_but_its_extras_are(ctx, agent):
    monitors = "".join(f"- [Feed {n}](https://a.test/{n}): {'news ' * 20}\n" for n in range(600))
    body = f"## Active Monitors\n{monitors}\n## Findings\n{prose('Fact', 4000)}"
    questions = [f"Question {number} {'why ' * 20}?" for number in range(900)]
    titled = [NewArtifact(f"{number} {'title ' * 500}", "Text") for number in range(25)]
    create(ctx, body=body, artifacts=titled, open_questions=questions)
    (ctx.store.home / "context").mkdir(exist_ok=True)
    (ctx.store.home / "context" / "guide.md").write_text(prose("Rule"))

    resumed = await agent.whole("session", id="pricing", session_id="one")
    first = resumed["data"]["state"]
    assert resumed["data"]["distillation_guide"].strip() == prose("Rule").strip()
    assert first["frontmatter"]["open_questions"] == questions
    assert (len(first["monitors"]), len(first["artifacts"])) == (600, 25)
    assert sum(action.startswith("Poll") for action in resumed["next_actions"]) == 600
    pages = [await agent("recall", id="pricing", page=n + 1) for n in range(first["pages"])]
    assert "".join(page["distilled_state"] for page in pages) == body_of(ctx)


@covers("plan")
async def a_long_plan(ctx, agent):
    create(ctx)
    started = await agent("plan", action="init", id="pricing", name="export")
    steps = "".join(f"- [ ] Step {number} {'of many ' * 8}\n" for number in range(900))
    plan = f"# Current Step\nOne\n\n# Execution Plan\n- [>] One\n{steps}\n# Risks\n{prose('Risk')}"
    write_plan(ctx.store.home / started["path"], f"{plan}\n# Evidence\n")
    evidence = {"files": ["a.py"], "commands": ["make"], "result": "passed"}
    for arguments in ({}, {"action": "validate"}, {"action": "done", **evidence}):
        status = (await agent.whole("plan", id="pricing", **arguments))["data"]
        assert (len(status["steps"]), len(status["risks"])) == (901, 1500)
    assert status["done"] == 1
    for action in ("prompt", "list"):
        await agent("plan", action=action, id="pricing")
    assert len((await agent.whole("recall", id="pricing"))["data"]["plan"]["steps"]) == 901


@covers("chain_new", "chain_edit", "chain_inspect", "chain_run")
async def a_long_chain(ctx, agent):
    create(ctx)
    facts = [f"Fact {number} about prices {'and more ' * 8}." for number in range(700)]
    chain = {"id": "pricing", "chain": "study"}
    made = await agent.whole("chain_new", **chain, template="research", goal="Why?", facts=facts)
    assert made["data"]["graph"]["nodes"][0]["facts"] == facts
    operation = {"op": "set", "node": "investigate", "values": {"prompt": prose("Do")}}
    await agent("chain_edit", **chain, operations=[operation])
    step = await agent.whole("chain_run", **chain, action="start")
    assert step["data"]["prompt"] == chain_running.next_step(ctx, "pricing").data.prompt
    found = "".join(f"FACT: Found {fact} | source: a.md\n" for fact in facts)
    await agent("chain_run", **chain, action="submit", node="investigate", output=found)
    for action in ("show", "list", "last_run"):
        await agent("chain_inspect", **chain, action=action)
    known = await agent.whole("chain_inspect", **chain, action="known", about="prices")
    assert len(known["data"]["facts"]) == 1400

    workspace = str(ctx.store.home.parent / "work")
    await agent("chain_new", id="pricing", chain="site", goal="A page", workspace=workspace)
    await agent("chain_run", id="pricing", chain="site", action="start")
    drive(ctx, until="evaluate", create=f"--- FILE: page.md ---\n{prose('Row')}")
    diff = await agent.whole("chain_run", id="pricing", action="materialize", dry_run=True)
    assert diff["data"] == chain_running.write_files(ctx, "pricing", dry_run=True).data


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.__name__)
async def test_replies_keep_to_the_bound_and_lead_to_the_rest(ctx, home, scenario):
    async with stdio_agent(home) as plain:
        agent = Measured(plain.client)
        await scenario(ctx, agent)
    assert SCENARIOS[scenario] <= agent.called


async def test_every_tool_has_an_oversized_scenario(home):
    async with stdio_agent(home) as agent:
        offered = {tool.name for tool in (await agent.client.list_tools()).tools}
    assert offered == set().union(*SCENARIOS.values())


async def test_a_raised_limit_and_a_command_give_the_whole_list(ctx, home, cli):
    drop_notes(home, 150, "Text\n")
    async with stdio_agent(home) as agent:
        rows = await agent("list", limit=150)
    assert len(rows) == 150 and size(rows) > BOUND
    assert len(cli.json("ls")) == 150
    assert len(cli.data("brief")["changed"]) == 150


async def test_a_rest_that_cannot_be_kept_or_found_is_said(ctx, home):
    create(ctx, next_action="Go on. " * 9000)
    async with stdio_agent(home) as agent:
        for rest in ("rest_gone", "../endpoint.json"):
            assert (await agent.error("more", rest=rest))["code"] == "not_found"
        (home / ".run" / "remainders").rmdir()
        (home / ".run" / "remainders").write_text("in the way")
        reply = await agent.reply("list")
    assert reply["ok"] and "could not be kept" in reply["warnings"][-1]
    assert reply["warning_codes"] == ["cut", "incomplete"]
    assert len(reply["warnings"]) == 2


async def test_cut_warnings_keep_their_codes_and_the_rest_of_both_can_be_read(ctx, home):
    codes = ["unreadable", "stored_value", "duplicate_id"] * 100
    warnings = [Notice(code, f"{code} {'and so on ' * 20}") for code in codes]
    reply = json.loads(bounded_reply(ctx.store, Result([], warnings), Bound()).text)
    shown = len(reply["warnings"]) - 2
    assert 0 < shown < len(warnings)
    assert reply["warnings"][:shown] == warnings[:shown]
    assert reply["warning_codes"] == [*codes[:shown], "cut", "cut"]

    async with stdio_agent(home) as plain:
        whole = await Measured(plain.client).completed(reply)
    assert (whole["warnings"], whole["warning_codes"]) == (warnings, codes)


def test_one_huge_warning_is_shortened_and_keeps_its_code(ctx):
    warnings = [Notice("unreadable", "Long. " * 9000)]
    reply = json.loads(bounded_reply(ctx.store, Result([], warnings), Bound()).text)
    assert reply["warnings"][0].endswith(CUT_MARK)
    assert reply["warning_codes"] == ["unreadable", "cut"]


def test_a_page_says_by_its_code_that_there_is_more():
    whole = Result(["item " * 100] * 200, [Notice("unreadable", "One was skipped.")])
    assert envelope(window(whole, offset=0))["warning_codes"] == ["more", "unreadable"]
    assert envelope(remainder(whole.data, "rest_1", offset=0))["warning_codes"] == ["more"]


@given(st.text(alphabet='a"\n\x01🙂', max_size=400), st.integers(50, 500))
def test_a_cut_text_fits_and_is_the_start_of_the_whole(text, room):
    cutter = Cutter()
    fitted = cutter.fit(text * 3, room, "data")
    if not cutter.cuts:
        assert fitted == text * 3
        return
    assert size(fitted) <= room
    assert fitted == (text * 3)[: cutter.cuts[0].shown] + CUT_MARK
