"""Checks the store for what is broken, doubtful or left over."""

import shlex
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from dossier_core.model import claims
from dossier_core.model.artifact import Artifact
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.listing import Row
from dossier_core.model.text import count
from dossier_core.search.meaning import installing
from dossier_core.service.checks import dead_citations, first_few, held_back_warnings
from dossier_core.service.commit import heal
from dossier_core.service.context import Context
from dossier_core.service.history import recovery_advice
from dossier_core.service.importing import origins
from dossier_core.service.merging import INTENT
from dossier_core.service.redacting.finding import Stored, stored_secrets
from dossier_core.service.redacting.naming import Names
from dossier_core.service.redacting.surveying import PENDING
from dossier_core.store import files, git, layout, unmerged
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.sync import ledger, remotes

_CITATIONS_NAMED = 10
_FILES_NAMED = 3
_LINES_NAMED = 5
_TEMPORARY = f"{files.TEMP_PREFIX}*"
_LEFTOVER_AGE = 120  # seconds; a younger temporary file may belong to a write in progress


class Finding(NamedTuple):
    severity: Literal["error", "warning", "fixed"]
    check: str
    subject: str
    message: str
    advice: str


_Fix = Callable[[], object]


class _Fault(NamedTuple):
    finding: Finding
    fix: _Fix | None = None  # only where one is safe


def _error(check: str, subject: str, message: str, *, advice: str) -> _Fault:
    finding = Finding(
        severity="error", check=check, subject=subject, message=message, advice=advice
    )
    return _Fault(finding)


def _warning(
    check: str, subject: str, message: str, *, advice: str, fix: _Fix | None = None
) -> _Fault:
    finding = Finding(
        severity="warning", check=check, subject=subject, message=message, advice=advice
    )
    return _Fault(finding, fix)


def examine(ctx: Context, *, fix: bool = False) -> list[Finding]:
    findings = []
    for fault in _store_faults(ctx):
        if fix and fault.fix:
            findings.append(_after_fixing(fault.finding, fault.fix))
        else:
            findings.append(fault.finding)
    return findings


def _after_fixing(finding: Finding, fix: _Fix) -> Finding:
    try:
        with explained():
            fix()
    except DossierError as error:
        return finding._replace(advice=f"The fix failed: {error.message}")
    return finding._replace(severity="fixed", advice="")


def _store_faults(ctx: Context) -> Iterator[_Fault]:
    snapshot = ctx.store.catalog.snapshot()
    for broken in snapshot.unreadable:
        advice = _advice_for_unreadable(ctx, ctx.store.folder(broken.folder))
        yield _error("unreadable", broken.folder, broken.message, advice=advice)
    for dossier_id, rows in snapshot.copies.items():
        folders = ", ".join(row.folder for row in rows)
        advice = "Move the copy out of the store, or delete its `id:` line so that it gets its own."
        yield _error("duplicate_id", folders, f"share {dossier_id}", advice=advice)
    yield from _git_faults(ctx.store.home)
    yield from _sync_faults(ctx.store.home)
    yield from _secret_faults(ctx)
    yield from _meaning_faults()
    yield from _leftovers("store", ctx.store.home.glob(_TEMPORARY))
    for row in snapshot.rows:
        try:
            with explained():
                yield from _dossier_faults(ctx, row, ctx.store.folder(row.folder))
        except DossierError as error:
            advice = "Check the folder's permissions."
            yield _error("unreadable", row.slug, error.message, advice=advice)


def _advice_for_unreadable(ctx: Context, folder: Folder) -> str:
    try:
        folder.read()
    except DossierError as error:
        if error.details.get("reason") == "git_markers":
            return "Edit the file: keep what you want of both sides, and remove git's marker lines."
    except OSError:
        pass
    return recovery_advice(ctx, folder)


