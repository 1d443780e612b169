"""A lead's brief: what needs discussing and what changed since the last meeting, from history alone."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from dossier_core.model import brief as rules
from dossier_core.model.brief import Item, TopicBrief
from dossier_core.model.dates import ago, local_day, parse_date, parse_stamp
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.leads import Scope, lead_key
from dossier_core.model.listing import Row
from dossier_core.model.result import Result
from dossier_core.service import planning
from dossier_core.service.chain_reports import waiting_gates
from dossier_core.service.context import Context
from dossier_core.service.listing import scope_of, store_warnings
from dossier_core.store import go_format, meetings
from dossier_core.store.audit import Entry
from dossier_core.store.history import History
from dossier_core.store.meetings import Meeting

_BEFORE_ANY_MEETING = 14  # days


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


def _period(ctx: Context, meeting: Meeting | None, typed: str) -> tuple[datetime, str]:
    today = ctx.store.today()
    if typed:
        exact = parse_stamp(typed) if ":" in typed else None
        since = exact or datetime.combine(parse_date(typed, today, past=True), time()).astimezone()
        if since > ctx.store.now():
            raise invalid(f'"{typed}" is in the future.')
        return since, f"Since {local_day(since):%a %Y-%m-%d}."
    if meeting:
        day = local_day(meeting.ts)
        return meeting.ts, f"Since you last met, {day:%a %Y-%m-%d} ({ago(day, today)})."
    return ctx.store.now() - timedelta(
        _BEFORE_ANY_MEETING
    ), f"The last {_BEFORE_ANY_MEETING} days; no meeting is on record."


def brief(ctx: Context, lead: str | Scope = "", since: str = "") -> Result[Brief]:
    snapshot = ctx.store.catalog.snapshot()
    scope = lead if isinstance(lead, Scope) else scope_of(lead, snapshot.rows)
    last = meetings.latest(ctx.store).get(lead_key(scope.lead)) if scope.lead else None
    start, period = _period(ctx, last, since)
    meeting = None if since else last
    theirs = {row.folder for row in scope.select(snapshot.rows)}
    groups: dict[str, list[TopicBrief]] = {
        "discuss": [],
        "changed": [],
        "finished": [],
        "unchanged": [],
    }
    warnings, sources = store_warnings(snapshot), []
    for row in snapshot.rows:
        handed_on = row.folder not in theirs
        if handed_on and not (meeting and row.id in meeting.revisions):
            continue
        try:
            with explained():
                topic, cited = _topic(ctx, row, start, meeting, scope)
        except DossierError as error:
            warnings.append(error.message)
            continue
        sources += [(artifact_id, row.slug) for artifact_id in cited]
        if topic.reasons and not handed_on:
            groups["discuss"].append(topic)
        if topic.changed or topic.fields.live:
            groups[
                "finished" if not topic.fields.live else "changed" if topic.changed else "unchanged"
            ].append(topic)
    title = f"1:1 with {scope.lead}" if scope.lead else f"{scope.title} topics"
    markdown, items = rules.to_markdown(title, period, dict(groups))
    topics = (groups["discuss"], groups["changed"], groups["finished"], groups["unchanged"])
    return Result(
        Brief(scope.title, start, last.ts if last else None, markdown, *topics, items, sources),
        warnings,
    )


def _sources_added(entries: Sequence[Entry]) -> set[str]:
    return {artifact_id for entry in entries for artifact_id in entry.artifacts_added}


def _creates(entry: Entry) -> bool:
    return entry.makes_version and not entry.before_revision and entry.event != go_format.ADOPTED


def _topic(
    ctx: Context, row: Row, since: datetime, meeting: Meeting | None, scope: Scope
) -> tuple[TopicBrief, list[str]]:
    folder, today = ctx.store.folder(row.folder), ctx.store.today()
    history = History(folder, ctx.store.now())
    current, fields = history.current, history.current.fields
    # A hand edit does not move last_touched_at, but it does end a silence.
    edits = [entry.ts.timestamp() for entry in history.entries if entry.event == "external_edit"]
    idle = (today - date.fromtimestamp(max([row.touched, *edits]))).days
    reasons = rules.reasons_to_discuss(
        fields, idle, len(row.conflicts), today, ctx.store.config.quiet_days
    )
    reasons += [f"chain {run.chain} waits for a review" for run in waiting_gates(folder)]
    plan = planning.status_of(folder) if "plan" in row.holds else None
    topic = TopicBrief(
        row.slug, current.revision, fields, reasons, progress=plan.summary if plan else ""
    )
    before = (
        history.version(meeting.revisions.get(row.id, "")) if meeting else None
    ) or history.at(since)
    if before and not before.fields.live and not fields.live:
        return topic, []
    artifacts = folder.archive.all()[0]
    position = meeting.positions.get(row.id) if meeting else None
    recent = history.after(position) if position else history.since(since)
    logged, added = _sources_added(history.entries), _sources_added(recent)
    dropped_in = {a.id for a in artifacts if a.id not in logged and a.captured_at > since}
    topic = topic._replace(
        new_sources=[a for a in artifacts if a.id in added or a.id in dropped_in]
    )
    if before:
        # Renaming a lead moves no topic.
        renamed = (
            meeting
            and scope.lead
            and row.id in meeting.revisions
            and lead_key(fields.lead) == lead_key(scope.lead)
        )
        moves = rules.field_moves(
            before.fields._replace(lead=fields.lead) if renamed else before.fields, fields
        )
        questions = [
            question
            for question in fields.open_questions
            if question not in before.fields.open_questions
        ]
        topic = topic._replace(
            moves=moves,
            statements=rules.new_statements(before.body, current.body),
            new_questions=questions,
        )
    elif current.created_at > since or any(_creates(entry) for entry in recent):
        statements = [s for s in rules.new_statements("", current.body) if s.label != "Edited"]
        topic = topic._replace(
            moves=[f"New topic, opened {local_day(current.created_at):%m/%d}"],
            statements=statements,
        )
    else:
        topic = topic._replace(moves=["Changed, but no earlier version is on record"])
    return topic, [artifact.id for artifact in artifacts] if topic.changed else []
