"""A conversation about one chain, kept beside it. The model can only propose; a person applies."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from dossier_core.chains.edits import Operation
from dossier_core.chains.prompts import fact_line
from dossier_core.chains.storage import Chains
from dossier_core.claude import headless
from dossier_core.model.errors import DossierError
from dossier_core.model.references import Ref
from dossier_core.resources import asset
from dossier_core.service import chain_editing, chain_reports
from dossier_core.service.chain_secrets import screened_operation
from dossier_core.service.commit import writing
from dossier_core.service.context import Context
from dossier_core.service.facade import DossierService
from dossier_core.service.screening import Screen
from dossier_core.store import files

_PROPOSAL = re.compile(r'```(?:json)?\s*(\{\s*"operations".*?)```', re.DOTALL)
_REMEMBERED = 20  # turns


class Turn(NamedTuple):
    speaker: str  # you, copilot, or applied, which closes the card before it
    text: str
    operations: Sequence[Operation] = ()
    cost_usd: float = 0


def conversation(ctx: Context, ref: Ref, name: str) -> list[Turn]:
    records, _ = files.read_records(_log_path(ctx, ref, name))
    turns = []
    for record in records:
        with suppress(TypeError):  # a damaged line
            turn = Turn(**record)
            turns.append(turn._replace(operations=_parse_operations(turn.operations)))
    return turns


def open_card(turns: Sequence[Turn]) -> Sequence[Operation]:
    """The latest proposal, unless it has been applied."""
    for turn in reversed(turns):
        if turn.operations or turn.speaker == "applied":
            return turn.operations
    return ()


def apply_card(
    ctx: Context, ref: Ref, name: str, operations: Sequence[Operation], revision: str
) -> None:
    """`revision` is that of the graph on which the card was last simulated."""
    edited = chain_editing.edit(ctx, ref, name, operations, revision).data
    _remember(ctx, ref, name, Turn(speaker="applied", text="\n".join(edited.changes)))


async def ask(service: DossierService, ref: Ref, name: str, question: str) -> Turn:
    prompt = await service.run(_prompt, ref, name, question)
    log_path = await service.run(_log_path, ref, name)
    await service.run(_remember, ref, name, Turn(speaker="you", text=question))
    answer = await headless.ask(service.context.store.config, prompt, log_path.parent, tools="")
    return await service.run(_remember, ref, name, _turn_of(answer))


def _log_path(ctx: Context, ref: Ref, name: str) -> Path:
    chains = Chains(ctx.store.locate(ref))
    return chains.path(chains.name(name), ".chat.jsonl")


def _remember(ctx: Context, ref: Ref, name: str, turn: Turn) -> Turn:
    """Answers the turn as it is kept."""
    turn = _masked(ctx, turn)
    record = turn._asdict()
    record["operations"] = [operation._asdict() for operation in turn.operations]
    with writing(ctx, ctx.store.locate(ref)):
        files.append_record(_log_path(ctx, ref, name), record)
    return turn


def _masked(ctx: Context, turn: Turn) -> Turn:
    """The conversation is a transcript, so both sides are masked."""
    screen = Screen(ctx, captured=True)
    operations = [screened_operation(screen, operation) for operation in turn.operations]
    paragraphs = [screen.text(turn.text)]
    paragraphs += [f"({warning})" for warning in screen.warnings("this message")]
    return turn._replace(text="\n\n".join(paragraphs), operations=operations)


def _turn_of(answer: headless.Answer) -> Turn:
    """The answer, with the proposal in it, if any, taken out of the text."""
    turn = Turn(speaker="copilot", text=answer.text, cost_usd=answer.cost_usd)
    proposal = _PROPOSAL.search(answer.text)
    if not proposal:
        return turn
    try:
        operations = _parse_operations(json.loads(proposal[1])["operations"])
    except (ValueError, TypeError, DossierError):
        advice = "(This proposal could not be read. Ask for it again.)"
        return turn._replace(text=f"{answer.text}\n\n{advice}")
    return turn._replace(text=_PROPOSAL.sub("", answer.text).strip(), operations=operations)


def _parse_operations(entries: Any) -> list[Operation]:
    """Raises `TypeError` for anything but a list of operations."""
    operations = [Operation(**entry) for entry in entries]
    if not all(_is_well_formed(operation) for operation in operations):
        raise TypeError("not a list of operations")
    return operations


def _is_well_formed(operation: Operation) -> bool:
    """`values` maps to texts or lists of texts, and every other field is a text."""
    fields = operation._asdict()
    values = fields.pop("values")
    if not isinstance(values, dict):
        return False
    texts = list(fields.values())
    for value in values.values():
        texts.extend(value)
    return all(isinstance(text, str) for text in texts)


def _prompt(ctx: Context, ref: Ref, name: str, question: str) -> str:
    chain = chain_editing.show(ctx, ref, name).data
    sections = {
        "The chain": chain.graph.to_yaml(),
        "Its problems": "\n".join(str(problem) for problem in chain.problems),
    }
    last_run = _last_run(ctx, ref, chain.name)
    if last_run:
        sections["The last run"] = _run_text(last_run)
        sections["The ledger"] = _ledger_text(last_run)

    hits = chain_reports.known_about(ctx, ref, question).data.hits
    known = [f"- {hit.snippet} {hit.citation or ''}" for hit in hits]
    sections["From the dossier"] = "\n".join(known)

    recent_turns = conversation(ctx, ref, name)[-_REMEMBERED:]
    said = [f"{turn.speaker}: {turn.text}" for turn in recent_turns]
    sections["The conversation so far"] = "\n".join(said)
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
