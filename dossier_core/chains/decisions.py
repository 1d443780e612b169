"""Which decision on a fact stands, when several reviews have decided it."""

from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.chains.events import Event
from dossier_core.chains.outputs import Fact


class _Decision(NamedTuple):
    review_id: str
    fact_id: str


def standing(taken: Sequence[Event], set_aside: Sequence[Event]) -> dict[str, Fact]:
    """The facts by id, as these reviews leave them.

    A decision stands until a review that knew of it decides again. Of two that stand, a rejection
    wins.
    """
    reviews = [*taken, *set_aside]
    revised = _revised_by_name(reviews) | _revised_by_time(taken)
    decided: dict[str, Fact] = {}
    for review in reviews:
        for values in review["facts"]:
            fact = Fact(**values)
            if _Decision(review_id=review["id"], fact_id=fact.id) in revised:
                continue
            if fact.id not in decided or fact.approval == "rejected":
                decided[fact.id] = fact
    return decided


def _revised_by_name(reviews: Sequence[Event]) -> set[_Decision]:
    revised = set()
    for review in reviews:
        for earlier_id in review.get("revises", ()):
            for fact in review["facts"]:
                revised.add(_Decision(review_id=earlier_id, fact_id=fact["id"]))
    return revised


def _revised_by_time(reviews: Sequence[Event]) -> set[_Decision]:
    """Before format 3 a review did not say what it revised, and only its time tells."""
    early = [review for review in reviews if "revises" not in review]
    revised = set()
    latest: dict[str, _Decision] = {}
    for review in sorted(early, key=lambda review: review["ts"]):
        for fact in review["facts"]:
            fact_id = fact["id"]
            if fact_id in latest:
                revised.add(latest[fact_id])
            latest[fact_id] = _Decision(review_id=review["id"], fact_id=fact_id)
    return revised
