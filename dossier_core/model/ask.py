"""An ask: what is needed, from whom, by when. Every list loads this, so it has no parser."""

from collections.abc import Callable
from typing import NamedTuple, TypedDict

from dossier_core.model.date_format import stored_day_text

UNRAISED = "unraised"
RAISED = "raised"
PROMISED = "promised"
DONE = "done"
DROPPED = "dropped"
STATES = (UNRAISED, RAISED, PROMISED, DONE, DROPPED)
CLOSED = (DONE, DROPPED)
OPEN = "open"  # not a state, but a change: back to how it stood before it was closed

# `from` is a keyword, so this cannot be a class.
Reported = TypedDict(
    "Reported",
    {
        "id": str,
        "text": str,
        "from": str,
        "to": str,
        "topic": str,
        "page": str,
        "state": str,
        "due": str,
        "raised": str,
        "promised": str,
        "closed": str,
        "private": bool,
    },
)


class Ask(NamedTuple):
    """As a file has it. Dates are ISO or empty, and a side that is not named is empty."""

    id: str
    text: str
    giver: str  # `from`; in the short form, the `@name` as typed
    taker: str  # `to`
    state: str
    due: str = ""
    raised: str = ""
    promised: str = ""
    closed: str = ""
    line: int = 0  # in the body, counted from 0
    unread: tuple[str, ...] = ()  # why each date that was not understood was not


class AskRow(NamedTuple):
    """An ask with both people's full names, and where it lives: in a `topic` or on a `page`."""

    id: str
    text: str
    giver: str
    taker: str
    state: str
    due: str = ""
    raised: str = ""
    promised: str = ""
    closed: str = ""
    line: int = 0
    topic: str = ""  # the slug
    page: str = ""  # the person's name
    topic_name: str = ""
    private: bool = False
    # Only in the answer to a change: its line before and after, which is enough to undo it.
    was: str = ""
    now: str = ""

    @property
    def is_open(self) -> bool:
        return self.state not in CLOSED

    def reported(self) -> Reported:
        """As commands and tools give it."""
        return {
            "id": self.id,
            "text": self.text,
            "from": self.giver,
            "to": self.taker,
            "topic": self.topic,
            "page": self.page,
            "state": self.state,
            "due": self.due,
            "raised": self.raised,
            "promised": self.promised,
            "closed": self.closed,
            "private": self.private,
        }


def in_one_line(row: Reported, spell: Callable[[str], str] = stored_day_text) -> str:
    facts = [f"from {row['from']} to {row['to']}", row["state"]]
    if row["state"] == PROMISED and row["promised"]:
        facts[-1] = f"promised for {spell(row['promised'])}"
    if row["due"]:
        facts.append(f"due {spell(row['due'])}")
    return f"{row['id']}: {row['text']} ({', '.join(facts)})"
