"""What needs the user today, from the catalog's rows and the audit logs of what has just moved."""

import json
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from pathlib import Path

from dossier_core.model.ask import AskRow
from dossier_core.model.ask_groups import grouped
from dossier_core.model.date_format import stored_day_text
from dossier_core.model.dates import ago, local_day, parse_stamp, stamp
from dossier_core.model.listing import Row
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.model.today import Kind, Matter, bare, joined, trouble, when
from dossier_core.model.today import Today as Today
from dossier_core.service.context import Context
from dossier_core.service.listing import store_warnings
from dossier_core.service.people import privacy
from dossier_core.service.people.asks import list_asks
from dossier_core.service.people.capturing import inbox
from dossier_core.store import files, layout, snoozes
from dossier_core.store.audit import Entry
from dossier_core.store.folder import Folder

_LAST_LOOK = "looked.json"
_BEFORE_FIRST_LOOK = timedelta(days=1)
_MOST_LOGS_READ = 200


def today(ctx: Context, *, private: bool = False, since: datetime | None = None) -> Result[Today]:
    """With `private`, which is for the app's own screen, private things are included and marked.

    `since` stands in for the last look, so that a screen keeps what it has begun to show.
    """
    now = ctx.store.now()
    day = local_day(now)
    since = since or _last_look(ctx)
    snapshot = ctx.store.catalog.snapshot()
    owed, late = _asks(ctx, day)
    changed, unread = _changed_by_agents(ctx, snapshot.rows, since)
    snoozed = snoozes.current(ctx.store)
    awake = [row for row in snapshot.rows if row.id not in snoozed]
    captured = inbox(ctx)
    unfiled = [
        Matter(
            Kind.INBOX,
            item.id,
            bare(item.text),
            detail=stored_day_text(item.day),
            private=item.private,
        )
        for item in captured.data
    ]
    found = Today(
        day=day,
        as_of=now,
        since=since,
        owed=owed,
        overdue=[*late, *_in_trouble(awake, day)],
        waiting=list(_waiting(ctx, snapshot.rows)),
        changed=changed,
        inbox=unfiled,
    )
    warnings = [*store_warnings(snapshot), *captured.warnings]
    if unread:
        message = f"{count(unread, 'more topic')} changed earlier; who did that was not looked up."
        warnings.append(Notice("more", message))
    if private:
        return Result(found, warnings)
    public = found.without_private()
    if public != found:
        warnings.append(privacy.LEFT_OUT)
    return Result(public, warnings)


def mark_looked(ctx: Context, at: datetime | None = None) -> None:
    """What agents changed before `at`, by default now, is no longer news on this machine."""
    record = json.dumps({"at": stamp(at or ctx.store.now())}) + "\n"
    files.write(ctx.store.place(layout.LOCAL) / _LAST_LOOK, record, sync=False)


def is_in_use(ctx: Context, day: Today) -> bool:
    """Whether the user has ever looked at it, or has asks or an inbox, which it gathers."""
    matters = [*day.owed, *day.overdue, *day.inbox]
    if any(matter.kind is not Kind.TOPIC for matter in matters):
        return True
    return (ctx.store.home / layout.LOCAL / _LAST_LOOK).exists()


def _last_look(ctx: Context) -> datetime:
    now = ctx.store.now()
    record = files.read_record(ctx.store.home / layout.LOCAL / _LAST_LOOK) or {}
    looked = parse_stamp(str(record.get("at", "")))
    if looked and looked <= now:
        return looked
    # From a midnight, so that it is the same all day and what was read for it can be kept.
    return datetime.combine(local_day(now) - _BEFORE_FIRST_LOOK, time.min).astimezone()


def dates_of(ask: AskRow, day: date) -> str:
    if ask.promised == ask.due:
        return when("promised", ask.promised, day)
    return joined(when("due", ask.due, day), when("promised", ask.promised, day))


