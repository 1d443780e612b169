"""Where a note that is not private goes: a topic's notes, or a person's agenda."""

from datetime import date
from typing import NamedTuple

from dossier_core.model import notes, sections
from dossier_core.model.people import AGENDA
from dossier_core.model.result import Result
from dossier_core.model.sections import SectionEdit
from dossier_core.service.checks import body_warnings
from dossier_core.service.commit import Edit, Saved, commit
from dossier_core.service.context import Context
from dossier_core.service.people import persons
from dossier_core.service.saving import SaveRequest, save
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder

_NOTES = "Notes"


def _with_item(body: str, heading: str, item: str) -> str:
    """Once, however often it is asked for."""
    if notes.has_item(body, item):
        return body
    return sections.apply(body, [SectionEdit(heading=heading, text=item)])


class TopicNotes(NamedTuple):
    ctx: Context
    folder: Folder

    def holds(self, text: str, day: date) -> bool:
        return notes.has_item(self.folder.read().body, notes.list_item(text, day=day, by=""))

    def save(self, text: str) -> Result[Saved]:
        """A new note, as an ordinary save: screened, and known to its writer afterwards."""
        item = notes.list_item(text, day=self.ctx.store.today(), by="")
        request = SaveRequest(sections=[SectionEdit(heading=_NOTES, text=item)])
        return save(self.ctx, self.folder.slug, request)

    def add(self, text: str, day: date) -> Result[Saved | None]:
        item = notes.list_item(text, day=day, by="")

        def decide(current: Document) -> Edit:
            return Edit(body=_with_item(current.body, _NOTES, item), message="filed from the inbox")

        done = commit(self.ctx, self.folder, decide)
        checks = body_warnings(self.ctx, self.folder, done.after, done.before.body)
        return Result(done.result.data, [*done.result.warnings, *checks])

    def remove(self, text: str, day: date) -> bool:
        """Answers whether it was there."""
        item = notes.list_item(text, day=day, by="")

        def decide(current: Document) -> Edit:
            return Edit(body=notes.without_item(current.body, item), message="back to the inbox")

        done = commit(self.ctx, self.folder, decide)
        return done.after.body != done.before.body


class Agenda(NamedTuple):
    ctx: Context
    person: str

    def holds(self, text: str, _day: date) -> bool:
        page = persons.page_of(self.ctx, self.person)
        return page is not None and notes.has_item(page.body, notes.agenda_item(text))

    def add(self, text: str, _day: date) -> Result[Saved | None]:
        item = notes.agenda_item(text)
        persons.edit_page(self.ctx, self.person, lambda body: _with_item(body, AGENDA, item))
        return Result(None)

    def remove(self, text: str, _day: date) -> bool:
        """Answers whether it was there."""
        item = notes.agenda_item(text)
        page = persons.rewrite_page(
            self.ctx, self.person, lambda body: notes.without_item(body, item)
        )
        return notes.has_item(page.before, item)


Destination = TopicNotes | Agenda
