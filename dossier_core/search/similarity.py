"""Whether a new topic is probably one that exists. It needs no index, so promoting never waits for one."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from dossier_core.model import citations, sections
from dossier_core.model.fields import Fields
from dossier_core.model.listing import Row
from dossier_core.search import analysis

LIKELY = 0.6
_COMPARED = 8  # bodies that are read
_BODY_CHARACTERS = 20_000
# Words that say what kind of work a topic is and not what it is about.
_GENERIC = frozenset(
    analysis.key_terms(
        "add audit build change cleanup create fix handoff improve investigate investigation issue launch migrate "
        "migration move new notes plan problem process project proposal redesign reduce review rollout session set "
        "setup task topic update upgrade work"
    )
)
_OUTLINE = frozenset(
    analysis.key_terms(" ".join((*sections.STANDARD, "none rejected last polled")))
)


class Likeness(NamedTuple):
    row: Row
    confidence: float
    reason: str


@lru_cache(maxsize=100_000)
def _name_terms(name: str) -> dict[str, str]:
    """Each term with the word that it came from. A last lone letter tells "Plan A" from "Plan B"."""
    words = analysis.words(name)
    kept = [
        word
        for word in words
        if word not in analysis.STOP_WORDS or (len(word) == 1 and word is words[-1])
    ]
    return {analysis.forms(word)[0]: word for word in kept or words or [name]}


@lru_cache(maxsize=100_000)
def _field_terms(fields: Fields) -> frozenset[str]:
    return frozenset(
        analysis.key_terms(" ".join((fields.name, fields.next_action, *fields.open_questions)))
    )


def _body_terms(body: str) -> frozenset[str]:
    return (
        frozenset(analysis.key_terms(citations.PATTERN.sub("", body[:_BODY_CHARACTERS]))) - _OUTLINE
    )


def _alike(one: str, other: str) -> bool:
    """The same word but for a slip or an ending: postgres and postgresql."""
    if one == other or not (one.isalpha() and other.isalpha()) or min(len(one), len(other)) < 5:
        return one == other
    from rapidfuzz.distance import (
        OSA,  # slow to import, and the app's first paint would wait for it
    )

    return (
        one.startswith(other)
        or other.startswith(one)
        or (len(one) > 5 and OSA.distance(one, other) < 2)
    )


def _labels(terms: dict[str, str]) -> set[str]:
    return {term for term in terms if len(term) == 1 or any(char.isdigit() for char in term)}


def likely_duplicates(
    name: str,
    body: str,
    rows: Sequence[Row],
    body_of: Callable[[Row], str],
    *,
    at_least: float = LIKELY,
) -> list[Likeness]:
    """Up to three, the likeliest first."""
    wanted, content = _name_terms(name), _body_terms(body)
    everything = content.union(wanted)
    names = [_name_terms(row.fields.name) for row in rows]
    uses = Counter(chain.from_iterable(names))
    starts = {mine[:2] for mine in wanted}
    kin = {
        term: mine for term in uses if term[:2] in starts for mine in wanted if _alike(term, mine)
    }

    def weight(term: str) -> float:
        return (0.4 if term in _GENERIC else 1) / (1 + math.log(max(1, uses[term])) / 3)

    def overlap(position: int) -> float:
        row = rows[position]
        in_name = sum(weight(term) if term in kin else -0.1 for term in names[position])
        return max(in_name, 0) + 0.2 * math.sqrt(len(everything & _field_terms(row.fields)))

    sharing = [n for n, terms in enumerate(names) if not kin.keys().isdisjoint(terms)]
    if len(sharing) < _COMPARED:
        sharing += [
            n
            for n, row in enumerate(rows)
            if n not in sharing and not _field_terms(row.fields).isdisjoint(wanted)
        ]
    found = []
    for position in sorted(sharing, key=overlap, reverse=True)[:_COMPARED]:
        row, theirs = rows[position], names[position]
        shared = {kin[term] for term in theirs if term in kin}
        known = _body_terms(body_of(row)) | _field_terms(row.fields)
        mentioned = (wanted.keys() - shared) & known
        # How much of the new name the old topic accounts for, and how much of the old name the new one does.
        forward = (sum(map(weight, shared)) + 0.6 * sum(map(weight, mentioned))) / sum(
            map(weight, wanted)
        )
        echoed = sum(weight(t) * (1 if t in kin else 0.6 if t in content else 0) for t in theirs)
        backward = echoed / sum(map(weight, theirs))
        confidence = 0.6 * max(forward, backward) + 0.4 * min(forward, backward)
        text = len(content & known) / max(min(len(content), len(known)), 25)
        confidence += (1 - confidence) * text * 0.6
        if _labels(wanted) - _labels(theirs) and _labels(theirs) - _labels(wanted):
            confidence *= 0.55  # Q1 and Q2, or 2026 and 2027
        if confidence >= at_least:
            reasons = [
                f"the names share {', '.join(word for t, word in wanted.items() if t in shared)}"
                if shared
                else "",
                f"it mentions {', '.join(wanted[term] for term in sorted(mentioned))}"
                if mentioned
                else "",
                f"{text:.0%} of the text's words are in it" if text >= 0.3 else "",
            ]
            found.append(Likeness(row, round(confidence, 2), "; ".join(filter(None, reasons))))
    return sorted(found, key=lambda likeness: -likeness.confidence)[:3]
