"""Renaming a lead in every topic, and back."""

from collections.abc import Callable
from functools import partial

from dossier_core.model.text import count
from dossier_core.service.renaming_leads import Renamed
from dossier_tui.doings import Doing
from dossier_tui.screens.dialogs import LineDialog
from dossier_tui.shell import Shell


def rename_dialog(shell: Shell, lead: str, follow: Callable[[str], None]) -> LineDialog:
    """`follow` is told the lead's name after the renaming, and again after an undo."""

    async def show(renamed: Renamed) -> None:
        await shell.news.read_board()
        follow(renamed.lead)

    async def rename_back(renamed: Renamed) -> None:
        result = await shell.service.undo_rename(lead, renamed)
        await show(result.data)

    async def rename(name: str) -> None:
        renamed, warnings, _ = await shell.service.rename_lead(lead, name)
        for warning in warnings:
            shell.tell(warning, "warning")
        await show(renamed)
        what = f"Renamed {lead} in {count(len(renamed.slugs), 'topic')}"
        shell.doings.add(Doing(what, way_back=partial(rename_back, renamed)))

    return LineDialog(f"Rename {lead} in every topic", lead, rename)
