"""Taking in one note or document: as a new topic, as a change to its topic, or not at all."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import people
from dossier_core.model.artifact import NewArtifact, format_of
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.fields import Fields
from dossier_core.model.ids import slugify
from dossier_core.model.leads import lead_key
from dossier_core.model.listing import Row
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.model.sections import SectionEdit
from dossier_core.model.text import fold, one_line
from dossier_core.service import material, saving
from dossier_core.service.checks import first_few
from dossier_core.service.commit import Edit, commit, staging
from dossier_core.service.context import Context
from dossier_core.service.founding import NewDossier, create
from dossier_core.service.importing import attachments, matching, note, origins, report, updating
from dossier_core.service.importing.attachments import Linked
from dossier_core.service.importing.finding import Found, Kind
from dossier_core.service.importing.note import Note
from dossier_core.service.importing.origins import Incoming, Origin, Snapshot
from dossier_core.service.importing.report import Imported
from dossier_core.service.importing.spellings import folder_tags
from dossier_core.service.screening import Screen
from dossier_core.store import inputs
from dossier_core.store.yamltext import dump

_LINKS_NAMED = 10


class Item(NamedTuple):
    found: Found
    incoming: Incoming
    linked: Linked = Linked(files=[], left_out=[])

    @property
    def folders(self) -> Sequence[str]:
        return self.found.tree.folders_of(self.found.path)


class Taken(NamedTuple):
    row: Imported
    attachments: Sequence[Imported] = ()


class _Attachments(NamedTuple):
    new: list[NewArtifact]
    rows: list[Imported]
    warnings: list[Notice]


class Taker:
    def __init__(self, ctx: Context, topics: Sequence[Row], *, lead: str, dry_run: bool) -> None:
        self._ctx = ctx
        self._lead = lead
        self._dry_run = dry_run
        self._by_name = {row.fields.name: row for row in topics}
        self._known_leads = sorted({row.fields.lead for row in topics} - {""})
        self._new_leads: set[str] = set()
        self._read: dict[Path, Note] = {}

    def take(self, item: Item, origin: Origin | None) -> Result[Taken]:
        if item.found.kind is Kind.DOCUMENT:
            return self._take_document(item, origin)
        linked = self._attachments(item, origin)
        if not origin:
            result = self._make(item, linked.new)
        elif _is_same(item, origin):
            result = self._attach(item, origin, linked.new)
        else:
            result = self._update(item, origin, linked.new)
        row = result.data
        rows = [each._replace(id=row.id, slug=row.slug) for each in linked.rows]
        warnings = list(result.warnings)
        if row.outcome != report.UNCHANGED:
            warnings += linked.warnings
        return Result(Taken(row, rows), warnings)

    def slug_for(self, item: Item) -> str:
        """That of a new note's topic, if no other has it. Empty if that cannot be told."""
        try:
            return slugify(self._new_note(item).state.fields.name)
        except DossierError:
            return ""

    def _new_note(self, item: Item) -> Note:
        path = item.found.path
        if path not in self._read:
            self._read[path] = self._note(item.incoming.text, path, item.folders)
        return self._read[path]

    def about_leads(self) -> list[Notice]:
        """Of the new names that are close to one that was in use before."""
        known: dict[str, tuple[str, ...]] = dict.fromkeys(self._known_leads, ())
        warnings = []
        for name in sorted(self._new_leads):
            close = people.similar(name, known)
            if close and lead_key(name) not in map(lead_key, known):
                message = f'"{name}" is a new name. Did you mean {" or ".join(close)}?'
                warnings.append(Notice("similar_name", message))
        return warnings

    def _note(self, text: str, path: Path, folders: Sequence[str]) -> Note:
        """Masked before it is parsed. The warning of that comes with the snapshot."""
        screen = Screen(self._ctx)
        folders = [screen.text(name) for name in folders]
        return note.read(
            screen.text(text), screen.text(path.name), folders, self._ctx.store.today()
        )

    def _make(self, item: Item, linked: Sequence[NewArtifact]) -> Result[Imported]:
        read = self._new_note(item)
        twin = self._twin(read)
        if twin and not linked:
            return Result(Imported(item.found.shown, twin.id, twin.slug, report.UNCHANGED))
        new = NewDossier(
            name=read.state.fields.name,
            body=read.state.body,
            fields=Fields(name="").changes_to(read.state.fields),
            artifacts=[_snapshot(item, item.folders, after=""), *linked],
            properties="".join(each.text for each in read.properties.values()),
        )
        return self._create(item, new).warn(*read.warnings)

    def _twin(self, read: Note) -> Row | None:
        """A topic that came some other way, and says all that the note does."""
        row = self._by_name.get(read.state.fields.name)
        if not row or not read.state.body.strip() or read.properties.keys() - {"imported_as"}:
            return None
        folder = self._ctx.store.folder(row.folder)
        if folder.read().state != read.state or origins.remembered(self._ctx, [row]):
            return None
        return row

    def _create(self, item: Item, new: NewDossier) -> Result[Imported]:
        fields = dict(new.fields)
        if self._lead:
            fields["lead"] = self._lead
        if fields.get("lead"):
            self._new_leads.add(str(fields["lead"]))
        if self._dry_run:
            return Result(Imported(item.found.shown), _warnings_of(new.artifacts))
        created = create(self._ctx, new._replace(fields=fields, checks_lead=False))
        saved = created.data
        return Result(Imported(item.found.shown, saved.id, saved.slug), created.warnings)

    def _attach(
        self, item: Item, origin: Origin, linked: Sequence[NewArtifact]
    ) -> Result[Imported]:
        """The note is as it was, though a file that it links may not be."""
        if not linked:
            return Result(_row(item, origin, report.UNCHANGED))
        row = _row(item, origin, report.CHANGED)
        if self._dry_run:
            return Result(row, _warnings_of(linked))
        edit = Edit(message=f"Imported attachments of {item.found.path.name}")
        with staging(self._ctx, origin.folder, origin.dossier_id, linked) as pending:
            done = commit(self._ctx, origin.folder, lambda _: edit, pending)
        return Result(row, done.result.warnings)

    def _update(
        self, item: Item, origin: Origin, linked: Sequence[NewArtifact]
    ) -> Result[Imported]:
        base = matching.base_for(origin, item.incoming)
        folders = _folders_now(item, base)
        was = self._note(base.text(), base.path, base.folders)
        if base.first_state:
            was = Note(base.first_state, properties={})
        now = self._note(item.incoming.text, item.found.path, folders)
        name = Screen(self._ctx).text(item.found.path.name)
        change = updating.Change(file_name=name, was=was, now=now)
        if self._dry_run:
            result = Result(change.disputed(origin.folder.read()))
        else:
            artifacts = [_snapshot(item, folders, after=origin.id), *linked]
            result = updating.apply(self._ctx, origin, change, artifacts)
        row = _row(item, origin, report.CHANGED)
        if result.data:
            message = f"the file and the topic both changed {', '.join(result.data)}."
            row = row._replace(outcome=report.DISPUTED, message=message)
        return Result(row, [*now.warnings, *result.warnings])

    def _attachments(self, item: Item, origin: Origin | None) -> _Attachments:
        held = set()
        if origin and item.linked.files:
            artifacts, _unreadable = origin.folder.archive.all()
            held = {artifact.provenance.get("fingerprint") for artifact in artifacts}
        found = _Attachments(new=[], rows=[], warnings=[])
        left_out = list(item.linked.left_out)
        for path in item.linked.files:
            try:
                with explained():
                    file = Incoming(path, item.incoming.root, origins.file_fingerprint(path))
                    if file.fingerprint in held:
                        found.rows.append(Imported(path, outcome=report.UNCHANGED))
                        continue
                    artifact = attachments.artifact_of(path)
            except DossierError as error:
                found.rows.append(Imported(path, outcome=report.SKIPPED, message=error.message))
                continue
            held.add(file.fingerprint)
            found.new.append(_marked(artifact, file, origins.ATTACHMENT))
            found.rows.append(Imported(path, outcome=report.ATTACHED))
        if left_out:
            message = f"Linked, but left out: {first_few(left_out, _LINKS_NAMED)}."
            found.warnings.append(Notice("left_out", message))
        return found

    def _take_document(self, item: Item, origin: Origin | None) -> Result[Taken]:
        """Its topic is a place for notes on it, which cites it."""
        if origin and matching.is_unchanged(origin, item.incoming):
            return Result(Taken(_row(item, origin, report.UNCHANGED)))
        path = item.found.path
        artifact = material.file_artifact(path, path.name)._replace(ref="document")
        after = origin.id if origin else ""
        artifact = _marked(artifact, item.incoming, origins.DOCUMENT, item.folders, after)
        line = f"- {one_line(path.name)}, imported {self._ctx.store.today()} [src:@document]\n"
        if origin:
            result = self._add_version(item, origin, artifact, line)
            return Result(Taken(result.data), result.warnings)
        name = one_line(path.name if path.is_dir() else path.stem) or path.name
        tags = [Screen(self._ctx).text(folder) for folder in folder_tags(item.folders)]
        new = NewDossier(
            name=name,
            body=f"# {name}\n\n## Sources\n{line}",
            artifacts=[artifact],
            properties=dump({"tags": tags or None}),
        )
        result = self._create(item, new)
        return Result(Taken(result.data), result.warnings)

    def _add_version(
        self, item: Item, origin: Origin, artifact: NewArtifact, line: str
    ) -> Result[Imported]:
        row = _row(item, origin, report.CHANGED)
        if self._dry_run:
            return Result(row, artifact.warnings)
        request = saving.SaveRequest(sections=[SectionEdit("Sources", line)], artifacts=[artifact])
        return Result(row, saving.save(self._ctx, origin.folder.name, request).warnings)


