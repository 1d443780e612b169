"""Everything that the app's lists show."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from dossier_core.model import leads
from dossier_core.model.dates import local_day
from dossier_core.model.leads import LeadSummary
from dossier_core.model.listing import Row, Unreadable
from dossier_core.service import planning
from dossier_core.service.chain_reports import RunLine, waiting_gates
from dossier_core.service.context import Context
from dossier_core.store import meetings


class Board(NamedTuple):
    rows: Sequence[Row] = ()
    unreadable: Sequence[Unreadable] = ()
    leads: Sequence[LeadSummary] = ()
    today: date = date.min
    last_met: Mapping[str, date] = {}  # by `lead_key`
    changed: frozenset[str] = (
        frozenset()
    )  # folders that differ from how they stood when their lead was last met
    plans: Mapping[str, planning.Status] = {}  # by folder
    gates: Mapping[str, Sequence[RunLine]] = {}  # the runs that wait at a review, by folder

    def name_of(self, folder: str) -> str:
        return next((row.fields.name for row in self.rows if row.folder == folder), "")


def board(ctx: Context) -> Board:
    snapshot = ctx.store.catalog.snapshot()
    met, rows = meetings.latest(ctx.store), snapshot.rows
    changed = frozenset(
        row.folder
        for row in (rows if met else ())
        if (meeting := met.get(leads.lead_key(row.fields.lead)))
        and meeting.digests.get(row.id) != row.digest
    )
    last_met = {key: local_day(meeting.ts) for key, meeting in met.items()}
    plans = plans_of(ctx, [row.folder for row in rows if "plan" in row.holds])
    gates = {
        r.folder: found
        for r in rows
        if "runs" in r.holds and (found := waiting_gates(ctx.store.folder(r.folder)))
    }
    return Board(
        rows,
        snapshot.unreadable,
        leads.summaries(rows),
        ctx.store.today(),
        last_met,
        changed,
        plans,
        gates,
    )


def plans_of(ctx: Context, folders: Sequence[str]) -> dict[str, planning.Status]:
    return {
        name: status for name in folders if (status := planning.status_of(ctx.store.folder(name)))
    }
