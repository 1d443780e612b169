"""The append-only record of what happened to a dossier."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from dossier_core.model.dates import stamp
from dossier_core.store import eventlog, files, go_format
from dossier_core.store.audit_entry import Entry as Entry
from dossier_core.store.eventlog import Event, EventLog
from dossier_core.store.standing import Standing


def _texts(value: object) -> tuple[str, ...]:
    if isinstance(value, list):
        return tuple(map(str, value))
    return ()


def _entry(event: Event, path: Path) -> Entry:
    def text(key: str) -> str:
        return str(event.record.get(key) or "")

    shard_author = go_format.shard_author(path)
    before = text("before_revision")
    after = text("after_revision")
    parents = _texts(event.record.get("parents"))
    if not parents and before and after not in ("", before):
        parents = (before,)
    edited = None
    if "edited" in event.record:
        edited = _texts(event.record["edited"])
    return Entry(
        ts=event.ts,
        event=text("event"),
        dossier_id=text("dossier_id"),
        actor=text("actor") or shard_author,
        session_id=text("session_id"),
        before_revision=before,
        after_revision=after,
        message=text("message"),
        artifacts_added=_texts(event.record.get("artifacts_added")),
        author=text("author") or shard_author,
        parents=parents,
        edited=edited,
        id=event.id,
        follows=event.follows,
        settles=text("settles"),
    )


@lru_cache(maxsize=2)
def _entries(signature: tuple[tuple[Path, files.Signature | None], ...]) -> tuple[Entry, ...]:
    """A timeline and each of its diffs ask for the same log."""
    return entries_of({path: eventlog.read_file(path) for path, _ in signature})


def entries_of(by_path: Mapping[Path, list[Event]]) -> tuple[Entry, ...]:
    """The events of a log's files as one list, oldest first."""
    by_file = list(by_path.values())
    if any(go_format.shard_author(path) for path in by_path):
        go_format.link_shards(by_file)
    path_of = {}
    for path, events in by_path.items():
        for event in events:
            path_of[event.id] = path
    return tuple(_entry(event, path_of[event.id]) for event in eventlog.interleave(by_file))


class AuditLog:
    def __init__(self, folder: Path, home: Path | None = None) -> None:
        self.path = folder / "audit.log"  # all of the log, before format 3
        self._folder = folder / "audit"
        self._home = home or folder.parent
        self.standing = Standing(self._home, folder)

    def _log(self) -> EventLog:
        return EventLog(self._folder, early=[self.path, *go_format.shards_in(self._folder)])

    def paths(self) -> list[Path]:
        return self._log().paths()

    def append(self, entry: Entry, *, moves_on: bool = True) -> None:
        """The caller holds the dossier's lock.

        Without `moves_on`, the entry's version is not yet the one in `dossier.md`.
        """
        if entry.makes_version and entry.before_revision and not entry.parents:
            entry = entry._replace(parents=(entry.before_revision,))
        record = {key: value for key, value in entry._asdict().items() if value}
        if entry.makes_version and entry.edited is not None:
            record["edited"] = entry.edited
        self._log().append(self._home, record | {"ts": stamp(entry.ts)})
        if entry.after_revision and moves_on:
            self.standing.forget()

    def entries(self) -> list[Entry]:
        """Of every writer, oldest first."""
        return list(_entries(self._log().signature()))

    def damaged_lines(self) -> list[tuple[Path, int]]:
        return self._log().damaged_lines()

    def latest(self, *, with_revision: bool = False) -> Entry | None:
        """The last of `entries`, as a rule found without reading them all."""

        def is_wanted(entry: Entry) -> bool:
            return bool(entry.after_revision) or not with_revision

        tails = self._log().tails()
        heads = eventlog.heads(tails.values())
        if len(heads) == 1:
            [head] = heads
            path = next(path for path, event in tails.items() if event is head)
            entry = _entry(head, path)
            if is_wanted(entry):
                return entry
        entries = self.entries()
        if with_revision and len(heads) > 1:
            entries = _without_stale_tail(entries)
        return next(filter(is_wanted, reversed(entries)), None)

    def position(self) -> list[str]:
        """The ids of events that, with all that they follow, are the log as it is now."""
        return [event.id for event in self._log().tails().values()]

    def standing_revisions(self) -> set[str]:
        """Where each writer left the dossier, unless this one has written since hearing of that."""
        log = self._log()
        tails = log.tails()
        own = tails.get(log.own_path(self._home))
        heard_of = own.follows if own else ()
        found = set()
        for path, tail in tails.items():
            if tail.id not in heard_of:
                found.add(_last_revision(path))
        return found - {""}


def _without_stale_tail(entries: list[Entry]) -> list[Entry]:
    """Less the last events, where they were added apart to a version that has been replaced."""
    made = [entry for entry in entries if entry.makes_version]
    if not made or not made[-1].parents:
        return entries
    replaced = {parent for entry in made for parent in entry.parents} - {made[-1].after_revision}
    end = len(entries)
    while entries[end - 1] is not made[-1] and entries[end - 1].after_revision in replaced:
        end -= 1
    return entries[:end]


def _last_revision(path: Path) -> str:
    for event in reversed(eventlog.read_file(path)):
        revision = event.record.get("after_revision")
        if revision:
            return str(revision)
    return ""
