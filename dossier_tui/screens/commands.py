"""A page's keys as a list to pick from: menus, and the palette, which also lists every topic."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial

from textual.binding import Binding

from dossier_tui.keys import key_name
from dossier_tui.screens.dialogs import Option, PickDialog
from dossier_tui.screens.page import Page
from dossier_tui.screens.recall import RecallScreen
from dossier_tui.wording import plain, topic_name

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


def _sync_commands(page: Page, keys: Iterable[Binding]) -> list[Option[Command]]:
    """They have no keys, and so take none from someone who never connects."""
    if not page.shell.syncing.remotes:
        return []
    labels = {"sync_now": "Sync now", "sync_status": "Show the sync status"}
    offered = {key.action for key in keys}
    return [
        Option(partial(page.run_action, action), plain(label), plain(""))
        for action, label in labels.items()
        if action not in offered
    ]


def _dialog(title: str, options: Sequence[Option[Command]]) -> PickDialog[Command]:
    return PickDialog(title, options, lambda command: command(), closes_first=True)


def menu(page: Page, title: str, actions: Sequence[str]) -> PickDialog[Command]:
    """Some of the page's keys, for a right click."""
    by_action = {key.action: key for key in page.usable_keys()}
    keys = [by_action[action] for action in actions]
    return _dialog(title, _commands(page, keys))


def command_palette(page: Page) -> PickDialog[Command]:
    async def recall(folder: str) -> None:
        await page.open(RecallScreen(folder))

    keys = [key for key in page.usable_keys() if key.action != "palette"]
    options = _commands(page, keys) + _sync_commands(page, keys)
    topic = plain("topic", page.palette.muted)
    options += [
        Option(partial(recall, row.folder), topic_name(row, page.palette), topic)
        for row in page.shell.board.rows
    ]
    return _dialog("Commands and topics", options)
