"""A redaction on a remote: where in the remote's own history the texts stood.

It holds neither a text nor a hash of one, so it tells nothing once that history is gone.
"""

import json
import os
import re
from typing import NamedTuple

from dossier_core.model.errors import invalid
from dossier_core.model.text import one_line
from dossier_core.store import files
from dossier_core.sync import paths
from dossier_core.sync.parcel import Blob, Parcel

_LARGEST_SEARCHED = 100 * 1024 * 1024

_FORMAT = 1
_LARGEST_RECORD = 1024 * 1024
_LONGEST_TEXT = 1024 * 1024
_LONGEST_AUTHOR = 100
_COMMIT = re.compile("[0-9a-f]{40,64}")
_MALFORMED = "It is not in the form that Dossier writes."


class Span(NamedTuple):
    file: int  # its place among the commit's sorted paths, since a path may hold the text
    in_name: bool
    offset: int  # in bytes
    length: int
    lead_in: int  # how much of it only says where the text goes


class Record(NamedTuple):
    author: str
    commit: str
    spans: list[Span]
    topics: list[str] | None  # ids; None for all that the remote may speak for


def new_path() -> str:
    return f"{paths.REDACTIONS}{os.urandom(10).hex()}.json"


def content_of(record: Record) -> bytes:
    spans = [span._asdict() for span in record.spans]
    return json.dumps({"format": _FORMAT, **record._asdict(), "spans": spans}).encode() + b"\n"


def read(blob: Blob) -> Record:
    if not blob.is_plain or blob.size > _LARGEST_RECORD:
        raise invalid(_MALFORMED)
    match files.parse_record(blob.read()):
        case {"format": int(found)} if found > _FORMAT:
            raise invalid("It is from a newer Dossier.")
        case {
            "author": str(author),
            "commit": str(commit),
            "spans": [_, *_] as spans,
            "topics": None | list() as topics,
        } if _COMMIT.fullmatch(commit):
            return Record(
                author=one_line(author)[:_LONGEST_AUTHOR] or "Someone",
                commit=commit,
                spans=[_span(span) for span in spans],
                topics=topics and [str(topic) for topic in topics],
            )
    raise invalid(_MALFORMED)


def _span(stored: object) -> Span:
    match stored:
        case {
            "file": int(file),
            "in_name": bool(in_name),
            "offset": int(offset),
            "length": int(length),
            "lead_in": int(lead_in),
        } if file >= 0 and offset >= 0 and 0 <= lead_in < length <= _LONGEST_TEXT:
            return Span(file=file, in_name=in_name, offset=offset, length=length, lead_in=lead_in)
    raise invalid(_MALFORMED)


def is_searchable(blob: Blob) -> bool:
    """Dossier sends no larger file, so such a one was pushed by hand."""
    return blob.is_plain and blob.size <= _LARGEST_SEARCHED


def name_bytes(path: str) -> bytes:
    return path.encode(errors="surrogateescape")


def texts_at(record: Record, everything: Parcel) -> list[bytes]:
    """One for each span, from the files of the record's commit."""
    ordered = sorted(everything)
    texts = []
    for span in record.spans:
        if span.file >= len(ordered) or not is_searchable(everything[ordered[span.file]]):
            raise invalid(_MALFORMED)
        path = ordered[span.file]
        holder = name_bytes(path) if span.in_name else everything[path].read()
        text = holder[span.offset : span.offset + span.length]
        if len(text) != span.length:
            raise invalid(_MALFORMED)
        texts.append(text)
    return texts
