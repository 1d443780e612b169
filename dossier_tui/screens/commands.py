"""A page's keys as a list to pick from: the palette, which also has every topic by name, and menus."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial

from textual.binding import Binding

from dossier_tui.keys import key_name
from dossier_tui.screens.dialogs import Option, PickDialog
from dossier_tui.screens.page import Page
from dossier_tui.screens.recall import RecallScreen
from dossier_tui.wording import plain

Command = Callable[[], Awaitable[object]]


def _commands(page: Page, keys: Iterable[Binding]) -> list[Option[Command]]:
    return [
        Option(
            partial(page.run_action, key.action),
            plain(key.tooltip),
            plain(key_name(key.key), page.palette.muted),
        )
        for key in keys
    ]


def menu(page: Page, title: str, actions: Sequence[str]) -> PickDialog[Command]:
    """Some of the page's keys, for a right click."""
    keys = {key.action: key for key in page.usable_keys()}
    return PickDialog(
        title, _commands(page, map(keys.__getitem__, actions)), lambda run: run(), closes_first=True
    )


def command_palette(page: Page) -> PickDialog[Command]:
    async def recall(folder: str) -> None:
        await page.open(RecallScreen(folder))

    options = _commands(page, (key for key in page.usable_keys() if key.action != "palette"))
    topic = plain("topic", page.palette.muted)
    options += [
        Option(partial(recall, row.folder), plain(row.fields.name), topic)
        for row in page.shell.board.rows
    ]
    return PickDialog("Commands and topics", options, lambda run: run(), closes_first=True)
