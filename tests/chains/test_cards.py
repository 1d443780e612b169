import json

import pytest

from dossier_core.chains import arrivals
from dossier_core.chains.edits import Operation
from dossier_core.chains.storage import Chains
from dossier_core.claude import copilot, headless
from dossier_core.claude.proposals import read_reply
from dossier_core.model.errors import DossierError
from dossier_core.service import chain_editing, chain_reports
from dossier_core.service import chain_running as running
from dossier_core.service.facade import DossierService
from tests.chains.test_runs import FAIL, WRITTEN, begin, drive
from tests.made_up_secrets import github_token
from tests.service.test_screening import holders
from tests.support import create, tree


def block(**fields):
    return f"Here.\n```json\n{json.dumps(fields)}\n```"


@pytest.fixture
def work(ctx, tmp_path):
    create(ctx)
    folder = tmp_path / "work"
    folder.mkdir()
    return folder


@pytest.fixture
async def propose(ctx, monkeypatch):
    """Asks a copilot whose model replies with these fields, and answers the card."""
    service = DossierService(ctx)

    async def ask(chain="site", question="please", **fields):
        async def reply(*_args, **_options):
            return headless.Answer(block(**fields) if fields else "I see.", cost_usd=0)

        monkeypatch.setattr(headless, "ask", reply)
        await copilot.ask(service, "pricing", chain, question)
        return copilot.action_card(ctx, "pricing", chain)

    yield ask
    await service.close()


def apply(ctx, card, chain="site"):
    return copilot.apply_action(ctx, "pricing", chain, card)


def chains(ctx):
    return Chains(ctx.store.locate("pricing"))


async def test_a_chain_is_built_only_when_applied_and_keeps_its_conversation(ctx, work, propose):
    card = await propose(
        "",
        "A shop, please",
        action="build",
        template="build",
        request="A shop",
        workspace=str(work),
    )
    assert f"Reads and writes: {work}" in card.lines
    assert chains(ctx).names() == []
    assert apply(ctx, card, "").built == "build"
    assert chains(ctx).graph("build").initialiser.request == "A shop"
    turns = copilot.conversation(ctx, "pricing", "build")
    assert [turn.text for turn in turns] == ["A shop, please", "Here.", "Built the chain build."]
    with pytest.raises(DossierError, match="no proposal"):
        apply(ctx, card, "build")


async def test_a_second_chain_takes_a_free_name_and_only_its_own_request(ctx, work, propose):
    begin(ctx, work)
    before = chains(ctx).graph("site")
    await propose(question="about the first")
    card = await propose(
        question="now ask why", action="build", template="research", name="site", request="Why?"
    )
    assert apply(ctx, card).built == "site-2"
    assert chains(ctx).graph("site") == before
    assert copilot.conversation(ctx, "pricing", "site-2")[0].text == "now ask why"


async def test_a_site_about_a_person_gets_a_review_whatever_the_model_chose(ctx, work, propose):
    card = await propose(
        "", action="build", template="build", request="My portfolio", workspace=str(work)
    )
    assert "about a person" in card.notes[0]
    apply(ctx, card, "")
    assert chains(ctx).graph("build").after("investigate") == ["review"]


async def test_a_missing_review_is_proposed_once(ctx, work, propose):
    chain_editing.new(ctx, "pricing", "site", "build", "My portfolio", str(work))
    await propose()
    await propose()
    turns = copilot.conversation(ctx, "pricing", "site")
    assert copilot.open_card(turns) == [Operation("insert", type="review", after="investigate")]
    assert sum(bool(turn.operations) for turn in turns) == 1
    assert "about a person" in (await propose(action="run")).notes[0]


async def test_a_build_card_shows_all_that_the_model_put_in_and_masks_secrets(
    ctx, home, work, propose
):
    token = github_token()
    context = {"op": "add_context", "node": "doc", "values": {"file": "~/notes.md"}}
    card = await propose(
        "",
        action="build",
        template="research",
        request=f"Why is {token} refused?",
        facts=["Born in 1990"],
        operations=[context],
    )
    shown = "\n".join(card.lines)
    for text in ("from the start: Born in 1990", "~/notes.md", "the web: Investigate"):
        assert text in shown
    apply(ctx, card, "")
    assert not holders(home, token)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"action": "build", "template": "shop", "request": "A"}, "portfolio"),
        ({"action": "build", "template": "build", "request": "A"}, "which folder"),
        ({"action": "build", "template": "research"}, "request is empty"),
        ({"action": "build", "template": "build", "workspace": "~no one/a"}, "home folder"),
        ({"action": "build", "template": "build", "workspace": "a\0"}, "not a folder's path"),
        ({"action": "run"}, "no chain yet"),
        ({"action": "write"}, "no chain yet"),
        ({"action": "run", "operations": [{"op": "repair"}]}, "one thing at a time"),
    ],
)
async def test_a_card_that_cannot_act_says_why(ctx, work, propose, fields, reason):
    card = await propose("", **fields)
    assert reason in card.refusal
    with pytest.raises(DossierError, match=reason):
        apply(ctx, card, "")
    assert chains(ctx).names() == []


