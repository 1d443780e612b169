"""Editing a topic's text in the person's own editor, and what becomes of the draft afterwards."""

from contextlib import nullcontext
from typing import Any

from textual.app import App

from dossier_core.model.errors import DossierError
from dossier_core.service.drafts import Draft
from dossier_tui.editor import Editor, Ending
from dossier_tui.keys import hint_key
from dossier_tui.screens.dialogs import Option, PickDialog
from dossier_tui.shell import shell_of
from dossier_tui.wording import plain


class ExternalEdit:
    def __init__(self, app: App[Any], folder: str, name: str) -> None:
        self._app = app
        self._shell = shell_of(app)
        self._service = self._shell.service
        self._folder = folder
        self._topic_name = name

    async def begin(self) -> None:
        kept = await self._kept_draft()
        if kept:
            await self._offer(kept, "An earlier edit of this text was never saved.")
        else:
            await self._edit(await self._new_draft())

    async def _kept_draft(self) -> Draft | None:
        return await self._service.kept_draft(self._folder)

    async def _new_draft(self) -> Draft:
        return await self._service.start_draft(self._folder)

    async def _edit(self, draft: Draft) -> None:
        try:
            editor = Editor.chosen()
            ending = await self._hand_over(editor, draft)
        except DossierError:
            if not await self._service.draft_changed(draft):
                await self._service.discard_draft(draft)
            raise
        self._shell.doings.begin(self._conclude(draft, editor, ending))

    async def _conclude(self, draft: Draft, editor: Editor, ending: Ending) -> None:
        if not await self._service.draft_changed(draft):
            await self._unchanged(draft, editor, ending)
        elif ending.code == 0:
            await self._save(draft)
        elif ending.interrupted:
            await self._offer(draft, "You stopped waiting, but the text has changed.")
        else:
            failure = f"{editor.name} exited with status {ending.code}"
            await self._offer(draft, f"{failure}, but the text has changed.")

    async def _hand_over(self, editor: Editor, draft: Draft) -> Ending:
        """The editor is awaited, so that the endpoint keeps serving."""
        app = self._app
        terminal = nullcontext() if app.is_headless else app.suspend()
        outcome: Ending | DossierError
        # A repaint while the terminal is away would deadlock.
        with app.batch_update(), terminal:
            if not app.is_headless:
                print(f"Waiting for {editor.name} to close the file. Ctrl+C returns to Dossier.")
            try:
                outcome = await editor.run(draft.path)
            except DossierError as error:
                outcome = error  # Textual does not take the terminal back after an exception
        app.refresh(layout=True)
        if isinstance(outcome, DossierError):
            raise outcome
        return outcome

    async def _unchanged(self, draft: Draft, editor: Editor, ending: Ending) -> None:
        again = hint_key("editor", "e")
        kept = f"If it is still open, save there and press {again} here. The draft is {draft.path}"
        if ending.interrupted:
            self._shell.tell(f"Stopped waiting for {editor.name}. {kept}", "warning")
            return
        if ending.at_once:
            self._shell.tell(f"{editor.name} returned at once. {editor.advice} {kept}", "warning")
            return
        await self._service.discard_draft(draft)
        if ending.code:
            failure = f"{editor.name} exited with status {ending.code}"
            self._shell.tell(f"{failure}. Nothing was changed.", "warning")
        else:
            self._shell.tell("Nothing was changed.")

    async def _save(self, draft: Draft) -> None:
        result = await self._service.save_draft(draft)
        if result:
            self._shell.saved(result, "Saved the distilled state")

    async def _offer(self, draft: Draft, reason: str) -> None:
        async def save() -> None:
            await self._save(draft)

        async def edit_again() -> None:
            self._shell.spawn(self._edit(draft))

        async def discard() -> None:
            await self._service.discard_draft(draft)
            self._shell.report(f"Discarded your edit of {self._topic_name}")

        options = [
            Option(save, plain("Save it")),
            Option(edit_again, plain("Edit it again")),
            Option(discard, plain("Discard it")),
        ]
        dialog = PickDialog(
            f"Save your edit? · {self._topic_name}",
            options,
            lambda chosen: chosen(),
            closes_first=True,
            explanation=f"{reason} Esc keeps it for the next e, in {draft.path}",
        )
        await self._app.push_screen(dialog)
