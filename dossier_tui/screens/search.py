"""Search as you type, with the hit in its context."""

from collections.abc import Hashable, Sequence
from functools import partial

from rich.text import Text
from textual import events, getters, on
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.widgets import Input

from dossier_core.model import citations
from dossier_core.model.citations import Citation
from dossier_core.model.text import count, printable
from dossier_core.service.searching import WEAK_HEADING, Hit
from dossier_tui.keys import TYPING_HELP_KEY, key
from dossier_tui.screens.page import Page, stylesheet
from dossier_tui.screens.recall import RecallScreen
from dossier_tui.screens.source import SourceScreen, show_excerpt
from dossier_tui.widgets.fields import LineField
from dossier_tui.widgets.lines import LinesView
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.table import Column, Table
from dossier_tui.widgets.warnings import Warnings
from dossier_tui.wording import plain

_COLUMNS = (
    Column("", width=20, stretch=1, most=32),
    Column("", width=6),
    Column("", width=30, stretch=3),
)
_ADVICE = (
    'Type words in any order, a whole question, or a "quoted phrase".\n'
    "Sources and archived topics count too."
)
_MOST_HITS = 40
_MOST_HITS_TO_SIFT = 100  # when some will be hidden
_QUICKLY_INDEXED = 50  # topics; for no more than these, no progress is shown
_LEAD_IN = 16  # characters shown before the first match
_BY_MEANING = "≈"


def _summary(hits: Sequence[Hit]) -> str:
    all_hits = count(len(hits), "hit")
    by_meaning = sum(hit.by_meaning for hit in hits)
    if by_meaning:
        return f"{all_hits}, {by_meaning} {_BY_MEANING} by meaning"
    return all_hits


def _snippet(hit: Hit, match_style: str) -> Text:
    """The hit's text from shortly before its first match up to the citation after its last."""
    snippet = Text(printable(hit.snippet))
    for start, end in hit.highlights:
        snippet.stylize(match_style, start, end)
    first_match = min((start for start, _ in hit.highlights), default=0)
    after_matches = max((end for _, end in hit.highlights), default=0)

    citation = citations.PATTERN.search(hit.snippet, after_matches)
    if citation:
        snippet = snippet[: citation.start()]
    cut = first_match - _LEAD_IN
    if cut <= _LEAD_IN:
        return snippet
    space = snippet.plain.find(" ", cut, first_match)
    if space >= 0:
        cut = space + 1
    return Text("…") + snippet[cut:]


class _HitTable(Table[Hit | None]):
    """None is the line above the weak hits, on which the cursor never rests."""

    def show_hits(self, hits: Sequence[Hit], empty: str, *, keep_place: bool) -> None:
        rows: list[Hit | None] = [hit for hit in hits if not hit.weak]
        weak = [hit for hit in hits if hit.weak]
        if weak:
            rows += [None, *weak]
        cursor = 0
        if keep_place:
            cursor = self._cursor_among(rows)
        if cursor < len(rows) and rows[cursor] is None:
            cursor += 1
        self.show(rows, empty, cursor=cursor)

    def move_to(self, index: int) -> None:
        index = max(index, 0)
        if index < len(self.rows) and self.rows[index] is None:
            if 0 < index < self.cursor:
                index -= 1
            else:
                index += 1
        super().move_to(index)


def _identity(hit: Hit | None) -> Hashable:
    if hit is None:
        return None
    return hit.path, hit.line_number


