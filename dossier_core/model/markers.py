"""Git's conflict markers in a text, in its merge, diff3 and zdiff3 styles."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

OPENING = b"<<<<<<<"
_MARKER = re.compile(r"(<{7}|\|{7}|>{7})(?: [^\r\n]*)?[\r\n]*|(={7})[\r\n]*")
_ROW = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_NOT_A_TITLE = re.compile(r"\s|[-*+] |\d+[.)] |[#|>`]|<{7}")


class Hunk(NamedTuple):
    start: int  # the row of its first marker
    end: int  # the row after its last
    labels: tuple[str, str]
    ours: list[str]
    base: list[str] | None  # None in the merge style
    theirs: list[str]


def rows_of(text: str) -> list[str]:
    return _ROW.findall(text)


def _symbol(row: str) -> str:
    if not _MARKER.fullmatch(row):
        return ""
    return row[0]


def _label(row: str) -> str:
    return row[len(OPENING) :].strip()


def find(rows: Sequence[str], known: Collection[str] = ()) -> list[Hunk]:
    """The outermost hunks. What one of the `known` texts holds was written, not left by git."""
    found: list[Hunk] = []
    for start, inner, last in _brackets(rows):
        text = _plain(rows[start : last + 1])
        hunk = _hunk(rows, start, inner, last, known)
        if hunk and not any(text in other for other in known):
            found = [*(earlier for earlier in found if earlier.end <= start), hunk]
    return found


def _plain(rows: Sequence[str]) -> str:
    return "\n".join(row.rstrip("\r\n") for row in rows)


def _brackets(rows: Sequence[str]) -> Iterator[tuple[int, list[int], int]]:
    """The rows of each opening marker, of the markers at its own depth, and of its closing one."""
    opened: list[tuple[int, list[int]]] = []
    for number, row in enumerate(rows):
        symbol = _symbol(row)
        if symbol == "<":
            opened.append((number, []))
        elif symbol == ">" and opened:
            start, inner = opened.pop()
            yield start, inner, number
        elif symbol and opened:
            opened[-1][1].append(number)


def _hunk(
    rows: Sequence[str],
    start: int,
    inner: list[int],
    last: int,
    known: Collection[str],
) -> Hunk | None:
    def likeness_to_underline(number: int) -> tuple[bool, bool]:
        above = rows[number - 1]
        heading = _plain([above, rows[number]])
        is_known = bool(above.strip()) and any(heading in text for text in known)
        before = rows[number - 2]
        stands_alone = number - 2 <= start or not before.strip() or bool(_symbol(before))
        return is_known, stands_alone and not _NOT_A_TITLE.match(above)

    bar = next((number for number in inner if _symbol(rows[number]) == "|"), None)
    later = [number for number in inner if number > (bar or start)]
    dividers = [number for number in later if _symbol(rows[number]) == "="]
    if not dividers:
        return None
    divider = min(dividers, key=likeness_to_underline)
    return Hunk(
        start=start,
        end=last + 1,
        labels=(_label(rows[start]), _label(rows[last])),
        ours=list(rows[start + 1 : bar or divider]),
        base=list(rows[bar + 1 : divider]) if bar else None,
        theirs=list(rows[divider + 1 : last]),
    )


def outside_code(rows: Sequence[str], hunks: Sequence[Hunk]) -> list[Hunk]:
    """Those that do not begin inside a fenced block, as our side of the text reads."""
    ours: list[str] = []
    positions = []
    done = 0
    for hunk in hunks:
        ours += rows[done : hunk.start]
        positions.append(len(ours))
        ours += hunk.ours
        done = hunk.end
    from dossier_core.model import fences

    blocks = fences.read([*ours, *rows[done:]]).ends.items()
    placed = zip(hunks, positions, strict=True)
    return [hunk for hunk, at in placed if not any(first < at < end for first, end in blocks)]


def side(
    rows: Sequence[str],
    hunks: Sequence[Hunk],
    which: Literal["ours", "base", "theirs"],
) -> str:
    """The text with one side in place of each hunk."""
    kept: list[str] = []
    done = 0
    for hunk in hunks:
        kept += rows[done : hunk.start]
        kept += getattr(hunk, which) or ()
        done = hunk.end
    return "".join([*kept, *rows[done:]])


def shared(rows: Sequence[str], hunks: Sequence[Hunk], *, from_row: int) -> str:
    """The text outside the hunks, from a row of our side on."""
    ours: list[str] = []
    done = 0
    for hunk in hunks:
        ours += rows[done : hunk.start]
        ours += ["" for _ in hunk.ours]
        done = hunk.end
    return "".join([*ours, *rows[done:]][from_row:])
