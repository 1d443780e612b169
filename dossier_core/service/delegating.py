"""The note that hands a topic to a colleague, made from the contract in its body."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from dossier_core.model import delegation
from dossier_core.model.citations import without_citations
from dossier_core.model.dates import local_day
from dossier_core.model.delegation import AGREED, TERMS
from dossier_core.model.errors import DossierError
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import escaped, name_key, one_line
from dossier_core.service.context import Context
from dossier_core.service.exporting import refuse_private
from dossier_core.service.people.persons import local_time
from dossier_core.store.document import Document
from dossier_core.store.history import History


class Delegation(NamedTuple):
    note: str
    contract: Mapping[str, str]
    missing: Sequence[str]
    moved: Sequence[str]


class _Promised(NamedTuple):
    """What one version promised, and when it was saved."""

    ts: datetime
    promises: Mapping[str, str]


def delegate(ctx: Context, ref: Ref) -> Result[Delegation]:
    folder = ctx.store.locate(ref, by_name=True)
    history = History(folder, ctx.store.now())
    refuse_private(history.current, folder.slug, what="delegation note")
    terms = delegation.contract(history.current.body)
    missing = [term for term in TERMS if term not in terms]
    if len(missing) == len(TERMS):
        message = (
            f"{folder.slug} has no delegation contract. Run /dossier-delegate in Claude Code, "
            f"or write a `## Delegation` section with: {', '.join(TERMS)}."
        )
        raise DossierError("not_found", message)
    moved = _moves(history)
    fields = history.current.fields
    their_time = None
    if fields.lead:
        their_time = local_time(ctx, fields.lead)
    note = delegation.note(fields, terms, moved, body=history.current.body, their_time=their_time)
    warnings = []
    if missing:
        warnings.append(Notice("incomplete", f"The contract has no {', '.join(missing)}."))
    return Result(Delegation(note=note, contract=terms, missing=missing, moved=moved), warnings)


def _promises(version: Document) -> dict[str, str]:
    contract = delegation.contract(without_citations(version.body))
    terms = {term: one_line(text) for term, text in contract.items()}
    return terms | {"Lead": version.fields.lead, "Due date": version.fields.due_date}


def _moves(history: History) -> list[str]:
    """A line for each promise that is no longer what was agreed."""
    present = _promises(history.current)
    versions = _since_agreed(history, present)
    if not versions:
        return []
    agreed = versions[-1].promises
    moves = []
    for key in (*TERMS, "Lead", "Due date"):
        old = agreed.get(key, "")
        new = present.get(key, "")
        if name_key(old) != name_key(new):
            day = local_day(_held_since(versions, key, new))
            moves.append(f"{key} moved on {day}: {_shown(key, old)} → {_shown(key, new)}")
    return moves


def _since_agreed(history: History, present: Mapping[str, str]) -> list[_Promised]:
    """The versions from the newest back to the one in which the contract was agreed."""
    versions = []
    for entry in reversed(history.revisions()):
        version = history.version(entry.after_revision)
        if not version:
            continue
        promises = _promises(version)
        if not _is_same_agreement(promises, present):
            break
        versions.append(_Promised(ts=entry.ts, promises=promises))
    return versions


def _is_same_agreement(earlier: Mapping[str, str], present: Mapping[str, str]) -> bool:
    """It is if the `Agreed` line is the same or, without one, if no term has been added since."""
    if earlier.get(AGREED) != present.get(AGREED):
        return False
    return AGREED in present or present.keys() <= earlier.keys()


def _held_since(newest_first: Sequence[_Promised], key: str, value: str) -> datetime:
    since = newest_first[0].ts
    for version in newest_first:
        if version.promises.get(key, "") != value:
            break
        since = version.ts
    return since


def _shown(key: str, value: str) -> str:
    """A term is Markdown already, but a field is plain text."""
    text = value or "none"
    if key in TERMS:
        return text
    return escaped(text)
