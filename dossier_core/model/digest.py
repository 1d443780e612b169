"""A week on one page, for someone who has no Dossier."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from dossier_core.model import outline, sections
from dossier_core.model.blocks import Kind
from dossier_core.model.dates import in_full
from dossier_core.model.fields import Fields
from dossier_core.model.text import clip, count, escaped
from dossier_core.model.today import bare, joined, shares, trouble, when

MOST_LINES = 80
_LINES_AROUND_A_SECTION = 4  # its heading, a blank line on either side, and what it left out
_LINES_AROUND_THE_PAGE = 5  # the title and the period, and a closing remark
_LONGEST = 200  # characters of one piece of the user's text
_SOON = 7  # days
_NOT_STATEMENTS = (Kind.HEADING, Kind.CODE, Kind.TABLE_HEAD)
_DATED = re.compile(r"\[(\d{4}-\d\d-\d\d)\]:? *")


class Point(NamedTuple):
    subject: str  # a topic's name, or a person's
    text: str  # Markdown
    topic: str = ""  # its slug


class Part(NamedTuple):
    points: Sequence[Point]
    left_out: int = 0


class Digest(NamedTuple):
    since: date
    until: date
    finished: Part
    decided: Part
    at_risk: Part
    needed: Part
    unread: int  # topics that changed, and were not looked into
    markdown: str = ""


def quoted(text: str) -> str:
    """A field's text, as Markdown shows it unchanged."""
    return escaped(clip(bare(text), _LONGEST))


def new_decisions(before: str | None, after: str, since: date) -> list[str]:
    """The latest first. One that is dated earlier was only written down in the period.

    Where the earlier text is unknown, only a date shows that a decision is new.
    """
    known = set(_decisions(before or ""))
    fresh = []
    for text in _decisions(after):
        dated = _DATED.match(text)
        if text in known or (dated and dated[1] < since.isoformat()):
            continue
        if dated:
            fresh.append(clip(text[dated.end() :], _LONGEST))
        elif before is not None:
            fresh.append(clip(text, _LONGEST))
    return fresh[::-1]


def _decisions(body: str) -> list[str]:
    found = []
    for section in sections.split(body):
        if section.name != "decisions":
            continue
        for _subheadings, entry in outline.parse(section.content).walk():
            if entry.kind not in _NOT_STATEMENTS and not sections.is_blank(entry.text):
                found.append(bare(sections.unbulleted(entry.text)))
    return found


def risk(fields: Fields, today: date) -> str:
    """Why a topic may not be done in time, or nothing."""
    if not fields.live:
        return ""
    reason = trouble(fields, today)
    if reason or fields.status != "waiting" or not fields.due:
        return reason
    if (fields.due - today).days > _SOON:
        return ""
    return f"{when('due', fields.due_date, today)} and still waiting"


def risk_text(fields: Fields, reason: str) -> str:
    next_step = fields.next_action and f"next: {quoted(fields.next_action)}"
    return joined(reason, quoted(fields.lead), next_step)


def room_for(lengths: Sequence[int]) -> list[int]:
    """How many points each section may show, for the page to stay within `MOST_LINES`."""
    sections_shown = sum(1 for length in lengths if length)
    room = MOST_LINES - _LINES_AROUND_THE_PAGE - sections_shown * _LINES_AROUND_A_SECTION
    return shares(lengths, room)


def to_markdown(digest: Digest) -> str:
    rows = ["# Update", "", f"{in_full(digest.since)} to {in_full(digest.until)}."]
    parts = {
        "Finished": digest.finished,
        "Decided": digest.decided,
        "At risk": digest.at_risk,
        "Needed from others": digest.needed,
    }
    for heading, part in parts.items():
        if part.points:
            rows += ["", f"## {heading}", "", *map(_row, part.points)]
        if part.left_out:
            rows.append(f"- …and {part.left_out:,} more, left out for room.")
    if digest.unread:
        topics = count(digest.unread, "more changed topic")
        rows += ["", f"Left out: anything finished or decided in {topics}."]
    elif not any(part.points for part in parts.values()):
        rows += ["", "Nothing was finished or decided, and nothing is at risk or needed."]
    return "\n".join(rows) + "\n"


def _row(point: Point) -> str:
    return f"- **{quoted(point.subject)}**: {point.text}"
