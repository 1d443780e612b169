"""Runs a forwarded write at most once, even if the app that took it died before it could reply."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from dossier_core.mcp.calls import Reply, reply_for
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.result import Result
from dossier_core.model.text import is_token
from dossier_core.service.commit import Saved
from dossier_core.store import files
from dossier_core.store.locks import exclusive
from dossier_core.store.root import Store

_PATIENCE = 300  # for the first attempt, which may be copying a gigabyte


def once(store: Store, request_id: str, run: Callable[[], Reply], *, repeatable: bool) -> Reply:
    """A `repeatable` write is one that completes, rather than doubles, when it is run again."""
    if not is_token(request_id):
        raise invalid("That is not a request id.")
    path = store.run("receipts") / request_id
    with exclusive(path, _PATIENCE):
        earlier = files.read_record(path) or {}
        if "reply" in earlier:
            return Reply(*earlier["reply"])
        if "temp" in earlier and not repeatable and not Path(earlier["temp"]).exists():
            return _applied(store, Path(earlier["target"]))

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


def _applied(store: Store, target: Path) -> Reply:
    saved = None
    for name in (target, *target.parents):
        if name.is_relative_to(store.home) and (name / "dossier.md").exists():
            folder = store.folder(str(name.relative_to(store.home)))
            store.catalog.written(folder.name)
            with suppress(DossierError):
                version = folder.read()
                saved = Saved(version.id, folder.slug, version.revision, "")
    return reply_for(
        Result(
            saved, ["This was applied, but the app closed before it could reply. Do not repeat it."]
        )
    )
