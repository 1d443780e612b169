"""Asks: what is needed, from whom, by when."""

from typing import Literal

from pydantic import Field

from dossier_core.mcp.tool import Arguments, tool
from dossier_core.model.ask import DONE, DROPPED, OPEN, PROMISED, RAISED, AskRow, Reported
from dossier_core.model.errors import invalid
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.people import ask_reports, asks

_STATES = {"raise": RAISED, "promise": PROMISED, "done": DONE, "drop": DROPPED, "reopen": OPEN}
_TAKEN_BY = {
    "add": {"text", "from", "to", "topic", "due", "raised", "promised"},
    "list": {"person", "topic", "all"},
}
_TAKEN_BY_A_CHANGE = {"id", "promised", "topic"}


class AskArguments(Arguments):
    action: Literal["add", "list", "raise", "promise", "done", "drop", "reopen"] = "list"
    id: str = Field(default="", description="The ask to change, from a list")
    text: str = Field(default="", description="What is needed")
    giver: str = Field(default="", alias="from", description="Who owes it. Default: the user")
    taker: str = Field(default="", alias="to", description="Who needs it. Default: the user")
    topic: str = Field(
        default="",
        description="A dossier's slug or id. An ask added without one goes on the person's page",
    )
    due: str = Field(default="", description="When it is needed")
    raised: bool = Field(default=False, description="Only if you know that it was really asked")
    promised: str = Field(default="", description="The date that they themselves gave")
    person: str = Field(default="", description="List those from or to this person")
    all: bool = Field(default=False, description="List the closed ones too")


@tool()
def dossier_ask(ctx: Context, args: AskArguments) -> Result[Reported | list[Reported]]:
    """Record, list and close asks: what one person needs from another, by when. Never guess that
    one was raised, promised or delivered: record only what the user or a source says."""
    _refuse_what_would_be_ignored(args)
    if args.action == "list":
        listed = ask_reports.report(ctx, person=args.person, topic=args.topic, closed=args.all)
        return Result(listed.data, listed.warnings)
    changed = _change(ctx, args)
    return Result(changed.data.reported(), changed.warnings)


def _refuse_what_would_be_ignored(args: AskArguments) -> None:
    given = args.model_dump(by_alias=True, exclude_defaults=True, exclude={"action"})
    extra = given.keys() - _TAKEN_BY.get(args.action, _TAKEN_BY_A_CHANGE)
    if extra:
        raise invalid(f'"{args.action}" does not take {", ".join(sorted(extra))}.')


def _change(ctx: Context, args: AskArguments) -> Result[AskRow]:
    if args.action == "add":
        return asks.add_ask(
            ctx,
            args.text,
            giver=args.giver,
            taker=args.taker,
            topic=args.topic,
            due=args.due,
            raised=args.raised,
            promised=args.promised,
        )
    if not args.id:
        raise invalid('Give the ask\'s id. The action "list" shows them.')
    return asks.set_state(ctx, args.id, _STATES[args.action], promised=args.promised)
