import json

import pytest

from dossier_core.chains import edits
from dossier_core.chains.edits import Operation
from dossier_core.chains.storage import Chains
from dossier_core.service import chain_editing, chain_running
from tests.support import create, stdio_agent
from tests.tui.driver import running

ASKED = "Please build a [bold]shop for my prints"
APPLIED = {"speaker": "applied", "text": ""}


def you(text):
    return {"speaker": "you", "text": text}


def card(request):
    operation = {"op": "set_initialiser", "values": {"request": request}}
    return {"speaker": "copilot", "text": "", "operations": [operation]}


def build_card(request, name="Site"):
    action = {"kind": "build", "name": name, "request": request}
    return {"speaker": "copilot", "text": "", "action": action}


def emptied(ctx, tmp_path, records, *, ran=False, keys=("request",)):
    create(ctx)
    graph = chain_editing.new(ctx, "pricing", "site", "build", "As run", str(tmp_path)).data.graph
    if ran:
        chain_running.start(ctx, "pricing", "site")
    chains = Chains(ctx.store.locate("pricing"))
    chains.write("site", edits.simulate(graph, [Operation("set", values=dict.fromkeys(keys, ""))]))
    lines = [json.dumps(record) for record in records]
    chains.path("site", ".chat.jsonl").write_text("\n".join([*lines, "{torn"]))


def request(ctx):
    return chain_editing.show(ctx, "pricing").data.graph.initialiser.request


@pytest.mark.parametrize(
    ("records", "ran", "restored"),
    [
        ([you("Why is it red?"), you("Make Evaluate stricter"), you(ASKED)], False, ASKED),
        ([you(ASKED), card("One"), APPLIED, card("Never applied")], True, "One"),
        ([you(ASKED), build_card("A shop"), APPLIED, build_card("Another")], False, "A shop"),
        ([build_card("First try"), you("Smaller"), build_card("A shop"), APPLIED], True, "A shop"),
        ([build_card("Another", name="notes"), APPLIED], True, "As run"),
        ([you(ASKED), card("Never applied")], True, "As run"),
        ([you("A shop, then"), {"operations": 3, "text": 4}, card("A shop")], False, "A shop"),
    ],
)
def test_repair_restores_the_surest_request(ctx, tmp_path, records, ran, restored):
    emptied(ctx, tmp_path, records, ran=ran)
    chain_editing.repair(ctx, "pricing")
    assert request(ctx) == restored


def test_talk_about_the_chain_is_not_taken_for_its_request(ctx, cli, tmp_path):
    emptied(ctx, tmp_path, [you("Create a review after Plan"), you("write the files")])
    assert "say what the chain is to do" in cli("chain", "repair", "pricing", code=1).stderr
    cli("chain", "repair", "pricing", "--goal", "A shop")
    assert request(ctx) == "A shop"


def test_the_commands_offer_it_and_never_guess_a_workspace(ctx, cli, tmp_path):
    emptied(ctx, tmp_path, [you(ASKED)], keys=("request", "workspace"))
    offer = f'repair restores "{ASKED}" from the conversation'
    assert offer in cli("chain", "validate", "pricing", code=1).stderr
    assert offer in cli("chain", "run", "pricing", code=1).stderr
    assert ASKED in cli("chain", "repair", "pricing", "--dry-run").stdout
    assert "set workspace" in cli("chain", "repair", "pricing", code=1).stderr
    assert not request(ctx)
    cli("chain", "repair", "pricing", "--workspace", str(tmp_path))
    assert request(ctx) == ASKED
    assert "nothing to repair" in cli("chain", "repair", "pricing").stdout


async def test_the_tool_restores_it(ctx, home, tmp_path):
    emptied(ctx, tmp_path, [you(ASKED)])
    async with stdio_agent(home) as agent:
        await agent("chain_edit", id="pricing", operations=[{"op": "repair"}])
    assert request(ctx) == ASKED


async def test_the_app_asks_first_and_can_undo(ctx, home, tmp_path):
    emptied(ctx, tmp_path, [you(ASKED)])
    async with running(home) as ui:
        await ui.press("enter", "C")
        await ui.sees("repair restores")
        await ui.press("F")
        await ui.sees("Restore this request from the conversation?", ASKED)
        assert not request(ctx)
        await ui.type(" too", "ctrl+s")
        await ui.sees("Repaired the chain")
        assert request(ctx) == f"{ASKED} too"
        await ui.press("u")
        await ui.sees("repair restores")
