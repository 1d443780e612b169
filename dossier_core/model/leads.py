"""Leads, and a list narrowed to one of them."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Row
from dossier_core.model.text import EXACT, INSIDE_A_WORD, fold, match_rank, name_key

lead_key = lru_cache(maxsize=4096)(name_key)
_MOST_SUGGESTED = 10
_MOST_LISTED = 20


class Scope(NamedTuple):
    """Whose dossiers: everyone's (None), nobody's (""), or one lead's.

    So a lead who is named "All" is just a lead.
    """

    lead: str | None = None

    @property
    def title(self) -> str:
        if self.lead is None:
            return "All"
        return self.lead or "Unassigned"

    def select(self, rows: Iterable[Row]) -> list[Row]:
        if self.lead is None:
            return list(rows)
        key = lead_key(self.lead)
        return [row for row in rows if lead_key(row.fields.lead) == key]


class LeadSummary(NamedTuple):
    scope: Scope
    rows: Sequence[Row]
    live: int
    blocked: int
    conflicts: int
    snoozed: int = 0  # these are in neither `live` nor `blocked`


def _groups(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Rows by lead, under the commonest spelling."""
    by_spelling: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_spelling[row.fields.lead].append(row)

    def commonest_first(name: str) -> tuple[int, bool, str]:
        return -len(by_spelling[name]), not name.istitle(), name

    groups: dict[str, list[Row]] = defaultdict(list)
    usual_spellings: dict[str, str] = {}
    for name in sorted(by_spelling, key=commonest_first):
        usual = usual_spellings.setdefault(lead_key(name), name)
        groups[usual] += by_spelling[name]
    return groups


def summary(lead: str, rows: Sequence[Row], snoozed: Container[str] = ()) -> LeadSummary:
    """`snoozed` has ids."""
    statuses = [row.fields.status for row in rows if row.id not in snoozed or not row.fields.live]
    finished = statuses.count("resolved") + statuses.count("archived")
    return LeadSummary(
        scope=Scope(lead),
        rows=rows,
        live=len(statuses) - finished,
        blocked=statuses.count("blocked"),
        conflicts=sum([len(row.conflicts) for row in rows]),
        snoozed=len(rows) - len(statuses),
    )


def names(rows: Iterable[Row]) -> list[str]:
    return sorted((name for name in _groups(rows) if name), key=fold)


def summaries(
    rows: Sequence[Row], people: Sequence[str] = (), snoozed: Container[str] = ()
) -> list[LeadSummary]:
    """All and Unassigned, then each lead by name, among them `people` who may lead nothing."""
    groups = _groups(rows)
    spellings = {lead_key(name): name for name in groups}
    for name in people:
        groups[name] = groups.pop(spellings.get(lead_key(name), name), [])
    each = [summary(name, groups[name], snoozed) for name in sorted({"", *groups}, key=fold)]
    everyone = LeadSummary(
        scope=Scope(),
        rows=rows,
        live=sum(lead.live for lead in each),
        blocked=sum(lead.blocked for lead in each),
        conflicts=sum(lead.conflicts for lead in each),
        snoozed=sum(lead.snoozed for lead in each),
    )
    return [everyone, *each]


def resolve(typed: str, known: Sequence[str], *, loosely: bool) -> str:
    """The lead that was meant.

    Reads may pass `loosely`, which takes a part of a name if only one lead has it.
    """
    for name in known:
        if lead_key(name) == lead_key(typed):
            return name
    fitting = near(typed, known)[:_MOST_SUGGESTED]
    choices = " or ".join(fitting)
    if loosely and len(fitting) == 1:
        return fitting[0]
    if loosely and fitting:
        message = f'"{typed}" could be {choices}.'
        raise DossierError("ambiguous_target", message, details={"candidates": fitting})
    if fitting:
        hint = f"Did you mean {choices}?"
    else:
        hint = f"Leads: {', '.join(known[:_MOST_LISTED]) or 'none yet'}."
    message = f'There is no lead "{typed}". {hint}'
    raise DossierError("not_found", message, details={"suggestions": fitting})


def near(typed: str, known: Sequence[str]) -> list[str]:
    """The names that differ only in accents or, failing that, have words that begin so."""
    query = fold(lead_key(typed))
    ranks = {name: match_rank(query, fold(name)) for name in known}
    same = [name for name, rank in ranks.items() if rank == EXACT]
    begun = [name for name, rank in ranks.items() if rank not in (None, INSIDE_A_WORD)]
    return same or [name for name in begun if not _needs_a_word_twice(query, fold(name))]


def _needs_a_word_twice(query: str, name: str) -> bool:
    """So that "Al Allen" is not taken for Maya Allen."""
    typed = query.split()
    fitting = [{word for word in name.split() if word.startswith(part)} for part in typed]
    used = [word for word in name.split() if any(word in words for words in fitting)]
    return all(fitting) and len(used) < len(typed)


def narrowed(leads: Sequence[LeadSummary], typed: str) -> tuple[list[LeadSummary], int]:
    """Those that fit what was typed, and the position of the best fit.

    A person beats a pinned entry of that name.
    """
    query = fold(lead_key(typed))
    fitting = []
    grades = []
    for lead in leads:
        rank = match_rank(query, fold(lead.scope.title))
        if rank is not None:
            is_pinned = not lead.scope.lead
            fitting.append(lead)
            grades.append((rank, is_pinned))
    if not query or not fitting:
        return fitting, 0
    return fitting, grades.index(min(grades))
