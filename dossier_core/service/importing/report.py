"""What an import did with each file, and the summary of that."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.notices import prefixed
from dossier_core.model.text import count

MADE = "imported"
CHANGED = "updated"
DISPUTED = "conflict"
UNCHANGED = "already there"
ATTACHED = "attached"
SKIPPED = "skipped"
FAILED = "failed"
_NAMED = 3
_SKIPPED_NAMED = 10


class Imported(NamedTuple):
    path: Path
    id: str = ""
    slug: str = ""
    outcome: str = MADE
    message: str = ""


def _first_few(names: Sequence[object], most: int = _NAMED) -> str:
    named = ", ".join(map(str, names[:most]))
    if len(names) <= most:
        return named
    return f"{named} and {len(names) - most} more"


def summary(rows: Sequence[Imported], *, dry_run: bool = False) -> str:
    by_outcome: dict[str, list[Imported]] = defaultdict(list)
    for row in rows:
        by_outcome[row.outcome].append(row)
    made, changed, attached, skipped = "Made", "Changed", "Archived", "Skipped"
    if dry_run:
        made, changed, attached, skipped = (
            "Would make",
            "Would change",
            "Would archive",
            "Would skip",
        )
    lines = []
    for verb, outcome in ((made, MADE), (changed, CHANGED)):
        slugs = [row.slug or row.path.name for row in by_outcome[outcome]]
        if slugs:
            lines.append(f"{verb} {count(len(slugs), 'topic')}: {_first_few(slugs)}")
    if by_outcome[ATTACHED]:
        names = [row.path.name for row in by_outcome[ATTACHED]]
        lines.append(f"{attached} {count(len(names), 'attachment')}: {_first_few(names)}")
    if by_outcome[UNCHANGED]:
        lines.append(f"{count(len(by_outcome[UNCHANGED]), 'file')} already there")
    lines += [f"Conflict in {row.slug}: {row.message}" for row in by_outcome[DISPUTED]]
    by_reason: dict[str, list[str]] = defaultdict(list)
    for row in by_outcome[SKIPPED]:
        by_reason[row.message].append(row.path.name)
    for reason, names in by_reason.items():
        if reason.endswith("."):  # a reader's own words, which name the file
            lines.append(f"{skipped}: {reason}")
        else:
            named = _first_few(names, _NAMED if len(names) > _SKIPPED_NAMED else len(names))
            lines.append(f"{skipped} {count(len(names), 'file')} ({reason}): {named}")
    if any(len(names) > _SKIPPED_NAMED for names in by_reason.values()):
        lines.append("`--json` lists every file.")
    if dry_run:
        lines.append("This was a dry run: nothing was written.")
    return "\n".join(lines)


class Warnings:
    """Says a thing once, with the files that it holds for."""

    def __init__(self) -> None:
        self._paths: dict[str, list[Path]] = defaultdict(list)

    def add(self, path: Path, warnings: Sequence[str]) -> None:
        for warning in dict.fromkeys(warnings):
            self._paths[warning].append(path)

    def grouped(self) -> list[str]:
        return [prefixed(_first_few(paths), warning) for warning, paths in self._paths.items()]
