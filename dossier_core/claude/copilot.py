"""A conversation about one chain, kept beside it. The model can only propose; a person applies."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dossier_core.chains import personal
from dossier_core.chains.edits import Operation
from dossier_core.chains.prompts import fact_line
from dossier_core.chains.storage import Chains
from dossier_core.claude import copilot_knowledge, headless
from dossier_core.claude.proposals import parse_action, parse_operations, read_reply
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.references import Ref
from dossier_core.resources import asset
from dossier_core.service import chain_cards, chain_editing, chain_reports
from dossier_core.service.chain_cards import Action, Applied, Card, Proposal
from dossier_core.service.chain_secrets import screened_operation
from dossier_core.service.commit import writing
from dossier_core.service.context import Context
from dossier_core.service.facade import DossierService
from dossier_core.service.screening import Screen
from dossier_core.store import files

_REMEMBERED = 20  # turns
_NO_CHAIN = "_new"  # names the conversation of a topic that has no chain yet
_WHY_A_REVIEW = "This site is about a person, so you should review what Investigate finds."


class Turn(NamedTuple):
    speaker: str  # you, copilot, or applied, which closes the card before it
    text: str
    operations: Sequence[Operation] = ()
    cost_usd: float = 0
    action: Action | None = None


def conversation(ctx: Context, ref: Ref, name: str) -> list[Turn]:
    records, _ = files.read_records(_log_path(ctx, ref, name))
    turns = []
    for record in records:
        with suppress(TypeError):  # a damaged line
            turn = Turn(**record)
            if turn.action is not None:
                turn = turn._replace(action=parse_action(turn.action))
            turns.append(turn._replace(operations=parse_operations(turn.operations)))
    return turns


def _open_turn(turns: Sequence[Turn]) -> Turn | None:
    """The one with the latest proposal, unless that has been applied."""
    for turn in reversed(turns):
        if turn.speaker == "applied":
            return None
        if turn.operations or turn.action:
            return turn
    return None


def open_card(turns: Sequence[Turn]) -> Sequence[Operation]:
    """The open proposal, if it is an edit."""
    turn = _open_turn(turns)
    if not turn or turn.action:
        return ()
    return turn.operations


def _open_action(ctx: Context, ref: Ref, name: str) -> Proposal | None:
    turn = _open_turn(conversation(ctx, ref, name))
    if not turn or not turn.action:
        return None
    chain = _chain_name(ctx, ref, name)
    return Proposal(ref=ref, chain=chain, action=turn.action, operations=turn.operations)


def action_card(ctx: Context, ref: Ref, name: str) -> Card | None:
    """The open proposal as it stands now, if it is an action."""
    proposal = _open_action(ctx, ref, name)
    if not proposal:
        return None
    return chain_cards.check(ctx, proposal)


def apply_action(ctx: Context, ref: Ref, name: str, seen: Card) -> Applied:
    with writing(ctx, ctx.store.locate(ref)):
        proposal = _open_action(ctx, ref, name)
        if not proposal:
            raise invalid("There is no proposal to apply.")
        # Found first, since building a chain changes what an empty name stands for.
        log_path = _log_path(ctx, ref, name)
        turns = conversation(ctx, ref, name)
        applied = chain_cards.apply(ctx, proposal, seen)
        closing = _masked(ctx, Turn(speaker="applied", text=applied.text))
        _append(log_path, closing)
        if applied.built:
            for turn in [*_leading_to_build(turns, has_chain=bool(proposal.chain)), closing]:
                _append(_log_path(ctx, ref, applied.built), turn)
    return applied


def _leading_to_build(turns: Sequence[Turn], *, has_chain: bool) -> Sequence[Turn]:
    """What a new chain's conversation starts with: none of the talk about another chain."""
    start = 0
    asked = 0
    for index, turn in enumerate(turns):
        if turn.speaker == "applied":
            start = index + 1
        elif turn.speaker == "you":
            asked = index
        elif turn.action and has_chain:
            start = asked
    return turns[start:]


def apply_card(
    ctx: Context, ref: Ref, name: str, operations: Sequence[Operation], revision: str
) -> None:
    """`revision` is that of the graph on which the card was last simulated."""
    edited = chain_editing.edit(ctx, ref, name, operations, revision).data
    _remember(ctx, ref, name, Turn(speaker="applied", text="\n".join(edited.changes)))


async def ask(service: DossierService, ref: Ref, name: str, question: str) -> Turn:
    """On a topic with no chain, the name is empty."""
    prompt = await service.run(_prompt, ref, name, question)
    log_path = await service.run(_log_path, ref, name)
    await service.run(_keep, ref, log_path, Turn(speaker="you", text=question))
    answer = await headless.ask(service.context.store.config, prompt, log_path.parent, tools="")
    turn = await service.run(_with_missing_review, ref, name, _turn_of(answer))
    return await service.run(_keep, ref, log_path, turn)


def _chain_name(ctx: Context, ref: Ref, name: str) -> str:
    """Empty if none is named and the topic has none."""
    chains = Chains(ctx.store.locate(ref))
    if not name and not chains.names():
        return ""
    return chains.name(name)


