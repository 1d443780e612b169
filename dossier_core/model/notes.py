"""A dated note or decision as one list item, whatever was pasted into it."""

from datetime import date
from textwrap import dedent, indent

from dossier_core.model import fences
from dossier_core.model.blocks import with_fences_closed
from dossier_core.model.text import one_line

_INDENT = "    "  # with fewer than four spaces, a pasted heading would begin a section


def list_item(text: str, *, day: date, by: str) -> str:
    rows = _rows(text)
    credit = [f"(By: {by})"] if by else []
    if len(rows) == 1:
        return " ".join([f"- [{day}]", one_line(text), *credit])
    rows = _rows(with_fences_closed("\n".join(rows), across_headings=True))
    head = f"- [{day}]"
    if not fences.is_fence(rows[0]):
        head += f" {rows.pop(0).strip()}"
    continuation = indent("\n".join([*rows, *credit]), _INDENT)
    return f"{head}\n{continuation}"


def _rows(text: str) -> list[str]:
    trimmed = "\n".join(row.rstrip() for row in text.splitlines())
    return dedent(trimmed).strip("\n").split("\n")
