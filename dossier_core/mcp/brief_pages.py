"""A long brief in pages that end between topics, with the most urgent on the first."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple, TypeVar

from dossier_core.mcp.cutting import size
from dossier_core.model import brief as rules
from dossier_core.model.brief import Item, TopicBrief
from dossier_core.model.brief_opening import AGENDA, AgendaItem, BriefAsk
from dossier_core.model.errors import invalid
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.service.briefing import Brief

MARKDOWN_CHARACTERS = 20_000
_TOPICS_CHARACTERS = 18_000  # leaves room for the title, the headings and the last line
_GROUPS = ("discuss", "changed", "finished", "unchanged")
_TITLE_LINES = 3
_Subject = TypeVar("_Subject")


class _Entry(NamedTuple):
    group: str
    subject: TopicBrief | BriefAsk | AgendaItem


def page_of(whole: Result[Brief], number: int, today: date) -> Result[Brief]:
    brief = whole.data
    pages = _pages(_entries(brief, today))
    if not 1 <= number <= len(pages):
        raise invalid(f"There is no page {number}: this brief has {count(len(pages), 'page')}.")
    if len(pages) == 1:
        return whole
    entries = pages[number - 1]
    groups = _grouped(entries)
    title = brief.markdown.split("\n")[:_TITLE_LINES]
    lines, items = _rendered(entries)
    position = f"This is page {number} of {len(pages)} of the brief."
    slugs = {item.slug for item in items}
    page = brief._replace(
        markdown="\n".join([*title, *lines, f"*{position}*", ""]),
        discuss=groups["discuss"],
        changed=groups["changed"],
        finished=groups["finished"],
        unchanged=groups["unchanged"],
        asks=_of_type(entries, BriefAsk),
        agenda=_of_type(entries, AgendaItem),
        items=items,
        sources=[(artifact_id, slug) for artifact_id, slug in brief.sources if slug in slugs],
    )
    next_actions = list(whole.next_actions)
    if number < len(pages):
        advice = f"Call again with page {number + 1}, or narrow it with lead or since."
        next_actions.insert(0, advice)
    return Result(page, [Notice("more", position), *whole.warnings], next_actions)


def _entries(brief: Brief, today: date) -> list[_Entry]:
    def is_calm(topic: TopicBrief) -> bool:
        """Neither blocked nor due: hundreds that have only gone quiet must not bury one that is."""
        return not rules.reasons_to_discuss(
            topic.fields,
            idle_days=0,
            conflicts=0,
            today=today,
            quiet_days=0,
        )

    ordered = brief._replace(discuss=sorted(brief.discuss, key=is_calm))
    entries = [_Entry(ask.part, ask) for ask in brief.asks]
    entries += [_Entry(AGENDA, item) for item in brief.agenda]
    for group in _GROUPS:
        entries += [_Entry(group, topic) for topic in getattr(ordered, group)]
    return entries


def _pages(entries: Sequence[_Entry]) -> list[list[_Entry]]:
    pages: list[list[_Entry]] = [[]]
    used = 0
    for entry in entries:
        lines, _ = _rendered([entry])
        needed = size("\n".join(lines))
        if pages[-1] and used + needed > _TOPICS_CHARACTERS:
            pages.append([])
            used = 0
        pages[-1].append(entry)
        used += needed
    return pages


def _grouped(entries: Sequence[_Entry]) -> dict[str, Sequence[TopicBrief]]:
    groups: dict[str, Sequence[TopicBrief]] = {}
    for group in _GROUPS:
        groups[group] = _of_type([entry for entry in entries if entry.group == group], TopicBrief)
    return groups


def _of_type(entries: Sequence[_Entry], kind: type[_Subject]) -> list[_Subject]:
    return [entry.subject for entry in entries if isinstance(entry.subject, kind)]


def _rendered(entries: Sequence[_Entry]) -> tuple[list[str], list[Item]]:
    """The lines that follow the title, and each topic's place in the whole page."""
    markdown, items = rules.to_markdown(
        title="",
        period="",
        groups=_grouped(entries),
        asks=_of_type(entries, BriefAsk),
        agenda=_of_type(entries, AgendaItem),
    )
    return markdown.split("\n")[_TITLE_LINES:], items
