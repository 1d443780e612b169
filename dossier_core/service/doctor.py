"""Checks the store for what is broken, doubtful or left over."""

import shlex
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from dossier_core.model import citations, sections
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.listing import Row
from dossier_core.model.text import count
from dossier_core.service.checks import dead_citations
from dossier_core.service.commit import heal
from dossier_core.service.context import Context
from dossier_core.service.history import recovery_advice
from dossier_core.service.merging import INTENT
from dossier_core.store import files, git, layout, unmerged
from dossier_core.store.folder import Folder

_LEFTOVER_AGE = 120  # seconds; a younger temporary file may belong to a write in progress


class Finding(NamedTuple):
    severity: Literal["error", "warning", "fixed"]
    check: str
    subject: str
    message: str
    advice: str


_Found = tuple[Finding, Callable[[], object] | None]  # with its safe fix, if it has one


def examine(ctx: Context, *, fix: bool = False) -> list[Finding]:
    findings = []
    for finding, mend in _store_findings(ctx):
        try:
            with explained():
                mended = fix and mend and (mend(), True)
        except DossierError as error:
            findings.append(finding._replace(advice=f"The fix failed: {error.message}"))
        else:
            findings.append(finding._replace(severity="fixed", advice="") if mended else finding)
    return findings


def _store_findings(ctx: Context) -> Iterator[_Found]:
    snapshot = ctx.store.catalog.snapshot()
    for broken in snapshot.unreadable:
        advice = _advice_for_unreadable(ctx, ctx.store.folder(broken.folder))
        yield Finding("error", "unreadable", broken.folder, broken.message, advice), None
    for dossier_id, rows in snapshot.copies.items():
        advice = "Move the copy out of the store, or delete its `id:` line so that it gets its own."
        yield (
            Finding(
                "error",
                "duplicate_id",
                ", ".join(row.folder for row in rows),
                f"share {dossier_id}",
                advice,
            ),
            None,
        )
    yield from _git_findings(ctx.store.home)
    yield from _leftovers("store", [*ctx.store.home.glob(f"{files.TEMP_PREFIX}*")])
    for row in snapshot.rows:
        try:
            with explained():
                yield from _dossier_findings(ctx, row, ctx.store.folder(row.folder))
        except DossierError as error:
            yield (
                Finding(
                    "error",
                    "unreadable",
                    row.slug,
                    error.message,
                    "Check the folder's permissions.",
                ),
                None,
            )


def _advice_for_unreadable(ctx: Context, folder: Folder) -> str:
    try:
        folder.read()
    except DossierError as error:
        if error.details.get("reason") == "git_markers":
            return "Edit the file: keep what you want of both sides, and remove git's marker lines."
    except OSError:
        pass
    return recovery_advice(ctx, folder)


def _git_findings(home: Path) -> Iterator[_Found]:
    if not git.in_repository(home):
        return
    if not git.ignores_what_is_local(home):
        message = ".gitignore lacks Dossier's lines, so git may take in the endpoint's token"
        advice = "`dossier doctor --fix` adds them."
        finding = Finding("warning", "gitignore", "store", message, advice)
        yield finding, partial(git.write_ignore_file, home)
    kinds = {path: layout.kind_of(path) for path in git.tracked(home)}
    local = [path for path, kind in kinds.items() if kind and not kind.travels]
    if layout.ENDPOINT in local:
        local.remove(layout.ENDPOINT)
        untrack = shlex.join(["git", "-C", str(home), "rm", "--cached", layout.ENDPOINT])
        advice = (
            f"Run `{untrack}`. Earlier commits still hold the token: "
            "for a new one, close the app, delete the file and run `dossier init`."
        )
        message = "git tracks the endpoint's token"
        yield Finding("error", "tracked_token", "store", message, advice), None
    if local:
        message = f"git tracks {count(len(local), 'local file')}: {', '.join(local[:3])}"
        command = "git ls-files -ciz --exclude-standard | xargs -0 git rm --cached"
        advice = f"Run `{command}` in {home}."
        yield Finding("warning", "tracked_local", "store", message, advice), None


