"""Searching names, fields, states and artifacts."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.citations import Citation
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.listing import Row
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.search import analysis, passages, query, ranking
from dossier_core.search.index import Progress, Stopped, index_of
from dossier_core.search.pages import STATE
from dossier_core.service.context import Context
from dossier_core.store import artifact_file

_MOST_HITS = 100
_LONGEST_QUERY = 2000


class Hit(NamedTuple):
    dossier_id: str
    dossier_name: str
    slug: str
    artifact_id: str | None
    title: str
    path: Path
    snippet: str
    line_number: (
        int  # in dossier.md for a state; after the frontmatter for an artifact, as citations count
    )
    citation: str | None
    score: float
    highlights: Sequence[tuple[int, int]]  # in the snippet


def _found(
    ctx: Context,
    text: str,
    limit: int,
    folder: str,
    *,
    progress: Progress | None = None,
    **how: bool,
) -> tuple[query.Parsed, list[ranking.Found]]:
    index = index_of(ctx.store)
    for last_try in (False, True):
        try:
            with index.searcher(progress) as searcher:
                parsed = query.parse(searcher, text, **how)
                return parsed, ranking.rank(searcher, ctx.store.home, parsed, limit, folder)
        except Stopped:
            raise DossierError(
                "store_busy", "Dossier closed before its search index was built. Search again."
            ) from None
        except BaseException as error:
            # tantivy reports damage as a ValueError, or as a Rust panic, which is not an Exception.
            if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
                raise
            index.discard()
            if last_try:
                raise DossierError(
                    "io_error", f"The search index in {ctx.store.cache} could not be built: {error}"
                ) from None
    raise AssertionError


def search(
    ctx: Context,
    text: str,
    ref: Ref = "",
    limit: int = 20,
    *,
    typing: bool = False,
    progress: Progress | None = None,
) -> Result[list[Hit]]:
    """Best first, a few hits a dossier at most unless `ref` names the one to search."""
    if limit < 1 or not (text.strip() or typing):
        raise invalid("Give some words to search for, and a limit of at least 1.")
    text.encode()
    folder = ctx.store.locate(ref, by_name=True).name if ref else ""
    parsed, found = _found(
        ctx, text[:_LONGEST_QUERY], min(limit, _MOST_HITS), folder, progress=progress, typing=typing
    )
    terms = tuple(term for concept in parsed.concepts for term in concept.terms)
    catalog = ctx.store.catalog
    rows = catalog.rows_of({hit.page.folder for hit in found})
    hits = [
        _hit(ctx, rows[hit.page.folder], hit, terms) for hit in found if hit.page.folder in rows
    ]
    warnings = [
        f'Nothing has "{c.word}", so similar words were tried.'
        for c in parsed.concepts
        if c.guessed and hits
    ]
    warnings += ["The quoted words stand together nowhere."] * parsed.missing_phrases
    warnings += [f"Not searched: {broken.message}" for broken in catalog.snapshot().unreadable]
    return Result(
        hits,
        warnings
        + [f"A search gives at most {_MOST_HITS} hits."] * (limit > _MOST_HITS <= len(hits)),
    )


def _hit(ctx: Context, row: Row, found: ranking.Found, terms: tuple[str, ...]) -> Hit:
    page = found.page
    path = Path(f"{ctx.store.home}/{page.folder}/{page.file}")
    artifact_id = None if page.file == STATE else artifact_file.id_of(path.name)
    line = found.line or (
        1 if artifact_id else ctx.store.folder(page.folder).read().line_with(found.snippet)
    )
    citation = str(Citation(artifact_id, found.line)) if artifact_id else None
    marks = passages.highlights(found.snippet, terms)
    about = (row.id, row.fields.name, row.slug, artifact_id, page.title, path)
    return Hit(*about, found.snippet, line, citation, round(found.score, 2), marks)


def body_line(ctx: Context, hit: Hit) -> int:
    """The line of the body, from 0, that a hit in a state is on; negative for a hit in the fields."""
    return hit.line_number - ctx.store.locate(hit.slug).read().body_start[1]


def related(ctx: Context, text: str) -> list[tuple[Row, float, list[str]]]:
    """The dossiers that a text is most about: each with its share of the evidence, and the words that tie it."""
    uses = Counter(
        word
        for word in analysis.words(text)
        if word not in analysis.STOP_WORDS and not word.isdigit()
    )
    parsed, found = _found(
        ctx, " ".join(word for word, _ in uses.most_common(40)), 12, "", guess=False
    )
    best = {hit.page.folder: hit for hit in reversed(found)}
    rows = ctx.store.catalog.rows_of(best)
    ranked = sorted((hit for name, hit in best.items() if name in rows), key=lambda hit: -hit.score)
    total = sum(hit.score**2 for hit in ranked)
    telling = sorted(parsed.concepts, key=lambda concept: -concept.weight)
    answer = []
    for hit in ranked:
        present = {
            *map(
                analysis.stem, analysis.words(f"{hit.page.fields} {hit.page.text(ctx.store.home)}")
            )
        }
        words = [concept.word for concept in telling if present.intersection(concept.terms)]
        answer.append(
            (rows[hit.page.folder], hit.score**2 / total * min(1, len(words) / 4), words[:5])
        )
    return answer
