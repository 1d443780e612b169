"""The command that prints one dossier, under both of its names."""

import click

from dossier_core.model.date_format import stored_day_text
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import reading
from dossier_core.service.context import Context
from dossier_tui.cli.arguments import dossier_argument
from dossier_tui.cli.common import reporting


def _state_text(state: reading.Recall) -> str:
    header = state.frontmatter
    facts: list[tuple[str, object]] = [
        ("Name", header.name),
        ("Id", f"{header.id} ({header.slug})"),
        ("Status", header.status),
        ("Priority", header.priority_label),
        ("Lead", header.lead),
        ("Due", stored_day_text(header.due_date)),
        ("Tags", ", ".join(header.tags)),
        ("Next", header.next_action),
    ]
    if header.private:
        facts.append(("Private", "yes: left out of briefs, recaps, digests and exports"))
    facts.append(("Shared", ", ".join(state.shared_with)))
    for question in header.open_questions:
        facts.append(("Question", question))
    if state.plan:
        facts.append(("Plan", state.plan.summary.removeprefix("plan ")))
    facts += _link_facts(state)
    facts.append(("Revision", state.revision))
    facts.append(("Size", state.tokens))
    lines = [f"{label:<9} {value}" for label, value in facts if value]
    return "\n".join([*lines, "", state.distilled_state])


def _link_facts(state: reading.Recall) -> list[tuple[str, str]]:
    facts = []
    if state.mentioned_in:
        facts.append(("Mentioned", "in " + ", ".join(each.slug for each in state.mentioned_in)))
    linked = [link.topics[0] for link in state.links if len(link.topics) == 1]
    facts.append(("Links to", ", ".join(dict.fromkeys(linked))))
    for link in state.links:
        if len(link.topics) > 1:
            facts.append(("Ambiguous", f"[[{link.name}]] may be {' or '.join(link.topics)}"))
    dead = [f"[[{link.name}]]" for link in state.links if link.is_dead]
    facts.append(("No topic", ", ".join(dead)))
    return facts


@click.command()
@dossier_argument
@click.option("--section", default="", help="Only the section with this heading.")
@reporting(_state_text, bare=True)
def show(ctx: Context, dossier: Ref, section: str) -> Result[reading.Recall]:
    """Print a dossier's fields, revision and distilled state."""
    return reading.recall(ctx, dossier, section)


recall = click.Command(
    "recall", callback=show.callback, params=show.params, help="The same as show."
)
