"""Two topics as one. They share no base: lists join, and narratives are for the person."""

from dossier_core.model.fields import Fields, Value
from dossier_core.model.merge import Part, join_bodies
from dossier_core.model.settlement import Settlement, field_dispute

_ONE_VALUE = ("status", "lead", "importance", "urgency", "due_date", "next_action")


def combine_bodies(target: str, source: str) -> list[Part]:
    return join_bodies(target.replace("\r\n", "\n"), source.replace("\r\n", "\n"))


def combine(target: Fields, target_body: str, source: Fields, source_body: str) -> Settlement:
    """The target is the current side. A value that only one of them has is simply taken."""
    updates: dict[str, Value] = {}
    disputes = []
    for key in _ONE_VALUE:
        ours, theirs = target.value(key), source.value(key)
        if theirs and not ours:
            updates[key] = theirs
        elif theirs and theirs != ours:
            disputes.append(field_dispute(key, ours, theirs))
    questions = tuple(dict.fromkeys((*target.open_questions, *source.open_questions)))
    if questions != target.open_questions:
        updates["open_questions"] = questions
    return Settlement(combine_bodies(target_body, source_body), updates, disputes)
