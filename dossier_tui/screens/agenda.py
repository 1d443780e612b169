"""Adding to a person's agenda, and ticking what has been covered."""

from functools import partial

from dossier_core.model.brief_opening import AgendaItem
from dossier_core.service.people import capturing, opening
from dossier_tui.doings import Doing
from dossier_tui.screens.dialogs import LineDialog
from dossier_tui.shell import Shell


def agenda_dialog(shell: Shell, person: str) -> LineDialog:
    async def take_back(captured: capturing.Captured) -> None:
        await shell.service.run(capturing.take_back, captured)
        shell.news.look_again("")

    async def add(text: str) -> None:
        result = await shell.service.run(capturing.capture, text, person=person)
        shell.news.look_again("")
        shell.doings.add(Doing(result.data.describe(), way_back=partial(take_back, result.data)))
        for warning in result.warnings:
            shell.tell(warning, "warning")

    return LineDialog(f"Agenda · {person}", "", add, "What to talk about")


def tick_agenda_item(shell: Shell, person: str, item: AgendaItem) -> None:
    async def cover(*, covered: bool) -> None:
        await shell.service.run(opening.cover, person, item.text, covered=covered)
        shell.news.look_again("")

    async def tick() -> None:
        await cover(covered=not item.covered)
        what = "Back on the agenda" if item.covered else "Covered"
        shell.doings.add(Doing(what, way_back=partial(cover, covered=item.covered)))

    shell.doings.begin(tick())
