"""How sync's state is put, on the status line, on its page and by its commands."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model.text import count

if TYPE_CHECKING:
    from dossier_core.service.syncing.status import RemoteStatus

NOT_CONNECTED = "Sync is not set up. Connect an empty git repository: dossier sync connect URL"


class Summary(NamedTuple):
    """Every remote together, for the status line."""

    text: str = ""
    short: str = ""  # for a crowded line
    needs_person: bool = False


def since(moment: datetime, now: datetime) -> str:
    minutes = int((now - moment).total_seconds()) // 60
    hours = minutes // 60
    if minutes < 1:
        return "just now"
    if hours < 1:
        return f"{minutes} min ago"
    if hours < 24:
        return f"{hours} h ago"
    return f"{count(hours // 24, 'day')} ago"


def title(remote: "RemoteStatus") -> str:
    if remote.team:
        return f"Team {remote.name}"
    return "Your machines"


def state(remote: "RemoteStatus", now: datetime) -> str:
    waiting = "nothing waiting"
    if remote.waiting:
        waiting = f"{count(remote.waiting, 'change')} waiting"
    last_synced = _last_synced([remote], now)
    if remote.problem and remote.last_synced:
        return f"could not sync; last {last_synced}, {waiting}"
    return f"{last_synced}, {waiting}"


def is_offline(remote: "RemoteStatus") -> bool:
    return remote.cause == "offline"


def needs_person(remote: "RemoteStatus") -> bool:
    """Being offline does not: it passes by itself."""
    if remote.troubles:
        return True
    return bool(remote.problem) and not is_offline(remote)


def summary(remotes: Sequence["RemoteStatus"], now: datetime) -> Summary:
    if not remotes:
        return Summary()
    in_trouble = any(map(needs_person, remotes))
    parts = []
    if in_trouble:
        parts.append("sync problem")
    elif any(map(is_offline, remotes)):
        parts.append("offline")
    waiting = sum(remote.waiting for remote in remotes)
    if waiting:
        parts.append(f"{waiting} waiting")
    short = ", ".join(parts)
    if not (in_trouble or len(parts) > 1):
        parts.append(_last_synced(remotes, now))
    return Summary(text=", ".join(parts), short=short, needs_person=in_trouble)


def _last_synced(remotes: Sequence["RemoteStatus"], now: datetime) -> str:
    """Of the one that is furthest behind."""
    moments = [remote.last_synced for remote in remotes if remote.last_synced]
    if len(moments) < len(remotes):
        return "not synced yet"
    return f"synced {since(min(moments), now)}"
