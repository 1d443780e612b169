"""How a store that syncs knows a redacted text when it arrives again, without keeping the text.

A fingerprint never leaves this machine. Its outer bytes and twelve bits of a checksum narrow a
search to a few places, and a slow salted hash decides between them.
"""

import hashlib
import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from dossier_core.service.redacting.formats import decoded, encoded
from dossier_core.service.redacting.matching import Target
from dossier_core.store import files, layout
from dossier_core.store.root import Store

_SIEVE = 0xFFF
_STRETCH = 100_000


class Fingerprint(NamedTuple):
    salt: str  # which also names it
    length: int  # in bytes, with the lead-in
    lead_in: int  # the bytes of `Target.after`
    first: int
    last: int
    sieve: int
    digest: str
    author: str
    topics: list[str] | None  # the ids of those that it was redacted from; None for everywhere

    def covers(self, topic_id: str | None) -> bool:
        return self.topics is None or topic_id in self.topics


class Seeker:
    """Looks for one fingerprint's text, and pays for each slow hash only once."""

    def __init__(self, fingerprint: Fingerprint) -> None:
        self.fingerprint = fingerprint
        between = fingerprint.length - 2
        pattern = rf"(?s)\x{fingerprint.first:02x}(?=.{{{between}}}\x{fingerprint.last:02x})"
        self._starts = re.compile(pattern.encode())
        self._ruled_out: set[bytes] = set()
        self._text = b""

    def offset_in(self, content: bytes) -> int | None:
        if self._text:
            offset = content.find(self._text)
            return offset if offset >= 0 else None
        for start in self._starts.finditer(content):
            candidate = content[start.start() : start.start() + self.fingerprint.length]
            if self._is_the_text(candidate):
                self._text = candidate
                return start.start()
        return None

    def _is_the_text(self, candidate: bytes) -> bool:
        if _sieve(candidate) != self.fingerprint.sieve or candidate in self._ruled_out:
            return False
        if _digest(candidate, self.fingerprint.salt) == self.fingerprint.digest:
            return True
        self._ruled_out.add(candidate)
        return False


def target_of(text: bytes, lead_in: int) -> Target:
    return Target(decoded(text[lead_in:]), after=decoded(text[:lead_in]))


def _sieve(text: bytes) -> int:
    return zlib.crc32(text) & _SIEVE


def _digest(text: bytes, salt: str) -> str:
    return hashlib.pbkdf2_hmac("sha256", text, salt.encode(), _STRETCH).hex()


def kept(home: Path) -> list[Fingerprint]:
    return list(_read(home / layout.REDACTED))


def _read(folder: Path) -> Iterator[Fingerprint]:
    for name in files.names_in(folder):
        record = files.read_record(folder / name)
        if record and record.keys() == set(Fingerprint._fields):
            yield Fingerprint(**record)


def keep(store: Store, targets: Iterable[Target], *, author: str, topics: list[str] | None) -> None:
    known = kept(store.home)
    for target in targets:
        text = encoded(target.after + target.text)
        if any(_repeats(old, text, topics) for old in known):
            continue
        salt = os.urandom(16).hex()
        fingerprint = Fingerprint(
            salt=salt,
            length=len(text),
            lead_in=len(encoded(target.after)),
            first=text[0],
            last=text[-1],
            sieve=_sieve(text),
            digest=_digest(text, salt),
            author=author,
            topics=topics,
        )
        store.place(layout.LOCAL)
        folder = files.make_folder(store.home / layout.REDACTED)
        files.write(folder / f"{salt}.json", json.dumps(fingerprint._asdict()))


def _repeats(old: Fingerprint, text: bytes, topics: list[str] | None) -> bool:
    if old.length != len(text) or Seeker(old).offset_in(text) is None:
        return False
    if topics is None:
        return old.topics is None
    return all(map(old.covers, topics))
