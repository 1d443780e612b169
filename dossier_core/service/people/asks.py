"""Listing asks, adding one, and changing where one stands."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import NamedTuple

from dossier_core.model import asks, leads
from dossier_core.model.ask import CLOSED, DONE, OPEN, PROMISED, STATES, Ask
from dossier_core.model.ask import AskRow as AskRow
from dossier_core.model.ask_groups import involves, soonest_first
from dossier_core.model.ask_line import new_line
from dossier_core.model.ask_typing import Understood, understand
from dossier_core.model.dates import typed_date
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import choice
from dossier_core.model.leads import lead_key
from dossier_core.model.listing import Row
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import clip, lines, one_line
from dossier_core.service.commit import Edit, Saved, commit
from dossier_core.service.context import Context
from dossier_core.service.known_people import checked_name
from dossier_core.service.people import persons
from dossier_core.service.people.ask_names import Names
from dossier_core.service.screening import Screen
from dossier_core.store.ask_history import page_asks
from dossier_core.store.document import Document

_LONGEST_TEXT = 2000  # characters
_QUOTED = 60  # characters of an ask, in a message


class _Home(NamedTuple):
    """Where asks live: a topic or a person's page."""

    key: str  # what their ids derive from
    topic: str = ""
    topic_name: str = ""
    page: str = ""
    private: bool = False

    def row(self, ask: Ask) -> AskRow:
        return AskRow(
            id=ask.id,
            text=ask.text,
            giver=ask.giver,
            taker=ask.taker,
            state=ask.state,
            due=ask.due,
            raised=ask.raised,
            promised=ask.promised,
            closed=ask.closed,
            line=ask.line,
            topic=self.topic,
            page=self.page,
            topic_name=self.topic_name,
            private=self.private,
        )


def _home_in(row: Row) -> _Home:
    return _Home(key=row.id, topic=row.slug, topic_name=row.fields.name, private=row.private)


def _topic(ctx: Context, ref: Ref) -> Row:
    folder = ctx.store.locate(ref)
    row = ctx.store.catalog.rows_of([folder.name]).get(folder.name)
    if not row:
        folder.read()  # raises the cause
        raise DossierError("not_found", f"{folder.slug} cannot be read.")
    return row


def _everywhere(ctx: Context) -> Iterator[tuple[_Home, tuple[Ask, ...]]]:
    for row in ctx.store.catalog.snapshot().rows:
        if row.asks and not row.merged_into:  # the survivor of a merge has them
            yield _home_in(row), row.asks
    for page in persons.pages(ctx):
        found = page_asks(page.path, page.name, page.body, ctx.store.cache)
        yield _Home(key=page.name, page=page.name), found


def list_asks(
    ctx: Context, *, person: str = "", topic: Ref = "", closed: bool = False
) -> Result[list[AskRow]]:
    """The open asks, the soonest first, and with `closed` the others. Private ones are marked."""
    homes: Iterable[tuple[_Home, tuple[Ask, ...]]] = _everywhere(ctx)
    warnings = []
    if topic:
        only = _topic(ctx, topic)
        homes = [(_home_in(only), only.asks)]
    else:
        warnings += _unreadable(ctx)
    names = Names(ctx)
    rows = []
    faults = {}
    for home, found in homes:
        for written in found:
            if written.state in CLOSED and not closed:
                continue
            ask = names.resolved(written)
            if not ask:
                continue
            rows.append(home.row(ask))
            if ask.unread and (topic or not home.private):
                faults[ask.id] = _date_warning(home, ask)
    if person:
        name = _person_among(ctx, person, rows)
        rows = [row for row in rows if involves(row, name)]
    warnings += [faults[row.id] for row in rows if row.id in faults]
    return Result(sorted(rows, key=soonest_first), warnings)


def _unreadable(ctx: Context) -> list[Notice]:
    found = [Notice("unreadable", each.message) for each in ctx.store.catalog.snapshot().unreadable]
    return found + [each for each in persons.page_warnings(ctx) if each.code == "unreadable"]


def _date_warning(home: _Home, ask: Ask) -> Notice:
    place = f'{home.topic or home.page}, "{clip(ask.text, _QUOTED)}"'
    return Notice("stored_value", f"{place}: {' '.join(ask.unread)}")


