"""Artifacts: the sources that a dossier's claims cite."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

TYPES = ("transcript", "source_snapshot", "file_snapshot", "link", "query", "decision_evidence")
SUFFIXES = {"markdown": ".md", "json": ".json", "txt": ".txt"}


class NewArtifact(NamedTuple):
    title: str
    content: str | Path | Iterable[str]  # text, a file to copy, or a stream of text
    type: str = "source_snapshot"
    content_format: str = "markdown"
    provenance: Mapping[str, str] = {}
    ref: str = ""  # lets the same save cite it as [src:@ref]
    # Set by a writer that may be run again after a crash, so that the artifact is stored once.
    id: str = ""


class Artifact(NamedTuple):
    id: str
    type: str
    title: str
    content_format: str
    captured_at: datetime
    provenance: Mapping[str, str]
    size_bytes: int
    path: Path

    @property
    def origin(self) -> str:
        return self.provenance.get("origin") or self.provenance.get("url", "")


def format_of(name: str) -> str:
    return {".md": "markdown", ".markdown": "markdown", ".json": "json"}.get(
        Path(name).suffix.lower(), "txt"
    )