def _git_faults(home: Path) -> Iterator[_Fault]:
    if not git.in_repository(home):
        return
    if not git.ignores_what_is_local(home):
        message = ".gitignore lacks Dossier's lines, so git may take in the endpoint's token"
        advice = "`dossier doctor --fix` adds them."
        fix = partial(git.write_ignore_file, home)
        yield _warning("gitignore", "store", message, advice=advice, fix=fix)
    local = [path for path in git.tracked(home) if _is_local(path)]
    if layout.ENDPOINT in local:
        local.remove(layout.ENDPOINT)
        untrack = shlex.join(["git", "-C", str(home), "rm", "--cached", layout.ENDPOINT])
        advice = (
            f"Run `{untrack}`. Earlier commits still hold the token: "
            "for a new one, close the app, delete the file and run `dossier init`."
        )
        yield _error("tracked_token", "store", "git tracks the endpoint's token", advice=advice)
    if local:
        named = ", ".join(local[:_FILES_NAMED])
        message = f"git tracks {count(len(local), 'local file')}: {named}"
        command = "git ls-files -ciz --exclude-standard | xargs -0 git rm --cached"
        yield _warning("tracked_local", "store", message, advice=f"Run `{command}` in {home}.")


def _secret_faults(ctx: Context) -> Iterator[_Fault]:
    if (ctx.store.home / PENDING).exists():
        message = "a redaction was interrupted"
        advice = "Run `dossier redact` again, as you did then."
        yield _warning("interrupted_redaction", "store", message, advice=advice)
    by_topic: dict[str, list[Stored]] = {}
    for stored in stored_secrets(ctx.store):
        by_topic.setdefault(stored.entry.topic or "store", []).append(stored)
    for topic, secrets in by_topic.items():
        targets = list({stored.target for stored in secrets})
        names = Names(ctx.store.home, targets)
        kinds = ", ".join(sorted({stored.kind for stored in secrets}))
        paths = sorted({names.shown(stored.entry.relative) for stored in secrets})
        message = f"{count(len(targets), 'secret')} ({kinds}) in {first_few(paths, _FILES_NAMED)}"
        advice = "`dossier redact --found` shows every place, and asks before removing them."
        yield _warning("stored_secret", names.cleaned(topic), message, advice=advice)


def _sync_faults(home: Path) -> Iterator[_Fault]:
    try:
        connected = remotes.all(home)
    except DossierError as error:
        yield _error("sync", "store", error.message, advice="No topic is harmed.")
        return
    for remote in connected:
        outcome = ledger.last_outcome(home, remote.name)
        for message in filter(None, (outcome.failure, *outcome.troubles)):
            yield _warning("sync", remote.name, message, advice="`dossier sync` tries again.")


def _meaning_faults() -> Iterator[_Fault]:
    if not any(file.path.exists() for file in installing.FILES):
        return
    subject = "search by meaning"
    if not installing.has_extra():
        message = "the model is there, but the extra `meaning` is not installed"
        yield _warning("meaning", subject, message, advice=installing.EXTRA_ADVICE)
    for file in installing.FILES:
        if not file.is_intact():
            message = f"{file.path} is missing or damaged"
            yield _warning("meaning", subject, message, advice="Run `dossier init --meaning`.")


def _is_local(path: str) -> bool:
    kind = layout.kind_of(path)
    return kind is not None and not kind.travels


def _leftovers(subject: str, temporary: Iterable[Path]) -> Iterator[_Fault]:
    old = [path for path in temporary if time.time() - path.lstat().st_mtime > _LEFTOVER_AGE]
    if old:
        message = f"{count(len(old), 'temporary file')} from an interrupted write"
        advice = "`dossier doctor --fix` removes them."
        yield _warning(
            "temporary_files", subject, message, advice=advice, fix=partial(_remove, old)
        )


def _remove(paths: Sequence[Path]) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def _dossier_faults(ctx: Context, row: Row, folder: Folder) -> Iterator[_Fault]:
    version = folder.read()
    artifacts, unreadable_artifacts = folder.archive.all()
    _conflicts, unreadable_conflicts = folder.conflicts.all()
    for problem in (*unreadable_artifacts, *unreadable_conflicts):
        advice = "Mend the file or move it out of the store."
        yield _error("unreadable", row.slug, problem, advice=advice)
    dead = dead_citations(folder, version.body)
    if dead:
        advice = "Correct the citation, or link the source."
        yield _error("dead_citation", row.slug, first_few(dead, _CITATIONS_NAMED), advice=advice)
    for held_back in held_back_warnings(folder, version.body):
        advice = "If you need it, ask them to share it with --transcripts or to send it."
        yield _warning("held_back", row.slug, held_back, advice=advice)
    yield from _stored_value_faults(ctx, row, folder, version)
    yield from _missing_origins(row, artifacts)
    yield from _uncited_claims(row, folder, version)
    yield from _unfinished_business(row, folder)
    yield from _history_faults(folder)
    yield from _leftovers(row.slug, folder.path.rglob(_TEMPORARY))


