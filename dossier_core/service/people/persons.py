"""People: adding one and listing them all."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import leads, people
from dossier_core.model.errors import invalid
from dossier_core.model.leads import Scope, lead_key
from dossier_core.model.listing import Row
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.known_people import aliases_by_name as aliases_by_name
from dossier_core.service.known_people import checked_name
from dossier_core.service.known_people import edit_page as edit_page
from dossier_core.service.known_people import known_names as known_names
from dossier_core.service.known_people import local_time as local_time
from dossier_core.service.known_people import page_of as page_of
from dossier_core.service.known_people import page_warnings as page_warnings
from dossier_core.service.known_people import pages as pages
from dossier_core.service.known_people import resolve_person as resolve_person
from dossier_core.service.known_people import similar_name_warnings as similar_name_warnings
from dossier_core.store import meetings
from dossier_core.store import people as stored
from dossier_core.store.people import Page as Page
from dossier_core.store.people import Revision


class Person(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    timezone: str
    topics: int  # the live ones that they lead
    agenda: tuple[str, ...]
    last_met: datetime | None
    path: Path | None  # None until they have a page


class Rewritten(NamedTuple):
    name: str
    before: str
    after: str


def add_person(
    ctx: Context, name: str, *, aliases: Sequence[str] = (), timezone: str = ""
) -> Result[Person]:
    """Give someone a page. One that they have already gains the aliases and the time zone."""
    known = aliases_by_name(ctx)
    name = _as_known(checked_name(name), known)
    new_aliases = [checked_name(alias) for alias in aliases]
    _require_unclaimed(new_aliases, by_other_than=name, known=known)
    zone = _checked_zone(timezone)
    warnings = similar_name_warnings(ctx, name)

    def decide(page: Page) -> Revision:
        kept = list(page.aliases)
        for alias in new_aliases:
            if lead_key(alias) not in map(lead_key, [page.name, *kept]):
                kept.append(alias)
        return Revision(aliases=tuple(kept), timezone=zone or None)

    page = stored.revise(ctx.store, name, decide)
    topics = Scope(name).select(ctx.store.catalog.snapshot().rows)
    return Result(_person(ctx, page.name, page, topics), warnings)


def rewrite_page(ctx: Context, name: str, change: Callable[[str], str]) -> Rewritten:
    """`edit_page`, for a caller who needs the body that was changed."""
    before = ""

    def attempt(body: str) -> str:
        nonlocal before
        before = body
        return change(body)

    page = edit_page(ctx, name, attempt)
    return Rewritten(name=page.name, before=before, after=page.body)


def _as_known(name: str, known: dict[str, tuple[str, ...]]) -> str:
    return next((each for each in known if lead_key(each) == lead_key(name)), name)


def _require_unclaimed(
    aliases: Sequence[str], *, by_other_than: str, known: dict[str, tuple[str, ...]]
) -> None:
    for alias in aliases:
        for name, theirs in known.items():
            if name != by_other_than and lead_key(alias) in map(lead_key, [name, *theirs]):
                raise invalid(f'"{alias}" already stands for {name}. Nothing was saved.')


def _checked_zone(typed: str) -> str:
    if not typed.strip():
        return ""
    zone = people.zone_of(typed.strip())
    if not zone:
        raise invalid(
            f'"{typed}" is no time zone. Give one such as Europe/Berlin, Tokyo or UTC+5:30.'
        )
    return str(zone)


def list_people(ctx: Context) -> Result[list[Person]]:
    """Everyone who has a page or leads a topic, by name."""
    shelf = stored.read_all(ctx.store)
    page_by_key = {lead_key(page.name): page for page in shelf.pages}
    rows = ctx.store.catalog.snapshot().rows
    listed = []
    for summary in leads.summaries(rows, people=[page.name for page in shelf.pages]):
        name = summary.scope.lead
        if name:
            listed.append(_person(ctx, name, page_by_key.get(lead_key(name)), summary.rows))
    return Result(listed, shelf.warnings())


def _person(ctx: Context, name: str, page: Page | None, topics: Sequence[Row]) -> Person:
    meeting = meetings.latest(ctx.store).get(lead_key(name))
    person = Person(
        name=name,
        aliases=(),
        timezone="",
        topics=leads.summary(name, topics).live,
        agenda=(),
        last_met=meeting.ts if meeting else None,
        path=None,
    )
    if not page:
        return person
    return person._replace(
        aliases=page.aliases, timezone=page.timezone, agenda=page.agenda, path=page.path
    )
