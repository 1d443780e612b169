"""An ask typed in one line, such as "churn model from maya by tue"."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from dossier_core.model import leads
from dossier_core.model.dates import in_full, typed_date
from dossier_core.model.errors import DossierError
from dossier_core.model.text import fold, name_key

SELF = ("me", "i", "myself")
_BEFORE_A_DATE = ("by", "due", "before", "until")
_LONGEST_PHRASE = 4  # words of a name or a date
_PUNCTUATION = ",;:"


class Understood(NamedTuple):
    text: str
    giver: str
    taker: str
    due: str = ""
    me: str = ""
    problem: str = ""  # why it cannot be saved as it is
    is_new_person: bool = False

    def describe(self) -> str:
        if self.problem:
            return self.problem
        if self.giver == self.me:
            sentence = f"You owe {self.taker}: {self.text}"
        elif self.taker == self.me:
            sentence = f"{self.giver} owes you: {self.text}"
        else:
            sentence = f"{self.giver} owes {self.taker}: {self.text}"
        if self.due:
            day = date.fromisoformat(self.due)
            sentence += f", by {in_full(day)}"
        if self.is_new_person:
            sentence += " (someone new)"
        return sentence


class _Reader:
    """Takes a date and names out of the words. What is left is the text."""

    def __init__(
        self, typed: str, *, me: str, people: Sequence[str], aliases: Mapping[str, str]
    ) -> None:
        self.words = typed.split()
        self.problem = ""
        self.is_new_person = False
        self._me = me
        self._people = people
        self._aliases = {name_key(alias): name for alias, name in aliases.items()}

    def _places_of(self, *markers: str) -> list[int]:
        """The last first."""
        places = [at for at, word in enumerate(self.words) if word.lower() in markers]
        return places[::-1]

    def _phrases(self, start: int) -> list[tuple[str, int]]:
        """Those that begin here, the longest first, each with where it ends."""
        last = min(start + _LONGEST_PHRASE, len(self.words))
        ends = range(last, start, -1)
        return [(" ".join(self.words[start:end]).rstrip(f"{_PUNCTUATION}."), end) for end in ends]

    def _ends_a_clause(self, end: int) -> bool:
        if end == len(self.words) or self.words[end - 1][-1] in _PUNCTUATION:
            return True
        return self.words[end].lower() in ("from", "to", "for") or self.words[end][0] == "@"

    def due(self, today: date) -> str:
        for at in self._places_of(*_BEFORE_A_DATE):
            for phrase, end in self._phrases(at + 1):
                if not self._ends_a_clause(end):
                    continue
                try:
                    day = typed_date(phrase, today)
                except DossierError as error:
                    if phrase[:1].isdigit() and not phrase.strip("0123456789/.-").strip():
                        self._doubt_date(phrase, error)
                    continue
                if at and self.words[at - 1].lower() == "due":
                    at -= 1
                del self.words[at:end]
                return day.isoformat()
        return ""

    def _doubt_date(self, phrase: str, error: DossierError) -> None:
        """A bare number, as in "cut costs by 10", is no attempt at a date."""
        if "/" in phrase or "-" in phrase or phrase.count(".") > 1:
            self.problem = error.message

    def _known(self, phrase: str, *, whole_words: bool) -> str:
        typed = phrase.removeprefix("@")
        if typed.lower() in SELF:
            return self._me
        if name_key(typed) in self._aliases:
            return self._aliases[name_key(typed)]
        people = self._people
        if whole_words:
            wanted = set(fold(typed).split())
            people = [name for name in people if wanted <= set(fold(name).split())]
        if not typed:
            return ""
        try:
            return leads.resolve(typed, people, loosely=True)
        except DossierError as error:
            if error.code == "ambiguous_target":
                self.problem = error.message
            return ""

    def _take_name(self, marker: int, start: int, *, whole_words: bool) -> str:
        for phrase, end in self._phrases(start):
            name = self._known(phrase, whole_words=whole_words or not self._ends_a_clause(end))
            if name:
                del self.words[marker:end]
                return name
        return ""

    def named_after(self, *markers: str, whole_words: bool = False) -> str:
        for at in self._places_of(*markers):
            name = self._take_name(at, at + 1, whole_words=whole_words)
            if name:
                return name
        return ""

    def mentioned(self) -> str:
        for at, word in enumerate(self.words):
            if word.startswith("@"):
                return self._take_name(at, at, whole_words=False)
        return ""

    def owing(self) -> tuple[str, str]:
        """The two sides of "maya owes me …" or "I owe maya …"."""
        for at in self._places_of("owes", "owe"):
            giver = self._known(" ".join(self.words[:at]), whole_words=False)
            if giver:
                del self.words[: at + 1]
                return giver, self._take_name(0, 0, whole_words=True)
        return "", ""

    def stranger_after(self, marker: str) -> str:
        """Someone not yet known: capitalised words that end the line."""
        with suppress(IndexError):
            at = self._places_of(marker)[0]
            name = self.words[at + 1 :]
            if 0 < len(name) < _LONGEST_PHRASE and all(word[0].isupper() for word in name):
                del self.words[at:]
                self.is_new_person = True
                return " ".join(name).rstrip(_PUNCTUATION)
        return ""


def understand(
    typed: str,
    *,
    me: str,
    people: Sequence[str],
    today: date,
    person: str = "",
    aliases: Mapping[str, str] | None = None,
) -> Understood:
    """`person` is who it is from if the line names nobody. A fault is answered as `problem`."""
    reader = _Reader(typed, me=me, people=people, aliases=aliases or {})
    due = reader.due(today)
    giver, taker = reader.owing()
    giver = giver or reader.named_after("from") or reader.mentioned()
    # "to" and "for" are common words, so "plan for mar" is not taken to be for Maria.
    taker = taker or reader.named_after("to", "for", whole_words=True)
    has_other = name_key(person) not in ("", name_key(me))
    if not (giver or taker or has_other or reader.problem):
        giver = reader.stranger_after("from")
        if not giver:
            taker = reader.stranger_after("to")
    if has_other and not giver and taker in ("", me):
        giver = person
    if has_other and giver == me and not taker:
        taker = person
    understood = Understood(
        text=" ".join(reader.words).strip(f"{_PUNCTUATION} "),
        giver=giver or me,
        taker=taker or me,
        due=due,
        me=me,
        is_new_person=reader.is_new_person,
    )
    return understood._replace(problem=reader.problem or _lack(understood))


def _lack(understood: Understood) -> str:
    if not understood.text:
        return 'Say what is needed, as in "churn model from maya by tue".'
    if understood.giver == understood.taker:
        return 'Say who: "from maya" if they owe it, "to maya" if you do.'
    return ""
