"""A body as a tree of headings over entries. Its text adds up to the body, byte for byte."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dossier_core.model import blocks
from dossier_core.model.blocks import Block, Kind
from dossier_core.model.text import lines, name_key

STANDARD = ("Situation", "Decisions", "Findings", "Active Monitors", "Current State", "Next Steps")
STANDARD_KEYS = tuple(map(name_key, STANDARD))
SECTION_LEVEL = 2
_PLACEHOLDER = re.compile(r"(?:[-*] )?(?:none|none yet|n/a)\.?", re.IGNORECASE)
_LABEL = re.compile(r".*:[*_]*|(\*\*|__)[^\n]+\1", re.DOTALL)
_BOLD_LINE = re.compile(r"(\*\*|__)[^\n*]*[^\n*.:!]\1")


class Entry(NamedTuple):
    """A list item with its children, a paragraph, a table row, a fence, or the body's title."""

    kind: Kind
    text: str
    gap: str = ""  # the blank lines after it
    key: str = ""  # equal for entries that differ only in bullet, number or line ends
    label: str = ""  # what its list or table stands under: a lead-in such as "Acme:", a table head
    topic: str = ""  # the bold line, such as "**Acme**", that serves as a heading above it

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.topic, self.label, self.key

    @property
    def opens_label(self) -> bool:
        if self.kind is Kind.PARAGRAPH:
            return bool(_LABEL.fullmatch(self.text.strip()))
        return self.kind is Kind.TABLE_HEAD


class NodeKey(NamedTuple):
    level: int
    name: str
    repeat: int  # how many earlier siblings have this heading


@dataclass
class Node:
    """A heading with all that stands under it. The root has level 0 and no heading."""

    level: int = 0
    title: str = ""
    heading: str = ""  # as written, with the blank lines after it
    entries: list[Entry] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)

    @property
    def own_text(self) -> str:
        return "".join(entry.text + entry.gap for entry in self.entries)

    @property
    def text(self) -> str:
        return self.heading + self.own_text + "".join(child.text for child in self.children)

    def keyed_children(self) -> dict[NodeKey, "Node"]:
        repeats: Counter[tuple[int, str]] = Counter()
        keyed = {}
        for child in self.children:
            name = heading_key(child.title)
            keyed[NodeKey(child.level, name, repeats[child.level, name])] = child
            repeats[child.level, name] += 1
        return keyed

    def walk(self, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Entry]]:
        """Every entry, with the titles of the headings above it."""
        for entry in self.entries:
            yield path, entry
        for child in self.children:
            yield from child.walk((*path, child.title))


def heading_key(heading: str) -> str:
    return name_key(heading.lstrip("# ").rstrip(": ") or heading)


def is_blank(content: str) -> bool:
    return not content.strip() or bool(_PLACEHOLDER.fullmatch(content.strip()))


def place_for(key: str, present: Sequence[str]) -> int:
    """A standard section goes before the standard ones that follow it; any other goes last."""
    if key not in STANDARD_KEYS:
        return len(present)
    later = STANDARD_KEYS[STANDARD_KEYS.index(key) + 1 :]
    return next((n for n, name in enumerate(present) if name in later), len(present))


def title_of(found: Sequence[Block]) -> Block | None:
    """The heading that names the whole body. Nothing stands under it, so it is only an entry."""
    first = next((block for block in found if block.kind is Kind.HEADING), None)
    if first and first.level == 1 and heading_key(first.title) not in STANDARD_KEYS:
        return first
    return None


def entry_of(kind: Kind, text: str, *, gap: str = "", label: str = "", topic: str = "") -> Entry:
    said = text
    if kind is Kind.ITEM:
        said = blocks.unbulleted(text)
    key = "\n".join(row.rstrip() for row in said.rstrip().split("\n"))
    return Entry(kind=kind, text=text, gap=gap, key=key, label=label, topic=topic)


def parse(body: str) -> Node:
    rows = lines(body)
    found = blocks.scan(rows)
    title = title_of(found)
    starts = [*(block.start for block in found), len(rows)]
    root = Node(heading="".join(rows[: starts[0]]))
    open_nodes = [root]
    labels = _labels(rows, found)
    topic = ""
    for block, next_start, label in zip(found, starts[1:], labels, strict=True):
        text = "".join(rows[block.start : block.end])
        gap = "".join(rows[block.end : next_start])
        if block.kind is Kind.HEADING:
            topic = ""
        elif block.kind is Kind.PARAGRAPH and _BOLD_LINE.fullmatch(text.strip()):
            topic = text.strip()
        if block.kind is not Kind.HEADING or block is title:
            entry = entry_of(block.kind, text, gap=gap, label=label, topic=topic)
            open_nodes[-1].entries.append(entry)
            continue
        while open_nodes[-1].level >= block.level:
            open_nodes.pop()
        node = Node(level=block.level, title=block.title, heading=text + gap)
        open_nodes[-1].children.append(node)
        open_nodes.append(node)
    return root


def _labels(rows: Sequence[str], found: Sequence[Block]) -> list[str]:
    """For each block, the lead-in or table head that it stands under, or is."""
    labels: list[str] = []
    label = ""
    previous_kind = None
    after_lead_in = False
    for block in found:
        lead_in = _lead_in(rows, block)
        if lead_in:
            label = lead_in
        elif not _stays_under_label(block.kind, previous_kind, after_lead_in=after_lead_in):
            label = ""
        if block.kind is Kind.TABLE_HEAD:
            label += "".join(rows[block.start].split())
            if after_lead_in:
                labels[-1] = label
        labels.append(label)
        previous_kind = block.kind
        after_lead_in = bool(lead_in)
    return labels


def _lead_in(rows: Sequence[str], block: Block) -> str:
    if block.kind is not Kind.PARAGRAPH:
        return ""
    text = "".join(rows[block.start : block.end]).strip()
    if not _LABEL.fullmatch(text):
        return ""
    return text


def _stays_under_label(kind: Kind, previous: Kind | None, *, after_lead_in: bool) -> bool:
    if kind is Kind.HEADING:
        return False
    if kind in (Kind.PARAGRAPH, Kind.TABLE_HEAD):
        return after_lead_in
    return kind is Kind.TABLE_ROW or previous in (Kind.PARAGRAPH, kind)
