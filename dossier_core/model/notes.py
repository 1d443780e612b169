"""A dated note or decision as one list item, whatever was pasted into it."""

from datetime import date
from textwrap import dedent, indent

from dossier_core.model import sections
from dossier_core.model.text import lines, one_line

_INDENT = "    "  # with fewer than four spaces, a pasted heading would begin a section


def list_item(text: str, *, day: date, by: str, body: str) -> str:
    """`body` is the text that it is to be added to."""
    rows = _rows(text)
    credit = [f"(By: {by})"] if by else []
    if len(rows) == 1:
        return " ".join([f"- [{day}]", one_line(text), *credit])
    rows = _with_safe_fences(rows, body)
    head = f"- [{day}]"
    if not sections.is_fence(rows[0]):
        head += f" {rows.pop(0).strip()}"
    continuation = indent("\n".join([*rows, *credit]), _INDENT)
    return f"{head}\n{continuation}"


def _rows(text: str) -> list[str]:
    trimmed = "\n".join(row.rstrip() for row in text.splitlines())
    return dedent(trimmed).strip("\n").split("\n")


def _with_safe_fences(rows: list[str], body: str) -> list[str]:
    """Escape each fence that could pair with one outside the note and so hide the sections between."""
    if sections.unpaired_fences(lines(body)):
        return [sections.unfenced(row) for row in rows]
    unpaired = sections.unpaired_fences(rows)
    return [sections.unfenced(row) if n in unpaired else row for n, row in enumerate(rows)]
