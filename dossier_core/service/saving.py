"""Saving fields, a whole body or sections, merged with what happened since the writer looked."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date

from dossier_core.model.dates import in_full
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import Updates, checked, choice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import seen as seen_by
from dossier_core.service.checks import body_warnings
from dossier_core.service.commit import Edit, Saved, commit, staging
from dossier_core.service.context import Context
from dossier_core.service.save_attempt import SaveAttempt
from dossier_core.service.save_request import SaveRequest as SaveRequest
from dossier_core.service.save_request import require_sense, screened, with_refs_bound
from dossier_core.service.screening import Screen
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.readers import Seen, base_version
from dossier_core.store.triage import UNDO


def save(ctx: Context, ref: Ref, request: SaveRequest) -> Result[Saved]:
    folder = ctx.store.locate(ref)
    require_sense(request)
    current = folder.read()
    if request.reverts:
        seen = Seen()
    else:
        seen = seen_by.last_seen(ctx, current.id)
    base_revision = seen.base_for(request.base_revision) or seen.revision
    screen = Screen(ctx, stored=lambda: _stored_texts(ctx, folder, current, base_revision))
    if not request.reverts:
        request = screened(request, screen)
    updates = checked(request.fields, ctx.store.today())
    about_lead = []
    if updates.get("lead") and request.checks_lead and not request.reverts:
        from dossier_core.service.known_people import similar_name_warnings  # slow to import

        about_lead = similar_name_warnings(ctx, str(updates["lead"]))
    with staging(ctx, folder, current.id, request.artifacts) as pending:
        attempt = SaveAttempt(
            ctx=ctx,
            folder=folder,
            request=with_refs_bound(request, pending),
            updates=updates,
            pending=pending,
            seen=seen,
        )
        done = commit(ctx, folder, attempt.decide, pending)
    if request.reverts:
        seen_by.note_told(ctx, folder, done.after)
    else:
        with suppress(OSError, DossierError):  # bookkeeping: the save itself is committed
            attempt.note_for_reader(done)
    result = done.result._replace(next_actions=_date_as_understood(ctx, request, updates))
    return result.warn(
        *about_lead,
        *screen.warnings("this save"),
        *body_warnings(ctx, folder, done.after, done.before.body),
    )


def _date_as_understood(ctx: Context, request: SaveRequest, updates: Updates) -> list[str]:
    """Shows a due date back if it was typed in words. An agent does not know the user's format."""
    due = str(updates.get("due_date", ""))
    if request.reverts or due in ("", request.fields.get("due_date")):
        return []
    day = date.fromisoformat(due)
    if ctx.actor == "agent":
        return [f"It is due on {day:%a} {due}."]
    return [f"It is due on {in_full(day)}."]


def _stored_texts(
    ctx: Context, folder: Folder, current: Document, base_revision: str = ""
) -> Iterator[str]:
    """The bodies and fields that a writer may be sending back."""
    versions = [current]
    if base_revision:
        versions.append(base_version(ctx.store, folder, current, base_revision) or current)
    for version in versions:
        fields = version.fields
        yield from (version.body, fields.name, fields.next_action, *fields.open_questions)


def update(
    ctx: Context, ref: Ref, fields: Mapping[str, object], base_revision: str = ""
) -> Result[Saved]:
    return save(ctx, ref, SaveRequest(base_revision=base_revision, fields=fields))


def edit_questions(ctx: Context, ref: Ref, action: str, questions: Sequence[str]) -> Result[Saved]:
    """Add to, set or clear the open questions. It adds under the lock, so loses nobody else's."""
    action = choice("action", action, ("add", "set", "clear"))
    if action == "clear" and questions:
        raise invalid("clear takes no questions.")
    if action != "clear" and not questions:
        raise invalid(f"Give at least one question to {action}.")
    folder = ctx.store.locate(ref)
    screen = Screen(ctx, stored=lambda: _stored_texts(ctx, folder, folder.read()))
    questions = [screen.text(question) for question in questions]

    def decide(current: Document) -> Edit:
        wanted = list(questions)
        if action == "add":
            wanted = [*current.fields.open_questions, *questions]
        return Edit(updates=checked({"open_questions": wanted}, ctx.store.today()))

    return commit(ctx, folder, decide).result.warn(*screen.warnings("the questions"))


def undo(ctx: Context, saved: Saved) -> Result[Saved]:
    """Reverse one save, keeping what others have changed since. A new dossier is archived."""
    request = SaveRequest(
        base_revision=saved.revision, message=UNDO, refuse_clash=True, reverts=True
    )
    if not saved.previous_revision:
        return save(ctx, saved.slug, request._replace(fields={"status": "archived"}))
    folder = ctx.store.locate(saved.slug)
    current = folder.read()
    before = base_version(ctx.store, folder, current, saved.previous_revision)
    after = base_version(ctx.store, folder, current, saved.revision)
    if not before or not after:
        raise DossierError("not_found", "That edit is no longer in the history.")
    request = request.leading(after, to=before)
    if before.body == after.body:
        request = request._replace(body=None)
    if request.body is None and not request.fields and not request.changes_marks:
        raise invalid("The version before it has the same fields and text.")
    return save(ctx, saved.slug, request)
