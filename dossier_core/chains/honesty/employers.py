"""Employers and clients that no fact states."""

import re
from collections.abc import Iterator, Sequence

from dossier_core.chains.honesty import topics, words
from dossier_core.chains.honesty.passages import Page, Passage

_ROLE = (
    r"(?:engineer|developer|designer|manager|director|lead|head|intern|consultant|analyst"
    r"|scientist|researcher|architect|editor|writer|illustrator|photographer|producer|founder"
    r"|officer|president|partner|associate|specialist|strategist|teacher|lecturer|professor|chef"
    r"|nurse|reporter|coordinator|assistant|apprentice|programmer|animator|ceo|cto|vp|freelancer?)"
)
_WORK = (
    r"(?<!it )(?<!this )(?<!the )work(?:ed|s|ing)?|employed|interned|internship|stints?|roles?|job"
    r"|career|tenure|experience|on staff|previously|currently|formerly|most recently|now"
    r"|before that"
)
_DEED = (
    r"years?|decade|my (?:time|start|teeth)|trained|apprenticed|led|leads?|leading|ran|managed"
    r"|headed|built|building|shipped|shipping|designed|designing|projects|products|titles|teams?"
    r"|taught|teach(?:es|ing)?|honed|learn(?:ed|t)|craft|trade|season|summer|spell"
)
_NAMES = rf"(?:the )?(?P<names>{words.NAME}(?:(?:, and|,| and| &) (?:the )?{words.NAME}){{0,9}})"
_BEFORE_AN_EMPLOYER = [
    rf"(?:{_ROLE}|{_WORK}),?(?: [\w-]+){{0,3}}? (?:at |@ ?)",
    r"(?:work(?:ed|s|ing)?|consult(?:ed|s|ing)|freelanced|assignments?) for ",
    r"(?:employed|hired|commissioned) by |join(?:ed|ing) |ex-",
    r"trusted by (?:teams at )?|(?:clients|employers|commissions)(?: have)?(?: includ\w+|:) ",
    r"(?:clients|companies|brands|teams)(?: like| such as| including) ",
]
# What follows these may as well be a school, an event or a tool, so any fact that names it will do.
_BEFORE_A_TIE = [
    rf"(?:{_DEED}),?(?: [\w-]+){{0,6}}? at ",
    rf"(?:{_ROLE}|(?:ve|has|have) (?:designed|written|shot|built|\w+ed)(?: \w+)?) for ",
    r"(?:my time|stint|role|career|contract|job|collaborated|partnered) with |after leaving ",
]
_EMPLOYER = re.compile(rf"(?P<cue>(?i:\b(?:{'|'.join(_BEFORE_AN_EMPLOYER)}))){_NAMES}")
_TIE = re.compile(rf"(?P<cue>(?i:\b(?:{'|'.join(_BEFORE_A_TIE)}))){_NAMES}")
_TIE_FIRST = re.compile(
    rf"\b[Ff]ormer ({words.NAME}) {_ROLE}\b|\ban? ({words.NAME}) alum"
    rf"|\b(?:At|While at) ({words.NAME}),? (?:I|she|he) "
    rf"|({words.NAME}) (?:is|was) (?:an?|my) (?:\w+ )?(?:client|employer)\b"
    rf"|({words.NAME} (?:Inc|Ltd|LLC|GmbH|Corp|Solutions|Technologies|Labs|Partners|Agency))\b"
)
_NOT_A_JOB = re.compile(
    r"\b(?:spoke|speak|talk|stud[iye]|exhibit|show|avail|look|live|present|me\b|degree|graduat"
    r"|won\b|award|prize|post|publish)"
)
_FIELDS = re.compile(r"\s[-/]\s|\s*[—–|·•,:()@]\s*|\sat\s")
_HAS_ROLE = re.compile(rf"\b{_ROLE}\b", re.IGNORECASE)
_EMPLOYER_LABEL = re.compile(
    r"\b(?:company|employer|works for|org|organi[sz]ation)(?: name)?$|^(?:studio|agency|client)$"
)
_OTHER_TIES = re.compile(
    r"\b(?:uses|using|skills?:|skills include|knows|admires|proficient in|(?:spoke|studied) at)"
    r".*?(?=[;.](?:\s|$)|$|\b(?:work|join|before|then|(?<!spoke )(?<!studied )at |while))",
    re.IGNORECASE,
)
_LONGEST_LINE = 14  # words, of a role with its employer and dates
_UNTELLING = words.terms(
    "inc ltd llc gmbh co corp corporation company group limited plc ab logo team "
    "present current now today remote hybrid freelance independent self employed contract full "
    "part time jan feb mar apr may jun jul aug sep sept oct nov dec january february march april "
    "june july august september october november december summer spring autumn fall winter "
    "role position dates period year responsibilities highlights key achievements impact "
    "ios android web mac macos windows linux christmas easter night home series"
)


