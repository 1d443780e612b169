"""The asks in a body, and changes to one of them that leave every other line as it is."""

import hashlib
import re
from base64 import b32encode
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

from dossier_core.model import leads, sections
from dossier_core.model.ask import CLOSED, DONE, DROPPED, OPEN, PROMISED, RAISED, UNRAISED
from dossier_core.model.ask import Ask as Ask
from dossier_core.model.ask_line import Checkbox, checkbox
from dossier_core.model.ask_typing import Understood as Understood
from dossier_core.model.ask_typing import understand as understand
from dossier_core.model.dates import parse_date
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.text import fold, lines, name_key

HEADING = "Asks"
MENTION = re.compile(r"(?<![\w/`\\@.])@\w+(?:[.'’-]\w+)*(?![\w/@])")
_ANY_BOX = re.compile(r"\[[ \xa0xX/-]\]\s")
_CLOSED_BY_MARK = {"x": DONE, "X": DONE, "-": DROPPED}
_MARKS = {DONE: "x", DROPPED: "-"}
_YES = ("yes", "y", "true")
_NO = ("", "no", "n", "false", "not yet", "none", "-")
_ID_BYTES = 5
_HALF_A_YEAR = timedelta(days=182)


def checkboxes(body: str) -> Iterator[tuple[int, Checkbox]]:
    """Each outside fenced code, with its line, counted from 0."""
    if not _ANY_BOX.search(body):
        return
    rows = lines(body)
    for number, (row, is_code) in enumerate(zip(rows, sections.fenced(rows), strict=True)):
        box = checkbox(row)
        if box and not is_code:
            yield number, box


def asks_in(body: str, *, home: str, near: date | None = None) -> tuple[Ask, ...]:
    """`home` is the topic's id or the person's name. A date with no year is put close to `near`."""
    found = []
    repeats: Counter[str] = Counter()
    for number, box in checkboxes(body):
        ask = _read(box, near)
        if not ask:
            continue
        words = fold(ask.text)
        found.append(ask._replace(id=_id(home, words, repeats[words]), line=number))
        repeats[words] += 1
    return tuple(found)


def _id(home: str, words: str, repeat: int) -> str:
    seed = f"{home}\n{words}\n{repeat}".encode(errors="replace")
    return b32encode(hashlib.sha256(seed).digest()[:_ID_BYTES]).decode().lower()


def _read(box: Checkbox, near: date | None) -> Ask | None:
    details = box.details()
    text = box.words
    giver = details.get("from", "")
    taker = details.get("to", "")
    mention = MENTION.search(text)
    if mention and not giver:
        giver = mention[0]
        details.setdefault("raised", "yes")
        if mention.start() == 0:
            text = text[mention.end() :].lstrip(" :,")
    if not text or not (giver or taker):
        return None
    days, unread = _days(details, near)
    state = _state(box.mark, details)
    if state not in CLOSED:
        days.pop("closed", None)  # unticked by hand
    return Ask(
        id="",
        text=text,
        giver=giver,
        taker=taker,
        state=state,
        due=days.get("due", ""),
        raised=days.get("raised", ""),
        promised=days.get("promised", ""),
        closed=days.get("closed", ""),
        unread=unread,
    )


def _has(details: dict[str, str], key: str) -> bool:
    return details.get(key, "").lower() not in _NO


def _state(mark: str, details: dict[str, str]) -> str:
    if mark in _CLOSED_BY_MARK:
        return _CLOSED_BY_MARK[mark]
    if _has(details, "promised"):
        return PROMISED
    if _has(details, "raised"):
        return RAISED
    return UNRAISED


def _days(details: dict[str, str], near: date | None) -> tuple[dict[str, str], tuple[str, ...]]:
    """The dates by key, and what is wrong with those that cannot be read."""
    days = {}
    unread = []
    for key in ("raised", "due", "promised", "closed"):
        if not _has(details, key) or details[key].lower() in _YES:
            continue
        try:
            day = _day(details[key], near)
        except DossierError as error:
            unread.append(f"{key}: {error.message}")
            continue
        days[key] = day.isoformat()
        if key == "raised":
            near = day
    return days, tuple(unread)


