"""Today in a few lines, for the room that the list of leads leaves."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from dossier_core.model.today import Matter, Section, Today, shares
from dossier_core.service.context import Context
from dossier_tui.keys import hint_key
from dossier_tui.palette import Palette, palette_of
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import dotted, plain

_COLUMNS = (Column("", width=13), Column("", width=30, stretch=1, wraps=True, indent=2))
_MOST_OF_A_SECTION = 6
_BORDER_LINES = 1


class _Line(NamedTuple):
    label: str
    matter: Matter
    more: int  # how many of its section are not shown, on the section's first line


def read_day(ctx: Context) -> Today | None:
    """None for someone who does not use Today."""
    # Imported here, off the event loop and after the first paint, to keep the launch quick.
    from dossier_core.service.people.today import is_in_use, today

    day = today(ctx, private=True).data
    if not is_in_use(ctx, day):
        return None
    return day


def matter_text(matter: Matter, palette: Palette) -> Text:
    parts = [plain(matter.text), plain(matter.detail, palette.muted)]
    if matter.private:
        parts.insert(0, plain("private", f"italic {palette.violet}"))
    return dotted(parts, palette)


def _lines(sections: Sequence[Section], room: int) -> list[_Line]:
    wanted = [min(len(section.matters), _MOST_OF_A_SECTION) for section in sections]
    lines = []
    for section, share in zip(sections, shares(wanted, room), strict=True):
        shown = [_Line(label="", matter=matter, more=0) for matter in section.matters[:share]]
        shown[0] = shown[0]._replace(label=section.label, more=len(section.matters) - share)
        lines += shown
    return lines


class DaySummary(Table[_Line | Text], can_focus=False):
    def __init__(self) -> None:
        super().__init__(_COLUMNS, self._line_cells, identity=id, id="day")
        self.shows_cursor = False

    def _line_cells(self, line: _Line | Text) -> list[Text] | Text:
        palette = palette_of(self.app.theme)
        if isinstance(line, Text):
            return line
        label = plain(line.label, palette.accent)
        if line.more:
            label.append(f" +{line.more}", palette.muted)
        return [label, matter_text(line.matter, palette)]

    def fill(self, day: Today | None, room: int) -> None:
        """Take `room` lines. Where that is too few for one a section, only name the sections."""
        sections = day.sections if day else []
        self.display = bool(sections)
        if not sections:
            return
        self.border_title = f"Today · {hint_key('today', 'ctrl+y')}"
        room -= _BORDER_LINES
        if room >= len(sections):
            self.show(_lines(sections, room), cursor=0)
        else:
            room = 1
            counts = [f"{section.label} {len(section.matters)}" for section in sections]
            self.show([plain(" · ".join(counts))], cursor=0)
        self.styles.height = room + _BORDER_LINES
