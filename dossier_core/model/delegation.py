"""The delegation contract as it stands in a body, and the note that is made from it."""

import re
from collections.abc import Mapping, Sequence
from textwrap import dedent

from dossier_core.model import citations, sections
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
_REPLY = (
    "## Please reply with",
    "- **Accepted**, or what you would change",
    "- Your first step, and when you expect to finish",
    "- Anything above that would stop you, as a question",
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


def note(fields: Fields, terms: Mapping[str, str], moved: Sequence[str]) -> str:
    """Citations are left out: the colleague has no archive to follow them into."""
    address = []
    if fields.lead:
        address.append(f"For {escaped(fields.lead)}")
    if fields.due_date:
        address.append(f"due {fields.due_date}")
    blocks = [f"# {escaped(fields.name)}"]
    if address:
        blocks.append(" · ".join(address))
    if moved:
        blocks.append("\n".join(["## Changed since we agreed", *(f"- {move}" for move in moved)]))
    blocks += [f"## {term}\n{terms[term]}" for term in TERMS if term in terms]
    blocks.append("\n".join(_REPLY))
    return re.sub(f" ?{citations.PATTERN.pattern}", "", "\n\n".join(blocks)) + "\n"
