"""What a meeting leaves behind: its minutes, and the recap to send.

A meeting has no recorded start, so it is taken to be the day on which it is marked.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple

from dossier_core.model import agenda
from dossier_core.model import recap as rules
from dossier_core.model.ask import DONE, UNRAISED, AskRow
from dossier_core.model.dates import local_day
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.leads import Scope
from dossier_core.model.listing import Row
from dossier_core.model.notices import Notice
from dossier_core.model.recap import Minute
from dossier_core.model.references import FolderName
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.people import persons
from dossier_core.service.people.asks import list_asks
from dossier_core.service.people.opening import as_briefed
from dossier_core.service.topic_briefs import statements_between
from dossier_core.store import meetings
from dossier_core.store.history import History


class Recap(NamedTuple):
    lead: str
    markdown: str  # empty if nothing was decided or closed, and nobody owes anything


class PastMeeting(NamedTuple):
    ts: datetime
    noted: Sequence[str]  # lines of Markdown: decisions, notes and agenda items covered
    closed: Sequence[str]  # asks


def recap(ctx: Context, lead: str) -> Result[Recap]:
    """Of today's meeting, whether or not it has been marked yet. It holds nothing private."""
    name = persons.resolve_person(ctx, lead)
    asks = list_asks(ctx, person=name, closed=True).data
    minutes = unrecorded_minutes(ctx, name, asks)
    recorded = _recorded_today(ctx, name)
    return _recap_of(ctx, name, [*recorded, *minutes.data], asks).warn(*minutes.warnings)


def recorded_recap(ctx: Context, name: str, asks: Sequence[AskRow]) -> Result[Recap]:
    """Of a meeting that has just been marked."""
    return _recap_of(ctx, name, _recorded_today(ctx, name), asks)


def _recap_of(
    ctx: Context, name: str, minutes: Sequence[Minute], asks: Sequence[AskRow]
) -> Result[Recap]:
    def written(minutes: Sequence[Minute], asks: Sequence[AskRow]) -> str:
        briefed = [as_briefed(row) for row in asks]
        return rules.to_markdown(
            minutes, briefed, me=ctx.author, person=name, day=ctx.store.today()
        )

    # One that was never raised is news to them, and no agreement.
    agreed = [row for row in asks if row.is_open and row.state != UNRAISED]
    markdown = written(_public(ctx, minutes), [row for row in agreed if not row.private])
    result = Result(Recap(lead=name, markdown=markdown))
    if markdown == written(minutes, agreed):
        return result
    return result.warn(Notice("private_left_out", "What is private was left out of the recap."))


def past_meetings(ctx: Context, name: str, *, private: bool = False) -> Result[list[PastMeeting]]:
    """The latest first. `private` is for the app's own screen."""
    found = []
    for meeting in reversed(meetings.all_with(ctx.store, name)):
        minutes = meeting.minutes
        if not private:
            minutes = _public(ctx, minutes)
        noted = []
        closed = []
        for minute in minutes:
            line = f"**{minute.label}:** {rules.minute_text(minute)}"
            if minute.label in (rules.DONE, rules.DROPPED):
                closed.append(line)
            else:
                noted.append(line)
        found.append(PastMeeting(ts=meeting.ts, noted=noted, closed=closed))
    return Result(found)


def _public(ctx: Context, minutes: Sequence[Minute]) -> list[Minute]:
    """By what is private now, which it may not have been then. A topic that is gone may be."""
    if not minutes:
        return []
    rows = ctx.store.catalog.snapshot().rows
    public = {row.id for row in rows} - {row.id for row in rows if row.private}
    return [minute for minute in minutes if not minute.topic_id or minute.topic_id in public]


def _recorded_today(ctx: Context, name: str) -> list[Minute]:
    today = ctx.store.today()
    held = [each for each in meetings.all_with(ctx.store, name) if local_day(each.ts) == today]
    return [minute for meeting in held for minute in meeting.minutes]


def unrecorded_minutes(ctx: Context, name: str, asks: Sequence[AskRow]) -> Result[list[Minute]]:
    """What was noted, closed and covered today, and is in no earlier meeting's minutes."""
    rows = ctx.store.catalog.snapshot().rows
    minutes: list[Minute] = []
    warnings = []
    theirs = {row.folder for row in Scope(name).select(rows)}
    credit = rules.credit_for(name)
    in_brief = theirs | _others_in_brief(ctx, name, asks, rows)
    for row in rows:
        is_theirs = row.folder in theirs
        if row.merged_into or row.folder not in in_brief:
            continue
        try:
            with explained():
                noted = list(_noted_today(ctx, row))
        except DossierError as error:
            warnings.append(Notice("unreadable", error.message))
            continue
        # A decision made together counts in any topic, such as one that it hands on.
        minutes += [minute for minute in noted if is_theirs or credit in minute.text]
    minutes += _closed_today(ctx, name, asks, rows)
    recorded = _recorded_today(ctx, name)
    fresh = [minute for minute in minutes if minute not in recorded]
    return Result([*fresh, *_newly_covered(ctx, name)], warnings)


def _others_in_brief(
    ctx: Context, name: str, asks: Sequence[AskRow], rows: Sequence[Row]
) -> set[FolderName]:
    """Topics saved today that have one of their asks, or were theirs at the last meeting."""
    held = meetings.all_with(ctx.store, name)
    led_then = held[-1].revisions if held else {}
    with_asks = {ask.topic for ask in asks}
    midnight = _midnight(ctx).timestamp()
    saved_today = [row for row in rows if row.touched >= midnight]
    return {row.folder for row in saved_today if row.id in led_then or row.slug in with_asks}


def _midnight(ctx: Context) -> datetime:
    return datetime.combine(ctx.store.today(), time.min).astimezone()


def _noted_today(ctx: Context, row: Row) -> Iterator[Minute]:
    history = History(ctx.store.folder(row.folder), ctx.store.now())
    before = history.at(_midnight(ctx) - timedelta(microseconds=1))
    if not before:  # what a topic began with was not said in a meeting
        versions = (history.version(entry.after_revision) for entry in history.revisions())
        before = next(filter(None, versions), history.current)
    for statement in statements_between(before.body, history.current.body):
        if statement.label in (rules.DECIDED, rules.NOTED):
            text = rules.undated(statement.text)
            yield Minute(statement.label, text, topic_id=row.id, topic_name=row.fields.name)


def _closed_today(
    ctx: Context, name: str, asks: Sequence[AskRow], rows: Sequence[Row]
) -> Iterator[Minute]:
    today = ctx.store.today().isoformat()
    held = meetings.all_with(ctx.store, name)
    closed_already = held[-1].closed_asks if held else ()
    ids = {str(row.slug): row.id for row in rows if row.asks}
    for ask in asks:
        if ask.is_open or ask.closed != today or ask.id in closed_already:
            continue
        label = rules.DONE if ask.state == DONE else rules.DROPPED
        yield Minute(label, ask.text, topic_id=ids.get(ask.topic, ""), topic_name=ask.topic_name)


def _newly_covered(ctx: Context, name: str) -> list[Minute]:
    page = persons.page_of(ctx, name)
    if not page:
        return []
    covered = [item for item in agenda.items_in(page.body) if item.covered]
    ticked = Counter(Minute(rules.COVERED, item.text) for item in covered)
    for meeting in meetings.all_with(ctx.store, name):
        ticked -= Counter(meeting.minutes)
    return list(ticked.elements())