def _person_among(ctx: Context, typed: str, rows: list[AskRow]) -> str:
    """An ask typed by hand may name someone who has neither a page nor a topic."""
    try:
        return persons.resolve_person(ctx, typed)
    except DossierError as error:
        named = sorted({name for row in rows for name in (row.giver, row.taker)})
        near = leads.near(typed, named)
        if error.code == "not_found" and len(near) == 1:
            return near[0]
        raise


def understand_ask(ctx: Context, typed: str, *, person: str = "") -> Result[Understood]:
    """Nothing is saved. A line that is not enough for an ask is answered with its `problem`."""
    aliases = persons.aliases_by_name(ctx)
    me = ctx.author
    owners = {alias: name for name, theirs in aliases.items() for alias in theirs}
    understood = understand(
        typed, me=me, people=list(aliases), today=ctx.store.today(), person=person, aliases=owners
    )
    if not understood.is_new_person:
        return Result(understood)
    stranger = understood.taker if understood.giver == me else understood.giver
    return Result(understood, persons.similar_name_warnings(ctx, stranger))


def _side(ctx: Context, typed: str) -> Result[str]:
    """A known person, the user if nobody is named, or else someone new."""
    if not typed.strip():
        return Result(ctx.author)
    typed = typed.strip().removeprefix("@")
    try:
        return Result(persons.resolve_person(ctx, typed))
    except DossierError as error:
        if error.code != "not_found":
            raise
    return Result(checked_name(typed), persons.similar_name_warnings(ctx, typed))


def _checked_text(typed: str) -> str:
    text = one_line(typed)
    if len(text) > _LONGEST_TEXT:
        raise invalid(f"An ask has at most {_LONGEST_TEXT:,} characters. Put the rest in a note.")
    if not asks.asks_in(new_line(text, {"from": "someone"}), home=""):
        raise invalid("Say what is needed: an ask's text cannot be empty.")
    return text


def _day(typed: str, today: date) -> str:
    if not typed.strip():
        return ""
    return typed_date(typed, today).isoformat()


def add_ask(
    ctx: Context,
    text: str,
    *,
    giver: str = "",
    taker: str = "",
    topic: Ref = "",
    due: str = "",
    raised: bool = True,
    promised: str = "",
) -> Result[AskRow]:
    """A side that is left out is the user. Without a topic it goes on the other person's page."""
    screen = Screen(ctx)
    text = _checked_text(screen.text(text))
    giving = _side(ctx, screen.text(giver))
    taking = _side(ctx, screen.text(taker))
    others = [side.data for side in (giving, taking) if lead_key(side.data) != lead_key(ctx.author)]
    if lead_key(giving.data) == lead_key(taking.data):
        raise invalid("An ask is between two people. Say who it is from, or who it is to.")
    today = ctx.store.today()
    details = {"from": giving.data, "to": taking.data, "due": _day(due, today)}
    if raised or promised:
        details |= {"raised": today.isoformat(), "promised": _day(promised, today)}
    line = new_line(text, details)
    home = _Home(key=others[0], page=others[0])
    if topic:
        home = _home_in(_topic(ctx, topic))
    added = _rewrite(ctx, home, lambda body: asks.appended(body, line), message="ask added")
    known = {lead_key(name) for name in persons.known_names(ctx)}
    for name in others:
        if lead_key(name) not in known:
            persons.edit_page(ctx, name, lambda unchanged: unchanged)
    body = added.data.after
    alike = [ask for ask in _read(ctx, home, body) if _line_of(body, ask.line) == line]
    row = home.row(alike[-1])._replace(now=line)
    return Result(
        row, [*giving.warnings, *taking.warnings, *added.warnings, *screen.warnings("the ask")]
    )


class _Rewritten(NamedTuple):
    before: str
    after: str


def _line_of(body: str, line: int) -> str:
    return lines(body)[line].rstrip("\r\n")


def _read(ctx: Context, home: _Home, body: str) -> tuple[Ask, ...]:
    return asks.asks_in(body, home=home.key, near=ctx.store.today())