class SearchScreen(Page):
    DEFAULT_CSS = stylesheet("search")
    AUTO_FOCUS = "Input"
    BINDINGS = [
        key("enter", "choose", "open", "Open the hit at its line", show=True),
        TYPING_HELP_KEY,
    ]
    typed = getters.query_one(Input)
    state_view = getters.query_one("#state", MarkdownView)
    source_view = getters.query_one(LinesView)

    def content(self) -> ComposeResult:
        self.table = _HitTable(_COLUMNS, self._cells, _identity)
        self.table.is_heading = lambda hit: hit is None
        self._searched = ""
        self._previewed = ""  # the topic's slug
        yield LineField(placeholder="Search everything…", compact=True, select_on_focus=False)
        yield Warnings()
        with Container(id="results"):
            yield self.table
            with Vertical(id="preview", classes="pane"):
                yield MarkdownView(id="state")
                yield LinesView()

    def on_mount(self) -> None:
        self.table.can_focus = self.state_view.can_focus = self.source_view.can_focus = False
        self.set_focus(self.typed)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("search", "undo")

    def _cells(self, hit: Hit | None) -> list[Text] | Text:
        if hit is None:
            return plain(WEAK_HEADING, self.palette.muted)
        kind = "source" if hit.artifact_id else "state"
        snippet = _snippet(hit, match_style=f"bold {self.palette.warn}")
        if hit.by_meaning:
            snippet = Text.assemble((f"{_BY_MEANING} ", self.palette.warn), snippet)
        return [plain(hit.dossier_name), plain(kind, self.palette.muted), snippet]

    def _indexing(self, done: int, total: int) -> None:
        """Called from the indexing thread."""
        if total > _QUICKLY_INDEXED:
            progress = plain(f"indexing {done:,} of {total:,}…", self.palette.warn)
            self.call_later(partial(self.set_title, "Search", right=progress))

    async def load(self) -> None:
        query = self.typed.value
        if not self._searched:
            self.set_title("Search")
        limit = _MOST_HITS
        if self.shell.hidden.folders:
            limit = _MOST_HITS_TO_SIFT
        found, warnings, _ = await self.service.search(
            query, limit=limit, typing=True, progress=self._indexing
        )
        hidden = self.shell.hidden
        hits = [hit for hit in found if not hidden.holds(hit.slug)][:_MOST_HITS]
        self.query_one(Warnings).show([each for each in warnings if not hidden.is_named_in(each)])
        if hidden.holds(self._previewed):
            self.state_view.display = self.source_view.display = False
            self.query_one("#preview").border_title = ""
        if query.strip():
            summary = _summary(hits)
            empty = "Nothing found. Try fewer or other words."
        else:
            summary = ""
            empty = _ADVICE
        self.set_title("Search", right=plain(summary, self.palette.muted))
        self.set_class(bool(hits), "-found")
        self.table.show_hits(hits, empty, keep_place=query == self._searched)
        self._searched = query

    @on(Input.Changed)
    def _typed(self) -> None:
        self.reload()

    def on_key(self, event: events.Key) -> None:
        self.table.steer(event)

    @on(Table.Highlighted)
    def _highlighted(self) -> None:
        if hit := self.table.current:
            self.shell.spawn(self._preview(hit), self, replacing="preview")

    async def _preview(self, hit: Hit) -> None:
        if hit.artifact_id:
            excerpt = await self.service.read_around(hit.slug, hit.artifact_id, hit.line_number)
            show_excerpt(self.source_view, excerpt, Citation(hit.artifact_id, hit.line_number))
        else:
            state = (await self.service.recall(hit.slug)).data
            line = await self.service.body_line(hit)
            sources = [source.id for source in state.artifacts]
            self.state_view.show(state.distilled_state, sources, keep_place=False)
            self.state_view.reveal(range(line, line + 1), mark=True)
        self._previewed = hit.slug
        if self.shell.hidden.holds(hit.slug):  # since this began
            self.reload()
            return
        self.state_view.display = not hit.artifact_id
        self.source_view.display = bool(hit.artifact_id)
        self.query_one("#preview").border_title = plain(hit.title)

    @on(Table.Chosen)
    def action_choose(self) -> None:
        if hit := self.table.current:
            self.shell.spawn(self._open_hit(hit), self, replacing="open")

    async def _open_hit(self, hit: Hit) -> None:
        if hit.artifact_id:
            await self.open(SourceScreen(hit.slug, Citation(hit.artifact_id, hit.line_number)))
        else:
            line = await self.service.body_line(hit)
            await self.open(RecallScreen(hit.slug, line))
