"""Adding files to a topic's sources."""

import asyncio
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from dossier_core.model.errors import DossierError
from dossier_core.model.notices import code_of
from dossier_core.model.text import count
from dossier_core.service.material import Material
from dossier_core.service.outcomes import Candidate
from dossier_tui.screens.dialogs import PickDialog
from dossier_tui.screens.file_dialog import FileDialog
from dossier_tui.screens.filing import suggested, topic_options
from dossier_tui.shell import Shell

# Keys wait for a dialog that is saving. After this many seconds it goes on without its answer.
_QUICK = 0.5
_QUICK_TO_SUGGEST = 1.5


def sources_dialog(app: Shell, folder: str = "", dropped: str = "") -> FileDialog:
    """Given no dossier, it goes on to ask which, with the likeliest first."""

    async def submit(paths: list[Path]) -> PickDialog[str] | None:
        if folder:
            await _add(app, paths, folder)
            return None
        candidates = await _likeliest(app, paths[0])
        listed = [candidate.slug for candidate in candidates]
        options = suggested(app, candidates) + topic_options(app, but=listed)
        return PickDialog("Add it to which topic?", options, partial(_add, app, paths))

    return FileDialog("Add a source", submit, dropped).about(folder, "source", dropped)


async def _likeliest(app: Shell, path: Path) -> Sequence[Candidate]:
    try:
        return await asyncio.wait_for(
            app.service.link_candidates(Material(path)), _QUICK_TO_SUGGEST
        )
    except TimeoutError:
        app.report(f"{path.name} is long, so no topic is suggested")
        return []


async def _add(app: Shell, paths: Sequence[Path], folder: str) -> None:
    """A failure that comes at once is raised, for the dialog to show beside what was typed."""
    adding = asyncio.ensure_future(_link_each(app, paths, folder))
    await asyncio.wait([adding], timeout=_QUICK)
    if adding.done():
        adding.result()
        return

    async def finish() -> None:
        await adding

    app.report(f"Reading {', '.join(path.name for path in paths)}…")
    app.spawn(finish())


async def _link_each(app: Shell, paths: Sequence[Path], folder: str) -> None:
    """One file that is refused does not keep the others out."""
    added = 0
    refusals = []
    for path in paths:
        try:
            result = await app.service.link(folder, Material(path))
        except DossierError as error:
            refusals.append(error)
            continue
        if any(code_of(warning) == "already_stored" for warning in result.warnings):
            app.report(f"Nothing changed: {path.name} is there already")
            app.tell(f"{path.name} is one of this topic's sources already.")
            continue
        added += 1
        what = "Added the source"
        if added > 1:
            what = f"Added {count(added, 'source')}"
        app.saved(result, what)
    if len(paths) == 1 and refusals:
        raise refusals[0]
    for refusal in refusals:
        app.complain(refusal)
