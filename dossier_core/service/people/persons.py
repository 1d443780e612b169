"""People: who is known, their pages, and all that there is about one of them."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import leads, people
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.leads import Scope, lead_key
from dossier_core.model.listing import Row
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.model.text import fold, one_line
from dossier_core.service.context import Context
from dossier_core.store import meetings
from dossier_core.store import people as stored
from dossier_core.store.people import Page as Page
from dossier_core.store.people import Revision

_ME = "me"
_LONGEST_NAME = 200


class Person(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    timezone: str
    topics: int  # the live ones that they lead
    agenda: tuple[str, ...]
    last_met: datetime | None
    path: Path | None  # None until they have a page


def pages(ctx: Context) -> list[Page]:
    """Those that can be read, by name."""
    return stored.read_all(ctx.store).pages


def page_of(ctx: Context, name: str) -> Page | None:
    return stored.read_all(ctx.store).page_of(name)


def page_warnings(ctx: Context) -> list[Notice]:
    """Names each page that cannot be read, and each time zone that is not understood."""
    return stored.read_all(ctx.store).warnings()


def aliases_by_name(ctx: Context) -> dict[str, tuple[str, ...]]:
    return aliases_among(ctx.store.catalog.snapshot().rows, pages(ctx))


def aliases_among(rows: Sequence[Row], readable: Sequence[Page]) -> dict[str, tuple[str, ...]]:
    """Everyone who has a page or leads a topic. A page's spelling of a name holds."""
    found = {page.name: page.aliases for page in readable}
    with_pages = set(map(lead_key, found))
    for name in leads.names(rows):
        if lead_key(name) not in with_pages:
            found[name] = ()
    return {name: found[name] for name in sorted(found, key=fold)}


def known_names(ctx: Context) -> list[str]:
    """Everyone who has a page or leads a topic, and the user."""
    names = list(aliases_by_name(ctx))
    me = ctx.author
    if lead_key(me) not in map(lead_key, names):
        names.append(me)
    return sorted(names, key=fold)


def resolve_person(ctx: Context, typed: str) -> str:
    """The name that was meant by a name, an alias, `me`, or a part that only one person has."""
    known = aliases_by_name(ctx)
    me = ctx.author
    key = lead_key(typed)
    if key in (_ME, lead_key(me)) and key not in map(lead_key, known):
        return me
    try:
        return people.resolve(typed, known)
    except DossierError as error:
        # The user comes last, so that their own name makes no colleague's ambiguous.
        if error.code == "not_found" and key and leads.near(typed, [me]):
            return me
        raise


def similar_name_warnings(ctx: Context, name: str) -> list[Notice]:
    """For a name that is about to be used: offers the known ones that it is close to."""
    if not name.strip():
        return []
    known = aliases_by_name(ctx)
    if lead_key(name) in map(lead_key, known):
        return []
    close = people.similar(name, known)
    if not close:
        return []
    message = f'"{one_line(name)}" is a new name. Did you mean {" or ".join(close)}?'
    return [Notice("similar_name", message)]


def edit_page(ctx: Context, name: str, change: Callable[[str], str]) -> Page:
    """Change the body of a page, which is created if need be. `change` may run more than once."""
    return stored.revise(
        ctx.store, checked_name(name), lambda page: Revision(body=change(page.body))
    )


def checked_name(typed: str) -> str:
    name = one_line(typed)
    if not name:
        raise invalid("A person's name cannot be empty.")
    if len(name) > _LONGEST_NAME:
        raise invalid(f"A person's name has at most {_LONGEST_NAME} characters.")
    return name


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


def local_time(ctx: Context, name: str) -> datetime | None:
    """The time where they are. None unless their page gives a time zone."""
    page = page_of(ctx, name)
    if not page:
        return None
    zone = people.zone_of(page.timezone)
    if not zone:
        return None
    return ctx.store.now().astimezone(zone)
