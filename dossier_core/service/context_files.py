"""`context/`: the guide and instructions that agents are given, and a list of open topics for those without hooks."""

import json
from contextlib import suppress

from dossier_core.model.errors import DossierError
from dossier_core.model.ids import revision_of
from dossier_core.model.result import Result
from dossier_core.model.text import one_line
from dossier_core.resources import asset
from dossier_core.service.context import Context
from dossier_core.store import files, inputs

GUIDE, INSTRUCTIONS = "guide.md", "instructions.md"
_RECORD = ".installed.json"  # the hash of each file as Dossier last wrote it


def _own_text(ctx: Context, name: str) -> str | None:
    """The file's text if the user has made it their own."""
    folder = ctx.store.home / "context"
    if not (folder / name).exists():
        return None
    text = inputs.read_text(folder / name)
    written = (files.read_record(folder / _RECORD) or {}).get(name)
    return (
        None if text == asset(f"context/{name}") or revision_of(text.encode()) == written else text
    )


def text_of(ctx: Context, name: str) -> str:
    return _own_text(ctx, name) or asset(f"context/{name}")


def refresh(ctx: Context) -> Result[list[str]]:
    """Bring the files up to date, except those that the user edited. Answers the names of those written."""
    folder = files.make_folder(ctx.store.home / "context")
    record = files.read_record(folder / _RECORD) or {}
    wanted, warnings = {"library.md": _library(ctx)}, []
    for name in (GUIDE, INSTRUCTIONS):
        if _own_text(ctx, name) is None:
            wanted[name] = asset(f"context/{name}")
            record[name] = revision_of(wanted[name].encode())
        else:
            warnings.append(
                f"{folder / name} is your own version and was kept. Delete it to get the bundled one."
            )
    wanted[_RECORD] = json.dumps(record)
    stale = [
        n
        for n, text in wanted.items()
        if not (folder / n).exists() or (folder / n).read_bytes() != text.encode()
    ]
    for name in stale:
        files.write(folder / name, wanted[name])
    return Result([name for name in stale if name != _RECORD], warnings)


def refresh_if_installed(ctx: Context) -> None:
    if (ctx.store.home / "context" / _RECORD).exists():
        with suppress(OSError, DossierError):  # a convenience, on the way out of something else
            refresh(ctx)


def _library(ctx: Context) -> str:
    lines = [
        f"- {fields.name} (`{row.slug}`): {fields.status}, {fields.priority_label}, {fields.lead or 'unassigned'}"
        + (f". Next: {one_line(fields.next_action)}" if fields.next_action else "")
        for row in ctx.store.catalog.snapshot().rows
        if (fields := row.fields).live
    ]
    head = "As of the last `dossier context refresh`. `dossier ls` is current; `dossier show SLUG` reads one.\n"
    return "\n".join(["# Open dossiers\n", head, *(lines or ["None yet."]), ""])
