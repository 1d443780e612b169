import itertools
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from dossier_core.chains.edits import Operation
from dossier_core.chains.storage import Chains
from dossier_core.model.errors import DossierError
from dossier_core.service import chain_editing, chain_reports, doctor
from dossier_core.service import chain_running as running
from dossier_core.service.searching import search
from tests.support import body_of, create, opened, refused, state, stdio_agent, tree
from tests.survival.faults import DIED, DONE, with_fault

FACTS = "FACT: Founded in 2019 | source: https://a.test | confidence: high\nFACT: Won an award | source: cv.md\nGAP: Prices"
FILES = "Here.\n--- FILE: index.html ---\n<h1>New</h1>\n\n--- FILE: css/site.css ---\n```css\nh1 {}\n```\n"
WRITTEN = {"index.html": b"<h1>New</h1>\n", "css/site.css": b"h1 {}\n"}
ANSWERS = {
    "investigate": FACTS,
    "plan": "A page.",
    "design": "One column.",
    "create": FILES,
    "evaluate": "VERDICT: PASS",
}
FAIL = "VERDICT: FAIL\n- The title is missing."


@pytest.fixture
def work(ctx, tmp_path):
    create(ctx)
    (folder := tmp_path / "work").mkdir()
    (folder / "index.html").write_text("old page\n")
    return folder


def begin(ctx, work, template="build", *operations):
    chain_editing.new(ctx, "pricing", "site", template, "A landing page", str(work))
    chain_editing.edit(ctx, "pricing", "site", operations)
    return running.start(ctx, "pricing").data


def drive(ctx, until=None, **answers):
    step = running.next_step(ctx, "pricing").data
    while step.state == "step" and step.node != until:
        step = running.submit(ctx, "pricing", "", step.node, (ANSWERS | answers)[step.type]).data
    return step


def test_build_reaches_the_disk_through_the_command_line_with_one_repair(ctx, cli, work):
    cli(
        "chain",
        "new",
        "pricing",
        "site",
        "--template",
        "build",
        "--goal",
        "A page",
        "--workspace",
        work,
    )
    run = cli.data("chain", "run", "pricing", "site")["run_id"]
    verdicts, prompts = iter([FAIL, "VERDICT: PASS"]), []
    while (step := cli.data("chain", "next", "pricing", run))["state"] == "step":
        prompts.append(step["prompt"])
        answer = next(verdicts) if step["type"] == "evaluate" else ANSWERS[step["type"]]
        cli("chain", "submit", "pricing", run, step["node"], "--from-file", "-", stdin=answer)
    assert (step["state"], len(prompts), tree(work)) == ("done", 7, WRITTEN)
    assert (
        "<h1>New" in prompts[4]
        and "The title is missing" in prompts[5]
        and "Founded in 2019" in prompts[1]
    )
    assert (
        body_of(ctx).count("Chain site finished") == 1
        and search(ctx, '"old page"').data[0].citation
    )
    assert "materialize: wrote index.html" in cli("chain", "show", "pricing", run).stdout
    cli("doctor")


async def test_build_reaches_the_disk_through_mcp_but_not_past_a_gate(ctx, home, work, cli):
    async with stdio_agent(home, cwd=work) as agent:
        await agent("chain_new", id="pricing", chain="site", goal="A page", workspace=".")
        context = {"op": "add_context", "node": "design", "values": {"file": "index.html"}}
        await agent(
            "chain_edit",
            id="pricing",
            operations=[{"op": "insert", "type": "review", "before": "materialize"}, context],
        )
        step = await agent("chain_run", id="pricing", action="start")
        while step["state"] == "step":
            assert ("old page" in step["prompt"]) == (step["node"] == "design")
            step = await agent(
                "chain_run",
                id="pricing",
                action="submit",
                node=step["node"],
                output=ANSWERS[step["type"]],
            )
        for attempt in (
            {"action": "submit", "node": "review", "output": "ok"},
            {"action": "materialize"},
            {"action": "retry"},
        ):
            assert not (await agent.reply("chain_run", id="pricing", **attempt))["ok"]
        for action in ("stop", "retry"):
            step = await agent("chain_run", id="pricing", action=action)
        assert step["state"] == "review" and "-old page" in await agent(
            "chain_run", id="pricing", action="materialize", dry_run=True
        )
        cli("chain", "review", "pricing", step["run_id"], "approve")
        assert (await agent("chain_inspect", id="pricing", action="last_run"))["run"][
            "state"
        ] == "done"
        assert (await agent("chain_inspect", id="pricing", action="known", about="awards"))[
            "facts"
        ][0]["approval"] == "approved"
    assert tree(work) == WRITTEN


def test_repairs_are_capped_and_a_retry_goes_on_from_there(ctx, work):
    begin(ctx, work)
    step = drive(ctx, evaluate=FAIL)
    creates = [
        text
        for _, text in chain_reports.report(ctx, "pricing").data.log
        if text.startswith("create")
    ]
    assert (step.state, step.node, len(creates), tree(work)) == (
        "failed",
        "evaluate",
        3,
        {"index.html": b"old page\n"},
    )
    running.retry(ctx, "pricing")
    assert (
        drive(ctx, evaluate="VERDICT: PASS\n--- FILE: index.html ---\nnot this").state == "done"
        and tree(work) == WRITTEN
    )


