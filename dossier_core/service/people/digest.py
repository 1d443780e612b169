"""The digest: what was finished and decided in a period, what is at risk, and what is needed."""

import os
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from dossier_core.model import digest as rules
from dossier_core.model.ask import UNRAISED, AskRow
from dossier_core.model.ask_groups import soonest_first
from dossier_core.model.dates import typed_date
from dossier_core.model.digest import Digest as Digest
from dossier_core.model.digest import Part, Point, quoted
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.leads import lead_key
from dossier_core.model.listing import Row
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.model.today import joined
from dossier_core.service.context import Context
from dossier_core.service.listing import store_warnings
from dossier_core.service.people import privacy
from dossier_core.service.people.asks import list_asks
from dossier_core.service.people.today import dates_of
from dossier_core.store.history import History

_WEEK = timedelta(days=7)
_MOST_READ = 100  # histories of live topics, and as many of finished ones
_DECISIONS_FIRST = 3  # of one topic; its others come after every other topic's
_NO_TOPIC = 2  # the priority of an ask on a person's page


class _News(NamedTuple):
    row: Row
    finished: bool
    decisions: Sequence[str]


def digest(ctx: Context, since: str = "") -> Result[Digest]:
    """Of the last seven days, unless `since` is given. It never holds anything private."""
    today = ctx.store.today()
    first_day = _first_day(since, today)
    start = datetime.combine(first_day, time.min).astimezone()
    snapshot = ctx.store.catalog.snapshot()
    warnings = store_warnings(snapshot)
    rows = [row for row in snapshot.rows if not row.private and not row.merged_into]
    rows.sort(key=lambda row: row.fields.priority)
    asks = list_asks(ctx).data
    if any(row.private for row in snapshot.rows) or any(ask.private for ask in asks):
        warnings.append(privacy.LEFT_OUT)

    to_read, unread = _changed(ctx, rows, start)
    news = []
    for row in to_read:
        try:
            with explained():
                news.append(_news_of(ctx, row, start))
        except DossierError as error:
            warnings.append(Notice("unreadable", error.message))

    finished = [_finished(each.row) for each in news if each.finished]
    decided = _decided(news)
    at_risk = [row for row in rows if rules.risk(row.fields, today)]
    needed = _from_others(ctx, asks, rows)
    lengths = [len(finished), len(decided), len(at_risk), len(needed)]
    for_finished, for_decided, for_risks, for_needs = rules.room_for(lengths)
    made = Digest(
        since=first_day,
        until=today,
        finished=_part(finished[:for_finished], of=finished),
        decided=_part(decided[:for_decided], of=decided),
        at_risk=_part([_risk(row, today) for row in at_risk[:for_risks]], of=at_risk),
        needed=_part([_need(ask, today) for ask in needed[:for_needs]], of=needed),
        unread=unread,
    )
    return Result(made._replace(markdown=rules.to_markdown(made)), warnings)


def _part(points: Sequence[Point], *, of: Sequence[object]) -> Part:
    return Part(points=points, left_out=len(of) - len(points))


def _first_day(typed: str, today: date) -> date:
    if not typed.strip():
        return today - _WEEK
    day = typed_date(typed, today, past=True)
    if day > today:
        raise invalid(f'"{typed}" is in the future.')
    return day


def _changed(ctx: Context, rows: Sequence[Row], start: datetime) -> tuple[list[Row], int]:
    """The topics whose history to read, in the order given, and how many more have changed."""
    moment = start.timestamp()
    saved = [row for row in rows if row.touched >= moment]
    # A hand edit shows only in the time of the file. These come last: so does a copy of the store.
    edited = [row for row in rows if row.touched < moment <= _modified(ctx, row)]
    changed = [*saved, *edited]
    live = [row.folder for row in changed if row.fields.live]
    closed = [row.folder for row in changed if not row.fields.live]
    chosen = {*live[:_MOST_READ], *closed[:_MOST_READ]}
    return [row for row in rows if row.folder in chosen], len(changed) - len(chosen)


def _modified(ctx: Context, row: Row) -> float:
    try:
        return os.stat(f"{ctx.store.home}/{row.folder}/dossier.md").st_mtime
    except OSError:  # it has just gone
        return 0


def _news_of(ctx: Context, row: Row, start: datetime) -> _News:
    history = History(ctx.store.folder(row.folder), ctx.store.now())
    current = history.current
    before = history.at(start)
    if before:
        was_open = before.fields.live
        old_body = before.body
    elif current.created_at >= start:
        was_open = True
        old_body = ""
    else:  # no earlier version is on record
        was_open = current.last_touched_at >= start
        old_body = None
    return _News(
        row=row,
        finished=was_open and not current.fields.live,
        decisions=rules.new_decisions(old_body, current.body, start.date()),
    )


def _finished(row: Row) -> Point:
    text = joined(row.fields.status, quoted(row.fields.lead))
    return Point(subject=row.fields.name, text=text, topic=row.slug)


def _decided(news: Sequence[_News]) -> list[Point]:
    first: list[Point] = []
    further: list[Point] = []
    for each in news:
        row = each.row
        points = [Point(row.fields.name, text, row.slug) for text in each.decisions]
        first += points[:_DECISIONS_FIRST]
        further += points[_DECISIONS_FIRST:]
    return [*first, *further]


def _risk(row: Row, today: date) -> Point:
    text = rules.risk_text(row.fields, rules.risk(row.fields, today))
    return Point(subject=row.fields.name, text=text, topic=row.slug)


def _from_others(ctx: Context, asks: Sequence[AskRow], rows: Sequence[Row]) -> list[AskRow]:
    """By their topic's priority, then by date."""
    me = lead_key(ctx.author)
    priorities: dict[str, int] = {row.slug: row.fields.priority for row in rows}
    needed = [ask for ask in asks if not ask.private and ask.giver and lead_key(ask.giver) != me]
    needed.sort(key=lambda ask: (priorities.get(ask.topic, _NO_TOPIC), soonest_first(ask)))
    return needed


def _need(ask: AskRow, today: date) -> Point:
    parts = [quoted(ask.text), dates_of(ask, today)]
    if ask.state == UNRAISED:
        parts.append("not asked yet")
    text = joined(*parts, quoted(ask.topic_name))
    return Point(subject=ask.giver, text=text, topic=ask.topic)
