"""What this store knows of a remote from earlier rounds. Losing it costs one slow round."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.references import FolderName
from dossier_core.store import files, layout
from dossier_core.sync import paths

_FOLDER = f"{layout.LOCAL}/sync"
UNSENT = ""  # in place of a signature: the remote may lack something


class Topic(NamedTuple):
    folder: FolderName  # what it was called here
    signature: str = UNSENT  # of its files, when the remote last had all of them


@dataclass
class Ledger:
    commit: str = ""  # all of which has been taken in, but for what is `behind`
    pushing: str = ""  # a commit of ours that may have reached the remote
    topics: dict[str, Topic] = field(default_factory=dict)
    personal: str = UNSENT  # the signature of the personal files
    # By its folder on the remote, what was last taken in at another commit, and that commit.
    behind: dict[str, str] = field(default_factory=dict)
    searched: str = ""  # the last commit that was free of redacted texts
    sought: list[str] = field(default_factory=list)  # the fingerprints of those texts, by salt
    # By its folder on the remote, a warning for each file that is too large to send.
    held_back: dict[str, list[str]] = field(default_factory=dict)


class Outcome(NamedTuple):
    """How the last round went."""

    last_synced: datetime | None = None
    failure: str = ""  # why the round stopped
    cause: str = ""
    troubles: tuple[str, ...] = ()  # what it left out


def _ledger_path(home: Path, name: str) -> Path:
    return home / _FOLDER / f"{name}.ledger"


def _outcome_path(home: Path, name: str) -> Path:
    return home / _FOLDER / f"{name}.outcome"


def signature(home: Path, name: str) -> files.Signature | None:
    """Changes whenever the ledger does."""
    return files.signature(_ledger_path(home, name))


def load(home: Path, name: str) -> Ledger:
    record = files.read_record(_ledger_path(home, name)) or {}
    try:
        return Ledger(
            commit=record["commit"],
            pushing=record["pushing"],
            topics={key: Topic(*values) for key, values in record["topics"].items()},
            personal=record["personal"],
            behind=dict(record["behind"]),
            searched=record.get("searched", ""),
            sought=list(record.get("sought", [])),
            held_back=dict(record["held_back"]),
        )
    except (KeyError, TypeError, ValueError, AttributeError):
        return Ledger()


def save(home: Path, name: str, ledger: Ledger) -> None:
    _write(_ledger_path(home, name), json.dumps(vars(ledger), ensure_ascii=False))


def note_personal_taken(home: Path, name: str, *, commit: str) -> None:
    """Ahead of the rest of the round, in case that dies.

    A page has no history. Merged again from the older base, a line that came and was then edited
    here would come back beside its edit.
    """
    stored = load(home, name)
    stored.behind[paths.PERSONAL] = commit
    stored.personal = UNSENT
    save(home, name, stored)


def last_outcome(home: Path, name: str) -> Outcome:
    record = files.read_record(_outcome_path(home, name)) or {}
    try:
        last_synced = None
        if record["last_synced"]:
            last_synced = datetime.fromisoformat(record["last_synced"])
        return Outcome(
            last_synced=last_synced,
            failure=record["failure"],
            cause=record["cause"],
            troubles=tuple(record["troubles"]),
        )
    except (KeyError, TypeError, ValueError):
        return Outcome()


def save_outcome(home: Path, name: str, outcome: Outcome) -> None:
    text = json.dumps(outcome._asdict(), ensure_ascii=False, default=datetime.isoformat)
    _write(_outcome_path(home, name), text)


def forget(home: Path, name: str) -> None:
    _ledger_path(home, name).unlink(missing_ok=True)
    _outcome_path(home, name).unlink(missing_ok=True)


def _write(path: Path, text: str) -> None:
    files.make_folder(path.parent.parent)
    files.make_folder(path.parent)
    # A folder's name may be bytes that are not UTF-8, which JSON's own escape carries.
    content = text.encode(errors="backslashreplace")
    if not path.exists() or path.read_bytes() != content:
        files.write(path, content)
