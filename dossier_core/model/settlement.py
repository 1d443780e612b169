"""The choices that settle a conflict, apart from any view of them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from dossier_core.model.date_format import stored_day_text
from dossier_core.model.errors import invalid
from dossier_core.model.fields import Fields, Updates, Value, label
from dossier_core.model.line_merge import Clash, Part, clashes
from dossier_core.model.text import ended, lines

Side = Literal["current", "proposed", "both"]
SIDES: tuple[Side, ...] = ("current", "proposed", "both")
_BLANK_LINE = "\n\n"


class Dispute(NamedTuple):
    """One thing to decide: a field, or a hunk of the body."""

    field: str  # empty for a hunk
    title: str
    current: str
    proposed: str
    both: str | None  # None where two values cannot be kept
    base: str | None = None  # what both sides started from, if that is known


class Choice(NamedTuple):
    side: Side | Literal["edited"]
    text: str


def as_shown(dispute: Dispute) -> Dispute:
    """With a due date in the user's format."""
    if dispute.field != "due_date":
        return dispute
    return dispute._replace(
        current=stored_day_text(dispute.current),
        proposed=stored_day_text(dispute.proposed),
        base=dispute.base and stored_day_text(dispute.base),
    )


def field_dispute(key: str, current: Value, proposed: Value) -> Dispute:
    mine = _as_lines(current)
    other = _as_lines(proposed)
    both = None
    if key == "open_questions":
        both = "\n".join(dict.fromkeys((*current, *proposed)))
    elif key == "next_action" and other in mine:
        both = mine
    elif key == "next_action":
        both = "; ".join(text for text in (mine, other) if text)
    return Dispute(field=key, title=label(key), current=mine, proposed=other, both=both)


def _as_lines(value: Value) -> str:
    if isinstance(value, str):
        return value
    return "\n".join(value)


def _hunk_dispute(clash: Clash) -> Dispute:
    return Dispute(
        field="",
        title=clash.section or "Title",
        current=clash.current,
        proposed=clash.proposed,
        both=clash.both,
        base=clash.base,
    )


def merge_fields(
    base: Fields | None, current: Fields, updates: Updates
) -> tuple[dict[str, Value], list[Dispute]]:
    """The updates that apply cleanly, and those that someone else's change disputes."""
    clean = {}
    disputes = []
    for key, value in updates.items():
        is_resent = base is not None and value == base.value(key)
        if is_resent or value == current.value(key):
            continue
        if base and base.value(key) == current.value(key):
            clean[key] = value
            continue
        dispute = field_dispute(key, current.value(key), value)
        if base:
            dispute = dispute._replace(base=_as_lines(base.value(key)))
        disputes.append(dispute)
    return clean, disputes


class _Step(NamedTuple):
    """A choice, as what it takes to undo it."""

    dispute: int
    choices_before: dict[int, Choice]


class _Piece(NamedTuple):
    text: str
    dispute: int | None = None


class Settlement:
    """What merged by itself, what is in dispute, and the choices made so far."""

    def __init__(self, parts: Sequence[Part], updates: Updates, fields: Sequence[Dispute]) -> None:
        self._parts = parts
        self._updates = updates
        self._first_hunk = len(fields)
        self._steps: list[_Step] = []
        self.disputes = [*fields, *map(_hunk_dispute, clashes(parts))]
        self.choices: dict[int, Choice] = {}
        # By title: what was written for a dispute that has changed since.
        self.drafts: dict[str, str] = {}

    @property
    def undecided(self) -> list[int]:
        return [index for index in range(len(self.disputes)) if index not in self.choices]

    def pick(self, index: int, side: Side) -> None:
        dispute = self.disputes[index]
        text = getattr(dispute, side)
        if text is None:
            raise invalid(f"A dossier has one {dispute.title}: pick a side.")
        self._choose(index, Choice(side, text))

    def pick_rest(self, side: Side) -> list[str]:
        """Decide all that is open one way. Answers the fields that cannot hold both, so stay."""
        staying = []
        for index in self.undecided:
            if side == "both" and self.disputes[index].both is None:
                staying.append(self.disputes[index].title)
                self.pick(index, "current")
            else:
                self.pick(index, side)
        return staying

    def edit(self, index: int, text: str) -> None:
        if not self.disputes[index].field:
            text = ended(text)
        self._choose(index, Choice("edited", text))

    def undo(self) -> int | None:
        """Take back the last choice and answer which dispute it was for."""
        if not self._steps:
            return None
        step = self._steps.pop()
        self.choices = step.choices_before
        return step.dispute

    def carry_over(self, earlier: "Settlement") -> None:
        """Keep the choices whose disputes are still the same."""
        made = {earlier.disputes[index]: choice for index, choice in earlier.choices.items()}
        self.drafts = dict(earlier.drafts)
        for dispute, choice in made.items():
            if choice.side == "edited" and dispute not in self.disputes:
                self.drafts[dispute.title] = choice.text
        for index, dispute in enumerate(self.disputes):
            if dispute in made:
                self._choose(index, made[dispute])

    def _choose(self, index: int, choice: Choice) -> None:
        self._steps.append(_Step(dispute=index, choices_before=dict(self.choices)))
        self.choices[index] = choice

    def _text(self, index: int) -> str:
        if index in self.choices:
            return self.choices[index].text
        return self.disputes[index].current

    def _pieces(self) -> Iterator[_Piece]:
        """The result's text. A choice that leaves nothing does not leave two blank lines."""
        hunks = iter(range(self._first_hunk, len(self.disputes)))
        ending = _BLANK_LINE
        after_choice = False
        for part in self._parts:
            if isinstance(part, Clash):
                index = next(hunks)
                piece = _Piece(self._text(index), dispute=index)
            elif after_choice and part == "\n" and ending == _BLANK_LINE:
                continue
            else:
                piece = _Piece(part)
            yield piece
            ending = (ending + piece.text)[-len(_BLANK_LINE) :]
            after_choice = piece.dispute is not None

    @property
    def body(self) -> str:
        """The result; an undecided hunk stands as it is now."""
        return "".join(piece.text for piece in self._pieces())

    def span(self, index: int) -> range:
        """The lines of `body`, from 0, that a hunk's choice fills."""
        start = 0
        for piece in self._pieces():
            if piece.dispute == index:
                return range(start, start + len(lines(piece.text)))
            start += piece.text.count("\n")
        return range(0)

    @property
    def updates(self) -> Mapping[str, Value]:
        chosen: dict[str, Value] = {}
        for index, dispute in enumerate(self.disputes[: self._first_hunk]):
            if dispute.field == "open_questions":
                chosen[dispute.field] = tuple(self._text(index).split("\n"))
            else:
                chosen[dispute.field] = self._text(index)
        return chosen | dict(self._updates)
