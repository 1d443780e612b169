"""What the copilot may propose beyond an edit. A check changes nothing; a person applies a card.

No kind of card answers a review, or takes a run past one.
"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.chains import arrivals, edits, materialize, memory, personal, validation
from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import CONTEXT_SOURCES, Graph
from dossier_core.chains.knowledge import passed_maps
from dossier_core.chains.run import Run
from dossier_core.chains.storage import Chains
from dossier_core.chains.summary import summary_of
from dossier_core.model.date_format import moment_text
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.ids import slugify
from dossier_core.model.references import Ref
from dossier_core.model.text import count
from dossier_core.service import chain_editing, chain_memory, chain_running
from dossier_core.service.chain_driver import Driver, Progress
from dossier_core.service.commit import writing
from dossier_core.service.context import Context
from dossier_core.service.screening import Screen

_NO_REVIEW = "This site is about a person, and nobody reviews what Investigate finds."


class Action(NamedTuple):
    kind: str
    template: str = ""  # these six for a build
    name: str = ""
    request: str = ""
    workspace: str = ""
    facts: Sequence[str] = ()
    gaps: Sequence[str] = ()
    goal: str = ""  # one or both of these two to remember
    preference: str = ""


class Proposal(NamedTuple):
    ref: Ref
    chain: str  # that the conversation is about; empty if the topic has none
    action: Action
    operations: Sequence[Operation] = ()  # on the template, in a build


class Card(NamedTuple):
    """What applying a proposal would do now. Two are equal only if they would do the same."""

    title: str
    lines: Sequence[str] = ()
    notes: Sequence[str] = ()
    diff: str = ""
    refusal: str = ""  # why it cannot be applied
    run_id: str = ""  # that it acts on; empty if it starts one, or needs none
    runs_steps: bool = False
    basis: str = ""  # stands for what it rests on and does not show


class Applied(NamedTuple):
    text: str
    warnings: Sequence[str] = ()
    why_not: str = "Edit the chain, or ask the copilot to."  # it cannot be undone
    built: str = ""  # the name of a new chain
    run: Progress | None = None  # one that was set going, whose steps are the caller's to have done


class _Kind(NamedTuple):
    title: str
    check: Callable[[Context, Proposal, Card], Card]  # fills in the card, or raises
    carry_out: Callable[[Context, Proposal, Card], Applied]


def check(ctx: Context, proposal: Proposal) -> Card:
    kind = _KINDS.get(proposal.action.kind)
    if not kind:
        refusal = (
            f'The copilot cannot "{proposal.action.kind}", only {", ".join(_KINDS)} and edit. '
            "A review is for you alone to answer."
        )
        return Card(title="Not possible", refusal=refusal)
    card = Card(title=kind.title)
    if proposal.operations and proposal.action.kind != "build":
        return card._replace(refusal="It also edits the chain. Ask for one thing at a time.")
    try:
        with explained():
            return kind.check(ctx, proposal, card)
    except DossierError as error:
        return card._replace(refusal=error.message)


def apply(ctx: Context, proposal: Proposal, seen: Card) -> Applied:
    """Do what the card that the person has `seen` says, or nothing."""
    with writing(ctx, ctx.store.locate(proposal.ref)):
        card = check(ctx, proposal)
        if card.refusal:
            raise invalid(card.refusal)
        if card != seen:
            message = "Something has changed since this was checked. Check it again."
            raise DossierError("concurrent_edit", message)
        return _KINDS[proposal.action.kind].carry_out(ctx, proposal, card)


def _chains(ctx: Context, proposal: Proposal) -> Chains:
    return Chains(ctx.store.locate(proposal.ref))


def _runs(ctx: Context, proposal: Proposal) -> list[Run]:
    """Of the proposal's chain, oldest first."""
    if not proposal.chain:
        raise invalid("This topic has no chain yet. Ask for one to be built.")
    runs = _chains(ctx, proposal).readable_runs()
    return [run for run in runs if run.chain == proposal.chain]


def _last_run(ctx: Context, proposal: Proposal) -> Run:
    runs = _runs(ctx, proposal)
    if not runs:
        raise invalid("This chain has not run yet.")
    return runs[-1]


def _started(run: Run) -> str:
    return moment_text(run.started)


def _outline(graph: Graph) -> list[str]:
    start = graph.initialiser
    steps = [node.label for node in graph.nodes if node.type not in ("initialiser", "context")]
    lines = [f"Request: {start.request}", f"Steps: {' → '.join(steps)}"]
    if start.workspace:
        verbs = "Reads and writes" if graph.writes_files else "Reads"
        lines.append(f"{verbs}: {start.workspace}")
    on_the_web = [node.label for node in graph.nodes if node.web]
    if on_the_web:
        lines.append(f"May use the web: {', '.join(on_the_web)}")
    return lines


