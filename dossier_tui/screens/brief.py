"""A lead's brief, with a cursor on its asks, agenda and topics: the meeting is run from it."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain

from textual import events, getters, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from dossier_core.model.brief import Item, TopicBrief
from dossier_core.model.brief_opening import AgendaItem, BriefAsk
from dossier_core.model.leads import Scope
from dossier_core.model.listing import Row
from dossier_core.model.notices import code_of
from dossier_core.model.references import FolderName
from dossier_core.model.result import Result
from dossier_core.service import briefing
from dossier_core.service.briefing import Brief
from dossier_core.service.meeting import Met, mark_met, undo_met
from dossier_tui.doings import Doing
from dossier_tui.keys import CITATION_KEYS, key
from dossier_tui.screens import ask_keys, following
from dossier_tui.screens.agenda import agenda_dialog, tick_agenda_item
from dossier_tui.screens.ask_dialog import ask_dialog
from dossier_tui.screens.cursor_keys import offer_first
from dossier_tui.screens.filing import create_dialog
from dossier_tui.screens.page import stylesheet
from dossier_tui.screens.preview import Preview
from dossier_tui.screens.recall import RecallScreen
from dossier_tui.screens.recap import RecapScreen, copy_out, write_dialog
from dossier_tui.screens.since import SinceDialog
from dossier_tui.screens.source import SourceScreen
from dossier_tui.screens.topic import Topic
from dossier_tui.screens.topic_page import TopicPage
from dossier_tui.widgets.brief_view import BriefView
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.out_of_view import OutOfView
from dossier_tui.widgets.warnings import Warnings
from dossier_tui.wording import plain

_MEETING_KEYS = {"ask": "", "agenda": "", "met": ""}  # by action, for the footer


class BriefScreen(TopicPage):
    DEFAULT_CSS = stylesheet("brief")
    AUTO_FOCUS = "#brief"
    BINDINGS = [
        key("j,down", "step(1)", "next", "Move to the next ask, agenda item or topic"),
        key("k,up", "step(-1)", "previous", "Move to the previous ask, agenda item or topic"),
        key("enter", "choose", "open", "Open the topic, or the citation or link that tab moved to"),
        *ask_keys.ASK_KEYS,
        key("A", "ask", "ask", "Add an ask", show=True),
        key("i", "agenda", "agenda", "Add an item to the agenda"),
        key("c,ctrl+n", "create", "new", "Create a topic"),
        key("d", "note", "note", "Add a dated note or decision", show=True),
        key(
            "M",
            "met",
            "mark met",
            "Mark as met and see the recap; the next brief starts from now",
            show=True,
        ),
        key("y", "copy", "copy", "Copy as Markdown", show=True),
        key("w", "write", "write", "Write the brief to a Markdown file"),
        key("t", "since", "since", "Cover the time since another date"),
        *CITATION_KEYS,
    ]
    view = getters.query_one("#brief", MarkdownView)

    def __init__(self, scope: Scope) -> None:
        super().__init__()
        self.scope = scope
        self.brief: Brief | None = None
        self._since = ""
        self._cursor = 0
        self._order: Brief | None = None  # the last one, with what is private even while hidden
        self._order_is_spent = False
        self._back_to_top = False  # a brief that starts over is read from its beginning
        self._created = ""  # a new topic, to which the cursor goes once it is shown

    def content(self) -> ComposeResult:
        yield Warnings()
        with Horizontal():
            with Vertical():
                view = BriefView(id="brief")
                yield view
                yield OutOfView(view)
            yield Preview(self)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("met", "agenda"):
            return bool(self.scope.lead)
        return action != "brief" and bool(super().check_action(action, parameters))

    @property
    def _items(self) -> Sequence[Item]:
        if not self.brief:
            return ()
        return self.brief.items

    @property
    def item(self) -> Item | None:
        if not self._items:
            return None
        return self._items[self._cursor]

    @property
    def topic(self) -> Topic | None:
        brief = self.brief
        item = self.item
        if not brief or not item:
            return None
        topics = chain(brief.discuss, brief.changed, brief.finished, brief.unchanged)
        # An ask may be in a topic that someone else leads, which only the board has.
        known: Iterable[TopicBrief | Row] = chain(topics, self.shell.board.rows)
        for found in known:
            if found.slug == item.slug:
                folder = FolderName(found.slug)
                return Topic(folder=folder, revision=found.revision, fields=found.fields)
        return None

    @property
    def _ask(self) -> BriefAsk | None:
        item = self.item
        if not self.brief or not item or item.kind != "ask":
            return None
        return next(ask for ask in self.brief.asks if ask.id == item.id)

    @property
    def _agenda_item(self) -> AgendaItem | None:
        item = self.item
        if not self.brief or not item or item.kind != "agenda":
            return None
        return next(entry for entry in self.brief.agenda if entry.text == item.id)

    @property
    def person_in_view(self) -> str:
        return self.scope.lead or super().person_in_view

    @property
    def decided_by(self) -> str:
        if not self.scope.lead:
            return ""
        return f"1:1 with {self.scope.lead}"

    def _cursor_in(self, items: Sequence[Item]) -> int:
        """The nearest place of what the cursor is on or, if that has gone, the same place."""
        for index, item in enumerate(items):
            if item.kind == "topic" and item.id == self._created:
                self._created = ""
                return index
        current = self.item
        if current:
            alike = [index for index, item in enumerate(items) if item.id == current.id]
            places = [index for index in alike if items[index].part == current.part] or alike
            if places:
                return min(places, key=lambda index: abs(index - self._cursor))
        return max(0, min(self._cursor, len(items) - 1))

    def created(self, folder: str) -> None:
        self._created = folder
        self.reload()

    async def _read(self) -> Result[Brief]:
        """In the order that it had when it was opened."""
        if self._order_is_spent:
            self._order = None
            self._order_is_spent = False
            self._back_to_top = True
        whole = await self.service.run(
            briefing.brief, self.scope, self._since, private=True, earlier=self._order
        )
        self._order = whole.data
        if not self.shell.hide_private:
            return whole
        public = await self.service.run(briefing.brief, self.scope, self._since, earlier=whole.data)
        warnings = [each for each in public.warnings if code_of(each) != "private_left_out"]
        return Result(public.data, warnings)

    def _start_over(self, *, since: str) -> None:
        self._since = since
        self._order_is_spent = True
        self.reload()

    async def load(self) -> None:
        brief, warnings, _ = await self._read()
        self._cursor = self._cursor_in(brief.items)
        if self._back_to_top:
            self._cursor = 0
        self.brief = brief
        summary = f"{len(brief.discuss)} to discuss · {len(brief.changed)} changed"
        if brief.finished:
            summary += f" · {len(brief.finished)} finished"
        self.set_title(self.scope.title, "Brief", right=plain(summary, self.palette.muted))
        cited = [artifact_id for artifact_id, _ in brief.sources if artifact_id in brief.markdown]
        self.view.show(brief.markdown, sorted(cited, key=brief.markdown.index), dead_links=())
        self.query_one(OutOfView).count([item.first_line for item in brief.items])
        self.action_step(0)
        if self._back_to_top:
            self.view.reveal_top()
            self._back_to_top = False
        self.query_one(Warnings).show(warnings)

    def action_step(self, step: int) -> None:
        if self._items:
            self._cursor = max(0, min(self._cursor + step, len(self._items) - 1))
            item = self._items[self._cursor]
            self.view.mark(range(item.first_line, item.end_line))
            if step < 0 and not self._cursor:
                self.view.action_page(-1)
        if step:
            self.show_status()
        self.show_keys()
        self._preview()

    def show_keys(self) -> None:
        ask = self._ask
        agenda_item = self._agenda_item
        if ask:
            labels = ask_keys.labels_for(ask)
        elif agenda_item:
            labels = {ask_keys.TICK_KEY.action: "reopen" if agenda_item.covered else "covered"}
        elif self.item:
            labels = {"note": "", "edit('status')": ""}
        else:
            labels = {"create": "new topic"}
        offer_first(self, {**labels, **_MEETING_KEYS})

    @on(events.Resize)
    def _preview(self) -> None:
        self.query_one(Preview).follow(self.item.slug if self.item else "")

    @on(MarkdownView.LineClicked)
    def _clicked(self, event: MarkdownView.LineClicked) -> None:
        self._move_to(event.line)

    def _move_to(self, line: int) -> None:
        for index, item in enumerate(self._items):
            if item.first_line <= line < item.end_line:
                self.action_step(index - self._cursor)

    @on(MarkdownView.CheckboxClicked)
    def _box_clicked(self) -> None:
        box = self.view.checkbox
        if not box:
            return
        self._move_to(box.line)
        if self.item and self.item.kind != "topic" and self.item.first_line == box.line:
            self.action_tick_ask()

    def action_tick_ask(self) -> None:
        """On a topic, it turns the page."""
        ask = self._ask
        agenda_item = self._agenda_item
        if ask:
            ask_keys.tick_ask(self.shell, ask)
        elif agenda_item:
            tick_agenda_item(self.shell, self.scope.title, agenda_item)
        else:
            self.view.action_page(1)

    def _required_ask(self) -> BriefAsk | None:
        ask = self._ask
        if not ask:
            self.shell.tell("That key needs an ask under the cursor.")
        return ask

    async def action_raise_ask(self) -> None:
        ask = self._required_ask()
        dialog = ask and ask_keys.raise_ask(self.shell, ask)
        if dialog:
            await self.open(dialog)

    def action_drop_ask(self) -> None:
        ask = self._required_ask()
        if ask:
            ask_keys.drop_ask(self.shell, ask)

    async def action_ask(self) -> None:
        """A new ask is no part of another ask's topic, only of a topic that the cursor is on."""
        topic = ""
        if self.item and self.item.kind == "topic":
            topic = self.item.slug
        await self.open(ask_dialog(self.shell, topic=topic, person=self.person_in_view))

    async def action_agenda(self) -> None:
        await self.open(agenda_dialog(self.shell, self.scope.title))

    async def action_create(self) -> None:
        await self.open(create_dialog(self.shell, self.scope.lead or ""))

    def action_citation(self, step: int) -> None:
        self.view.focus_citation(step)

    @on(MarkdownView.CitationClicked)
    @on(MarkdownView.LinkClicked)
    async def action_choose(self) -> None:
        if self.view.link:
            await following.follow(self, self.view.link)
            return
        cited = self.view.citation
        if self.brief and cited:
            folder = dict(self.brief.sources).get(cited.artifact_id, "")
            await self.open(SourceScreen(folder, cited))
            return
        if self.item and not self.item.slug:  # it is on a person's page
            await self.action_person()
            return
        topic = self.required_topic()
        if topic:
            await self.open(RecallScreen(topic.folder))

    def action_met(self) -> None:
        lead = self.scope.title
        service = self.service  # this screen may be gone by the time of an undo
        app = self.app
        recap_screen = RecapScreen(lead)

        async def unmark(met: Met) -> None:
            await service.run(undo_met, met)
            self._start_over(since="")
            if app.screen is recap_screen:
                await app.pop_screen()

        async def mark() -> None:
            met = await service.run(mark_met, lead)
            self._start_over(since="")
            if met.data.recap and app.screen is self:
                await self.open(recap_screen)
            way_back = partial(unmark, met.data)
            self.shell.doings.add(Doing(f"Marked {lead} as met", way_back=way_back))

        self.shell.doings.begin(mark())

    async def _outgoing(self) -> Result[str]:
        return await self.service.run(
            briefing.to_share, self.scope, self._since, earlier=self._order
        )

    def action_copy(self) -> None:
        self.shell.spawn(copy_out(self.shell, self._outgoing, what="brief"))

    async def action_write(self) -> None:
        name = self.scope.title
        await self.open(write_dialog(self.shell, self._outgoing, what="brief", name=name))

    async def _require_usable_date(self, since: str) -> None:
        """Refuses a bad one while its dialog is still open."""
        await self.service.brief(self.scope, since)

    async def action_since(self) -> None:
        async def cover(since: str) -> None:
            await self._require_usable_date(since)
            self._start_over(since=since)

        examples = "monday, 3w, 1 Dec; empty for the last meeting"
        dialog = SinceDialog("Cover the time since", self._since, cover, examples)
        await self.open(dialog.about(self.scope.title, "brief since"))
