"""The dialogs that change several topics at once, and the one for tags."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from textual.app import ComposeResult

from dossier_core.model.errors import DossierError
from dossier_core.model.fields import STATUSES
from dossier_core.model.listing import Row
from dossier_core.model.references import FolderName
from dossier_core.model.result import Result
from dossier_core.model.tags import NO_TAG_CHANGE, TagChange, typed_change
from dossier_core.model.text import clip, count, printable
from dossier_core.service import saving, triage
from dossier_core.service.commit import Saved
from dossier_core.service.triage import Batch, Target
from dossier_tui import wording
from dossier_tui.doings import Doing, folder_of
from dossier_tui.screens.dialogs import Dialog, LineDialog, Option, PickDialog
from dossier_tui.screens.edits import lead_dialog, with_own_edits
from dossier_tui.screens.priority import PriorityDialog
from dossier_tui.screens.topic import Topic
from dossier_tui.shell import Shell
from dossier_tui.widgets.fields import LineField

FIELDS_OF_SEVERAL = ("status", "priority", "lead", "tags")
_MOST_AWAITED = 50  # topics; for more, the dialog closes and the keys work meanwhile
_PROGRESS_STEP = 10  # topics
_MOST_NAMED = 5
_LONGEST_LIST = 300  # characters


class TagsDialog(LineDialog):
    hint = "-tag removes one · enter save · esc cancel"

    def content(self) -> ComposeResult:
        field = LineField(
            printable(self._value), self._placeholder, compact=True
        )  # with its last space
        field.select_on_focus = False  # or typing one more tag would remove the others
        yield self.drafted(field)


async def dialog_for(app: Shell, shown: Sequence[Row], field: str) -> Dialog[Any]:
    """`field` is one of `FIELDS_OF_SEVERAL`."""
    rows = [await _with_own_edits(app, row, field) for row in shown]
    subject = rows[0].fields.name
    if len(rows) > 1:
        subject = count(len(rows), "topic")
    title = f"{field.capitalize()} · {subject}"
    save = partial(_save, app, rows, field)
    first = rows[0].fields

    async def save_text(text: str) -> None:
        await save({field: text})

    dialog: Dialog[Any]
    if field == "status":
        statuses = [Option(status, wording.status(status, app.palette)) for status in STATUSES]
        dialog = PickDialog(title, statuses, save_text, cursor=STATUSES.index(first.status))
    elif field == "lead":
        dialog = lead_dialog(app, title, first.lead, save_text)
    elif field == "priority":
        others = [row.fields for row in rows[1:]]
        dialog = PriorityDialog(first, app.board.today, save, others=others, title=title)
    else:
        dialog = _tags_dialog(app, rows, title)
    return dialog.about(*(row.folder for row in rows), field)


def _tags_dialog(app: Shell, rows: Sequence[Row], title: str) -> TagsDialog:
    """It shows the tags that all of them have. The others stay unless they are named."""
    shared = [tag for tag in rows[0].tags if all(tag in row.tags for row in rows)]
    known = {tag for row in app.board.rows for tag in row.tags}

    async def save(text: str) -> None:
        change = typed_change(text, shown=shared, known=known)
        if not change.is_empty:
            await _save(app, rows, "tags", {}, change)

    return TagsDialog(title, "".join(f"{tag}, " for tag in shared), save, "billing, q1")


async def _save(
    app: Shell,
    rows: Sequence[Row],
    field: str,
    updates: Mapping[str, object],
    tags: TagChange = NO_TAG_CHANGE,
) -> None:
    if not updates and tags.is_empty:
        return
    targets = [Target(row.folder, base_revision=row.revision) for row in rows]
    if len(rows) == 1:
        [target] = targets
        request = saving.SaveRequest(base_revision=target.base_revision, fields=updates, tags=tags)
        app.saved(await app.service.run(saving.save, target.ref, request), f"Saved {field}")
        return

    if len(rows) <= _MOST_AWAITED:
        await _save_all(app, targets, field, updates, tags)
    else:
        await app.service.run(triage.check, updates, tags)
        app.doings.begin(_save_all(app, targets, field, updates, tags))


@contextmanager
def _showing_progress(app: Shell, verb: str) -> Iterator[triage.Progress]:
    loop = asyncio.get_running_loop()

    def show(text: str) -> None:
        app.status.under_way = text
        app.show_status()

    def progress(done: int, total: int) -> None:
        if done % _PROGRESS_STEP == 0:
            with suppress(RuntimeError):  # after a quit the rest are saved, with nobody to tell
                loop.call_soon_threadsafe(show, f"{verb} {done:,} of {total:,}")

    try:
        yield progress
    finally:
        show("")


async def _save_all(
    app: Shell,
    targets: Sequence[Target],
    field: str,
    updates: Mapping[str, object],
    tags: TagChange,
) -> None:
    with _showing_progress(app, "saving") as progress:
        result = await app.service.run(triage.update_all, targets, updates, tags, progress=progress)
    _take_in(app, result, failed_to="saved")
    batch = result.data
    if batch.changed:
        what = f"Saved {field} of {count(len(batch.changed), 'topic')}"
        way_back = partial(_undo, app, batch.changed)
        app.doings.add(Doing(what, way_back=way_back, several=set(map(folder_of, batch.changed))))
    elif batch.failed:
        app.doings.add(Doing(f"Saving {field} failed", why_not="No topic was changed."))
    else:
        app.report("Nothing changed")


async def _with_own_edits(app: Shell, row: Row, field: str) -> Row:
    if field == "tags":  # which never clash, and so need no base
        return row._replace(revision="")
    own = await app.doings.saves_of(row.folder)
    if own and own[-1].revision == row.revision:  # spares reading each of hundreds of topics
        return row
    shown = Topic(folder=row.folder, revision=row.revision, fields=row.fields)
    topic = await with_own_edits(app, shown, field)
    return row._replace(revision=topic.revision, fields=topic.fields)


async def _undo(app: Shell, saves: Sequence[Saved]) -> str | None:
    with _showing_progress(app, "undoing") as progress:
        result = await app.service.run(triage.undo_all, saves, progress=progress)
    batch = result.data
    if not batch.saved:
        raise DossierError(batch.failed[0].code, _failures(app, batch))
    _take_in(app, result, failed_to="undone")
    if batch.failed:
        return f"Undone in {len(batch.saved):,} of {count(len(saves), 'topic')}"
    return None


def _take_in(app: Shell, result: Result[Batch], *, failed_to: str) -> None:
    batch = result.data
    for saved in batch.changed:
        app.doings.note_save(saved)
    for warning in result.warnings[:_MOST_NAMED]:
        app.tell(warning, "warning")
    if batch.failed:
        total = count(len(batch.saved) + len(batch.failed), "topic")
        heading = f"{len(batch.failed):,} of {total} could not be {failed_to}."
        app.tell(f"{heading}\n{_failures(app, batch)}", "error")


def _failures(app: Shell, batch: Batch) -> str:
    """Each by name, and the first few with the reason."""
    folders = [FolderName(each.dossier) for each in batch.failed]
    names = [app.board.name_of(folder) or folder for folder in folders]
    first_few = zip(names, batch.failed[:_MOST_NAMED], strict=False)
    lines = [f"{name}: {failure.message}" for name, failure in first_few]
    if len(names) > _MOST_NAMED:
        lines.append(f"Also {clip(', '.join(names[_MOST_NAMED:]), _LONGEST_LIST)}")
    return "\n".join(lines)