def _name_to_build(ctx: Context, proposal: Proposal) -> str:
    stem = slugify(proposal.action.name) or slugify(proposal.action.template)
    return chain_editing.unused_name(ctx, proposal.ref, stem)


def _template_filled_in(ctx: Context, action: Action) -> Graph:
    if not action.workspace.isprintable():
        raise invalid("The workspace is not a folder's path.")
    if os.path.expanduser(action.workspace).startswith("~"):
        raise invalid(f"{action.workspace} is in nobody's home folder.")
    return chain_editing.from_template(
        ctx,
        Screen(ctx),
        template=action.template,
        goal=action.request,
        workspace=action.workspace,
        facts=action.facts,
        gaps=action.gaps,
    )


def _check_build(ctx: Context, proposal: Proposal, card: Card) -> Card:
    plain = _template_filled_in(ctx, proposal.action)
    asked_for = edits.simulate(plain, proposal.operations)
    reviews = personal.missing_reviews(asked_for)
    graph = edits.simulate(asked_for, reviews)
    start = graph.initialiser
    if graph.writes_files and not start.workspace:
        raise invalid("The chain writes files. Say which folder they go in.")
    validation.require_valid(validation.problems(graph))

    name = _name_to_build(ctx, proposal)
    lines = [f"Name: {name}, from the template {proposal.action.template}", *_outline(graph)]
    lines.append(f"Policy: {graph.policy}")
    lines += [f"Approved from the start: {fact}" for fact in start.facts]
    lines += [f"To find out: {gap}" for gap in start.gaps]
    lines += _customised(plain, asked_for)
    notes = []
    if reviews:
        notes.append("The site is about a person, so a review was put after Investigate.")
    if start.workspace and not Path(start.workspace).expanduser().is_dir():
        notes.append("The folder is not there yet; it is made when the first file is written.")
    return card._replace(lines=lines, notes=notes, basis=graph.to_yaml())


def _customised(plain: Graph, graph: Graph) -> list[str]:
    """How a graph differs from its template, with what its new nodes would read or be told."""
    lines = edits.differences(plain, graph)
    known = {node.id for node in plain.nodes}
    for node in graph.nodes:
        if node.id in known:
            continue
        for key in ("prompt", *CONTEXT_SOURCES):
            value = getattr(node, key)
            if value:
                lines.append(f"~ {node.id}.{key}: {value}")
    return [f"Change: {line}" for line in lines]


def _build(ctx: Context, proposal: Proposal, _card: Card) -> Applied:
    graph = edits.simulate(_template_filled_in(ctx, proposal.action), proposal.operations)
    graph = edits.simulate(graph, personal.missing_reviews(graph))
    name = _name_to_build(ctx, proposal)
    _chains(ctx, proposal).write(name, graph)
    return Applied(text=f"Built the chain {name}.", built=name)


def _refuse_at_review(run: Run) -> None:
    if run.state == "review":
        raise invalid("The run waits at a review, which is for you alone to answer.")


def _check_run(ctx: Context, proposal: Proposal, card: Card) -> Card:
    runs = _runs(ctx, proposal)
    if runs:
        _refuse_at_review(runs[-1])
    if runs and runs[-1].state == "step":
        return _going_on(ctx, proposal, card, runs[-1])
    graph = _chains(ctx, proposal).graph(proposal.chain)
    validation.require_valid(validation.problems(graph))
    return card._replace(
        lines=["Starts a new run, through headless Claude Code.", *_outline(graph)],
        notes=_cautions(graph),
        runs_steps=True,
        basis=graph.to_yaml(),
    )


def _check_retry(ctx: Context, proposal: Proposal, card: Card) -> Card:
    run = _last_run(ctx, proposal)
    _refuse_at_review(run)
    if run.state == "done":
        raise invalid("The last run is done, so there is nothing to retry.")
    # A run whose client failed or was cancelled has not failed itself: it stays at its step.
    return _going_on(ctx, proposal, card, run)


def _going_on(ctx: Context, proposal: Proposal, card: Card, run: Run) -> Card:
    lines = []
    if run.failure:
        label = run.graph.node(run.failure.node).label
        lines.append(f"Retries the run of {_started(run)}, which ended at {label}.")
        lines.append(f"Why it ended: {run.failure.reason}")
    elif run.current:
        lines.append(f"Goes on with the run of {_started(run)}, from {run.current.label}.")
    notes = _cautions(run.graph)
    if run.graph != _chains(ctx, proposal).graph(proposal.chain):
        notes.append("The run goes on without your later edits to the chain.")
    lines += _outline(run.graph)
    return card._replace(lines=lines, notes=notes, run_id=run.id, runs_steps=True)


