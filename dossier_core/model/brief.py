"""What to say about a lead's topics before a meeting, and its Markdown."""

import re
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
from dossier_core.model.statements import MOST_STATEMENTS, UNHEADED
from dossier_core.model.statements import Statement as Statement
from dossier_core.model.statements import new_statements as new_statements
from dossier_core.model.text import count, escaped, name_key, one_line
from dossier_core.model.wikilinks import as_words

ItemKind = Literal["topic", "ask", "agenda"]

_WEEK = 7
_DUE = "Due"
_BLOCKED = "blocked"
_NEXT_SET = "Next action set"
_NEXT_WAS = "Next action was: "
_LITTLE_WORDS = frozenset(("a", "an", "the", "of", "on", "to", "for", "with", "about"))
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
        reasons.append(_blocked_reason(fields))
    if fields.live and fields.due and (fields.due - today).days <= _WEEK:
        reasons.append(_due_reason(fields.due, today))
    if conflicts:
        reasons.append(count(conflicts, "open conflict"))
    if fields.live and 0 < quiet_days <= idle_days:
        reasons.append(f"gone quiet: untouched for {count(idle_days, 'day')}")
    return reasons


def is_held_up(fields: Fields, today: date) -> bool:
    is_overdue = fields.live and fields.due is not None and fields.due < today
    return is_overdue or fields.status == "blocked"


def _blocked_reason(fields: Fields) -> str:
    return _with_next_action(_BLOCKED, one_line(fields.next_action))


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
        moves.append(_NEXT_WAS + before.next_action)
    elif before.next_action != after.next_action:
        moves.append(_NEXT_SET)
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
    in_detail = {topic.slug for group in _GROUPS_IN_DETAIL for topic in groups[group]}
    discussed = {topic.slug for topic in groups["discuss"]}
    for group, heading in _HEADINGS.items():
        begin(heading, groups[group])
        for position, topic in enumerate(groups[group]):
            if position and group in _GROUPS_IN_DETAIL:
                rows.append("")
            added = _rows_of(
                topic,
                group,
                is_detailed=topic.slug in in_detail,
                is_discussed=topic.slug in discussed,
            )
            place(added, kind="topic", item_id=topic.slug, part=group, slug=topic.slug)
    if not items:
        rows.extend(["", "No open topics, and nothing was finished."])
    return "\n".join(rows) + "\n", items


def _rows_of(topic: TopicBrief, group: str, *, is_detailed: bool, is_discussed: bool) -> list[str]:
    """A topic may be in two groups, and only one of them gives its next action."""
    blocked_by = _blocked_reason(topic.fields)
    name = escaped(topic.fields.name)
    if topic.private:
        name += f" {PRIVATE_MARK}"
    if group in _GROUPS_IN_DETAIL:
        return [f"### {name} ({_summary(topic)})", *_details(topic)]
    if group == "discuss":
        reasons = list(topic.reasons) or ["settled"]
        if is_detailed and blocked_by in reasons:
            reasons[reasons.index(blocked_by)] = _BLOCKED
        return [f"- **{name}**: {escaped('; '.join(reasons))}"]
    standing = f"- **{name}** ({_summary(topic)})"
    if not (is_discussed and blocked_by in topic.reasons):
        standing = _with_next_action(standing, escaped(as_words(topic.fields.next_action)))
    # It has news only if it changed while the brief was open, and so kept its place.
    return [standing, *(f"  {row}" for row in _news(topic))]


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


def _telling_words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.casefold()) if word not in _LITTLE_WORDS]


def _only_repeats_next_action(statement: Statement, fields: Fields) -> bool:
    if not fields.live or not statement.label.casefold().startswith("next"):
        return False
    return _telling_words(statement.text) == _telling_words(fields.next_action)


def _statement_text(statement: Statement) -> str:
    text = with_stamps_respelled(statement.text)
    # Without a label before it, a sign or a number could be read as a heading or a list.
    if statement.label == UNHEADED and text[:1].isalpha():
        return text
    return f"**{escaped(statement.label)}:** {text}"


def _news(topic: TopicBrief) -> Iterator[str]:
    if topic.changed_by:
        yield f"- **Changed by:** {escaped(', '.join(topic.changed_by))}"
    for move in topic.moves:
        if move != _NEXT_SET:
            yield f"- {escaped(_move_text(move))}"
    for statement in topic.statements:
        if _only_repeats_next_action(statement, topic.fields):
            continue
        yield f"- {_statement_text(statement)}"
    for note in topic.private_notes:
        yield f"- **Private note:** {with_stamps_respelled(note)}"
    if topic.is_new and len(topic.new_sources) > 1:
        yield f"- **New sources:** {len(topic.new_sources)}"
        return
    for source in topic.new_sources[-MOST_STATEMENTS:]:
        yield f"- **New source:** {escaped(source.title)} {Citation(source.id)}"


def _details(topic: TopicBrief) -> Iterator[str]:
    replaced = [move for move in topic.moves if move.startswith(_NEXT_WAS)]
    if topic.fields.live and topic.fields.next_action:  # it is said beside the new one
        topic = topic._replace(moves=[move for move in topic.moves if move not in replaced])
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
    if not topic.fields.next_action:
        return
    next_action = topic.fields.next_action
    if replaced:
        next_action += f" (was: {replaced[0].removeprefix(_NEXT_WAS)})"
    yield f"- **Next:** {escaped(as_words(next_action))}"
