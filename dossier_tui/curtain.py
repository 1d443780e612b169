"""Keeps what is private off the screen: the board, open screens and what the app says."""

from typing import Any

from textual.app import App

from dossier_core.service.board import Board
from dossier_core.service.people.hiding import Hidden, hidden_of, without
from dossier_tui.screens.page import Page

_WITHHELD = "A message about a private topic is not shown."


class Curtain:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._whole = Board()
        self.drawn = False
        self.hidden = Hidden()

    def take(self, whole: Board) -> Board:
        """Answers what may be shown of a new board."""
        self._whole = whole
        self.hidden = Hidden()
        if self.drawn:
            self.hidden = hidden_of(whole)
        return without(whole, self.hidden)

    def switch(self) -> Board:
        self.drawn = not self.drawn
        return self.take(self._whole)

    def screened(self, message: str, *, about: str = "") -> str:
        if self.hidden.holds(about) or self.hidden.is_named_in(message):
            return _WITHHELD
        return message

    def leave_hidden_pages(self) -> None:
        """Go back to before the first page that is about a hidden topic."""
        for depth, screen in enumerate(self._app.screen_stack):
            if isinstance(screen, Page) and screen.is_hidden:
                self._go_back_to(depth)
                return

    def leave_dialogs(self) -> None:
        """A dialog's title and options were made before anything was hidden."""
        stack = self._app.screen_stack
        pages = [depth for depth, screen in enumerate(stack) if isinstance(screen, Page)]
        if pages:
            self._go_back_to(pages[-1] + 1)

    def _go_back_to(self, depth: int) -> None:
        from dossier_tui.screens.dialogs import Dialog  # the landing screen starts without it

        for screen in reversed(self._app.screen_stack[depth:]):
            if isinstance(screen, Dialog):
                screen.keep_draft()
            self._app.pop_screen()
