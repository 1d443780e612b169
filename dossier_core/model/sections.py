"""A body as a sequence of sections, and edits that change one of them and no other."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from dossier_core.model import blocks, fences
from dossier_core.model.blocks import HASHES, UNDERLINE, Kind
from dossier_core.model.blocks import unbulleted as unbulleted
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.outline import SECTION_LEVEL, STANDARD_KEYS, Node, NodeKey, parse, title_of
from dossier_core.model.outline import STANDARD as STANDARD
from dossier_core.model.outline import heading_key as heading_key
from dossier_core.model.outline import is_blank as is_blank
from dossier_core.model.outline import place_for as place_for
from dossier_core.model.text import ended, lines

_LEADING_BLANK_LINES = re.compile(r"\A(?:[ \t\r]*\n)+")


class Heading(NamedTuple):
    line: int  # counted from 0
    level: int
    title: str


class Section(NamedTuple):
    """A `##` heading, or a `#` heading after the title, with its text up to the next of either."""

    heading: str  # empty for the text before the first section
    text: str  # the heading's own lines included
    repeat: int = 0  # how many earlier sections have this heading

    @property
    def name(self) -> str:
        """Its heading, in the form in which case and spacing do not count."""
        return heading_key(self.heading)

    @property
    def key(self) -> tuple[str, int]:
        return self.name, self.repeat

    @property
    def heading_lines(self) -> str:
        if not self.heading:
            return ""
        first, newline, _ = self.text.partition("\n")
        if HASHES.match(first):
            return first + newline
        rows = lines(self.text)
        underline = next((n for n, row in enumerate(rows) if n and UNDERLINE.match(row)), 0)
        return "".join(rows[: underline + 1])

    @property
    def content(self) -> str:
        return self.text.removeprefix(self.heading_lines)

    @property
    def level(self) -> int:
        found = headings(lines(self.heading_lines))
        if not found:
            return 0
        return found[0].level


class SectionEdit(NamedTuple):
    heading: str
    text: str
    replace: bool = False


def fenced(rows: Sequence[str]) -> list[bool]:
    """Which lines belong to fenced code. A fence that was cut off is text, and hides nothing."""
    inside: set[int] = set()
    for start, end in fences.read(rows).ends.items():
        inside.update(range(start, end))
    return [line in inside for line in range(len(rows))]


def headings(rows: Sequence[str]) -> list[Heading]:
    return [
        Heading(line=block.start, level=block.level, title=block.title)
        for block in blocks.scan(rows)
        if block.kind is Kind.HEADING
    ]


def split(body: str) -> list[Section]:
    """The sections, whose texts add up to the body. The first is what precedes any heading."""
    return list(_split(body))


@lru_cache(maxsize=4)  # one save splits the same two bodies several times
def _split(body: str) -> Sequence[Section]:
    rows = lines(body)
    found = blocks.scan(rows)
    title = title_of(found)
    starts = [block for block in found if 0 < block.level <= SECTION_LEVEL and block is not title]
    bounds = [*(block.start for block in starts), len(rows)]
    sections = [Section("", "".join(rows[: bounds[0]]))]
    repeats = Counter([""])
    for block, end in zip(starts, bounds[1:], strict=True):
        key = heading_key(block.title)
        sections.append(Section(block.title, "".join(rows[block.start : end]), repeats[key]))
        repeats[key] += 1
    return sections


def find(body: str, heading: str) -> Section | None:
    key = (heading_key(heading), 0)
    return next((section for section in split(body)[1:] if section.key == key), None)


def span(body: str, heading: str) -> range:
    """The lines, from 0, of a section's content."""
    start = 0
    for section in split(body):
        end = start + len(lines(section.text))
        if section.heading and section.name == heading_key(heading):
            return range(start + len(lines(section.heading_lines)), end)
        start = end
    return range(0)


def title(body: str) -> str:
    return next((found.title for found in headings(lines(body)) if found.level == 1), "")


