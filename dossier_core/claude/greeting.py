"""What a bound session is told when it starts, resumes or has been compacted."""

from collections.abc import Sequence

from dossier_core.claude.lengths import units
from dossier_core.model.ask import Reported, in_one_line
from dossier_core.model.result import Result
from dossier_core.model.text import clip, count, one_line
from dossier_core.service import seen, sessions
from dossier_core.service.context import Context
from dossier_core.service.people import resuming
from dossier_core.service.reading import Recall
from dossier_core.store.sessions import SessionFile

_CAP = 9_900  # over 10,000 UTF-16 units, the client shows only a preview
# A character is at most two units, so this many facts of this length fit the cap.
_MOST_FACTS = 15
_FACT_CHARACTERS = 300
_ROOM_FOR_ASKS = 2_000  # units, beside a state that has them all in its text
_ASK_CHARACTERS = 160  # of an ask's text


def greeting(ctx: Context) -> str:
    """The fullest of three forms that fits: everything, all but the instructions, or the facts."""
    result = resuming.resume(ctx, paged=False)
    resumed = result.data
    state = resumed.state
    if not state:
        return ""
    result = result._replace(next_actions=[*_overdue_save(ctx), *result.next_actions])
    facts = _facts(state, result)
    head = "\n".join([*facts, *_asks(resumed.asks, room=_ROOM_FOR_ASKS)])
    body = f"<distilled-state>\n{state.distilled_state}\n</distilled-state>"
    everything = [head, resumed.distillation_guide, resumed.operating_instructions, body]
    without_instructions = [head, resumed.distillation_guide, body]
    for parts in (everything, without_instructions):
        text = "\n\n".join(parts)
        if units(text) <= _CAP:
            return text

    seen.note_unread(ctx, state.frontmatter.slug)
    lines = [clip(one_line(fact), _FACT_CHARACTERS) for fact in facts[:_MOST_FACTS]]
    advice = (
        f"The state ({state.tokens}) does not fit here. "
        "Call dossier_session now to get it and the guide."
    )
    room = _CAP - units("\n".join([*lines, advice]))
    return "\n".join([*lines, *_asks(resumed.asks, room=room), advice])


def _asks(asks: Sequence[Reported], *, room: int) -> list[str]:
    """A line for each that fits, the soonest first, and one that counts the others."""
    room -= units(_more_asks(len(asks))) + 1
    lines: list[str] = []
    for ask in asks:
        shortened = ask.copy()
        shortened["text"] = clip(ask["text"], _ASK_CHARACTERS)
        line = f"Open ask {in_one_line(shortened, spell=str)}"
        room -= units(line) + 1
        if room < 0:
            return [*lines, _more_asks(len(asks) - len(lines))]
        lines.append(line)
    return lines


def _more_asks(number: int) -> str:
    return f"{count(number, 'more open ask')}: list them with dossier_ask."


def _overdue_save(ctx: Context) -> list[str]:
    """With `-p` the Stop hook cannot ask for a save, so a resumed session is asked here."""
    session = SessionFile(ctx.store.home, ctx.session_id).read()
    turns = session.turns_since_save
    if session.reminded or not 0 < ctx.store.config.save_reminder_turns <= turns:
        return []
    return [f"{count(turns, 'turn')} without a save. Save what is new before you answer."]


def _facts(state: Recall, result: Result[sessions.Resumed]) -> list[str]:
    header = state.frontmatter
    lead = header.lead or "none"
    due = header.due_date or "none"
    next_action = header.next_action or "none"
    priority = header.priority_label
    identifiers = f"id {header.slug}, revision {state.revision}"
    facts = [
        f'This session is bound to the dossier "{header.name}" ({identifiers}).',
        f"Status: {header.status}. Priority: {priority}. Lead: {lead}. Due: {due}.",
        f"Next action: {next_action}",
    ]
    facts += [f"Note: {warning}" for warning in result.warnings]
    facts += [f"To do: {action}" for action in result.next_actions]
    facts += [f"Open question: {question}" for question in header.open_questions]
    return facts
