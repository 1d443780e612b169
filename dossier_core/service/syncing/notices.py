"""What background rounds had to say, kept until the person has seen it and a while after."""

import json
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from dossier_core.model.result import to_json
from dossier_core.service.context import Context
from dossier_core.store import files, layout, locks

_FILE = f"{layout.LOCAL}/sync-notices.json"
_MOST_KEPT = 100
_KEPT_FOR = timedelta(days=7)


class KeptNotice(NamedTuple):
    text: str
    at: datetime
    told: bool = False


def recent(ctx: Context) -> list[KeptNotice]:
    """Oldest first."""
    record = files.read_record(ctx.store.home / _FILE) or {}
    oldest = ctx.store.now() - _KEPT_FOR
    try:
        kept = [
            KeptNotice(text=each["text"], at=datetime.fromisoformat(each["at"]), told=each["told"])
            for each in record.get("notices", ())
        ]
        return [notice for notice in kept if not notice.told or notice.at > oldest]
    except (TypeError, KeyError, ValueError):  # damage here must not stop sync
        return []


def keep(ctx: Context, texts: Iterable[str]) -> None:
    """One that is kept already is not news, however many rounds repeat it."""
    with locks.locked(ctx.store.run() / "sync-notices.lock"):
        kept = recent(ctx)
        known = {notice.text for notice in kept}
        newest = list(dict.fromkeys(texts))[-_MOST_KEPT:]
        added = [KeptNotice(text=text, at=ctx.store.now()) for text in newest if text not in known]
        if added:
            _write(ctx, kept + added)


def take_untold(ctx: Context) -> list[str]:
    """The caller shows them, and nobody gets them again."""
    if all(notice.told for notice in recent(ctx)):
        return []
    with locks.locked(ctx.store.run() / "sync-notices.lock"):
        kept = recent(ctx)
        _write(ctx, [notice._replace(told=True) for notice in kept])
    return [notice.text for notice in kept if not notice.told]


def _write(ctx: Context, notices: list[KeptNotice]) -> None:
    ctx.store.place(layout.LOCAL)
    record = {"notices": to_json(notices[-_MOST_KEPT:])}
    files.write(ctx.store.home / _FILE, json.dumps(record, ensure_ascii=False))
