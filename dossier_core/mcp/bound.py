"""The guard that every reply passes: one that is too long is cut, and says how to get the rest."""

import logging
from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple, cast

from dossier_core.mcp import remainders
from dossier_core.mcp.calls import Reply
from dossier_core.mcp.cutting import Cut, Cutter, encoded, fits, size, unit_of
from dossier_core.model.errors import DossierError
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result, envelope
from dossier_core.store.root import Store

log = logging.getLogger(__name__)

REPLY = 40_000
RAISED_REPLY = 150_000  # for a caller that has raised `limit`
FAILURE = 9_500  # Claude Code cuts a failure near 10,000 characters
_BESIDE_A_STATE = 20_000  # with the longest page, within the 200,000 that a client may be held to
_NOTES = ("warnings", "warning_codes", "next_actions")
_NOT_KEPT = Notice("incomplete", "The rest could not be kept, so dossier_more may not have it.")
_SPARE = 100  # room for that warning and its code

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
    if fits(whole, bound.characters):
        return Reply(encoded(whole), failed)
    reply, cuts = _fitted(whole, bound)
    try:
        for cut in cuts:
            remainders.keep(store, cut.whole)
    except OSError as error:  # the call itself may have written, and must not be reported as failed
        log.warning("What was cut from a reply could not be kept: %s", error)
        _add_warning(reply, _NOT_KEPT)
    return Reply(encoded(reply), failed)


def _add_warning(reply: _Envelope, warning: Notice) -> None:
    reply["warnings"] = [*reply["warnings"], warning]
    reply["warning_codes"] = [*reply["warning_codes"], warning.code]


def _page_holder(reply: _Envelope, bound: Bound) -> _Envelope:
    """The object in the reply that has the tool's own page. Empty if there is no page."""
    if not bound.page_at:
        return {}
    holder = reply["data"]
    for key in bound.page_at[:-1]:
        holder = holder[key]
    return holder or {}


def _fitted(whole: _Envelope, bound: Bound) -> tuple[_Envelope, list[Cut]]:
    """The tool's own page is served first, and everything else shares what it leaves."""
    holder = _page_holder(whole, bound)
    if not holder:
        return _within(whole, bound.characters)
    page_key = bound.page_at[-1]
    page = holder[page_key]
    holder[page_key] = ""
    page_cutter = Cutter()
    if bound.page_characters:
        path = ".".join(["data", *bound.page_at])
        page = page_cutter.fit(page, bound.page_characters, path)
    room = max(bound.characters - size(page), _BESIDE_A_STATE)
    reply, cuts = _within(whole, room, earlier_cuts=page_cutter.cuts)
    _page_holder(reply, bound)[page_key] = page
    return reply, cuts


def _within(
    whole: _Envelope,
    characters: int,
    earlier_cuts: Sequence[Cut] = (),
) -> tuple[_Envelope, list[Cut]]:
    """Telling of the cuts takes room too, so the content gets less until both fit."""
    room = characters
    while room:
        cutter = Cutter()
        reply = _cut(whole, room, cutter)
        cuts = [*earlier_cuts, *cutter.cuts]
        for cut in cuts:
            _add_warning(reply, _warning(cut))
            reply["next_actions"] = [*reply["next_actions"], _way_on(cut)]
        if size(reply) <= characters - _SPARE:
            return reply, cuts
        room = room * 9 // 10
    raise DossierError("too_large", "The call was carried out, but its reply is too large to give.")


def _cut(whole: _Envelope, room: int, cutter: Cutter) -> _Envelope:
    if fits(whole, room):
        return deepcopy(whole)
    notes = _cut_notes(whole, room // 8, cutter)
    content = {key: value for key, value in whole.items() if key not in _NOTES}
    fitted_content = cast(_Envelope, cutter.fit(content, room - size(notes), path=""))
    return fitted_content | notes


def _cut_notes(whole: _Envelope, room_each: int, cutter: Cutter) -> _Envelope:
    """The codes are cut where the warnings are, so that each stays beside its warning."""
    warnings = cast(list[str], cutter.fit(whole["warnings"], room_each, "warnings"))
    return {
        "warnings": warnings,
        "warning_codes": cutter.first(whole["warning_codes"], len(warnings), "warning_codes"),
        "next_actions": cutter.fit(whole["next_actions"], room_each, "next_actions"),
    }


def _warning(cut: Cut) -> Notice:
    return Notice(
        "cut",
        f"{cut.path} is cut to {cut.shown:,} of {len(cut.whole):,} {unit_of(cut.whole)}. "
        "Do not save it or act on it as if it were whole.",
    )


def _way_on(cut: Cut) -> str:
    arguments = f'rest "{remainders.id_of(cut.whole)}" and offset {cut.shown}'
    return f"For the rest of {cut.path}, call dossier_more with {arguments}."
