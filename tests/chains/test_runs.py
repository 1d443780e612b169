import itertools
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from dossier_core.chains.edits import Operation
from dossier_core.chains.storage import Chains
from dossier_core.model.errors import DossierError
from dossier_core.service import chain_editing, chain_reports, doctor
from dossier_core.service import chain_running as running
from dossier_core.service.searching import search
from tests.support import body_of, create, opened, refused, state, stdio_agent, tree
from tests.survival.faults import DIED, DONE, run_with_fault

FACTS = (
    "FACT: Founded in 2019 | source: https://a.test | confidence: high\n"
    "FACT: Won an award | source: cv.md\n"
    "GAP: Prices"
)
FILES = (
    "Here.\n"
    "--- FILE: index.html ---\n<h1>New</h1>\n\n"
    "--- FILE: css/site.css ---\n```css\nh1 {}\n```\n"
)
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
    folder = tmp_path / "work"
    folder.mkdir()
    (folder / "index.html").write_text("old page\n")
    return folder


def begin(ctx, work, template="build", *operations):
    """Make a chain called "site", edit it, and start a run."""
    chain_editing.new(ctx, "pricing", "site", template, "A landing page", str(work))
    chain_editing.edit(ctx, "pricing", "site", operations)
    return running.start(ctx, "pricing").data


def drive(ctx, until=None, **answers):
    """Answer each step by its type, up to a review, the end or the node `until`."""
    answers = ANSWERS | answers
    step = running.next_step(ctx, "pricing").data
    while step.state == "step" and step.node != until:
        step = running.submit(ctx, "pricing", "", step.node, answers[step.type]).data
    return step


def test_build_reaches_the_disk_through_the_command_line_with_one_repair(ctx, cli, work):
    options = ["--template", "build", "--goal", "A page", "--workspace", work]
    cli("chain", "new", "pricing", "site", *options)
    run = cli.data("chain", "run", "pricing", "site")["run_id"]
    verdicts = iter([FAIL, "VERDICT: PASS"])
    prompts = []
    step = cli.data("chain", "next", "pricing", run)
    while step["state"] == "step":
        prompts.append(step["prompt"])
        if step["type"] == "evaluate":
            answer = next(verdicts)
        else:
            answer = ANSWERS[step["type"]]
        cli("chain", "submit", "pricing", run, step["node"], "--from-file", "-", stdin=answer)
        step = cli.data("chain", "next", "pricing", run)
    assert step["state"] == "done"
    assert tree(work) == WRITTEN
    assert len(prompts) == 7
    assert "Founded in 2019" in prompts[1]
    assert "<h1>New" in prompts[4]
    assert "The title is missing" in prompts[5]
    assert body_of(ctx).count("Chain site finished") == 1
    assert search(ctx, '"old page"').data[0].citation
    assert "materialize: wrote index.html" in cli("chain", "show", "pricing", run).stdout
    cli("doctor")


async def test_build_reaches_the_disk_through_mcp_but_not_past_a_gate(ctx, home, work, cli):
    async with stdio_agent(home, cwd=work) as agent:
        chain_run = partial(agent, "chain_run", id="pricing")
        await agent("chain_new", id="pricing", chain="site", goal="A page", workspace=".")
        gate = {"op": "insert", "type": "review", "before": "materialize"}
        context = {"op": "add_context", "node": "design", "values": {"file": "index.html"}}
        await agent("chain_edit", id="pricing", operations=[gate, context])
        step = await chain_run(action="start")
        while step["state"] == "step":
            assert ("old page" in step["prompt"]) == (step["node"] == "design")
            step = await chain_run(action="submit", node=step["node"], output=ANSWERS[step["type"]])
        for attempt in (
            {"action": "submit", "node": "review", "output": "ok"},
            {"action": "materialize"},
            {"action": "retry"},
        ):
            reply = await agent.reply("chain_run", id="pricing", **attempt)
            assert not reply["ok"]
        await chain_run(action="stop")
        step = await chain_run(action="retry")
        assert step["state"] == "review"
        assert "-old page" in await chain_run(action="materialize", dry_run=True)
        cli("chain", "review", "pricing", step["run_id"], "approve")
        report = await agent("chain_inspect", id="pricing", action="last_run")
        assert report["run"]["state"] == "done"
        known = await agent("chain_inspect", id="pricing", action="known", about="awards")
        assert known["facts"][0]["approval"] == "approved"
    assert tree(work) == WRITTEN


def test_repairs_are_capped_and_a_retry_goes_on_from_there(ctx, work):
    begin(ctx, work)
    step = drive(ctx, evaluate=FAIL)
    log = chain_reports.report(ctx, "pricing").data.log
    creates = [text for _, text in log if text.startswith("create")]
    assert step.state == "failed"
    assert step.node == "evaluate"
    assert len(creates) == 3
    assert tree(work) == {"index.html": b"old page\n"}
    running.retry(ctx, "pricing")
    step = drive(ctx, evaluate="VERDICT: PASS\n--- FILE: index.html ---\nnot this")
    assert step.state == "done"
    assert tree(work) == WRITTEN


