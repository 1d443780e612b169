"""Finding or adding a person, and changing their page."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from textual.app import App

from dossier_core.service.drafts import Draft
from dossier_core.service.people import page_edits, persons
from dossier_tui.doings import Doing
from dossier_tui.screens import registry
from dossier_tui.screens.dialogs import LineDialog, Option, PickDialog
from dossier_tui.screens.edits import close_to
from dossier_tui.screens.external_edit import ExternalEdit
from dossier_tui.shell import Shell
from dossier_tui.wording import plain


def people_dialog(shell: Shell) -> PickDialog[str]:
    names = [lead.scope.lead for lead in shell.board.leads if lead.scope.lead]

    async def open_page(name: str) -> registry.AnyScreen:
        if name not in names:
            name = (await shell.service.run(persons.add_person, name)).data.name
            await shell.news.read_board()
            shell.doings.add(Doing(f"Added {name}", why_not="Delete their page's file instead."))
        return registry.PERSON(name)

    def new_person(name: str) -> Option[str]:
        return Option(name, plain(f"Add {name}"))

    return PickDialog(
        "Whose page? A new name adds someone",
        [Option(name, plain(name)) for name in names],
        open_page,
        invent=new_person,
        guess=close_to(shell),
    )


def aliases_dialog(shell: Shell, name: str, shown: tuple[str, ...]) -> LineDialog:
    async def change(*, shown: Sequence[str], wanted: Sequence[str]) -> None:
        await shell.service.run(page_edits.change_aliases, name, shown=shown, wanted=wanted)

    async def save(typed: str) -> None:
        wanted = [alias.strip() for alias in typed.split(",") if alias.strip()]
        await change(shown=shown, wanted=wanted)
        way_back = partial(change, shown=wanted, wanted=shown)
        shell.doings.add(Doing(f"Saved the aliases of {name}", way_back=way_back))

    return LineDialog(f"Aliases · {name}", ", ".join(shown), save, "With commas between them")


def timezone_dialog(shell: Shell, name: str, shown: str) -> LineDialog:
    async def change(zone: str) -> None:
        await shell.service.run(page_edits.set_timezone, name, zone)

    async def save(typed: str) -> None:
        await change(typed)
        shell.doings.add(Doing(f"Saved the time zone of {name}", way_back=partial(change, shown)))

    return LineDialog(f"Time zone · {name}", shown, save, "Europe/Berlin, Tokyo or UTC+5:30")


class PageEdit(ExternalEdit):
    """Of a person's page."""

    def __init__(self, app: App[Any], name: str) -> None:
        super().__init__(app, folder="", name=name)
        self._person = name

    async def _kept_draft(self) -> Draft | None:
        return await self._service.run(page_edits.kept_draft, self._person)

    async def _new_draft(self) -> Draft:
        return await self._service.run(page_edits.start_draft, self._person)

    async def _save(self, draft: Draft) -> None:
        result = await self._service.run(page_edits.save_draft, self._person, draft)
        way_back = partial(self._service.run, page_edits.undo_rewrite, result.data)
        self._shell.doings.add(Doing(f"Saved the page of {self._person}", way_back=way_back))
        for warning in result.warnings:
            self._shell.tell(warning, "warning")
