"""How to read what the Go tool wrote, where that differs from Dossier's own files.

Nothing is converted. `go_history.py` makes up for what its log leaves out.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from dossier_core.store import files
from dossier_core.store.audit_entry import Entry
from dossier_core.store.eventlog import Event

# What its later versions write in `dossier.md`. These are recognised and stay as written.
STATUSES = {
    "spark": "active",
    "define": "active",
    "execute": "active",
    "review": "active",
    "delegated": "waiting",
    "done": "resolved",
}
PRIORITIES = ("max", "high", "medium", "low")
QUESTIONS_HEADING = "Open Questions"

# It names revisions differently and keeps no copy of the current one. This event of ours gives
# the version that it left a name of ours.
ADOPTED = "adopted"

_SHARD = ".log"
_DIFF = "\n\n## Diff against current\n"


def proposal_in(conflict_body: str) -> str:
    """Its conflict files end with a diff."""
    proposal, _, _diff = conflict_body.rpartition(_DIFF)
    return proposal or conflict_body


def merge_source(conflict_id: str, entries: Iterable[Entry]) -> str | None:
    """It names the source of a merge's conflict only in the audit log."""
    pattern = re.compile(rf"Merge conflict {re.escape(conflict_id)} with source ([^:\s]+)")
    for entry in entries:
        if found := pattern.match(entry.message):
            return found[1]
    return None


def shards_in(audit_folder: Path) -> list[Path]:
    """Its later versions keep an audit log for each author."""
    return [audit_folder / name for name in files.names_in(audit_folder) if name.endswith(_SHARD)]


def shard_author(log: Path) -> str:
    """Nothing, for a log that is no shard."""
    if log.name.endswith(_SHARD) and log.name != "audit.log":
        return log.stem
    return ""


def link_shards(by_file: list[list[Event]]) -> None:
    """Make each of its events follow the one that made its starting revision, in whatever file."""
    makers: dict[str, str] = {}  # an event's id, by the revision that it made
    for events in by_file:
        for event in events:
            after = event.record.get("after_revision")
            if after and after != event.record.get("before_revision"):
                makers.setdefault(str(after), event.id)
    for events in by_file:
        for position, event in enumerate(events):
            maker = makers.get(str(event.record.get("before_revision")))
            if event.is_early and maker and maker not in event.follows:
                events[position] = event._replace(follows=(*event.follows, maker))


def wrote(entry: Entry) -> bool:
    """It names the dossier and no actor."""
    return bool(entry.dossier_id) and not entry.actor and entry.event != ADOPTED
