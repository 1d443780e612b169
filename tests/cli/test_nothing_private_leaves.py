"""What is private is absent from everything that is meant for other people."""

import json

import pytest

from dossier_core.service.people import asks, capturing, recap
from dossier_core.service.people.privacy import set_private
from tests.support import append, create, stdio_agent

MARK = "zanzibar"
OPEN = "Seats are agreed"
CONTRACT = "## Delegation\n- Objective: Settle {}\n"


@pytest.fixture(autouse=True)
def marked_store(ctx):
    """Every word of the private topic is marked, its name and slug included."""
    create(ctx, body="# Pricing\n\n" + CONTRACT.format("the seats"), lead="Maya Chen")
    append(ctx, f"- [{ctx.store.today()}] {OPEN}", "Decisions")
    for name, status in ((MARK, "blocked"), (f"{MARK} exit", "resolved")):
        topic = create(
            ctx,
            name,
            f"# {name}\n\n## Situation\nA {MARK} raise.\n\n" + CONTRACT.format(MARK),
            lead="Maya Chen",
            next_action=f"Offer {MARK}",
            open_questions=[f"How much {MARK}?"],
            importance="high",
            due_date="2020-01-01",
            status=status,
        )
        append(ctx, f"- [{ctx.store.today()}] Chose {MARK}", "Decisions", topic.slug)
        for giver, taker in (("Maya Chen", "me"), ("me", "Maya Chen")):
            asks.add_ask(ctx, f"Send {MARK}", giver=giver, taker=taker, topic=topic.slug)
        done = asks.add_ask(ctx, f"Sign {MARK}", giver="Maya Chen", taker="me", topic=topic.slug)
        asks.set_state(ctx, done.data.id, "done")
        set_private(ctx, topic.slug, True)
    for place in ({}, {"topic": "pricing"}, {"person": "maya"}):
        capturing.capture(ctx, f"Her pay is {MARK}", private=True, **place)


@pytest.mark.parametrize("as_json", [[], ["--json"]])
@pytest.mark.parametrize(
    "command",
    [
        ["brief", "--lead", "maya"],
        ["brief"],
        ["digest"],
        ["export", "pricing"],
        ["export", "pricing", "--format", "html"],
        ["delegate", "pricing"],
    ],
    ids=" ".join,
)
def test_a_command_prints_nothing_private(cli, command, as_json):
    done = cli(*command, *as_json)
    assert OPEN in done.stdout
    assert MARK not in (done.stdout + done.stderr).lower()


@pytest.mark.parametrize("command", [["brief", "--lead", "maya"], ["digest"]], ids=" ".join)
def test_a_command_says_that_something_was_left_out(cli, command):
    assert "private" in cli(*command).stderr


@pytest.mark.parametrize("command", ["export", "delegate"])
def test_a_private_topic_is_not_handed_over(cli, command):
    done = cli(command, MARK, code=1)
    assert done.stdout == ""
    assert "private" in done.stderr


def test_a_recap_holds_nothing_private(ctx):
    markdown = recap.recap(ctx, "maya").data.markdown
    assert OPEN in markdown
    assert MARK not in markdown.lower()


async def test_an_agent_is_given_nothing_private_to_pass_on(home):
    async with stdio_agent(home) as agent:
        given = [
            json.dumps(await agent.reply("brief", lead="maya")),
            json.dumps(await agent.reply("brief")),
            json.dumps(await agent.reply("delegate", id="pricing")),
            str(await agent.client.get_prompt("brief", {"lead": "maya"})),
        ]
        assert not (await agent.reply("delegate", id=MARK))["ok"]
    for text in given:
        assert OPEN in text
        assert MARK not in text.lower()
