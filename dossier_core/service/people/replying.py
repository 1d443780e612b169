"""A colleague's reply to a delegation note: first understood, and then recorded."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from dossier_core.model.artifact import NewArtifact
from dossier_core.model.citations import without_citations
from dossier_core.model.dates import in_full, typed_date
from dossier_core.model.delegation_reply import Reading, read_reply
from dossier_core.model.errors import invalid
from dossier_core.model.fields import Fields
from dossier_core.model.ids import derived_id
from dossier_core.model.references import Ref, Slug
from dossier_core.model.result import Result
from dossier_core.model.text import escaped, name_key
from dossier_core.service.context import Context
from dossier_core.service.people import asks
from dossier_core.service.saving import SaveRequest, edit_questions, save
from dossier_core.service.screening import Screen


class Reply(NamedTuple):
    """What recording it would do. The two ids are filled in once it is recorded."""

    slug: Slug
    text: str
    colleague: str
    accepted: bool
    promised: str  # ISO; empty if there is no day to hold them to
    understood: str  # the above, in words
    questions: Sequence[str]
    artifact_id: str = ""
    ask_id: str = ""

    def describe(self) -> str:
        questions = [f"Open question: {question}" for question in self.questions]
        return "\n".join([self.understood, *questions])


def understand_reply(ctx: Context, ref: Ref, text: str, *, promised: str = "") -> Result[Reply]:
    """Writes nothing. `promised` is the user's word that they accepted, and for which day."""
    if not text.strip():
        raise invalid("The reply is empty. Paste what they wrote.")
    folder = ctx.store.locate(ref, by_name=True)
    fields = folder.read().fields
    if not fields.lead or name_key(fields.lead) == name_key(ctx.author):
        raise invalid(
            f"No colleague leads {folder.slug}, so nobody can be held to this reply. "
            f"Make its writer the lead first: `dossier lead {folder.slug} NAME`."
        )
    screen = Screen(ctx)
    text = screen.text(text)
    today = ctx.store.today()
    reading = read_reply(text, today)
    if promised:
        reading = reading._replace(accepted=True, finish=typed_date(promised, today))
    day = _promised_day(reading, fields, today)
    reply = Reply(
        slug=folder.slug,
        text=text,
        colleague=fields.lead,
        accepted=reading.accepted,
        promised=str(day or ""),
        understood=_in_words(reading, fields.lead, day),
        questions=[new for new in reading.questions if new not in fields.open_questions],
    )
    return Result(reply, screen.warnings("the reply"))


def _promised_day(reading: Reading, fields: Fields, today: date) -> date | None:
    """To accept the note and say nothing of time is to accept its due date."""
    if not reading.accepted:
        return None
    if reading.finish:
        return reading.finish
    if reading.finish_unclear or not fields.due or fields.due < today:
        return None
    return fields.due


def _in_words(reading: Reading, colleague: str, day: date | None) -> str:
    if not reading.accepted:
        return f"Not read as an acceptance, since {reading.doubt}: no ask."
    if not day:
        return f"{colleague} accepts, with no clear day to finish: a raised ask."
    if not reading.finish:
        return f"{colleague} accepts the note's due date: an ask promised for {in_full(day)}."
    return f"{colleague} accepts: an ask promised for {in_full(day)}."


def record_reply(ctx: Context, reply: Reply) -> Result[Reply]:
    """The source goes first, so that their words are kept whatever happens after."""
    source = NewArtifact(
        title=f"Reply from {reply.colleague} to the delegation note",
        content=reply.text,
        type="decision_evidence",
        content_format="txt",
        provenance={"origin": f"a reply given through the {ctx.actor}"},
        id=derived_id("art", f"{reply.slug} {ctx.store.today()} {reply.text}"),  # once, if repeated
    )
    archived = save(ctx, reply.slug, SaveRequest(artifacts=[source], event="link"))
    reply = reply._replace(artifact_id=source.id)
    if reply.questions:
        edit_questions(ctx, reply.slug, "add", reply.questions)
    if reply.accepted:
        reply = reply._replace(ask_id=_hold_to(ctx, reply))
    return Result(reply, archived.warnings)


def _hold_to(ctx: Context, reply: Reply) -> str:
    """Add the ask for the delegated work, or find the open one, and answer its id."""
    fields = ctx.store.locate(reply.slug).read().fields
    words = f"Deliver {escaped(without_citations(fields.name))}"
    theirs = asks.list_asks(ctx, person=reply.colleague, topic=reply.slug).data
    ask = next((row for row in theirs if row.text == words), None)
    if not ask:
        ask = asks.add_ask(
            ctx,
            words,
            giver=reply.colleague,
            taker=ctx.author,
            topic=reply.slug,
            due=fields.due_date,
        ).data
    if reply.promised:
        asks.set_state(ctx, ask.id, "promised", promised=reply.promised)
    return ask.id
