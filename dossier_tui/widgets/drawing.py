"""Where a chain's boxes and arrows go.

Steps stand in one column in the order that they run, so no line ever crosses a box. Reject edges and flow that
skips a step take lanes on the left; context stands on the right.
"""

from collections.abc import Mapping
from itertools import pairwise

from rich.text import Text
from textual.geometry import Region, Size

from dossier_core.chains.graph import Edge, Graph, Node
from dossier_tui.palette import Palette

_STEP_WIDTH, _CONTEXT_WIDTH, _HEIGHT, _PITCH = 22, 14, 3, 4
_STROKES = {"flow": "─│", "midput": "┈┊", "reject": "═║"}
_CORNERS = {"flow": "╭╮╰╯", "midput": "╭╮╰╯", "reject": "╔╗╚╝"}


def _in_order(graph: Graph) -> list[Node]:
    steps = [node for node in graph.nodes if node.type != "context"]
    ordered: list[Node] = []
    while steps:
        waiting = {node.id for node in steps}
        ready = (node for node in steps if waiting.isdisjoint(graph.before(node.id)))
        steps.remove(
            node := next(ready, steps[0])
        )  # a cycle is drawn too, since that is how it gets mended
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
            beside = [
                name
                for name in contexts
                if next((e.target for e in right if e.source == name), "") == step
            ]
            self.boxes |= {step: Region(x, row * _PITCH, _STEP_WIDTH, _HEIGHT)} if step else {}
            self.boxes |= {
                name: Region(context_x, (row + n) * _PITCH, _CONTEXT_WIDTH, _HEIGHT)
                for n, name in enumerate(beside)
            }
            row += max(1, len(beside))
        for edge in straight:
            top, bottom = self.boxes[edge.source].bottom, self.boxes[edge.target].y - 1
            for y in range(top, bottom + 1):
                self._cells[x + _STEP_WIDTH // 2, y] = ("▼" if y == bottom else "│", palette.muted)
        for n, edge in enumerate(left):
            self._route(
                edge,
                self.boxes[edge.source].x - 1,
                x - 3 - 2 * n,
                self.boxes[edge.target].x - 1,
                "▶",
            )
        for n, edge in enumerate(right):
            self._route(edge, context_x - 1, x + _STEP_WIDTH + 1 + n, x + _STEP_WIDTH, "◀")
        self.size = Size(
            max((b.right for b in self.boxes.values()), default=0),
            max((b.bottom for b in self.boxes.values()), default=0),
        )

    def _route(self, edge: Edge, start: int, lane: int, end: int, head: str) -> None:
        kind = edge.kind if edge.kind in _STROKES else "flow"
        colour = {
            "flow": self._palette.muted,
            "midput": self._palette.violet,
            "reject": self._palette.bad,
        }[kind]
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
        starts = {
            box.x: boxes[name][y - box.y]
            for name, box in self.boxes.items()
            if box.y <= y < box.bottom
        }
        pieces: list[Text | tuple[str, str]] = []
        x = 0
        for column in sorted({*starts, *(column for column, row in self._cells if row == y)}):
            if column >= x:
                pieces += [(" " * (column - x), ""), starts.get(column) or self._cells[column, y]]
                x = column + (starts[column].cell_len if column in starts else 1)
        return Text.assemble(*pieces)
