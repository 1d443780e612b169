"""A body as a sequence of `##` sections."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.model.errors import invalid
from dossier_core.model.text import lines, name_key

STANDARD = ("Situation", "Decisions", "Findings", "Active Monitors", "Current State", "Next Steps")
_FENCE = re.compile(r"[ \t]*(?:[-*+] +)?(`{3,}(?=[^`]*$)|~{3,})(.*)", re.DOTALL)
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)])[ \t]+")
_PLACEHOLDER = re.compile(r"(?:[-*] )?(?:none|none yet|n/a)\.?", re.IGNORECASE)


class Heading(NamedTuple):
    line: int  # counted from 0
    level: int
    title: str


class Section(NamedTuple):
    heading: str  # empty for the text before the first section
    text: str  # heading line included
    repeat: int = 0  # how many earlier sections have this heading

    @property
    def key(self) -> tuple[str, int]:
        return heading_key(self.heading), self.repeat

    @property
    def content(self) -> str:
        return self.text.partition("\n")[2] if self.heading else self.text


class SectionEdit(NamedTuple):
    heading: str
    text: str
    replace: bool = False


def heading_key(heading: str) -> str:
    return name_key(heading.lstrip("# ").rstrip(": ") or heading)


def fenced(rows: Sequence[str]) -> list[bool]:
    """Which lines belong to fenced code. A fence that never closes is text, so that it cannot hide what follows."""
    marks = [(n, found[1], found[2].strip()) for n, row in enumerate(rows) if (found := _FENCE.match(row))]
    longest_closer: list[dict[str, int]] = [{}]
    for _, fence, info in reversed(marks):
        later = longest_closer[-1]
        longest_closer.append(later if info else later | {fence[0]: max(len(fence), later.get(fence[0], 0))})
    inside = [False] * len(rows)
    start, opener = 0, ""
    for position, (n, fence, info) in enumerate(marks):
        if not opener:
            if longest_closer[len(marks) - position - 1].get(fence[0], 0) >= len(fence):
                start, opener = n, fence
        elif fence.startswith(opener) and not info:
            inside[start : n + 1] = [True] * (n + 1 - start)
            opener = ""
    return inside


def is_fence(row: str) -> bool:
    return bool(_FENCE.match(row))


def unpaired_fences(rows: Sequence[str]) -> set[int]:
    """The lines that are text only for as long as no fence follows to close them."""
    in_code = fenced(rows)
    return {n for n, row in enumerate(rows) if is_fence(row) and not in_code[n]}


def unfenced(row: str) -> str:
    """The line with its fence, if it is one, escaped."""
    found = _FENCE.match(row)
    if not found:
        return row
    escaped = "".join(f"\\{mark}" for mark in found[1])
    return row.replace(found[1], escaped, 1)


def headings(rows: Sequence[str]) -> list[Heading]:
    found = []
    for n, (row, in_code) in enumerate(zip(rows, fenced(rows), strict=True)):
        if not in_code and (match := _HEADING.match(row)):
            title = match[2].strip()
            unclosed = title.rstrip("#")
            found.append(Heading(n, len(match[1]), unclosed.rstrip() if unclosed.endswith(" ") else title))
    return found


def split(body: str) -> list[Section]:
    """The sections, whose texts add up to the body. The first is what precedes any `##` heading."""
    rows = lines(body)
    starts = [(0, ""), *((found.line, found.title) for found in headings(rows) if found.level == 2)]
    ends = [*(start for start, _ in starts[1:]), len(rows)]
    seen: Counter[str] = Counter()
    sections = []
    for (start, heading), end in zip(starts, ends, strict=True):
        sections.append(Section(heading, "".join(rows[start:end]), seen[heading_key(heading)]))
        seen[heading_key(heading)] += 1
    return sections


def find(body: str, heading: str) -> Section | None:
    key = (heading_key(heading), 0)
    return next((section for section in split(body)[1:] if section.key == key), None)


def span(body: str, heading: str) -> range:
    """The lines, from 0, of a section's content."""
    start = 0
    for section in split(body):
        if section.heading and section.key[0] == heading_key(heading):
            return range(start + 1, start + len(lines(section.text)))
        start += section.text.count("\n")
    return range(0)


