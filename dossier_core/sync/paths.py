"""Where things lie on a remote."""

import re
from collections.abc import Iterable

from dossier_core.sync.parcel import Outgoing

MARKER = "dossier.json"
TOPICS = "topics/"
PERSONAL = "personal/"
REDACTIONS = "redactions/"
FOLDER = "folder"  # within a topic: the name that it wants
_ID = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,127}")


def is_topic_id(text: str) -> bool:
    """Whether it can name a folder there. An id that was typed by hand may be anything."""
    return bool(_ID.fullmatch(text))


def topic(topic_id: str) -> str:
    """Topics are spread over folders, so that a commit rewrites only small trees."""
    return f"{TOPICS}{topic_id[-2:]}/{topic_id}/"


def topic_ids(paths: Iterable[str]) -> set[str]:
    """Of the topics that these paths lie in."""
    found = set()
    for path in paths:
        parts = path.split("/", maxsplit=3)
        if len(parts) == 4 and path.startswith(topic(parts[2])):
            found.add(parts[2])
    return found


def under(prefix: str, writes: Outgoing) -> Outgoing:
    return {prefix + path: content for path, content in writes.items()}
