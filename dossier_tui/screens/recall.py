"""One dossier: its fields and its distilled state."""

from collections.abc import Sequence
from textwrap import indent

from rich.text import Text
from textual import getters, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from dossier_core.model import sections
from dossier_core.model.ask import Ask
from dossier_core.model.asks import asks_in, checkboxes
from dossier_core.model.blocks import with_fences_closed
from dossier_core.model.citations import Citation, find_all
from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Change
from dossier_core.model.notices import code_of
from dossier_core.model.references import FolderName
from dossier_core.model.sections import Heading
from dossier_core.model.text import count, lines
from dossier_core.service.people.privacy import PrivateNote, private_notes
from dossier_core.service.reading import Recall
from dossier_tui import wording
from dossier_tui.keys import hint_key, key
from dossier_tui.screens import ask_keys, following, registry
from dossier_tui.screens.cursor_keys import offer_first
from dossier_tui.screens.dialogs import Option, PickDialog
from dossier_tui.screens.page import stylesheet
from dossier_tui.screens.recent_sessions import session_lines
from dossier_tui.screens.source import SourceScreen
from dossier_tui.screens.sources import NumberedSource, numbered
from dossier_tui.screens.topic import Topic
from dossier_tui.screens.topic_page import TopicPage
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import plain, prose

_DEEPEST_HEADING = 3  # in the outline


def _lines_cited(cited: Citation) -> str:
    if not cited.first:
        return ""
    if cited.first == cited.last:
        return f", line {cited.first}"
    return f", lines {cited.first}–{cited.last}"


def _with_private_notes(body: str, notes: Sequence[PrivateNote]) -> str:
    """They come last, so that the state's lines keep their numbers."""
    if not notes:
        return body
    items = [f"- [{note.day}] {indent(note.text, '  ').strip()}\n" for note in notes]
    heading = f"## {wording.PRIVATE_MARK} Private notes"
    return f"{with_fences_closed(body).rstrip()}\n\n{heading}\n\n{''.join(items)}"


