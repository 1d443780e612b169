"""Taking a note at once, and filing it later."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.listing import Row
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import saving
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context
from dossier_core.service.outcomes import Candidate
from dossier_core.service.people import persons, privacy
from dossier_core.service.people.destinations import Agenda, Destination, TopicNotes
from dossier_core.service.people.privacy import PrivateNote as PrivateNote
from dossier_core.service.people.privacy import private_notes as private_notes
from dossier_core.service.people.privacy import set_private as set_private
from dossier_core.service.screening import Screen
from dossier_core.store import notes, personal
from dossier_core.store.notes import Note, State


class InboxItem(NamedTuple):
    id: str
    text: str
    day: str
    private: bool


class Offer(NamedTuple):
    """An inbox item with the slug of its likeliest topic, if it has one."""

    id: str
    text: str
    day: str
    private: bool
    likeliest: str


class Captured(NamedTuple):
    """Where a note went: with no topic and no person, the inbox. `take_back` reverses it."""

    text: str
    private: bool = False
    topic: str = ""  # the slug
    topic_name: str = ""
    person: str = ""
    id: str = ""  # of its file, if it is private or has been in the inbox
    saved: Saved | None = None  # if it changed a topic
    from_inbox: bool = False
    repeated: bool = False  # the agenda had it already

    def describe(self) -> str:
        """Without the text, which may be private."""
        if self.private and self.topic:
            return f"Private note kept with {self.topic_name}"
        if self.private and self.person:
            return f"Private note kept about {self.person}"
        if self.private:
            return "Private note put in the inbox"
        if self.topic:
            return f"Noted in {self.topic_name}"
        if self.repeated:
            return f"Already on the agenda for {self.person}"
        if self.person:
            return f"Put on the agenda for {self.person}"
        return "Put in the inbox"


def capture(
    ctx: Context, text: str, *, topic: Ref = "", person: str = "", private: bool = False
) -> Result[Captured]:
    """A dated note in a topic, an item on a person's agenda or, with neither, in the inbox."""
    if not text.strip():
        raise invalid("There is nothing to note.")
    if "\0" in text:
        raise invalid("A note is text, and this has a NUL character in it.")
    captured, topic_id = _addressed(ctx, Captured(text, private), topic=topic, person=person)
    screen = Screen(ctx)
    captured = captured._replace(text=screen.text(text))
    if topic and not private:
        added = TopicNotes(ctx, ctx.store.locate(topic)).save(text)  # which screens it
        return Result(captured._replace(saved=added.data), added.warnings)
    if person and not private:
        agenda = Agenda(ctx, captured.person)
        captured = captured._replace(repeated=agenda.holds(captured.text, ctx.store.today()))
        agenda.add(captured.text, ctx.store.today())
    else:
        with _changing(ctx):
            note = notes.add(
                ctx.store, captured.text, private=private, topic=topic_id, person=captured.person
            )
        captured = captured._replace(id=note.id)
    return Result(captured, screen.warnings("this note"))


def _addressed(ctx: Context, note: Captured, *, topic: Ref, person: str) -> tuple[Captured, str]:
    """With the names that were meant, and the topic's id."""
    if topic and person:
        raise invalid("A note goes to a topic or to a person, not both.")
    if person:
        return note._replace(person=persons.resolve_person(ctx, person)), ""
    if not topic:
        return note, ""
    folder = ctx.store.locate(topic)
    current = folder.read()
    return note._replace(topic=folder.slug, topic_name=current.fields.name), current.id


@contextmanager
def _changing(ctx: Context) -> Iterator[None]:
    """Hold the notes' lock, and afterwards tell an open app to look again."""
    try:
        with notes.locked(ctx.store):
            yield
    finally:
        personal.written(ctx.store)


def inbox(ctx: Context) -> Result[list[InboxItem]]:
    """What waits to be filed, the oldest first. An agent is not shown what is private."""
    found = notes.read_all(ctx.store)
    if privacy.is_agent(ctx):
        shown = [note for note in found.readable if not note.private]
        warnings = []  # a parser's complaint may quote the file
    else:
        shown = found.readable
        warnings = [Notice("unreadable", problem) for problem in found.problems]
    homes = privacy.topics_of(ctx, [note for note in shown if note.private])
    items = []
    for note in shown:
        if _is_waiting(_settled(ctx, note), homes):
            items.append(_item(note))
    return Result(items, warnings)


def _item(note: Note) -> InboxItem:
    return InboxItem(id=note.id, text=note.text, day=note.day.isoformat(), private=note.private)


def _is_waiting(note: Note, homes: dict[str, Row]) -> bool:
    """A private note whose topic is gone waits again, since it would be seen nowhere else."""
    if note.private:
        return note.state != State.DROPPED and not note.person and note.topic not in homes
    return note.state in (State.OPEN, State.FILING)


def _settled(ctx: Context, note: Note) -> Note:
    """An interrupted filing is complete if the text arrived."""
    if note.state != State.FILING or not _has_arrived(ctx, note):
        return note
    with suppress(OSError), notes.locked(ctx.store):  # the store may be read-only
        note = _find(ctx, note.id)
        if note.state != State.FILING or not _has_arrived(ctx, note):
            return note
        return _mark(ctx, note, State.FILED)
    return note._replace(state=State.FILED)


def _mark(ctx: Context, note: Note, state: State) -> Note:
    return notes.mark(ctx.store, note, state, topic=note.topic, person=note.person)


def _has_arrived(ctx: Context, note: Note) -> bool:
    with suppress(DossierError):  # its topic cannot be read
        destination = _destination(ctx, note)
        return destination is not None and destination.holds(note.text, note.day)
    return False


