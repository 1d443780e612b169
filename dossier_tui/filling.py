"""With no cache, the lists show the topics that have been read while the rest are."""

import asyncio
from collections.abc import Callable

from textual.dom import DOMNode

from dossier_core.service import board
from dossier_core.service.board import Board
from dossier_core.service.facade import DossierService
from dossier_tui.keys import declared
from dossier_tui.screens.page import Page

NOT_YET = "That needs every topic, and they are still being read. Try again in a moment."
_SHOW_EVERY = 0.4  # seconds
_LONGER_PER_ROW = 0.0001  # seconds, since showing a long list takes time from reading it
# The actions that only look. Any other might take half of the topics, or of the leads, for all.
_LOOKING = frozenset(
    {"back", "choose", "citation", "filter", "fold", "group", "help", "hide_private"}
    | {"leads", "outline", "quit", "section", "sort", "theme"}
)


def needs_every_topic(action: object, node: DOMNode | None) -> bool:
    if not isinstance(node, Page):
        return False
    for binding in declared(type(node)):
        if binding.action == action:
            name, _, _arguments = binding.action.partition("(")
            return name not in _LOOKING
    return False


async def whole_board(service: DossierService, show: Callable[[Board], None]) -> Board:
    """Read the rest of the store, and `show` now and then what there is so far."""
    whole = asyncio.ensure_future(service.board())
    rows = 0
    try:
        while True:
            await asyncio.wait([whole], timeout=_SHOW_EVERY + rows * _LONGER_PER_ROW)
            if whole.done():
                return whole.result()
            so_far = await service.run(board.so_far)
            rows = len(so_far.rows)
            if so_far.unread:
                show(so_far)
    finally:
        whole.cancel()
