import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from dossier_core.claude.lengths import units
from dossier_core.model.notices import code_of
from dossier_core.service import sessions
from dossier_core.service.people import asks, persons
from dossier_core.store import rows
from tests.support import (
    BODY,
    NOW,
    append,
    body_of,
    create,
    hand_edit,
    opened,
    refused,
    stdio_agent,
)

ME = "Sam Okafor"


@pytest.fixture
def clock():
    return [NOW]


@pytest.fixture
def ctx(home, clock):
    context = opened(home, lambda: clock[0])
    config = home / "config.yaml"
    config.write_text(f"{config.read_text()}\nme: {ME}\n")
    create(context, lead="Maya Chen")
    yield context
    context.store.catalog.close()


@pytest.fixture
def file(home, ctx):
    return home / "pricing" / "dossier.md"


def listed(ctx, **filters):
    return asks.list_asks(ctx, **filters).data


def saved_on(path, moment):
    os.utime(path, (moment.timestamp(), moment.timestamp()))


@pytest.mark.parametrize("topic", ["pricing", ""])
def test_an_ask_goes_through_its_states_and_each_change_can_be_undone(ctx, clock, topic):
    added = asks.add_ask(ctx, "Model", giver="maya", topic=topic, due="tue", raised=False).data
    assert (added.giver, added.taker, added.state) == ("Maya Chen", ME, "unraised")
    assert (added.topic or added.page) == (topic or "Maya Chen")
    clock[0] += timedelta(days=1)
    asks.set_state(ctx, added.id, "promised", promised="2027-01-09")
    done = asks.set_state(ctx, added.id, "done").data
    assert (done.due, done.promised) == ("2026-12-29", "2027-01-09")
    assert done.raised == done.closed == "2026-12-26"
    assert listed(ctx) == []
    assert asks.undo_change(ctx, done).data.state == "promised"
    with refused("concurrent_edit"):
        asks.undo_change(ctx, added)
    second = asks.add_ask(ctx, "Model", giver="maya", topic=topic, due="tue").data
    assert second.id != added.id
    asks.undo_change(ctx, second)
    assert [row.id for row in listed(ctx, closed=True)] == [added.id]


def test_hand_typed_names_are_resolved_and_a_strangers_mention_is_only_a_checkbox(ctx):
    persons.add_person(ctx, "Wen Li", aliases=["Wendy"])
    typed = [
        "- [ ] @Maya Chen one",
        "- [ ] @MayaChen two",
        "- [ ] three (from: me; to: [[Wendy]])",
        "- [ ] four (from: Lena (Legal))",
        "- [ ] ping @oncall and @wen",
        "- [ ] @nobody six",
    ]
    append(ctx, "\n".join(typed))
    assert [(row.text, row.giver, row.taker) for row in listed(ctx)] == [
        ("one", "Maya Chen", ME),
        ("two", "Maya Chen", ME),
        ("three", ME, "Wen Li"),
        ("four", "Lena (Legal)", ME),
        ("ping @oncall and @wen", "Wen Li", ME),
    ]
    assert [row.text for row in listed(ctx, person="lena")] == ["four"]
    assert asks.understand_ask(ctx, "deck from wendy").data.giver == "Wen Li"


def test_a_change_rewrites_one_line_of_a_windows_file(ctx, file):
    append(ctx, "* [ ] Same (FROM: maya)\n* [ ] Same (FROM: maya)\n* [ ] milk")
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    before = file.read_bytes().partition(b"# Pricing")[2]
    asks.set_state(ctx, listed(ctx)[1].id, "dropped")
    asks.tick(ctx, "pricing", "* [ ] milk")
    assert file.read_bytes().partition(b"# Pricing")[2] == before.replace(
        b"[ ] Same (FROM: maya)\r\n* [ ] milk",
        b"[-] Same (FROM: maya; closed: 2026-12-25)\r\n* [x] milk",
    )
    with refused("concurrent_edit"):
        asks.tick(ctx, "pricing", "* [ ] milk")


def test_history_dates_what_was_raised_and_ticked_by_hand(ctx, clock, file):
    append(ctx, "- [ ] @Maya deck\n- [ ] @Maya model")
    hand_edit(file, "[ ] @Maya deck", "[x] @Maya deck")
    saved_on(file, NOW + timedelta(days=2))
    clock[0] += timedelta(days=9)
    assert listed(ctx, closed=True)[1].closed == "2026-12-27"
    append(ctx, "- Later.")
    model, deck = listed(ctx, closed=True)
    assert (model.raised, deck.closed) == ("2026-12-25", "2026-12-27")


