"""A lead's brief, with a cursor on its topics so that each can be edited during the meeting."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

from textual import events, getters, on
from textual.app import ComposeResult
from textual.containers import Horizontal

from dossier_core.model.brief import Item
from dossier_core.model.ids import slugify
from dossier_core.model.leads import Scope
from dossier_core.model.references import FolderName
from dossier_core.service.briefing import Brief
from dossier_tui.doings import Doing
from dossier_tui.keys import CITATION_KEYS, key
from dossier_tui.screens.dialogs import LineDialog
from dossier_tui.screens.page import stylesheet
from dossier_tui.screens.preview import Preview
from dossier_tui.screens.recall import RecallScreen
from dossier_tui.screens.source import SourceScreen
from dossier_tui.screens.topic import Topic
from dossier_tui.screens.topic_page import TopicPage
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.warnings import Warnings
from dossier_tui.wording import plain


class BriefScreen(TopicPage):
    DEFAULT_CSS = stylesheet("brief")
    AUTO_FOCUS = "#brief"
    BINDINGS = [
        key("j,down", "step(1)", "next topic", "Move to the next topic"),
        key("k,up", "step(-1)", "previous topic", "Move to the previous topic"),
        key("enter", "choose", "open", "Open the topic, or the citation that tab moved to"),
        key("d", "note", "note", "Add a dated note or decision", show=True),
        key("M", "met", "mark met", "Mark as met: the next brief starts from now", show=True),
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

    def content(self) -> ComposeResult:
        yield Warnings()
        with Horizontal():
            yield MarkdownView(id="brief")
            yield Preview(self)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "met":
            return bool(self.scope.lead)
        return action != "brief"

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
        found = next(topic for topic in topics if topic.slug == item.slug)
        return Topic(folder=FolderName(found.slug), revision=found.revision, fields=found.fields)

    @property
    def decided_by(self) -> str:
        if not self.scope.lead:
            return ""
        return f"1:1 with {self.scope.lead}"

    def _cursor_in(self, items: Sequence[Item]) -> int:
        """The nearest place of the topic that the cursor is on or, if that has gone, its place."""
        current = self.item
        if current:
            places = [index for index, item in enumerate(items) if item.slug == current.slug]
            if places:
                return min(places, key=lambda index: abs(index - self._cursor))
        return max(0, min(self._cursor, len(items) - 1))

    async def load(self) -> None:
        brief, warnings, _ = await self.service.brief(self.scope, self._since)
        self._cursor = self._cursor_in(brief.items)
        self.brief = brief
        summary = f"{len(brief.discuss)} to discuss · {len(brief.changed)} changed"
        if brief.finished:
            summary += f" · {len(brief.finished)} finished"
        self.set_title(self.scope.title, "Brief", right=plain(summary, self.palette.muted))
        cited = [artifact_id for artifact_id, _ in brief.sources if artifact_id in brief.markdown]
        self.view.show(brief.markdown, sorted(cited, key=brief.markdown.index))
        self.action_step(0)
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
        self._preview()

    @on(events.Resize)
    def _preview(self) -> None:
        self.query_one(Preview).follow(self.item.slug if self.item else "")

    @on(MarkdownView.LineClicked)
    def _clicked(self, event: MarkdownView.LineClicked) -> None:
        for index, item in enumerate(self._items):
            if item.first_line <= event.line < item.end_line:
                self.action_step(index - self._cursor)

    def action_citation(self, step: int) -> None:
        self.view.focus_citation(step)

    @on(MarkdownView.CitationClicked)
    async def action_choose(self) -> None:
        cited = self.view.citation
        if self.brief and cited:
            folder = dict(self.brief.sources).get(cited.artifact_id, "")
            await self.open(SourceScreen(folder, cited))
            return
        topic = self.required_topic()
        if topic:
            await self.open(RecallScreen(topic.folder))

    def action_met(self) -> None:
        lead = self.scope.title
        service = self.service  # this screen may be gone by the time of an undo

        async def record(*, undo: bool) -> None:
            await service.mark_met(lead, undo=undo)
            self._since = ""
            self.reload()

        async def mark() -> None:
            await record(undo=False)
            self.shell.doings.add(
                Doing(f"Marked {lead} as met", way_back=partial(record, undo=True))
            )

        self.shell.doings.begin(mark())

    def action_copy(self) -> None:
        if self.brief:
            self.shell.spawn(self.shell.copy(self.brief.markdown, "the brief"))

    async def action_write(self) -> None:
        async def write(path: str) -> None:
            if self.brief:
                written = await self.service.export(path, self.brief.markdown)
                self.shell.doings.add(
                    Doing(f"Wrote {written.name}", why_not="Dossier deletes no file.")
                )
                self.shell.tell(f"Wrote {written}")

        suggested = f"{slugify(self.scope.title)}-{self.shell.board.today}.md"
        dialog = LineDialog("Write the brief to", suggested, write)
        await self.open(dialog.about(self.scope.title, "brief file"))

    async def _require_usable_date(self, since: str) -> None:
        """Refuses a bad one while its dialog is still open."""
        await self.service.brief(self.scope, since)

    async def action_since(self) -> None:
        async def cover(since: str) -> None:
            await self._require_usable_date(since)
            self._since = since

        examples = "monday, 3w, 1 Dec; empty for the last meeting"
        dialog = LineDialog("Cover the time since", self._since, cover, examples)
        await self.open(dialog.about(self.scope.title, "brief since"))
