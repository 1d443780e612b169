"""Whether a new topic is probably one that exists.

It needs no index, so promoting never waits for one.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from dossier_core.model import citations, sections
from dossier_core.model.fields import Fields
from dossier_core.model.listing import Row
from dossier_core.search import analysis, contrast

LIKELY = 0.6
_COMPARED = 8  # bodies that are read
_BODY_CHARACTERS = 20_000
_MOST_SUGGESTED = 3
_GENERIC_WEIGHT = 0.4
_MENTION_WEIGHT = 0.6  # of a name's word that is only in the other topic's text
_SHORTEST_TEXT = 25  # terms: a shorter text counts as this long, so that it proves little
_OTHER_LABEL_DISCOUNT = 0.55
_WEIGHT_OF_THE_REST = 0.3  # of the similarity of the words that two names do not share
_ALIKE_IN_MEANING = 0.68  # the similarity, with that added, which counts as `LIKELY`
_UNALIKE_IN_MEANING = 0.3  # and that which counts as nothing
_SWAP_DISCOUNT = 0.8
_COMPARED_BY_MEANING = 4
# Each question to the model takes some milliseconds, so hopeless ones are not put.
_HOPEFUL_BY_WORDS = 0.3
_HOPEFUL_BY_MEANING = 0.5
# Words that say what kind of work a topic is and not what it is about.
_GENERIC_WORDS = """
    add audit build change cleanup create fix handoff improve investigate investigation issue
    launch migrate migration move new notes plan problem process project proposal redesign reduce
    review rollout session set setup task topic update upgrade work
