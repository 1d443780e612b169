"""Finds the secrets that a store holds already."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from dossier_core.model.secrets import Secret, find_secrets
from dossier_core.service.redacting.formats import Form, decoded, texts_in
from dossier_core.service.redacting.matching import MARK, SHORTEST, Target
from dossier_core.service.redacting.walking import Entry, entries
from dossier_core.store import layout, originals, packs
from dossier_core.store.root import Store

# These hold the endpoint's own token, and the patterns of secrets.
_NOT_SEARCHED = (layout.ENDPOINT, f"{layout.RUN}/endpoint.json", "config.yaml")
_ORDINARY = re.compile(r"[A-Za-z][a-z_-]*|[\d.-]+")
_INTRODUCTION = re.compile(r"[\w:/.-]+[^\w\n]*\Z")
_LOOK_BACK = 60  # characters


class Stored(NamedTuple):
    entry: Entry
    kind: str
    target: Target


def stored_secrets(store: Store) -> list[Stored]:
    patterns = store.config.secret_patterns
    found: list[Stored] = []
    for entry in entries(store, skip_unreadable=True):
        if str(entry.relative) in _NOT_SEARCHED or entry.leads_elsewhere:
            continue
        with suppress(OSError, packs.Damaged):  # `doctor` names what cannot be read
            found.extend(_secrets_in(entry, patterns))
    return list(dict.fromkeys(found))


def _secrets_in(entry: Entry, patterns: Sequence[str]) -> Iterator[Stored]:
    for text in _texts(entry):
        for secret in find_secrets(text, patterns):
            target = _target(text, secret)
            if target:
                yield Stored(entry=entry, kind=secret.kind, target=target)


def _texts(entry: Entry) -> list[str]:
    content = entry.content()
    form = entry.form(content)
    if form is Form.PACK:
        return [decoded(member.content) for member in packs.members(entry.path).values()]
    if form is Form.ORIGINAL:
        return list(originals.texts_in(content))
    if b"\0" in content:
        return []
    return ["\n\n".join(texts_in(decoded(content), form))]


def _target(text: str, secret: Secret) -> Target | None:
    """A password such as "postgres" goes only where it is given as one."""
    value = text[secret.start : secret.end].strip()
    if not value or MARK in value:
        return None
    if len(value) >= SHORTEST and not _ORDINARY.fullmatch(value):
        return Target(value)
    before = text[max(0, secret.start - _LOOK_BACK) : secret.start]
    introduction = _INTRODUCTION.search(before)
    if introduction and secret.kind != "custom":
        return Target(value, after=introduction[0])
    return Target(value)
