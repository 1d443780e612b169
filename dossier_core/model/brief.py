"""What to say about a lead's topics before a meeting, and its Markdown."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal, NamedTuple

from dossier_core.model.artifact import Artifact
from dossier_core.model.citations import Citation
from dossier_core.model.fields import Fields
from dossier_core.model.statements import MOST_STATEMENTS
from dossier_core.model.statements import Statement as Statement
from dossier_core.model.statements import new_statements as new_statements
from dossier_core.model.text import count, escaped, name_key, one_line

ItemKind = Literal["topic", "ask", "agenda"]

_WEEK = 7
_HEADINGS = {
    "discuss": "To discuss",
    "changed": "What changed",
    "finished": "Finished",
    "unchanged": "Unchanged",
}
_GROUPS_IN_DETAIL = ("changed", "finished")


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
    """Where a topic, an ask or an agenda item stands in the Markdown."""

    slug: str  # the topic, or the one that an ask is in; empty for what is on a person's page
    first_line: int  # from 0
    end_line: int
    kind: ItemKind = "topic"
    id: str = ""  # a topic's slug, an ask's id, or an agenda item's words
    part: str = ""  # such as "to_chase", "agenda" or "changed"


def reasons_to_discuss(
    fields: Fields, idle_days: int, conflicts: int, today: date, quiet_days: int
) -> list[str]:
    reasons = []
    if fields.status == "blocked":
        reasons.append(_with_next_action("blocked", one_line(fields.next_action)))
    if fields.live and fields.due and (fields.due - today).days <= _WEEK:
        reasons.append(_due_reason(fields.due, today))
    if conflicts:
        reasons.append(count(conflicts, "open conflict"))
    if fields.live and 0 < quiet_days <= idle_days:
        reasons.append(f"gone quiet: untouched for {count(idle_days, 'day')}")
    return reasons


def _with_next_action(text: str, next_action: str) -> str:
    if not next_action:
        return text
    return f"{text}: {next_action}"


def _due_reason(due: date, today: date) -> str:
    if due < today:
        return f"overdue by {count((today - due).days, 'day')} (due {due:%m/%d})"
    if due == today:
        return "due today"
    return f"due this week, {due:%a %m/%d}"


def field_moves(before: Fields, after: Fields) -> list[str]:
    compared = {
        "Name": (before.name, after.name),
        "Status": (before.status, after.status),
        "Priority": (before.priority_label, after.priority_label),
        "Due": (before.due_date, after.due_date),
    }
    if name_key(before.lead) != name_key(after.lead):
        compared["Lead"] = (before.lead, after.lead)
    moves = []
    for label, (old, new) in compared.items():
        if old != new:
            moves.append(f"{label}: {old or 'none'} → {new or 'none'}")
    if before.next_action and before.next_action != after.next_action:
        moves.append(f"Next action was: {before.next_action}")
    elif before.next_action != after.next_action:
        moves.append("Next action set")
    for question in before.open_questions:
        if question not in after.open_questions:
            moves.append(f"No longer asked: {question}")
    return moves


def to_markdown(
    title: str, period: str, groups: dict[str, Sequence[TopicBrief]]
) -> tuple[str, list[Item]]:
    """`groups` has the topics under discuss, changed, finished and unchanged."""
    rows = [f"# {escaped(title)}", "", period]
    items = []
    for group, heading in _HEADINGS.items():
        if groups[group]:
            rows += ["", f"## {heading}", ""]
        for position, topic in enumerate(groups[group]):
            if position and group in _GROUPS_IN_DETAIL:
                rows.append("")
            first_line = len(rows)
            rows += _rows_of(topic, group)
            place = Item(topic.slug, first_line, end_line=len(rows), id=topic.slug, part=group)
            items.append(place)
    if not items:
        rows += ["", "No open topics, and nothing was finished."]
    return "\n".join(rows) + "\n", items


def _rows_of(topic: TopicBrief, group: str) -> list[str]:
    name = escaped(topic.fields.name)
    if group in _GROUPS_IN_DETAIL:
        return [f"### {name} ({_summary(topic)})", *_details(topic)]
    if group == "discuss":
        reasons = "; ".join(topic.reasons) or "settled"
        return [f"- **{name}**: {escaped(reasons)}"]
    standing = f"- **{name}** ({_summary(topic)})"
    rows = [_with_next_action(standing, escaped(topic.fields.next_action))]
    # It has news only if it changed while the brief was open, and so kept its place.
    return rows + [f"  {row}" for row in _news(topic)]


def _summary(topic: TopicBrief) -> str:
    parts = [topic.fields.status]
    if topic.fields.due_date:
        parts.append(f"due {topic.fields.due_date}")
    if topic.progress:
        parts.append(escaped(topic.progress))
    return " · ".join(parts)


def _news(topic: TopicBrief) -> Iterator[str]:
    for move in topic.moves:
        yield f"- {escaped(move)}"
    for statement in topic.statements:
        yield f"- **{escaped(statement.label)}:** {statement.text}"
    for source in topic.new_sources[-MOST_STATEMENTS:]:
        yield f"- **New source:** {escaped(source.title)} {Citation(source.id)}"


def _details(topic: TopicBrief) -> Iterator[str]:
    yield from _news(topic)
    if not topic.fields.live:
        return
    for question in topic.fields.open_questions:
        age = "New" if question in topic.new_questions else "Open"
        yield f"- **{age} question:** {escaped(question)}"
    if topic.fields.next_action:
        yield f"- **Next:** {escaped(topic.fields.next_action)}"