def _asks(ctx: Context, day: date) -> tuple[list[Matter], list[Matter]]:
    """What the user owes, and what they should have had or heard of by now."""
    me = ctx.author
    chase_days = ctx.store.config.chase_days
    groups = grouped(list_asks(ctx).data, me=me, today=day, since=None, chase_days=chase_days)
    owed = [_ask_matter(ask, day, who=ask.taker and f"to {ask.taker}") for ask in groups.owe]
    late = []
    for ask in groups.to_chase:
        who = f"chase {ask.giver}"
        if ask.raised and not ask.promised:
            who += f", asked {ago(date.fromisoformat(ask.raised), day)}"
        late.append(_ask_matter(ask, day, who=who))
    for ask in groups.to_raise:
        if "" < ask.due <= day.isoformat():
            late.append(_ask_matter(ask, day, who=f"not yet raised with {ask.giver}"))
    return owed, late


def _ask_matter(ask: AskRow, day: date, *, who: str) -> Matter:
    return Matter(
        kind=Kind.ASK,
        id=ask.id,
        text=bare(ask.text),
        detail=joined(who, dates_of(ask, day), ask.topic_name),
        topic=ask.topic,
        page=ask.page,
        state=ask.state,
        private=ask.private,
    )


def _about(row: Row, kind: Kind, detail: str, *, matter_id: str = "") -> Matter:
    return Matter(
        kind=kind,
        id=matter_id or row.id,
        text=row.fields.name,
        detail=detail,
        topic=row.folder,
        private=row.private,
    )


def _in_trouble(rows: Sequence[Row], day: date) -> Iterator[Matter]:
    iso_day = day.isoformat()
    for row in rows:
        fields = row.fields
        if fields.status == "blocked" or ("" < fields.due_date <= iso_day and fields.live):
            detail = joined(trouble(fields, day), fields.lead, bare(fields.next_action))
            yield _about(row, Kind.TOPIC, detail)


def _waiting(ctx: Context, rows: Sequence[Row]) -> Iterator[Matter]:
    for row in rows:
        for conflict_id in row.conflicts:
            yield _about(row, Kind.CONFLICT, "settle a conflict", matter_id=conflict_id)
        if "runs" in row.holds:
            from dossier_core.service.chain_reports import waiting_gates  # slow to import

            for run in waiting_gates(ctx.store.folder(row.folder)):
                yield _about(row, Kind.REVIEW, f"review chain {run.chain}", matter_id=run.run_id)


def _changed_by_agents(
    ctx: Context, rows: Sequence[Row], since: datetime
) -> tuple[list[Matter], int]:
    """The latest first, and how many topics changed too long before those to be looked into."""
    start = since.timestamp()
    moved = [row for row in rows if row.touched > start]
    moved.sort(key=lambda row: row.touched, reverse=True)
    day = ctx.store.today()
    matters = []
    for row in moved[:_MOST_LOGS_READ]:
        entries = _agents_entries(ctx.store.home, row, since)
        if entries:
            detail = joined(_what_was_done(entries), ago(local_day(entries[-1].ts), day))
            matters.append(_about(row, Kind.CHANGE, detail))
    return matters, len(moved[_MOST_LOGS_READ:])


@lru_cache(maxsize=2 * _MOST_LOGS_READ)
def _agents_entries(home: Path, row: Row, since: datetime) -> tuple[Entry, ...]:
    """Kept by the row, which every save changes."""
    entries = Folder(home, row.folder).audit.entries()
    return tuple(entry for entry in entries if entry.ts > since and _is_agents_change(entry))


def _is_agents_change(entry: Entry) -> bool:
    ran_in_a_session = entry.actor == "cli" and bool(entry.session_id)
    if entry.actor != "agent" and not ran_in_a_session:
        return False
    return entry.makes_version or bool(entry.artifacts_added)


def _what_was_done(entries: Sequence[Entry]) -> str:
    if any(entry.makes_version and not entry.before_revision for entry in entries):
        return "created"
    headings = [heading for entry in entries for heading in entry.edited or () if heading]
    parts = list(dict.fromkeys(headings))
    sources = sum(len(entry.artifacts_added) for entry in entries)
    if sources:
        parts.append(count(sources, "new source"))
    return ", ".join(parts) or bare(entries[-1].message) or "saved"
