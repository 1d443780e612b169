"""Wires the screens to the service, the store's changes and the endpoint."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode
from textual.notifications import SeverityLevel

from dossier_core.chains.edits import Operation
from dossier_core.model.errors import DossierError
from dossier_core.model.result import Result
from dossier_core.model.settlement import Settlement
from dossier_core.model.text import printable
from dossier_core.resources import STYLES
from dossier_core.service.board import Board
from dossier_core.service.commit import Saved
from dossier_core.service.facade import DossierService
from dossier_tui import clipboard
from dossier_tui.doings import Doing, Doings
from dossier_tui.hosting import Hosting
from dossier_tui.news import News
from dossier_tui.palette import DARK, LIGHT, palette_of
from dossier_tui.runner import Runner
from dossier_tui.screens.leads import LeadScreen
from dossier_tui.screens.page import Page
from dossier_tui.status import Status
from dossier_tui.typeahead import TypeAhead

if TYPE_CHECKING:
    from dossier_tui.screens.chat import Chat
    from dossier_tui.screens.dialog_drafts import DialogDraft, DraftKey

log = logging.getLogger(__name__)
_REPORT_SECONDS = 20


class DossierApp(App[None], inherit_bindings=False):
    TITLE = "Dossier"
    CSS_PATH = STYLES / "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # each page offers its own, made from its keys
    BINDINGS = [Binding("ctrl+q", "quit", priority=True), Binding("ctrl+c", "quit")]

    def __init__(
        self, service: DossierService, *, sample: bool = False, serve: bool = True
    ) -> None:
        super().__init__()
        self.service = service
        self.board = Board()
        self.status = Status(sample=sample)
        self.doings = Doings(self)
        self.runner = Runner(service, self._run_ended)
        # What was begun on a screen that was then left.
        self.settlements: dict[str, Settlement] = {}  # by conflict
        self.fact_marks: dict[str, dict[str, bool]] = {}  # by run
        self.chain_drafts: dict[tuple[str, str], list[Operation]] = {}  # by folder and chain
        self.dialog_drafts: dict[DraftKey, DialogDraft] = {}
        self.chats: dict[tuple[str, str], Chat] = {}
        self.status.endpoint = "MCP starting" if serve else "MCP off"
        self._hosting = Hosting(self) if serve else None
        self.news = News(self)
        self._typeahead = TypeAhead(self, super().on_event)
        self.animation_level = "none"
        for palette in (DARK, LIGHT):
            self.register_theme(palette.theme)
        self.theme = palette_of(service.context.store.config.theme).name

    @property
    def page(self) -> Page | None:
        """The full screen in view, which may be behind a dialog."""
        return next(
            (screen for screen in reversed(self.screen_stack) if isinstance(screen, Page)), None
        )

    @property
    def catching_up(self) -> bool:
        """Whether what is on screen is about to be replaced."""
        page = self.page
        return self.doings.busy or self.news.pending or (page is not None and page.pending)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            await self._typeahead.take(event)
        else:
            await super().on_event(event)

    def on_load(self) -> None:
        # From Python 3.12 Textual has a task start inside `create_task`, though not under test.
        # Without that, the app and the endpoint run in one order everywhere.
        asyncio.get_running_loop().set_task_factory(None)

    async def on_mount(self) -> None:
        self.board = await self.service.board()
        self.news.start()
        await self.push_screen(LeadScreen())
        self.call_after_refresh(self._start_background_work)

    def _start_background_work(self) -> None:
        loop = asyncio.get_running_loop()
        self.service.watch(lambda message: loop.call_soon_threadsafe(self.tell, message, "warning"))
        if self._hosting:
            self._hosting.start()

    async def on_unmount(self) -> None:
        self.news.stop()
        if self._hosting:
            await self._hosting.stop()
        await self.runner.close()
        await self.service.close()

    def _run_ended(self, message: str, failed: bool) -> None:
        if self.is_running and (page := self.page):
            page.reload()
            if message:
                self.tell(message, "error" if failed else "information")

    def show_status(self) -> None:
        if self.is_running and (page := self.page) and page.is_mounted:
            page.show_status()

    def spawn(
        self,
        work: Coroutine[Any, Any, object],
        owner: DOMNode | None = None,
        *,
        replacing: str = "",
    ) -> None:
        """Run something without holding up the keys. A failure becomes a message.

        It ends with its `owner`, and cancels the owner's earlier work of the name `replacing`.
        """
        worker = (owner or self).run_worker(
            guarded := self.guarded(work), group=replacing, exclusive=bool(replacing)
        )
        if (
            task := worker._task
        ):  # closing work that was cancelled before it began keeps Python from warning
            task.add_done_callback(lambda _: (guarded.close(), work.close()))

    async def guarded(self, work: Coroutine[Any, Any, object]) -> None:
        try:
            await work
        except DossierError as error:
            self.complain(error)
        except Exception as error:
            if self.is_running:
                log.exception("unexpected failure")
                self.tell(f"That failed unexpectedly: {error!r}", "error")

    def _fatal_error(self) -> None:
        """Textual would print a traceback with every local variable; that goes to the log instead."""
        log.error("the app stopped", exc_info=self._exception)
        where = self.service.context.store.cache / "dossier.log"
        self.exit(
            return_code=1,
            message=printable(f"Dossier had to stop: {self._exception}. Details are in {where}."),
        )

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        if all(shown.message != printable(message) for shown in self._notifications):
            seconds = 3 if severity == "information" else 8
            self.notify(printable(message), severity=severity, markup=False, timeout=seconds)

    def complain(self, error: DossierError) -> None:
        if "conflict_id" in error.details:  # a new conflict announces itself
            self.doings.add_clash()
        else:
            self.tell(error.message, "error")

    def report(self, message: str, *, about: str = "") -> None:
        """Say on the status line what a key did, until the topic is left or a while has passed."""

        def withdraw() -> None:
            if self.status.message is message:
                self.status.message = ""
                self.show_status()

        self.status.report(message, about=about)
        self.show_status()
        self.set_timer(_REPORT_SECONDS, withdraw)

    def settled(self, result: Result[Saved], what: str) -> None:
        """Take note of a merge or a settlement."""
        self.saved(result, what, undoable=False)
        for page in self.screen_stack:
            if isinstance(page, Page):
                page.point_at(result.data.slug)

    def undo(self) -> None:
        self.doings.undo()

    def saved(self, result: Result[Saved], what: str, *, undoable: bool = True) -> None:
        """Take note of the person's save. `what` is said after the topic's name."""
        folder = result.data.slug
        if undoable:
            self.doings.add_save(result.data, what)
        else:
            self.doings.note_save(result.data)
            why_not = "Each topic's history (h) can restore the version before."
            self.doings.add(Doing(what, folder, why_not=why_not))
        for warning in result.warnings:
            self.tell(f"{self.board.name_of(folder) or folder}: {warning}", "warning")

    async def copy(self, text: str, what: str) -> None:
        self.copy_to_clipboard(text)  # through the terminal, which also works over SSH
        if not self.is_headless:
            await asyncio.to_thread(clipboard.copy, text)
        self.tell(f"Copied {what}.")

    def switch_theme(self) -> None:
        self.theme = (LIGHT if self.current_theme.dark else DARK).name
        self.spawn(self.service.set_theme(self.theme))
