"""Searching names, fields, states and artifacts."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.citations import Citation
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.listing import Row
from dossier_core.model.notices import Notice
from dossier_core.model.references import FolderName, Ref, Slug
from dossier_core.model.result import Result
from dossier_core.search import analysis, languages, passages, query, ranking
from dossier_core.search.index import Progress, Stopped, index_of
from dossier_core.search.pages import STATE, Page
from dossier_core.service import meaning
from dossier_core.service.context import Context
from dossier_core.store import artifact_file
from dossier_core.store.catalog import Snapshot

WEAK_HEADING = "Weaker: only part of what you asked for"
_MOST_HITS = 100
_LONGEST_QUERY = 2000
_RELATED_QUERY_WORDS = 40
_RELATED_HITS = 12
_CONVINCING_WORDS = 4  # fewer words in common lessen a dossier's share
_WORDS_SHOWN = 5


class Hit(NamedTuple):
    dossier_id: str
    dossier_name: str
    slug: Slug
    artifact_id: str | None
    title: str
    path: Path
    snippet: str
    # In dossier.md for a state. After the frontmatter for an artifact, as citations count.
    line_number: int
    citation: str | None
    score: float
    highlights: Sequence[tuple[int, int]]  # in the snippet
    weak: bool = False  # it has only one common word of several; such hits come last
    by_meaning: bool = False  # it says something like the query, in other words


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
    _require_valid_unicode(text)
    folder = ctx.store.locate(ref, by_name=True).name if ref else None
    parsed, ranked = _ask_index(
        ctx,
        text[:_LONGEST_QUERY],
        limit=min(limit, _MOST_HITS),
        folder=folder,
        typing=typing,
        progress=progress,
    )
    snapshot = ctx.store.catalog.snapshot()
    widened = meaning.widened(
        ctx, text[:_LONGEST_QUERY], parsed, ranked, snapshot=snapshot, folder=folder, typing=typing
    )
    hits = _hits(ctx, parsed, widened.data[: min(limit, _MOST_HITS)])
    return Result(hits, [*_warnings(ctx, snapshot, parsed, hits, limit), *widened.warnings])


def _require_valid_unicode(text: str) -> None:
    """Raises `UnicodeEncodeError`, which later on would be taken for damage to the index."""
    text.encode()


def _ask_index(
    ctx: Context,
    text: str,
    *,
    limit: int,
    folder: FolderName | None = None,
    typing: bool = False,
    guess: bool = True,
    progress: Progress | None = None,
) -> tuple[query.Parsed, list[ranking.Found]]:
    """A damaged index is built again, once."""
    index = index_of(ctx.store)
    rebuilding = False
    while True:
        try:
            with index.searcher(progress) as searcher:
                parsed = query.parse(
                    searcher, text, typing=typing, guess=guess, language=index.language
                )
                return parsed, ranking.rank(searcher, ctx.store.home, parsed, limit, folder or "")
        except Stopped:
            message = "Dossier closed before its search index was built. Search again."
            raise DossierError("store_busy", message) from None
        except BaseException as error:
            if not _is_index_damage(error):
                raise
            index.discard()
            if rebuilding:
                message = f"The search index in {ctx.store.cache} could not be built: {error}"
                raise DossierError("io_error", message) from None
            rebuilding = True


def _is_index_damage(error: BaseException) -> bool:
    """tantivy raises a `ValueError`, or a Rust panic, whose class cannot be imported."""
    return isinstance(error, ValueError) or type(error).__name__ == "PanicException"


def _hits(ctx: Context, parsed: query.Parsed, ranked: list[ranking.Found]) -> list[Hit]:
    terms: tuple[str, ...] = ()
    for concept in parsed.concepts:
        terms += concept.terms
    rows = ctx.store.catalog.rows_of({found.page.folder for found in ranked})
    hits = []
    for found in ranked:
        if found.page.folder in rows:
            hits.append(_hit(ctx, rows[found.page.folder], found, terms, parsed.language))
    return hits


def _hit(
    ctx: Context, row: Row, found: ranking.Found, terms: tuple[str, ...], language: str
) -> Hit:
    page = found.page
    path = Path(f"{ctx.store.home}/{page.folder}/{page.file}")
    artifact_id = None
    if page.file != STATE:
        artifact_id = artifact_file.id_of(path.name)
    if artifact_id:
        citation = str(Citation(artifact_id, found.line))
        line_number = found.line or 1
    else:
        citation = None
        line_number = found.line or ctx.store.folder(page.folder).read().line_with(found.snippet)
    return Hit(
        dossier_id=row.id,
        dossier_name=row.fields.name,
        slug=row.slug,
        artifact_id=artifact_id,
        title=page.title,
        path=path,
        snippet=found.snippet,
        line_number=line_number,
        citation=citation,
        score=round(found.score, 2),
        highlights=passages.highlights(found.snippet, terms, language),
        weak=found.weak,
        by_meaning=found.by_meaning,
    )


def _warnings(
    ctx: Context, snapshot: Snapshot, parsed: query.Parsed, hits: list[Hit], limit: int
) -> list[Notice]:
    warnings = []
    for concept in parsed.concepts:
        if concept.guessed and not all(hit.by_meaning for hit in hits):
            text = f'Nothing has "{concept.word}", so similar words were tried.'
            warnings.append(Notice("inexact_search", text))
    for typed in parsed.missing_identifiers:
        warnings.append(Notice("not_found", f'Nothing has "{typed}".'))
    setting = ctx.store.config.language
    if not languages.named(setting):
        known = ", ".join(languages.LATIN)
        text = f'Search does not know the language "{setting}", so it used english. It has {known}.'
        warnings.append(Notice("inexact_search", text))
    if parsed.missing_phrases:
        warnings.append(Notice("inexact_search", "The quoted words stand together nowhere."))
    for broken in snapshot.unreadable:
        warnings.append(Notice("unreadable", f"Not searched: {broken.message}"))
    if limit > _MOST_HITS and len(hits) >= _MOST_HITS:
        warnings.append(Notice("cut", f"A search gives at most {_MOST_HITS} hits."))
    return warnings


def body_line(ctx: Context, hit: Hit) -> int:
    """The line of the body, from 0, that a hit in a state is on; negative for one in the fields."""
    _offset, first_line = ctx.store.locate(hit.slug).read().body_start
    return hit.line_number - first_line


def related(ctx: Context, text: str) -> list[tuple[Row, float, list[str]]]:
    """The dossiers that a text is most about.

    Each comes with its share of the evidence, and the words that tie it to the text.
    """
    parsed, ranked = _ask_index(ctx, _commonest_words(text), limit=_RELATED_HITS, guess=False)
    # Going from the worst to the best leaves each dossier with its best hit.
    best_by_folder = {found.page.folder: found for found in reversed(ranked)}
    rows = ctx.store.catalog.rows_of(best_by_folder)
    best = [found for folder, found in best_by_folder.items() if folder in rows]
    best.sort(key=lambda found: -found.score)
    all_evidence = sum(found.score**2 for found in best)
    answer = []
    for found in best:
        words = _words_in_common(ctx, parsed, found.page)
        conviction = min(1, len(words) / _CONVINCING_WORDS)
        share = found.score**2 / all_evidence * conviction
        answer.append((rows[found.page.folder], share, words[:_WORDS_SHOWN]))
    return answer


def _commonest_words(text: str) -> str:
    uses = Counter(
        word
        for word in analysis.words(text)
        if word not in analysis.STOP_WORDS and not word.isdigit()
    )
    return " ".join(word for word, _ in uses.most_common(_RELATED_QUERY_WORDS))


def _words_in_common(ctx: Context, parsed: query.Parsed, page: Page) -> list[str]:
    """The words of the query that the page has, the rarest first."""
    on_page = set(analysis.stems(f"{page.fields} {page.text(ctx.store.home)}", parsed.language))
    rarest_first = sorted(parsed.concepts, key=lambda concept: -concept.weight)
    return [concept.word for concept in rarest_first if on_page.intersection(concept.terms)]