def _stored_value_faults(
    ctx: Context, row: Row, folder: Folder, version: Document
) -> Iterator[_Fault]:
    rewrite = partial(heal, ctx, row.folder)
    if unmerged.pending(folder):
        message = "git left conflict markers in dossier.md"
        advice = "`dossier doctor --fix` takes them out, and keeps both sides."
        yield _warning("git_markers", row.slug, message, advice=advice, fix=rewrite)
    unfixable = list(row.notes)
    if version.repairs:
        advice = "`dossier doctor --fix` writes these down."
        yield _warning("healable", row.slug, "; ".join(version.notes), advice=advice, fix=rewrite)
        unfixable = [note for note in row.notes if note not in version.notes]
    if unfixable:
        advice = f"Look at it in {folder.path}."
        yield _warning("by_hand", row.slug, "; ".join(unfixable), advice=advice)


def _missing_origins(row: Row, artifacts: Sequence[Artifact]) -> Iterator[_Fault]:
    without_origin = [artifact.path.name for artifact in artifacts if not artifact.origin]
    if without_origin:
        named = ", ".join(without_origin[:_FILES_NAMED])
        message = f"{count(len(without_origin), 'artifact')} without an origin: {named}"
        advice = "Add sources with `dossier link`, which records where they came from."
        yield _warning("no_origin", row.slug, message, advice=advice)


def _uncited_claims(row: Row, folder: Folder, version: Document) -> Iterator[_Fault]:
    decisions = claims.uncited(version.body, "Decisions")
    findings = claims.uncited(version.body, "Findings")
    if not decisions and not findings:
        return
    imported = _said_in_imported_notes(folder)
    totals = {
        "decision": sum(claim not in imported for claim in decisions),
        "finding": sum(claim not in imported for claim in findings),
    }
    counts = [count(total, noun) for noun, total in totals.items() if total]
    if not counts:
        return
    check = "uncited_decision" if totals["decision"] else "uncited_finding"
    message = f"{' and '.join(counts)} without a source"
    yield _warning(check, row.slug, message, advice="Link and cite the evidence.")


def _said_in_imported_notes(folder: Folder) -> set[str]:
    """These have a source: the archived note."""
    said: set[str] = set()
    for snapshot in origins.snapshots_in(folder):
        if snapshot.is_note:
            with suppress(DossierError, UnicodeDecodeError):
                said |= claims.said_in(snapshot.text())
    return said


def _unfinished_business(row: Row, folder: Folder) -> Iterator[_Fault]:
    for conflict_id in row.conflicts:
        advice = f"See `dossier conflicts {row.slug} {conflict_id}`."
        yield _warning("open_conflict", row.slug, f"{conflict_id} is open", advice=advice)
    if (folder.path / INTENT).exists():
        message = "a merge of this topic was interrupted"
        yield _warning("interrupted_merge", row.slug, message, advice="Run the same merge again.")


def _history_faults(folder: Folder) -> Iterator[_Fault]:
    damaged = folder.audit.damaged_lines()
    if damaged:
        where = ", ".join(f"{log.name}:{line}" for log, line in damaged[:_LINES_NAMED])
        advice = "They are skipped; delete them if you like."
        yield _warning("damaged_audit", folder.slug, f"damaged audit lines: {where}", advice=advice)
    for pack in folder.versions.damaged():
        message = f"{pack.path} is damaged ({pack.cause}), so the versions in it cannot be restored"
        advice = (
            "Put back a copy from a backup, or move it out of the store. "
            "The current version is unharmed."
        )
        yield _error("damaged_pack", folder.slug, message, advice=advice)
    if folder.packs_due():
        message = "older versions are not packed"
        advice = "`dossier doctor --fix` packs them."
        yield _warning(
            "unpacked_history", folder.slug, message, advice=advice, fix=folder.pack_history
        )
