"""What other tools and people call a topic's fields, and their values."""

import re
from collections.abc import Sequence
from datetime import date

from dossier_core.model.dates import parse_date
from dossier_core.model.errors import invalid
from dossier_core.model.fields import QUADRANTS, Updates, checked
from dossier_core.model.text import fold, one_line
from dossier_core.store.yamltext import Node, list_of, text_of

# In each, an earlier spelling is taken before a later one.
KEYS = {
    "name": ("title", "name"),
    "status": ("status", "state", "stage", "done", "completed", "archived"),
    "lead": (
        "lead",
        "owner",
        "owners",
        "assignee",
        "assignees",
        "assignedto",
        "assigned",
        "assign",
        "dri",
        "responsible",
    ),
    "due_date": ("duedate", "due", "deadline", "dueby", "dueon", "datedue", "targetdate"),
    "importance": ("importance",),
    "urgency": ("urgency",),
    "priority": ("priority", "prio"),
    "next_action": ("nextaction", "nextactions", "nextstep", "nextsteps"),
    "open_questions": ("openquestions", "openquestion"),
}
TAGS = ("tags", "tag", "labels", "label", "keywords")
ALIASES = ("aliases", "alias")
# Keys that give a status by being ticked.
FLAGS = {"done": "resolved", "completed": "resolved", "archived": "archived"}

_STATUSES = {
    "active": "active todo open new inprogress progress doing wip started ongoing current next "
    "backlog draft planned planning notstarted ready idea proposed review inreview now reopened "
    "inbox triage testing ontrack atrisk",
    "waiting": "waiting waitingfor waitingon onhold hold paused pending deferred delegated later "
    "someday somedaymaybe postponed parked snoozed",
    "blocked": "blocked stuck stalled impeded",
    "resolved": "resolved done complete completed closed finished fixed shipped released "
    "published merged delivered",
    "archived": "archived archive cancelled canceled dropped abandoned wontdo wontfix rejected "
    "obsolete duplicate superseded deprecated declined inactive",
}
_PRIORITIES = {
    1: "1 p0 p1 0 max highest urgent critical blocker veryhigh asap do",
    2: "2 p2 high h hi a important major plan",
    3: "3 p3 medium med m mid b normal moderate delegate",
    4: "4 p4 5 p5 low l lo c lowest verylow minor trivial none nopriority delete",
}
_STATUS_OF = {word: status for status, words in _STATUSES.items() for word in words.split()}
_PRIORITY_OF = {word: number for number, words in _PRIORITIES.items() for word in words.split()}
_NOBODY = ("", "none", "unassigned", "nobody", "tbd", "na")
_WIKILINK = re.compile(r"\[\[(?:[^\[\]|]*[|/])?([^\[\]]*)\]\]")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +(?=.*\d{4})", re.I)
_NOTION_ID = re.compile(r"(?<=\S) [0-9a-f]{32}$")
_TIME = re.compile(r",? (?:at )?\d\d?:\d\d.*")


def squeezed(text: str) -> str:
    """Only its letters and digits, so that `Due-Date`, `due_date` and `dueDate` are one."""
    return "".join(filter(str.isalnum, fold(text)))


def unlinked(text: str) -> str:
    return _WIKILINK.sub(r"\1", text)


def is_ticked(value: Node) -> bool:
    text = text_of(value)
    return text.lower() in ("true", "yes", "x") or bool(re.match(r"\d{4}-\d\d-\d\d", text))


def people(value: Node) -> list[str]:
    if isinstance(value, list):
        return [name for each in value for name in people(each)]
    if isinstance(value, dict) and "name" in value:
        return people(value["name"])
    text = unlinked(text_of(value))
    parts = re.split(r"[,;]| (?=@)", text)
    names = [one_line(part).removeprefix("@") for part in parts]
    return [name for name in names if squeezed(name) not in _NOBODY]


def tags(value: Node) -> list[str]:
    parts = re.split(r",| (?=#)", unlinked(text_of(value)))
    return [one_line(part).lstrip("#") for part in parts if part.strip("# ")]


def aliases(value: Node) -> Sequence[str]:
    if isinstance(value, str):
        return list_of(list(value.split(",")))
    return list_of(value)


def folder_tags(folders: Sequence[str]) -> list[str]:
    """Without the id that Notion's export puts after each name."""
    return [_NOTION_ID.sub("", folder) for folder in folders]


def read(field: str, value: Node, today: date) -> Updates:
    """The fields that a value sets. Raises a `DossierError` if it is not understood."""
    text = unlinked(text_of(value))
    match field:
        case "name":
            return {"name": one_line(text)}
        case "status":
            return {"status": _status(text)}
        case "lead":
            return {"lead": next(iter(people(value)), "")}
        case "due_date":
            _, _, end_of_range = text.rpartition("→")
            day = _TIME.sub("", _WEEKDAY.sub("", end_of_range.lstrip("@📅 ")))
            return {"due_date": parse_date(day, today).isoformat()}
        case "priority":
            importance, urgency = QUADRANTS[_priority(text)]
            return {"importance": importance, "urgency": urgency}
        case "open_questions":
            return checked({field: list_of(value)}, today)
    return checked({field: text_of(value)}, today)


def _status(text: str) -> str:
    without_rank = squeezed(text).lstrip("0123456789")
    status = _STATUS_OF.get(without_rank)
    if not status:
        raise invalid(f'"{text}" is not a known status, so the topic is active.')
    return status


def _priority(text: str) -> int:
    """Such as "High", "high priority" and "P1 - Urgent"."""
    for spelling in (text, *text.split()):
        number = _PRIORITY_OF.get(squeezed(spelling))
        if number:
            return number
    raise invalid(f'"{text}" is not a known priority.')
