"""Two topics as one. They share no base, so the rule is by section: lists join, and narratives are for the person."""

from dossier_core.model import sections
from dossier_core.model.fields import Fields, Value
from dossier_core.model.merge import Clash, Part
from dossier_core.model.settlement import Settlement, field_dispute
from dossier_core.model.text import lines

_NARRATIVES = ("situation", "current state")
_ONE_VALUE = ("status", "lead", "importance", "urgency", "due_date", "next_action")


def _joined(kept: str, other: str) -> str:
    """`kept`, then what only `other` says."""
    if sections.is_blank(kept):
        return kept if sections.is_blank(other) and kept else other.strip("\n")
    statements = set(sections.entries(kept))
    rows = {row.strip() for row in lines(kept)}
    for entry in sections.entries(other):
        if entry not in statements:
            # Code, tables and items with lines under them only make sense whole.
            whole = any(row[:1] in " \t|`~" for row in lines(entry))
            if new := entry if whole else "".join(row for row in lines(entry) if row.strip() not in rows).rstrip():
                kept = sections.extended(kept, new)
    return kept


def _outline(body: str) -> dict[str, tuple[str, str]]:
    """Heading and content by key, with repeated headings gathered."""
    found: dict[str, tuple[str, str]] = {}
    for section in sections.split(body.replace("\r\n", "\n")):
        heading, earlier = found.get(section.key[0], (section.heading, ""))
        found[section.key[0]] = heading, _joined(earlier, section.content)
    return found


def combine_bodies(target: str, source: str) -> list[Part]:
    ours, theirs = _outline(target), _outline(source)
    title = next((found.line for found in sections.headings(lines(theirs[""][1])) if found.level == 1), None)
    theirs[""] = "", "".join(row for n, row in enumerate(lines(theirs[""][1])) if n != title)
    order = list(ours)
    for key in theirs:
        if key not in order:
            order.insert(sections.place_for(key, order), key)
    parts: list[Part] = []
    for key in order:
        heading = (ours.get(key) or theirs[key])[0]
        mine, other = (side.get(key, ("", ""))[1] for side in (ours, theirs))
        content = _joined(mine, other)
        parts += [("\n" if parts else "") + f"## {heading}\n"] if heading else []
        if key in _NARRATIVES and not sections.is_blank(mine) and content != mine:
            parts.append(Clash(heading, f"{mine}\n", f"{other}\n", f"{content}\n"))
        elif content:
            parts.append(f"{content}\n")
    return parts


def combine(target: Fields, target_body: str, source: Fields, source_body: str) -> Settlement:
    """The target is the current side and the source the proposed one. A value that only one has is simply taken."""
    updates: dict[str, Value] = {key: source.value(key) for key in _ONE_VALUE if not target.value(key)}
    updates["open_questions"] = tuple(dict.fromkeys((*target.open_questions, *source.open_questions)))
    differing = [key for key in _ONE_VALUE if target.value(key) and source.value(key) not in ("", target.value(key))]
    disputes = [field_dispute(key, target.value(key), source.value(key)) for key in differing]
    return Settlement(combine_bodies(target_body, source_body), target.changes_to(target.updated(updates)), disputes)
