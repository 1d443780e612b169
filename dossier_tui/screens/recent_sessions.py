"""A topic's recent sessions, as they look under its fields."""

from datetime import date
from pathlib import Path

from rich.text import Text

from dossier_core.model.dates import ago, local_day
from dossier_core.service.working import SessionRecord, recent_sessions
from dossier_tui.keys import hint_key
from dossier_tui.shell import Shell
from dossier_tui.wording import plain

_MOST_SHOWN = 3
_FOLDER_CHARACTERS = 30  # so that a line fits 80 columns


async def session_lines(shell: Shell, dossier_id: str) -> list[Text]:
    """None, for a topic that has had no session on this machine."""
    sessions = await shell.service.run(recent_sessions, dossier_id)
    lines = [_line(session, shell.board.today) for session in sessions[:_MOST_SHOWN]]
    if lines:
        lines[0] += f" · {hint_key('work', 'W')} resumes"
    if len(sessions) > _MOST_SHOWN:
        lines[-1] += f" · {len(sessions) - _MOST_SHOWN} earlier"
    return [plain(line, shell.palette.muted) for line in lines]


def _line(session: SessionRecord, today: date) -> str:
    day = ago(local_day(session.last_active), today)
    line = f"↻ session {day} {session.last_active.astimezone():%R}"
    if session.cwd:
        line += f" in {_short(Path(session.cwd))}"
    return line


def _short(folder: Path) -> str:
    if folder.is_relative_to(Path.home()):
        folder = "~" / folder.relative_to(Path.home())
    text = str(folder)
    if len(text) > _FOLDER_CHARACTERS:
        return f"…{text[1 - _FOLDER_CHARACTERS :]}"
    return text