def entries(content: str) -> list[str]:
    """The statements as written, under any subheading: list items with children, paragraphs."""
    found = (entry for _, entry in parse(content.replace("\r\n", "\n")).walk())
    return [
        entry.text.rstrip()
        for entry in found
        if entry.kind is not Kind.HEADING and not is_blank(entry.text)
    ]


def items(body: str, heading: str) -> list[str]:
    """The statements under every section with this heading, without their bullets."""
    wanted = [section for section in split(body)[1:] if section.name == heading_key(heading)]
    return [unbulleted(entry) for section in wanted for entry in entries(section.content)]


def extended(content: str, addition: str) -> str:
    """`content` and then `addition`, as one list or table if they are, else a blank line apart."""
    if is_blank(content):
        return addition
    last = blocks.scan(lines(content))[-1].kind
    first = blocks.scan(lines(addition.lstrip()))[:1]
    one_list = last is Kind.ITEM and any(block.kind is Kind.ITEM for block in first)
    is_row = addition.startswith("|") and first[0].kind is not Kind.TABLE_HEAD
    one_table = is_row and last in (Kind.TABLE_HEAD, Kind.TABLE_ROW)
    separator = "\n" if one_list or one_table else "\n\n"
    return content.rstrip("\r\n") + separator + addition


def spaced(text: str) -> str:
    """Text that a heading can follow."""
    if not text or text.endswith(("\n\n", "\n\r\n")):
        return text
    return ended(text) + "\n"


def outline(name: str) -> str:
    """The body of a dossier that was created without one."""
    return "\n".join([f"# {name}\n", *(f"## {heading}\n" for heading in STANDARD)])


def apply(body: str, edits: Sequence[SectionEdit]) -> str:
    for edit in edits:
        body = _apply(body, edit)
    return body


def _apply(body: str, edit: SectionEdit) -> str:
    heading = edit.heading.lstrip("# ").strip()
    if not heading or "\n" in heading or "\r" in heading:
        raise invalid("A section's heading is one line and cannot be empty.")
    text = _content_of(edit, heading)
    sections = split(body)
    keys = [section.key for section in sections]
    key = (heading_key(heading), 0)
    if key in keys:
        at = keys.index(key)
    else:
        at = _place_of_new(key[0], sections)
        sections.insert(at, Section(heading, f"## {heading}\n"))
        sections[at - 1] = sections[at - 1]._replace(text=spaced(sections[at - 1].text))
    section = sections[at]
    if edit.replace:
        _refuse_dropping_hidden_sections(section, text, sections)
    else:
        text = _appended(parse(blocks.with_fences_closed(section.content)), parse(text))
    edited = (ended(section.heading_lines) + text).rstrip("\n") + "\n"
    if at < len(sections) - 1:
        edited = spaced(edited)
        _refuse_swallowing_an_indented_heading(heading, edited, following=sections[at + 1])
    sections[at] = section._replace(text=edited)
    result = "".join(section.text for section in sections)
    _refuse_side_effects(heading, meant=sections, found=split(result))
    return result


def _content_of(edit: SectionEdit, heading: str) -> str:
    text = _LEADING_BLANK_LINES.sub("", edit.text).rstrip("\r\n")
    rows = lines(blocks.with_fences_closed(text, across_headings=True))
    others = [block for block in blocks.scan(rows) if 0 < block.level <= SECTION_LEVEL]
    if others and others[0].start == 0 and heading_key(others[0].title) == heading_key(heading):
        rows = rows[others.pop(0).end :]
    if others:
        named = ", ".join(f'"{block.title}"' for block in others[:10])
        raise invalid(
            f'The text for "{heading}" holds a heading that would start another section: {named}. '
            "Give each section an edit of its own, or use ### for a subheading. Nothing was saved."
        )
    text = "".join(rows).strip("\r\n")
    if not text.strip() and not edit.replace:
        raise invalid(f'There is nothing to append to "{heading}".')
    return text