def _rewrite(
    ctx: Context, home: _Home, change: Callable[[str], str], *, message: str
) -> Result[_Rewritten]:
    """Apply `change` to the body that is current under the lock."""
    if home.topic:
        folder = ctx.store.locate(home.topic)
        done = commit(ctx, folder, lambda now: Edit(body=change(now.body), message=message))
        return Result(_Rewritten(done.before.body, done.after.body), done.result.warnings)
    page = persons.rewrite_page(ctx, home.page, change)
    return Result(_Rewritten(page.before, page.after))


def _home_of(ctx: Context, ask_id: str) -> _Home:
    homes = [home for home, found in _everywhere(ctx) if any(ask.id == ask_id for ask in found)]
    if not homes:
        raise _no_such_ask(ask_id)
    if len(homes) > 1:
        places = " and ".join(home.topic or home.page for home in homes)
        message = f"Ask {ask_id} is in both {places}. `dossier doctor` mends a copied topic."
        raise DossierError("ambiguous_target", message)
    return homes[0]


def _no_such_ask(ask_id: str) -> DossierError:
    message = f'There is no ask "{ask_id}". Its id changes with its words; list the asks again.'
    return DossierError("not_found", message)


def _find(ctx: Context, home: _Home, body: str, ask_id: str) -> Ask:
    for ask in _read(ctx, home, body):
        if ask.id == ask_id:
            return ask
    raise _no_such_ask(ask_id)


def _answer(ctx: Context, home: _Home, done: Result[_Rewritten], ask_id: str) -> Result[AskRow]:
    before, after = done.data
    ask = _find(ctx, home, after, ask_id)
    row = home.row(Names(ctx).resolved(ask) or ask)
    row = row._replace(was=_line_of(before, ask.line), now=_line_of(after, ask.line))
    return Result(row, done.warnings)


def set_state(ctx: Context, ask_id: str, state: str, *, promised: str = "") -> Result[AskRow]:
    """`state` is one of the five, or "open" to reopen it. `undo_change` reverses the answer."""
    state = choice("state", state, (*STATES, OPEN))
    today = ctx.store.today()
    day = _day(promised, today)
    if state == PROMISED and not day:
        raise invalid("Give the date that they promised.")
    if day and state != PROMISED:
        raise invalid("Only a promise takes a date.")
    ask_id = ask_id.strip().lower()
    home = _home_of(ctx, ask_id)

    def change(body: str) -> str:
        line = _find(ctx, home, body, ask_id).line
        return asks.with_state(body, line, state, today=today, promised=day)

    message = "ask reopened" if state == OPEN else f"ask {state}"
    return _answer(ctx, home, _rewrite(ctx, home, change, message=message), ask_id)


def undo_change(ctx: Context, changed: AskRow) -> Result[AskRow]:
    """Reverse what `add_ask` or `set_state` answered, unless its line has changed since."""
    home = _home_of(ctx, changed.id)

    def change(body: str) -> str:
        line = _find(ctx, home, body, changed.id).line
        if _line_of(body, line) != changed.now:
            raise DossierError("concurrent_edit", "Someone has changed that ask since.")
        if not changed.was:
            return asks.with_line(body, line, "")
        return asks.with_line(body, line, lines(body)[line].replace(changed.now, changed.was, 1))

    done = _rewrite(ctx, home, change, message="undo")
    if not changed.was:
        return Result(changed, done.warnings)
    return _answer(ctx, home, done, changed.id)


def tick(ctx: Context, ref: Ref, line_text: str, *, occurrence: int = 0) -> Result[Saved]:
    """Tick or clear the checkbox whose line reads so: of several, the one at `occurrence`."""
    names = Names(ctx)
    today = ctx.store.today()

    def decide(current: Document) -> Edit:
        body = current.body
        alike = [at for at, box in asks.checkboxes(body) if box.line.strip() == line_text.strip()]
        if occurrence >= len(alike):
            raise DossierError("concurrent_edit", "That line has changed since it was shown.")
        line = alike[occurrence]
        ask = next((ask for ask in asks.asks_in(body, home="") if ask.line == line), None)
        if not ask or not names.resolved(ask):
            return Edit(body=asks.toggled(body, line))
        state = OPEN if ask.state in CLOSED else DONE
        return Edit(body=asks.with_state(body, line, state, today=today))

    return commit(ctx, ctx.store.locate(ref), decide).result
