"""What the status line says."""

from datetime import datetime

from rich.text import Text

from dossier_core.model.text import count
from dossier_core.service.board import Board
from dossier_tui.palette import Palette
from dossier_tui.sync_wording import Summary
from dossier_tui.wording import dotted, plain

_MARGINS = 4  # columns around and between the two sides


def waiting_for_person(board: Board) -> int:
    """How many conflicts and review gates there are."""
    waiting = sum(len(runs) for runs in board.gates.values())
    if board.leads:
        everyone = board.leads[0]
        waiting += everyone.conflicts
    return waiting


class Status:
    def __init__(self, *, sample: bool) -> None:
        self.sample = sample
        self.endpoint = ""
        self.serving = False
        self.hiding = False
        self.sync = Summary()
        self.message = ""
        self.under_way = ""  # how far a long change has got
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
        """The left side and the right."""
        alerts = []
        if board.unread:
            read = len(board.rows) + len(board.unreadable)
            percent = 100 * read // (read + board.unread)
            alerts.append(plain(f"reading topics: {percent}%", palette.accent))
        if self.under_way:
            alerts.append(plain(self.under_way, palette.accent))
        if self.hiding:
            alerts.append(plain("private hidden", palette.violet))
        waiting = waiting_for_person(board)
        if waiting:
            alerts.append(plain(f"! {count(waiting, 'needs', 'need')} you", palette.warn))

        light = ("● ", palette.good) if self.serving else ("○ ", palette.muted)
        sync_colour = palette.warn if self.sync.needs_person else palette.muted
        details = [plain(self.sync.text, sync_colour)]
        if self.sample:
            details.append(plain("sample data", palette.muted))
        details.append(Text.assemble(light, plain(self.endpoint, palette.muted)))

        right = dotted(alerts + details, palette)
        crowded = len(self.message) + right.cell_len + _MARGINS > width
        if crowded:  # the message matters more than the port, or when sync last worked
            details[0] = plain(self.sync.short, sync_colour)
            if self.serving:
                details[1:] = [Text.assemble(light, ("MCP", palette.muted))]
            right = dotted(alerts + details, palette)
        return plain(self.message, palette.muted), right
