"""What outlasts a run: its part of the ledger pane, and the editor of goals and preferences."""

from collections.abc import Callable

from dossier_core.chains.knowledge import PassedFiles, Review
from dossier_core.model.date_format import day_text
from dossier_core.model.references import FolderName
from dossier_core.model.result import Result
from dossier_core.model.text import escaped, one_line
from dossier_core.service import chain_memory
from dossier_core.service.chain_reports import Known
from dossier_tui.doings import Doing
from dossier_tui.keys import hint_key
from dossier_tui.screens.dialogs import TextDialog
from dossier_tui.shell import Shell


def _review_row(review: Review) -> str:
    row = f"{day_text(review.at.astimezone().date())} {review.chain}: {review.decision}"
    if review.note:
        return f"{row}. {one_line(review.note)}"
    return row


def _file_rows(passed: PassedFiles | None) -> list[str]:
    if not passed:
        return []
    return [file.path for file in passed.files]


def pane(result: Result[Known]) -> str:
    known = result.data
    groups = {
        "Reviews": [_review_row(review) for review in reversed(known.reviews)],
        "Last passed files": _file_rows(known.last_passed),
        "Goals": known.stated.goals,
        "Preferences": known.stated.preferences,
        "Also stated": known.stated.other,
        "Not readable": result.warnings,
    }
    rows = []
    for heading, items in groups.items():
        if items:
            rows += [f"## {heading}", *(f"- {escaped(item)}" for item in items), ""]
    rows.append(f"Press {hint_key('memory', 'I')} to edit your goals and preferences.")
    return "\n".join(rows)


async def editor(shell: Shell, folder: FolderName, *, saved: Callable[[], object]) -> TextDialog:
    before = await shell.service.run(chain_memory.text_to_edit, folder)

    async def rewrite(base: str, text: str) -> None:
        result = await shell.service.run(chain_memory.rewrite, folder, base, text)
        for warning in result.warnings:
            shell.tell(warning, "warning")
        saved()

    async def save(text: str) -> None:
        async def way_back() -> None:
            await rewrite(base=text, text=before)

        if text != before:
            await rewrite(base=before, text=text)
            shell.doings.add(Doing("Saved the goals and preferences", folder, way_back=way_back))

    return TextDialog("Goals and preferences", before, save).about(folder, "memory")
