"""The asks and the agenda that a brief opens with."""

from collections.abc import Sequence

from dossier_core.model import agenda
from dossier_core.model.ask import DONE, AskRow
from dossier_core.model.ask_groups import grouped
from dossier_core.model.brief import Item
from dossier_core.model.brief_opening import AGENDA, AgendaItem, BriefAsk, remarks_on
from dossier_core.model.brief_order import kept_in_place
from dossier_core.model.dates import local_day
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.people import persons
from dossier_core.service.topic_briefs import Baseline


def asks_in_parts(
    ctx: Context, rows: Sequence[AskRow], baseline: Baseline, places: Sequence[Item]
) -> list[BriefAsk]:
    me = ctx.author
    person = baseline.scope.lead or ""
    today = ctx.store.today()
    groups = grouped(
        rows,
        me=me,
        person=person,
        today=today,
        since=None,
        chase_days=ctx.store.config.chase_days,
    )
    groups = groups._replace(delivered=[row for row in rows if _was_delivered(row, baseline)])
    fresh = {part: [row.id for row in group] for part, group in groups._asdict().items()}
    by_id = {row.id: row for row in rows}
    asks = []
    for part, ids in kept_in_place(fresh, places, kind="ask", existing=by_id).items():
        for ask_id in ids:
            ask = as_briefed(by_id[ask_id], part)
            asks.append(ask._replace(remarks=remarks_on(ask, me=me, person=person, today=today)))
    return asks


def _was_delivered(row: AskRow, baseline: Baseline) -> bool:
    """A day cannot tell before a meeting from after it, so the meeting's own record comes first."""
    if row.state != DONE:
        return False
    meeting = baseline.meeting
    if meeting and row.id in meeting.closed_asks:
        return False
    if meeting and row.id in meeting.open_asks:
        return True
    return row.closed >= local_day(baseline.since).isoformat()


def as_briefed(row: AskRow, part: str = "") -> BriefAsk:
    return BriefAsk(
        id=row.id,
        text=row.text,
        giver=row.giver,
        taker=row.taker,
        state=row.state,
        due=row.due,
        raised=row.raised,
        promised=row.promised,
        closed=row.closed,
        topic=row.topic,
        topic_name=row.topic_name,
        private=row.private,
        part=part,
    )


def agenda_for(ctx: Context, person: str, places: Sequence[Item]) -> list[AgendaItem]:
    """What is still to be covered, and what was covered while the brief was open."""
    page = persons.page_of(ctx, person)
    if not page:
        return []
    items = agenda.items_in(page.body)
    waiting = list(dict.fromkeys(item.text for item in items if not item.covered))
    existing = {item.text for item in items}
    ordered = kept_in_place({AGENDA: waiting}, places, kind="agenda", existing=existing)
    return [AgendaItem(text, covered=text not in waiting) for text in ordered[AGENDA]]


def cover(ctx: Context, person: str, text: str, *, covered: bool = True) -> Result[AgendaItem]:
    """Tick an agenda item, so that it does not return, or clear its tick."""
    name = persons.resolve_person(ctx, person)
    persons.edit_page(ctx, name, lambda body: agenda.with_covered(body, text, covered=covered))
    return Result(AgendaItem(text, covered=covered))
