"""The dashboard's lines: topics in sections, under headings that fold."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from rich.text import Text

from dossier_core.model.arranging import Section
from dossier_core.model.errors import DossierError
from dossier_core.model.filter_terms import TERMS
from dossier_core.model.listing import Row, Unreadable
from dossier_tui.palette import Palette
from dossier_tui.widgets.bars import Bar
from dossier_tui.wording import plain


class SectionName(NamedTuple):
    kind: str
    title: str


class Heading(NamedTuple):
    name: SectionName
    size: int
    folded: bool
    folder: str = ""  # it is no topic

    def text(self, palette: Palette) -> Text:
        arrow = "▸" if self.folded else "▾"
        if self.name.kind in ("snoozed", "finished"):
            return plain(f"{arrow} {self.name.title} ({self.size:,})", palette.muted)
        return Text.assemble(
            (f"{arrow} ", palette.muted),
            plain(self.name.title, f"bold {palette.accent}"),
            (f" ({self.size:,})", palette.muted),
        )


Line: TypeAlias = Row | Unreadable | Heading

SNOOZED = SectionName(kind="snoozed", title="Snoozed")
FINISHED = SectionName(kind="finished", title="Resolved and archived")


def identity(line: Line) -> str | SectionName:
    if isinstance(line, Heading):
        return line.name
    return line.folder


def lines_of(
    sections: Sequence[Section], unreadable: Sequence[Unreadable], folded: set[SectionName]
) -> list[Line]:
    """What is unreadable comes after the live topics."""
    live: list[Line] = []
    put_away: list[Line] = []
    for section in sections:
        name = SectionName(kind=section.kind, title=section.title)
        lines = put_away if name in (SNOOZED, FINISHED) else live
        if section.title:
            lines.append(Heading(name=name, size=len(section.rows), folded=name in folded))
        if name not in folded:
            lines += section.rows
    return [*live, *unreadable, *put_away]


def first_topic(lines: Sequence[Line], start: int = 0) -> int:
    """The first line from `start` on that is no heading, or else `start`."""
    places = range(start, len(lines))
    return next((index for index in places if not isinstance(lines[index], Heading)), start)


def tally(rows: Sequence[Row], sections: Sequence[Section]) -> str:
    """Counted from `rows`, since a topic may be in several groups."""
    sizes = {section.kind: len(section.rows) for section in sections}
    text = f"{len(rows) - sizes.get('finished', 0):,} live"
    if "snoozed" in sizes:
        text += f", {sizes['snoozed']:,} snoozed"
    return text


class FilterHint(Bar):
    """Under the filter: what it understands, or what is wrong with a term."""

    def explain(self, fault: DossierError | None, palette: Palette) -> None:
        text = plain(f"Also {TERMS}", palette.muted)
        if fault:
            text = plain(fault.message, palette.warn)
        self.set_class(fault is not None, "-fault")
        if text != self.left:
            self.show(text)
