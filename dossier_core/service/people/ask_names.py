"""Who an ask in a file means by the names that were typed in it."""

from dossier_core.model import leads, people
from dossier_core.model.ask import Ask
from dossier_core.model.ask_typing import SELF
from dossier_core.model.asks import MENTION, spelt_out
from dossier_core.model.errors import DossierError
from dossier_core.model.leads import lead_key
from dossier_core.model.text import fold
from dossier_core.service.context import Context
from dossier_core.service.people import persons


class Names:
    """Everyone who is known at one moment. Each spelling is looked up once."""

    def __init__(self, ctx: Context) -> None:
        self.me = ctx.author
        self._known = persons.aliases_by_name(ctx)
        self._by_key = dict.fromkeys(SELF, self.me)
        self._by_key |= {lead_key(name): name for name in [*self._known, self.me]}
        self._meant: dict[str, str] = {}

    def resolved(self, ask: Ask) -> Ask | None:
        """With both sides named in full. None if it only mentions someone who is not known."""
        taker = self._known_as(ask.taker) or ask.taker or self.me
        giver = self._known_as(ask.giver)
        if not ask.giver.startswith("@"):
            return ask._replace(giver=giver or ask.giver or self.me, taker=taker)
        # A mention ends at a space, so "@Maya Chen" leaves the surname in the text.
        surname, _, rest = ask.text.partition(" ")
        in_full = self._by_key.get(lead_key(f"{ask.giver[1:]} {surname.rstrip(':,')}"))
        if in_full and rest:
            return ask._replace(giver=in_full, taker=taker, text=rest)
        for mention in MENTION.findall(ask.text):
            giver = giver or self._known_as(mention)
        if not giver:
            return None
        return ask._replace(giver=giver, taker=taker)

    def _known_as(self, typed: str) -> str:
        if typed not in self._meant:
            self._meant[typed] = self._look_up(typed)
        return self._meant[typed]

    def _look_up(self, typed: str) -> str:
        key = spelt_out(typed.strip("[]"))  # [[Maya Chen]] is how Obsidian links to her page
        if not key or key in self._by_key:
            return self._by_key.get(key, "")
        for name in self._by_key.values():
            if _run_together(name) == _run_together(key):
                return name
        try:
            return people.resolve(key, self._known)
        except DossierError as error:
            if error.code == "not_found" and leads.near(key, [self.me]):
                return self.me
            return ""


def _run_together(name: str) -> str:
    """The same for "Maya Chen", "MayaChen" and "maya-chen"."""
    return fold(name).replace(" ", "").replace("-", "")
