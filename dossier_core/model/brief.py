"""What to say about a lead's topics before a meeting: net changes between two versions, and their Markdown."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from dossier_core.model import outline, sections
from dossier_core.model.artifact import Artifact
from dossier_core.model.blocks import Kind
from dossier_core.model.citations import Citation
from dossier_core.model.fields import Fields
from dossier_core.model.text import clip, count, escaped, name_key, one_line

_LABELS = {"decisions": "Decided", "findings": "Found", "current state": "Now", "notes": "Note"}
_MOST_STATEMENTS = 20  # of one section
_NOT_STATEMENTS = (Kind.HEADING, Kind.CODE, Kind.TABLE_HEAD)
_WEEK = 7


class Statement(NamedTuple):
    label: str
    text: str  # Markdown, with its citations


class TopicBrief(NamedTuple):
    slug: str
    revision: str
    fields: Fields
    reasons: Sequence[str] = ()  # why it needs discussing
    moves: Sequence[str] = ()
    statements: Sequence[Statement] = ()
    new_sources: Sequence[Artifact] = ()
    new_questions: Sequence[str] = ()
    progress: str = ""

    @property
    def changed(self) -> bool:
        return bool(self.moves or self.statements or self.new_sources or self.new_questions)


class Item(NamedTuple):
    """Where a topic stands in the Markdown."""

    slug: str
    first_line: int  # from 0
    end_line: int


def reasons_to_discuss(
    fields: Fields, idle_days: int, conflicts: int, today: date, quiet_days: int
) -> list[str]:
    reasons = []
    if fields.status == "blocked":
        reasons.append(
            f"blocked{f': {one_line(fields.next_action)}' if fields.next_action else ''}"
        )
    if fields.live and fields.due and (left := (fields.due - today).days) <= _WEEK:
        when = "today" if not left else f"this week, {fields.due:%a %m/%d}"
        reasons.append(
            f"overdue by {count(-left, 'day')} (due {fields.due:%m/%d})"
            if left < 0
            else f"due {when}"
        )
    if conflicts:
        reasons.append(count(conflicts, "open conflict"))
    if fields.live and 0 < quiet_days <= idle_days:
        reasons.append(f"gone quiet: untouched for {count(idle_days, 'day')}")
    return reasons


def field_moves(before: Fields, after: Fields) -> list[str]:
    pairs = {
        "Name": (before.name, after.name),
        "Status": (before.status, after.status),
        "Priority": (before.priority_label, after.priority_label),
        "Due": (before.due_date, after.due_date),
        "Lead": (
            before.lead,
            after.lead if name_key(after.lead) != name_key(before.lead) else before.lead,
        ),
    }
    moves = [
        f"{label}: {old or 'none'} → {new or 'none'}"
        for label, (old, new) in pairs.items()
        if old != new
    ]
    if before.next_action != after.next_action:
        moves.append(
            f"Next action was: {before.next_action}" if before.next_action else "Next action set"
        )
    return moves + [
        f"No longer asked: {q}" for q in before.open_questions if q not in after.open_questions
    ]


def _by_section(body: str) -> dict[str, tuple[str, list[str]]]:
    """Each section's heading and statements. One under a subheading begins with that subheading."""
    found: dict[str, tuple[str, list[str]]] = {}
    for section in sections.split(body):
        statements = found.setdefault(section.key[0], (section.heading or "Text", []))[1]
        for subheadings, entry in outline.parse(section.content).walk():
            if entry.kind in _NOT_STATEMENTS or sections.is_blank(entry.text):
                continue
            text = one_line(sections.unbulleted(entry.text))
            statements.append(f"{' › '.join(subheadings)}: {text}" if subheadings else text)
    return found


def new_statements(before: str, after: str) -> list[Statement]:
    """What the body says that it did not, and decisions or findings that it no longer has."""
    old, new = _by_section(before), _by_section(after)
    said, says = ({text for _, texts in side.values() for text in texts} for side in (old, new))
    statements = []
    for key, (heading, texts) in new.items():
        fresh = [
            text
            for text in texts
            if text not in said and key not in ("active monitors", "open questions")
        ]
        label = _LABELS.get(key, heading)
        whole = key in ("decisions", "findings")
        statements += [
            Statement(label, text if whole else clip(text, 400))
            for text in fresh[:_MOST_STATEMENTS]
        ]
        if len(fresh) > _MOST_STATEMENTS:
            statements.append(Statement(label, f"and {len(fresh) - _MOST_STATEMENTS} more"))
    gone = [
        text
        for key in ("decisions", "findings")
        for text in old.get(key, ("", []))[1]
        if text not in says
    ]
    statements += [Statement("Removed", text) for text in gone[:_MOST_STATEMENTS]]
    if not statements and before.split() != after.split():
        statements.append(Statement("Edited", "no new statements"))
    return statements


def _summary(topic: TopicBrief) -> str:
    fields = topic.fields
    return " · ".join(
        filter(
            None,
            (fields.status, fields.due_date and f"due {fields.due_date}", escaped(topic.progress)),
        )
    )


def _details(topic: TopicBrief) -> Iterator[str]:
    yield from (f"- {escaped(move)}" for move in topic.moves)
    yield from (
        f"- **{escaped(statement.label)}:** {statement.text}" for statement in topic.statements
    )
    yield from (
        f"- **New source:** {escaped(s.title)} {Citation(s.id)}"
        for s in topic.new_sources[-_MOST_STATEMENTS:]
    )
    if topic.fields.live:
        for question in topic.fields.open_questions:
            yield f"- **{'New' if question in topic.new_questions else 'Open'} question:** {escaped(question)}"
        if topic.fields.next_action:
            yield f"- **Next:** {escaped(topic.fields.next_action)}"


def to_markdown(
    title: str, period: str, groups: dict[str, Sequence[TopicBrief]]
) -> tuple[str, list[Item]]:
    """`groups` has the topics under discuss, changed, finished and unchanged."""
    rows = [f"# {escaped(title)}", "", period]
    items = []
    headings = {
        "discuss": "To discuss",
        "changed": "What changed",
        "finished": "Finished",
        "unchanged": "Unchanged",
    }
    for group, heading in headings.items():
        rows += ["", f"## {heading}", ""] if groups[group] else []
        for n, topic in enumerate(groups[group]):
            name = escaped(topic.fields.name)
            if group == "discuss":
                entry = [f"- **{name}**: {escaped('; '.join(topic.reasons))}"]
            elif group == "unchanged":
                action = topic.fields.next_action
                entry = [
                    f"- **{name}** ({_summary(topic)}){f': {escaped(action)}' if action else ''}"
                ]
            else:
                rows += [""] * bool(n)
                entry = [f"### {name} ({_summary(topic)})", *_details(topic)]
            items.append(Item(topic.slug, len(rows), len(rows) + len(entry)))
            rows += entry
    return "\n".join(
        [*rows, *([] if items else ["", "No open topics, and nothing was finished."]), ""]
    ), items
