"""A person's brief: the asks, what to discuss, and what changed since the last meeting."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple

from dossier_core.model import brief as rules
from dossier_core.model.ask import AskRow
from dossier_core.model.brief import Item, TopicBrief, is_held_up
from dossier_core.model.brief_opening import AgendaItem, BriefAsk
from dossier_core.model.brief_order import kept_in_place
from dossier_core.model.date_format import weekday_text
from dossier_core.model.dates import ago, local_day, parse_stamp, typed_date
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.leads import Scope, lead_key
from dossier_core.model.listing import Row
from dossier_core.model.notices import Notice, code_of
from dossier_core.model.result import Result
from dossier_core.model.text import count, one_line
from dossier_core.model.wikilinks import unlinked
from dossier_core.service.context import Context
from dossier_core.service.listing import scope_of, store_warnings
from dossier_core.service.people import opening, persons
from dossier_core.service.people.asks import list_asks
from dossier_core.service.people.privacy import PrivateNote, private_notes
from dossier_core.service.topic_briefs import Baseline, topic_brief
from dossier_core.store import meetings
from dossier_core.store.catalog import Snapshot
from dossier_core.store.meetings import Meeting

_DAYS_WITHOUT_MEETING = 14  # how far back a brief looks when no meeting is on record
_GROUPS = ("discuss", "changed", "finished", "unchanged")


class Brief(NamedTuple):
    lead: str
    since: datetime
    last_met: datetime | None
    markdown: str
    discuss: Sequence[TopicBrief]
    changed: Sequence[TopicBrief]
    finished: Sequence[TopicBrief]
    unchanged: Sequence[TopicBrief]
    items: Sequence[Item]
    sources: Sequence[tuple[str, str]]  # each artifact that may be cited, with its dossier's slug
    asks: Sequence[BriefAsk] = ()
    agenda: Sequence[AgendaItem] = ()


class _Period(NamedTuple):
    start: datetime
    description: str


class _Topics(NamedTuple):
    groups: dict[str, Sequence[TopicBrief]]
    sources: list[tuple[str, str]]
    warnings: list[str]


def brief(
    ctx: Context,
    lead: str | Scope = "",
    since: str = "",
    *,
    private: bool = False,
    earlier: Brief | None = None,
) -> Result[Brief]:
    """`private` includes and marks what is private, and is for the app's own screen only.

    Given an `earlier` result, all that it showed keeps its place, and what is new goes last.
    """
    snapshot = ctx.store.catalog.snapshot()
    scope = _scope(ctx, lead, snapshot.rows)
    last_meeting = _last_meeting(ctx, scope)
    period = _period(ctx, last_meeting, since)
    places = earlier.items if earlier else ()
    asks, ask_warnings, _ = _asks(ctx, scope, snapshot.rows)
    baseline = Baseline(
        since=period.start,
        meeting=None if since else last_meeting,
        scope=scope,
        asks={ask.id for ask in asks},
        shown=_topics_in(earlier),
    )
    rows = _rows_to_brief(snapshot.rows, baseline)
    notes = _private_notes(ctx, rows, baseline)
    warnings = [*ask_warnings, *persons.page_warnings(ctx)]
    if not private:
        warnings += _left_out(rows, asks, notes)
        rows = [row for row in rows if not row.private]
        asks = [ask for ask in asks if not ask.private]
        notes = []
        snapshot = _public(snapshot)

    topics = _topics(ctx, rows, baseline, places, notes)
    opening_asks = opening.asks_in_parts(ctx, asks, baseline, places)
    agenda = opening.agenda_for(ctx, scope.lead or "", places)
    markdown, items = rules.to_markdown(
        _title(scope),
        period.description,
        topics.groups,
        asks=opening_asks,
        agenda=agenda,
        private_notes=[_dated(note) for note in notes if not note.topic],
    )
    made = Brief(
        lead=scope.title,
        since=period.start,
        last_met=last_meeting.ts if last_meeting else None,
        markdown=markdown,
        discuss=topics.groups["discuss"],
        changed=topics.groups["changed"],
        finished=topics.groups["finished"],
        unchanged=topics.groups["unchanged"],
        items=items,
        sources=topics.sources,
        asks=opening_asks,
        agenda=agenda,
    )
    return Result(made, [*store_warnings(snapshot), *topics.warnings, *warnings])


def to_share(
    ctx: Context, lead: str | Scope = "", since: str = "", *, earlier: Brief | None = None
) -> Result[str]:
    """The Markdown to copy or to write to a file: nothing private, and no citations."""
    made = brief(ctx, lead, since, earlier=earlier)
    return Result(unlinked(made.data.markdown), made.warnings)


def _scope(ctx: Context, lead: str | Scope, rows: Sequence[Row]) -> Scope:
    if isinstance(lead, Scope):
        return lead
    return scope_of(lead, rows, persons.pages(ctx))


def _asks(ctx: Context, scope: Scope, rows: Sequence[Row]) -> Result[list[AskRow]]:
    """Closed ones too, with a warning for each date in them that cannot be read."""
    try:
        asks, warnings, _ = list_asks(ctx, person=scope.lead or "", closed=True)
    except DossierError as error:
        if error.code != "not_found":
            raise
        return Result([])  # their last topic was handed on while the brief was open
    if scope.lead == "":
        unassigned = {row.slug for row in scope.select(rows)}
        asks = [ask for ask in asks if ask.topic in unassigned]
    return Result(asks, [each for each in warnings if code_of(each) == "stored_value"])


def _topics_in(earlier: Brief | None) -> dict[str, TopicBrief]:
    if not earlier:
        return {}
    topics = [*earlier.discuss, *earlier.changed, *earlier.finished, *earlier.unchanged]
    return {topic.slug: topic for topic in topics}


def _rows_to_brief(rows: Sequence[Row], baseline: Baseline) -> list[Row]:
    """Their topics, and any that was handed on, which is still news."""
    theirs = {row.folder for row in baseline.scope.select(rows)}
    return [
        row
        for row in rows
        if row.folder in theirs or baseline.covered(row) or row.slug in baseline.shown
    ]


def _private_notes(ctx: Context, rows: Sequence[Row], baseline: Baseline) -> list[PrivateNote]:
    """Those of the period, on these topics or about the person."""
    slugs = {row.slug for row in rows}
    notes = [note for note in private_notes(ctx) if note.topic in slugs]
    if baseline.scope.lead:
        about_them = private_notes(ctx, person=baseline.scope.lead)
        notes += [note for note in about_them if not note.topic]
    first_day = local_day(baseline.since).isoformat()
    return [note for note in notes if note.day >= first_day]


def _dated(note: PrivateNote) -> str:
    return f"[{note.day}] {one_line(note.text)}"


def _left_out(
    rows: Sequence[Row], asks: Sequence[AskRow], notes: Sequence[PrivateNote]
) -> list[Notice]:
    numbers = {
        "private topic": sum(row.private for row in rows),
        "private ask": sum(ask.private and ask.is_open for ask in asks),
        "private note": len(notes),
    }
    counted = [count(number, noun) for noun, number in numbers.items() if number]
    if not counted:
        return []
    return [Notice("private_left_out", f"Left out: {', '.join(counted)}.")]


def _public(snapshot: Snapshot) -> Snapshot:
    """So that no warning names a private topic."""
    rows = [row for row in snapshot.rows if not row.private]
    if len(rows) == len(snapshot.rows):
        return snapshot
    return Snapshot(rows, snapshot.unreadable)


def _topics(
    ctx: Context,
    rows: Sequence[Row],
    baseline: Baseline,
    places: Sequence[Item],
    notes: Sequence[PrivateNote],
) -> _Topics:
    theirs = {row.folder for row in baseline.scope.select(rows)}
    fresh: dict[str, list[str]] = {name: [] for name in _GROUPS}
    by_slug: dict[str, TopicBrief] = {}
    sources: list[tuple[str, str]] = []
    warnings: list[str] = []
    # Where nobody sets priorities, calling every topic new would say nothing.
    uses_priorities = any(row.fields.live and not row.untriaged for row in rows)
    for row in rows:
        try:
            with explained():
                topic, citable_ids = topic_brief(ctx, row, baseline)
        except DossierError as error:
            warnings.append(Notice("unreadable", error.message))
            continue
        sources += [(artifact_id, row.slug) for artifact_id in citable_ids]
        for name in _groups_of(topic, is_theirs=row.folder in theirs):
            fresh[name].append(topic.slug)
        on_it = [_dated(note) for note in notes if note.topic == row.slug]
        untriaged = row.untriaged and uses_priorities
        by_slug[topic.slug] = topic._replace(private_notes=on_it, untriaged=untriaged)
    # A meeting starts with what is pressing, and being new is no reason to discuss a topic.
    fresh["discuss"].sort(key=lambda slug: by_slug[slug].fields.priority)
    today = ctx.store.today()
    for slugs in fresh.values():
        slugs.sort(key=lambda slug: not is_held_up(by_slug[slug].fields, today))
    ordered = kept_in_place(fresh, places, kind="topic", existing=by_slug)
    groups: dict[str, Sequence[TopicBrief]] = {}
    for name, slugs in ordered.items():
        groups[name] = [by_slug[slug] for slug in slugs]
    return _Topics(groups=groups, sources=sources, warnings=warnings)


def _last_meeting(ctx: Context, scope: Scope) -> Meeting | None:
    if not scope.lead:
        return None
    return meetings.latest(ctx.store).get(lead_key(scope.lead))


def _period(ctx: Context, meeting: Meeting | None, typed: str) -> _Period:
    if typed:
        start = _typed_start(ctx, typed)
        return _Period(start, f"Since {weekday_text(local_day(start))}.")
    if meeting:
        day = local_day(meeting.ts)
        how_long = ago(day, ctx.store.today())
        return _Period(meeting.ts, f"Since you last met, {weekday_text(day)} ({how_long}).")
    start = ctx.store.now() - timedelta(days=_DAYS_WITHOUT_MEETING)
    return _Period(start, f"The last {_DAYS_WITHOUT_MEETING} days; no meeting is on record.")


def _typed_start(ctx: Context, typed: str) -> datetime:
    """A timestamp, or the local midnight at which a day begins."""
    start = None
    if ":" in typed:
        start = parse_stamp(typed)
    if not start:
        day = typed_date(typed, ctx.store.today(), past=True)
        start = datetime.combine(day, time.min).astimezone()
    if start > ctx.store.now():
        raise invalid(f'"{typed}" is in the future.')
    return start


def _groups_of(topic: TopicBrief, *, is_theirs: bool) -> list[str]:
    names = []
    if topic.reasons and is_theirs:
        names.append("discuss")
    if topic.changed and topic.fields.live:
        names.append("changed")
    elif topic.changed:
        names.append("finished")
    elif topic.fields.live:
        names.append("unchanged")
    return names


def _title(scope: Scope) -> str:
    if scope.lead:
        return f"1:1 with {scope.lead}"
    return f"{scope.title} topics"