def test_a_tick_by_hand_on_a_page_keeps_its_day_when_the_page_changes(ctx):
    asks.add_ask(ctx, "Deck", giver="maya")
    path = persons.page_of(ctx, "Maya Chen").path
    hand_edit(path, "[ ]", "[x]")
    saved_on(path, NOW)
    assert listed(ctx, closed=True)[0].closed == "2026-12-25"
    hand_edit(path, "## Asks", "More.\n\n## Asks")
    saved_on(path, NOW + timedelta(days=7))
    assert listed(ctx, closed=True)[0].closed == "2026-12-25"


def test_a_new_process_lists_asks_without_reading_topics(ctx, home, monkeypatch):
    asks.add_ask(ctx, "Deck", giver="maya", topic="pricing")
    expected = listed(ctx)
    monkeypatch.setattr("dossier_core.store.catalog.read_row", None)
    assert listed(opened(home)) == expected
    assert next(iter(rows.load_rows(ctx.store.cache)))[0].asks[0].text == "Deck"


def test_asks_closed_at_once_are_all_closed(ctx, home):
    ids = [asks.add_ask(ctx, f"N{n}", giver="maya", topic="pricing").data.id for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda each: asks.set_state(opened(home), each, "done"), ids))
    assert [row.state for row in listed(ctx, closed=True)] == ["done"] * 6


def test_someone_new_gets_a_page_and_a_close_name_a_warning(ctx):
    added = asks.add_ask(ctx, "Deck", giver="Maya Chem", topic="pricing")
    assert list(map(code_of, added.warnings)) == ["similar_name"]
    assert persons.page_of(ctx, "Maya Chem")


@pytest.mark.parametrize(
    "given",
    [
        {"text": " ", "giver": "maya"},
        {"text": "x", "giver": "me"},
        {"text": "x", "giver": "maya", "due": "soon"},
        {"text": "x" * 3000, "giver": "maya"},
    ],
)
def test_a_bad_ask_writes_nothing(ctx, given):
    with refused("invalid_input"):
        asks.add_ask(ctx, topic="pricing", **given)
    assert body_of(ctx) == BODY


def test_the_commands(ctx, cli, file):
    row = cli.data("ask", "add", "Model", "--from", "maya", "--topic", "pricing", "--unraised")
    assert (row["from"], row["to"], row["state"]) == ("Maya Chen", ME, "unraised")
    steps = [["raise"], ["promise", "2099-01-09"], ["done"], ["reopen"], ["drop"]]
    states = [cli.data("ask", verb, row["id"], *rest)["state"] for verb, *rest in steps]
    assert states == ["raised", "promised", "done", "promised", "dropped"]
    assert "No asks" in cli("ask", "ls").stdout
    assert "01/09/99  pricing  Model" in cli("ask", "ls", "--all", "--person", "maya").stdout
    assert "Say who" in cli("ask", "add", "Model", code=1).stderr
    assert "not_found" in cli("ask", "done", "nothing", code=1).stderr
    hand_edit(file, "status:", "private: true\nstatus:")
    hidden = cli("ask", "ls", "--all")
    assert "Model" not in hidden.stdout and "private" in hidden.stderr
    assert cli.data("ask", "ls", "--all", "--topic", "pricing")[0]["private"]


async def test_the_tool_and_a_private_topic(ctx, home, file):
    hand_edit(file, "status:", "private: true\nstatus:")
    async with stdio_agent(home, CLAUDE_CODE_SESSION_ID="s1") as agent:
        added = await agent("ask", action="add", text="Pay", topic="pricing", **{"from": "maya"})
        assert added["state"] == "unraised"
        unbound = await agent.reply("ask")
        assert unbound["data"] == [] and "private_left_out" in unbound["warning_codes"]
        assert await agent("ask", topic="pricing") == [added]
        assert (await agent("session", id="pricing"))["asks"] == [added]
        assert await agent("ask") == [added]
        for bad in ({"action": "promise"}, {"action": "done", "due": "tue"}):
            assert (await agent.error("ask", id=added["id"], **bad))["code"] == "invalid_input"
        assert (await agent("ask", action="done", id=added["id"]))["state"] == "done"
        assert (await agent("session"))["asks"] == []


@pytest.mark.parametrize("number", [1, 300])
def test_a_compacted_session_gets_its_open_asks_within_the_hooks_size(ctx, cli, number):
    append(ctx, "\n".join(f"- [ ] @Maya {n} {'🙂' * 90}" for n in range(number)))
    append(ctx, "- [ ] Soonest (from: maya; due: 2027-01-01)\n- [x] @Maya over")
    sessions.resume(ctx._replace(session_id="s1", actor="agent"), "pricing")
    payload = json.dumps({"session_id": "s1", "source": "compact"})
    told = cli("hook", "session-start", stdin=payload).stdout
    assert units(told) <= 10_000
    assert f"Open ask {listed(ctx)[0].id}: Soonest (from Maya Chen to {ME}" in told
    shown = told.count("Open ask ")
    assert shown == number + 1 or f"{number + 1 - shown} more open asks" in told
