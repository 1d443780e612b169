"""From a query to ranked lines: the index picks the pages, and a closer reading orders them."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from tantivy import Occur, Query, Searcher

from dossier_core.model.references import FolderName
from dossier_core.search import query as queries
from dossier_core.search import repeats
from dossier_core.search.index import folder_key, page_at
from dossier_core.search.pages import STATE, Page
from dossier_core.search.passages import Matches, Passage
from dossier_core.search.query import Parsed

_PER_DOSSIER = 3  # hits
_CANDIDATES_PER_DOSSIER = 2 * _PER_DOSSIER
_REPEAT_DISCOUNT = 0.6  # for each earlier hit in the same dossier
_ROUNDS = 5  # of asking the index
_SMALLEST_TYPICAL_SIZE = 200  # bytes


class Found(NamedTuple):
    score: float
    page: Page
    line: int | None  # None for a match in the fields or the title
    snippet: str
    weak: bool = False  # it has only one common word of several
    exact: bool = False  # its page has an id that was asked for
    by_meaning: bool = False  # and not by its words


class _ScoredPage(NamedTuple):
    score: float
    page: Page
    matches: Matches
    weak: bool
    passages: Sequence[Passage] = ()  # its best lines, if some are left out as repeats


def rank(
    searcher: Searcher,
    home: Path,
    parsed: Parsed,
    limit: int,
    folder: FolderName | Literal[""] = "",
) -> list[Found]:
    """Several lines of each page within one `folder`; otherwise one, and few for each dossier."""
    query = queries.build(searcher, parsed)
    if folder:
        pages = _candidates_in(folder, searcher, query, limit)
        scored = _read_closely(pages, home, parsed)
        lines_per_page = _PER_DOSSIER
    else:
        pages = _candidates_anywhere(searcher, query, limit)
        scored = _spread_over_dossiers(_read_closely(pages, home, parsed))
        lines_per_page = 1
    found = []
    for entry in scored[:limit]:
        found += _best_lines(entry, most=lines_per_page)
    found.sort(key=_best_first)
    return found[:limit]


def _best_first(entry: Found | _ScoredPage) -> tuple[bool, float]:
    return entry.weak, -entry.score


def _pool_size(limit: int) -> int:
    """More pages than are wanted, since the closer reading reorders them."""
    return max(30, limit + 10)


def _best_pages(searcher: Searcher, query: Query, most: int) -> list[Page]:
    hits = searcher.search(query, limit=most, count=False).hits
    return [page_at(searcher, address) for _score, address in hits]


def _candidates_in(folder: FolderName, searcher: Searcher, query: Query, limit: int) -> list[Page]:
    in_folder = queries.only(queries.term("folder", folder))
    narrowed = Query.boolean_query([(Occur.Must, query), in_folder])
    return _best_pages(searcher, narrowed, most=_pool_size(limit))


def _candidates_anywhere(searcher: Searcher, query: Query, limit: int) -> list[Page]:
    """When a few large dossiers fill the list, it is asked for again without them."""
    pool_size = _pool_size(limit)
    kept = []
    seen: Counter[FolderName] = Counter()
    for _ in range(_ROUNDS):
        pages = _best_pages(searcher, _without(query, folders=list(seen)), most=pool_size)
        for page in pages:
            seen[page.folder] += 1
            if seen[page.folder] <= _CANDIDATES_PER_DOSSIER:
                kept.append(page)
        if len(pages) < pool_size or len(seen) >= limit:
            break
    return kept


def _without(query: Query, folders: list[FolderName]) -> Query:
    if not folders:
        return query
    clauses = [(Occur.Must, query)]
    for name in folders:
        clauses.append((Occur.MustNot, queries.term("folder", folder_key(name))))
    return Query.boolean_query(clauses)


def _read_closely(pages: list[Page], home: Path, parsed: Parsed) -> list[_ScoredPage]:
    """Best first, without the pages that lack a quoted phrase."""
    if not pages:
        return []
    mean_size = sum(page.size for page in pages) / len(pages)
    typical_size = max(mean_size, _SMALLEST_TYPICAL_SIZE)
    scored = []
    for page in pages:
        try:
            text = page.text(home)
        except OSError:
            continue  # gone since it was indexed
        matches = Matches(f"{page.fields}\n{text}", parsed)
        if matches.has_phrases:
            score = matches.score(page.size / typical_size, titled=bool(page.fields))
            scored.append(
                _ScoredPage(score=score, page=page, matches=matches, weak=matches.is_weak())
            )
    return sorted(_without_repeats(scored, home), key=_best_first)


def _without_repeats(scored: list[_ScoredPage], home: Path) -> list[_ScoredPage]:
    by_folder: dict[FolderName, list[_ScoredPage]] = {}
    for entry in scored:
        by_folder.setdefault(entry.page.folder, []).append(entry)
    kept = []
    for entries in by_folder.values():
        kept += _each_line_once(entries, home)
    return kept


def _each_line_once(entries: list[_ScoredPage], home: Path) -> list[_ScoredPage]:
    """Of one dossier's pages. The state has a line before a copy does, and a newer copy next."""
    if len(entries) == 1:
        return entries
    copies = [entry for entry in entries if repeats.is_copy_of_note(home, entry.page)]
    if not copies:
        return entries
    kept = [entry for entry in entries if entry not in copies]
    said = repeats.Said()
    states = [entry for entry in kept if entry.page.file == STATE]
    for entry in states:
        said.add(entry.page, entry.matches)
    # A copy's score counts the repeated lines too, which must not lift it over the state.
    highest = max((entry.score for entry in states), default=math.inf)
    for entry in sorted(copies, key=lambda entry: entry.page.file, reverse=True):
        news = said.news_in(entry.page, entry.matches)
        if news:
            kept.append(entry._replace(passages=news, score=min(entry.score, highest)))
        said.add(entry.page, entry.matches)
    return kept


def _spread_over_dossiers(best_first: list[_ScoredPage]) -> list[_ScoredPage]:
    taken: Counter[FolderName] = Counter()
    spread = []
    for entry in best_first:
        earlier = taken[entry.page.folder]
        if earlier < _PER_DOSSIER:
            spread.append(entry._replace(score=entry.score * _REPEAT_DISCOUNT**earlier))
            taken[entry.page.folder] += 1
    return sorted(spread, key=_best_first)


def _best_lines(entry: _ScoredPage, most: int) -> list[Found]:
    page = entry.page
    field_lines = page.fields.count("\n") + 1  # which were read ahead of the page's text
    found = []
    passages = entry.passages[:most] or entry.matches.passages(most, skip_lines=field_lines)
    for earlier, passage in enumerate(passages):
        line = None
        if passage.line >= field_lines:
            line = page.line + passage.line - field_lines
        score = entry.score * _REPEAT_DISCOUNT**earlier
        hit = Found(
            score=score,
            page=page,
            line=line,
            snippet=passage.snippet,
            weak=entry.weak,
            exact=entry.matches.has_identifier,
        )
        found.append(hit)
    return found
