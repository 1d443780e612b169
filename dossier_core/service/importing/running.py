"""An import: find the files, pair them with what was imported before, and take each in."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.importing import attachments, finding, origins, report
from dossier_core.service.importing.finding import Found, Kind
from dossier_core.service.importing.matching import Matcher
from dossier_core.service.importing.origins import Incoming, Origin
from dossier_core.service.importing.report import Imported
from dossier_core.service.importing.taking import Item, Taken, Taker
from dossier_core.store import inputs
from dossier_core.store.locks import locked

_WRITERS = 8


class ImportRequest(NamedTuple):
    paths: Sequence[Path]
    lead: str = ""  # of the topics that it makes
    exclude: Sequence[str] = ()
    dry_run: bool = False


Progress = Callable[[int, int], None]  # told how many files are done, and how many there are


def import_paths(
    ctx: Context, request: ImportRequest, progress: Progress = lambda _done, _total: None
) -> Result[list[Imported]]:
    """Answers a row for every file. One that fails does not stop the rest, and is raised last."""
    if request.dry_run:
        return _import(ctx, request, progress)
    with locked(ctx.store.run() / "import.lock"):  # two at once would each make every topic
        return _import(ctx, request, progress)


def _import(ctx: Context, request: ImportRequest, progress: Progress) -> Result[list[Imported]]:
    found = finding.find(request.paths, request.exclude, ctx.store.home)
    rows: dict[Path, Imported] = {}
    items = []
    for file in found:
        try:
            with explained():
                items.append(_read(file, request.exclude))
        except _PassedOverError as reason:
            rows[file.path] = _skipped(file.shown, str(reason))
        except DossierError as error:
            rows[file.path] = _refused(file, error)
    topics = ctx.store.catalog.snapshot().rows
    pairs = Matcher(origins.remembered(ctx, topics)).pair([item.incoming for item in items])
    linked = {path for item in items for path in item.linked.files}
    items = [item for item in items if item.found.path in pairs or item.found.path not in linked]

    taker = Taker(ctx, topics, lead=request.lead, dry_run=request.dry_run)
    warnings = report.Warnings()
    shown = {file.path: file.shown for file in found}
    as_attachments: dict[Path, Imported] = {}
    for done, (item, taken) in enumerate(_take_all(taker, items, pairs), start=1):
        progress(done, len(items))
        rows[item.found.path] = taken.data.row
        warnings.add(item.found.shown, taken.warnings)
        for row in taken.data.attachments:
            if row.outcome == report.ATTACHED or row.path not in as_attachments:
                as_attachments[row.path] = row._replace(path=shown.get(row.path, row.path))
    for path, row in as_attachments.items():
        if path not in pairs:
            rows[path] = row
    for path in (linked & shown.keys()) - rows.keys():
        rows[path] = _skipped(shown[path], "its note failed")
    in_order = [rows[path] for path in dict.fromkeys([*shown, *rows])]
    result = Result(in_order, [*warnings.grouped(), *taker.about_leads()])
    _require_no_failure(result, request)
    return result


def _take_all(
    taker: Taker, items: Sequence[Item], pairs: Mapping[Path, Origin]
) -> Iterator[tuple[Item, Result[Taken]]]:
    """Several new notes at a time, since most of a write is waiting for the disk.

    The rest go one by one: they may share a topic or a folder's name, or need a document's reader.
    """

    def take(item: Item) -> Result[Taken]:
        try:
            with explained():
                return taker.take(item, pairs.get(item.found.path))
        except DossierError as error:
            return Result(Taken(_refused(item.found, error)))

    at_once: dict[str, Item] = {}
    in_turn = []
    for item in items:
        is_new_note = item.found.kind is Kind.NOTE and item.found.path not in pairs
        slug = taker.slug_for(item) if is_new_note else ""
        if slug and slug not in at_once and not item.linked.files:
            at_once[slug] = item
        else:
            in_turn.append(item)
    pool = ThreadPoolExecutor(_WRITERS)
    try:
        yield from zip(at_once.values(), pool.map(take, at_once.values()), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)
    for item in in_turn:
        yield item, take(item)


class _PassedOverError(Exception):
    """With the reason."""


def _read(file: Found, exclude: Sequence[str]) -> Item:
    root = file.tree.root
    if file.shown == inputs.STDIN:  # it has no place by which to know it again, only its text
        text = inputs.read_text(file.shown)
        if not text.strip():
            raise invalid("Standard input is empty.")
        fingerprint = origins.text_fingerprint(text)
        return Item(file, Incoming(Path("/-", fingerprint, "-"), Path("/-"), fingerprint, text))
    if file.kind is Kind.DOCUMENT:
        if not file.path.exists():
            raise DossierError("not_found", f"There is no file {file.shown}.")
        return Item(file, Incoming(file.path, root, origins.file_fingerprint(file.path)))
    if file.is_given and file.kind is Kind.OTHER:
        raise invalid(f"There are no notes or documents in {file.shown}.")
    if file.kind is not Kind.NOTE:
        raise _PassedOverError(file.kind.value)
    text = inputs.read_text(file.shown)
    if not text.strip() and file.is_given:
        raise invalid(f"{file.shown} is empty.")
    if not text.strip():
        raise _PassedOverError("empty")
    incoming = Incoming(file.path, root, origins.text_fingerprint(text), text)
    return Item(file, incoming, attachments.linked_by(file, text, exclude))


def _skipped(path: Path, reason: str) -> Imported:
    return Imported(path, outcome=report.SKIPPED, message=report.Reason(reason))


def _refused(file: Found, error: DossierError) -> Imported:
    """A folder may hold a scan or a stray zip, and its import has still done what it could."""
    message = error.message
    if file.shown.name not in message:
        message = f"{file.shown}: {message}"
    is_stray = file.kind is Kind.DOCUMENT and not file.is_given
    if is_stray and error.code in ("binary_artifact_unsupported", "invalid_input"):
        return Imported(file.shown, outcome=report.SKIPPED, message=message)
    return Imported(file.shown, outcome=report.FAILED, message=message)


def _require_no_failure(result: Result[list[Imported]], request: ImportRequest) -> None:
    failures = [row.message for row in result.data if row.outcome == report.FAILED]
    if not failures:
        return
    summary = report.summary(result.data, dry_run=request.dry_run)
    warnings = [f"warning: {warning}" for warning in result.warnings]
    message = "\n".join([*failures, *summary.splitlines(), *warnings])
    raise DossierError("invalid_input", message, data=result.data)
