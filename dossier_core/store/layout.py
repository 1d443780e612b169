"""Whose each path in a store is, and so where it may go."""

from enum import Enum
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

from dossier_core.store import files

# No slug holds a dot or an underscore, so these cannot be taken by a topic.
RUN = ".run"
LOCAL = ".local"
PERSONAL = "_personal"

ENDPOINT = ".endpoint.json"
PEOPLE = f"{PERSONAL}/people"
MEETINGS = f"{PERSONAL}/meetings"
INBOX = f"{PERSONAL}/inbox"
PRIVATE_NOTES = f"{PERSONAL}/private"
SHARES = f"{PERSONAL}/shares"
SNOOZES = f"{PERSONAL}/snoozes"
DRAFTS = f"{LOCAL}/drafts"
CLONES = f"{LOCAL}/clones"
REDACTED = f"{LOCAL}/redacted"
WORKING_FOLDERS = f"{LOCAL}/work"


class Kind(Enum):
    TOPIC = "topic"  # goes to the user's own remote, and to a team's if the topic is shared
    PERSONAL = "personal"  # goes to the user's own remote
    LOCAL = "local"  # goes nowhere, and cannot be made again
    DERIVED = "derived"  # goes nowhere, and deleting it loses nothing

    @property
    def travels(self) -> bool:
        return self in (Kind.TOPIC, Kind.PERSONAL)


class Within(Enum):
    STORE = "store"
    TOPIC = "topic"
    ANY_FOLDER = "any folder"


class Place(NamedTuple):
    """A file, or a folder with all that is in it."""

    pattern: str
    within: Within
    kind: Kind


# The first that matches holds.
PLACES = (
    Place(DRAFTS, Within.STORE, Kind.LOCAL),
    Place(CLONES, Within.STORE, Kind.LOCAL),
    Place(WORKING_FOLDERS, Within.STORE, Kind.LOCAL),
    Place(LOCAL, Within.STORE, Kind.LOCAL),
    Place(RUN, Within.STORE, Kind.DERIVED),
    Place(f"{files.TEMP_PREFIX}*", Within.ANY_FOLDER, Kind.DERIVED),
    Place("config.yaml", Within.STORE, Kind.LOCAL),
    Place(ENDPOINT, Within.STORE, Kind.LOCAL),
    Place("sessions", Within.STORE, Kind.LOCAL),
    Place("context/library.md", Within.STORE, Kind.DERIVED),
    Place("context", Within.STORE, Kind.PERSONAL),
    Place(".gitignore", Within.STORE, Kind.PERSONAL),
    Place("meetings.log", Within.STORE, Kind.PERSONAL),
    Place(PEOPLE, Within.STORE, Kind.PERSONAL),
    Place(MEETINGS, Within.STORE, Kind.PERSONAL),
    Place(INBOX, Within.STORE, Kind.PERSONAL),
    Place(PRIVATE_NOTES, Within.STORE, Kind.PERSONAL),
    Place(SHARES, Within.STORE, Kind.PERSONAL),
    Place(SNOOZES, Within.STORE, Kind.PERSONAL),
    Place(".lock", Within.TOPIC, Kind.DERIVED),
    Place(".merging", Within.TOPIC, Kind.LOCAL),
    Place(".archived-messages", Within.TOPIC, Kind.LOCAL),  # of this machine's sessions
    Place("dossier*.md", Within.TOPIC, Kind.TOPIC),  # with the copies that are kept beside it
    Place("artifacts", Within.TOPIC, Kind.TOPIC),
    Place("originals", Within.TOPIC, Kind.TOPIC),
    Place("history", Within.TOPIC, Kind.TOPIC),
    Place("conflicts", Within.TOPIC, Kind.TOPIC),
    Place("audit", Within.TOPIC, Kind.TOPIC),
    Place("audit.log", Within.TOPIC, Kind.TOPIC),
    Place("plan", Within.TOPIC, Kind.TOPIC),
    Place("chains", Within.TOPIC, Kind.TOPIC),
    Place("runs", Within.TOPIC, Kind.TOPIC),
)


def kind_of(path: str | PurePosixPath) -> Kind | None:
    """The kind of a path relative to the store. None for one that Dossier does not write."""
    parts = PurePosixPath(path).parts
    for place in PLACES:
        if _holds(place, parts):
            return place.kind
    return None


def _holds(place: Place, parts: tuple[str, ...]) -> bool:
    if place.within is Within.ANY_FOLDER:
        return any(fnmatchcase(part, place.pattern) for part in parts)
    if place.within is Within.TOPIC:
        parts = _below_topic(parts)
    wanted = place.pattern.split("/")
    if len(parts) < len(wanted):
        return False
    return all(fnmatchcase(part, pattern) for part, pattern in zip(parts, wanted, strict=False))


def _below_topic(parts: tuple[str, ...]) -> tuple[str, ...]:
    if not parts or parts[0].startswith(".") or parts[0] == PERSONAL:
        return ()
    if parts[0] == "archive":  # where the Go tool moves topics
        return parts[2:]
    return parts[1:]