def _destination(ctx: Context, note: Note) -> Destination | None:
    if note.person:
        return Agenda(ctx, note.person)
    row = privacy.topics_of(ctx, [note]).get(note.topic)
    if not row:
        return None
    return TopicNotes(ctx, ctx.store.folder(row.folder))


def _find(ctx: Context, item_id: str) -> Note:
    """By its id, or a beginning that no other has."""
    known = notes.read_all(ctx.store).readable
    if privacy.is_agent(ctx):
        known = [note for note in known if not note.private]
    exact = [note for note in known if note.id == item_id]
    matches = exact or [note for note in known if item_id and note.id.startswith(item_id)]
    if not matches:
        raise DossierError(
            "not_found", f'There is no note "{item_id}". `dossier inbox` lists them.'
        )
    if len(matches) > 1:
        paths = ", ".join(str(note.path.relative_to(ctx.store.home)) for note in matches)
        raise DossierError("ambiguous_target", f'"{item_id}" could be any of: {paths}.')
    return matches[0]


def _find_waiting(ctx: Context, item_id: str) -> Note:
    note = _settled(ctx, _find(ctx, item_id))
    if _is_waiting(note, privacy.topics_of(ctx, [note])):
        return note
    fate = State.DROPPED if note.state == State.DROPPED else State.FILED
    raise invalid(f"{note.id} is already {fate}. `dossier inbox restore {note.id}` brings it back.")


def likeliest_topics(ctx: Context, item_id: str) -> list[Candidate]:
    """The live topics that an item most likely belongs to, the likeliest first."""
    return _topics_like(ctx, _find(ctx, item_id).text)


def offers(ctx: Context) -> Result[list[Offer]]:
    waiting = inbox(ctx)
    offered = []
    for item in waiting.data:
        slugs = (candidate.slug for candidate in _topics_like(ctx, item.text))
        offer = Offer(
            id=item.id,
            text=item.text,
            day=item.day,
            private=item.private,
            likeliest=next(slugs, ""),
        )
        offered.append(offer)
    return Result(offered, waiting.warnings)


def _topics_like(ctx: Context, text: str) -> list[Candidate]:
    from dossier_core.service import candidates  # slow to import, and capturing has no use for it

    return candidates.filing_candidates(ctx, text)


def file_item(ctx: Context, item_id: str, *, topic: Ref = "", person: str = "") -> Result[Captured]:
    """Move an item out of the inbox, under the day on which it was taken.

    The item first says where it is going, so that after an interruption it is in one place.
    """
    if not topic and not person:
        raise invalid("Name the topic or the person to file it under.")
    with _changing(ctx):
        note = _find_waiting(ctx, item_id)
        unfiled = Captured(text=note.text, private=note.private, id=note.id, from_inbox=True)
        filed, topic_id = _addressed(ctx, unfiled, topic=topic, person=person)
        note = note._replace(topic=topic_id, person=filed.person)
        if note.private:
            _mark(ctx, note, State.FILED)
            return Result(filed)
        destination: Destination = Agenda(ctx, filed.person)
        if topic:
            destination = TopicNotes(ctx, ctx.store.locate(topic))
        _mark(ctx, note, State.FILING)
        added = destination.add(note.text, note.day)
        with suppress(OSError):  # it has arrived, and the next look at the inbox records that
            _mark(ctx, note, State.FILED)
    return Result(filed._replace(saved=added.data), added.warnings)


def drop_item(ctx: Context, item_id: str) -> Result[InboxItem]:
    """Drop an inbox item, or a private note wherever it is. `restore_item` brings it back."""
    with _changing(ctx):
        note = _find(ctx, item_id)
        if note.private:
            _mark(ctx, note, State.DROPPED)
        else:
            notes.mark(ctx.store, _find_waiting(ctx, note.id), State.DROPPED)
    return Result(_item(note))


def restore_item(ctx: Context, item_id: str) -> Result[InboxItem]:
    """Put a dropped note back where it was, or a filed one back in the inbox."""
    warnings = []
    with _changing(ctx):
        note = _find(ctx, item_id)
        if note.state == State.DROPPED:
            _mark(ctx, note, State.OPEN)
            return Result(_item(note))
        if not note.private and note.state != State.OPEN:
            warnings = _withdraw(ctx, note)
        notes.mark(ctx.store, note, State.OPEN)
    return Result(_item(note), warnings)


def _withdraw(ctx: Context, note: Note) -> list[Notice]:
    destination = _destination(ctx, note)
    if destination is None:
        unreadable = ctx.store.catalog.snapshot().unreadable
        if unreadable:
            raise invalid(f"It may be in a topic that cannot be read: {unreadable[0].message}")
    else:
        _mark(ctx, note, State.FILING)
        if destination.remove(note.text, note.day):
            return []
    if note.state == State.FILING:  # it never arrived
        return []
    message = "Its text has been changed or moved since it was filed, and that copy stays."
    return [Notice("not_found", message)]


def take_back(ctx: Context, captured: Captured) -> Result[None]:
    """Reverse one `capture` or `file_item`, keeping what has changed since."""
    if captured.from_inbox:
        return Result(None, restore_item(ctx, captured.id).warnings)
    if captured.id:
        drop_item(ctx, captured.id)
    elif captured.saved:
        saving.undo(ctx, captured.saved)
    elif not captured.repeated:
        _take_off_agenda(ctx, captured)
    return Result(None)


def _take_off_agenda(ctx: Context, captured: Captured) -> None:
    if not Agenda(ctx, captured.person).remove(captured.text, ctx.store.today()):
        message = f"That item on the agenda for {captured.person} has been changed since."
        raise DossierError("concurrent_edit", message)
