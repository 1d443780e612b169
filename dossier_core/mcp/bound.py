"""The guard that every reply passes: one that is too long is cut, and says how to get the rest."""

import logging
from copy import deepcopy
from typing import Any, NamedTuple, cast

from dossier_core.mcp import remainders
from dossier_core.mcp.calls import Reply
from dossier_core.mcp.cutting import Cut, Cutter, encoded, size
from dossier_core.model.errors import DossierError
from dossier_core.model.result import Result, envelope
from dossier_core.store.root import Store

log = logging.getLogger(__name__)

REPLY = 40_000
RAISED_REPLY = 150_000  # for a caller that has raised `limit`
FAILURE = 9_500  # Claude Code cuts a failure near 10,000 characters
_BESIDE_A_STATE = 20_000  # with the longest page, within the 200,000 that a client may be held to
_NOTES = ("warnings", "next_actions")

_Envelope = dict[str, Any]


class Bound(NamedTuple):
    characters: int = REPLY
    page_at: tuple[str, ...] = ()  # the keys in `data` of a text that the tool has paged itself
    page_characters: int | None = None  # None for a state, which is never cut


def page_room(characters: int) -> int:
    """What a tool's own page may take, so that the guard has no need to cut it again."""
    return characters * 7 // 10


def bounded_reply(store: Store, outcome: Result[Any] | DossierError, bound: Bound) -> Reply:
    failed = isinstance(outcome, DossierError)
    if failed:
        bound = Bound(characters=FAILURE)
    whole = cast(_Envelope, envelope(outcome))
    if size(whole) <= bound.characters:
        return Reply(encoded(whole), failed)
    reply, cuts = _fitted(whole, bound)
    try:
        for cut in cuts:
            remainders.keep(store, cut.whole)
    except OSError as error:  # the call itself may have written, and must not be reported as failed
        log.warning("What was cut from a reply could not be kept: %s", error)
        reply["warnings"].append("The rest could not be kept, so dossier_more may not have it.")
    return Reply(encoded(reply), failed)


def _page_holder(reply: _Envelope, bound: Bound) -> _Envelope | None:
    if not bound.page_at:
        return None
    holder = reply["data"]
    for key in bound.page_at[:-1]:
        holder = holder[key]
    return cast(_Envelope | None, holder)


def _fitted(whole: _Envelope, bound: Bound) -> tuple[_Envelope, list[Cut]]:
    """The tool's own page is served first, and everything else shares what it leaves."""
    holder = _page_holder(whole, bound)
    if not holder:
        return _within(whole, bound.characters)
    cutter = Cutter()
    key = bound.page_at[-1]
    page, holder[key] = holder[key], ""
    if bound.page_characters:
        page = cutter.fit(page, bound.page_characters, ".".join(["data", *bound.page_at]))
    room = max(bound.characters - size(page), _BESIDE_A_STATE)
    reply, cuts = _within(whole, room, made=tuple(cutter.cuts))
    cast(_Envelope, _page_holder(reply, bound))[key] = page
    return reply, cuts


def _within(
    whole: _Envelope,
    characters: int,
    made: tuple[Cut, ...] = (),
) -> tuple[_Envelope, list[Cut]]:
    """Telling of the cuts takes room too, so the content gets less until both fit."""
    spare = 100  # for the warning that the rest could not be kept
    room = characters
    while room:
        cutter = Cutter()
        reply = _cut(whole, room, cutter)
        cuts = [*made, *cutter.cuts]
        reply["warnings"] = [*reply["warnings"], *map(_warning, cuts)]
        reply["next_actions"] = [*reply["next_actions"], *map(_way_on, cuts)]
        if size(reply) <= characters - spare:
            return reply, cuts
        room = room * 9 // 10
    raise DossierError("too_large", "The call was carried out, but its reply is too large to give.")


def _cut(whole: _Envelope, room: int, cutter: Cutter) -> _Envelope:
    if size(whole) <= room:
        return deepcopy(whole)
    notes = {key: cutter.fit(whole[key], room // 8, key) for key in _NOTES}
    content = {key: value for key, value in whole.items() if key not in _NOTES}
    return cast(_Envelope, cutter.fit(content, room - size(notes), "")) | notes


def _warning(cut: Cut) -> str:
    unit = "characters" if isinstance(cut.whole, str) else "items"
    return (
        f"{cut.path} is cut to {cut.shown:,} of {len(cut.whole):,} {unit}. "
        "Do not save it or act on it as if it were whole."
    )


def _way_on(cut: Cut) -> str:
    arguments = f'rest "{remainders.id_of(cut.whole)}" and offset {cut.shown}'
    return f"For the rest of {cut.path}, call dossier_more with {arguments}."
