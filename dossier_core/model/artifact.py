"""Artifacts: the sources that a dossier's claims cite."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.notices import Notice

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
    original: Path | None = None  # the document that the content was read from, to keep beside it
    once: bool = False  # if the archive has the same content already, that one stands for it
    warnings: Sequence[Notice] = ()  # of what could not be read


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
