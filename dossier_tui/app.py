"""Wires the screens to the service, the store's changes and the endpoint."""

from __future__ import annotations

import asyncio
import logging
import os
import weakref
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, cast

from textual import events, on
from textual.actions import ActionParseResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.dom import DOMNode
from textual.filter import LineFilter, Monochrome
from textual.notifications import SeverityLevel
from textual.worker import Worker

from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Change
from dossier_core.model.references import FolderName
from dossier_core.model.result import Result
from dossier_core.model.text import printable
from dossier_core.resources import STYLES
from dossier_core.service.board import Board
from dossier_core.service.facade import DossierService
from dossier_core.service.outcomes import ConflictOpened
from dossier_core.service.people.hiding import Hidden
from dossier_tui import clipboard, filling
from dossier_tui.curtain import Curtain
from dossier_tui.doings import Doing, Doings, folder_of
from dossier_tui.hosting import Hosting
from dossier_tui.keymap import apply_keymap
from dossier_tui.keys import HIDE_KEY, hint_key
from dossier_tui.messages import CopilotFinished, ThemeSwitched, TopicCreated
from dossier_tui.news import News
from dossier_tui.palette import DARK, LIGHT, TERMINAL, Palette, palette_of
from dossier_tui.runner import Runner
from dossier_tui.screens import registry
from dossier_tui.screens.leads import LeadScreen
from dossier_tui.screens.page import Page
from dossier_tui.shell import Kept, Shell
from dossier_tui.status import Status
from dossier_tui.syncing import Syncing
from dossier_tui.terminal_colours import TerminalColours
from dossier_tui.textual_private import BaseApp
from dossier_tui.typeahead import TypeAhead
from dossier_tui.window import Work

if TYPE_CHECKING:
    from dossier_core.service.commit import Saved

log = logging.getLogger(__name__)
_REPORT_SECONDS = 20
_INFORMATION_SECONDS = 3
_WARNING_SECONDS = 8
_FIRST_PAINT_SECONDS = 1.0


