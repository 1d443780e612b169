"""Runs a forwarded write at most once, even if the app that took it died before it could reply."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from dossier_core.mcp.calls import Reply, reply_for
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.notices import Notice
from dossier_core.model.references import FolderName
from dossier_core.model.result import Result
from dossier_core.model.text import is_token
from dossier_core.service.commit import Saved
from dossier_core.store import files
from dossier_core.store.locks import exclusive
from dossier_core.store.root import Store

_PATIENCE = 300  # for the first attempt, which may be copying a gigabyte
_REPLY_LOST = Notice(
    "already_applied",
    "This was applied, but the app closed before it could reply. Do not repeat it.",
)


def once(store: Store, request_id: str, run: Callable[[], Reply], *, repeatable: bool) -> Reply:
    """A `repeatable` write is one that completes, rather than doubles, when it is run again."""
    if not is_token(request_id):
        raise invalid("That is not a request id.")
    path = store.run("receipts") / request_id
    with exclusive(path, _PATIENCE):
        earlier = files.read_record(path) or {}
        if "reply" in earlier:
            text, failed = earlier["reply"]
            return Reply(text=text, failed=failed)
        # A write commits by renaming its temporary file, so one that has gone was applied.
        was_applied = "temp" in earlier and not Path(earlier["temp"]).exists()
        if was_applied and not repeatable:
            saved = _saved_at(store, Path(earlier["target"]))
            return reply_for(Result(saved, [_REPLY_LOST]))

        def witness(temp: Path, target: Path) -> None:
            path.write_text(json.dumps({"temp": str(temp), "target": str(target)}))

        token = files.commit_witness.set(witness)
        try:
            reply = run()
        finally:
            files.commit_witness.reset(token)
        with suppress(OSError):
            files.write(path, json.dumps({"reply": reply}), sync=False)
        return reply


def discard(store: Store, request_id: str) -> None:
    (store.home / ".run" / "receipts" / request_id).unlink(missing_ok=True)


def _saved_at(store: Store, target: Path) -> Saved | None:
    """The dossier that `target` is or lies in, as it is now. The catalog is told of the write."""
    saved = None
    for path in (target, *target.parents):
        if not path.is_relative_to(store.home) or not (path / "dossier.md").exists():
            continue
        folder = store.folder(FolderName(str(path.relative_to(store.home))))
        store.catalog.written(folder.name)
        with suppress(DossierError):
            version = folder.read()
            saved = Saved(
                id=version.id, slug=folder.slug, revision=version.revision, previous_revision=""
            )
    return saved