@pytest.mark.parametrize("action", ["approve", "review", "reject", "run", "retry", "write"])
async def test_no_reply_answers_a_review_or_passes_it(ctx, work, propose, action):
    begin(ctx, work, "build", Operation("insert", type="review", before="materialize"))
    drive(ctx)
    events = chains(ctx).run("").events
    card = await propose(action=action, decision="approve", afresh=True)
    assert "review" in card.refusal
    with pytest.raises(DossierError):
        apply(ctx, card._replace(refusal=""))
    assert chains(ctx).run("").events == events
    assert tree(work) == {}


async def test_a_run_starts_only_on_the_graph_that_its_card_showed(ctx, work, propose):
    chain_editing.new(ctx, "pricing", "site", "build", "A page", str(work))
    card = await propose(action="run")
    chain_editing.edit(ctx, "pricing", "site", [Operation("set", "plan", values={"prompt": "Be"})])
    with pytest.raises(DossierError, match="Check it again"):
        apply(ctx, card)
    assert chains(ctx).run_ids() == []
    assert apply(ctx, copilot.action_card(ctx, "pricing", "site")).run.node == "investigate"


async def test_a_failed_run_is_summarised_and_retried_from_its_node(ctx, work, propose):
    run_id = begin(ctx, work).run_id
    drive(ctx, evaluate=FAIL)
    summary = apply(ctx, await propose(action="summarize")).text
    for text in ("failed at Evaluate", "title is missing", "not written: index.html", "Prices"):
        assert text in summary
    assert "have passed" in (await propose(action="write")).refusal
    card = await propose(action="retry")
    assert chain_reports.report(ctx, "pricing").data.run.state == "failed"
    run = apply(ctx, card).run
    assert (run.run_id, run.state, run.node) == (run_id, "step", "evaluate")
    drive(ctx)
    assert "nothing to retry" in (await propose(action="retry")).refusal


async def test_the_last_passed_files_are_shown_and_then_written(ctx, work, propose):
    begin(ctx, work)
    drive(ctx)
    assert "has these files already" in (await propose(action="write")).refusal
    running.start(ctx, "pricing")
    (work / "index.html").unlink()
    card = await propose(action="write")
    assert {f"Into: {work}", "index.html: new", "css/site.css: unchanged"} < set(card.lines)
    assert "+<h1>New</h1>" in card.diff and "later run" in card.notes[0]
    assert not (work / "index.html").exists()
    apply(ctx, card)
    assert tree(work) == WRITTEN


async def test_writing_keeps_the_refusals_of_materialize(ctx, work, propose, tmp_path):
    run_id = begin(ctx, work).run_id
    drive(ctx)
    page = work / "index.html"
    page.unlink()
    card = await propose(action="write")
    page.write_text("mine\n")
    with pytest.raises(DossierError, match="changed since the run began"):
        apply(ctx, card)
    assert page.read_text() == "mine\n"

    page.unlink()
    page.symlink_to(tmp_path / "outside.html")
    assert "outside the workspace" in (await propose(action="write")).refusal

    page.unlink()
    arrivals.mark(chains(ctx).run_path(run_id))
    with pytest.raises(DossierError, match="another machine"):
        apply(ctx, await propose(action="write"))
    assert not page.exists()


@pytest.mark.parametrize(
    "fields", [{"action": {"kind": "run"}}, {"action": "build", "facts": "one"}, {"operations": 3}]
)
def test_a_malformed_proposal_is_said_to_be_so(fields):
    reply = read_reply(block(**fields))
    assert "could not be read" in reply.text
    assert not reply.action and not reply.operations


def test_a_proposal_is_found_in_any_order_of_keys_and_after_other_code():
    other = '```json\n{"a": 1}\n```\n'
    reply = read_reply(other + block(template="build", action="Build", workspace=None))
    assert (reply.action.kind, reply.action.template) == ("build", "build")
    assert reply.text == f"{other}Here."


async def test_a_preference_is_kept_by_its_key_and_outlasts_the_conversation(
    ctx, home, work, propose
):
    token = github_token()
    card = await propose("", action="remember", goal=f"Ship {token}", preference="No animation")
    assert "Preference: No animation" in card.lines
    assert not (home / "pricing/chains/memory.md").exists()
    apply(ctx, card, "")
    assert not holders(home, token)
    again = await propose("", action="remember", preference="no animation")
    assert again.refusal == "That is remembered already."
    assert (await propose("", action="remember")).refusal

    begin(ctx, work)
    assert copilot.conversation(ctx, "pricing", "site") == []
    assert "- Preference: No animation" in copilot._prompt(ctx, "pricing", "site", "Why?")
