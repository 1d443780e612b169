"""Works out what a redaction would change, and changes nothing.

A rewrite changes hashes: of versions, of artifacts, of early log lines, and the checksums that
meetings and readers keep. `renamed` gathers each with its successor, and the files that name one
are rewritten too.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.ids import revision_of
from dossier_core.model.notices import Notice
from dossier_core.model.references import FolderName
from dossier_core.service.redacting.formats import (
    Form,
    Rewriter,
    WouldBreak,
    decoded,
    have_same_body,
)
from dossier_core.service.redacting.matching import MARK, Redactor, Target
from dossier_core.service.redacting.naming import Names
from dossier_core.service.redacting.walking import Entry
from dossier_core.store import eventlog, files, layout, originals, packs, readers, rows
from dossier_core.store.artifact_file import id_of
from dossier_core.store.document import Document
from dossier_core.store.renamed import FILE as RENAMED_FILE
from dossier_core.store.renamed import successor

PENDING = f"{layout.LOCAL}/redaction.json"  # `renamed`, while a redaction is under way

_READERS = f"{layout.RUN}/readers"
_HASHES = re.compile(rb'rev_[0-9a-f]{32}|ev_[0-9a-f]{20}|(?<="sha256":")[0-9a-f]{64}')
_CHECKSUMS = re.compile(rb"(?<=[ :\[,])\d+(?=[,}\]])")
_LINES_NAMED = 20
_PACKED = (
    "is an original with the text packed inside, so all of it is removed. Sync cannot see into "
    "it: a remote keeps its copy, and each other machine needs this redaction too."
)

_Source = tuple[FolderName | None, str]  # a topic, and an artifact's id


class Change(NamedTuple):
    entry: Entry
    old: bytes
    new: bytes | None  # None removes the file
    name: str  # a version's is its new revision
    holds_text: bool  # and does not just name a hash that changes
    lines: tuple[int, ...] = ()


class Survey:
    def __init__(
        self,
        home: Path,
        targets: Sequence[Target],
        everything: Sequence[Entry],
        within: Collection[FolderName] | None = None,
    ) -> None:
        """`within` names the only topics to redact. What is personal then keeps the text."""
        self._within = within
        self.names = Names(home, targets, everything)
        for entry in filter(self._reaches, everything):
            try:
                self.names.consider(entry)
            except WouldBreak:
                raise self._refusal(entry) from None
        self.redactor = Redactor(targets, self.names.mentions)
        self.renamed: dict[str, str] = files.read_record(home / PENDING) or {}
        self.warnings: list[Notice] = []
        self._rewriter = Rewriter(self.redactor, self.renamed)

    def changes(self, entries: Iterable[Entry]) -> list[Change]:
        found = []
        naming_hashes = []
        documents = []
        sources = set()
        for entry in entries:
            if str(entry.relative) in (PENDING, RENAMED_FILE):
                continue
            if entry.topic and not self._reaches(entry):
                continue
            if entry.original_of:
                documents.append(entry)
                continue
            content = entry.content()
            form = entry.form(content)
            if form is Form.ARTIFACT:
                sources.add(_source_at(entry))
            change = self._change(entry, content, form)
            if change and (form is Form.RECORDS or "conflicts" in entry.relative.parts):
                naming_hashes.append(change)
            elif change and change.holds_text:
                found.append(change)
        for change in naming_hashes:
            self._note_early_ids(self._following_hashes(change))
        following = map(self._following_hashes, naming_hashes)
        # These go first: once a source is rewritten, nothing shows that its original must go.
        removals = list(self._originals_to_remove(documents, found, sources))
        return removals + found + [change for change in following if change.new != change.old]

    def _originals_to_remove(
        self, documents: Sequence[Entry], found: Sequence[Change], sources: Collection[_Source]
    ) -> Iterator[Change]:
        """A document cannot be rewritten, and may hold the text in a form that no search finds."""
        rewritten = {
            _source_at(change.entry)
            for change in found
            if change.entry.form(change.old) is Form.ARTIFACT
            and not have_same_body(change.old, change.new or b"")
        }
        for entry in documents:
            source = (entry.topic, entry.original_of)
            content = entry.content()
            if source in rewritten or self._is_in(content):
                self._warn(entry, "is an original that holds the text, so all of it is removed.")
            elif any(map(self._is_in, originals.parts_of(content))):
                self._warn(entry, _PACKED)
            else:
                if source not in sources:
                    self._warn(entry, "is an original without its source, and may hold the text.")
                continue
            yield Change(entry=entry, old=content, new=None, name=entry.path.name, holds_text=True)

    def _is_in(self, content: bytes) -> bool:
        if not self.redactor.may_be_in(content):
            return False
        return bool(self.redactor.spellings(decoded(content)))

    def _reaches(self, entry: Entry) -> bool:
        if self._within is None or entry.topic in self._within:
            return True
        return not entry.topic and entry.kind is layout.Kind.DERIVED

    def _refusal(self, entry: Entry) -> DossierError:
        return invalid(
            f"That text is part of the structure of {self.names.shown(entry.relative)}, such as "
            "a key, an id, a date or a name that Dossier needs. Give the secret alone."
        )

    def _warn(self, entry: Entry, problem: str) -> None:
        self.warnings.append(Notice("file_kept", f"{self.names.shown(entry.relative)} {problem}"))

    def _change(self, entry: Entry, old: bytes, form: Form) -> Change | None:
        try:
            new = self._rewritten(entry, old, form)
        except WouldBreak:
            raise self._refusal(entry) from None
        change = Change(entry=entry, old=old, new=new, name=entry.path.name, holds_text=new != old)
        if new == old:
            return change
        if entry.leads_elsewhere:
            self._warn(entry, "is a link to a file that holds the text. That file is left alone.")
            return None
        if _is_better_removed(entry, old):
            return change._replace(new=None)
        if form is Form.PACK:
            return change
        if form is Form.VERSION:
            self._note_checksums(entry, old, new)
        return change._replace(name=_version_name(change.name, old, new), lines=_lines(old, new))

    def _rewritten(self, entry: Entry, content: bytes, form: Form) -> bytes:
        if not self._reaches(entry):
            return content
        if form is not Form.PACK:
            return self._rewriter.rewritten(content, form)
        try:
            members = packs.members(entry.path)
        except FileNotFoundError:
            return content
        except packs.Damaged:
            if entry.is_temporary:
                return b""
            self._warn(entry, "is damaged, and may hold the text. Move it out of the store.")
            return content
        versions = {name: member for name, member in members.items() if name.endswith(".md")}
        redacted = {}
        for name, member in versions.items():
            new = self._rewriter.rewritten(member.content, Form.VERSION)
            redacted[_version_name(name, member.content, new)] = member._replace(content=new)
        if redacted == versions:
            return content
        return packs.compose(entry.path.name.removesuffix(".tar.xz"), redacted)

    def _note_checksums(self, entry: Entry, old: bytes, new: bytes) -> None:
        """So that an unread line stays unread, and a topic as it was at the last meeting."""
        with suppress(DossierError):
            slug = PurePosixPath(entry.topic or "").name
            before = Document(old, entry.path, slug)
            after = Document(new, entry.path, slug)
            for pair in zip(before.body.split("\n"), after.body.split("\n"), strict=False):
                if pair[0] != pair[1]:
                    for marks in zip(*map(readers.marks, pair), strict=False):
                        self._note(*marks)
            if entry.topic and entry.path.name == "dossier.md":
                sources = files.names_in(entry.path.with_name("artifacts"))
                renamed_sources = sorted(map(self.names.cleaned, sources))
                self._note(
                    rows.digest(before.fields, before.body, sources),
                    rows.digest(after.fields, after.body, renamed_sources),
                )

    def _note(self, old: object, new: object) -> None:
        if old != new:
            self.renamed[str(old)] = str(new)

    def _note_early_ids(self, change: Change) -> None:
        if change.new is None or change.new == change.old:
            return
        for old, new in zip(change.old.splitlines(), change.new.splitlines(), strict=False):
            if old != new:
                self._note(eventlog.early_id(old), eventlog.early_id(new))

    def _following_hashes(self, change: Change) -> Change:
        content = change.new
        if content is None or not self.renamed or change.entry.leads_elsewhere:
            return change
        path = change.entry.relative
        # An agent still knows the old revisions, so its reader's file keeps them.
        is_a_reader = path.is_relative_to(_READERS)
        if not is_a_reader:
            content = _HASHES.sub(self._successor, content)
        if is_a_reader or path.is_relative_to(layout.MEETINGS) or str(path) == "meetings.log":
            content = _CHECKSUMS.sub(self._successor, content)
        return change._replace(new=content)

    def _successor(self, match: re.Match[bytes]) -> bytes:
        return successor(self.renamed, match[0].decode()).encode()


def _source_at(entry: Entry) -> _Source:
    return entry.topic, id_of(entry.path.name)


def _is_better_removed(entry: Entry, content: bytes) -> bool:
    """A mark would be a token that anyone can guess, or would corrupt a cache."""
    if entry.is_temporary or str(entry.relative) == layout.ENDPOINT:
        return True
    return entry.kind is layout.Kind.DERIVED and b"\0" in content


def _version_name(name: str, old: bytes, new: bytes) -> str:
    """The Go tool's revisions are not hashes of the file, and stay."""
    if name == f"{revision_of(old)}.md":
        return f"{revision_of(new)}.md"
    return name


def _lines(old: bytes, new: bytes) -> tuple[int, ...]:
    as_before = set(old.split(b"\n"))
    found = []
    for number, line in enumerate(new.split(b"\n"), start=1):
        if line not in as_before and MARK in decoded(line).upper():
            found.append(number)
    return tuple(found[:_LINES_NAMED])
