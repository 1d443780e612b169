"""The state of the copilot's pane. It outlives the screen, so an answer can arrive after it."""

import asyncio

from dossier_core.claude import copilot
from dossier_core.model.errors import DossierError, invalid
from dossier_core.service.chain_cards import Applied, Card
from dossier_core.service.chain_editing import Chain
from dossier_core.service.facade import DossierService
from dossier_tui.screens.chain_panes import copilot_pane


class Chat:
    def __init__(self, service: DossierService, folder: str, chain: str) -> None:
        self._service = service
        self._folder = folder
        self._chain = chain
        self._turns: list[copilot.Turn] = []
        self._card: Chain | Card | str | None = None
        # The card as the person last saw it validated. It is forgotten at a restart.
        self._checked: Chain | Card | str | None = None
        self._asking: asyncio.Task[object] | None = None
        self._trouble = ""  # why the last question has no answer
        self.thinking = False

    @property
    def sets_a_run_going(self) -> bool:
        """Whether the card in view would."""
        return isinstance(self._card, Card) and self._card.runs_steps

    async def pane(self) -> str:
        await self._read()
        checked = self._card == self._checked
        return copilot_pane(
            self._turns,
            self._card,
            checked=checked,
            thinking=self.thinking,
            trouble=self._trouble,
            has_chain=bool(self._chain),
        )

    async def _read(self) -> None:
        self._turns = await self._service.run(copilot.conversation, self._folder, self._chain)
        self._card = await self._open_card()

    async def _open_card(self) -> Chain | Card | str | None:
        operations = copilot.open_card(self._turns)
        if not operations:
            return await self._service.run(copilot.action_card, self._folder, self._chain)
        try:
            result = await self._service.simulate_chain(self._folder, self._chain, operations)
        except DossierError as error:
            return error.message
        return result.data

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
        if answer.operations or answer.action:
            await self._read()
            self._checked = self._card

    def cancel(self) -> None:
        if self._asking and self.thinking:
            self._trouble = "The question was cancelled."
            self._asking.cancel()

    async def confirm(self) -> Applied | None:
        """Apply the card if it was validated as things stand now. Else validate it: None."""
        await self._read()
        card = self._card
        if not card or isinstance(card, str):
            raise invalid(card or "There is no proposal to apply.")
        if isinstance(card, Card) and card.refusal:
            raise invalid(card.refusal)
        if card != self._checked:
            self._checked = card
            return None
        if isinstance(card, Card):
            return await self._service.run(copilot.apply_action, self._folder, self._chain, card)
        operations = copilot.open_card(self._turns)
        await self._service.run(
            copilot.apply_card, self._folder, self._chain, operations, card.revision
        )
        return Applied(text="Applied the proposal")
