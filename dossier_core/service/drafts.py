"""A copy of a body for an external editor. It is removed only once what was typed is safe."""

from pathlib import Path
from typing import NamedTuple

from dossier_core.model.errors import DossierError, explained
from dossier_core.model.ids import new_id
from dossier_core.model.result import Result
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context
from dossier_core.service.reading import recall
from dossier_core.service.saving import SaveRequest, save
from dossier_core.store import files, inputs


class Draft(NamedTuple):
    path: Path
    slug: str
    base_revision: str
    original: str


def start_draft(ctx: Context, ref: str) -> Draft:
    state = recall(ctx, ref).data
    slug = state.frontmatter.slug
    path = ctx.store.run("drafts") / f"{slug}-{new_id('draft')[-6:]}.md"
    files.write(path, state.distilled_state)
    return Draft(path, slug, state.revision, inputs.read_text(path))


def save_draft(ctx: Context, draft: Draft, *, abandoned: bool = False) -> Result[Saved] | None:
    """Save what was typed; None if nothing was. `abandoned` means that the editor failed or was told to give up."""
    try:
        with explained():
            body = inputs.read_text(draft.path)
            if body != draft.original and (abandoned or not body.strip()):
                raise DossierError("invalid_input", "The editor failed." if abandoned else "The text is empty.")
            result = None if body == draft.original else save(ctx, draft.slug, SaveRequest(draft.base_revision, body))
    except DossierError as error:
        if error.code != "concurrent_edit":
            raise DossierError(error.code, f"{error.message} Nothing was saved; your text is in {draft.path}") from None
        draft.path.unlink()
        raise
    draft.path.unlink()
    return result
