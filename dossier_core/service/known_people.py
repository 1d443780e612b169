"""Who is known, under which names, and their pages. Use cases of every kind build on this."""

from collections.abc import Callable, Sequence
from datetime import datetime

from dossier_core.model import leads, people
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.leads import lead_key
from dossier_core.model.listing import Row
from dossier_core.model.notices import Notice
from dossier_core.model.text import fold, one_line
from dossier_core.service.context import Context
from dossier_core.store import people as stored
from dossier_core.store.people import Page, Revision

_ME = "me"
_LONGEST_NAME = 200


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


def local_time(ctx: Context, name: str) -> datetime | None:
    """The time where they are. None unless their page gives a time zone."""
    page = page_of(ctx, name)
    if not page:
        return None
    zone = people.zone_of(page.timezone)
    if not zone:
        return None
    return ctx.store.now().astimezone(zone)
