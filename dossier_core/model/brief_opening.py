"""What a brief opens with: the asks between two people, and the agenda."""

from datetime import date
from typing import NamedTuple

from dossier_core.model.date_format import weekday_text
from dossier_core.model.text import escaped, name_key

AGENDA = "agenda"
ASK_HEADINGS = {
    "owe": "You owe",
    "to_raise": "To raise",
    "to_chase": "To chase",
    "on_its_way": "On its way",
    "delivered": "Delivered",
}
PRIVATE_MARK = "(private)"
_BOXES = {"done": "[x]", "dropped": "[-]"}


class BriefAsk(NamedTuple):
    id: str
    text: str
    giver: str
    taker: str
    state: str
    due: str
    raised: str
    promised: str
    closed: str
    topic: str  # a slug; empty on a person's page
    topic_name: str
    private: bool
    part: str  # a key of ASK_HEADINGS
    remarks: str = ""  # who, when and where, as the brief says it


class AgendaItem(NamedTuple):
    text: str
    covered: bool = False


def remarks_on(ask: BriefAsk, *, me: str, person: str, today: date) -> str:
    """Names are given only where they are not the two who meet."""
    meeting = {name_key(me), name_key(person)}
    remarks = []
    if name_key(ask.giver) not in meeting:
        remarks.append(f"from {ask.giver}")
    if name_key(ask.taker) not in meeting:
        remarks.append(f"for {ask.taker}")
    remarks += dates_of(ask, today)
    if ask.topic_name:
        remarks.append(ask.topic_name)
    return " · ".join(remarks)


def dates_of(ask: BriefAsk, today: date) -> list[str]:
    if ask.state in _BOXES:
        return [f"{ask.state} {_day(ask.closed, today)}".strip()]
    dates = []
    if ask.due:
        verb = "was due" if ask.due < today.isoformat() else "due"
        dates.append(f"{verb} {_day(ask.due, today)}")
    if ask.promised:
        verb = "was promised" if ask.promised < today.isoformat() else "promised"
        dates.append(f"{verb} for {_day(ask.promised, today)}")
    elif ask.raised:
        dates.append(f"raised {_day(ask.raised, today)}")
    return dates


def _day(written: str, today: date) -> str:
    if not written:
        return ""
    return weekday_text(date.fromisoformat(written), today)


def ask_row(ask: BriefAsk) -> str:
    row = f"- {_BOXES.get(ask.state, '[ ]')} {ask.text}"
    if ask.remarks:
        row += f" · {escaped(ask.remarks)}"
    if ask.private:
        row += f" {PRIVATE_MARK}"
    return row


def agenda_row(item: AgendaItem) -> str:
    if item.covered:
        return f"- [x] {item.text}"
    return f"- [ ] {item.text}"
