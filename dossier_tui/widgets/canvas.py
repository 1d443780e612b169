"""A chain drawn as boxes and arrows.

Steps stand in one column in the order that they run, so no line ever crosses a box. Reject edges and flow that
skips a step take lanes on the left; context stands on the right.
"""

from collections.abc import Collection, Mapping
from itertools import pairwise

from rich.text import Text
from textual import events
from textual.geometry import Offset, Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from dossier_core.chains.graph import Edge, Graph, Node
from dossier_tui.palette import Palette, palette_of
from dossier_tui.wording import plain

_STEP_WIDTH, _CONTEXT_WIDTH, _HEIGHT, _PITCH = 22, 14, 3, 4
_STROKES = {"flow": "─│", "midput": "┈┊", "reject": "═║"}
_CORNERS = {"flow": "╭╮╰╯", "midput": "╭╮╰╯", "reject": "╔╗╚╝"}
_STATES = {"done": "✓", "step": "next", "working": "working…", "review": "◆ you", "failed": "✗ failed"}


def _in_order(graph: Graph) -> list[Node]:
    steps = [node for node in graph.nodes if node.type != "context"]
    ordered: list[Node] = []
    while steps:
        waiting = {node.id for node in steps}
        ready = (node for node in steps if waiting.isdisjoint(graph.before(node.id)))
        steps.remove(node := next(ready, steps[0]))  # a cycle is drawn too, since that is how it gets mended
        ordered.append(node)
    return ordered


