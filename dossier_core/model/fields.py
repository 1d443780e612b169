"""The fields of a dossier that people edit, and the rules for them."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple, TypeAlias

from dossier_core.model.dates import parse_date
from dossier_core.model.errors import invalid
from dossier_core.model.text import one_line

LIVE = ("active", "waiting", "blocked")
STATUSES = (*LIVE, "resolved", "archived")
LEVELS = ("high", "low")
QUADRANTS = {1: ("high", "high"), 2: ("high", "low"), 3: ("low", "high"), 4: ("low", "low")}
PRIORITY_NAMES = {1: "Do", 2: "Plan", 3: "Delegate", 4: "Delete"}
MERGED_INTO = (
    "Merged into "  # and the survivor's id: the next action of a topic that was merged away
)

Value: TypeAlias = str | tuple[str, ...]
Updates: TypeAlias = Mapping[str, Value]


class Fields(NamedTuple):
    name: str
    status: str = "active"
    lead: str = ""
    next_action: str = ""
    open_questions: tuple[str, ...] = ()
    importance: str = "low"
    urgency: str = "low"
    due_date: str = ""  # ISO

    @property
    def live(self) -> bool:
        return self.status in LIVE

    @property
    def priority(self) -> int:
        return 1 + 2 * (self.importance == "low") + (self.urgency == "low")

    @property
    def priority_label(self) -> str:
        return f"{self.priority} {PRIORITY_NAMES[self.priority]}"

    @property
    def due(self) -> date | None:
        return date.fromisoformat(self.due_date) if self.due_date else None

    @property
    def merged_into(self) -> str:
        merged = self.status == "archived" and self.next_action.startswith(f"{MERGED_INTO}dos_")
        return self.next_action.removeprefix(MERGED_INTO).split()[0] if merged else ""

    def overdue(self, today: date) -> bool:
        return self.live and "" < self.due_date < today.isoformat()

    def value(self, key: str) -> Value:
        value: Value = getattr(self, key)
        return value

    def updated(self, updates: Updates) -> "Fields":
        return Fields._make(updates.get(key, self.value(key)) for key in self._fields)

    def changes_to(self, other: "Fields") -> dict[str, Value]:
        return {
            key: other.value(key) for key in self._fields if other.value(key) != self.value(key)
        }


def shown(value: Value) -> str:
    return value if isinstance(value, str) else "; ".join(value)


def label(key: str) -> str:
    return key.replace("_", " ")


def describe(before: Fields, after: Fields) -> list[str]:
    """Each change in the audit log's form, `field "old"→"new"`."""
    return [
        f'{key} "{shown(before.value(key))}"→"{shown(new)}"'
        for key, new in before.changes_to(after).items()
    ]


def choice(what: str, text: str, valid: Sequence[str]) -> str:
    if (word := text.strip().lower()) not in valid:
        raise invalid(f'"{text}" is not a valid {what}. Use one of: {", ".join(valid)}.')
    return word


def checked(updates: Mapping[str, object], today: date) -> dict[str, Value]:
    """Input in its stored form. Anything invalid is refused."""
    return {key: _checked(key, value, today) for key, value in updates.items()}


def _checked(key: str, value: object, today: date) -> Value:
    if key not in Fields._fields:
        raise invalid(f'"{key}" is not a field that can be set. Use: {", ".join(Fields._fields)}.')
    value = "" if value is None else value
    if key == "open_questions":
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
            raise invalid("open_questions must be a list of texts.")
        return tuple(dict.fromkeys(item.strip() for item in items if item.strip()))
    if not isinstance(value, str):
        raise invalid(f"{key} must be text.")
    text = value.strip()
    match key:
        case "name" if not text or "\n" in text:
            raise invalid("A name is one line and cannot be empty.")
        case "lead":
            return one_line(text)
        case "status":
            return choice(key, text, STATUSES)
        case "importance" | "urgency":
            return choice(key, {"h": "high", "l": "low"}.get(text.lower(), text), LEVELS)
        case "due_date" if text:
            return parse_date(text, today).isoformat()
    return text
