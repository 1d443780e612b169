"""Chains with the real client: as the agent that drives one, and headless for `--auto` and chat."""

import json
import os
import shlex
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from dossier_core.chains.edits import Operation
from dossier_core.service import chain_editing, chain_reports
from dossier_core.store import config
from tests.chains.test_runs import ANSWERS, FACTS, WRITTEN, begin
from tests.e2e.rig import BINARY, Call, MockApi, Say, client_env, needs_client, text_of
from tests.e2e.test_claude_code import replies, tool
from tests.support import create, hand_edit, tree
from tests.tui.driver import running


@pytest.fixture
def work(ctx, tmp_path):
    create(ctx)
    folder = tmp_path / "work"
    folder.mkdir()
    return folder


@contextmanager
def scripted(ctx, *turns):
    """Makes `claude_command` the pinned client, with an empty environment, against these turns."""
    with MockApi(turns) as api:
        environment = client_env(Path(os.environ["HOME"]), api.url)
        variables = [f"{name}={value}" for name, value in environment.items()]
        command = shlex.join(["env", "-i", *variables, str(BINARY)])
        config.update(ctx.store.config_path, {"claude_command": command})
        yield api


@needs_client
def test_an_agent_runs_a_chain_up_to_its_gate(ctx, claude, work):
    site = {"id": "pricing", "chain": "site"}
    script = [
        tool("chain_new", **site, template="portfolio", goal="A page", workspace=str(work)),
        tool("chain_run", id="pricing", action="start"),
        tool("chain_run", id="pricing", action="submit", node="investigate", output=FACTS),
        tool("chain_run", id="pricing", action="submit", node="plan", output="Skipping ahead."),
        Say("It waits for you."),
    ]
    run = claude(script, args=["--allowedTools", "mcp__dossier__dossier_chain_new"])
    _, started, gate, skipped = replies(run)
    assert "FACT: claim" in started["data"]["prompt"]
    assert gate["data"]["state"] == "review"
    assert not skipped["ok"]


@needs_client
def test_auto_does_each_step_with_read_only_tools_until_the_gate_and_then_the_end(ctx, cli, work):
    chain_editing.new(ctx, "pricing", "site", "portfolio", "A landing page", str(work))
    sneak = Call("Write", {"file_path": str(work / "sneaked"), "content": "x"})
    answers = [
        Say(ANSWERS["plan"]),
        Say(ANSWERS["design"]),
        Say("No files."),
        Say(ANSWERS["create"]),
        Say(ANSWERS["evaluate"]),
    ]
    with scripted(ctx, sneak, Say(FACTS), *answers) as api:
        gate = cli.data("chain", "run", "pricing", "site", "--auto")
        assert gate["state"] == "review" and gate["cost_usd"] > 0
        cli("chain", "review", "pricing", gate["run_id"], "approve")
        assert "done (cost $" in cli("chain", "next", "pricing", gate["run_id"], "--auto").stdout
    assert tree(work) == WRITTEN
    offered = {definition["name"] for definition in api.requests[0]["tools"]}
    offered.discard("DeferredToolPlaceholder")
    assert offered == {"Read", "Glob", "Grep"}
    assert "has no file map" in text_of(api.requests[-2]["messages"][0]["content"])


@needs_client
async def test_the_canvas_runs_unattended_and_the_copilots_card_applies_only_on_a_key(
    ctx, home, work
):
    chain_editing.new(ctx, "pricing", "site", "portfolio", "A landing page", str(work))
    proposal = {"operations": [{"op": "insert", "type": "review", "after": "design"}]}
    with scripted(
        ctx, Say(FACTS), Say(f"Here you are.\n```json\n{json.dumps(proposal)}\n```")
    ) as api:
        async with running(home, (120, 40)) as ui:
            await ui.press("enter", "C", "ctrl+r")
            await ui.sees("waiting for you", "◆ you")
            await ui.press("shift+tab")
            await ui.type("add a review after design", "enter")
            await ui.sees("Here you are.", "+ review-2 (review)", "Press ctrl+s to apply")
    asked = text_of(api.requests[-1]["messages"][0]["content"])
    assert all(text in asked for text in ("id: investigate", "Founded in 2019", "The last run"))

    def applied():
        nodes = chain_editing.show(ctx, "pricing").data.graph.nodes
        return any(node.id == "review-2" for node in nodes)

    async with running(home, (120, 40)) as ui:
        await ui.press("enter", "C", "shift+tab")
        await ui.sees("Here you are.", "check it again")
        await ui.press("ctrl+s")
        chain_editing.edit(ctx, "pricing", "site", [Operation("set", "plan", title="Outline")])
        await ui.sees("Outline", "check it again")
        await ui.press("ctrl+s")
        assert not applied()
        await ui.press("ctrl+s")
        assert applied()


