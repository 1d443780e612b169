"""What the copilot is told of a dossier, however long ago it was said or settled."""

from collections.abc import Sequence

from dossier_core.chains.knowledge import PassedFiles, Review
from dossier_core.chains.memory import Stated
from dossier_core.chains.prompts import fact_line
from dossier_core.model.references import Ref
from dossier_core.model.text import one_line
from dossier_core.service import chain_reports
from dossier_core.service.context import Context

_MOST_FACTS = 100
_MOST_REVIEWS = 20


def sections(ctx: Context, ref: Ref, question: str, told: Sequence[str] = ()) -> dict[str, str]:
    """The parts of a prompt, by heading. One with nothing to say is empty.

    `told` are the lines of facts that the prompt has already.
    """
    result = chain_reports.known_about(ctx, ref, "")
    everything = result.data
    related = chain_reports.known_about(ctx, ref, question).data
    facts = [fact_line(fact) for fact in (*related.facts, *everything.facts)]
    facts = [line for line in facts if line not in told]
    reviews = [*reversed(related.reviews), *reversed(everything.reviews)]
    hits = [f"- {hit.snippet} {hit.citation or ''}" for hit in related.hits]
    return {
        "The person's goals and preferences": _stated_text(everything.stated),
        "Facts from the topic's runs": _first(facts, _MOST_FACTS),
        "Review decisions": _first([_review_line(review) for review in reviews], _MOST_REVIEWS),
        "The last passed files": _files_text(everything.last_passed),
        "From the dossier": "\n".join(hits),
        "What could not be read": "\n".join(result.warnings),
    }


def _first(rows: Sequence[str], most: int) -> str:
    distinct = list(dict.fromkeys(rows))
    shown = distinct[:most]
    if len(distinct) > most:
        shown.append(f"({len(distinct) - most} more are left out; `dossier chain known` has all.)")
    return "\n".join(shown)


def _stated_text(stated: Stated) -> str:
    rows = [f"- Goal: {goal}" for goal in stated.goals]
    rows += [f"- Preference: {preference}" for preference in stated.preferences]
    rows += [f"- {statement}" for statement in stated.other]
    return "\n".join(rows)


def _review_line(review: Review) -> str:
    line = f"- {review.at.astimezone():%Y-%m-%d %H:%M}, {review.chain}, {review.node}: "
    line += review.decision
    if review.note:
        line += f". Note: {one_line(review.note)}"
    return line


def _files_text(passed: PassedFiles | None) -> str:
    if not passed:
        return ""
    standing = "not written"
    if passed.written:
        standing = f"written to {passed.workspace}"
    rows = [f"From {passed.chain}, {passed.run_id}; {standing}:"]
    rows += [f"- {file.path}" for file in passed.files]
    return "\n".join(rows)