def test_output_without_a_map_is_refused_and_an_altered_artifact_is_never_written(ctx, work):
    begin(ctx, work)
    drive(ctx, "create")
    with refused("invalid_input", "no file map"):
        running.submit(ctx, "pricing", "", "create", "I made the files.")
    drive(ctx, "evaluate")
    path = state(ctx).artifacts[-1].path
    path.write_text(path.read_text().replace("New", "Bad"))
    assert "missing or altered" in drive(ctx).reason and list(tree(work)) == ["index.html"]


def test_of_two_agents_submitting_one_step_only_one_succeeds(ctx, home, work):
    begin(ctx, work)

    def submit(n):
        try:
            return running.submit(
                opened(home), "pricing", "", "investigate", f"Answer {n}"
            ).data.node
        except DossierError as error:
            return error.code

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(submit, range(4))) == ["concurrent_edit"] * 3 + ["plan"]


def test_each_review_answer_and_only_approved_facts_go_on_and_carry_over(ctx, work):
    begin(ctx, work, "portfolio")
    founded, award = (fact.id for fact in drive(ctx).candidates)
    assert "Dig deeper" in running.review(ctx, "pricing", "", "changes", "Dig deeper").data.prompt
    drive(ctx)
    assert running.review(ctx, "pricing", "", "reject").data.node == "investigate"
    drive(ctx)
    running.review(ctx, "pricing", "", "approve", facts={founded: False, award: False})
    assert (
        "Create is blocked" in drive(ctx).reason
        and running.retry(ctx, "pricing").data.state == "review"
    )
    running.review(ctx, "pricing", "", "approve", facts={founded: True})
    prompt = drive(ctx, "create").prompt
    assert "Founded in 2019" in prompt and "award" not in prompt
    with refused("invalid_input", "filler"):
        running.submit(ctx, "pricing", "", "create", FILES + "Mail me@example.com")
    assert drive(ctx).state == "done"
    again = running.start(ctx, "pricing").data.prompt
    assert (
        "Founded in 2019 (approved" in again
        and "do not offer again\n- Won an award" in again
        and "Dig deeper" in again
    )
    assert search(ctx, "deeper").data[0].title.startswith("Review: changes")


def test_rejecting_with_no_edge_ends_the_run(ctx, work):
    begin(ctx, work, "build", Operation("insert", type="review", after="evaluate"))
    drive(ctx)
    assert running.review(ctx, "pricing", "", "reject", "No.").data.state == "failed" and list(
        tree(work)
    ) == ["index.html"]


@pytest.mark.parametrize(
    "trouble", ["changed since the run began", "through a symlink", "protected", "No space"]
)
def test_materialize_writes_all_or_nothing(ctx, work, tmp_path, monkeypatch, trouble):
    begin(ctx, work)
    drive(ctx, "evaluate")
    replace = os.replace

    def full_disk(source, target):
        if target.name == "site.css":
            raise OSError(28, "No space")
        replace(source, target)

    if trouble == "No space":
        monkeypatch.setattr(os, "replace", full_disk)
    elif "changed" in trouble:
        (work / "index.html").write_text("mine")
    else:
        (target := tmp_path / "outside" if "symlink" in trouble else work / ".git").mkdir()
        (work / "css").symlink_to(target)
    before = tree(work)
    assert (
        trouble in drive(ctx).reason
        and tree(work) == before
        and not list(tmp_path.rglob("site.css"))
    )
    if trouble == "No space":
        monkeypatch.setattr(os, "replace", replace)
        assert running.retry(ctx, "pricing").data.state == "done"


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_every_event_reruns_nothing_and_skips_no_gate(ctx, home, work, tmp_path):
    chain_editing.new(ctx, "pricing", "site", "portfolio", "A landing page", str(work))

    def finish(trial):
        while drive(trial).state == "review":
            running.review(trial, "pricing", "", "approve")

    reached, expected = set(), None
    for nth in itertools.count(1, 2):
        shutil.rmtree(work), work.mkdir(), (work / "index.html").write_text("old page\n")
        running.start(trial := opened(shutil.copytree(home, tmp_path / str(nth))), "pricing")
        outcome = with_fault(lambda: finish(trial), "death", nth)
        chains = Chains(trial.store.locate("pricing"))
        reached.add(len(chains.run("").events))
        finish(trial)
        events = [
            (event["event"], event.get("node"))
            for event in chains.run("").events
            if event["event"] != "materializing"
        ]
        assert (
            outcome in (DIED, DONE)
            and events == (expected := expected or events)
            and ("review", "review") in events
        )
        assert {
            name: content for name, content in tree(work).items() if ".tmp-" not in name
        } == WRITTEN
        assert body_of(trial).count("Chain site finished") == 1 and len(state(trial).artifacts) == 7
        if outcome == DONE:
            break
    assert reached == set(range(1, 11)) and not [
        f for f in doctor.examine(trial) if f.severity == "error"
    ]


def test_a_missing_workspace_is_warned_of_and_one_of_several_chains_must_be_named(ctx, work):
    assert not chain_editing.new(ctx, "pricing", "a", "build", "A page", str(work)).warnings
    assert (
        "no folder"
        in chain_editing.new(ctx, "pricing", "b", "build", "A page", f"{work}e").warnings[0]
    )
    with refused("ambiguous_target", "Name one of: a, b"):
        running.start(ctx, "pricing")
