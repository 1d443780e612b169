"""Making a JSON value fit a size, and saying exactly what was left out."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.model.result import Json

CUT_MARK = "\n[CUT: this text is incomplete]"
_LONGEST_FIELD_NAMES = 1000  # an object with more is a user's own map, whose entries may be dropped
_SAMPLED = 400  # items of a list, which mostly show that it is too long


class Cut(NamedTuple):
    """A text or a list of which only the start is shown."""

    path: str
    whole: str | list[Json]
    shown: int  # characters or items


def encoded(value: Json) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="replace").decode()


def size(value: Json) -> int:
    """As Claude Code measures it: the JSON, in UTF-16 units."""
    return len(encoded(value).encode("utf-16-le")) // 2


def fits(value: Json, room: int) -> bool:
    """`size(value) <= room`, without encoding the whole of a list that is far too long."""
    parts = list(value.values()) if isinstance(value, dict) else [value]
    for part in parts:
        if isinstance(part, list) and len(part) > _SAMPLED and size(part[:_SAMPLED]) > room:
            return False
    return size(value) <= room


def unit_of(whole: str | list[Json]) -> str:
    """What the length of a text or a list, and an offset into it, are counted in."""
    if isinstance(whole, str):
        return "characters"
    return "items"


def items_within(items: Sequence[Json], room: int) -> int:
    """How many of the first items fit whole."""
    if fits(list(items), room):
        return len(items)
    used = 1  # the opening bracket; each item is followed by a comma or the closing one
    for number, item in enumerate(items):
        used += size(item) + 1
        if used > room:
            return number
    return len(items)


def characters_within(text: str, room: int) -> int:
    """How much of a text's start fits, ending at a line's end if one is near."""
    room = max(room, 0)
    end = min(len(text), room)
    while end and size(text[:end]) > room:
        end = end * room // size(text[:end])
    if end == len(text):
        return end
    line_end = text.rfind("\n", end // 2, end)
    if line_end == -1:
        return end
    return line_end + 1


class Cutter:
    """Fits values, and collects the cuts that it made."""

    def __init__(self) -> None:
        self.cuts: list[Cut] = []

    def fit(self, value: Json, room: int, path: str) -> Json:
        """A record keeps all its fields, so it may still pass a very small room."""
        if not value or fits(value, room):
            return value
        if isinstance(value, str):
            return self._text(value, room, path)
        if isinstance(value, list):
            return self._list(value, room, path)
        if not isinstance(value, dict):
            return value
        if size(list(value)) > _LONGEST_FIELD_NAMES:
            return self._map(value, room, path)
        return self._record(value, room, path)

    def first(self, items: list[Json], shown: int, path: str) -> list[Json]:
        """The first items of a list, whatever their size."""
        if shown < len(items):
            self.cuts.append(Cut(path=path, whole=items, shown=shown))
        return items[:shown]

    def _text(self, text: str, room: int, path: str) -> str:
        if len(text) <= len(CUT_MARK):
            return text
        shown = characters_within(text, room - size(CUT_MARK))
        self.cuts.append(Cut(path=path, whole=text, shown=shown))
        return text[:shown] + CUT_MARK

    def _list(self, items: list[Json], room: int, path: str) -> list[Json]:
        shown = items_within(items, room)
        if shown:
            return self.first(items, shown, path)
        start_of_first = self.fit(items[0], room - size([]), f"{path}[0]")
        if len(items) > 1:
            self.cuts.append(Cut(path=path, whole=items, shown=1))
        return [start_of_first]

    def _map(self, entries: dict[str, Json], room: int, path: str) -> dict[str, Json]:
        pairs: list[Json] = [[key, value] for key, value in entries.items()]
        shown = items_within(pairs, room)
        self.cuts.append(Cut(path=path, whole=pairs, shown=shown))
        return {key: entries[key] for key in list(entries)[:shown]}

    def _record(self, record: dict[str, Json], room: int, path: str) -> dict[str, Json]:
        """Short fields stay whole, and the long ones share the room that those leave."""
        left = room - size(dict.fromkeys(record, 0))
        shortest_first = sorted(record, key=lambda key: size(record[key]))
        fitted = {}
        for done, key in enumerate(shortest_first):
            share = left // (len(record) - done)
            field_path = f"{path}.{key}".removeprefix(".")
            fitted[key] = self.fit(record[key], share, field_path)
            left -= size(fitted[key])
        return {key: fitted[key] for key in record}
