"""`context/`: the agents' guide and instructions, and the open topics for those without hooks."""

import json
from contextlib import suppress
from pathlib import Path

from dossier_core.model.errors import DossierError
from dossier_core.model.ids import revision_of
from dossier_core.model.listing import Row
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.model.text import one_line
from dossier_core.resources import asset
from dossier_core.service.context import Context
from dossier_core.store import files, inputs

GUIDE = "guide.md"
INSTRUCTIONS = "instructions.md"
_RECORD = ".installed.json"  # the hash of each file as Dossier last wrote it


def _bundled_text(name: str) -> str:
    return asset(f"context/{name}")


def own_text(ctx: Context, name: str) -> str | None:
    """The file's text if the user has made it their own."""
    folder = ctx.store.home / "context"
    if not (folder / name).exists():
        return None
    text = inputs.read_text(folder / name)
    record = files.read_record(folder / _RECORD) or {}
    is_as_written = revision_of(text.encode()) == record.get(name)
    if is_as_written or text == _bundled_text(name):
        return None
    return text


def text_of(ctx: Context, name: str) -> str:
    return own_text(ctx, name) or _bundled_text(name)


def refresh(ctx: Context) -> Result[list[str]]:
    """Bring the files up to date, except those that the user edited. Answers the names written."""
    folder = files.make_folder(ctx.store.home / "context")
    record = files.read_record(folder / _RECORD) or {}
    wanted = {"library.md": _library(ctx)}
    warnings = []
    for name in (GUIDE, INSTRUCTIONS):
        if own_text(ctx, name) is None:
            wanted[name] = _bundled_text(name)
            record[name] = revision_of(wanted[name].encode())
        else:
            message = (
                f"{folder / name} is your own version and was kept. "
                "Delete it to get the bundled one."
            )
            warnings.append(Notice("file_kept", message))
    wanted[_RECORD] = json.dumps(record)
    stale = [name for name, text in wanted.items() if not _holds(folder / name, text)]
    for name in stale:
        files.write(folder / name, wanted[name])
    return Result([name for name in stale if name != _RECORD], warnings)


def _holds(path: Path, text: str) -> bool:
    return path.exists() and path.read_bytes() == text.encode()


def refresh_if_installed(ctx: Context) -> None:
    if (ctx.store.home / "context" / _RECORD).exists():
        with suppress(OSError, DossierError):  # a convenience, on the way out of something else
            refresh(ctx)


def _library(ctx: Context) -> str:
    rows = ctx.store.catalog.snapshot().rows
    lines = [_library_line(row) for row in rows if row.fields.live]
    listing = "\n".join(lines) or "None yet."
    return (
        "# Open dossiers\n\n"
        "As of the last `dossier context refresh`. "
        "`dossier ls` is current; `dossier show SLUG` reads one.\n\n"
        f"{listing}\n"
    )


def _library_line(row: Row) -> str:
    fields = row.fields
    lead = fields.lead or "unassigned"
    line = f"- {fields.name} (`{row.slug}`): {fields.status}, {row.priority_label}, {lead}"
    if fields.next_action:
        line += f". Next: {one_line(fields.next_action)}"
    return line
