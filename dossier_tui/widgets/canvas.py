"""A chain as boxes and arrows, with a selected node and each node's state."""

from collections.abc import Collection, Mapping
from pathlib import PurePath

from rich.text import Text
from textual import events
from textual.geometry import Offset, Region
from textual.message import Message
from textual.strip import Strip

from dossier_core.chains.graph import Graph, Node
from dossier_tui.palette import Palette, palette_of
from dossier_tui.widgets.drawing import Drawing
from dossier_tui.widgets.drawn import DrawnView
from dossier_tui.wording import plain

_RIGHT_BUTTON = 3
_STATES = {
    "done": "✓",
    "step": "next",
    "working": "▶ now",
    "review": "◆ you",
    "failed": "✗ failed",
    "stopped": "■ stopped",
}


def _caption(node: Node) -> str:
    """Context without a title is known by what it holds."""
    holds = node.text or PurePath(node.file).name or node.url.rpartition("://")[2] or node.artifact
    return holds if node.type == "context" and holds and not node.title else node.label


class Canvas(DrawnView, can_focus=True):
    class Selected(Message):
        """Another node is selected."""

    class Chosen(Message):
        """The selected node was clicked again."""

    class MenuWanted(Message):
        """A node was selected with the right button."""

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
        self._boxes: dict[str, list[Text]] = {}
        self._pressed = ""

    def show(self, graph: Graph, states: Mapping[str, str], faulty: Collection[str]) -> None:
        """A node that has gone hands the selection to the nearest before it; a single new one takes it."""
        earlier = list(self._drawing.boxes) if self._drawing else []
        self._graph, self._states, self._faulty = graph, states, faulty
        self._drawing = Drawing(graph, palette_of(self.app.theme))
        self.virtual_size = self._drawing.size
        boxes = self._drawing.boxes
        if len(added := boxes.keys() - earlier) == 1:
            self.select(added.pop())
        elif self.selected not in boxes:
            before = earlier[: earlier.index(self.selected)] if self.selected in earlier else []
            self.select(next((name for name in (*reversed(before), *boxes) if name in boxes), ""))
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
        if event.button == _RIGHT_BUTTON:
            self.select(released)
            self.post_message(self.MenuWanted())
        elif released != pressed:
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
        sign = "! fix" if node.id in self._faulty else _STATES.get(state, "")
        crowded = " " in sign and len(_caption(node)) + len(sign) > width - 5
        mark = plain(sign[0] if crowded else sign, colour)
        label = plain(_caption(node), "bold" if node.id == self.selected else "")
        label.truncate(width - 4 - mark.cell_len, overflow="ellipsis", pad=True)
        kind = (
            f" {node.type} "
            if _caption(node).lower() != node.type and node.type.isascii() and node.type.isalpha()
            else ""
        )
        return [
            Text.assemble((a + kind[: width - 2].ljust(width - 2, across) + b, colour)),
            Text.assemble((f"{down} ", colour), label, mark, (f" {down}", colour)),
            Text.assemble((c + across * (width - 2) + d, colour)),
        ]

    def render_lines(self, crop: Region) -> list[Strip]:
        palette, places = palette_of(self.app.theme), self._drawing.boxes if self._drawing else {}
        self._boxes = {
            node.id: self._box(node, places[node.id].width, palette) for node in self._graph.nodes
        }
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        (width, style), (left, top) = self.frame, self.scroll_offset
        if not self._drawing or y + top >= self._drawing.size.height:
            return Strip.blank(width, style)
        strip = Strip(self._drawing.line(y + top, self._boxes).render(self.app.console))
        return strip.crop_extend(left, left + width, None).apply_style(style)
