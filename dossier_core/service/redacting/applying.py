"""Carries a redaction out, in an order that lets an interrupted one be run again.

Which hashes change is written down before any file does, since it cannot be worked out afterwards.
Names change last, since they are how a second run learns which slugs were made from the text.
"""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from dossier_core.model.references import FolderName
from dossier_core.search.index import holding_index
from dossier_core.service.redacting.formats import decoded, encoded
from dossier_core.service.redacting.surveying import PENDING, Change, Survey
from dossier_core.service.redacting.walking import entries
from dossier_core.store import (
    files,
    layout,
    logs,
    meetings,
    notes,
    people,
    renamed,
    shares,
    snoozes,
    tally,
)
from dossier_core.store.locks import locked
from dossier_core.store.root import Store


def carry_out(store: Store, survey: Survey, planned: Sequence[Change]) -> None:
    """Each topic is looked at again under its lock, so that no save is overwritten."""
    _write_down(store, survey)
    known_hashes = len(survey.renamed)
    topics = {change.entry.topic for change in planned}
    for topic in sorted(filter(None, topics)):
        with store.folder(topic).lock():
            changes = survey.changes(entries(store, topic))
            if len(survey.renamed) > known_hashes:
                _write_down(store, survey)
                known_hashes = len(survey.renamed)
            _apply(changes)
    with _holding_the_rest(store):
        changes = survey.changes(entry for entry in entries(store) if not entry.topic)
        _write_down(store, survey)
        _apply(changes)


@contextmanager
def _holding_the_rest(store: Store) -> Iterator[None]:
    with (
        notes.locked(store),
        people.lock(store),
        snoozes.lock(store),
        shares.lock(store.home),
        locked(store.run() / "create.lock"),
        meetings.lock(store),
        locked(store.place("sessions") / ".lock"),
    ):
        yield


def _write_down(store: Store, survey: Survey) -> None:
    if not survey.renamed:
        return
    store.place(layout.LOCAL)
    files.write(store.home / PENDING, json.dumps(survey.renamed))
    store.run()
    renamed.add(store.home, survey.renamed)


def _apply(changes: Sequence[Change]) -> None:
    for change in changes:
        if change.new is None:
            change.entry.path.unlink(missing_ok=True)
            continue
        with suppress(FileNotFoundError):  # a draft or a receipt may go at any time
            _replace(change, change.new)


def _replace(change: Change, content: bytes) -> None:
    """The file keeps its time, which dates a dropped source and orders the history."""
    path = files.behind_link(change.entry.path)
    target = path
    if change.name != change.entry.path.name:
        target = path.with_name(change.name)
    info = path.stat()
    with files.staged(path.parent, [content]) as temp:
        os.utime(temp, ns=(info.st_atime_ns, info.st_mtime_ns))
        if path.read_bytes() != change.old:
            return  # an editor, which takes no lock, got in first; the next round sees to it
        files.publish(temp, target)
    if target != path:
        path.unlink()
        files.sync_path(path.parent)


def rename(store: Store, survey: Survey) -> None:
    """What lies deepest goes first, while its path is still good."""
    moves = sorted(survey.names.moves.items(), key=lambda move: -len(move[0].parts))
    for relative, name in moves:
        path = store.home / relative
        with locked(store.run() / "create.lock"), _holding_if_topic(store, str(relative)):
            path.rename(path.with_name(name))
            files.sync_path(path.parent)


@contextmanager
def _holding_if_topic(store: Store, name: str) -> Iterator[None]:
    topic = FolderName(name)
    if not store.catalog.names.holds_dossier(topic):
        yield
        return
    with store.folder(topic).lock():
        yield


def clear_caches(store: Store, survey: Survey) -> None:
    """All of them: an index keeps what was deleted from it, in forms that no search would find."""
    (store.home / layout.RUN / "changes").unlink(missing_ok=True)  # every process then sweeps
    tally.discard(str(store.home))
    store.catalog.sweep()
    if not store.cache.is_dir():
        return
    log_name = logs.log_path(store).name
    with holding_index(store) as lock:
        for path in sorted(store.cache.iterdir()):
            if path.name.startswith(log_name):
                _redact_log(path, survey)
            elif path.is_dir():
                shutil.rmtree(path)
            elif path != lock:
                path.unlink(missing_ok=True)


def _redact_log(path: Path, survey: Survey) -> None:
    """In place, since a running app has it open."""
    old = path.read_bytes()
    text = survey.redactor.replace(decoded(old))
    new = encoded(survey.names.cleaned(text))  # it may name a folder that has been renamed already
    if new != old:
        path.write_bytes(new)
