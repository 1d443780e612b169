"""What the status line says."""

from datetime import datetime

from rich.text import Text

from dossier_core.model.text import count
from dossier_core.service.board import Board
from dossier_tui.palette import Palette
from dossier_tui.wording import dotted, plain


class Status:
    def __init__(self, *, sample: bool) -> None:
        self._sample = sample
        self.endpoint = ""
        self.serving = False
        self.message = ""
        self.in_view = ""  # the folder of the topic that the person is on
        self._about: str | None = None  # a folder, if the message goes when its topic is left

    def report(self, message: str, *, about: str) -> None:
        self.message = message
        self._about = about

    def move_to(self, folder: str) -> None:
        left = folder != self.in_view
        self.in_view = folder
        if left and self._about is not None and self._about != folder:
            self.message = ""

    def happened(self, moment: datetime, what: str) -> None:
        self.message = f"{moment.astimezone():%H:%M} {what}"
        self._about = None

    def texts(self, board: Board, palette: Palette, width: int) -> tuple[Text, Text]:
        waiting = sum(everyone.conflicts for everyone in board.leads[:1]) + sum(
            map(len, board.gates.values())
        )
        light = ("● ", palette.good) if self.serving else ("○ ", palette.muted)
        right = [
            plain(f"! {count(waiting, 'needs', 'need')} you" if waiting else "", palette.warn),
            plain("sample data" if self._sample else "", palette.muted),
            Text.assemble(light, plain(self.endpoint, palette.muted)),
        ]
        if len(self.message) + dotted(right, palette).cell_len + 4 > width and self.serving:
            right[1:] = [
                Text.assemble(light, ("MCP", palette.muted))
            ]  # the message matters more than the port
        return plain(self.message, palette.muted), dotted(right, palette)
