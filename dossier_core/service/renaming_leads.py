"""Giving a person another name, and taking that back."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from dossier_core.model import asks, leads, people
from dossier_core.model.ask import Ask
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.leads import Scope, lead_key
from dossier_core.model.notices import Notice
from dossier_core.model.references import Slug
from dossier_core.model.result import Result
from dossier_core.model.text import one_line
from dossier_core.service import known_people
from dossier_core.service.commit import Edit, commit
from dossier_core.service.context import Context
from dossier_core.store import meetings, notes, personal
from dossier_core.store import people as stored
from dossier_core.store.document import Document
from dossier_core.store.people import Page, Revision

_Known = Mapping[str, Sequence[str]]  # each name's aliases


class Renamed(NamedTuple):
    lead: str
    slugs: list[Slug]
    joined: bool = False  # the new name had a page, asks or notes already, which are now mixed


class _Renaming(NamedTuple):
    old: str
    new: str
    spellings: tuple[str, ...]  # in asks, that meant the old name and would not mean the new

    def concerns(self, found: Iterable[Ask]) -> bool:
        return not _names_in(found).isdisjoint(self.spellings)

    def applied_to(self, body: str) -> str:
        # A mention ends at a space, so "@Maya Chen" would leave the surname behind.
        in_full = re.compile(rf"@{re.escape(self.old)}(?!\w)", re.IGNORECASE)
        for line, box in list(asks.checkboxes(body)):
            joined_up = in_full.sub(lambda mention: mention[0].replace(" ", "."), box.line)
            body = asks.with_line(body, line, joined_up)
        return asks.renamed(body, self.old, self.new, mentions=(self.old, *self.spellings))


def rename_lead(ctx: Context, old: str, new: str) -> Result[Renamed]:
    """In every topic and ask, finished ones too, and no topic looks fresher.

    Their page, meetings and private notes follow.
    """
    in_asks = _names_in_asks(ctx)
    known = dict(known_people.aliases_by_name(ctx))
    for written in sorted(in_asks):
        # Such as your own name from before `me` was set, which has no page and leads nothing.
        if lead_key(written) == lead_key(old) and not _meant(written, known):
            known[written] = ()
    old_name = leads.resolve(old, list(known), loosely=False)
    if not one_line(new):
        raise invalid("A lead's name cannot be empty.")
    new_name = known_people.checked_name(new)
    shelf = stored.read_all(ctx.store)
    stored.require_readable(shelf, old_name)
    stored.require_readable(shelf, new_name)
    renaming = _Renaming(old_name, new_name, _spellings(in_asks, known, old_name, new_name))
    joined = lead_key(old_name) != lead_key(new_name) and _is_in_use(ctx, new_name, in_asks)

    # What makes the old name known goes last, so that an interrupted renaming can be run again.
    meetings.append(ctx.store, "renamed", old_name, author=ctx.author, to=new_name)
    _rename_in_notes(ctx, renaming)
    for page in known_people.pages(ctx):
        if renaming.concerns(asks.asks_in(page.body, home="")):
            known_people.edit_page(ctx, page.name, renaming.applied_to)
    led = _rename_in_topics(ctx, renaming)
    about_page = _rename_page(ctx, renaming)
    personal.written(ctx.store)
    renamed = Renamed(lead=new_name, slugs=led.data, joined=joined)
    return Result(renamed, [*led.warnings, *about_page, *_about_me(ctx, renaming)])


def _names_in(found: Iterable[Ask]) -> set[str]:
    return {name for ask in found for name in (ask.giver, ask.taker) if name}


def _names_in_asks(ctx: Context) -> set[str]:
    """As they are written."""
    names = _names_in(ask for row in ctx.store.catalog.snapshot().rows for ask in row.asks)
    for page in known_people.pages(ctx):
        names |= _names_in(asks.asks_in(page.body, home=""))
    return names


def _spellings(written: Iterable[str], known: _Known, old: str, new: str) -> tuple[str, ...]:
    afterwards = {name: aliases for name, aliases in known.items() if name != old}
    afterwards[new] = [*known.get(new, ()), *known[old]]
    stale = []
    for name in written:
        is_old_name = asks.spelt_out(name) == lead_key(old)
        if is_old_name or (_meant(name, known) == old and _meant(name, afterwards) != new):
            stale.append(name)
    return tuple(stale)


def _meant(written: str, known: _Known) -> str:
    key = asks.spelt_out(written.strip("[]"))
    for name in known:
        if key == lead_key(name).replace(" ", ""):
            return name
    try:
        return people.resolve(key, known)
    except DossierError:
        return ""


def _is_in_use(ctx: Context, name: str, in_asks: Iterable[str]) -> bool:
    in_notes = [note.person for note in notes.read_all(ctx.store).readable]
    with_pages = [page.name for page in known_people.pages(ctx)]
    return lead_key(name) in map(lead_key, [*in_asks, *in_notes, *with_pages])


def _rename_in_notes(ctx: Context, renaming: _Renaming) -> None:
    with notes.locked(ctx.store):
        for note in notes.read_all(ctx.store).readable:
            if lead_key(note.person) == lead_key(renaming.old):
                notes.mark(ctx.store, note, note.state, topic=note.topic, person=renaming.new)


def _rename_in_topics(ctx: Context, renaming: _Renaming) -> Result[list[Slug]]:
    """Answers the topics that they lead."""

    def decide(current: Document) -> Edit:
        edit = Edit(touch=False)
        if renaming.concerns(asks.asks_in(current.body, home="")):
            edit = edit._replace(body=renaming.applied_to(current.body))
        if lead_key(current.fields.lead) != lead_key(renaming.old):
            return edit  # it is someone else's, or was handed on meanwhile
        return edit._replace(updates={"lead": renaming.new})

    rows = ctx.store.catalog.snapshot().rows
    theirs = Scope(renaming.old).select(rows)
    their_slugs = [row.slug for row in theirs]
    with_their_asks = [row for row in rows if renaming.concerns(row.asks)]
    others = [row for row in with_their_asks if row.slug not in their_slugs]
    warnings: list[str] = []
    for row in [*others, *theirs]:
        warnings += commit(ctx, ctx.store.folder(row.folder), decide).result.warnings
    return Result(their_slugs, warnings)


def _rename_page(ctx: Context, renaming: _Renaming) -> list[Notice]:
    with stored.lock(ctx.store):
        page = known_people.page_of(ctx, renaming.old)
        if not page:
            return []
        existing = known_people.page_of(ctx, renaming.new)
        if existing and existing.path != page.path:
            return [_join_pages(ctx, page, into=existing)]
        stored.rename(ctx.store, page.name, renaming.new)
        return []


def _join_pages(ctx: Context, page: Page, *, into: Page) -> Notice:
    def decide(current: Page) -> Revision:
        return Revision(
            aliases=tuple(dict.fromkeys([*current.aliases, *page.aliases])),
            timezone=current.timezone or page.timezone,
            body=people.joined(current.body, page.body),
        )

    stored.revise(ctx.store, into.name, decide)
    kept = stored.set_aside(ctx.store, page)
    message = f"The page of {page.name} was added to that of {into.name}, and is kept as {kept}."
    return Notice("file_kept", message)


def _about_me(ctx: Context, renaming: _Renaming) -> list[Notice]:
    me = lead_key(ctx.author)
    if me != lead_key(renaming.old) or me == lead_key(renaming.new):
        return []
    message = f"That was your own name. Set `me` in {ctx.store.config_path} to {renaming.new}."
    return [Notice("setup", message)]


def undo_rename(ctx: Context, old: str, renamed: Renamed) -> Result[Renamed]:
    """Give a lead their old name back, unless that would take someone else's things along."""
    rows = ctx.store.catalog.snapshot().rows
    under_either_name = [*Scope(renamed.lead).select(rows), *Scope(old).select(rows)]
    if {row.slug for row in under_either_name} != set(renamed.slugs):
        raise invalid(
            f"Other topics have {renamed.lead} or {old} as lead too. Set each topic's lead."
        )
    if renamed.joined:
        raise invalid(
            f"{renamed.lead} had a page, asks or notes already, and those of {old} are now among "
            "them. Set each topic's lead, and move the rest by hand."
        )
    if lead_key(old) != lead_key(renamed.lead) and known_people.page_of(ctx, old):
        raise invalid(f"{old} has a new page by now. Rename {renamed.lead} to join the two.")
    return rename_lead(ctx, old=renamed.lead, new=old)
