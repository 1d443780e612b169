"""Three-way merges of the files that are not topics: logs, pages, notes and plain text.

The remote's side comes first in every result, so that a machine which merges again changes nothing.
"""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import people, sections
from dossier_core.model.errors import DossierError
from dossier_core.model.line_merge import merge_members, with_both_sides
from dossier_core.model.merge import clashes, merge_bodies, merge_lines
from dossier_core.model.text import lines, one_line
from dossier_core.store import files, frontmatter
from dossier_core.store.frontmatter import Frontmatter
from dossier_core.store.notes import State
from dossier_core.store.people import ALIAS_KEYS
from dossier_core.store.yamltext import YamlError, list_of, text_of

_FATE = ("state", "topic", "person", "changed")  # what became of a note; they change together
# The later holds: the text of a filed note is in its topic, and an open one is still in view.
_STATES = (State.DROPPED, State.OPEN, State.FILING, State.FILED)


class Sides(NamedTuple):
    base: bytes  # empty where there is none
    ours: bytes
    theirs: bytes


class Merged(NamedTuple):
    content: bytes
    clashed: bool = False  # it holds both versions of something


def log(sides: Sides) -> Merged:
    """Every event of both sides, once."""
    base, ours, theirs = (_lines_by_event(content) for content in sides)
    joined = theirs | ours
    for event, line in theirs.items():
        if joined[event] == base.get(event):
            joined[event] = line
    return Merged(b"".join(line + b"\n" for line in joined.values()))


def _lines_by_event(content: bytes) -> dict[str | bytes, bytes]:
    """A line with no id, damaged or from before there were any, stands for itself."""
    found: dict[str | bytes, bytes] = {}
    for line in content.removeprefix(BOM_UTF8).splitlines():
        if not line.strip():
            continue
        record = files.parse_record(line) or {}
        if "id" in record:
            found[str(record["id"])] = line
        else:
            found[line.strip()] = line
    return found


def rules(sides: Sides) -> Merged:
    """Lines that each stand alone, as in a `.gitignore`."""
    base, ours, theirs = (content.splitlines() for content in sides)
    kept = merge_members(base, current=theirs, proposed=ours)
    return Merged(b"".join(line + b"\n" for line in kept))


def text(sides: Sides) -> Merged | None:
    """None if both changed the same lines."""
    try:
        base, ours, theirs = (_rows(content) for content in sides)
    except UnicodeDecodeError:
        return None
    parts = list(merge_lines(base, theirs, ours))
    if clashes(parts):
        return None
    return Merged(with_both_sides(parts).encode())


def lists(sides: Sides) -> Merged | None:
    """Markdown with no header, entry by entry. None if a side is not text."""
    try:
        base, ours, theirs = ("".join(_rows(content)) for content in sides)
    except UnicodeDecodeError:
        return None
    body, clashed = _body(base, ours, theirs)
    return Merged(body.encode(), clashed=clashed)


def _rows(content: bytes) -> list[str]:
    return lines(content.decode("utf-8-sig").replace("\r\n", "\n"))


def page(sides: Sides) -> Merged | None:
    """A person's page. None if a side cannot be read."""
    try:
        return _page(*map(_parsed, sides))
    except (DossierError, YamlError):
        return None


def _page(base: Frontmatter, ours: Frontmatter, theirs: Frontmatter) -> Merged:
    body, clashed = _body(base.body, ours.body, theirs.body)
    changes, disputed = _header(base, ours, theirs)
    for key in disputed:
        if key in ALIAS_KEYS:
            was, mine, other = (_aliases(side, key) for side in (base, ours, theirs))
            changes[key] = tuple(merge_members(was, current=other, proposed=mine)) or None
            continue
        value = one_line(", ".join(list_of(ours.yaml.values[key])))
        line = f"- Another machine had {key}: {value}"
        if line not in body:
            remark = sections.SectionEdit(heading=people.WORKING_WITH, text=line)
            body = sections.apply(body, [remark])
        clashed = True
    return Merged(theirs.edited(changes, body), clashed=clashed)


def _aliases(file: Frontmatter, key: str) -> list[str]:
    listed = file.yaml.values.get(key)
    if isinstance(listed, str):
        return [alias.strip() for alias in listed.split(",") if alias.strip()]
    return list(list_of(listed))


def note(sides: Sides) -> Merged | None:
    """An inbox item or a private note. None if a side cannot be read, or they are two notes."""
    try:
        return _note(*map(_parsed, sides), has_base=bool(sides.base))
    except (DossierError, YamlError):
        return None


def _note(
    base: Frontmatter, ours: Frontmatter, theirs: Frontmatter, *, has_base: bool
) -> Merged | None:
    if not has_base and ours.body.split() != theirs.body.split():
        return None
    body, clashed = _body(base.body, ours.body, theirs.body)
    changes, disputed = _header(base, ours, theirs)
    if not set(disputed) <= {*_FATE, "created"}:
        return None
    fate = _standing_fate(_fate(base), _fate(ours), _fate(theirs))
    for key, value in fate.items():
        changes.pop(key, None)
        if value != _fate(theirs)[key]:
            changes[key] = value or None
    return Merged(theirs.edited(changes, body), clashed=clashed)


def _fate(file: Frontmatter) -> dict[str, str]:
    return {key: text_of(file.yaml.values.get(key)) for key in _FATE}


def _standing_fate(
    base: Mapping[str, str], ours: Mapping[str, str], theirs: Mapping[str, str]
) -> Mapping[str, str]:
    if ours == base:
        return theirs
    if theirs == base:
        return ours
    moved = [side for side in (theirs, ours) if side["state"] != base["state"]]
    return max(moved or [theirs, ours], key=_weight)


def _weight(fate: Mapping[str, str]) -> tuple[bool, int]:
    """A note that nobody has dealt with gives way to one that somebody has."""
    state = fate["state"].lower()
    was_dealt_with = bool(state or fate["changed"])
    if state not in _STATES:
        return was_dealt_with, -1
    return was_dealt_with, _STATES.index(State(state))


def _parsed(content: bytes) -> Frontmatter:
    """A file that was made by hand needs no header."""
    nowhere = Path()
    decoded = frontmatter.decoded(content, nowhere)
    if not frontmatter.has_header(decoded):
        decoded = "---\n---\n" + decoded.removeprefix("\ufeff").replace("\r\n", "\n")
    return frontmatter.parse(decoded, nowhere)


def _body(base: str, ours: str, theirs: str) -> tuple[str, bool]:
    """With both versions wherever they clash, and whether they do."""
    parts = merge_bodies(base, theirs, ours, by_line=True)
    clashed = bool(clashes(parts))
    if clashed and _has_their_additions(base, ours, theirs):
        return ours, clashed
    return with_both_sides(parts), clashed


def _has_their_additions(base: str, ours: str, theirs: str) -> bool:
    """As after a round that merged them and then died. Merging again would say them twice."""
    was, mine, other = (Counter(body.splitlines()) for body in (base, ours, theirs))
    added = other - was
    return bool(added) and all(mine[row] >= other[row] for row in added)


def _header(
    base: Frontmatter, ours: Frontmatter, theirs: Frontmatter
) -> tuple[dict[str, object], list[str]]:
    """Our changes to make in their header, and the keys to which each gave another value."""
    changes: dict[str, object] = {}
    disputed = []
    for key in base.yaml.values | ours.yaml.values:
        was, mine, other = (side.yaml.values.get(key) for side in (base, ours, theirs))
        if mine in (was, other):
            continue
        if other == was or not other:
            changes[key] = mine
        elif mine:
            disputed.append(key)
    return changes, disputed