def _cautions(graph: Graph) -> list[str]:
    if personal.unreviewed(graph):
        return [_NO_REVIEW]
    return []


def _run(ctx: Context, proposal: Proposal, card: Card) -> Applied:
    result = chain_running.resume(ctx, proposal.ref, proposal.chain, card.run_id)
    run = result.data
    if run.state == "failed":
        text = f"The run failed at {run.node}: {run.reason}"
    elif run.state == "done":
        text = "Finished the run."
    elif card.run_id:
        text = f"Went on with the run, from {run.node}."
    else:
        text = "Started a run."
    return Applied(text=text, warnings=result.warnings, run=run)


def _check_summary(ctx: Context, proposal: Proposal, card: Card) -> Card:
    run = _last_run(ctx, proposal)
    line = f"Adds a summary of the run of {_started(run)}, from its log, to this conversation."
    return card._replace(lines=[line], run_id=run.id)


def _driver(ctx: Context, proposal: Proposal, card: Card) -> Driver:
    chains = _chains(ctx, proposal)
    return Driver(ctx=ctx, chains=chains, run=chains.run(card.run_id))


def _summarise(ctx: Context, proposal: Proposal, card: Card) -> Applied:
    driver = _driver(ctx, proposal, card)
    return Applied(text=summary_of(driver.run, driver.facts()), why_not="It changed nothing.")


def _check_write(ctx: Context, proposal: Proposal, card: Card) -> Card:
    runs = _runs(ctx, proposal)
    passed = [run for run in runs if passed_maps(run)]
    if not passed:
        raise invalid("No run of this chain has files that have passed every step and review.")
    run = passed[-1]
    lines = [f"From the run of {_started(run)}", f"Into: {run.graph.initialiser.workspace}"]
    notes = []
    if run is not runs[-1]:
        notes.append("A later run has no files that have passed.")
    card = card._replace(lines=lines, notes=notes, run_id=run.id)

    driver = _driver(ctx, proposal, card)
    arrived = arrivals.warning(driver.chains.folder, run)
    if arrived:  # so nothing there is read yet
        return card._replace(notes=[*notes, f"{arrived} The first try writes nothing."])
    writes = driver.planned_writes(passed_maps(run))
    if run.state == "done" and all(write.old == write.new for write in writes):
        raise invalid(f"{run.graph.initialiser.workspace} has these files already.")
    return card._replace(
        lines=[*lines, *(f"{write.name}: {_effect(write)}" for write in writes)],
        diff=materialize.diff(writes),
        basis=" ".join(str(write.path) for write in writes),
    )


def _effect(write: materialize.Write) -> str:
    if write.old is None:
        return "new"
    if write.old == write.new:
        return "unchanged"
    return "replaced, after the old one is archived"


def _write(ctx: Context, proposal: Proposal, card: Card) -> Applied:
    result = chain_running.write_files(ctx, proposal.ref, card.run_id)
    run = _chains(ctx, proposal).run(card.run_id)
    files = count(len(run.written), "file")
    text = f"Wrote {files} to {run.graph.initialiser.workspace}: {', '.join(run.written)}."
    return Applied(text, result.warnings, why_not="The files that it replaced are in the archive.")


def _to_remember(action: Action) -> dict[str, str]:
    """By kind."""
    given = {"goal": action.goal, "preference": action.preference}
    return {kind: memory.tidied(text) for kind, text in given.items() if text}


def _check_remember(ctx: Context, proposal: Proposal, card: Card) -> Card:
    statements = _to_remember(proposal.action)
    if not statements:
        raise invalid("It names no goal or preference.")
    kept = memory.read(ctx.store.locate(proposal.ref))
    new = {kind: text for kind, text in statements.items() if not memory.holds(kept, text)}
    if not new:
        raise invalid("That is remembered already.")
    return card._replace(lines=[f"{kind.capitalize()}: {text}" for kind, text in new.items()])


def _remember(ctx: Context, proposal: Proposal, card: Card) -> Applied:
    for kind, text in _to_remember(proposal.action).items():
        chain_memory.remember(ctx, proposal.ref, kind, text)
    text = "\n".join(["Remembered.", *card.lines])
    return Applied(text, why_not="Edit the goals and preferences to take it out.")


_KINDS = {
    "build": _Kind("Build a chain", _check_build, _build),
    "run": _Kind("Run the chain", _check_run, _run),
    "retry": _Kind("Retry the run", _check_retry, _run),
    "summarise": _Kind("Summarise the last run", _check_summary, _summarise),
    "write": _Kind("Write the last passed files", _check_write, _write),
    "remember": _Kind("Remember for this topic", _check_remember, _remember),
}
