"""A copy of a body for an external editor. It is removed only once what was typed is safe."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.ids import new_id
from dossier_core.model.references import Ref, Slug
from dossier_core.model.result import Result
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context
from dossier_core.service.reading import recall
from dossier_core.service.saving import SaveRequest, save
from dossier_core.store import files, inputs, layout

_UNTOUCHED_FOR = 7 * 24 * 3600  # seconds, after which no window is taken to have a draft open


class Draft(NamedTuple):
    path: Path
    slug: Slug
    base_revision: str
    original: str


def start_draft(ctx: Context, ref: Ref) -> Draft:
    state = recall(ctx, ref).data
    slug = state.frontmatter.slug
    return draft_of(
        ctx, state.distilled_state, file_stem=slug, slug=slug, base_revision=state.revision
    )


def draft_of(
    ctx: Context, text: str, *, file_stem: str, slug: Slug, base_revision: str = ""
) -> Draft:
    suffix = new_id("draft")[-6:]
    path = ctx.store.place(layout.DRAFTS) / f"{file_stem}-{suffix}.md"
    files.write(path, text)
    draft = Draft(
        path=path, slug=slug, base_revision=base_revision, original=inputs.read_text(path)
    )
    record(draft)
    return draft


def record(draft: Draft) -> None:
    origin = {"slug": draft.slug, "base_revision": draft.base_revision, "original": draft.original}
    files.write(_origin_file(draft), json.dumps(origin))


def _origin_file(draft: Draft) -> Path:
    """Records what the draft began as, so that it can be saved after a restart too."""
    return draft.path.with_suffix(".json")


def _drafts(ctx: Context) -> list[Draft]:
    found = []
    for origin in sorted(ctx.store.place(layout.DRAFTS).glob("*.json")):
        with suppress(OSError, ValueError, TypeError):  # a damaged record
            recorded = json.loads(origin.read_bytes())
            found.append(Draft(path=origin.with_suffix(".md"), **recorded))
    return found


def kept_draft(ctx: Context, ref: Ref) -> Draft | None:
    return kept_under(ctx, ctx.store.locate(ref).slug)


def kept_under(ctx: Context, slug: Slug) -> Draft | None:
    """An edit that was never saved. Old drafts with no edit are cleared away."""
    for draft in _drafts(ctx):
        if draft_changed(ctx, draft):
            if draft.slug == slug:
                return draft
        elif time.time() - _origin_file(draft).stat().st_mtime > _UNTOUCHED_FOR:
            discard_draft(ctx, draft)
    return None


def draft_changed(ctx: Context, draft: Draft) -> bool:
    if not draft.path.exists():
        return False
    try:
        with explained():
            return inputs.read_text(draft.path) != draft.original
    except DossierError:
        return True  # saving it will say what is wrong


def discard_draft(ctx: Context, draft: Draft) -> None:
    draft.path.unlink(missing_ok=True)
    _origin_file(draft).unlink(missing_ok=True)


def save_draft(ctx: Context, draft: Draft, *, abandoned: bool = False) -> Result[Saved] | None:
    """Save what was typed; None if nothing was.

    `abandoned` means that the editor failed or was told to give up.
    """
    try:
        with explained():
            result = _save_if_changed(ctx, draft, abandoned=abandoned)
    except DossierError as error:
        if error.code == "concurrent_edit":
            discard_draft(ctx, draft)  # the conflict holds the text
            raise
        raise not_saved(draft, error) from None
    discard_draft(ctx, draft)
    return result


def not_saved(draft: Draft, cause: DossierError) -> DossierError:
    message = f"{cause.message} Nothing was saved; your text is in {draft.path}"
    return DossierError(cause.code, message)


def _save_if_changed(ctx: Context, draft: Draft, *, abandoned: bool) -> Result[Saved] | None:
    body = inputs.read_text(draft.path)
    if body == draft.original:
        return None
    if abandoned:
        raise invalid("The editor failed.")
    if not body.strip():
        raise invalid("The text is empty.")
    return save(ctx, draft.slug, SaveRequest(base_revision=draft.base_revision, body=body))
