"""One version of a `dossier.md`: read as its writer meant it, and rewritten only where asked."""

from datetime import UTC, datetime
from pathlib import Path

from dossier_core.model import tags
from dossier_core.model.aliases import NO_ALIAS_CHANGE, AliasChange
from dossier_core.model.dates import parse_date, parse_stamp, stamp
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import LEVELS, QUADRANTS, STATUSES, Fields, Updates, shown
from dossier_core.model.ids import derived_id, revision_of
from dossier_core.model.proposal import State
from dossier_core.model.tags import TagChange
from dossier_core.model.text import one_line
from dossier_core.store import frontmatter, go_format
from dossier_core.store.yamltext import Verbatim, YamlError, YamlText, list_of, text_of

_OPTIONAL = ("lead", "due_date")
_FREE_TEXT = ("name", "lead", "next_action", "open_questions")
_MERGED_INTO = "merged_into"
_PRIVATE = "private"
TAGS = "tags"
_ALIASES = "aliases"
_ALIAS = "alias"  # Obsidian's older spelling
# Tells the default priority, chosen, from the same values on a topic that nobody has looked at.
PRIORITY_CHOSEN = "priority_chosen"
_NO = ("", "false", "no", "off", "0")
_MOST_DIGITS = 11  # of a token target


def means_private(stored: str) -> bool:
    """Anything but a plain no is a yes, so that a mistyped mark publishes nothing."""
    return stored.strip().lower() not in _NO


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
        self._note_values_cut_short()
        self.modified = datetime.fromtimestamp(modified, UTC)
        created = parse_stamp(self._text("created_at"))
        updated = parse_stamp(self._text("updated_at"))
        touched = parse_stamp(self._text("last_touched_at"))
        self.updated_at = updated or touched or created or self.modified
        self.created_at = created or self.updated_at
        self.last_touched_at = touched or self.updated_at
        self.token_target = self._token_target()
        self.private = means_private(self._text(_PRIVATE))

    def _text(self, key: str) -> str:
        return text_of(self._values.get(key))

    def _repair(self, key: str, value: str) -> str:
        """Read a missing or invalid key as `value`, which this answers."""
        self.repairs[key] = value
        stored = self._text(key)
        if stored:
            self.notes.append(f'{key} "{stored}" is not valid and reads as "{value}"')
        else:
            self.notes.append(f'{key} is missing and reads as "{value}"')
        return value

    def _note_values_cut_short(self) -> None:
        for key in _FREE_TEXT:
            lost = self._file.yaml.cut_short(key)
            if lost:
                self.notes.append(
                    f'"{lost}" in {key} is read as a comment; put the value in quotes to keep it'
                )

    def _read_fields(self, slug: str) -> Fields:
        implied_importance, implied_urgency = self._implied_levels()
        importance = self._level("importance", implied_importance)
        urgency = self._level("urgency", implied_urgency)
        return Fields(
            name=self._name(slug),
            status=self._status(),
            lead=one_line(self._text("lead")),
            next_action=self._text("next_action"),
            open_questions=self._questions(),
            importance=importance,
            urgency=urgency,
            due_date=self._due_date(),
        )

    def _name(self, slug: str) -> str:
        name = one_line(self._text("name"))
        if name:
            return name
        from dossier_core.model import sections

        return self._repair("name", sections.title(self.body) or slug)

    def _status(self) -> str:
        stored = self._text("status").lower()
        status = go_format.STATUSES.get(stored, stored)
        if status in STATUSES:
            return status
        return self._repair("status", "active")

    def _questions(self) -> tuple[str, ...]:
        if self._questions_in_body:
            from dossier_core.model import sections

            return tuple(sections.items(self.body, go_format.QUESTIONS_HEADING))
        return list_of(self._values.get("open_questions"))

    @property
    def _questions_in_body(self) -> bool:
        if "open_questions" in self._values:
            return False
        from dossier_core.model import sections

        return sections.find(self.body, go_format.QUESTIONS_HEADING) is not None

    def _go_priority(self) -> int | None:
        """From 1 to 4, if the file has the Go tool's `priority`."""
        word = self._text("priority").lower()
        if word in go_format.PRIORITIES:
            return go_format.PRIORITIES.index(word) + 1
        return None

    def _implied_levels(self) -> tuple[str, str]:
        """The importance and urgency that the Go tool's `priority` stands for."""
        priority = self._go_priority()
        if priority is None:
            return "", ""
        return QUADRANTS[priority]

    def _level(self, key: str, implied: str) -> str:
        level = self._text(key).lower() or implied
        if level in LEVELS:
            return level
        return self._repair(key, "high")

    def _due_date(self) -> str:
        stored = self._text("due_date")
        if not stored:
            return ""
        try:
            return parse_date(stored).isoformat()
        except DossierError as error:
            line = self._file.line_of("due_date")
            cause = error.message.removesuffix(".")
            self.notes.append(f"due_date on line {line} is ignored: {cause}")
            return ""

    def _token_target(self) -> int | None:
        stored = self._text("token_target")
        if stored.isdecimal() and len(stored) <= _MOST_DIGITS:
            return int(stored)
        return None

    @property
    def header(self) -> YamlText:
        return self._file.yaml

    def with_header(self, header: YamlText) -> "Document":
        content = self._file._replace(yaml=header).edited({}, body=None)
        return Document(content, self.path, self.stored_slug)

    @property
    def tags(self) -> tuple[str, ...]:
        stored = self._values.get(TAGS)
        if isinstance(stored, str):
            return tags.split(stored)
        return tags.each_once(list_of(stored))

    @property
    def aliases(self) -> tuple[str, ...]:
        return (*list_of(self._values.get(_ALIASES)), *list_of(self._values.get(_ALIAS)))

    @property
    def marks_priority_chosen(self) -> bool:
        is_marked = self._text(PRIORITY_CHOSEN).lower() not in _NO
        return is_marked or self._go_priority() is not None

    def header_with(
        self,
        tag_change: TagChange,
        priority_chosen: bool | None = None,
        alias_change: AliasChange = NO_ALIAS_CHANGE,
    ) -> YamlText:
        """The frontmatter with these changes. None leaves the mark as it is."""
        changes: dict[str, object] = {}
        wanted = tag_change.applied_to(self.tags)
        if wanted != self.tags:
            changes[TAGS] = wanted or None
        aliases = alias_change.applied_to(self.aliases)
        if aliases != self.aliases:
            changes |= {_ALIASES: aliases or None, _ALIAS: None}
        if priority_chosen not in (None, self.marks_priority_chosen):
            changes[PRIORITY_CHOSEN] = Verbatim("true") if priority_chosen else None
        if not changes:
            return self.header
        try:
            return self.header.edited(changes)
        except YamlError as error:
            raise frontmatter.unreadable(self.path, error.line + 1, error.cause) from None

    @property
    def state(self) -> State:
        return State(fields=self.fields, body=self.body)

    @property
    def merged_into(self) -> str:
        """The id of the topic that it was merged into. Format 2 had that only in next_action."""
        if self.fields.status != "archived":
            return ""
        return self._text(_MERGED_INTO) or self.fields.merged_into

    @property
    def body_start(self) -> tuple[int, int]:
        """The byte and the line of the file at which the body begins."""
        offset = len(self.content) - len(self._file.raw_body.encode())
        lines_above = self.content.count(self._file.newline.encode(), 0, offset)
        return offset, lines_above + 1

    def line_with(self, text: str) -> int:
        """The line of the field that holds this text."""
        wanted = text.strip("…")
        for key in Fields._fields:
            if wanted in one_line(shown(self.fields.value(key))):
                return self._file.line_of(key)
        return self._file.line_of("name")

    def revised(
        self,
        updates: Updates,
        body: str | None,
        now: datetime | None,
        *,
        merged_into: str = "",
        private: bool | None = None,
    ) -> "Document":
        """The next version, with pending repairs written down.

        Without `body` the text stays, without `now` the timestamps do, and without `private` the
        mark does.
        """
        if body is None:
            body = self.body
        fields = self.fields.updated(updates)
        changes = self._header_changes(fields)
        if "open_questions" in changes and self._questions_in_body:
            del changes["open_questions"]
            body = _with_questions(body, fields.open_questions)
        survivor = ""
        if fields.status == "archived":
            survivor = merged_into or self.merged_into
        if survivor != self._text(_MERGED_INTO):
            changes[_MERGED_INTO] = survivor or None
        if private not in (None, self.private):
            changes[_PRIVATE] = Verbatim("true") if private else None
        if now:
            changes |= _touched(now)
        # An unchanged body keeps its bytes, even where its line ends are mixed.
        new_body = None if body == self.body else body
        try:
            content = self._file.edited(changes, new_body)
        except YamlError as error:
            raise frontmatter.unreadable(self.path, error.line + 1, error.cause) from None
        return Document(content, self.path, self.stored_slug)

    def _header_changes(self, fields: Fields) -> dict[str, object]:
        """The keys to set so that the file reads as these fields. None removes a key."""
        changed = self.fields.changes_to(fields)
        changes: dict[str, object] = {**self.repairs, **changed}
        for key in _OPTIONAL:
            if changed.get(key) == "":
                changes[key] = None
        is_reprioritised = "importance" in changed or "urgency" in changed
        if is_reprioritised and self._go_priority():
            changes["importance"] = fields.importance
            changes["urgency"] = fields.urgency
            changes["priority"] = go_format.PRIORITIES[fields.priority - 1]
        return changes


def _with_questions(body: str, questions: tuple[str, ...]) -> str:
    listed = "\n".join(f"- {one_line(question)}" for question in questions)
    from dossier_core.model import sections

    edit = sections.SectionEdit(go_format.QUESTIONS_HEADING, listed, replace=True)
    return sections.apply(body, [edit])


def _touched(now: datetime) -> dict[str, Verbatim]:
    return {
        "updated_at": Verbatim(stamp(now.replace(microsecond=0))),
        "last_touched_at": Verbatim(stamp(now)),
    }


def first_version(
    dossier_id: str, slug: str, fields: Fields, body: str, now: datetime, path: Path
) -> Document:
    times = _touched(now)
    values: dict[str, object] = {
        "id": dossier_id,
        "name": fields.name,
        "slug": slug,
        "created_at": times["updated_at"],
        **times,
    }
    for key, value in fields._asdict().items():
        if value or key not in _OPTIONAL:
            values[key] = value
    return Document(frontmatter.compose(values, body), path, slug)
