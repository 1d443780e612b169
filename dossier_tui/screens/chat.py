"""The state of the canvas's chat pane."""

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
        self._checked: object = None  # the card as the person last saw it validated; forgotten at a restart
        self.thinking = False

    async def pane(self) -> str:
        self._turns = await self._service.run(copilot.conversation, *self._where)
        self._card = None
        if operations := copilot.open_card(self._turns):
            try:
                self._card = (await self._service.simulate_chain(*self._where, operations)).data
            except DossierError as error:
                self._card = error.message
        return copilot_pane(self._turns, self._card, checked=self._card == self._checked, thinking=self.thinking)

    async def ask(self, question: str) -> None:
        try:
            answer = await copilot.ask(self._service, *self._where, question)
        finally:
            self.thinking = False
        if answer.operations:
            await self.pane()
            self._checked = self._card

    async def confirm(self) -> bool:
        """Apply the card if it was validated against the graph as it is; else validate it. Answers which."""
        await self.pane()
        if not isinstance(card := self._card, Chain):
            raise invalid(card or "There is no proposal to apply.")
        if card != self._checked:
            self._checked = card
            return False
        await self._service.run(copilot.apply_card, *self._where, copilot.open_card(self._turns), card.revision)
        return True
