"""The delegation contract as it stands in a body, and the note that is made from it."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from textwrap import dedent, indent

from dossier_core.model import citations, sections
from dossier_core.model.blocks import with_fences_closed
from dossier_core.model.fields import Fields
from dossier_core.model.text import escaped, lines, name_key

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
    parts["Still open"] = _listed([escaped(question) for question in fields.open_questions])
    parts["When you finish, report"] = _listed(_REPORT)
    parts["Please reply with"] = _listed(_REPLY)
    blocks = [f"# {escaped(fields.name)}"]
    if address:
        blocks.append(" · ".join(address))
    blocks += [f"## {heading}\n{text}" for heading, text in parts.items() if text]
    return citations.without_citations("\n\n".join(blocks)) + "\n"


def _listed(items: Sequence[str]) -> str:
    return "\n".join(f"- {indent(_tidied(item), '  ').lstrip()}" for item in items)


def _content(body: str, heading: str) -> str:
    found = sections.find(body.replace("\r\n", "\n"), heading)
    if not found or sections.is_blank(found.content):
        return ""
    return with_fences_closed(found.content).strip()


def _decisions(body: str) -> list[str]:
    """Whole tables are kept together, since a row means little without its head."""
    decided: list[str] = []
    for item in sections.items(body, "Decisions"):
        if item.startswith("|") and decided and decided[-1].startswith("|"):
            decided[-1] += f"\n{item}"
        elif not _REJECTED.match(item):
            decided.append(item)
    return decided


def _rejected(body: str) -> list[str]:
    """The statements marked `[Rejected]`, and all under a heading such as Rejected paths."""
    found = []
    for section in sections.split(body):
        for item in map(sections.unbulleted, sections.entries(section.content)):
            if _REJECTED.match(item) or section.name.startswith("rejected"):
                found.append(_REJECTED.sub("", item, count=1))
    return found
