"""A person's page as lines for a cursor."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from markdown_it import MarkdownIt
from rich.console import Console
from rich.text import Text

from dossier_core.model import people
from dossier_core.model.ask import AskRow
from dossier_core.model.date_format import weekday_text
from dossier_core.model.dates import local_day, short_date
from dossier_core.model.leads import lead_key
from dossier_core.model.today import when
from dossier_core.model.wikilinks import unlinked
from dossier_core.service.people.person_view import LedTopic, PersonView
from dossier_core.service.people.privacy import PrivateNote
from dossier_core.service.people.recap import PastMeeting
from dossier_tui import wording
from dossier_tui.keys import hint_key
from dossier_tui.palette import Palette
from dossier_tui.wording import PRIVATE_MARK, dotted, plain, prose

_INDENT = 4  # of a line that goes on


class Line(NamedTuple):
    text: Text
    key: str = ""  # what the cursor follows
    topic: str = ""
    ask: AskRow | None = None
    note: PrivateNote | None = None


def wrapped(lines: Sequence[Line], console: Console, width: int) -> list[Line]:
    """Each row of a long line stands for what the line does."""
    rows = []
    for line in lines:
        key = line.key or line.text.plain
        first, *rest = line.text.wrap(console, max(width - _INDENT, _INDENT))
        rows.append(line._replace(text=first, key=key))
        for number, text in enumerate(rest):
            rows.append(line._replace(text=Text(" " * _INDENT) + text, key=f"{key} {number}"))
    return rows


class PersonLines:
    def __init__(self, view: PersonView, *, me: str, today: date, palette: Palette) -> None:
        self._view = view
        self._me = me
        self._today = today
        self._palette = palette

    def all(self, private_notes: Sequence[PrivateNote]) -> list[Line]:
        view = self._view
        agenda = [Line(Text("  • ") + plain(item)) for item in view.agenda]
        advice = f"Nothing yet; {hint_key('agenda', 'i')} adds an item."
        sections = [
            ("Agenda", agenda or [self._remark(advice)]),
            ("They owe", [self._ask(ask, "to", ask.taker) for ask in view.asks_from]),
            ("They need", [self._ask(ask, "from", ask.giver) for ask in view.asks_to]),
            ("Topics", [self._topic(topic) for topic in view.topics]),
            *self._own_sections(),
            (f"{PRIVATE_MARK} Private notes", [self._note(note) for note in private_notes]),
            *(self._meeting(meeting) for meeting in view.meetings),
        ]
        lines = []
        for heading, items in sections:
            if items:
                lines.append(Line(plain(heading, f"bold {self._palette.accent}")))
                lines += [*items, Line(Text(), key=f"after {heading}")]
        return lines[:-1]

    def _remark(self, words: str) -> Line:
        return Line(Text("  ") + plain(words, self._palette.muted))

    def _day(self, day: str) -> str:
        return short_date(date.fromisoformat(day), self._today)

    def _marked(self, text: Text, *, private: bool) -> Text:
        if not private:
            return text
        return Text.assemble((f"{PRIVATE_MARK} ", self._palette.violet), text)

    def _ask(self, ask: AskRow, direction: str, other: str) -> Line:
        details = []
        if lead_key(other) != lead_key(self._me):
            details.append(f"{direction} {other}")
        if ask.due:
            details.append(when("due", ask.due, self._today))
        if ask.promised:
            details.append(when("promised", ask.promised, self._today))
        elif ask.raised:
            details.append(f"raised {self._day(ask.raised)}")
        elif lead_key(ask.giver) != lead_key(self._me):
            details.append("not raised yet")
        details.append(ask.topic_name)
        words = self._marked(plain(unlinked(ask.text)), private=ask.private)
        parts = [words, *(plain(detail, self._palette.muted) for detail in details)]
        return Line(Text("  ☐ ") + dotted(parts, self._palette), ask.id, ask.topic, ask)

    def _topic(self, topic: LedTopic) -> Line:
        palette = self._palette
        parts = [
            self._marked(plain(topic.name), private=topic.private),
            wording.status(topic.status, palette),
            plain(topic.next_action, palette.muted),
        ]
        return Line(Text("  ") + dotted(parts, palette), key=topic.slug, topic=topic.slug)

    def _note(self, note: PrivateNote) -> Line:
        day = (f"  {self._day(note.day)}  ", self._palette.muted)
        return Line(Text.assemble(day, prose(note.text)), key=note.id, note=note)

    def _own_sections(self) -> Iterator[tuple[str, list[Line]]]:
        """What the user has written on the page, besides the agenda and the asks."""
        for written in people.notes_in(self._view.body):
            rows = written.strip().splitlines()
            heading = "Notes"
            if rows and rows[0].startswith("#"):
                heading = rows.pop(0).strip("# ")
            yield heading, [Line(Text("  ") + prose(row)) for row in rows if row.strip()]

    def _meeting(self, meeting: PastMeeting) -> tuple[str, list[Line]]:
        lines = [self._minute(minute) for minute in (*meeting.noted, *meeting.closed)]
        heading = f"Met on {weekday_text(local_day(meeting.ts), self._today)}"
        return heading, lines or [self._remark("Nothing was noted.")]

    def _minute(self, markdown: str) -> Line:
        return Line(Text("  • ") + plain(words_of(unlinked(markdown))))


def words_of(markdown: str) -> str:
    """One line of Markdown without its markup."""
    tokens = MarkdownIt().parseInline(markdown)[0].children or []
    return "".join(token.content for token in tokens)
