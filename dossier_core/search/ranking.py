"""From a query to ranked lines: the index picks the pages, and a closer reading of each orders them."""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tantivy import Occur, Query, Searcher

from dossier_core.search import query as queries
from dossier_core.search.pages import Page
from dossier_core.search.passages import Matches
from dossier_core.search.query import Parsed

_PER_DOSSIER = 3
_REPEAT_DISCOUNT = 0.6  # for each earlier hit in the same dossier
_ROUNDS = 5


class Found(NamedTuple):
    score: float
    page: Page
    line: int | None  # None for a match in the fields or the title
    snippet: str


def _candidates(searcher: Searcher, query: Query, limit: int, folder: str) -> list[Page]:
    """The best pages. When a few large dossiers fill the list, it is asked for again without them."""
    pool = max(30, limit + 10)
    kept: list[Page] = []
    taken: Counter[str] = Counter()
    for _ in range(1 if folder else _ROUNDS):
        narrowing = [queries.only(queries.term("folder", folder))] if folder else []
        narrowing += [
            (Occur.MustNot, queries.term("folder", name.encode(errors="replace").decode()))
            for name in taken
        ]
        whole = Query.boolean_query([(Occur.Must, query), *narrowing]) if narrowing else query
        hits = searcher.search(whole, pool, count=False).hits
        for _, address in hits:
            page = Page(*json.loads(searcher.doc(address)["page"][0]))
            taken[page.folder] += 1
            if folder or taken[page.folder] <= 2 * _PER_DOSSIER:
                kept.append(page)
        if len(hits) < pool or len(taken) >= limit:
            break
    return kept


def rank(
    searcher: Searcher, home: Path, parsed: Parsed, limit: int, folder: str = ""
) -> list[Found]:
    pages = _candidates(searcher, queries.build(searcher, parsed), limit, folder)
    typical = max(sum(page.size for page in pages) / max(len(pages), 1), 200)
    scored = []
    for page in pages:
        with suppress(OSError):  # gone since it was indexed
            matches = Matches(f"{page.fields}\n{page.text(home)}", parsed)
            if matches.has_phrases:
                scored.append(
                    (matches.score(page.size / typical, titled=bool(page.fields)), page, matches)
                )
    scored.sort(key=lambda entry: -entry[0])
    earlier: Counter[str] = Counter()
    spread = []
    for score, page, matches in scored:
        if folder or earlier[page.folder] < _PER_DOSSIER:
            spread.append(
                (score * (1 if folder else _REPEAT_DISCOUNT ** earlier[page.folder]), page, matches)
            )
            earlier[page.folder] += 1
    found = []
    for score, page, matches in sorted(spread, key=lambda entry: -entry[0])[:limit]:
        head = page.fields.count("\n") + 1
        for n, (line, snippet) in enumerate(matches.passages(_PER_DOSSIER if folder else 1, head)):
            found.append(
                Found(
                    score * _REPEAT_DISCOUNT**n,
                    page,
                    page.line + line - head if line >= head else None,
                    snippet,
                )
            )
    return sorted(found, key=lambda hit: -hit.score)[:limit]
