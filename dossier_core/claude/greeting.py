"""What a bound session is told when it starts, resumes or has been compacted."""

from dossier_core.claude.hooks import units
from dossier_core.model.text import clip, one_line
from dossier_core.service import seen, sessions
from dossier_core.service.context import Context

_CAP = 9_900  # over 10,000 UTF-16 units, the client shows only a preview


def greeting(ctx: Context) -> str:
    resumed, warnings, next_actions = sessions.resume(ctx, paged=False)
    if not (state := resumed.state):
        return ""
    header = state.frontmatter
    facts = [
        f'This session is bound to the dossier "{header.name}" (id {header.slug}, revision {state.revision}).',
        f"Status: {header.status}. Priority: {header.fields.priority_label}. Lead: {header.lead or 'none'}. "
        f"Due: {header.due_date or 'none'}.",
        f"Next action: {header.next_action or 'none'}",
        *(f"Note: {warning}" for warning in warnings),
        *(f"To do: {action}" for action in next_actions),
        *(f"Open question: {question}" for question in header.open_questions),
    ]
    guide, body = (
        resumed.distillation_guide,
        f"<distilled-state>\n{state.distilled_state}\n</distilled-state>",
    )
    for parts in ([guide, resumed.operating_instructions, body], [guide, body]):
        if units(text := "\n\n".join(["\n".join(facts), *parts])) <= _CAP:
            return text
    seen.note_unread(ctx, header.slug)
    call = f"The state ({state.tokens}) does not fit here. Call dossier_session now to get it and the guide."
    # At most two units a character, so these fit the cap.
    return "\n".join([*(clip(one_line(fact), 300) for fact in facts[:15]), call])
