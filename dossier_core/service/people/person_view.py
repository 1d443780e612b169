"""All that there is about one person. It builds on asks and meetings, which build on `persons`."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import people
from dossier_core.model.ask import AskRow, in_one_line
from dossier_core.model.date_format import weekday_text
from dossier_core.model.dates import local_day
from dossier_core.model.leads import Scope, lead_key
from dossier_core.model.references import Slug
from dossier_core.model.result import Result
from dossier_core.model.text import escaped
from dossier_core.model.wikilinks import as_words, unlinked
from dossier_core.service.context import Context
from dossier_core.service.people import persons, privacy
from dossier_core.service.people.asks import list_asks
from dossier_core.service.people.recap import PastMeeting, past_meetings


class LedTopic(NamedTuple):
    slug: Slug
    name: str
    status: str
    next_action: str
    due_date: str
    private: bool


class PersonView(NamedTuple):
    name: str
    topics: Sequence[LedTopic]  # the live ones, by priority
    asks_from: Sequence[AskRow]  # open, and theirs to deliver
    asks_to: Sequence[AskRow]  # open, and needed by them
    meetings: Sequence[PastMeeting]  # the latest first
    aliases: tuple[str, ...] = ()
    timezone: str = ""
    local_time: datetime | None = None
    agenda: tuple[str, ...] = ()
    body: str = ""
    path: Path | None = None  # None until they have a page

    def reported(self) -> dict[str, object]:
        """As the command gives it."""
        return {
            **self._asdict(),
            "asks_from": [ask.reported() for ask in self.asks_from],
            "asks_to": [ask.reported() for ask in self.asks_to],
            "local_time": self.local_time and self.local_time.isoformat(timespec="minutes"),
            "markdown": _markdown(self),
        }


def show_person(ctx: Context, typed: str, *, private: bool = False) -> Result[PersonView]:
    """`private` is for the app's own screen: it includes private topics and their asks."""
    name = persons.resolve_person(ctx, typed)
    everything = _view(ctx, name, private=True)
    if private:
        return everything
    public = _view(ctx, name, private=False)
    if public.data == everything.data._replace(local_time=public.data.local_time):
        return public
    return public.warn(privacy.LEFT_OUT)


def _view(ctx: Context, name: str, *, private: bool) -> Result[PersonView]:
    listed = list_asks(ctx, person=name)
    asks = [ask for ask in listed.data if private or not ask.private]
    key = lead_key(name)
    view = PersonView(
        name=name,
        topics=[topic for topic in _led_by(ctx, name) if private or not topic.private],
        asks_from=[ask for ask in asks if lead_key(ask.giver) == key],
        asks_to=[ask for ask in asks if lead_key(ask.taker) == key],
        meetings=past_meetings(ctx, name, private=private).data,
    )
    warnings = list(dict.fromkeys([*listed.warnings, *persons.page_warnings(ctx)]))
    page = persons.page_of(ctx, name)
    if not page:
        return Result(view, warnings)
    with_page = view._replace(
        aliases=page.aliases,
        timezone=page.timezone,
        local_time=persons.local_time(ctx, name),
        agenda=page.agenda,
        body=page.body,
        path=page.path,
    )
    return Result(with_page, warnings)


def _led_by(ctx: Context, name: str) -> list[LedTopic]:
    return [
        LedTopic(
            slug=row.slug,
            name=row.fields.name,
            status=row.fields.status,
            next_action=row.fields.next_action,
            due_date=row.fields.due_date,
            private=row.private,
        )
        for row in Scope(name).select(ctx.store.catalog.snapshot().rows)
        if row.fields.live
    ]


def _markdown(view: PersonView) -> str:
    parts = [f"# {escaped(view.name)}"]
    facts = []
    if view.aliases:
        facts.append(f"Also called {escaped(', '.join(view.aliases))}.")
    if view.local_time:
        facts.append(f"Local time: {view.local_time:%a %H:%M} ({escaped(view.timezone)}).")
    parts.append(" ".join(facts))
    preamble, *own_sections = people.notes_in(view.body)
    parts += [
        preamble,
        _listed("Agenda", view.agenda),
        _listed("Asked of them", [_ask_line(ask) for ask in view.asks_from]),
        _listed("They need", [_ask_line(ask) for ask in view.asks_to]),
        _listed("Topics", [_topic_line(topic) for topic in view.topics]),
        *own_sections,
    ]
    for meeting in view.meetings:
        minutes = [*meeting.noted, *meeting.closed] or ["Nothing was noted."]
        parts.append(_listed(f"Met on {weekday_text(local_day(meeting.ts))}", minutes))
    return unlinked("\n\n".join(part for part in parts if part) + "\n")


def _listed(heading: str, items: Sequence[str]) -> str:
    if not items:
        return ""
    return "\n".join([f"## {heading}", *(f"- {item}" for item in items)])


def _ask_line(ask: AskRow) -> str:
    return in_one_line(ask.reported())


def _topic_line(topic: LedTopic) -> str:
    line = f"{escaped(topic.name)} ({topic.status})"
    if not topic.next_action:
        return line
    return f"{line}: {escaped(as_words(topic.next_action))}"