class RecallScreen(TopicPage):
    DEFAULT_CSS = stylesheet("recall")
    AUTO_FOCUS = "MarkdownView"
    BINDINGS = [
        key(
            "tab",
            "citation(1)",
            "citation",
            "Move to the next citation, link or checkbox",
            show=True,
        ),
        key(
            "shift+tab",
            "citation(-1)",
            "previous citation",
            "Move to the previous citation, link or checkbox",
        ),
        *ask_keys.ASK_KEYS,
        key(
            "enter",
            "follow",
            "follow",
            "Open the citation's source at its lines, or the link's topic",
        ),
        key(
            "less_than_sign",
            "linked",
            "linked",
            "List the topics that mention this one, and that it links to",
        ),
        key("g", "outline", "go to", "Jump to a heading", show=True),
        key("right_square_bracket", "section(1)", "next section", "Jump to the next heading"),
        key(
            "left_square_bracket", "section(-1)", "previous section", "Jump to the previous heading"
        ),
    ]
    view = getters.query_one(MarkdownView)
    facts = getters.query_one("#facts", Static)

    def __init__(self, folder: str, line: int | None = None) -> None:
        super().__init__()
        self.folder = FolderName(folder)  # a search hit or a suggestion gives its slug
        self.state: Recall | None = None
        self._line = line  # of the body, from 0, to open at
        self.outline = Table[Heading](
            [Column("Outline", width=8, stretch=1)],
            cells=lambda heading: [self._heading(heading)],
            identity=lambda heading: heading.title,
            id="outline",
        )
        self.sources = Table[NumberedSource](
            [Column("Sources", width=8, stretch=1)],
            cells=self._source,
            identity=lambda row: row.source.id,
        )
        for table in (self.outline, self.sources):
            table.can_focus = table.shows_cursor = False

    def content(self) -> ComposeResult:
        with VerticalScroll(id="header", can_focus=False):
            yield Static(id="facts")
        with Horizontal():
            yield MarkdownView()
            with Vertical(id="side"):
                yield self.outline
                yield self.sources

    @property
    def topic(self) -> Topic | None:
        if not self.state:
            return None
        fields = self.state.frontmatter.fields
        return Topic(folder=self.folder, revision=self.state.revision, fields=fields)

    @property
    def subject(self) -> str:
        return self.folder

    def concerns(self, change: Change) -> bool:
        if self._is_move(change):
            self.folder = change.folder
        is_of_no_topic = not change.before and not change.after  # such as a private note
        return change.folder == self.folder or is_of_no_topic or self._may_alter_links(change)

    def _may_alter_links(self, change: Change) -> bool:
        rows = [row for row in (change.before, change.after) if row]
        has_links = bool(self.state and self.state.links)
        return has_links or any(row.links or row.merged_into for row in rows)

    def _is_move(self, change: Change) -> bool:
        """Whether this topic has left its folder and appeared in the one that changed."""
        if not self.state or change.before or not change.after:
            return False
        if change.after.id != self.state.frontmatter.id:
            return False
        return all(row.folder != self.folder for row in self.shell.board.rows)

    async def load(self) -> None:
        result = await self.service.recall(self.folder, with_links=not self.shell.board.unread)
        state = result.data
        sessions = await session_lines(self.shell, state.frontmatter.id)
        notes = await self.service.run(private_notes, topic=self.folder)
        if self.shell.hide_private:
            notes = []
        self.state = state
        palette = self.palette
        marks = [plain(state.tokens, palette.muted)]
        if state.frontmatter.private:
            marks.insert(0, plain(f"{wording.PRIVATE_MARK} private", palette.violet))
        self.set_title(state.frontmatter.name, right=wording.dotted(marks, palette))

        facts = [wording.state_facts(state, self.shell.board.today, palette)]
        mentions = following.mentions_in_sight(self.shell, state)
        if mentions:
            facts.append(following.mentioned_line(mentions, palette))
        if notes:
            remark = f"{wording.PRIVATE_MARK} {count(len(notes), 'private note')}, at the end"
            facts.append(plain(remark, palette.violet))
        for warning in result.warnings:
            if code_of(warning) != "open_conflict":  # the facts say so already
                facts.append(prose(warning, palette.warn))
        self.facts.update(Text("\n").join([*facts, *sessions]))

        shown = _with_private_notes(state.distilled_state, notes)
        sources = [artifact.id for artifact in state.artifacts]
        self.view.show(shown, sources, dead_links=following.dead_keys(state.links))
        headings = sections.headings(lines(shown))
        self.outline.show([heading for heading in headings if heading.level <= _DEEPEST_HEADING])
        self.sources.show(numbered(state.artifacts), "None yet; a adds one.")
        if self._line is not None:
            self.view.reveal(range(self._line, self._line + 1), mark=True)
            self._line = None
        self.show_keys()

    def load_failed(self, error: DossierError) -> None:
        self.set_title(self.state.frontmatter.name if self.state else self.folder)
        message = error.message
        if error.code != "not_found":
            message += (
                "\nNothing is written to it until it is mended; this screen follows the file."
            )
        self.facts.update(prose(message, self.palette.bad))

    def _heading(self, heading: Heading) -> Text:
        if heading.level == 1:
            return Text() + plain(heading.title, "bold")
        indent = "  " * (heading.level - 2)
        return Text(indent) + plain(heading.title)

    @on(Table.Chosen)
    @on(Table.Clicked)
    async def _side_clicked(self, event: Table.Event) -> None:
        if event.table is self.outline and self.outline.current:
            self._go_to(self.outline.current)
        elif self.sources.current:
            await self.open(SourceScreen(self.folder, Citation(self.sources.current.source.id)))

    def _source(self, row: NumberedSource) -> list[Text]:
        return [Text.assemble((f"[{row.number}] ", self.palette.violet), plain(row.source.title))]

    def on_screen_suspend(self) -> None:
        if self.view.citation or self.view.link:
            self.shell.status.message = ""

    def action_citation(self, step: int) -> None:
        self.view.focus_stop(step)
        self.show_keys()
        if self.state and self.view.link:
            self.shell.report(following.described(self.view.link, self.state.links))
            return
        cited = self.view.citation
        if not cited:
            if self.state and not self.view.checkbox:
                self.shell.tell("This state cites no sources.")
            return
        titles = {row.source.id: row.source.title for row in self.sources.rows}
        title = titles.get(cited.artifact_id, "A missing source")
        self.shell.report(f"{title}{_lines_cited(cited)} · enter opens it")

    @on(MarkdownView.CitationClicked)
    @on(MarkdownView.LinkClicked)
    async def action_follow(self) -> None:
        if self.view.link:
            await following.follow(self, self.view.link, self.folder)
        elif self.view.citation:
            await self.open(SourceScreen(self.folder, self.view.citation))
        else:
            self.shell.tell("Tab moves to a citation; enter then opens it.")

    async def action_linked(self) -> None:
        if self.state:
            await following.pick_linked(self, self.state)

    def show_keys(self) -> None:
        labels = {}
        ask = self._ask
        if ask:
            labels = ask_keys.labels_for(ask)
        elif self.view.checkbox:
            labels = {ask_keys.TICK_KEY.action: ""}
        if self.view.checkbox or self.view.citation or self.view.link:
            labels["citation(1)"] = "next"
        elif next(checkboxes(self.view.body), None):
            labels["citation(1)"] = "checkbox"
        elif self.state and self.state.links and not find_all(self.view.body):
            labels["citation(1)"] = "link"
        offer_first(self, labels)

    @property
    def _ask(self) -> Ask | None:
        """The one under the cursor."""
        box = self.view.checkbox
        if not box or not self.state:
            return None
        found = asks_in(self.state.distilled_state, home=self.state.frontmatter.id)
        return next((ask for ask in found if ask.line == box.line), None)

    def _required_ask(self) -> Ask | None:
        ask = self._ask
        if ask and self.view.cursor_in_view:
            return ask
        tab = hint_key("citation(1)", "tab")
        self.shell.tell(f"That key needs an ask under the cursor; {tab} moves to one.")
        return None

    @on(MarkdownView.CheckboxClicked)
    def action_tick_ask(self) -> None:
        """With no checkbox under the cursor, it turns the page."""
        box = self.view.checkbox
        if not box or not self.state or not self.view.cursor_in_view:
            self.view.action_page(1)
            return
        texts = {at: each.line.strip() for at, each in checkboxes(self.state.distilled_state)}
        if box.line not in texts:
            self.shell.tell("That checkbox is not in the topic's own text.")
            return
        above = [at for at, text in texts.items() if at < box.line and text == texts[box.line]]
        ask_keys.tick_checkbox(self.shell, self.folder, texts[box.line], occurrence=len(above))

    async def action_raise_ask(self) -> None:
        ask = self._required_ask()
        dialog = ask and ask_keys.raise_ask(self.shell, ask)
        if dialog:
            await self.open(dialog)

    def action_drop_ask(self) -> None:
        ask = self._required_ask()
        if ask:
            ask_keys.drop_ask(self.shell, ask)

    async def action_link(self, dropped: str = "") -> None:
        await self.open(registry.SOURCES_DIALOG(self.shell, self.folder, dropped))

    def _go_to(self, heading: Heading) -> None:
        self.view.reveal(range(heading.line, heading.line + 1))

    async def action_outline(self) -> None:
        async def go(heading: Heading) -> None:
            if heading in self.outline.rows:
                self._go_to(heading)

        options = [Option(heading, self._heading(heading)) for heading in self.outline.rows]
        await self.open(PickDialog("Go to", options, go))

    def action_section(self, step: int) -> None:
        top = self.view.top_line
        if step > 0:
            ahead = [heading for heading in self.outline.rows if heading.line > top]
        else:
            ahead = [heading for heading in reversed(self.outline.rows) if heading.line < top]
        if ahead:
            self._go_to(ahead[0])
