"""The remotes that this copy of the store is connected to."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.errors import invalid
from dossier_core.store import files, layout
from dossier_core.store.locks import locked

PERSONAL = "personal"  # the name of the remote for one's own machines
_LIST = f"{layout.LOCAL}/remotes.json"


class Remote(NamedTuple):
    name: str
    url: str  # may hold a password
    is_team: bool
    id: str = ""  # the same for all who connect to it, under whatever name and URL

    def clone_path(self, home: Path) -> Path:
        return home / layout.CLONES / self.name


def all(home: Path) -> list[Remote]:
    """One's own first, then the teams by name."""
    path = home / _LIST
    try:
        listed = json.loads(path.read_bytes())
        found = [_remote(entry) for entry in listed]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (ValueError, TypeError, KeyError):
        message = f"{path} cannot be read. Remove it, then run `dossier sync connect` again."
        raise invalid(message) from None
    return sorted(found, key=lambda remote: (remote.is_team, remote.name.casefold()))


def _remote(entry: dict[str, object]) -> Remote:
    return Remote(
        name=str(entry["name"]),
        url=str(entry["url"]),
        is_team=bool(entry["is_team"]),
        id=str(entry.get("id", "")),
    )


def named(home: Path, name: str) -> Remote | None:
    """In any case, since the clones' folders may not tell cases apart."""
    for remote in all(home):
        if remote.name.casefold() == name.casefold():
            return remote
    return None


def write(home: Path, remotes: Sequence[Remote]) -> None:
    """The caller holds `lock`."""
    path = home / _LIST
    if not remotes:
        path.unlink(missing_ok=True)
        return
    files.make_folder(path.parent)
    files.write(path, json.dumps([remote._asdict() for remote in remotes], indent=2) + "\n")


@contextmanager
def lock(home: Path, patience: float) -> Iterator[None]:
    """Held for a whole round, and by whatever else changes a clone, a ledger or this list."""
    with locked(files.make_folder(home / layout.RUN) / "sync.lock", patience):
        yield