def _log_path(ctx: Context, ref: Ref, name: str) -> Path:
    chains = Chains(ctx.store.locate(ref))
    return chains.path(_chain_name(ctx, ref, name) or _NO_CHAIN, ".chat.jsonl")


def _remember(ctx: Context, ref: Ref, name: str, turn: Turn) -> Turn:
    return _keep(ctx, ref, _log_path(ctx, ref, name), turn)


def _keep(ctx: Context, ref: Ref, log_path: Path, turn: Turn) -> Turn:
    """Answers the turn as it is kept."""
    turn = _masked(ctx, turn)
    with writing(ctx, ctx.store.locate(ref)):
        _append(log_path, turn)
    return turn


def _append(log_path: Path, turn: Turn) -> None:
    record = turn._asdict()
    record["operations"] = [operation._asdict() for operation in turn.operations]
    # An older Dossier, on another of the person's machines, skips a record with this key.
    del record["action"]
    if turn.action:
        record["action"] = turn.action._asdict()
    files.make_folder(log_path.parent)
    files.append_record(log_path, record)


def _masked(ctx: Context, turn: Turn) -> Turn:
    """The conversation is a transcript, so both sides are masked."""
    screen = Screen(ctx, captured=True)
    operations = [screened_operation(screen, operation) for operation in turn.operations]
    if turn.action:
        turn = turn._replace(action=_masked_action(screen, turn.action))
    paragraphs = [screen.text(turn.text)]
    paragraphs += [f"({warning})" for warning in screen.warnings("this message")]
    return turn._replace(text="\n\n".join(paragraphs), operations=operations)


def _masked_action(screen: Screen, action: Action) -> Action:
    fields = action._asdict()
    for key, value in fields.items():
        if isinstance(value, str):
            fields[key] = screen.text(value)
        elif value:
            fields[key] = [screen.text(item) for item in value]
    return Action(**fields)


def _turn_of(answer: headless.Answer) -> Turn:
    reply = read_reply(answer.text)
    return Turn(
        speaker="copilot",
        text=reply.text,
        operations=reply.operations,
        action=reply.action,
        cost_usd=answer.cost_usd,
    )


def _with_missing_review(ctx: Context, ref: Ref, name: str, turn: Turn) -> Turn:
    """A review that the chain lacks is proposed once, in an answer that has no card of its own."""
    with suppress(DossierError):  # the answer is kept even if there is no chain to read
        missing = personal.missing_reviews(chain_editing.show(ctx, ref, name).data.graph)
        turns = [*conversation(ctx, ref, name), turn]
        was_proposed = any(earlier.operations == missing for earlier in turns)
        if missing and not was_proposed and not _open_turn(turns):
            return turn._replace(text=f"{turn.text}\n\n{_WHY_A_REVIEW}", operations=missing)
    return turn


def _chain_sections(ctx: Context, ref: Ref, name: str) -> dict[str, str]:
    if not _chain_name(ctx, ref, name):
        return {"The chain": "This topic has none yet."}
    chain = chain_editing.show(ctx, ref, name).data
    problems = [*chain.problems, *chain_editing.review_notices(chain.graph)]
    sections = {
        "The chain": chain.graph.to_yaml(),
        "Its problems": "\n".join(str(problem) for problem in problems),
    }
    last_run = _last_run(ctx, ref, chain.name)
    if last_run:
        sections["The last run"] = _run_text(last_run)
        sections["The ledger"] = _ledger_text(last_run)
    return sections


def _prompt(ctx: Context, ref: Ref, name: str, question: str) -> str:
    sections = _chain_sections(ctx, ref, name)
    ledger = sections.get("The ledger", "").split("\n")
    sections |= copilot_knowledge.sections(ctx, ref, question, told=ledger)

    recent_turns = conversation(ctx, ref, name)[-_REMEMBERED:]
    said = [f"{turn.speaker}: {turn.text}" for turn in recent_turns]
    sections["The conversation so far"] = "\n".join(said)
    card = action_card(ctx, ref, name)
    if card:
        sections["Your open card"] = "\n".join([card.title, *card.lines, card.refusal])
    sections["The question"] = question

    filled = [f"# {heading}\n{text}\n" for heading, text in sections.items() if text]
    return "\n".join([asset("chains/copilot.md"), *filled])


def _last_run(ctx: Context, ref: Ref, name: str) -> chain_reports.Report | None:
    for run in reversed(chain_reports.overview(ctx, ref).data.runs):
        if run.chain == name:
            return chain_reports.report(ctx, ref, run.run_id).data
    return None


def _run_text(report: chain_reports.Report) -> str:
    lines = [f"{report.run.state} {report.run.node} {report.reason}"]
    lines += [text for _when, text in report.log]
    for output in report.outputs:
        issues = "; ".join(output.issues)
        lines.append(f"{output.node}: {output.summary} {issues}")
    return "\n".join(lines)


def _ledger_text(report: chain_reports.Report) -> str:
    facts = [fact_line(fact) for fact in report.facts]
    gaps = [f"- Gap: {gap}" for gap in report.gaps]
    return "\n".join(facts + gaps)
