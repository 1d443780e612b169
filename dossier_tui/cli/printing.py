"""Text, JSON and tables on standard output."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence

import click

from dossier_core.model.result import Json
from dossier_core.model.text import one_line, printable


def say(text: str, *, err: bool = False) -> None:
    if text:
        click.echo(printable(text).rstrip("\n"), err=err)


def print_json(value: Json) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None)
    if not text.isascii():
        text = re.sub("[\x80-\x9f\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", text)
    sys.stdout.buffer.write(f"{text}\n".encode())
    sys.stdout.flush()


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns. On a terminal, lines are cut at its edge."""
    from rich.cells import cell_len, set_cell_size

    cells = [[one_line(printable(str(cell))) for cell in row] for row in (header, *rows)]
    widths = [max(cell_len(row[n]) for row in cells) for n in range(len(header))]
    lines = ["  ".join(map(set_cell_size, row, widths)).rstrip() for row in cells]
    if sys.stdout.isatty() and (room := os.get_terminal_size().columns):
        lines = [
            line if cell_len(line) <= room else set_cell_size(line, room - 1) + "…"
            for line in lines
        ]
    return "\n".join(lines)
