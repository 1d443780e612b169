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
    """The terms under a Delegation heading, as items or subheadings; failing that, as sections of their own."""
    found = sections.split(body.replace("\r\n", "\n"))[1:]
    holders = [section.content for section in found if "delegation" in section.key[0]]
    terms: dict[str, str] = {}
    term = ""
    for row in lines(
        "".join(holders or [section.text for section in found if section.key[0] in _NAMES])
    ):
        if label := _LABEL.match(row):
            term = _NAMES[name_key(label[1])]
            terms[term] = row[label.end() :] or "\n"
        elif term:
            terms[term] += row
    tidy = {
        term: (first + "\n" + dedent(rest)).strip()
        for term, text in terms.items()
        for first, _, rest in [text.partition("\n")]
    }
    return {term: text for term, text in tidy.items() if text}


def note(fields: Fields, terms: Mapping[str, str], moved: Sequence[str]) -> str:
    """Citations are left out: the colleague has no archive to follow them into."""
    head = " · ".join(
        filter(
            None,
            (
                fields.lead and f"For {escaped(fields.lead)}",
                fields.due_date and f"due {fields.due_date}",
            ),
        )
    )
    blocks = [f"# {escaped(fields.name)}", head]
    if moved:
        blocks.append("\n".join(["## Changed since we agreed", *(f"- {move}" for move in moved)]))
    blocks += [f"## {term}\n{terms[term]}" for term in TERMS if term in terms]
    text = "\n\n".join(filter(None, [*blocks, "\n".join(_REPLY)]))
    return re.sub(f" ?{citations.PATTERN.pattern}", "", text) + "\n"
