"""What one version has that another lacks, by section, in a few words."""

from dossier_core.model import sections
from dossier_core.model.fields import label
from dossier_core.model.proposal import State
from dossier_core.model.sections import Section
from dossier_core.model.text import clip, ended, one_line

_MOST_SECTIONS = 10
_MOST_QUOTED = 2  # entries added to a section, and as many removed
_QUOTED_CHARACTERS = 100


def describe_changes(before: State, after: State) -> list[str]:
    """Such as `status` and `Next Steps (added "Call Legal")`."""
    fields = [label(key) for key in before.fields.changes_to(after.fields)]
    if before.body == after.body:
        return fields
    old = {section.key: section for section in sections.split(before.body)}
    new = {section.key: section for section in sections.split(after.body)}
    nothing = Section("", "")
    changed = [
        _section_change(old.get(key, nothing), new.get(key, nothing))
        for key in old | new
        if old.get(key, nothing).text.split() != new.get(key, nothing).text.split()
    ]
    if len(changed) > _MOST_SECTIONS:
        changed[_MOST_SECTIONS:] = [f"{len(changed) - _MOST_SECTIONS} more sections"]
    return [*fields, *changed]


def _section_change(old: Section, new: Section) -> str:
    name = clip(new.heading or old.heading or "the opening", _QUOTED_CHARACTERS)
    was = sections.entries(old.content)
    now = sections.entries(new.content)
    details = [*_quoted("added", now, without=was), *_quoted("removed", was, without=now)]
    if not details:
        return name
    return f"{name} ({'; '.join(details)})"


def _quoted(verb: str, entries: list[str], without: list[str]) -> list[str]:
    shared = set(without)
    texts = [one_line(sections.unbulleted(entry)) for entry in entries if entry not in shared]
    if not texts:
        return []
    quotes = ", ".join(f'"{clip(text, _QUOTED_CHARACTERS)}"' for text in texts[-_MOST_QUOTED:])
    left_out = len(texts) - _MOST_QUOTED
    if left_out > 0:
        quotes += f" and {left_out} more"
    return [f"{verb} {quotes}"]


def with_shown_sections(known: str, body: str, shown: str) -> str:
    """The body that a reader has in mind, who knew `known` and was then shown part of `body`."""
    if known == body:
        return body
    texts = {section.key: section.text for section in sections.split(known)}
    order = list(texts)
    place = 0
    for section in sections.split(body):
        if section.text and section.text in shown:
            if section.key not in texts:
                order.insert(place, section.key)
            texts[section.key] = section.text
        if section.key in texts:
            place = order.index(section.key) + 1
    return "".join(ended(texts[key]) for key in order)


def headings_only(body: str) -> str:
    """The body that a writer has in mind who has read none of it."""
    return "\n".join(ended(section.heading_lines) for section in sections.split(body)[1:])