def title(body: str) -> str:
    return next((found.title for found in headings(lines(body)) if found.level == 1), "")


def is_blank(content: str) -> bool:
    return not content.strip() or bool(_PLACEHOLDER.fullmatch(content.strip()))


def entries(content: str) -> list[str]:
    """A section's statements as written: each list item with its continuation lines, and each paragraph."""
    rows = lines(content.replace("\r\n", "\n"))
    found: list[list[str]] = []
    gap = True
    for row, in_code, was_code in zip(rows, code := fenced(rows), [False, *code], strict=False):
        if found and in_code and was_code:
            found[-1].append(row)
        elif not row.strip():
            gap = True
        elif found and (row[0] in " \t" or not (gap or _ITEM.match(row))):
            found[-1] += ["\n", row] if gap else [row]
            gap = False
        else:
            found.append([row])
            gap = False
    return [text for parts in found if not is_blank(text := "".join(parts).rstrip())]


def items(body: str, heading: str) -> list[str]:
    """The statements under every section with this heading, without their bullets."""
    wanted = [section for section in split(body)[1:] if section.key[0] == heading_key(heading)]
    return [unbulleted(entry) for section in wanted for entry in entries(section.content)]


def unbulleted(entry: str) -> str:
    return entry[found.end() :] if (found := _ITEM.match(entry)) else entry


def extended(content: str, addition: str) -> str:
    """`content` and then `addition`, as one list if both are lists and as separate paragraphs otherwise."""
    if is_blank(content):
        return addition
    one_list = _ITEM.match(addition.lstrip()) and any(_ITEM.match(entry) for entry in entries(content)[-1:])
    return content.rstrip("\r\n") + ("\n" if one_list else "\n\n") + addition


def spaced(text: str) -> str:
    """Text that a heading can follow."""
    if not text or text.endswith(("\n\n", "\n\r\n")):
        return text
    return text + ("\n" if text.endswith("\n") else "\n\n")


def apply(body: str, edits: Sequence[SectionEdit]) -> str:
    for edit in edits:
        body = _apply(body, edit)
    return body


def _apply(body: str, edit: SectionEdit) -> str:
    heading = edit.heading.lstrip("# ").strip()
    if not heading or "\n" in heading or "\r" in heading:
        raise invalid("A section's heading is one line and cannot be empty.")
    text = edit.text.strip("\r\n")
    first, _, rest = text.partition("\n")
    if first.startswith("## ") and heading_key(first.strip()) == heading_key(heading):
        text = rest.lstrip("\r\n")
    if not text.strip() and not edit.replace:
        raise invalid(f'There is nothing to append to "{heading}".')
    sections = split(body)
    texts = [section.text for section in sections]
    keys = [section.key for section in sections]
    if (key := (heading_key(heading), 0)) in keys:
        at = keys.index(key)
        content = text if edit.replace else extended(sections[at].content, text)
        texts[at] = texts[at].partition("\n")[0] + f"\n{content}".rstrip("\n") + "\n"
    else:
        at = place_for(key[0], [name for name, _ in keys])
        texts.insert(at, f"## {heading}\n{text}".rstrip("\n") + "\n")
        texts[at - 1] = spaced(texts[at - 1])
    if at < len(texts) - 1:
        texts[at] = spaced(texts[at])
    return "".join(texts)


def place_for(key: str, present: Sequence[str]) -> int:
    """A standard section goes before the standard ones that follow it; any other goes last."""
    order = [heading_key(name) for name in STANDARD]
    later = order[order.index(key) + 1 :] if key in order else []
    return next((n for n, name in enumerate(present) if name in later), len(present))


def outline(name: str) -> str:
    """The body of a dossier that was created without one."""
    return "\n".join([f"# {name}\n", *(f"## {heading}\n" for heading in STANDARD)])
