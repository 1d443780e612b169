"""How a list of topics spends its width: names first, then leads, then the next action."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from rich.cells import cell_len
from textual.geometry import Size

from dossier_core.model.listing import Row
from dossier_tui import wording
from dossier_tui.palette import DARK
from dossier_tui.widgets.columns import Column, fit
from dossier_tui.widgets.rows import GAP, MARGINS

_WIDEST_NAME = 60
_NAME_BEFORE_ACTION = 36  # a name gets more than this only once the next action has its least
_NARROWEST_NAME = 16
_WIDEST_LEAD = 22
_NARROWEST_ACTION = 24
_ACTION_BESIDE_PREVIEW = 34
_PREVIEW_SHARE = 0.34
_WIDEST_PREVIEW = 90
_LINES_AROUND_ROWS = 9  # the bars, the header, a few headings and a glimpse of what is finished
_LOWEST_FOR_PREVIEW_BELOW = 30


class Needs(NamedTuple):
    """The cells that a list's texts would take if none were cut."""

    marks: int
    name: int
    leads: Collection[str]
    due: int
    rows: int  # those that are live


class Widths(NamedTuple):
    columns: tuple[Column, ...]
    short_leads: Mapping[str, str]  # empty where whole names fit
    preview: int = 0  # 0 puts it below the list


def measure(rows: Sequence[Row], today: date, *, marks: int, with_leads: bool) -> Needs:
    names = [row.fields.name for row in rows]
    # Counting cells is slow, and only a name outside ASCII can take more than its length.
    widest = max(map(len, names), default=0)
    widest = max([widest, *(cell_len(name) for name in names if not name.isascii())])
    private = (len(row.fields.name) + 2 for row in rows if row.private)
    leads = set()
    if with_leads:
        leads = {row.fields.lead for row in rows} - {""}
    # Dates of one year are all as wide, but for the mark of being overdue.
    dated = {row.fields.due_date[:4]: row.fields for row in rows if row.fields.due_date}
    dates = [wording.due(fields, today, DARK).plain.rstrip("!") for fields in dated.values()]
    return Needs(
        marks=marks,
        name=max([widest, *private]),
        leads=leads,
        due=max(map(cell_len, dates), default=len("Due")) + 1,
        rows=sum(row.fields.live for row in rows),
    )


def first_names(leads: Collection[str]) -> dict[str, str]:
    """Each lead's first name, or the whole name where two share the first."""
    firsts = {lead: lead.partition(" ")[0] for lead in leads}
    uses = Counter(first.casefold() for first in firsts.values())
    return {lead: first for lead, first in firsts.items() if uses[first.casefold()] == 1}


def name_column(needs: Needs) -> Column:
    whole = needs.marks + max(_NARROWEST_NAME, min(needs.name, _WIDEST_NAME))
    least = min(whole, needs.marks + _NAME_BEFORE_ACTION)
    return Column("Topic", width=least, stretch=1, most=whole, wraps=True, indent=needs.marks)


ACTION_COLUMN = Column("Next action", width=_NARROWEST_ACTION, stretch=2, drop=1, wraps=True)


def _columns(needs: Needs, leads: Collection[str]) -> tuple[Column, ...]:
    lead_width = 0
    if leads:
        lead_width = min(_WIDEST_LEAD, max(len("Lead") + 2, *map(cell_len, leads)))
    return (
        name_column(needs),
        Column("Priority", width=10),
        Column("Status", width=10),
        Column("Lead", width=lead_width),
        Column("Due", width=needs.due),
        ACTION_COLUMN,
    )


def _least(columns: Sequence[Column]) -> int:
    return sum(column.width + GAP for column in columns if column.width) - GAP


def _within(needs: Needs, width: int, *, scrolls: bool) -> Widths:
    """Leads go by their first names if that keeps names whole, or a long list's next actions."""
    room = width - MARGINS
    whole = _columns(needs, needs.leads)
    short_leads = first_names(needs.leads)
    short = _columns(needs, [short_leads.get(lead, lead) for lead in needs.leads])
    saves_names = _least(whole[:-1]) > room
    saves_actions = scrolls and _least(short) <= room < _least(whole)
    if not (saves_names or saves_actions):
        return Widths(columns=whole, short_leads={})
    name, priority, status, lead, due, action = short
    if fit(short, room)[0] < _NARROWEST_NAME:
        lead = lead._replace(drop=1)
    return Widths(columns=(name, priority, status, lead, due, action), short_leads=short_leads)


def dashboard_widths(needs: Needs, screen: Size, *, with_preview: bool) -> Widths:
    """A list too long for two lines a topic takes the whole width, if the preview would leave it
    no room for next actions."""
    is_long = 2 * needs.rows > screen.height - _LINES_AROUND_ROWS
    if not with_preview:
        return _within(needs, screen.width, scrolls=is_long)
    preview = min(_WIDEST_PREVIEW, round(screen.width * _PREVIEW_SHARE))
    beside = _within(needs, screen.width - preview, scrolls=is_long)
    action = fit(beside.columns, screen.width - preview - MARGINS)[-1]
    if is_long and action < _ACTION_BESIDE_PREVIEW and screen.height >= _LOWEST_FOR_PREVIEW_BELOW:
        return _within(needs, screen.width, scrolls=True)
    return beside._replace(preview=preview)
