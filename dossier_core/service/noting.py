"""Adding a dated note or decision to a topic."""

from dossier_core.model import notes
from dossier_core.model.errors import invalid
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.sections import SectionEdit
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context
from dossier_core.service.saving import SaveRequest, save


def add_note(ctx: Context, ref: Ref, text: str, *, decision: bool, by: str = "") -> Result[Saved]:
    """Add a dated item to the topic's notes or decisions. Only a decision says whose it is."""
    if not text.strip():
        raise invalid("There is nothing to add.")
    today = ctx.store.today()
    if decision:
        edit = SectionEdit(heading="Decisions", text=notes.list_item(text, day=today, by=by))
    else:
        edit = SectionEdit(heading="Notes", text=notes.list_item(text, day=today, by=""))
    return save(ctx, ref, SaveRequest(sections=[edit]))
