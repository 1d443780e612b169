"""Pages that fit one reply: of a list, of a source and of what was cut from an earlier reply."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from dossier_core.mcp.bound import REPLY, page_room
from dossier_core.mcp.cutting import characters_within, items_within, size, unit_of
from dossier_core.model import limits
from dossier_core.model.errors import invalid
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
from dossier_core.model.result import Json, Result, to_json
from dossier_core.service import sources
from dossier_core.service.context import Context

T = TypeVar("T")
_ROOM = page_room(REPLY)


def _fitting(items: Sequence[object], room: int) -> int:
    """At least one, so that paging always moves on; the guard cuts an item that is too long."""
    most = room // 2  # each takes at least a character and a comma
    candidates = [to_json(item) for item in items[:most]]
    return max(1, items_within(candidates, room))


def window(whole: Result[list[T]], offset: int) -> Result[list[T]]:
    """The items from `offset` that fit."""
    items = whole.data[offset:]
    shown = _fitting(items, _ROOM)
    if shown >= len(items):
        return whole._replace(data=items)
    left = len(items) - shown
    more = Notice("more", f"{left} more; pass offset {offset + shown} for the next ones.")
    return whole._replace(data=items[:shown], warnings=[more, *whole.warnings])


def limited(
    fetch: Callable[[int], Result[list[T]]],
    limit: int,
    characters: int,
) -> Result[list[T]]:
    """If `limit` items do not fit, ask again for fewer, so that `fetch` says what is left."""
    result = fetch(limit)
    shown = _fitting(result.data, page_room(characters))
    if shown < len(result.data):
        return fetch(shown)
    return result


def source_lines(ctx: Context, ref: Ref, artifact: str, lines: str) -> Result[sources.Excerpt]:
    """Whole lines, so that the citation is true. The guard cuts a single line that is too long."""
    budget = _ROOM
    while True:
        result = sources.read_source(
            ctx,
            ref,
            artifact,
            lines,
            budget=budget,
            longest_line=limits.BODY.size,
        )
        excerpt = result.data
        if excerpt.last_line <= excerpt.first_line or size(excerpt.content) <= _ROOM:
            return result
        budget = budget * 3 // 4  # escapes make the JSON longer than the bytes


def remainder(whole: str | list[Json], rest_id: str, offset: int) -> Result[Json]:
    unit = unit_of(whole)
    if offset >= len(whole):
        raise invalid(f"There is nothing at offset {offset}: this has {len(whole):,} {unit}.")
    if isinstance(whole, str):
        end = offset + characters_within(whole[offset:], _ROOM)
    else:
        end = offset + _fitting(whole[offset:], _ROOM)
    position = f"{unit} {offset + 1:,} to {end:,} of {len(whole):,}"
    warning = Notice("more", f"This is only a part: {position}.")
    if end == len(whole):
        return Result(whole[offset:end], [warning])
    way_on = f'To read on, call dossier_more with rest "{rest_id}" and offset {end}.'
    return Result(whole[offset:end], [warning], [way_on])