def _row(item: Item, origin: Origin, outcome: str) -> Imported:
    return Imported(item.found.shown, origin.dossier_id, origin.folder.slug, outcome)


def _warnings_of(artifacts: Sequence[NewArtifact]) -> list[Notice]:
    return [warning for artifact in artifacts for warning in artifact.warnings]


def _is_same(item: Item, origin: Origin) -> bool:
    """A new name is a change too: it may be the title, and links find the topic by it."""
    names = {fold(snapshot.path.name) for snapshot in origin.snapshots}
    return fold(item.found.path.name) in names and matching.is_unchanged(origin, item.incoming)


def _folders_now(item: Item, base: Snapshot) -> Sequence[str]:
    """Importing a file by itself, or from a folder higher up, changes no tags."""
    is_filed_elsewhere = base.path.parent.name != item.found.path.parent.name
    if base.first_state or (is_filed_elsewhere and item.folders):
        return item.folders
    return base.folders


def _snapshot(item: Item, folders: Sequence[str], after: str) -> NewArtifact:
    name = item.found.path.name
    if item.found.shown == inputs.STDIN:
        name = "standard input"
    artifact = NewArtifact(
        title=name, content=item.incoming.text, type="file_snapshot", content_format=format_of(name)
    )
    return _marked(artifact, item.incoming, origins.NOTE, folders, after)


def _marked(
    artifact: NewArtifact, file: Incoming, role: str, folders: Sequence[str] = (), after: str = ""
) -> NewArtifact:
    """It is stored even if its text is there already, since its provenance is the record."""
    return artifact._replace(provenance=origins.provenance(file, role, folders, after), once=False)
