"""How a dossier's values look. Users' text always enters as `Text`, never as markup."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from difflib import SequenceMatcher

from rich.text import Span, Text

from dossier_core.model import citations
from dossier_core.model.dates import ago, local_day, short_date
from dossier_core.model.fields import Fields
from dossier_core.model.text import count, one_line, printable
from dossier_core.service.reading import Recall
from dossier_tui.palette import Palette

STATUS_MARKS = {"active": "●", "waiting": "◐", "blocked": "■", "resolved": "✓", "archived": "·"}
CONFLICT_MARK = "≠"
CHANGED_MARK = "•"
GATE_MARK = "◆"
LEGEND = (
    (CHANGED_MARK, "Changed since you last met its lead"),
    (CONFLICT_MARK, "An open conflict"),
    (GATE_MARK, "A chain waits for your review"),
    ("12/20!", "Overdue"),
    ("[1]", "A citation of source 1"),
)
_WORDS = re.compile(r"\w+ ?|\n|. ?", re.DOTALL)
_MOST_WORDS_COMPARED = 4000


def plain(text: str, style: str = "") -> Text:
    """One line."""
    line = one_line(printable(text))
    return Text(line, spans=[Span(0, len(line), style)] if style else None)


def prose(text: str, style: str = "") -> Text:
    return Text.assemble((printable(text).expandtabs(4), style))


def dotted(parts: Iterable[Text], palette: Palette) -> Text:
    return Text.assemble((" · ", palette.muted)).join(part for part in parts if part)


def status(value: str, palette: Palette) -> Text:
    colour = {"active": palette.good, "waiting": palette.warn, "blocked": palette.bad}.get(
        value, palette.muted
    )
    return plain(f"{STATUS_MARKS[value]} {value}", colour)


def priority(fields: Fields, palette: Palette) -> Text:
    styles = {1: f"bold {palette.violet}", 2: palette.accent, 3: palette.text, 4: palette.muted}
    return plain(fields.priority_label, styles[fields.priority] if fields.live else palette.muted)


def due(fields: Fields, today: date, palette: Palette) -> Text:
    if not fields.due:
        return Text()
    if fields.overdue(today):
        return plain(f"{short_date(fields.due, today)}!", f"bold {palette.bad}")
    return plain(short_date(fields.due, today), "" if fields.live else palette.muted)


def facts(fields: Fields, today: date, palette: Palette, *more: Text) -> Text:
    """A dossier's fields on one line, then its next action and open questions."""
    when = due(fields, today, palette)
    when = (
        Text.assemble(("overdue " if fields.overdue(today) else "due ", palette.muted), when)
        if when
        else when
    )
    lead = plain(fields.lead) or plain("unassigned", palette.muted)
    rows = [
        dotted(
            [status(fields.status, palette), priority(fields, palette), lead, when, *more], palette
        )
    ]
    if fields.next_action:
        rows.append(Text.assemble(("→ ", palette.accent), plain(fields.next_action)))
    rows += [
        Text.assemble(("? ", palette.warn), plain(question)) for question in fields.open_questions
    ]
    return Text("\n").join(rows)


def state_facts(state: Recall, today: date, palette: Palette) -> Text:
    conflicts = (
        f"{CONFLICT_MARK} {count(len(state.conflicts), 'conflict')}: x settles"
        if state.conflicts
        else ""
    )
    touched = plain(
        f"touched {ago(local_day(state.frontmatter.last_touched_at), today)}", palette.muted
    )
    monitors = [
        plain(f"◷ {monitor.label}, {monitor.age(today)}", palette.muted)
        for monitor in state.monitors
    ]
    head = facts(
        state.frontmatter.fields, today, palette, plain(conflicts, palette.warn) or touched
    )
    plan = [plain(f"▶ {state.plan.summary} · P shows it", palette.accent)] if state.plan else []
    return Text("\n").join([head, *plan, *monitors])


def numbered(text: str, sources: Sequence[str]) -> str:
    """Text with its citations cut down to the source's number and the lines."""

    def marker(match: re.Match[str]) -> str:
        found = citations.from_match(match)
        if found.artifact_id not in sources:
            return match[0]
        return str(found).replace(
            f"src:{found.artifact_id}", str(sources.index(found.artifact_id) + 1)
        )

    return citations.PATTERN.sub(marker, text)


def word_difference(old: str, new: str, palette: Palette) -> tuple[Text, Text]:
    """Both texts, with the words that only one of them has picked out."""
    left, right = prose(old), prose(new)
    a, b = _WORDS.findall(left.plain), _WORDS.findall(right.plain)
    if len(a) + len(b) > _MOST_WORDS_COMPARED:
        a, b = left.plain.splitlines(keepends=True), right.plain.splitlines(keepends=True)
    x = y = 0
    for tag, a1, a2, b1, b2 in SequenceMatcher(None, a, b).get_opcodes():
        gone, come = "".join(a[a1:a2]), "".join(b[b1:b2])
        if tag != "equal":
            left.stylize(f"bold on {palette.removed}", x, x + len(gone))
            right.stylize(f"bold on {palette.added}", y, y + len(come))
        x, y = x + len(gone), y + len(come)
    return left, right