class DossierApp(BaseApp, inherit_bindings=False):
    """Screens know this only as a `Shell`, which is where its methods are described."""

    TITLE = "Dossier"
    CSS_PATH = STYLES / "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # each page offers its own, made from its keys
    BINDINGS = [Binding("ctrl+q", "quit", priority=True), Binding("ctrl+c", "quit"), HIDE_KEY]

    def __init__(
        self,
        service: DossierService,
        *,
        sample: bool = False,
        serve: bool = True,
        sync: bool = True,  # in the background
        topic: str = "",  # the folder of one to open at
    ) -> None:
        super().__init__()
        self._colourless = bool(os.environ.get("NO_COLOR"))
        self._terminal_filters = [TerminalColours(coloured=not self._colourless)]
        self._first_topic = topic
        self._was_painted = False
        self.service = service
        self.board = Board()
        self._curtain = Curtain(self)
        self.status = Status(sample=sample)
        self.news = News(self)
        self.doings = Doings(
            self, self.news, can_undo_here=self._can_undo_here, show_undone=self._show_undone
        )
        self.runner = Runner(service, self._run_ended)
        self.syncing = Syncing(self, self._sync_changed)
        self._syncs_by_itself = sync
        self._kept: dict[type, object] = {}
        self._typeahead = TypeAhead(self, super().on_event)

        self._hosting: Hosting | None = None
        self.status.endpoint = "MCP off"
        if serve:
            self._hosting = Hosting(self)
            self.status.endpoint = "MCP starting"

        self.animation_level = "none"
        for palette in (DARK, LIGHT, TERMINAL):
            self.register_theme(palette.theme)
        first = palette_of(service.context.store.config.theme)
        if self._colourless:
            first = TERMINAL
        self._themes = [DARK.name, LIGHT.name]
        if first is TERMINAL:
            self._themes.append(TERMINAL.name)
        self.theme = first.name

    def get_line_filters(self) -> Sequence[LineFilter]:
        if self.theme == TERMINAL.name:
            return self._terminal_filters
        # Textual takes even an empty NO_COLOR as set.
        return [each for each in super().get_line_filters() if not isinstance(each, Monochrome)]

    @property
    def shell(self) -> Shell:
        """Has mypy check that the app is what `shell_of` takes it for."""
        return self

    @property
    def palette(self) -> Palette:
        return palette_of(self.theme)

    @property
    def hide_private(self) -> bool:
        return self._curtain.drawn

    @property
    def hidden(self) -> Hidden:
        return self._curtain.hidden

    def take_board(self, whole: Board) -> None:
        self.board = self._curtain.take(whole)
        self._curtain.leave_hidden_pages()

    def action_hide_private(self) -> None:
        """The app has the key too, so that it works in a dialog."""
        self.switch_hiding()

    def switch_hiding(self) -> None:
        self.board = self._curtain.switch()
        self.status.hiding = self.hide_private
        if self.hide_private:
            self.status.message = ""
            self.clear_notifications()
            self._curtain.leave_dialogs()
            self._curtain.leave_hidden_pages()
        for page in self.screen_stack:  # those behind too, or going back would flash them
            if isinstance(page, Page):
                page.reload()

    def kept(self, kind: type[Kept]) -> Kept:
        if kind not in self._kept:
            self._kept[kind] = kind()
        return cast(Kept, self._kept[kind])

    @property
    def page(self) -> Page | None:
        """The full screen in view, which may be behind a dialog."""
        for screen in reversed(self.screen_stack):
            if isinstance(screen, Page):
                return screen
        return None

    async def _show_undone(self, folders: Collection[FolderName]) -> None:
        if self.page:
            await self.page.show_undone(folders)

    def _can_undo_here(self) -> bool:
        page = self.page
        return page is not None and bool(page.check_action("undo", ()))

    @property
    def catching_up(self) -> bool:
        """Whether what is on screen is about to be replaced."""
        page = self.page
        return self.doings.busy or self.news.pending or (page is not None and page.pending)

    @property
    def filling(self) -> bool:
        """Whether the lists still lack some topics."""
        return bool(self.board.unread)

    async def run_action(
        self,
        action: str | ActionParseResult,
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        if self.filling and filling.needs_every_topic(action, default_namespace):
            self.tell(filling.NOT_YET)
            return True
        return await super().run_action(action, default_namespace, namespaces)

    def pop_screen(self) -> AwaitComplete:
        if isinstance(self.screen, Page):
            self.screen.leaving()
        return super().pop_screen()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            await self._typeahead.take(event)
        else:
            await super().on_event(event)

    def on_load(self) -> None:
        # From Python 3.12 Textual has a task start inside `create_task`, though not under test.
        # Without that, the app and the endpoint run in one order everywhere.
        asyncio.get_running_loop().set_task_factory(None)

    async def on_mount(self) -> None:
        apply_keymap(self, self.service.context.store.config.keys)
        self.take_board(await self.service.first_board())
        if not self.filling:
            self.news.start()
        await self.push_screen(LeadScreen())
        if self._first_topic:
            await self.push_screen(registry.RECALL(self._first_topic))
        self.call_after_refresh(self._painted)
        # A screen that is covered before its first paint keeps that call until it is back in view.
        self.set_timer(_FIRST_PAINT_SECONDS, self._painted)

    def _painted(self) -> None:
        if not self._was_painted:
            self._was_painted = True
            self._start_background_work()

    async def _fill(self) -> None:
        try:
            self._show_board(await filling.whole_board(self.service, self._show_board))
        except Exception as error:  # no key could act on half a board
            self.crashed(error)
            return
        self.news.start()
        self._start_background_work()

    def _show_board(self, board: Board) -> None:
        self.take_board(board)
        self._reload_page()

    def _start_background_work(self) -> None:
        if self.filling:
            self.spawn(self._fill())
            return
        loop = asyncio.get_running_loop()
        self.service.watch(lambda message: loop.call_soon_threadsafe(self.tell, message, "warning"))
        self.syncing.start(rounds=self._syncs_by_itself)
        if self._hosting:
            self._hosting.start(first=[screen.load for screen in registry.PRELOADED])

    async def on_unmount(self) -> None:
        self.news.stop()
        if self._hosting:
            await self._hosting.stop()
        await self.runner.close()
        await self.syncing.stop()
        await self.service.close()

    def store_changed(self, changes: Sequence[Change]) -> None:
        if self.page:
            self.page.store_changed(changes)

    def _sync_changed(self) -> None:
        if self.is_running and self.page:
            self.page.sync_changed()

    @on(TopicCreated)
    def _topic_created(self, event: TopicCreated) -> None:
        if self.page:
            self.page.created(event.folder)

    @on(CopilotFinished)
    def _reload_page(self) -> None:
        if self.is_running and self.page:
            self.page.reload()

    def _run_ended(self, message: str, failed: bool) -> None:
        self._reload_page()
        if not (message and self.is_running):
            return
        if failed:
            self.tell(message, "error")
        else:
            self.tell(message)

    def show_status(self) -> None:
        page = self.page
        if self.is_running and page and page.is_mounted:
            page.show_status()

    def spawn(self, work: Work, owner: DOMNode | None = None, *, replacing: str = "") -> None:
        async def run() -> None:
            await self.guarded(work)

        worker: Worker[None] = (owner or self).run_worker(
            run, group=replacing, exclusive=bool(replacing)
        )
        # Python warns of work that was cancelled before it began, unless it is closed.
        weakref.finalize(worker, work.close)

    async def guarded(self, work: Work) -> None:
        try:
            await work
        except DossierError as error:
            self.complain(error)
        except Exception as error:
            if self.is_running:
                log.exception("unexpected failure")
                self.tell(f"That failed unexpectedly: {error!r}", "error")

    def crashed(self, error: Exception | None) -> None:
        log.error("the app stopped", exc_info=error)
        log_file = self.service.context.store.cache / "dossier.log"
        message = f"Dossier had to stop: {error}. Details are in {log_file}."
        self.exit(return_code=1, message=printable(message))

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        text = printable(self._curtain.screened(message))
        if self.is_showing(text):
            return
        seconds = _INFORMATION_SECONDS if severity == "information" else _WARNING_SECONDS
        self.notify(text, severity=severity, markup=False, timeout=seconds)

    def complain(self, error: DossierError) -> None:
        if isinstance(error, ConflictOpened):  # a new conflict announces itself
            self.doings.add_clash()
        else:
            self.tell(error.message, "error")

    def report(self, message: str, *, about: str = "") -> None:
        message = self._curtain.screened(message, about=about)

        def withdraw() -> None:
            if self.status.message is message:
                self.status.message = ""
                self.show_status()

        self.status.report(message, about=about)
        self.show_status()
        self.set_timer(_REPORT_SECONDS, withdraw)

    def settled(self, result: Result[Saved], what: str) -> None:
        self.saved(result, what, undoable=False)
        for page in self.screen_stack:
            if isinstance(page, Page):
                page.point_at(result.data.slug)

    def undo(self) -> None:
        self.doings.undo()

    def saved(self, result: Result[Saved], what: str, *, undoable: bool = True) -> None:
        folder = folder_of(result.data)
        if undoable:
            self.doings.add_save(result.data, what)
        else:
            self.doings.note_save(result.data)
            history_key = hint_key("history", "h")
            why_not = f"Each topic's history ({history_key}) can restore the version before."
            self.doings.add(Doing(what, folder, why_not=why_not))
        name = self.board.name_of(folder) or folder
        for warning in result.warnings:
            self.tell(f"{name}: {warning}", "warning")

    async def copy(self, text: str, what: str) -> None:
        self.copy_to_clipboard(text)  # through the terminal, which also works over SSH
        if not self.is_headless:
            await asyncio.to_thread(clipboard.copy, text)
        self.tell(f"Copied {what}.")

    @on(ThemeSwitched)
    def _theme_switched(self) -> None:
        self.switch_theme()
        self._reload_page()

    def switch_theme(self) -> None:
        if self._colourless:
            self.tell("NO_COLOR is set, so there is no other theme.")
            return
        following = self._themes.index(self.theme) + 1
        self.theme = self._themes[following % len(self._themes)]
        self.spawn(self.service.set_theme(self.theme))