"""
_GENERIC = frozenset(analysis.key_terms(_GENERIC_WORDS))
# Words that any body has.
_OUTLINE_WORDS = " ".join(sections.STANDARD) + " none rejected last polled"
_OUTLINE = frozenset(analysis.key_terms(_OUTLINE_WORDS))


class Likeness(NamedTuple):
    row: Row
    confidence: float
    reason: str


class Meaning(NamedTuple):
    """What the model says of a new name."""

    nearest: Sequence[tuple[Row, float]]  # topics, by their nearest entry
    similarity: Callable[[str, str], float]
    can_read: Callable[[str], bool]


@lru_cache(maxsize=100_000)
def _name_terms(name: str) -> dict[str, str]:
    """Each term with the word that it came from."""
    words = analysis.words(name)
    telling = [word for word in words if _is_telling(word, last_word=words[-1])]
    kept = telling or words or [name]
    return {analysis.forms(word)[0]: word for word in kept}


def _is_telling(word: str, last_word: str) -> bool:
    if len(word) == 1 and word == last_word:
        return True  # it tells "Plan A" from "Plan B"
    return word not in analysis.STOP_WORDS


@lru_cache(maxsize=100_000)
def _field_terms(fields: Fields) -> frozenset[str]:
    text = " ".join([fields.name, fields.next_action, *fields.open_questions])
    return frozenset(analysis.key_terms(text))


@lru_cache(maxsize=1)  # a body is compared by its words, and then by its meaning
def _body_terms(body: str) -> frozenset[str]:
    text = citations.PATTERN.sub("", body[:_BODY_CHARACTERS])
    return analysis.distinct_key_terms(text) - _OUTLINE


def _alike(one: str, other: str) -> bool:
    """The same word but for a slip or an ending: postgres and postgresql."""
    if one == other:
        return True
    if not one.isalpha() or not other.isalpha() or min(len(one), len(other)) < 5:
        return False
    if one.startswith(other) or other.startswith(one):
        return True
    # Slow to import, and the app's first paint would wait for it.
    from rapidfuzz.distance import OSA

    return len(one) > 5 and OSA.distance(one, other) < 2


def _labels(terms: Iterable[str]) -> set[str]:
    """Lone letters, and terms with a digit in them."""
    return {term for term in terms if len(term) == 1 or any(map(str.isdigit, term))}


def _labels_differ(one: Iterable[str], other: Iterable[str]) -> bool:
    """Whether each name has a label that the other lacks: Q1 and Q2, or 2026 and 2027."""
    ours, theirs = _labels(one), _labels(other)
    return bool(ours - theirs and theirs - ours)


class _NewTopic:
    """A name and a body, to be compared with the topics that exist."""

    def __init__(self, name: str, body: str, rows: Sequence[Row]) -> None:
        self._rows = rows
        self._written_name = name
        self._written_body = body[:_BODY_CHARACTERS]
        self._name = _name_terms(name)
        self._body = _body_terms(body)
        self._name_and_body = self._body.union(self._name)
        self._old_names = [_name_terms(row.fields.name) for row in rows]
        self._uses = Counter(chain.from_iterable(self._old_names))
        self._new_term_for = self._match_old_terms()

    def _match_old_terms(self) -> dict[str, str]:
        """For each term of an old name that is like one of the new name, that one."""
        beginnings = {term[:2] for term in self._name}
        new_term_for = {}
        for old_term in self._uses:
            if old_term[:2] not in beginnings:
                continue
            for new_term in self._name:
                if _alike(old_term, new_term):
                    new_term_for[old_term] = new_term
        return new_term_for

    def _weight(self, term: str) -> float:
        """Less for a term that many names have."""
        commonness = 1 + math.log(max(1, self._uses[term])) / 3
        if term in _GENERIC:
            return _GENERIC_WEIGHT / commonness
        return 1 / commonness

    def _total_weight(self, terms: Iterable[str]) -> float:
        return sum(map(self._weight, terms))

    def shortlist(self) -> list[Row]:
        """The topics whose bodies are worth reading, judged by their fields."""
        matched = self._new_term_for.keys()
        by_name = []
        others = []
        for row, old_name in zip(self._rows, self._old_names, strict=True):
            if matched.isdisjoint(old_name):
                others.append(row)
            else:
                by_name.append(row)
        by_fields = []
        if len(by_name) < _COMPARED:
            by_fields = [row for row in others if self._is_mentioned_in(row.fields)]
        return sorted(by_name + by_fields, key=self._promise, reverse=True)[:_COMPARED]

    def _is_mentioned_in(self, fields: Fields) -> bool:
        return not _field_terms(fields).isdisjoint(self._name)

    def _promise(self, row: Row) -> float:
        """A rough likeness that needs no body."""
        in_name = sum(map(self._promise_of_term, _name_terms(row.fields.name)))
        in_fields = len(self._name_and_body & _field_terms(row.fields))
        return max(in_name, 0) + 0.2 * math.sqrt(in_fields)

    def _promise_of_term(self, old_term: str) -> float:
        if old_term in self._new_term_for:
            return self._weight(old_term)
        return -0.1

    def compare(self, row: Row, old_body: str) -> Likeness:
        old_name = _name_terms(row.fields.name)
        old_text = _body_terms(old_body) | _field_terms(row.fields)
        shared = {self._new_term_for[term] for term in old_name if term in self._new_term_for}
        mentioned = (self._name.keys() - shared) & old_text

        # How much of each name the other topic accounts for.
        accounted_for = self._total_weight(shared) + _MENTION_WEIGHT * self._total_weight(mentioned)
        of_new_name = accounted_for / self._total_weight(self._name)
        of_old_name = sum(map(self._echo, old_name)) / self._total_weight(old_name)
        confidence = 0.6 * max(of_new_name, of_old_name) + 0.4 * min(of_new_name, of_old_name)

        shorter_text = min(len(self._body), len(old_text))
        text_share = len(self._body & old_text) / max(shorter_text, _SHORTEST_TEXT)
        confidence += (1 - confidence) * text_share * 0.6
        if _labels_differ(self._name, old_name):
            confidence *= _OTHER_LABEL_DISCOUNT
        reason = self._reason(shared, mentioned, text_share)
        return Likeness(row=row, confidence=confidence, reason=reason)

    def reconsider(self, by_words: Likeness, old_body: str, meaning: Meaning) -> Likeness:
        """Meaning can raise a likeness, and names that stand in contrast lower it."""
        row = by_words.row
        if not meaning.can_read(self._written_name) and not meaning.can_read(row.fields.name):
            return by_words  # any two names in a language that it does not know seem alike to it
        new, old = self._sides(row, old_body)
        respaced = contrast.respaced(new.name, old.name)
        if _labels_differ(self._name.keys() - respaced, _name_terms(old.name).keys() - respaced):
            return by_words
        if contrast.name_different_things(new, old):
            return by_words._replace(confidence=by_words.confidence * _OTHER_LABEL_DISCOUNT)
        similarity = self._similarity(by_words, meaning)
        confidence = by_words.confidence
        if contrast.swapped_term(new, old):
            similarity *= _SWAP_DISCOUNT
            confidence *= _SWAP_DISCOUNT
        span = _ALIKE_IN_MEANING - _UNALIKE_IN_MEANING
        by_meaning = _as_confidence((similarity - _UNALIKE_IN_MEANING) / span)
        if by_meaning <= confidence:
            return by_words._replace(confidence=confidence)
        reason = "; ".join(filter(None, ["it is close in meaning", by_words.reason]))
        return Likeness(row=row, confidence=by_meaning, reason=reason)

    def _sides(self, row: Row, old_body: str) -> tuple[contrast.Side, contrast.Side]:
        old_name = _name_terms(row.fields.name)
        old_terms = [self._new_term_for.get(term, term) for term in old_name]
        old_text = _body_terms(old_body) | _field_terms(row.fields)
        new = contrast.Side(
            name=self._written_name,
            text=self._written_body,
            terms=list(self._name),
            own=self._name.keys() - old_text.union(old_terms),
        )
        old = contrast.Side(
            name=row.fields.name,
            text=old_body[:_BODY_CHARACTERS],
            terms=old_terms,
            own=set(old_terms) - self._name_and_body,
        )
        return new, old

    def _similarity(self, by_words: Likeness, meaning: Meaning) -> float:
        """A shared word brings any two names near, so what is left of them counts as well."""
        row = by_words.row
        whole = next((near for other, near in meaning.nearest if other.folder == row.folder), 0.0)
        if not whole and by_words.confidence >= _HOPEFUL_BY_WORDS:  # it may have no vectors yet
            whole = meaning.similarity(self._written_name, row.fields.name)
        if whole < _HOPEFUL_BY_MEANING:
            return whole
        old_name = _name_terms(row.fields.name)
        shared = {self._new_term_for.get(term) for term in old_name}
        new_rest = [word for term, word in self._name.items() if term not in shared]
        old_rest = [word for term, word in old_name.items() if term not in self._new_term_for]
        if not new_rest or not old_rest:
            return whole
        rest = meaning.similarity(" ".join(new_rest), " ".join(old_rest))
        return whole + _WEIGHT_OF_THE_REST * rest

    def _echo(self, old_term: str) -> float:
        """The weight with which the new topic repeats a term of an old name."""
        if old_term in self._new_term_for:
            return self._weight(old_term)
        if old_term in self._body:
            return self._weight(old_term) * _MENTION_WEIGHT
        return 0.0

    def _reason(self, shared: set[str], mentioned: set[str], text_share: float) -> str:
        reasons = []
        if shared:
            words = ", ".join(word for term, word in self._name.items() if term in shared)
            reasons.append(f"the names share {words}")
        if mentioned:
            words = ", ".join(self._name[term] for term in sorted(mentioned))
            reasons.append(f"it mentions {words}")
        if text_share >= 0.3:
            reasons.append(f"{text_share:.0%} of the text's words are in it")
        return "; ".join(reasons)


def _as_confidence(share_of_enough: float) -> float:
    """`LIKELY` for just enough, and never certainty."""
    if share_of_enough <= 1:
        return LIKELY * share_of_enough
    return 1 - (1 - LIKELY) / share_of_enough


def likely_duplicates(
    name: str,
    body: str,
    rows: Sequence[Row],
    body_of: Callable[[Row], str],
    *,
    at_least: float = LIKELY,
    meaning: Meaning | None = None,
) -> list[Likeness]:
    """Up to three, the likeliest first."""
    topic = _NewTopic(name, body, rows)
    found = []
    shortlist = {row.folder: row for row in topic.shortlist()}
    if meaning:
        shortlist.update((row.folder, row) for row, _ in meaning.nearest[:_COMPARED_BY_MEANING])
    for row in shortlist.values():
        old_body = body_of(row)
        likeness = topic.compare(row, old_body)
        if meaning:
            likeness = topic.reconsider(likeness, old_body, meaning)
        if likeness.confidence >= at_least:
            found.append(likeness._replace(confidence=round(likeness.confidence, 2)))
    found.sort(key=lambda likeness: -likeness.confidence)
    return found[:_MOST_SUGGESTED]
