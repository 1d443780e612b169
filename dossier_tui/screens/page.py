"""What every full screen shares: the bars, the common keys, and following the store."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.text import Text
from textual import getters
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input

from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Change
from dossier_core.model.references import FolderName
from dossier_core.resources import STYLES
from dossier_core.service.facade import DossierService
from dossier_tui.keys import HIDE_KEY, UNDO_KEY, declared, key
from dossier_tui.messages import ThemeSwitched
from dossier_tui.palette import Palette
from dossier_tui.screens import registry
from dossier_tui.shell import Shell, shell_of
from dossier_tui.widgets.bars import Bar, KeyBar
from dossier_tui.wording import plain

_LOADING = "page"  # the group of the worker that loads
_LONGEST_HOLD = 0.1  # seconds for which repaints are held
WIDE = 140  # columns, from which a list has what is under its cursor beside it


def stylesheet(name: str) -> str:
    """As default CSS, a screen's styles are parsed when it is first shown, and restyle no other."""
    return Path(STYLES, f"{name}.tcss").read_text(encoding="utf-8")


class Page(Screen[None]):
    DEFAULT_CSS = stylesheet("page")
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-medium"), (WIDE, "-wide")]
    BINDINGS = [
        key("escape", "back", "back", "Go back"),
        key("ctrl+f", "search", "search", "Search every topic and source", show=True),
        key("ctrl+k", "capture", "capture", "Capture a note to a topic, a person or the inbox"),
        key("ctrl+g", "person", "person", "Open this person's page"),
        key("at", "people", "people", "Find or add a person"),
        *(row.binding("open_page") for row in registry.PAGE_KEYS),
        key("question_mark,f1", "help", "help", "Show every key of this screen"),
        key("ctrl+p", "palette", "palette", "Find a command or a topic by name"),
        replace(UNDO_KEY, show=False),
        HIDE_KEY,
        key("ctrl+t", "theme", "theme", "Switch between the light and the dark theme"),
        key("q,ctrl+q", "quit", "quit", "Quit"),
    ]
    title_bar = getters.query_one("#title", Bar)
    status_bar = getters.query_one("#status", Bar)
    folder: str = ""  # of the topic, on a page that is about one only
    _loading = False
    _stale = False
    loaded = False  # for the first time

    @property
    def shell(self) -> Shell:
        return shell_of(self)

    @property
    def service(self) -> DossierService:
        return self.shell.service

    @property
    def palette(self) -> Palette:
        return self.shell.palette

    @property
    def pending(self) -> bool:
        """Whether a load is under way, or the first is still to come."""
        return self._loading or not self.loaded

    @property
    def subject(self) -> str | None:
        """The folder of the topic that the person is on. None if coming here leaves no topic."""
        return None

    @property
    def person_in_view(self) -> str:
        """Whom the page, or the line under its cursor, is about."""
        return ""

    @property
    def is_hidden(self) -> bool:
        """Whether it is about a topic that is out of sight."""
        return self.shell.hidden.holds(self.folder)

    def content(self) -> ComposeResult:
        raise NotImplementedError

    async def load(self) -> None:
        """Read what the screen shows, and show it."""
        raise NotImplementedError

    def concerns(self, change: Change) -> bool:
        return True

    def created(self, folder: str) -> None:
        """Told when the person has created a topic from this page."""

    def point_at(self, folder: str) -> None:
        """Told which topic the person's work has moved to, such as the survivor of a merge."""

    def sync_changed(self) -> None:
        """Told when a round has ended, or something new is waiting for one."""

    def load_failed(self, error: DossierError) -> None:
        self.shell.complain(error)

    def compose(self) -> ComposeResult:
        yield Bar(id="title")
        yield from self.content()
        yield Bar(id="status")
        yield KeyBar()

    def on_mount(self) -> None:
        for field in self.query(Input):
            field.cursor_blink = False  # an idle app draws nothing

    def on_screen_resume(self) -> None:
        self.reload()

    def store_changed(self, changes: Sequence[Change]) -> None:
        if any(map(self.concerns, changes)):
            self.reload()

    def reload(self) -> None:
        """Load again. Requests that arrive during a load cause one more, not one each."""
        self._stale = True
        if not self._loading and self.is_attached and self in self.app.screen_stack:
            self._loading = True
            self.shell.spawn(self._load_until_fresh(), owner=self, replacing=_LOADING)

    def leaving(self) -> None:
        """Textual takes a page apart before it ends its work, so a load would find no widgets."""
        self.workers.cancel_group(self, _LOADING)

    async def _load_until_fresh(self) -> None:
        try:
            while self._stale:
                self._stale = False
                self.show_status()
                self.show_keys()
                try:
                    await self.load()
                except DossierError as error:
                    self.load_failed(error)
                self.keep_message()
        finally:
            self._loading = False
            self.loaded = True

    @contextmanager
    def in_one_frame(self, changed: Widget) -> Iterator[None]:
        """Hold repaints until `changed` asks for its own, so a letter shows with its effect."""
        app = self.app
        hold = ExitStack()
        hold.enter_context(app.batch_update())
        released = False

        def release() -> None:
            nonlocal released
            if released:
                return
            released = True
            hold.close()
            if app.screen is self:
                self.check_idle()
            else:  # a screen that came up meanwhile was not painted
                app.screen.refresh(layout=True)

        try:
            yield
        finally:
            changed.call_later(self.call_later, release)
            app.set_timer(_LONGEST_HOLD, release)  # in case this page has closed by then

    def set_title(self, *crumbs: str, right: Text | None = None) -> None:
        palette = self.palette
        names = [plain("Dossier", f"bold {palette.accent}"), *map(plain, crumbs)]
        names[-1].stylize("bold")
        self.title_bar.show(Text.assemble((" › ", palette.muted)).join(names), right)

    @property
    def _in_view(self) -> bool:
        """Whether no other page covers this one. A dialog may."""
        pages = [screen for screen in self.app.screen_stack if isinstance(screen, Page)]
        return bool(pages) and pages[-1] is self

    def keep_message(self) -> None:
        """After a change has moved the cursor, which is not the person leaving a topic."""
        if self.subject is not None and self._in_view:
            self.shell.status.in_view = self.subject

    def show_status(self) -> None:
        if self.subject is not None and self._in_view:
            self.shell.status.move_to(self.subject)
        left, right = self.shell.status.texts(self.shell.board, self.palette, self.app.size.width)
        if not self.status_bar.shows(left, right):  # most cursor keys change nothing there
            self.status_bar.show(left, right)

    def usable_keys(self) -> list[Binding]:
        """The keys that can act now."""
        usable = []
        for binding in declared(type(self)):
            action, _, _arguments = binding.action.partition("(")
            if self.check_action(action, ()):
                usable.append(binding)
        return usable

    def show_keys(self) -> None:
        self.offer_keys([binding for binding in self.usable_keys() if binding.show])

    def offer_keys(self, keys: Sequence[Binding]) -> None:
        """The footer has as many as fit, and always ends with the way back and the help."""
        usable = {binding.action: binding for binding in self.usable_keys()}
        pinned = [usable[action] for action in ("back", "help") if action in usable]
        self.query_one(KeyBar).offer(keys, pinned)

    async def open(self, screen: Screen[Any]) -> None:
        if isinstance(screen, Page) and screen.is_hidden:
            self.shell.tell("That is hidden for now.")
            return
        await self.app.push_screen(screen)

    def action_back(self) -> None:
        if self.is_active:
            self.app.pop_screen()

    async def action_help(self) -> None:
        typing = isinstance(self.focused, Input)
        await self.open(registry.HELP(self.usable_keys(), typing=typing))

    async def action_palette(self) -> None:
        await self.open(registry.COMMAND_PALETTE(self))

    async def action_capture(self) -> None:
        topic = self.subject or self.folder
        await self.open(registry.CAPTURE(self.shell, topic=topic, person=self.person_in_view))

    async def action_person(self) -> None:
        if self.person_in_view:
            await self.open(registry.PERSON(self.person_in_view))
        else:
            await self.action_people()

    async def action_people(self) -> None:
        await self.open(registry.PEOPLE_DIALOG(self.shell))

    async def action_search(self) -> None:
        await self.open(registry.SEARCH())

    async def action_open_page(self, key_id: str) -> None:
        """Act on one of `registry.PAGE_KEYS`."""
        row = next(row for row in registry.PAGE_KEYS if row.id == key_id)
        already_here = type(self) is row.opens.load()
        if not already_here:
            await self.open(row.opens())

    async def action_needs_you(self) -> None:
        await self.action_open_page("needs_you")

    async def action_sync_status(self) -> None:
        if type(self) is not registry.SYNC.load():
            await self.open(registry.SYNC())

    def action_sync_now(self) -> None:
        self.shell.spawn(self.shell.syncing.sync_now())

    async def show_undone(self, folders: Collection[FolderName]) -> None:
        """A list takes its cursor back to one of these topics."""

    def action_undo(self) -> None:
        self.shell.doings.undo()

    def action_hide_private(self) -> None:
        self.shell.switch_hiding()

    def action_theme(self) -> None:
        self.shell.post_message(ThemeSwitched())

    def action_quit(self) -> None:
        self.app.exit()
