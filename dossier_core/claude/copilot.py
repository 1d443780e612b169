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
from dossier_core.service.commit import writing
from dossier_core.service.context import Context
from dossier_core.service.facade import DossierService
from dossier_core.store import files

_PROPOSAL = re.compile(r'```(?:json)?\s*(\{\s*"operations".*?)```', re.DOTALL)
_REMEMBERED = 20  # turns


class Turn(NamedTuple):
    speaker: str  # you, copilot, or applied, which closes the card before it
    text: str
    operations: Sequence[Operation] = ()
    cost_usd: float = 0


def _log(ctx: Context, ref: Ref, name: str) -> Path:
    chains = Chains(ctx.store.locate(ref))
    return chains.path(chains.name(name), ".chat.jsonl")


def _operations(entries: Any) -> list[Operation]:
    """Raises `TypeError` for anything but a list of operations."""
    operations = [Operation(**entry) for entry in entries]
    for operation in operations:
        values = operation.values
        if not isinstance(values, dict) or not all(
            isinstance(text, str) for text in operation[:-1]
        ):
            raise TypeError
        if not all(isinstance(text, str) for value in values.values() for text in value):
            raise TypeError
    return operations


def conversation(ctx: Context, ref: Ref, name: str) -> list[Turn]:
    turns = []
    for record in files.read_records(_log(ctx, ref, name))[0]:
        with suppress(TypeError):  # a damaged line
            turn = Turn(**record)
            turns.append(turn._replace(operations=_operations(turn.operations)))
    return turns


def _remember(ctx: Context, ref: Ref, name: str, turn: Turn) -> None:
    with writing(ctx, ctx.store.locate(ref)):
        files.append_record(
            _log(ctx, ref, name),
            turn._asdict() | {"operations": [o._asdict() for o in turn.operations]},
        )


def open_card(turns: Sequence[Turn]) -> Sequence[Operation]:
    """The latest proposal, unless it has been applied."""
    return next(
        (
            turn.operations
            for turn in reversed(turns)
            if turn.operations or turn.speaker == "applied"
        ),
        (),
    )


def apply_card(
    ctx: Context, ref: Ref, name: str, operations: Sequence[Operation], revision: str
) -> None:
    """`revision` is that of the graph on which the card was last simulated."""
    changes = chain_editing.edit(ctx, ref, name, operations, revision).data.changes
    _remember(ctx, ref, name, Turn("applied", "\n".join(changes)))


def _prompt(ctx: Context, ref: Ref, name: str, question: str) -> str:
    chain = chain_editing.show(ctx, ref, name).data
    parts = {
        "The chain": chain.graph.to_yaml(),
        "Its problems": "\n".join(map(str, chain.problems)),
    }
    if runs := [
        run for run in chain_reports.overview(ctx, ref).data.runs if run.chain == chain.name
    ]:
        last = chain_reports.report(ctx, ref, runs[-1].run_id).data
        outputs = [
            f"{output.node}: {output.summary} {'; '.join(output.issues)}" for output in last.outputs
        ]
        parts["The last run"] = "\n".join(
            [f"{last.run.state} {last.run.node} {last.reason}", *(t for _, t in last.log), *outputs]
        )
        parts["The ledger"] = "\n".join(
            [*map(fact_line, last.facts), *(f"- Gap: {gap}" for gap in last.gaps)]
        )
    hits = chain_reports.known_about(ctx, ref, question).data.hits
    parts["From the dossier"] = "\n".join(f"- {hit.snippet} {hit.citation or ''}" for hit in hits)
    parts["The conversation so far"] = "\n".join(
        f"{t.speaker}: {t.text}" for t in conversation(ctx, ref, name)[-_REMEMBERED:]
    )
    parts["The question"] = question
    return "\n".join(
        [
            asset("chains/copilot.md"),
            *(f"# {heading}\n{text}\n" for heading, text in parts.items() if text),
        ]
    )


async def ask(service: DossierService, ref: Ref, name: str, question: str) -> Turn:
    prompt, log = (
        await service.run(_prompt, ref, name, question),
        await service.run(_log, ref, name),
    )
    await service.run(_remember, ref, name, Turn("you", question))
    answer = await headless.ask(service.context.store.config, prompt, log.parent, tools="")
    turn = Turn("copilot", answer.text, (), answer.cost_usd)
    if found := _PROPOSAL.search(answer.text):
        try:
            turn = turn._replace(
                text=_PROPOSAL.sub("", answer.text).strip(),
                operations=_operations(json.loads(found[1])["operations"]),
            )
        except (ValueError, TypeError, DossierError):
            turn = turn._replace(
                text=f"{answer.text}\n\n(This proposal could not be read. Ask for it again.)"
            )
    await service.run(_remember, ref, name, turn)
    return turn
