"""Text, JSON and tables on standard output."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime

import click

from dossier_core.model.date_format import moment_text
from dossier_core.model.result import Json
from dossier_core.model.text import one_line, printable

# Characters that `json.dumps` leaves alone, but a terminal may obey or UTF-8 cannot hold.
_UNSAFE_IN_JSON = "[\x80-\x9f\ud800-\udfff]"


def say(text: str, *, err: bool = False) -> None:
    if text:
        click.echo(printable(text).rstrip("\n"), err=err)


def local_time(moment: datetime) -> str:
    return moment_text(moment)


def print_json(value: Json) -> None:
    indent = 2 if sys.stdout.isatty() else None
    text = json.dumps(value, ensure_ascii=False, indent=indent, check_circular=False)
    if not text.isascii():
        text = re.sub(_UNSAFE_IN_JSON, _json_escape, text)
    sys.stdout.buffer.write(f"{text}\n".encode())
    sys.stdout.flush()


def _json_escape(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns. On a terminal, lines are cut at its edge."""
    from rich.cells import cell_len, set_cell_size  # slow to import, and `--json` needs none

    texts = [cell_texts(row) for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    room = terminal_width()
    lines = []
    for row in texts:
        line = "  ".join(map(str.ljust, row, widths)).rstrip()
        if not line.isascii():  # then a character may not be one cell wide
            line = "  ".join(map(set_cell_size, row, widths)).rstrip()
        if room and cell_len(line) > room:
            line = set_cell_size(line, room - 1) + "…"
        lines.append(line)
    return "\n".join(lines)


def cell_texts(row: Sequence[object]) -> list[str]:
    return [one_line(printable(str(cell))) for cell in row]


def terminal_width() -> int:
    """0 if it is unknown, or the output goes to no terminal."""
    if not sys.stdout.isatty():
        return 0
    return os.get_terminal_size().columns
