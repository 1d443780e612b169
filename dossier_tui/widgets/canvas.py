"""A chain as boxes and arrows, with a selected node and each node's state."""

from collections.abc import Collection, Mapping
from pathlib import PurePath
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from dossier_core.chains.graph import Graph, Node
from dossier_tui.palette import Palette, palette_of
from dossier_tui.widgets.drawing import Drawing
from dossier_tui.widgets.drawn import DrawnView
from dossier_tui.wording import plain

_RIGHT_BUTTON = 3
_SIGNS = {
    "done": "✓",
    "step": "next",
    "working": "▶ now",
    "review": "◆ you",
    "failed": "✗ failed",
    "stopped": "■ stopped",
}


class _Border(NamedTuple):
    top_left: str
    top_right: str
    bottom_left: str
    bottom_right: str
    across: str
    down: str


_LIGHT_BORDER = _Border(*"╭╮╰╯─│")
_HEAVY_BORDER = _Border(*"┏┓┗┛━┃")


def _caption(node: Node) -> str:
    """Context without a title is known by what it holds."""
    if node.type != "context" or node.title:
        return node.label
    _scheme, _, address = node.url.rpartition("://")
    return node.text or PurePath(node.file).name or address or node.artifact or node.label


def _type_tag(node: Node) -> str:
    """The node's type for its top border, unless the caption says it or it is no plain word."""
    is_word = node.type.isascii() and node.type.isalpha()
    if not is_word or _caption(node).lower() == node.type:
        return ""
    return f" {node.type} "


def _state_colour(state: str, palette: Palette) -> str:
    colours = {
        "done": palette.good,
        "step": palette.accent,
        "working": palette.accent,
        "review": palette.warn,
        "failed": palette.bad,
    }
    return colours.get(state, palette.muted)


def _box_lines(node: Node, *, width: int, sign: str, colour: str, selected: bool) -> list[Text]:
    border = _LIGHT_BORDER
    caption_style = ""
    if selected:
        border = _HEAVY_BORDER
        caption_style = "bold"
    between_corners = width - 2
    room = between_corners - 2  # a space on either side

    caption = _caption(node)
    is_crowded = len(caption) + len(sign) >= room
    if is_crowded and " " in sign:
        sign = sign[0]  # the symbol without its word
    mark = plain(sign, colour)
    label = plain(caption, caption_style)
    label.truncate(room - mark.cell_len, overflow="ellipsis", pad=True)

    top = _type_tag(node)[:between_corners].ljust(between_corners, border.across)
    bottom = border.across * between_corners
    return [
        Text.assemble((border.top_left + top + border.top_right, colour)),
        Text.assemble((f"{border.down} ", colour), label, mark, (f" {border.down}", colour)),
        Text.assemble((border.bottom_left + bottom + border.bottom_right, colour)),
    ]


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
            self.source = source
            self.target = target

    def __init__(self) -> None:
        super().__init__()
        self.selected = ""
        self._graph = Graph((), ())
        self._drawing: Drawing | None = None
        self._states: Mapping[str, str] = {}
        self._faulty: Collection[str] = ()
        self._boxes: dict[str, list[Text]] = {}  # each node's lines in this repaint
        self._pressed = ""  # the node on which a button went down

    @property
    def _places(self) -> Mapping[str, Region]:
        """Where each node is, in the order that the cursor visits them."""
        if self._drawing is None:
            return {}
        return self._drawing.boxes

    def show(self, graph: Graph, states: Mapping[str, str], faulty: Collection[str]) -> None:
        """A single new node takes the selection; one that has gone hands it to the one before."""
        earlier = list(self._places)
        self._graph = graph
        self._states = states
        self._faulty = faulty
        self._drawing = Drawing(graph, palette_of(self.app.theme))
        self.virtual_size = self._drawing.size
        added = self._places.keys() - earlier
        if len(added) == 1:
            self.select(added.pop())
        elif self.selected not in self._places:
            self.select(self._heir_of_selection(earlier))
        self.refresh()

    def _heir_of_selection(self, earlier: list[str]) -> str:
        """The nearest node before the selected one that is still there, or else the first."""
        if self.selected in earlier:
            before = earlier[: earlier.index(self.selected)]
            for node_id in reversed(before):
                if node_id in self._places:
                    return node_id
        return next(iter(self._places), "")

    def select(self, node_id: str) -> None:
        self.selected = node_id
        if node_id in self._places:
            self.call_after_refresh(self.scroll_to_region, self._places[node_id], animate=False)
        self.refresh()
        self.post_message(self.Selected())

    def step(self, by: int) -> None:
        node_ids = list(self._places)
        if not node_ids:
            return
        index = node_ids.index(self.selected) + by
        self.select(node_ids[max(0, min(index, len(node_ids) - 1))])

    def _node_at(self, event: events.MouseEvent) -> str:
        offset = event.get_content_offset(self)
        if not offset:
            return ""
        point = offset + self.scroll_offset
        for node_id, place in self._places.items():
            if place.contains_point(point):
                return node_id
        return ""

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pressed = self._node_at(event)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        pressed = self._pressed
        released = self._node_at(event)
        self._pressed = ""
        if not pressed or not released:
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

    def _box(self, node: Node, palette: Palette) -> list[Text]:
        if node.id in self._faulty:
            sign = "! fix"
            colour = palette.bad
        else:
            state = self._states.get(node.id, "")
            sign = _SIGNS.get(state, "")
            colour = _state_colour(state, palette)
        width = self._places[node.id].width
        selected = node.id == self.selected
        return _box_lines(node, width=width, sign=sign, colour=colour, selected=selected)

    def render_lines(self, crop: Region) -> list[Strip]:
        palette = palette_of(self.app.theme)
        self._boxes = {node.id: self._box(node, palette) for node in self._graph.nodes}
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width, style = self.frame
        left, top = self.scroll_offset
        if not self._drawing or y + top >= self._drawing.size.height:
            return Strip.blank(width, style)
        line = self._drawing.line(y + top, self._boxes)
        strip = Strip(line.render(self.app.console))
        return strip.crop_extend(left, left + width, None).apply_style(style)