def test_output_without_a_map_is_refused_and_an_altered_artifact_is_never_written(ctx, work):
    begin(ctx, work)
    drive(ctx, "create")
    with refused("invalid_input", "no file map"):
        running.submit(ctx, "pricing", "", "create", "I made the files.")
    drive(ctx, "evaluate")
    path = state(ctx).artifacts[-1].path
    path.write_text(path.read_text().replace("New", "Bad"))
    assert "missing or altered" in drive(ctx).reason
    assert list(tree(work)) == ["index.html"]


def test_of_two_agents_submitting_one_step_only_one_succeeds(ctx, home, work):
    begin(ctx, work)

    def submit(number):
        try:
            result = running.submit(opened(home), "pricing", "", "investigate", f"Answer {number}")
            return result.data.node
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
    assert "Create is blocked" in drive(ctx).reason
    assert running.retry(ctx, "pricing").data.state == "review"
    running.review(ctx, "pricing", "", "approve", facts={founded: True})
    prompt = drive(ctx, "create").prompt
    assert "Founded in 2019" in prompt
    assert "award" not in prompt
    with refused("invalid_input", "filler"):
        running.submit(ctx, "pricing", "", "create", FILES + "Mail me@example.com")
    assert drive(ctx).state == "done"
    again = running.start(ctx, "pricing").data.prompt
    assert "Founded in 2019 (approved" in again
    assert "do not offer again\n- Won an award" in again
    assert "Dig deeper" in again
    assert search(ctx, "deeper").data[0].title.startswith("Review: changes")


def test_rejecting_with_no_edge_ends_the_run(ctx, work):
    begin(ctx, work, "build", Operation("insert", type="review", after="evaluate"))
    drive(ctx)
    assert running.review(ctx, "pricing", "", "reject", "No.").data.state == "failed"
    assert list(tree(work)) == ["index.html"]


def link_to_new_folder(link, folder):
    folder.mkdir()
    link.symlink_to(folder)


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
    elif "symlink" in trouble:
        link_to_new_folder(work / "css", tmp_path / "outside")
    else:
        link_to_new_folder(work / "css", work / ".git")
    before = tree(work)
    assert trouble in drive(ctx).reason
    assert tree(work) == before
    assert not list(tmp_path.rglob("site.css"))
    if trouble == "No space":
        monkeypatch.setattr(os, "replace", replace)
        assert running.retry(ctx, "pricing").data.state == "done"


def approve_to_the_end(ctx):
    while drive(ctx).state == "review":
        running.review(ctx, "pricing", "", "approve")


def steps_logged(run):
    """Without the note before a write, which is repeated after a crash."""
    kept = [event for event in run.events if event["event"] != "materializing"]
    return [(event["event"], event.get("node")) for event in kept]


def open_and_approve(home):
    approve_to_the_end(opened(home))


def test_a_kill_at_every_event_reruns_nothing_and_skips_no_gate(ctx, home, work, tmp_path):
    chain_editing.new(ctx, "pricing", "site", "portfolio", "A landing page", str(work))
    lengths_at_death = set()
    logs = []
    for nth in itertools.count(1, 2):
        shutil.rmtree(work)
        work.mkdir()
        (work / "index.html").write_text("old page\n")
        trial = opened(shutil.copytree(home, tmp_path / str(nth)))
        running.start(trial, "pricing")
        outcome = run_with_fault(partial(open_and_approve, trial.store.home), "death", nth)
        assert outcome in (DIED, DONE)
        chains = Chains(trial.store.locate("pricing"))
        lengths_at_death.add(len(chains.run("").events))

        approve_to_the_end(trial)
        logs.append(steps_logged(chains.run("")))
        assert logs[-1] == logs[0]
        assert ("review", "review") in logs[-1]
        written = {name: content for name, content in tree(work).items() if ".tmp-" not in name}
        assert written == WRITTEN
        assert body_of(trial).count("Chain site finished") == 1
        assert len(state(trial).artifacts) == 7
        if outcome == DONE:
            break
    assert lengths_at_death == set(range(1, 11))
    assert not [finding for finding in doctor.examine(trial) if finding.severity == "error"]


def test_a_missing_workspace_is_warned_of_and_one_of_several_chains_must_be_named(ctx, work):
    assert not chain_editing.new(ctx, "pricing", "a", "build", "A page", str(work)).warnings
    [warning] = chain_editing.new(ctx, "pricing", "b", "build", "A page", f"{work}e").warnings
    assert "no folder" in warning
    assert warning.code == "incomplete"
    with refused("ambiguous_target", "Name one of: a, b"):
        running.start(ctx, "pricing")