def _leftovers(subject: str, paths: list[Path]) -> Iterator[_Found]:
    def remove() -> None:
        for path in old:
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    if old := [path for path in paths if time.time() - path.lstat().st_mtime > _LEFTOVER_AGE]:
        message = f"{count(len(old), 'temporary file')} from an interrupted write"
        yield (
            Finding(
                "warning",
                "temporary_files",
                subject,
                message,
                "`dossier doctor --fix` removes them.",
            ),
            remove,
        )


def _dossier_findings(ctx: Context, row: Row, folder: Folder) -> Iterator[_Found]:
    def warning(check: str, message: str, advice: str) -> _Found:
        return Finding("warning", check, row.slug, message, advice), None

    version = folder.read()
    artifacts, bad_artifacts = folder.archive.all()
    for problem in (*bad_artifacts, *folder.conflicts.all()[1]):
        yield (
            Finding(
                "error",
                "unreadable",
                row.slug,
                problem,
                "Mend the file or move it out of the store.",
            ),
            None,
        )
    if dead := dead_citations(folder, version.body):
        message = "; ".join(dead[:10]) + (f"; and {len(dead) - 10} more" if dead[10:] else "")
        yield (
            Finding(
                "error",
                "dead_citation",
                row.slug,
                message,
                "Correct the citation, or link the source.",
            ),
            None,
        )
    if unmerged.pending(folder):
        advice = "`dossier doctor --fix` takes them out, and keeps both sides."
        finding = warning("git_markers", "git left conflict markers in dossier.md", advice)[0]
        yield finding, partial(heal, ctx, row.folder)
    if version.repairs:
        finding = warning(
            "healable", "; ".join(version.notes), "`dossier doctor --fix` writes these down."
        )[0]
        yield finding, partial(heal, ctx, row.folder)
    if others := [note for note in row.notes if not (version.repairs and note in version.notes)]:
        yield warning("by_hand", "; ".join(others), f"Look at it in {folder.path}.")
    if unknown := [artifact.path.name for artifact in artifacts if not artifact.origin]:
        message = f"{count(len(unknown), 'artifact')} without an origin: {', '.join(unknown[:3])}"
        yield warning(
            "no_origin",
            message,
            "Add sources with `dossier link`, which records where they came from.",
        )
    if uncited := [
        item for item in sections.items(version.body, "Decisions") if not citations.find_all(item)
    ]:
        yield warning(
            "uncited_decision",
            f"{count(len(uncited), 'decision')} without a source",
            "Link and cite the evidence.",
        )
    for conflict_id in row.conflicts:
        yield warning(
            "open_conflict",
            f"{conflict_id} is open",
            f"See `dossier conflicts {row.slug} {conflict_id}`.",
        )
    if (folder.path / INTENT).exists():
        yield warning(
            "interrupted_merge",
            "a merge of this topic was interrupted",
            "Run the same merge again.",
        )
    if damaged := folder.audit.damaged_lines():
        where = ", ".join(f"{log.name}:{line}" for log, line in damaged[:5])
        yield warning(
            "damaged_audit",
            f"damaged audit lines: {where}",
            "They are skipped; delete them if you like.",
        )
    for pack in folder.versions.damaged():
        message = f"{pack.path} is damaged ({pack.cause}), so the versions in it cannot be restored"
        advice = "Put back a copy from a backup, or move it out of the store. The current version is unharmed."
        yield Finding("error", "damaged_pack", row.slug, message, advice), None
    if folder.packs_due():
        finding = warning(
            "unpacked_history",
            "older versions are not packed",
            "`dossier doctor --fix` packs them.",
        )[0]
        yield finding, folder.pack_history
    yield from _leftovers(row.slug, [*folder.path.rglob(f"{files.TEMP_PREFIX}*")])
