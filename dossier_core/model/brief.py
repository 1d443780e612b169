"""What to say about a lead's topics before a meeting, and its Markdown."""

from collections import Counter
from collections.abc import Iterator, Sequence, Sized
from datetime import date
from typing import Literal, NamedTuple

from dossier_core.model.artifact import Artifact
from dossier_core.model.brief_opening import (
    AGENDA,
    ASK_HEADINGS,
    PRIVATE_MARK,
    AgendaItem,
    BriefAsk,
    agenda_row,
    ask_row,
)
from dossier_core.model.citations import Citation
from dossier_core.model.date_format import (
    day_text,
    stored_day_text,
    weekday_text,
    with_days_respelled,
    with_stamps_respelled,
)
from dossier_core.model.fields import UNTRIAGED_LABEL, Fields
from dossier_core.model.statements import MOST_STATEMENTS
from dossier_core.model.statements import Statement as Statement
from dossier_core.model.statements import new_statements as new_statements
from dossier_core.model.text import count, escaped, name_key, one_line
from dossier_core.model.wikilinks import as_words

ItemKind = Literal["topic", "ask", "agenda"]

_WEEK = 7
_DUE = "Due"
_FEW = 3  # statements, or questions, of a new topic
_TELLING = ("Now", "Decided", "Note")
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
    is_new: bool = False
    private: bool = False
    private_notes: Sequence[str] = ()
    changed_by: Sequence[str] = ()  # the people; empty if it was the user alone
    untriaged: bool = False  # nobody has chosen its priority, though others in the brief have one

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
        return f"overdue by {count((today - due).days, 'day')} (due {day_text(due, today)})"
    if due == today:
        return "due today"
    return f"due this week, {weekday_text(due, today)}"


def field_moves(before: Fields, after: Fields, *, was_untriaged: bool = False) -> list[str]:
    compared = {
        "Name": (before.name, after.name),
        "Status": (before.status, after.status),
        "Priority": (before.priority_label, after.priority_label),
        _DUE: (before.due_date, after.due_date),
    }
    if was_untriaged and before.priority != after.priority:
        compared["Priority"] = (UNTRIAGED_LABEL, after.priority_label)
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


def few_of(statements: Sequence[Statement]) -> list[Statement]:
    """Enough to introduce a new topic: the first of each kind, the most telling kinds first."""
    if len(statements) <= _FEW:
        return list(statements)
    seen: Counter[str] = Counter()
    grades = []
    for position, statement in enumerate(statements):
        grades.append((seen[statement.label], statement.label not in _TELLING, position))
        seen[statement.label] += 1
    chosen = sorted(position for _, _, position in sorted(grades)[:_FEW])
    return [*(statements[position] for position in chosen), Statement("More", "in the topic")]


def to_markdown(
    title: str,
    period: str,
    groups: dict[str, Sequence[TopicBrief]],
    *,
    asks: Sequence[BriefAsk] = (),
    agenda: Sequence[AgendaItem] = (),
    private_notes: Sequence[str] = (),
) -> tuple[str, list[Item]]:
    """`groups` has the topics under discuss, changed, finished and unchanged."""
    rows = [f"# {escaped(title)}", "", period]
    items = []

    def begin(heading: str, entries: Sized) -> None:
        if entries:
            rows.extend(["", f"## {heading}", ""])

    def place(added: list[str], *, kind: ItemKind, item_id: str, part: str, slug: str) -> None:
        first_line = len(rows)
        rows.extend(added)
        items.append(Item(slug, first_line, len(rows), kind=kind, id=item_id, part=part))

    for part, heading in ASK_HEADINGS.items():
        in_part = [ask for ask in asks if ask.part == part]
        begin(heading, in_part)
        for ask in in_part:
            place([ask_row(ask)], kind="ask", item_id=ask.id, part=part, slug=ask.topic)
    begin("Agenda", agenda)
    for entry in agenda:
        place([agenda_row(entry)], kind="agenda", item_id=entry.text, part=AGENDA, slug="")
    begin("Private notes", private_notes)
    rows.extend(f"- {with_stamps_respelled(note)}" for note in private_notes)
    for group, heading in _HEADINGS.items():
        begin(heading, groups[group])
        for position, topic in enumerate(groups[group]):
            if position and group in _GROUPS_IN_DETAIL:
                rows.append("")
            added = _rows_of(topic, group)
            place(added, kind="topic", item_id=topic.slug, part=group, slug=topic.slug)
    if not items:
        rows.extend(["", "No open topics, and nothing was finished."])
    return "\n".join(rows) + "\n", items


def _rows_of(topic: TopicBrief, group: str) -> list[str]:
    name = escaped(topic.fields.name)
    if topic.private:
        name += f" {PRIVATE_MARK}"
    if group in _GROUPS_IN_DETAIL:
        return [f"### {name} ({_summary(topic)})", *_details(topic)]
    if group == "discuss":
        reasons = "; ".join(topic.reasons) or "settled"
        return [f"- **{name}**: {escaped(reasons)}"]
    standing = f"- **{name}** ({_summary(topic)})"
    rows = [_with_next_action(standing, escaped(as_words(topic.fields.next_action)))]
    # It has news only if it changed while the brief was open, and so kept its place.
    return rows + [f"  {row}" for row in _news(topic)]


def _summary(topic: TopicBrief) -> str:
    parts = [topic.fields.status]
    if topic.untriaged:
        parts.append(UNTRIAGED_LABEL)
    if topic.fields.due_date:
        parts.append(f"due {stored_day_text(topic.fields.due_date)}")
    if topic.progress:
        parts.append(escaped(topic.progress))
    return " · ".join(parts)


def _move_text(move: str) -> str:
    if move.startswith(f"{_DUE}: "):
        return with_days_respelled(move)
    return as_words(move)


def _news(topic: TopicBrief) -> Iterator[str]:
    if topic.changed_by:
        yield f"- **Changed by:** {escaped(', '.join(topic.changed_by))}"
    for move in topic.moves:
        yield f"- {escaped(_move_text(move))}"
    for statement in topic.statements:
        yield f"- **{escaped(statement.label)}:** {with_stamps_respelled(statement.text)}"
    for note in topic.private_notes:
        yield f"- **Private note:** {with_stamps_respelled(note)}"
    if topic.is_new and len(topic.new_sources) > 1:
        yield f"- **New sources:** {len(topic.new_sources)}"
        return
    for source in topic.new_sources[-MOST_STATEMENTS:]:
        yield f"- **New source:** {escaped(source.title)} {Citation(source.id)}"


def _details(topic: TopicBrief) -> Iterator[str]:
    yield from _news(topic)
    if not topic.fields.live:
        return
    questions = topic.fields.open_questions
    if topic.is_new and len(questions) > _FEW:
        yield f"- **Open questions:** {len(questions)}, of which the latest:"
        questions = questions[-1:]
    for question in questions:
        age = "New" if question in topic.new_questions else "Open"
        yield f"- **{age} question:** {escaped(as_words(question))}"
    if topic.fields.next_action:
        yield f"- **Next:** {escaped(as_words(topic.fields.next_action))}"
