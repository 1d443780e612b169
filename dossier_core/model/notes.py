"""A dated note or decision as one list item, whatever was pasted into it."""

from collections.abc import Sequence
from datetime import date
from textwrap import dedent, indent

from dossier_core.model import fences
from dossier_core.model.blocks import with_fences_closed
from dossier_core.model.text import lines, one_line

_INDENT = "    "  # with fewer than four spaces, a pasted heading would begin a section


def list_item(text: str, *, day: date, by: str) -> str:
    credit = [f"(By: {by})"] if by else []
    return _item(f"- [{day}]", text, credit=credit)


def _item(head: str, text: str, *, credit: Sequence[str]) -> str:
    rows = _rows(text)
    if len(rows) == 1:
        return " ".join([head, one_line(text), *credit])
    rows = _rows(with_fences_closed("\n".join(rows), across_headings=True))
    if not fences.is_fence(rows[0]):
        head += f" {rows.pop(0).strip()}"
    continuation = indent("\n".join([*rows, *credit]), _INDENT)
    return f"{head}\n{continuation}"


def _rows(text: str) -> list[str]:
    trimmed = "\n".join(row.rstrip() for row in text.splitlines())
    return dedent(trimmed).strip("\n").split("\n")


def agenda_item(text: str) -> str:
    """A checkbox, which is ticked once it has been talked about."""
    return _item("- [ ]", text, credit=[])


def has_item(body: str, item: str) -> bool:
    return _rows_of_item(lines(body), item) is not None


def without_item(body: str, item: str) -> str:
    rows = lines(body)
    span = _rows_of_item(rows, item)
    if span is None:
        return body
    return "".join([*rows[: span.start], *rows[span.stop :]])


def _rows_of_item(rows: Sequence[str], item: str) -> range | None:
    """Where it last stands word for word, with nothing added beneath it."""
    wanted = [row.rstrip() for row in lines(item)]
    bare = [row.rstrip() for row in rows]
    for start in reversed(range(len(bare))):
        end = start + len(wanted)
        if bare[start:end] != wanted:
            continue
        following = next((row for row in bare[end:] if row), "")
        if not following.startswith((" ", "\t")):
            return range(start, end)
    return None
