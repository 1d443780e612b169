"""The fields of a dossier that people edit, and the rules for them."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple, TypeAlias

from dossier_core.model.dates import typed_date
from dossier_core.model.errors import invalid
from dossier_core.model.text import one_line

LIVE = ("active", "waiting", "blocked")
STATUSES = (*LIVE, "resolved", "archived")
LEVELS = ("high", "low")
QUADRANTS = {1: ("high", "high"), 2: ("high", "low"), 3: ("low", "high"), 4: ("low", "low")}
PRIORITY_NAMES = {1: "Do", 2: "Plan", 3: "Delegate", 4: "Delete"}
DEFAULT_PRIORITY = 4
UNTRIAGED_LABEL = "new"  # in place of a priority that nobody has chosen
_SHORT_LEVELS = {"h": "high", "l": "low"}
# With the survivor's id, the next action of a topic that was merged away.
MERGED_INTO = "Merged into "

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
        """The quadrant, from 1 (important and urgent) to 4 (neither)."""
        priority = 1
        if self.importance == "low":
            priority += 2
        if self.urgency == "low":
            priority += 1
        return priority

    @property
    def priority_label(self) -> str:
        return f"{self.priority} {PRIORITY_NAMES[self.priority]}"

    @property
    def due(self) -> date | None:
        if not self.due_date:
            return None
        return date.fromisoformat(self.due_date)

    @property
    def merged_into(self) -> str:
        """As the next action has it. `Row` and `Document` also know once that has been edited."""
        if self.status != "archived" or not self.next_action.startswith(f"{MERGED_INTO}dos_"):
            return ""
        return self.next_action.removeprefix(MERGED_INTO).split()[0]

    def overdue(self, today: date) -> bool:
        return self.live and bool(self.due_date) and self.due_date < today.isoformat()

    def value(self, key: str) -> Value:
        value: Value = getattr(self, key)
        return value

    def updated(self, updates: Updates) -> "Fields":
        values: dict[str, Any] = {key: updates.get(key, self.value(key)) for key in self._fields}
        return Fields(**values)

    def changes_to(self, other: "Fields") -> dict[str, Value]:
        return {
            key: other.value(key) for key in self._fields if other.value(key) != self.value(key)
        }


def chooses_default_priority(given: Updates, fields: Fields) -> bool:
    """Whether `given`, which results in `fields`, asks for the priority that new topics have."""
    names_a_level = "importance" in given or "urgency" in given
    return names_a_level and fields.priority == DEFAULT_PRIORITY


def shown(value: Value) -> str:
    if isinstance(value, str):
        return value
    return "; ".join(value)


def label(key: str) -> str:
    return key.replace("_", " ")


def describe(before: Fields, after: Fields) -> list[str]:
    """Each change in the audit log's form, `field "old"→"new"`."""
    return [
        f'{key} "{shown(before.value(key))}"→"{shown(new)}"'
        for key, new in before.changes_to(after).items()
    ]


def choice(what: str, text: str, valid: Sequence[str]) -> str:
    """The one of `valid` that was typed, in any case."""
    word = text.strip().lower()
    if word not in valid:
        raise invalid(f'"{text}" is not a valid {what}. Use one of: {", ".join(valid)}.')
    return word


def checked(updates: Mapping[str, object], today: date) -> dict[str, Value]:
    """Input in its stored form. Anything invalid is refused."""
    return {key: _checked(key, value, today) for key, value in updates.items()}


def _checked(key: str, value: object, today: date) -> Value:
    if key not in Fields._fields:
        raise invalid(f'"{key}" is not a field that can be set. Use: {", ".join(Fields._fields)}.')
    if value is None:
        value = ""
    if key == "open_questions":
        return _checked_questions(value)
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
            return choice(key, _SHORT_LEVELS.get(text.lower(), text), LEVELS)
        case "due_date" if text:
            return typed_date(text, today).isoformat()
    return text


def _checked_questions(value: object) -> tuple[str, ...]:
    if isinstance(value, str):
        value = [value]
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        raise invalid("open_questions must be a list of texts.")
    return tuple(dict.fromkeys(item.strip() for item in value if item.strip()))