def unsupported(page: Page, facts: Sequence[str]) -> Iterator[str]:
    of_work = [_OTHER_TIES.sub("", fact) for fact in facts]
    follows_role = False
    for index, passage in enumerate(page.passages):
        topic = topics.of(passage)
        if topic == topics.PRAISE or topics.of_heading(passage.text):
            continue
        named = [*_named_after(_EMPLOYER, passage.text)]
        named += _listed(passage, topic, follows_role=follows_role)
        if _opens_resume_job(passage, page.passages[index + 1 : index + 4]):
            named.append(passage.text)
        follows_role = not named and _is_role(passage.text)
        for name in named:
            if _is_name(name) and not _is_stated(name, of_work):
                yield name
        for name in _ties(passage.text):
            if _is_name(name) and not _is_stated(name, facts):
                yield name


def _opens_resume_job(passage: Passage, following: Sequence[Passage]) -> bool:
    """JSON Resume's `work` lists employers by `name`. Without a position, it may list projects."""
    if passage.label != "name" or passage.within[-1:] not in (("work",), ("volunteer",)):
        return False
    return any(each.label in ("position", "start date") for each in following)


def _is_stated(name: str, facts: Sequence[str]) -> bool:
    return any(words.mentions(fact, name, ignoring=_UNTELLING) for fact in facts)


def _is_name(name: str) -> bool:
    return any(not term.isdigit() for term in words.telling(name) - _UNTELLING)


def _is_role(text: str) -> bool:
    is_sentence = text.endswith(".") or len(text.split()) > _LONGEST_LINE
    return bool(_HAS_ROLE.search(text)) and not is_sentence


def _ties(text: str) -> Iterator[str]:
    yield from _named_after(_TIE, text)
    yield from ("".join(groups) for groups in _TIE_FIRST.findall(words.affirmed(text)))


def _named_after(cues: re.Pattern[str], text: str) -> Iterator[str]:
    for match in cues.finditer(words.affirmed(text)):
        after_first_word = match["cue"].partition(" ")[2]
        if _NOT_A_JOB.search(after_first_word):
            continue
        listed = words.names(match["names"])
        if " and " not in match["names"]:
            listed = listed[:1]  # after a comma alone comes a place, as in "Acme, Lisbon"
        yield from (name for name in listed if not _HAS_ROLE.search(name))


def _listed(passage: Passage, topic: str, *, follows_role: bool) -> list[str]:
    """The employer in a field or in a line of a CV, which no sentence introduces."""
    fields = [field for field in _FIELDS.split(passage.text) if _is_employer_field(field)]
    labels = (passage.label, " ".join([*passage.within[-1:], passage.label]))
    if topic != topics.AWARDS and any(_EMPLOYER_LABEL.search(label) for label in labels):
        return fields[:1]
    if topic == topics.CLIENTS:
        return fields
    if topic != topics.JOBS or "location" in passage.label or not fields:
        return []
    comes_first = passage.text.startswith(fields[0])
    is_caption = passage.text.startswith(f"{fields[0]}:")  # such as "Stack: Go"
    opens_entry = comes_first and not is_caption and (passage.is_title or follows_role)
    if opens_entry or _is_role(passage.text):
        return fields[:1]
    return []


def _is_employer_field(field: str) -> bool:
    name = field.removesuffix(" logo").rstrip(".")
    return bool(re.fullmatch(words.NAME, name)) and _is_name(name) and not _HAS_ROLE.search(name)
