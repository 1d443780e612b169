"""What each revision became in a redaction, for an agent or an app that still names the old one."""

import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from dossier_core.store import files, layout

FILE = f"{layout.RUN}/renamed-revisions"


def successor(renamed: Mapping[str, str], name: str) -> str:
    """Through any number of redactions."""
    passed = set()
    while name in renamed and name not in passed:
        passed.add(name)
        name = renamed[name]
    return name


@lru_cache(maxsize=1)
def _read(path: Path, _signature: files.Signature | None) -> dict[str, str]:
    return files.read_record(path) or {}


def _known(home: Path) -> dict[str, str]:
    return _read(home / FILE, files.signature(home / FILE))


def revision_now(home: Path, revision: str) -> str:
    return successor(_known(home), revision)


def add(home: Path, renamed: Mapping[str, str]) -> None:
    revisions = {old: new for old, new in renamed.items() if old.startswith("rev_")}
    files.write(home / FILE, json.dumps(_known(home) | revisions))
