"""Where a chain's boxes and arrows go.

Steps stand in one column in the order that they run, so no line ever crosses a box. Reject edges
and flow that skips a step take lanes on the left; context stands on the right.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from rich.text import Text
from textual.geometry import Region, Size

from dossier_core.chains.graph import Edge, Graph, Node
from dossier_tui.palette import Palette

_STEP_WIDTH = 22
_CONTEXT_WIDTH = 14
_BOX_HEIGHT = 3
_ROW_HEIGHT = 4  # a box, and an arrow under it
_LEFT_LANE_WIDTH = 2
_NO_STEP = ""  # context that feeds no step stands below the last


class _Pen(NamedTuple):
    """An edge's strokes. A corner is named for the two ways that lead out of it."""

    across: str
    down: str
    down_right: str
    down_left: str
    up_right: str
    up_left: str

    def corner(self, *, up: bool, left: bool) -> str:
        if up and left:
            return self.up_left
        if up:
            return self.up_right
        if left:
            return self.down_left
        return self.down_right


_PENS = {"flow": _Pen(*"─│╭╮╰╯"), "midput": _Pen(*"┈┊╭╮╰╯"), "reject": _Pen(*"═║╔╗╚╝")}


class _Ways(NamedTuple):
    """The edges, by the way that each takes."""

    straight: list[Edge]  # from a step to the one below
    left: list[Edge]
    right: list[Edge]  # from context to a step


def _in_order(graph: Graph) -> list[Node]:
    steps = [node for node in graph.nodes if node.type != "context"]
    ordered: list[Node] = []
    while steps:
        waiting = {node.id for node in steps}
        ready = (node for node in steps if waiting.isdisjoint(graph.before(node.id)))
        # In a cycle none is ready. It is drawn too, since that is how it gets mended.
        step = next(ready, steps[0])
        steps.remove(step)
        ordered.append(step)
    return ordered


def _ways(edges: Sequence[Edge], steps: Sequence[str], contexts: Sequence[str]) -> _Ways:
    known = {*steps, *contexts}
    neighbours = set(pairwise(steps))
    ways = _Ways(straight=[], left=[], right=[])
    for edge in edges:
        if edge.source not in known or edge.target not in known:
            continue
        if edge.kind == "flow" and (edge.source, edge.target) in neighbours:
            ways.straight.append(edge)
        elif edge.source in contexts and edge.target in steps:
            ways.right.append(edge)
        else:
            ways.left.append(edge)
    return ways


def _contexts_by_step(contexts: Sequence[str], feeds: Sequence[Edge]) -> dict[str, list[str]]:
    """Context stands beside the first step that it feeds."""
    beside = defaultdict(list)
    for context in contexts:
        steps_fed = (edge.target for edge in feeds if edge.source == context)
        beside[next(steps_fed, _NO_STEP)].append(context)
    return beside


class Drawing:
    def __init__(self, graph: Graph, palette: Palette) -> None:
        self._palette = palette
        # The edges' characters and their colours, by line and then by column.
        self._strokes: dict[int, dict[int, tuple[str, str]]] = defaultdict(dict)
        self.boxes: dict[str, Region] = {}  # in the order that the cursor visits them

        steps = [node.id for node in _in_order(graph)]
        contexts = [node.id for node in graph.nodes if node.type == "context"]
        ways = _ways(graph.edges, steps, contexts)
        self._step_x = 1
        if ways.left:
            self._step_x += _LEFT_LANE_WIDTH * len(ways.left) + 1  # and the arrows' heads
        self._context_x = self._step_x + _STEP_WIDTH + 2 + len(ways.right)

        self._place_boxes(steps, _contexts_by_step(contexts, ways.right))
        self._draw_edges(ways)
        self.size = Size(
            width=max((box.right for box in self.boxes.values()), default=0),
            height=max((box.bottom for box in self.boxes.values()), default=0),
        )

    def _place_boxes(self, steps: Sequence[str], beside: Mapping[str, list[str]]) -> None:
        y = 0
        for step in (*steps, _NO_STEP):
            if step != _NO_STEP:
                self.boxes[step] = Region(self._step_x, y, _STEP_WIDTH, _BOX_HEIGHT)
            contexts = beside.get(step, [])
            for context in contexts:
                self.boxes[context] = Region(self._context_x, y, _CONTEXT_WIDTH, _BOX_HEIGHT)
                y += _ROW_HEIGHT
            if not contexts:
                y += _ROW_HEIGHT

    def _draw_edges(self, ways: _Ways) -> None:
        for edge in ways.straight:
            self._draw_straight(edge)

        nearest_left_lane = self._step_x - 1 - _LEFT_LANE_WIDTH
        for index, edge in enumerate(ways.left):
            self._draw_by_lane(
                edge,
                start=self.boxes[edge.source].x - 1,
                lane=nearest_left_lane - _LEFT_LANE_WIDTH * index,
                end=self.boxes[edge.target].x - 1,
                head="▶",
            )

        right_of_steps = self._step_x + _STEP_WIDTH
        for index, edge in enumerate(ways.right):
            lane = right_of_steps + 1 + index
            self._draw_by_lane(
                edge, start=self._context_x - 1, lane=lane, end=right_of_steps, head="◀"
            )

    def _draw_straight(self, edge: Edge) -> None:
        x = self._step_x + _STEP_WIDTH // 2
        between = range(self.boxes[edge.source].bottom, self.boxes[edge.target].y)
        for y in between:
            stroke = "▼" if y == between[-1] else "│"
            self._strokes[y][x] = (stroke, self._palette.muted)

    def _draw_by_lane(self, edge: Edge, *, start: int, lane: int, end: int, head: str) -> None:
        """Across from the column `start` to the column `lane`, along it, and across to `end`."""
        pen = _PENS.get(edge.kind, _PENS["flow"])
        colours = {"midput": self._palette.violet, "reject": self._palette.bad}
        colour = colours.get(edge.kind, self._palette.muted)
        source_y = self.boxes[edge.source].y + 1
        target_y = self.boxes[edge.target].y + 1

        def draw_arm(x: int, y: int, other_y: int) -> None:
            for column in range(min(x, lane), max(x, lane) + 1):
                self._strokes[y][column] = (pen.across, colour)
            if y != other_y:
                self._strokes[y][lane] = (pen.corner(up=other_y < y, left=x < lane), colour)

        for y in range(min(source_y, target_y), max(source_y, target_y)):
            self._strokes[y][lane] = (pen.down, colour)
        draw_arm(start, source_y, other_y=target_y)
        draw_arm(end, target_y, other_y=source_y)
        self._strokes[target_y][end] = (head, colour)

    def line(self, y: int, boxes: Mapping[str, list[Text]]) -> Text:
        """One line of the picture. `boxes` has the lines of each node's box."""
        strokes = self._strokes.get(y, {})
        box_lines = {
            box.x: boxes[node_id][y - box.y]
            for node_id, box in self.boxes.items()
            if box.y <= y < box.bottom
        }
        pieces: list[Text | str | tuple[str, str]] = []
        x = 0
        for column in sorted({*box_lines, *strokes}):
            if column < x:  # behind a box
                continue
            pieces.append(" " * (column - x))
            if column in box_lines:
                pieces.append(box_lines[column])
                x = column + box_lines[column].cell_len
            else:
                pieces.append(strokes[column])
                x = column + 1
        return Text.assemble(*pieces)