def _day(typed: str, near: date | None) -> date:
    """Never "friday" or "+3d", which in a file would mean another day each week."""
    if near:
        with suppress(DossierError, OverflowError):
            earliest = near - _HALF_A_YEAR
            day = parse_date(typed, earliest)
            names_a_month = bool(re.search(r"\d", typed)) and day == parse_date(typed, day)
            if names_a_month:
                return day
    return parse_date(typed)


def _box_at(body: str, line: int) -> Checkbox:
    box = dict(checkboxes(body)).get(line)
    if not box:
        raise invalid("There is no checkbox on that line.")
    return box


def with_line(body: str, line: int, text: str) -> str:
    rows = lines(body)
    rows[line] = text
    return "".join(rows)


def toggled(body: str, line: int) -> str:
    """With the checkbox on this line, counted from 0, ticked, or cleared if it was closed."""
    box = _box_at(body, line)
    mark = " " if box.mark in _CLOSED_BY_MARK else "x"
    return with_line(body, line, box._replace(mark=mark).line)


def with_state(body: str, line: int, state: str, *, today: date, promised: str = "") -> str:
    """With the ask on this line in `state`, or reopened by `OPEN`.

    Raising it again is chasing it: the wait starts anew, and an earlier promise lapses.
    """
    box = _box_at(body, line)
    details = box.details()
    day = today.isoformat()
    if state in CLOSED:
        if _state(box.mark, details) == state:
            return body
        box = box.with_details({"closed": ""}).with_details({"closed": day})
        return with_line(body, line, box._replace(mark=_MARKS[state]).line)
    changes = {"closed": ""}
    if state == RAISED:
        changes |= {"raised": day, "promised": ""}
    elif state == UNRAISED:
        is_short_form = not details.get("from")
        changes |= {"raised": "no" if is_short_form else "", "promised": ""}
    elif state != OPEN:
        if not _has(details, "raised"):
            changes["raised"] = day
        changes["promised"] = promised
    if box.mark in _CLOSED_BY_MARK:
        box = box._replace(mark=" ")
    return with_line(body, line, box.with_details(changes).line)


def appended(body: str, line: str) -> str:
    """With a new line under `## Asks`."""
    return sections.apply(body, [sections.SectionEdit(HEADING, line)])


def renamed(
    body: str, old: str, new: str, *, mentions: Sequence[str] = (), others: Sequence[str] = ()
) -> str:
    """With `new` wherever an ask names `old`, or a part of it that would no longer be understood.

    A part that also fits one of the `others` stays. A caller that knows which spellings to replace
    gives them as `mentions`, and then no other part is.
    """
    spellings = {name_key(old), *map(spelt_out, mentions)}

    def means_old(typed: str) -> bool:
        key = spelt_out(typed.strip("[]"))
        if key in spellings or name_key(typed) in spellings:
            return True
        if mentions:
            return False
        rivals = [name for name in others if name_key(name) != name_key(old)]
        return bool(key) and leads.near(key, [old, new, *rivals]) == [old]

    rows = lines(body)
    for number, box in checkboxes(body):
        ask = _read(box, near=None)
        if not ask:
            continue
        is_short_form = bool(ask.giver) and not box.details().get("from")
        giver = ask.giver
        with_surname = f"{giver} {ask.text.split()[0].rstrip(':,')}"
        if is_short_form and spelt_out(with_surname) in map(name_key, [old, *others]):
            giver = with_surname
        if means_old(giver):
            if is_short_form:
                box = _in_long_form(box, giver)
            box = box.with_details({"from": new})
        if means_old(ask.taker):
            box = box.with_details({"to": new})
        rows[number] = box.line
    return "".join(rows)


def spelt_out(name: str) -> str:
    """The key of a name, with `@maya.chen` read as "maya chen"."""
    if name.startswith("@"):
        name = re.sub(r"[._]", " ", name[1:])
    return name_key(name)


def _in_long_form(box: Checkbox, mention: str) -> Checkbox:
    """With the same words and state."""
    leading_mention = rf"^(\s*){re.escape(mention)}[\s:,]*"
    box = box._replace(content=re.sub(leading_mention, r"\1", box.content))
    if "raised" in box.details():
        return box
    return box.with_details({"from": mention, "raised": "yes"})