class Drawing:
    def __init__(self, graph: Graph, palette: Palette) -> None:
        self._palette = palette
        self._cells: dict[tuple[int, int], tuple[str, str]] = {}
        self.boxes: dict[str, Region] = {}  # in the order that the cursor visits them
        order = [node.id for node in _in_order(graph)]
        contexts = [node.id for node in graph.nodes if node.type == "context"]
        edges = [edge for edge in graph.edges if {edge.source, edge.target} <= {*order, *contexts}]
        neighbours = set(pairwise(order))
        straight = [edge for edge in edges if edge.kind == "flow" and edge[:2] in neighbours]
        right = [edge for edge in edges if edge.source in contexts and edge.target in order]
        left = [edge for edge in edges if edge not in (*straight, *right)]
        x = 1 + 2 * len(left) + bool(left)
        context_x = x + _STEP_WIDTH + 2 + len(right)
        row = 0
        for step in (*order, ""):
            beside = [name for name in contexts if next((e.target for e in right if e.source == name), "") == step]
            self.boxes |= {step: Region(x, row * _PITCH, _STEP_WIDTH, _HEIGHT)} if step else {}
            self.boxes |= {
                name: Region(context_x, (row + n) * _PITCH, _CONTEXT_WIDTH, _HEIGHT) for n, name in enumerate(beside)
            }
            row += max(1, len(beside))
        for edge in straight:
            top, bottom = self.boxes[edge.source].bottom, self.boxes[edge.target].y - 1
            for y in range(top, bottom + 1):
                self._cells[x + _STEP_WIDTH // 2, y] = ("▼" if y == bottom else "│", palette.muted)
        for n, edge in enumerate(left):
            self._route(edge, self.boxes[edge.source].x - 1, x - 3 - 2 * n, self.boxes[edge.target].x - 1, "▶")
        for n, edge in enumerate(right):
            self._route(edge, context_x - 1, x + _STEP_WIDTH + 1 + n, x + _STEP_WIDTH, "◀")
        self.size = Size(
            max((b.right for b in self.boxes.values()), default=0),
            max((b.bottom for b in self.boxes.values()), default=0),
        )

    def _route(self, edge: Edge, start: int, lane: int, end: int, head: str) -> None:
        kind = edge.kind if edge.kind in _STROKES else "flow"
        colour = {"flow": self._palette.muted, "midput": self._palette.violet, "reject": self._palette.bad}[kind]
        y1, y2 = self.boxes[edge.source].y + 1, self.boxes[edge.target].y + 1
        for y in range(min(y1, y2), max(y1, y2)):
            self._cells[lane, y] = (_STROKES[kind][1], colour)
        for x, y, other in ((start, y1, y2), (end, y2, y1)):
            for column in range(min(x, lane), max(x, lane) + 1):
                self._cells[column, y] = (_STROKES[kind][0], colour)
            if y != other:
                self._cells[lane, y] = (_CORNERS[kind][2 * (other < y) + (x < lane)], colour)
        self._cells[end, y2] = (head, colour)

    def line(self, y: int, boxes: Mapping[str, list[Text]]) -> Text:
        starts = {box.x: boxes[name][y - box.y] for name, box in self.boxes.items() if box.y <= y < box.bottom}
        line = Text()
        while (x := line.cell_len) < self.size.width:
            line.append_text(starts.get(x) or Text.assemble(self._cells.get((x, y), " ")))
        return line


class Canvas(ScrollView, can_focus=True):
    class Selected(Message):
        """Another node is selected."""

    class Chosen(Message):
        """The selected node was clicked again."""

    class Dragged(Message):
        def __init__(self, source: str, target: str) -> None:
            super().__init__()
            self.source, self.target = source, target

    def __init__(self) -> None:
        super().__init__()
        self.selected = ""
        self._graph = Graph((), ())
        self._drawing: Drawing | None = None
        self._states: Mapping[str, str] = {}
        self._faulty: Collection[str] = ()
        self._pressed = ""

    def show(self, graph: Graph, states: Mapping[str, str], faulty: Collection[str]) -> None:
        self._graph, self._states, self._faulty = graph, states, faulty
        self._drawing = Drawing(graph, palette_of(self.app.theme))
        self.virtual_size = self._drawing.size
        if self.selected not in self._drawing.boxes:
            self.select(next(iter(self._drawing.boxes), ""))
        self.refresh()

    def select(self, node_id: str) -> None:
        self.selected = node_id
        if self._drawing and (box := self._drawing.boxes.get(node_id)):
            self.call_after_refresh(self.scroll_to_region, box, animate=False)
        self.refresh()
        self.post_message(self.Selected())

    def step(self, by: int) -> None:
        if self._drawing and (names := list(self._drawing.boxes)):
            self.select(names[max(0, min(names.index(self.selected) + by, len(names) - 1))])

    def _node_at(self, event: events.MouseEvent) -> str:
        point = (event.get_content_offset(self) or Offset(-1000, 0)) + self.scroll_offset
        return (
            next((n for n, box in self._drawing.boxes.items() if box.contains_point(point)), "")
            if self._drawing
            else ""
        )

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pressed = self._node_at(event)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        pressed, self._pressed = self._pressed, ""
        if not pressed or not (released := self._node_at(event)):
            return
        if released != pressed:
            self.post_message(self.Dragged(pressed, released))
        elif released == self.selected:
            self.post_message(self.Chosen())
        else:
            self.select(released)

    def _box(self, node: Node, width: int, palette: Palette) -> list[Text]:
        state = self._states.get(node.id, "")
        colours = {
            "done": palette.good,
            "step": palette.accent,
            "working": palette.accent,
            "review": palette.warn,
            "failed": palette.bad,
        }
        colour = palette.bad if node.id in self._faulty else colours.get(state, palette.muted)
        a, b, c, d, across, down = "┏┓┗┛━┃" if node.id == self.selected else "╭╮╰╯─│"
        mark = plain("! fix" if node.id in self._faulty else _STATES.get(state, ""), colour)
        label = plain(node.label, "bold" if node.id == self.selected else "")
        label.truncate(width - 4 - mark.cell_len, overflow="ellipsis", pad=True)
        kind = (
            f" {node.type} " if node.label.lower() != node.type and node.type.isascii() and node.type.isalpha() else ""
        )
        return [
            Text.assemble((a + kind[: width - 2].ljust(width - 2, across) + b, colour)),
            Text.assemble((f"{down} ", colour), label, mark, (f" {down}", colour)),
            Text.assemble((c + across * (width - 2) + d, colour)),
        ]

    def render_line(self, y: int) -> Strip:
        width, (left, top) = self.scrollable_content_region.width, self.scroll_offset
        if not (drawing := self._drawing):
            return Strip.blank(width, self.rich_style)
        palette = palette_of(self.app.theme)
        boxes = {node.id: self._box(node, drawing.boxes[node.id].width, palette) for node in self._graph.nodes}
        strip = Strip(drawing.line(y + top, boxes).render(self.app.console))
        return strip.crop_extend(left, left + width, None).apply_style(self.rich_style)
