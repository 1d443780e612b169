"""The record in `tests/data/released.txt`: reading it, adding to it, and holding today to it."""

from typing import NamedTuple

from tests.released import python
from tests.support import DATA

FILE = DATA / "released.txt"
MODULE = "python "
INDENT = "  "


class Record(NamedTuple):
    names: dict[str, set[str]]  # by command, tool or JSON object
    promises: dict[str, set[str]]  # by module


def parse(text):
    record = Record(names={}, promises={})
    promises = set()
    for line in text.splitlines():
        if line.startswith(MODULE):
            promises = record.promises.setdefault(line.removeprefix(MODULE), set())
        elif line.startswith(INDENT):
            promises.add(line.strip())
        else:
            owner, _, names = line.partition(":")
            record.names[owner] = set(names.split())
    return record


def spell(record):
    lines = []
    for owner, names in sorted(record.names.items()):
        lines.append(" ".join([f"{owner}:", *sorted(names)]))
    for module, promises in sorted(record.promises.items()):
        lines.append(MODULE + module)
        lines.extend(INDENT + promise for promise in sorted(promises, key=python.path_of))
    return "\n".join(lines) + "\n"


def read():
    return parse(FILE.read_text(encoding="utf-8"))


def withdrawn(released_names, current_names):
    faults = []
    for owner, names in released_names.items():
        if owner not in current_names:
            faults.append(f"{owner} is gone")
            continue
        faults.extend(f"{owner}: {name} is gone" for name in names - current_names[owner])
    return sorted(faults)


def broken(promises_by_module):
    faults = []
    for module, promises in promises_by_module.items():
        for promise in promises:
            breach = python.breach(module, promise)
            if breach:
                faults.append(f"{module}: {promise} {breach}")
    return sorted(faults)


def extended(record, today):
    """The record with today's offers. Today's signature replaces one that it has grown from."""
    names = {}
    for owner in record.names | today.names:
        names[owner] = record.names.get(owner, set()) | today.names.get(owner, set())
    promises = {}
    for module in record.promises | today.promises:
        oldest_first = [*record.promises.get(module, ()), *today.promises.get(module, ())]
        by_path = {python.path_of(promise): promise for promise in oldest_first}
        promises[module] = set(by_path.values())
    return Record(names=names, promises=promises)
