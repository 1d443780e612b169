"""One version of a `dossier.md`: read as its writer meant it, and rewritten only where asked."""

from datetime import UTC, datetime
from pathlib import Path

from dossier_core.model import sections
from dossier_core.model.dates import parse_date, parse_stamp, stamp
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import LEVELS, QUADRANTS, STATUSES, Fields, Updates, shown
from dossier_core.model.ids import derived_id, revision_of
from dossier_core.model.proposal import State
from dossier_core.model.text import one_line
from dossier_core.store import frontmatter, go_format
from dossier_core.store.yamltext import Verbatim, YamlError, list_of, text_of

_OPTIONAL = ("lead", "due_date")
_MERGED_INTO = "merged_into"


class Document:
    def __init__(self, content: bytes, path: Path, slug: str, modified: float = 0) -> None:
        self.content = content
        self.path = path
        self.revision = revision_of(content)
        self._file = frontmatter.parse(frontmatter.decoded(content, path), path)
        self._values = self._file.yaml.values
        self.body = self._file.body
        self.repairs: dict[str, str] = {}  # what the next save writes down
        self.notes: list[str] = []  # what a person should know about the stored values
        self.id = self._text("id") or self._repair("id", derived_id("dos", slug))
        self.stored_slug = self._text("slug") or slug
        self.fields = self._read_fields(slug)
        for key in ("name", "lead", "next_action", "open_questions"):
            if lost := self._file.yaml.cut_short(key):
                self.notes.append(
                    f'"{lost}" in {key} is read as a comment; put the value in quotes to keep it'
                )
        self.modified = datetime.fromtimestamp(modified, UTC)
        created, updated, touched = (
            parse_stamp(self._text(k)) for k in ("created_at", "updated_at", "last_touched_at")
        )
        self.updated_at = updated or touched or created or self.modified
        self.created_at = created or self.updated_at
        self.last_touched_at = touched or self.updated_at
        target = self._text("token_target")
        self.token_target = int(target) if target.isdecimal() and len(target) < 12 else None

    def _text(self, key: str) -> str:
        return text_of(self._values.get(key))

    def _repair(self, key: str, value: str) -> str:
        found = f'"{self._text(key)}" is not valid' if self._text(key) else "is missing"
        self.repairs[key] = value
        self.notes.append(f'{key} {found} and reads as "{value}"')
        return value

    def _read_fields(self, slug: str) -> Fields:
        status = self._text("status").lower()
        status = go_format.STATUSES.get(status, status)
        importance, urgency = self._levels()
        questions = list_of(self._values.get("open_questions"))
        if self._questions_in_body:
            questions = tuple(sections.items(self.body, go_format.QUESTIONS_HEADING))
        return Fields(
            name=one_line(self._text("name"))
            or self._repair("name", sections.title(self.body) or slug),
            status=status if status in STATUSES else self._repair("status", "active"),
            lead=one_line(self._text("lead")),
            next_action=self._text("next_action"),
            open_questions=questions,
            importance=importance,
            urgency=urgency,
            due_date=self._due_date(),
        )

    @property
    def _questions_in_body(self) -> bool:
        if "open_questions" in self._values:
            return False
        return sections.find(self.body, go_format.QUESTIONS_HEADING) is not None

    def _levels(self) -> list[str]:
        word = self._text("priority").lower()
        implied = (
            QUADRANTS[go_format.PRIORITIES.index(word) + 1]
            if word in go_format.PRIORITIES
            else ("", "")
        )
        levels = {
            key: self._text(key).lower() or level
            for key, level in zip(("importance", "urgency"), implied, strict=True)
        }
        return [
            level if level in LEVELS else self._repair(key, "high") for key, level in levels.items()
        ]

    def _due_date(self) -> str:
        try:
            return parse_date(text).isoformat() if (text := self._text("due_date")) else ""
        except DossierError as error:
            self.notes.append(
                f"due_date on line {self._file.line_of('due_date')} is ignored: {error.message[:-1]}"
            )
            return ""

    @property
    def state(self) -> State:
        return State(fields=self.fields, body=self.body)

    @property
    def merged_into(self) -> str:
        """The id of the topic that this one was merged into. Format 2 had it only in next_action."""
        if self.fields.status != "archived":
            return ""
        return self._text(_MERGED_INTO) or self.fields.merged_into

    @property
    def body_start(self) -> tuple[int, int]:
        """The byte and the line of the file at which the body begins."""
        offset = len(self.content) - len(self._file.raw_body.encode())
        return offset, self.content.count(self._file.newline.encode(), 0, offset) + 1

    def line_with(self, text: str) -> int:
        """The line of the field that holds this text."""
        holders = (
            key
            for key in Fields._fields
            if text.strip("…") in one_line(shown(self.fields.value(key)))
        )
        return self._file.line_of(next(holders, "name"))

    def revised(
        self, updates: Updates, body: str | None, now: datetime | None, *, merged_into: str = ""
    ) -> "Document":
        """The next version, with pending repairs written down. Without `now` the timestamps stay."""
        changed = self.fields.changes_to(fields := self.fields.updated(updates))
        changes: dict[str, object] = {**self.repairs, **changed}
        changes |= {key: None for key in _OPTIONAL if changed.get(key) == ""}
        if (
            changed.keys() & {"importance", "urgency"}
            and self._text("priority").lower() in go_format.PRIORITIES
        ):
            changes |= {"importance": fields.importance, "urgency": fields.urgency}
            changes["priority"] = go_format.PRIORITIES[fields.priority - 1]
        if "open_questions" in changed and self._questions_in_body:
            del changes["open_questions"]
            listed = "\n".join(f"- {one_line(question)}" for question in fields.open_questions)
            edit = sections.SectionEdit(go_format.QUESTIONS_HEADING, listed, replace=True)
            body = sections.apply(self.body if body is None else body, [edit])
        survivor = (merged_into or self.merged_into) if fields.status == "archived" else ""
        if survivor != self._text(_MERGED_INTO):
            changes[_MERGED_INTO] = survivor or None
        if now:
            changes |= _touched(now)
        try:
            content = self._file.edited(changes, None if body == self.body else body)
        except YamlError as error:
            raise frontmatter.unreadable(self.path, error.line + 1, error.cause) from None
        return Document(content, self.path, self.stored_slug)


def _touched(now: datetime) -> dict[str, Verbatim]:
    return {
        "updated_at": Verbatim(stamp(now.replace(microsecond=0))),
        "last_touched_at": Verbatim(stamp(now)),
    }


def first_version(
    dossier_id: str, slug: str, fields: Fields, body: str, now: datetime, path: Path
) -> Document:
    times = _touched(now)
    values = {
        "id": dossier_id,
        "name": fields.name,
        "slug": slug,
        "created_at": times["updated_at"],
        **times,
    }
    values_of_fields = {
        key: value for key, value in fields._asdict().items() if value or key not in _OPTIONAL
    }
    return Document(frontmatter.compose(values | values_of_fields, body), path, slug)
