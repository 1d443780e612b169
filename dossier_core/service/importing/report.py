"""What an import did with each file, and the summary of that."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.notices import prefixed
from dossier_core.model.text import count, first_few

MADE = "imported"
CHANGED = "updated"
DISPUTED = "conflict"
UNCHANGED = "already there"
ATTACHED = "attached"
SKIPPED = "skipped"
FAILED = "failed"
_NAMED = 3
_SKIPPED_NAMED = 10


class Reason(str):
    """Why files were skipped, in words that fit any of them. A refusal names its file instead."""


class Imported(NamedTuple):
    path: Path
    id: str = ""
    slug: str = ""
    outcome: str = MADE
    message: str = ""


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
            lines.append(f"{verb} {count(len(slugs), 'topic')}: {first_few(slugs, _NAMED)}")
    if by_outcome[ATTACHED]:
        names = [row.path.name for row in by_outcome[ATTACHED]]
        lines.append(f"{attached} {count(len(names), 'attachment')}: {first_few(names, _NAMED)}")
    if by_outcome[UNCHANGED]:
        lines.append(f"{count(len(by_outcome[UNCHANGED]), 'file')} already there")
    lines += [f"Conflict in {row.slug}: {row.message}" for row in by_outcome[DISPUTED]]
    by_reason: dict[str, list[str]] = defaultdict(list)
    for row in by_outcome[SKIPPED]:
        by_reason[row.message].append(row.path.name)
    for reason, names in by_reason.items():
        if isinstance(reason, Reason):
            named = first_few(names, _NAMED if len(names) > _SKIPPED_NAMED else len(names))
            lines.append(f"{skipped} {count(len(names), 'file')} ({reason}): {named}")
        else:
            lines.append(f"{skipped}: {reason}")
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
        return [
            prefixed(first_few(paths, _NAMED), warning) for warning, paths in self._paths.items()
        ]