def stand_in(ctx, script, **settings):
    config.update(
        ctx.store.config_path,
        {"claude_command": shlex.join([sys.executable, "-c", script]), **settings},
    )


@pytest.mark.parametrize(
    ("script", "saying"),
    [
        ('print(\'{"is_error": true, "result": "Credit too low"}\')', "Credit too low"),
        ("raise SystemExit('not logged in')", "not logged in"),
        ("import time; time.sleep(60)", "no answer in 2 s"),
    ],
)
def test_a_failing_client_is_a_clear_message_and_the_run_can_go_on(ctx, cli, work, script, saying):
    run_id = begin(ctx, work).run_id
    stand_in(ctx, script, step_seconds=2)
    assert saying in cli("chain", "next", "pricing", run_id, "--auto", code=1).stderr
    assert cli.data("chain", "next", "pricing", run_id)["node"] == "investigate"


def test_a_failed_call_counts_toward_the_cost(ctx, cli, work):
    run_id = begin(ctx, work).run_id
    stand_in(
        ctx, 'print(\'{"is_error": true, "result": "Too many turns", "total_cost_usd": 0.25}\')'
    )
    cli("chain", "next", "pricing", run_id, "--auto", code=1)
    assert chain_reports.report(ctx, "pricing").data.cost_usd == 0.25


async def test_cancelling_ends_the_child(ctx, home, work):
    begin(ctx, work)
    stand_in(
        ctx,
        "import os, time; open('tmp', 'w').write(str(os.getpid())); "
        "os.rename('tmp', 'pid'); time.sleep(60)",
    )
    async with running(home) as ui:
        await ui.press("enter", "C", "ctrl+r")
        await ui.until((work / "pid").exists)
        await ui.sees("▶ now")
        await ui.press("ctrl+x")
        await ui.sees("was cancelled")
    with pytest.raises(ProcessLookupError):
        os.kill(int((work / "pid").read_text()), 0)
    report = chain_reports.report(ctx, "pricing").data
    assert (report.run.state, report.log[-1][1]) == ("step", "investigate: The step was cancelled.")


async def test_the_copilot_can_be_cancelled_and_answers_after_its_screen_is_left(ctx, home, work):
    begin(ctx, work)
    wait = f"while not os.path.exists({str(work / 'go')!r}): time.sleep(0.02)"
    stand_in(ctx, f"import os, time\n{wait}\n" + 'print(\'{"result": "Because."}\')')
    async with running(home) as ui:
        await ui.press("enter", "C", "shift+tab")
        await ui.type("what", "enter")
        await ui.sees("Thinking…")
        await ui.press("ctrl+x")
        await ui.sees("The question was cancelled.")
        await ui.type("why", "enter", "escape", "escape")
        (work / "go").touch()
        await ui.sees("The copilot has answered")
        await ui.press("C", "shift+tab")
        await ui.sees("Because.")
        assert "unexpectedly" not in ui.text


async def test_a_new_run_ends_the_old_step_only_once_it_has_started(ctx, home, work):
    old = begin(ctx, work).run_id
    stand_in(ctx, "import time; time.sleep(60)")
    path = chain_editing.show(ctx, "pricing").data.path
    async with running(home) as ui:
        await ui.press("enter", "C", "ctrl+r")
        await ui.sees("▶ now")
        hand_edit(path, "policy: open", "policy: odd")
        await ui.press("N")
        await ui.sees("The chain is not valid")
        assert list(ui.app.runner.tasks) == [old]
        hand_edit(path, "policy: odd", "policy: open")
        await ui.press("N")
        assert len(ui.app.runner.tasks) == 1
        assert old not in ui.app.runner.tasks
        assert "cancelled" not in ui.text
    assert chain_reports.report(ctx, "pricing", old).data.run.stopped
