"""How a dossier's values look. Users' text always enters as `Text`, never as markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import date
from difflib import SequenceMatcher
from itertools import accumulate, cycle
from typing import TYPE_CHECKING

from rich.text import Span, Text

from dossier_core.model import citations
from dossier_core.model.dates import ago, local_day, short_date
from dossier_core.model.fields import UNTRIAGED_LABEL, Fields
from dossier_core.model.listing import Row
from dossier_core.model.text import count, one_line, printable
from dossier_tui.keys import hint_key
from dossier_tui.palette import Palette

if TYPE_CHECKING:
    from dossier_core.service.reading import Recall

STATUS_MARKS = {"active": "●", "waiting": "◐", "blocked": "■", "resolved": "✓", "archived": "·"}
CONFLICT_MARK = "≠"
CHANGED_MARK = "•"
GATE_MARK = "◆"
PRIVATE_MARK = "⊘"
SHARED_MARK = "⇄"
LEGEND = (
    (CHANGED_MARK, "Changed since you last met its lead"),
    (CONFLICT_MARK, "An open conflict"),
    (GATE_MARK, "A chain waits for your review"),
    (PRIVATE_MARK, "Private"),
    (SHARED_MARK, "Shared with a team"),
    ("!", "Overdue, after a date"),
    ("[1]", "A citation of source 1"),
)
_WORDS = re.compile(r"\w+ ?|\n|. ?", re.DOTALL)
_MOST_WORDS_COMPARED = 4000


def plain(text: str, style: str = "") -> Text:
    """One line."""
    line = one_line(printable(text))
    if not style:
        return Text(line)
    return Text(line, spans=[Span(0, len(line), style)])


def prose(text: str, style: str = "") -> Text:
    return Text.assemble((printable(text).expandtabs(4), style))


def with_commands(message: str, palette: Palette) -> Text:
    """What a message puts between backticks stands out in colour instead."""
    styles = cycle(("", palette.accent))
    return Text().join(prose(part, next(styles)) for part in message.split("`"))


def dotted(parts: Iterable[Text], palette: Palette) -> Text:
    separator = Text.assemble((" · ", palette.muted))
    return separator.join(part for part in parts if part)


def topic_name(row: Row, palette: Palette, style: str = "") -> Text:
    """The mark comes first, where a narrow column does not cut it off."""
    name = plain(row.fields.name, style)
    if not row.private:
        return name
    return Text.assemble((f"{PRIVATE_MARK} ", palette.violet), name)


def status_colour(value: str, palette: Palette) -> str:
    colours = {"active": palette.good, "waiting": palette.warn, "blocked": palette.bad}
    return colours.get(value, palette.muted)


def status(value: str, palette: Palette) -> Text:
    return plain(f"{STATUS_MARKS[value]} {value}", status_colour(value, palette))


def priority(fields: Fields, palette: Palette, untriaged: bool = False) -> Text:
    if untriaged:
        return plain(f"+ {UNTRIAGED_LABEL}", palette.warn)
    if not fields.live:
        return plain(fields.priority_label, palette.muted)
    styles = {1: f"bold {palette.violet}", 2: palette.accent, 3: palette.text, 4: palette.muted}
    return plain(fields.priority_label, styles[fields.priority])


def due(fields: Fields, today: date, palette: Palette) -> Text:
    if not fields.due:
        return Text()
    day = short_date(fields.due, today)
    if fields.overdue(today):
        return plain(f"{day}!", f"bold {palette.bad}")
    if not fields.live:
        return plain(day, palette.muted)
    return plain(day)


def _due_in_words(fields: Fields, today: date, palette: Palette) -> Text:
    if not fields.due:
        return Text()
    word = "overdue " if fields.overdue(today) else "due "
    return Text.assemble((word, palette.muted), due(fields, today, palette))


def facts(
    fields: Fields, today: date, palette: Palette, *more: Text, untriaged: bool = False
) -> Text:
    """A dossier's fields on one line, then its next action and open questions."""
    lead = plain(fields.lead) or plain("unassigned", palette.muted)
    when = _due_in_words(fields, today, palette)
    standing = priority(fields, palette, untriaged)
    first_line = [status(fields.status, palette), standing, lead, when, *more]
    rows = [dotted(first_line, palette)]
    if fields.next_action:
        rows.append(Text.assemble(("→ ", palette.accent), plain(fields.next_action)))
    for question in fields.open_questions:
        rows.append(Text.assemble(("? ", palette.warn), plain(question)))
    return Text("\n").join(rows)


def state_facts(state: Recall, today: date, palette: Palette) -> Text:
    """`facts`, then the plan and the monitors."""
    remark = _conflicts_or_age(state, today, palette)
    header = state.frontmatter
    tags = plain(" ".join(f"#{tag}" for tag in header.tags), palette.muted)
    rows = [facts(header.fields, today, palette, tags, remark, untriaged=header.untriaged)]
    if state.frontmatter.private:
        rows.insert(0, plain(f"{PRIVATE_MARK} Private", palette.violet))
    if state.shared_with:
        teams = " and ".join(state.shared_with)
        rows.append(plain(f"{SHARED_MARK} Shared with {teams}", palette.accent))
    if state.plan:
        plan_key = hint_key("plan", "P")
        rows.append(plain(f"▶ {state.plan.summary} · {plan_key} shows it", palette.accent))
    for monitor in state.monitors:
        rows.append(plain(f"◷ {monitor.label}, {monitor.age(today)}", palette.muted))
    return Text("\n").join(rows)


def _conflicts_or_age(state: Recall, today: date, palette: Palette) -> Text:
    if state.conflicts:
        conflicts = count(len(state.conflicts), "conflict")
        settle_key = hint_key("conflict", "x")
        return plain(f"{CONFLICT_MARK} {conflicts}: {settle_key} settles", palette.warn)
    touched_on = local_day(state.frontmatter.last_touched_at)
    return plain(f"touched {ago(touched_on, today)}", palette.muted)


def numbered(text: str, sources: Sequence[str]) -> str:
    """Text with its citations cut down to the source's number and the lines."""

    def marker(match: re.Match[str]) -> str:
        citation = citations.from_match(match)
        if citation.artifact_id not in sources:
            return match[0]
        number = sources.index(citation.artifact_id) + 1
        return str(citation).replace(f"src:{citation.artifact_id}", str(number))

    return citations.PATTERN.sub(marker, text)


def word_difference(old: str, new: str, palette: Palette) -> tuple[Text, Text]:
    """Both texts, with the words that only one of them has picked out."""
    old_text = prose(old)
    new_text = prose(new)
    old_pieces = _WORDS.findall(old_text.plain)
    new_pieces = _WORDS.findall(new_text.plain)
    if len(old_pieces) + len(new_pieces) > _MOST_WORDS_COMPARED:
        old_pieces = old_text.plain.splitlines(keepends=True)
        new_pieces = new_text.plain.splitlines(keepends=True)

    old_offsets = list(accumulate(map(len, old_pieces), initial=0))
    new_offsets = list(accumulate(map(len, new_pieces), initial=0))
    matcher = SequenceMatcher(a=old_pieces, b=new_pieces)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag == "equal":
            continue
        old_text.stylize(f"bold on {palette.removed}", old_offsets[old_start], old_offsets[old_end])
        new_text.stylize(f"bold on {palette.added}", new_offsets[new_start], new_offsets[new_end])
    return old_text, new_text
