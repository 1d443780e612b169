"""Reading a colleague's answer to a delegation note. Whatever is doubtful is no acceptance."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from dossier_core.model.dates import parse_date
from dossier_core.model.errors import DossierError
from dossier_core.model.text import one_line


def _any_word(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)


_EARLIER_MAIL = re.compile(
    r"^(?:On [^\n]+(?:\n[^\n]*)?wrote:|-+ ?Original Message ?-+|From: .+\nSent: .+)[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE_END = re.compile(r"(?<=[!?])\s+|(?<=\.)\s+(?!\d)")
_CLAUSE_END = re.compile(r";|, (?!\d)| [-–—] |—| and | then ")
_ACCEPTANCE = re.compile(
    r"(?:(?:yes|ok|okay|sure|thanks)\W+)*"
    r"(?:accepted|agreed(?=[.!]*$)|will do|i accept"
    r"|(?:i'll|i will|happy to) (?:take|do) (?:it|this))"
    r"(?: (?:it|this|on|as written))*\s*(?:$|[.,;:!–—-]|(?:and|by) )",
    re.IGNORECASE,
)
_DOUBT = _any_word(
    *("but", "however", "though", "although", "except", "only", "instead", "rather", "change"),
    *("if", "unless", "until", "once", "after", "when", "provided", "providing", "assuming"),
    *("as long as", "subject to", "pending", r"depend\w*", r"condition\w*", "in principle"),
    *("maybe", "might", "perhaps", "probably", "possibly", r"hope\w*", "try", r"tentative\w*"),
    *("no", "not", "never", "cannot", r"\w+n't", "cant", "wont", "unable", "unsure", "unlikely"),
    *(r"declin\w+", "sorry", "unfortunately", "actually", "need", "think", "let me", "someone"),
)
_HARMLESS = _any_word(r"no (?:problem|worries|questions|concerns|blockers|changes)")
_FINISHING = _any_word(r"finish\w*", "done", r"complet\w+", r"deliver\w*", "ready", "eta")
_STARTING = _any_word("first", r"start\w*", "begin", "draft")
_DEADLINE = _any_word("by", "before", "due")
_LONGEST_DATE = 4  # words
_WEEKDAY_BEFORE_DATE = re.compile(r"^\w+day,? (?=.*\d)", re.IGNORECASE)
_WORDS_OF_DATES = _any_word(
    *(r"\w*days?", r"weeks?", r"months?", "quarter", "year", "tomorrow", "next", "last", "end"),
    *("early", "mid", "late", "or", "before", r"\d+\w*"),
)


class Reading(NamedTuple):
    accepted: bool
    doubt: str = ""  # why it is no acceptance
    finish: date | None = None
    finish_unclear: bool = False  # they speak of when, but name no one day
    questions: Sequence[str] = ()


def read_reply(text: str, today: date) -> Reading:
    sentences = _own_sentences(text)
    questions = [sentence for sentence in sentences if sentence.endswith("?")]
    doubt = _doubt_in(sentences)
    if doubt:
        return Reading(accepted=False, doubt=doubt, questions=questions)
    clauses = [clause for sentence in sentences for clause in _CLAUSE_END.split(sentence)]
    timed = [clause for clause in clauses if _is_about_the_end(clause)]
    days = {_day_in(clause, today) for clause in timed}
    if not days:
        return Reading(accepted=True)
    finish = days.pop()
    if days or not finish or finish < today:
        return Reading(accepted=True, finish_unclear=True)
    return Reading(accepted=True, finish=finish)


def _own_sentences(text: str) -> list[str]:
    """Without what they quote, which may well be the note with its word "Accepted"."""
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("’", "'").replace("*", "")
    sentences = []
    for row in _EARLIER_MAIL.split(plain)[0].splitlines():
        if not row.lstrip().startswith(">"):
            unlisted = re.sub(r"^(?:[-•+]|\d+[.)]) ", "", one_line(row))
            sentences += _SENTENCE_END.split(unlisted)
    return [sentence for sentence in sentences if sentence]


def _doubt_in(sentences: Sequence[str]) -> str:
    said = _HARMLESS.sub("", " ".join(sentences))
    if re.search(r"\?(?!\w)", said):
        return "it asks a question"
    hedge = _DOUBT.search(said)
    if hedge:
        return f'it says "{hedge[0]}"'
    if not any(_ACCEPTANCE.match(sentence) for sentence in sentences):
        return "it does not plainly accept"
    return ""


def _is_about_the_end(clause: str) -> bool:
    if _FINISHING.search(clause):
        return True
    if _STARTING.search(clause):
        return False
    return bool(_DEADLINE.search(clause) or _WORDS_OF_DATES.search(clause))


def _day_in(clause: str, today: date) -> date | None:
    """The day that ends a promise to finish, unless other words about time qualify it."""
    if _STARTING.search(clause):
        return None
    words = clause.rstrip(".! ").split()
    for start in range(max(0, len(words) - _LONGEST_DATE), len(words)):
        before = " ".join(words[:start])
        is_promise = _FINISHING.search(before) or _DEADLINE.search(before)
        if is_promise and not _WORDS_OF_DATES.search(before):
            with suppress(DossierError):
                return parse_date(_WEEKDAY_BEFORE_DATE.sub("", " ".join(words[start:])), today)
    return None
