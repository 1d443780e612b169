"""Finding what a chain was asked to do, after its initialiser has been emptied."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from dossier_core.chains.graph import TYPES
from dossier_core.chains.storage import Chains
from dossier_core.model.ids import slugify
from dossier_core.store import files

_Record = Mapping[str, object]
_ASKS_FOR_WORK = re.compile(
    r"(?:(?:hi|hello|hey|ok|okay|please|let['’]s|help me|(?:can|could|would) you)\W+)*"
    r"(?:build|make|create|write|design|research|generate|draft|i want|i need|i['’]d like)\b",
    re.IGNORECASE,
)
# "Make Evaluate stricter" and "write the files" speak to the chain, and are not its purpose.
_ABOUT_THE_CHAIN = re.compile(
    r"\b(?:nodes?|edges?|gate|initiali[sz]er|repair|retry|(?:last|the) run|to (?:know|run|see)"
    r"|(?:the|this) (?:chain|graph|files|request|prompt)|passed files|(?:make|run) (?:it|sure)"
    rf"|(?:{'|'.join(TYPES)}) (?:step|after|before)|make (?:{'|'.join(TYPES)}))\b",
    re.IGNORECASE,
)


class LostRequest(NamedTuple):
    text: str
    found_in: str  # "the conversation" or "the last run"


def find(chains: Chains, name: str) -> LostRequest | None:
    """A request that the chain is known to have had comes before one that was only spoken of."""
    records, _damaged = files.read_records(chains.path(name, ".chat.jsonl"))
    applied = _last_applied(records) or _built_from(records, name)
    if applied:
        return LostRequest(applied, found_in="the conversation")
    for run in reversed(chains.readable_runs()):
        if run.chain == name and run.graph.initialiser.request:
            return LostRequest(run.graph.initialiser.request, found_in="the last run")
    spoken = _first_asked_for(records) or _first_proposed(records)
    if spoken:
        return LostRequest(spoken, found_in="the conversation")
    return None


def _request_in(values: object) -> str:
    match values:
        case {"request": str(request)}:
            return request.strip()
    return ""


def _proposed_in(record: _Record) -> str:
    operations = record.get("operations")
    if not isinstance(operations, list):
        return ""
    for operation in reversed(operations):
        if isinstance(operation, dict) and _request_in(operation.get("values")):
            return _request_in(operation["values"])
    return ""


def _last_applied(records: Sequence[_Record]) -> str:
    applied = ""
    on_open_card = ""
    for record in records:
        if record.get("speaker") == "applied":
            applied = on_open_card or applied
        elif record.get("operations") or record.get("action"):
            on_open_card = _proposed_in(record)
    return applied


def _built_from(records: Sequence[_Record], name: str) -> str:
    """The card that built a chain is the first one applied, and its name opens the chain's.

    Any other card for a build made another chain.
    """
    before_applying = takewhile(lambda record: record.get("speaker") != "applied", records)
    actions = [record["action"] for record in before_applying if record.get("action")]
    if not actions or not isinstance(actions[-1], dict):
        return ""
    card = actions[-1]
    stem = slugify(str(card.get("name") or card.get("template") or ""))
    if not name.startswith(stem):
        return ""
    return _request_in(card)


def _first_asked_for(records: Sequence[_Record]) -> str:
    for record in records:
        text = record.get("text")
        if record.get("speaker") != "you" or not isinstance(text, str):
            continue
        if _ASKS_FOR_WORK.match(text.strip()) and not _ABOUT_THE_CHAIN.search(text):
            return text.strip()
    return ""


def _first_proposed(records: Sequence[_Record]) -> str:
    return next(filter(None, map(_proposed_in, records)), "")
