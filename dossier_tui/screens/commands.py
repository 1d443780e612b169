"""The command palette: the keys of the current page, and every topic by name."""

from collections.abc import Awaitable, Callable
from functools import partial

from dossier_tui.keys import key_name
from dossier_tui.screens.dialogs import Option, PickDialog
from dossier_tui.screens.page import Page
from dossier_tui.screens.recall import RecallScreen
from dossier_tui.wording import plain

Command = Callable[[], Awaitable[object]]


def command_palette(page: Page) -> PickDialog[Command]:
    muted = page.palette.muted

    async def recall(folder: str) -> None:
        await page.open(RecallScreen(folder))

    options = [
        Option[Command](partial(page.run_action, key.action), plain(key.tooltip), plain(key_name(key.key), muted))
        for key in page.usable_keys()
        if key.action != "palette"
    ]
    topic = plain("topic", muted)
    options += [Option(partial(recall, row.folder), plain(row.fields.name), topic) for row in page.app.board.rows]
    return PickDialog("Commands and topics", options, lambda command: command(), closes_first=True)