def _place_of_new(key: str, sections: Sequence[Section]) -> int:
    """Never after a `#` heading such as an appendix, under which it would fall."""
    parts = (n for n, section in enumerate(sections) if section.level == 1)
    before_any_part = sections[: next(parts, None)]
    return place_for(key, [section.name for section in before_any_part])


def _appended(node: Node, addition: Node) -> str:
    """New entries go above the subheadings, and those under a subheading go under their own."""
    own = node.own_text
    if addition.entries:
        own = _extended_above_rule(node, addition.own_text.rstrip("\r\n"))
    elif addition.children and is_blank(own):
        own = ""
    existing = node.keyed_children()
    texts = {key: child.text for key, child in existing.items()}
    for key, child in _filed_under(existing, addition).items():
        texts[key] = _appended(existing[key], child) if key in existing else child.text
    # A heading after one of a higher rank would fall under it.
    order = sorted(texts, key=lambda key: -key.level)
    parts = [part for part in (own, *(texts[key] for key in order)) if part]
    return ended(node.heading) + "".join([*map(spaced, parts[:-1]), *parts[-1:]])


def _filed_under(existing: dict[NodeKey, Node], addition: Node) -> dict[NodeKey, Node]:
    """The addition's subheadings. One that already stands deeper down, in one place, goes there."""
    filed: dict[NodeKey, Node] = {}
    for key, child in addition.keyed_children().items():
        parents = [name for name, node in existing.items() if _holds(node, key)]
        if key not in existing and len(parents) == 1:
            filed.setdefault(parents[0], Node()).children.append(child)
        else:
            earlier = filed.get(key, Node()).children
            filed[key] = replace(child, children=[*earlier, *child.children])
    return filed


def _holds(node: Node, key: NodeKey) -> bool:
    return key in node.keyed_children() or any(_holds(child, key) for child in node.children)


def _extended_above_rule(node: Node, addition: str) -> str:
    """A rule at the end divides this heading's text from the next heading, so it stays last."""
    if len(node.entries) < 2 or not blocks.is_rule(node.entries[-1].text):
        return extended(node.own_text, addition)
    rule = node.entries[-1].text + node.entries[-1].gap
    return spaced(extended(node.own_text.removesuffix(rule), addition)) + rule


def _refuse_dropping_hidden_sections(
    section: Section, text: str, sections: Sequence[Section]
) -> None:
    """Two cut-off fences read as one block, and only what lies between them gives that away."""
    known = {other.name for other in sections}
    kept = {row.strip() for row in lines(text)}
    rows = [row.strip() for row in lines(section.content) if row.startswith("## ")]
    hidden = [
        row
        for row in rows
        if heading_key(row) in STANDARD_KEYS and heading_key(row) not in known and row not in kept
    ]
    if hidden:
        raise _unclear_fence(section.heading, [row.removeprefix("## ") for row in hidden])


def _refuse_swallowing_an_indented_heading(heading: str, edited: str, following: Section) -> None:
    if not following.text.startswith(" "):
        return
    last = blocks.scan(lines(edited + following.heading_lines))[-1]
    if last.kind is Kind.ITEM:
        raise invalid(
            f'The heading "{following.heading}" is indented, so it would become part of the list '
            f'that ends "{heading}". Remove the spaces before it, in an editor or by saving '
            "the whole body. Nothing was saved."
        )


def _refuse_side_effects(heading: str, meant: Sequence[Section], found: Sequence[Section]) -> None:
    wanted = {section.text: section.heading for section in meant}
    read = {section.text: section.heading for section in found}
    differing = [
        name for text, name in (wanted | read).items() if (text in wanted) != (text in read)
    ]
    if differing:
        others = [name for name in differing if heading_key(name) != heading_key(heading)]
        raise _unclear_fence(heading, others or differing)


def _unclear_fence(heading: str, affected: Sequence[str]) -> DossierError:
    named = ", ".join(dict.fromkeys(name or "the title" for name in affected))
    return invalid(
        f'Editing "{heading}" would also change {named}. A code fence that was never closed is the '
        "usual cause: close it, in an editor or by saving the whole body. Nothing was saved."
    )
