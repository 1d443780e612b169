"""Notes for a topic, a person or the inbox."""

from typing import NamedTuple

from pydantic import Field

from dossier_core.mcp.tool import Arguments, tool
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.people import capturing


class NoteArguments(Arguments):
    text: str
    topic: str = Field(default="", description="A dossier's slug or id, for a dated note in it")
    person: str = Field(default="", description="A name, or part of it, for their agenda")
    private: bool = Field(
        default=False, description="For the user's eyes only. No tool can read it back"
    )


class Noted(NamedTuple):
    """Without the text, since no tool returns a private note."""

    summary: str
    topic: str
    person: str
    private: bool


@tool()
def dossier_note(ctx: Context, args: NoteArguments) -> Result[Noted]:
    """Jot something down for the user: a dated note in a topic, an item on the agenda of their next
    meeting with a person or, with neither, in their inbox to file later. For findings and
    decisions use dossier_save, and for something that someone owes, dossier_ask."""
    result = capturing.capture(
        ctx, args.text, topic=args.topic, person=args.person, private=args.private
    )
    captured = result.data
    noted = Noted(
        summary=captured.describe(),
        topic=captured.topic,
        person=captured.person,
        private=captured.private,
    )
    return Result(noted, result.warnings)
