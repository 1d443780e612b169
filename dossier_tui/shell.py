"""All that a screen may ask of the app around it. For the rest, it posts one of `messages.py`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, TypeVar, cast

from textual.dom import DOMNode

from dossier_core.model.errors import DossierError
from dossier_core.model.result import Result
from dossier_tui.doings import Doings
from dossier_tui.news import News
from dossier_tui.palette import Palette
from dossier_tui.runner import Runner
from dossier_tui.syncing import Syncing
from dossier_tui.window import Window

if TYPE_CHECKING:
    from dossier_core.service.commit import Saved

Kept = TypeVar("Kept")


class Shell(Window, Protocol):
    doings: Doings
    news: News
    runner: Runner
    syncing: Syncing

    @property
    def palette(self) -> Palette:
        """The colours of the theme in use."""

    def kept(self, kind: type[Kept]) -> Kept:
        """The app's one instance of a screen's own class, for what must outlive the screen."""

    def switch_hiding(self) -> None:
        """Hide what is private, or show it again. Every open page loads anew."""

    def complain(self, error: DossierError) -> None:
        """Show a refusal."""

    def saved(self, result: Result[Saved], what: str, *, undoable: bool = True) -> None:
        """Take note of the person's save. `what` is said after the topic's name.

        This is a call and not a message, because the very next key may undo the save.
        """

    def settled(self, result: Result[Saved], what: str) -> None:
        """Take note of a merge or a settlement."""

    async def copy(self, text: str, what: str) -> None:
        """Put text on the clipboard, and say so."""


def shell_of(node: DOMNode) -> Shell:
    return cast(Shell, node.app)
