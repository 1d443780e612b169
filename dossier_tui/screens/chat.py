"""The state of the copilot's pane. It outlives the screen, so an answer can arrive after it."""

import asyncio

from dossier_core.claude import copilot
from dossier_core.model.errors import DossierError, invalid
from dossier_core.service.chain_editing import Chain
from dossier_core.service.facade import DossierService
from dossier_tui.screens.chain_panes import copilot_pane


class Chat:
    def __init__(self, service: DossierService, folder: str, chain: str) -> None:
        self._service = service
        self._folder = folder
        self._chain = chain
        self._turns: list[copilot.Turn] = []
        self._card: Chain | str | None = None
        # The card as the person last saw it validated. It is forgotten at a restart.
        self._checked: Chain | str | None = None
        self._asking: asyncio.Task[object] | None = None
        self._trouble = ""  # why the last question has no answer
        self.thinking = False

    async def pane(self) -> str:
        self._turns = await self._service.run(copilot.conversation, self._folder, self._chain)
        self._card = None
        operations = copilot.open_card(self._turns)
        if operations:
            try:
                result = await self._service.simulate_chain(self._folder, self._chain, operations)
                self._card = result.data
            except DossierError as error:
                self._card = error.message
        checked = self._card == self._checked
        return copilot_pane(
            self._turns, self._card, checked=checked, thinking=self.thinking, trouble=self._trouble
        )

    async def ask(self, question: str) -> None:
        self._asking = asyncio.current_task()
        self._trouble = ""
        try:
            answer = await copilot.ask(self._service, self._folder, self._chain, question)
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
        """Apply the card if it was validated against today's graph. Else validate it: False."""
        await self.pane()
        card = self._card
        if not isinstance(card, Chain):
            raise invalid(card or "There is no proposal to apply.")
        if card != self._checked:
            self._checked = card
            return False
        operations = copilot.open_card(self._turns)
        await self._service.run(
            copilot.apply_card, self._folder, self._chain, operations, card.revision
        )
        return True
