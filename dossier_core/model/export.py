"""A topic as Markdown for someone without Dossier, with its citations as footnotes."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import count
from textwrap import indent
from typing import NamedTuple

from dossier_core.model import blocks, citations, sections
from dossier_core.model.citations import Citation, without_citations
from dossier_core.model.fields import Fields
from dossier_core.model.text import escaped, lines, name_key, printable
from dossier_core.model.wikilinks import as_words

REFERENCE = re.compile(r"\[\^(\d{1,9})\]")
_INLINE = re.compile(
    r"(?P<code>(?<![`\\])(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`))"
    rf"| ?(?P<citation>{citations.MENTION.pattern})(?P<following>[(:]?)"
    r"|\\."
    r"|(?P<markup><(?=[a-z/!?])(?!(?:https?://|[\w.+-]+@)[^\s<>]+>)"
    r"|(?<=\])\((?=\s*<?(?:javascript|vbscript):))",
    re.IGNORECASE,
)


class Source(NamedTuple):
    """What a reader is told of a cited source. All of it is plain text."""

    title: str
    detail: str = ""  # which lines, and of when
    url: str = ""
    quote: str = ""
    remark: str = ""  # why there is no quote, or not a whole one


class Footnote(NamedTuple):
    number: int
    source: Source


class Paper(NamedTuple):
    """A topic in the form that both formats are written from."""

    title: str
    facts: Sequence[tuple[str, str]]
    body: str  # Markdown, in which `[^n]` refers to a footnote
    footnotes: Sequence[Footnote]


class _Numbering:
    """Gives each distinct citation a number that the text's own footnotes do not use."""

    def __init__(self, text: str) -> None:
        taken = {int(number) for number in REFERENCE.findall(text)}
        self._free: Iterator[int] = (number for number in count(1) if number not in taken)
        self.numbers: dict[Citation | None, int] = {}  # None stands for the mistyped ones

    def reference(self, mention: str) -> str:
        match = citations.PATTERN.fullmatch(mention.replace("\\", ""))
        citation = None
        if match:
            citation = citations.from_match(match)
        if citation not in self.numbers:
            self.numbers[citation] = next(self._free)
        return f"[^{self.numbers[citation]}]"

    def rewritten(self, match: re.Match[str]) -> str:
        if match["markup"]:
            return "\\" + match["markup"]
        if not match["citation"]:
            return match[0]
        reference = self.reference(match["citation"])
        if match["following"]:  # which would make it a link, or a footnote's definition
            return f"{reference}\\{match['following']}"
        return reference


def paper(
    fields: Fields, body: str, *, day: date, look_up: Callable[[Citation | None], Source]
) -> Paper:
    text = printable("\n\n".join(_parts(fields, body.replace("\r\n", "\n"))))
    numbering = _Numbering(text)
    code = _code_lines(text)
    rows = []
    for index, row in enumerate(lines(text)):
        if index not in code:
            row = _INLINE.sub(numbering.rewritten, as_words(row))
        rows.append(without_citations(row))
    footnotes = [
        Footnote(number=number, source=look_up(citation))
        for citation, number in numbering.numbers.items()
    ]
    facts = {
        "Status": fields.status,
        "Lead": fields.lead,
        "Due": fields.due_date,
        "As of": day.isoformat(),
    }
    return Paper(
        title=without_citations(fields.name),
        facts=[(label, value) for label, value in facts.items() if value],
        body="".join(rows),
        footnotes=footnotes,
    )


def _parts(fields: Fields, body: str) -> list[str]:
    """What there is to say, without the title and the sections that are empty."""
    preamble, *headed = sections.split(body)
    parts = [_without_title(preamble.text, fields.name)]
    if fields.next_action:
        parts.insert(0, f"**Next:** {escaped(as_words(fields.next_action))}")
    for section in headed:
        if section.level == 1 or not sections.is_blank(section.content):
            parts.append(section.text)
    if fields.open_questions:
        questions = [f"- {escaped(as_words(question))}" for question in fields.open_questions]
        parts.append("\n".join(["## Open questions", *questions]))
    return [blocks.with_fences_closed(part).strip("\n") for part in parts if part.strip()]


def _without_title(preamble: str, name: str) -> str:
    rows = lines(preamble)
    for block in blocks.scan(rows):
        if block.level == 1 and name_key(block.title) == name_key(name):
            return "".join([*rows[: block.start], *rows[block.end :]])
    return preamble


def _code_lines(text: str) -> set[int]:
    """As the reader's Markdown viewer will find them, indented and nested code included."""
    from markdown_it import MarkdownIt  # slow to import, and only an export needs it

    found: set[int] = set()
    for token in MarkdownIt("js-default").parse(text):
        if token.type in ("fence", "code_block") and token.map:
            found.update(range(*token.map))
    return found


def as_markdown(paper: Paper) -> str:
    facts = " · ".join(f"**{label}:** {escaped(value)}" for label, value in paper.facts)
    parts = [f"# {escaped(paper.title)}", facts, paper.body, *map(_footnote, paper.footnotes)]
    return printable("\n\n".join(part for part in parts if part)) + "\n"


def _footnote(footnote: Footnote) -> str:
    source = footnote.source
    head = f"[^{footnote.number}]: **{escaped(source.title)}**"
    if source.detail:
        head += f", {source.detail}"
    if source.url:
        head += f", <{source.url}>"
    head = f"{head}. {source.remark}".rstrip()
    if not source.quote:
        return head
    longest_run = max(map(len, re.findall("`+", source.quote)), default=0)
    fence = "`" * max(3, longest_run + 1)
    quote = printable(f"{fence}text\n{source.quote}\n{fence}")
    return f"{head}\n\n{indent(quote, '    ')}"
