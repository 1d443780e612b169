"""The app as its background parts see it: the news, the endpoint and the person's changes."""

from collections.abc import Coroutine
from typing import Any, Protocol, TypeAlias

from textual.dom import DOMNode
from textual.message import Message
from textual.notifications import SeverityLevel

from dossier_core.service.board import Board
from dossier_core.service.facade import DossierService
from dossier_core.service.people.hiding import Hidden
from dossier_tui.status import Status

Work: TypeAlias = Coroutine[Any, Any, object]


class Window(Protocol):
    service: DossierService
    board: Board
    status: Status

    @property
    def hide_private(self) -> bool:
        """Whether the screen is being shared. `board` then has no private topic."""

    @property
    def hidden(self) -> Hidden:
        """The topics that are left out, for whatever does not come from `board`."""

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        """Show a notification, unless the same one is showing."""

    def report(self, message: str, *, about: str = "") -> None:
        """Say on the status line what a key did, until the topic is left or a while has passed."""

    def show_status(self) -> None:
        """Draw the status line again."""

    def spawn(self, work: Work, owner: DOMNode | None = None, *, replacing: str = "") -> None:
        """Run something without holding up the keys. A failure becomes a notification.

        It ends with its `owner`, and cancels the owner's earlier work of the name `replacing`.
        """

    async def guarded(self, work: Work) -> None:
        """Wait for `work`. A failure becomes a notification."""

    def post_message(self, message: Message) -> bool:
        """Tell the app of something in `messages.py`."""
