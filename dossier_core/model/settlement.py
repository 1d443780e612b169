"""The choices that settle a conflict, apart from any view of them."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from dossier_core.model.errors import invalid
from dossier_core.model.fields import Fields, Updates, Value, label
from dossier_core.model.merge import Clash, Part, clashes
from dossier_core.model.text import lines

Side = Literal["current", "proposed", "both"]
SIDES: tuple[Side, ...] = ("current", "proposed", "both")


class Dispute(NamedTuple):
    """One thing to decide: a field, or a hunk of the body."""

    field: str  # empty for a hunk
    title: str
    current: str
    proposed: str
    both: str | None  # None where two values cannot be kept


class Choice(NamedTuple):
    side: Side | Literal["edited"]
    text: str


def field_dispute(key: str, current: Value, proposed: Value) -> Dispute:
    mine, other = (
        value if isinstance(value, str) else "\n".join(value) for value in (current, proposed)
    )
    both = None
    if key == "open_questions":
        both = "\n".join(dict.fromkeys((*current, *proposed)))
    elif key == "next_action":
        both = mine if other in mine else "; ".join(filter(None, (mine, other)))
    return Dispute(key, label(key), mine, other, both)


def merge_fields(
    base: Fields | None, current: Fields, updates: Updates
) -> tuple[dict[str, Value], list[Dispute]]:
    """The updates that apply cleanly, and the fields that someone else has changed to something else."""
    clean, disputes = {}, []
    for key, value in updates.items():
        is_resent = base is not None and value == base.value(key)
        if is_resent or value == current.value(key):
            continue
        if base and base.value(key) == current.value(key):
            clean[key] = value
        else:
            disputes.append(field_dispute(key, current.value(key), value))
    return clean, disputes


class Settlement:
    """What merged by itself, what is in dispute, and the choices made so far."""

    def __init__(self, parts: Sequence[Part], updates: Updates, fields: Sequence[Dispute]) -> None:
        self._parts = parts
        self._updates = updates
        hunks = [
            Dispute("", c.section or "Title", c.current, c.proposed, c.both) for c in clashes(parts)
        ]
        self._first_hunk = len(fields)
        self.disputes = [*fields, *hunks]
        self.choices: dict[int, Choice] = {}
        self.drafts: dict[
            str, str
        ] = {}  # by title: what was written for a dispute that has changed since
        self._undo: list[tuple[int, dict[int, Choice]]] = []

    @property
    def undecided(self) -> list[int]:
        return [n for n in range(len(self.disputes)) if n not in self.choices]

    def pick(self, index: int, side: Side) -> None:
        dispute = self.disputes[index]
        if (text := getattr(dispute, side)) is None:
            raise invalid(f"A dossier has one {dispute.title}: pick a side.")
        self._choose(index, Choice(side, text))

    def pick_rest(self, side: Side) -> list[str]:
        """Decide all that is open one way. Answers the fields that stay current because they cannot hold both."""
        single = [n for n in self.undecided if side == "both" and self.disputes[n].both is None]
        for index in self.undecided:
            self.pick(index, "current" if index in single else side)
        return [self.disputes[index].title for index in single]

    def edit(self, index: int, text: str) -> None:
        ended = (
            text if self.disputes[index].field or not text or text.endswith("\n") else text + "\n"
        )
        self._choose(index, Choice("edited", ended))

    def undo(self) -> int | None:
        """Take back the last choice and answer which dispute it was for."""
        if not self._undo:
            return None
        index, self.choices = self._undo.pop()
        return index

    def carry_over(self, earlier: "Settlement") -> None:
        """Keep the choices whose disputes are still the same."""
        made = {earlier.disputes[index]: choice for index, choice in earlier.choices.items()}
        written = {
            d.title: c.text
            for d, c in made.items()
            if c.side == "edited" and d not in self.disputes
        }
        self.drafts = earlier.drafts | written
        for index, dispute in enumerate(self.disputes):
            if dispute in made:
                self._choose(index, made[dispute])

    def _choose(self, index: int, choice: Choice) -> None:
        self._undo.append((index, dict(self.choices)))
        self.choices[index] = choice

    def _text(self, index: int) -> str:
        return self.choices[index].text if index in self.choices else self.disputes[index].current

    def _pieces(self) -> list[tuple[int | None, str]]:
        """The result's text in pieces, each with the number of its dispute if it has one."""
        pieces: list[tuple[int | None, str]] = []
        number = self._first_hunk
        ending = "\n\n"
        for part in self._parts:
            if isinstance(part, Clash):
                pieces.append((number, self._text(number)))
                number += 1
                ending = (ending + pieces[-1][1])[-2:]
                continue
            after_choice = bool(pieces) and pieces[-1][0] is not None
            is_second_gap = after_choice and part == "\n" and ending == "\n\n"
            if not is_second_gap:
                pieces.append((None, part))
                ending = (ending + part[-2:])[-2:]
        return pieces

    @property
    def body(self) -> str:
        """The result; an undecided hunk stands as it is now."""
        return "".join(text for _, text in self._pieces())

    def span(self, index: int) -> range:
        """The lines of `body`, from 0, that a hunk's choice fills."""
        start = 0
        for number, text in self._pieces():
            if number == index:
                return range(start, start + len(lines(text)))
            start += text.count("\n")
        return range(0)

    @property
    def updates(self) -> Mapping[str, Value]:
        chosen: dict[str, Value] = {}
        for index, dispute in enumerate(self.disputes[: self._first_hunk]):
            text = self._text(index)
            chosen[dispute.field] = (
                tuple(text.split("\n")) if dispute.field == "open_questions" else text
            )
        return chosen | dict(self._updates)
