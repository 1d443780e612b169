"""The note that hands a topic to a colleague, made from the contract in its body."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dossier_core.model import delegation
from dossier_core.model.dates import local_day
from dossier_core.model.delegation import AGREED, TERMS
from dossier_core.model.errors import DossierError
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import escaped, name_key, one_line
from dossier_core.service.context import Context
from dossier_core.store.document import Document
from dossier_core.store.history import History


class Delegation(NamedTuple):
    note: str
    contract: Mapping[str, str]
    missing: Sequence[str]
    moved: Sequence[str]


def _promises(version: Document) -> dict[str, str]:
    terms = {term: one_line(text) for term, text in delegation.contract(version.body).items()}
    return terms | {"Lead": version.fields.lead, "Due date": version.fields.due_date}


def _moves(history: History) -> list[str]:
    """The contract counts as agreed by the first save that had all its present terms and its present `Agreed` line."""
    now = _promises(history.current)
    since = []
    for entry in reversed(history.revisions()):
        if version := history.version(entry.after_revision):
            then = _promises(version)
            agreed = then.get(AGREED) == now.get(AGREED) and (
                AGREED in now or now.keys() <= then.keys()
            )
            if not agreed:
                break
            since.append((entry.ts, then))
    moves = []
    for key in (*TERMS, "Lead", "Due date") if since else ():
        was, value = since[-1][1].get(key, ""), now.get(key, "")
        if name_key(was) != name_key(value):
            changed = next(n for n, (_, then) in enumerate(since) if then.get(key, "") != value)
            day = local_day(since[max(changed - 1, 0)][0])
            shown = [
                text if key in TERMS else escaped(text) for text in (was or "none", value or "none")
            ]
            moves.append(f"{key} moved on {day}: {shown[0]} → {shown[1]}")
    return moves


def delegate(ctx: Context, ref: Ref) -> Result[Delegation]:
    history = History(folder := ctx.store.locate(ref, by_name=True), ctx.store.now())
    terms = delegation.contract(history.current.body)
    if len(missing := [term for term in TERMS if term not in terms]) == len(TERMS):
        advice = f"Run /dossier-delegate in Claude Code, or write a `## Delegation` section with: {', '.join(TERMS)}."
        raise DossierError("not_found", f"{folder.slug} has no delegation contract. {advice}")
    moved = _moves(history)
    note = delegation.note(history.current.fields, terms, moved)
    return Result(
        Delegation(note, terms, missing, moved),
        [f"The contract has no {', '.join(missing)}."] * bool(missing),
    )
