"""Everything that the app's lists show."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model import leads
from dossier_core.model.dates import local_day
from dossier_core.model.filter_terms import Known
from dossier_core.model.leads import LeadSummary
from dossier_core.model.listing import Row, Unreadable
from dossier_core.model.references import FolderName
from dossier_core.service import teams
from dossier_core.service.context import Context
from dossier_core.store import meetings, people, snoozes
from dossier_core.store.catalog import Snapshot
from dossier_core.store.meetings import Meeting
from dossier_core.store.people import Page

if TYPE_CHECKING:
    from dossier_core.service import planning
    from dossier_core.service.chain_reports import RunLine

_READ_AT_ONCE = 300  # topics, which take about a quarter of a second
_READ_FIRST = 60  # of more than that


class Board(NamedTuple):
    rows: Sequence[Row] = ()
    unreadable: Sequence[Unreadable] = ()
    leads: Sequence[LeadSummary] = ()
    today: date = date.min
    last_met: Mapping[str, date] = {}  # by `lead_key`
    changed: frozenset[FolderName] = frozenset()  # since their lead was last met
    plans: Mapping[FolderName, planning.Status] = {}
    gates: Mapping[FolderName, Sequence[RunLine]] = {}  # the runs that wait at a review
    pages: Mapping[str, Page] = {}  # by `lead_key`
    has_team: bool = False
    shared: frozenset[str] = frozenset()  # the ids of the topics that a team reads
    snoozed: Mapping[str, date] = {}  # by id, the day on which each comes back
    me: str = ""
    unread: int = 0  # folders that it does not have yet, while the app starts with no cache

    @property
    def known(self) -> Known:
        """What a filter's terms refer to."""
        aliases = {page.name: page.aliases for page in self.pages.values()}
        return Known(
            today=self.today, rows=self.rows, aliases=aliases, me=self.me, snoozed=self.snoozed
        )

    def name_of(self, folder: FolderName) -> str:
        for row in self.rows:
            if row.folder == folder:
                return row.fields.name
        return ""


def board(ctx: Context) -> Board:
    return _board_of(ctx, ctx.store.catalog.snapshot())


def first(ctx: Context) -> Board:
    """The whole board if that is quick, and otherwise a beginning."""
    catalog = ctx.store.catalog
    never_read = catalog.never_read()
    if len(never_read) <= _READ_AT_ONCE:
        return board(ctx)
    catalog.check(never_read[:_READ_FIRST])
    return so_far(ctx)


def so_far(ctx: Context) -> Board:
    """It does not wait for a `board` that is being read."""
    snapshot, unread = ctx.store.catalog.so_far()
    return _board_of(ctx, snapshot)._replace(unread=unread)


def _board_of(ctx: Context, snapshot: Snapshot) -> Board:
    rows = snapshot.rows
    last_meetings = meetings.latest(ctx.store)
    pages = people.read_all(ctx.store).pages
    snoozed = snoozes.current(ctx.store)
    return Board(
        rows=rows,
        unreadable=snapshot.unreadable,
        leads=leads.summaries(rows, people=[page.name for page in pages], snoozed=snoozed),
        today=ctx.store.today(),
        last_met={key: local_day(meeting.ts) for key, meeting in last_meetings.items()},
        changed=_changed_since(last_meetings, rows),
        plans=plans_of(ctx, [row.folder for row in rows if "plan" in row.holds]),
        gates=_gates_of(ctx, [row.folder for row in rows if "runs" in row.holds]),
        pages={leads.lead_key(page.name): page for page in pages},
        has_team=teams.is_any_connected(ctx),
        shared=frozenset(teams.teams_by_topic(ctx)),
        snoozed=snoozed,
        me=ctx.author,
    )


def _changed_since(
    last_meetings: Mapping[str, Meeting], rows: Sequence[Row]
) -> frozenset[FolderName]:
    if not last_meetings:
        return frozenset()
    changed = set()
    for row in rows:
        meeting = last_meetings.get(leads.lead_key(row.fields.lead))
        if meeting and meeting.digests.get(row.id) != row.digest:
            changed.add(row.folder)
    return frozenset(changed)


def plans_of(ctx: Context, folders: Sequence[FolderName]) -> dict[FolderName, planning.Status]:
    if not folders:
        return {}
    from dossier_core.service import planning  # only a store with a plan loads the engine

    plans = {}
    for name in folders:
        status = planning.status_of(ctx.store.folder(name))
        if status:
            plans[name] = status
    return plans


def _gates_of(ctx: Context, folders: Sequence[FolderName]) -> dict[FolderName, list[RunLine]]:
    if not folders:
        return {}
    from dossier_core.service.chain_reports import waiting_gates  # as with plans

    gates = {}
    for name in folders:
        waiting = waiting_gates(ctx.store.folder(name))
        if waiting:
            gates[name] = waiting
    return gates
