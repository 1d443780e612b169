"""A lead's brief: what to discuss and what changed since the last meeting, from history alone."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple

from dossier_core.model import brief as rules
from dossier_core.model.brief import Item, TopicBrief
from dossier_core.model.brief_order import kept_in_place
from dossier_core.model.dates import ago, local_day, parse_date, parse_stamp
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.leads import Scope, lead_key
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.listing import scope_of, store_warnings
from dossier_core.service.topic_briefs import Baseline, topic_brief
from dossier_core.store import meetings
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


class _Period(NamedTuple):
    start: datetime
    description: str


def brief(
    ctx: Context, lead: str | Scope = "", since: str = "", *, earlier: Brief | None = None
) -> Result[Brief]:
    """Given an `earlier` result, all that it showed keeps its place, and what is new goes last."""
    places = earlier.items if earlier else ()
    shown = {item.id for item in places if item.kind == "topic"}
    snapshot = ctx.store.catalog.snapshot()
    if isinstance(lead, Scope):
        scope = lead
    else:
        scope = scope_of(lead, snapshot.rows)
    last_meeting = _last_meeting(ctx, scope)
    period = _period(ctx, last_meeting, since)
    baseline = Baseline(since=period.start, meeting=None if since else last_meeting, scope=scope)

    in_scope = {row.folder for row in scope.select(snapshot.rows)}
    fresh: dict[str, list[str]] = {name: [] for name in _GROUPS}
    topics: dict[str, TopicBrief] = {}
    sources: list[tuple[str, str]] = []
    warnings = store_warnings(snapshot)
    for row in snapshot.rows:
        is_theirs = row.folder in in_scope
        # One that was handed on is still news.
        if not is_theirs and not baseline.covered(row) and row.slug not in shown:
            continue
        try:
            with explained():
                topic, citable_ids = topic_brief(ctx, row, baseline)
        except DossierError as error:
            warnings.append(Notice("unreadable", error.message))
            continue
        sources += [(artifact_id, row.slug) for artifact_id in citable_ids]
        for name in _groups_of(topic, is_theirs=is_theirs):
            fresh[name].append(topic.slug)
        topics[topic.slug] = topic
    ordered = kept_in_place(fresh, places, kind="topic", existing=topics)
    groups = {name: [topics[slug] for slug in slugs] for name, slugs in ordered.items()}

    markdown, items = rules.to_markdown(_title(scope), period.description, dict(groups))
    made = Brief(
        lead=scope.title,
        since=period.start,
        last_met=last_meeting.ts if last_meeting else None,
        markdown=markdown,
        discuss=groups["discuss"],
        changed=groups["changed"],
        finished=groups["finished"],
        unchanged=groups["unchanged"],
        items=items,
        sources=sources,
    )
    return Result(made, warnings)


def _last_meeting(ctx: Context, scope: Scope) -> Meeting | None:
    if not scope.lead:
        return None
    return meetings.latest(ctx.store).get(lead_key(scope.lead))


def _period(ctx: Context, meeting: Meeting | None, typed: str) -> _Period:
    if typed:
        start = _typed_start(ctx, typed)
        return _Period(start, f"Since {local_day(start):%a %Y-%m-%d}.")
    if meeting:
        day = local_day(meeting.ts)
        how_long = ago(day, ctx.store.today())
        return _Period(meeting.ts, f"Since you last met, {day:%a %Y-%m-%d} ({how_long}).")
    start = ctx.store.now() - timedelta(days=_DAYS_WITHOUT_MEETING)
    return _Period(start, f"The last {_DAYS_WITHOUT_MEETING} days; no meeting is on record.")


def _typed_start(ctx: Context, typed: str) -> datetime:
    """A timestamp, or the local midnight at which a day begins."""
    start = None
    if ":" in typed:
        start = parse_stamp(typed)
    if not start:
        day = parse_date(typed, ctx.store.today(), past=True)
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
