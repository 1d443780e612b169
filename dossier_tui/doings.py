"""What the person has done in this window: for `u`, and as the base of their next edit."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model.errors import DossierError
from dossier_core.model.references import FolderName
from dossier_core.model.text import clip
from dossier_tui.keys import hint_key
from dossier_tui.news import News
from dossier_tui.window import Window, Work

if TYPE_CHECKING:
    from dossier_core.service.commit import Saved

_NAME_COLUMNS = 20  # leaves room on an 80-column status line for what was done
_NO_TOPIC = FolderName("")


def folder_of(saved: Saved) -> FolderName:
    """The app knows the topic of a save by its slug, which is its folder's name."""
    return FolderName(saved.slug)


class Doing(NamedTuple):
    """One change. It has a `way_back`, or else a `why_not`."""

    what: str
    folder: FolderName = _NO_TOPIC
    way_back: Callable[[], Awaitable[object]] | None = None
    why_not: str = ""
    stands: Callable[[], bool] = lambda: True  # false once something else has replaced it
    several: Collection[FolderName] = ()  # in place of `folder`


class Doings:
    def __init__(
        self,
        app: Window,
        news: News,
        *,
        can_undo_here: Callable[[], bool],
        show_undone: Callable[[Collection[FolderName]], Awaitable[None]],
    ) -> None:
        self._app = app
        self._news = news
        self._can_undo_here = can_undo_here
        self._show_undone = show_undone
        self._done: list[Doing] = []
        self._saves: dict[FolderName, list[Saved]] = {}  # the oldest first
        self._under_way: list[asyncio.Event] = []

    @property
    def busy(self) -> bool:
        return bool(self._under_way)

    def begin(self, change: Work) -> None:
        """Make a change without holding up the keys. A later undo or edit waits for it."""
        ended = asyncio.Event()
        self._under_way.append(ended)

        async def make() -> None:
            try:
                await self._app.guarded(change)
            finally:
                self._under_way.remove(ended)
                ended.set()

        self._app.spawn(make())

    async def saves_of(self, folder: FolderName) -> list[Saved]:
        """The person's saves of a topic, those still under way included."""
        for ended in list(self._under_way):
            await ended.wait()
        return list(self._saves.get(folder, ()))

    def note_save(self, saved: Saved) -> None:
        self._saves.setdefault(folder_of(saved), []).append(saved)
        self._news.look_again(folder_of(saved))

    def add(self, doing: Doing) -> None:
        """Make it the last thing done, and say so."""
        self._done.append(doing)
        message = self._named(doing)
        if doing.way_back and self._can_undo_here():
            message += f" · {hint_key('undo', 'u')} undoes it"
        self._app.report(message, about=doing.folder)

    def add_save(self, saved: Saved, what: str) -> None:
        self.note_save(saved)
        folder = folder_of(saved)
        if saved.artifact_ids:
            self.add(Doing(what, folder, why_not="A source stays in the archive for good."))
        elif saved.revision != saved.previous_revision:
            self.add(Doing(what, folder, way_back=partial(self._reverse, saved)))
        else:
            unchanged = Doing("Nothing changed", folder)
            self._app.report(self._named(unchanged), about=folder)

    def add_clash(self) -> None:
        why_not = f"Nothing was overwritten; press {hint_key('needs_you', '!')} to settle it."
        self._done.append(Doing("Your edit became a conflict", why_not=why_not))

    def undo(self) -> None:
        self.begin(self._undo_after(list(self._under_way)))

    async def _undo_after(self, earlier: list[asyncio.Event]) -> None:
        for ended in earlier:
            await ended.wait()
        self._done = [doing for doing in self._done if doing.stands()]
        if not self._done:
            advice = f"A topic's history ({hint_key('history', 'h')}) can restore any version."
            self._app.tell(f"There is nothing to undo. {advice}")
            return
        # What cannot be undone stays last, so that another `u` does not reach past it.
        doing = self._done[-1]
        if not doing.way_back:
            self._refuse(doing, doing.why_not)
            return
        try:
            outcome = await doing.way_back()
        except DossierError as error:
            self._refuse(doing, error.message)
            return
        self._done = [other for other in self._done if other is not doing]
        if doing.folder or doing.several:
            await self._show_undone(doing.several or [doing.folder])
        said = outcome if isinstance(outcome, str) else f"Undone: {doing.what}"
        self._app.report(self._named(doing._replace(what=said)), about=doing.folder)

    async def _reverse(self, saved: Saved) -> str | None:
        result = await self._app.service.undo(saved)
        self.note_save(result.data)
        if not saved.previous_revision:  # the save had created the topic
            return "Undone, so it is archived"
        return None

    def _refuse(self, doing: Doing, reason: str) -> None:
        self._app.tell(f"{self._named(doing)}. That cannot be undone. {reason}", "warning")

    def _named(self, doing: Doing) -> str:
        if not doing.folder:
            return doing.what
        name = self._app.board.name_of(doing.folder) or doing.folder
        return f"{clip(name, _NAME_COLUMNS)}: {doing.what}"
