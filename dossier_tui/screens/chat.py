"""The state of the canvas's chat pane. It outlives the screen, so that an answer arrives after one has left."""

import asyncio

from dossier_core.claude import copilot
from dossier_core.model.errors import DossierError, invalid
from dossier_core.service.chain_editing import Chain
from dossier_core.service.facade import DossierService
from dossier_tui.screens.chain_panes import copilot_pane


class Chat:
    def __init__(self, service: DossierService, folder: str, chain: str) -> None:
        self._service = service
        self._where = (folder, chain)
        self._turns: list[copilot.Turn] = []
        self._card: Chain | str | None = None
        self._checked: object = (
            None  # the card as the person last saw it validated; forgotten at a restart
        )
        self._asking: asyncio.Task[object] | None = None
        self._trouble = ""  # why the last question has no answer
        self.thinking = False

    async def pane(self) -> str:
        self._turns = await self._service.run(copilot.conversation, *self._where)
        self._card = None
        if operations := copilot.open_card(self._turns):
            try:
                self._card = (await self._service.simulate_chain(*self._where, operations)).data
            except DossierError as error:
                self._card = error.message
        checked = self._card == self._checked
        return copilot_pane(
            self._turns, self._card, checked=checked, thinking=self.thinking, trouble=self._trouble
        )

    async def ask(self, question: str) -> None:
        self._asking, self._trouble = asyncio.current_task(), ""
        try:
            answer = await copilot.ask(self._service, *self._where, question)
        except DossierError as error:
            self._trouble = error.message
            raise
        finally:
            self.thinking = False
        if answer.operations:
            await self.pane()
            self._checked = self._card

    def cancel(self) -> None:
        if self._asking and self.thinking:
            self._trouble = "The question was cancelled."
            self._asking.cancel()

    async def confirm(self) -> bool:
        """Apply the card if it was validated against the graph as it is; else validate it. Answers which."""
        await self.pane()
        if not isinstance(card := self._card, Chain):
            raise invalid(card or "There is no proposal to apply.")
        if card != self._checked:
            self._checked = card
            return False
        await self._service.run(
            copilot.apply_card, *self._where, copilot.open_card(self._turns), card.revision
        )
        return True
