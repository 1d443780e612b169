"""Leads, and a list narrowed to one of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Row
from dossier_core.model.text import fold, match_rank, name_key

lead_key = lru_cache(maxsize=4096)(name_key)


class Scope(NamedTuple):
    """Whose dossiers: everyone's (None), nobody's (""), or one lead's. So a lead named "All" is just a lead."""

    lead: str | None = None

    @property
    def title(self) -> str:
        return "All" if self.lead is None else self.lead or "Unassigned"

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


def _groups(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Rows by lead, under the commonest spelling."""
    spelt: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        spelt[row.fields.lead].append(row)
    groups: dict[str, list[Row]] = defaultdict(list)
    usual: dict[str, str] = {}
    for name in sorted(spelt, key=lambda name: (-len(spelt[name]), not name.istitle(), name)):
        groups[usual.setdefault(lead_key(name), name)] += spelt[name]
    return groups


def _summary(lead: str, rows: Sequence[Row]) -> LeadSummary:
    statuses = [row.fields.status for row in rows]
    live = len(rows) - statuses.count("resolved") - statuses.count("archived")
    return LeadSummary(
        Scope(lead),
        rows,
        live,
        statuses.count("blocked"),
        sum([len(row.conflicts) for row in rows]),
    )


def names(rows: Iterable[Row]) -> list[str]:
    return sorted(filter(None, _groups(rows)), key=fold)


def summaries(rows: Sequence[Row]) -> list[LeadSummary]:
    """All and Unassigned, then each lead by name."""
    groups = _groups(rows)
    each = [_summary(name, groups[name]) for name in sorted({"", *groups}, key=fold)]
    totals = (
        sum(lead.live for lead in each),
        sum(lead.blocked for lead in each),
        sum(lead.conflicts for lead in each),
    )
    return [LeadSummary(Scope(), rows, *totals), *each]


def resolve(typed: str, known: Sequence[str], *, loosely: bool) -> str:
    """The lead that was meant. Reads may pass `loosely`, which takes a part of a name if only one lead has it."""
    if exact := [name for name in known if lead_key(name) == lead_key(typed)]:
        return exact[0]
    ranks = {
        name: rank
        for name in known
        if (rank := match_rank(fold(lead_key(typed)), fold(name))) is not None
    }
    near = [name for name in ranks if ranks[name] == 0] or [
        name for name in ranks if ranks[name] < 3
    ]
    if loosely and len(near) == 1:
        return near[0]
    if loosely and near:
        message = f'"{typed}" could be {" or ".join(near[:10])}.'
        raise DossierError("ambiguous_target", message, details={"candidates": near[:10]})
    hint = (
        f"Did you mean {' or '.join(near[:10])}?"
        if near
        else f"Leads: {', '.join(known[:20]) or 'none yet'}."
    )
    raise DossierError(
        "not_found", f'There is no lead "{typed}". {hint}', details={"suggestions": near[:10]}
    )


def narrowed(leads: Sequence[LeadSummary], typed: str) -> tuple[list[LeadSummary], int]:
    """Those that fit what was typed, and the position of the best fit. A person beats a pinned entry of that name."""
    query = fold(lead_key(typed))
    ranked = [
        (rank, lead)
        for lead in leads
        if (rank := match_rank(query, fold(lead.scope.title))) is not None
    ]
    best = min(
        range(len(ranked)), key=lambda n: (ranked[n][0], not ranked[n][1].scope.lead), default=0
    )
    return [lead for _, lead in ranked], best if query else 0
