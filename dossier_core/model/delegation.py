"""The delegation contract as it stands in a body, and the note that is made from it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from textwrap import dedent, indent
from typing import NamedTuple

from dossier_core.model import sections
from dossier_core.model.blocks import with_fences_closed
from dossier_core.model.fields import Fields
from dossier_core.model.outline import parse
from dossier_core.model.text import escaped, lines, name_key
from dossier_core.model.wikilinks import as_words, unlinked

TERMS = (
    "Objective",
    "Success Criteria",
    "Validation",
    "Constraints",
    "Decision Rights",
    "Escalation",
)
AGREED = "Agreed"
_NAMES = {name_key(term): term for term in (*TERMS, AGREED)}
_LABEL = re.compile(
    rf"(?:[-*+] +|#+ +|\d+[.)] +)?[*_]*({'|'.join(_NAMES)})[*_]*(?::(?:\*\*|__)?|\s*$)\s*",
    re.IGNORECASE,
)
_REJECTED = re.compile(
    r"\A(?:\[?\d{4}-\d\d-\d\d\]?:? )?[*_]*(?:\[rejected\]:?|rejected[*_]*:)[*_]*\s*",
    re.IGNORECASE,
)
_REJECTED_TITLE = re.compile(r"[*_]*rejected", re.IGNORECASE)
_REPORT = (
    "**Outcome:** done, partly done or stopped, against each success criterion",
    "**Evidence:** what you checked, and where I can see it",
    "**Decisions** that you made, and anything that departs from this note",
    "**Left over:** what remains, and who has it",
)
_REPLY = (
    "**Accepted**, or what you would change",
    "Your first step, and when you expect to finish",
    "Anything above that would stop you, as a question",
)


def contract(body: str) -> dict[str, str]:
    """The terms under a Delegation heading, as items or subheadings; else as whole sections."""
    found = [section for section in sections.split(body.replace("\r\n", "\n")) if section.heading]
    holders = [section.content for section in found if "delegation" in section.name]
    if not holders:
        holders = [section.text for section in found if section.name in _NAMES]
    terms = {term: _tidied(text) for term, text in _labelled("".join(holders)).items()}
    return {term: text for term, text in terms.items() if text}


def _labelled(text: str) -> dict[str, str]:
    """What follows each term's label, up to the next label."""
    terms: dict[str, str] = {}
    term = ""
    for row in lines(text):
        label = _LABEL.match(row)
        if label:
            term = _NAMES[name_key(label[1])]
            terms[term] = row[label.end() :] or "\n"
        elif term:
            terms[term] += row
    return terms


def _tidied(text: str) -> str:
    first, _, rest = text.partition("\n")
    return f"{first}\n{dedent(rest)}".strip()


def note(
    fields: Fields,
    terms: Mapping[str, str],
    moved: Sequence[str],
    *,
    body: str = "",
    their_time: datetime | None = None,
) -> str:
    """Citations are left out: the colleague has no archive to follow them into."""
    address = []
    if fields.lead:
        address.append(f"For {escaped(fields.lead)}")
    if fields.due_date:
        address.append(f"due {fields.due_date}")
    if their_time:
        address.append(f"written {their_time:%a %Y-%m-%d %H:%M} your time ({their_time.tzinfo})")
    parts = {"Changed since we agreed": _listed(moved)}
    parts["Situation"] = _content(body, "Situation")
    parts |= {term: terms.get(term, "") for term in TERMS}
    parts["Already decided"] = _listed(_decisions(body))
    parts["Already ruled out"] = _listed(_rejected(body))
    parts["Still open"] = _listed(
        [escaped(as_words(question)) for question in fields.open_questions]
    )
    parts["When you finish, report"] = _listed(_REPORT)
    parts["Please reply with"] = _listed(_REPLY)
    blocks = [f"# {escaped(fields.name)}"]
    if address:
        blocks.append(" · ".join(address))
    blocks += [f"## {heading}\n{text}" for heading, text in parts.items() if text]
    return unlinked("\n\n".join(blocks)) + "\n"


def _listed(items: Sequence[str]) -> str:
    return "\n".join(f"- {indent(_tidied(item), '  ').lstrip()}" for item in items)


def _content(body: str, heading: str) -> str:
    found = sections.find(body.replace("\r\n", "\n"), heading)
    if not found or sections.is_blank(found.content):
        return ""
    return with_fences_closed(found.content).strip()


class _Statement(NamedTuple):
    section: str
    text: str
    is_rejected: bool


def _statements(body: str) -> Iterator[_Statement]:
    """One is rejected if it is marked `[Rejected]`, or under a heading such as Rejected paths."""
    for section in sections.split(body.replace("\r\n", "\n"))[1:]:
        for path, entry in parse(section.content).walk():
            titles = (section.heading, *path, entry.topic, entry.label)
            all_rejected = any(_REJECTED_TITLE.match(title) for title in titles)
            text, marks = _REJECTED.subn("", sections.unbulleted(entry.text.rstrip()))
            is_title = entry.opens_label and _REJECTED_TITLE.match(entry.text)
            if not is_title and not sections.is_blank(text):
                yield _Statement(section.name, text, is_rejected=all_rejected or marks > 0)


def _decisions(body: str) -> list[str]:
    standing = [each for each in _statements(body) if not each.is_rejected]
    return _tables_joined([each.text for each in standing if each.section == "decisions"])


def _rejected(body: str) -> list[str]:
    return _tables_joined([each.text for each in _statements(body) if each.is_rejected])


def _tables_joined(statements: Sequence[str]) -> list[str]:
    """A row means little without its table's head."""
    joined: list[str] = []
    for text in statements:
        if text.startswith("|") and joined and joined[-1].startswith("|"):
            joined[-1] += f"\n{text}"
        else:
            joined.append(text)
    return joined
