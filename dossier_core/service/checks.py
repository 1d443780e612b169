"""Warnings about a body: its size and its citations."""

import re
from contextlib import suppress

from dossier_core.model import citations
from dossier_core.model.errors import DossierError, explained
from dossier_core.service.context import Context
from dossier_core.store import tokens
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder

_NAMED = 5
_ESCAPED_BREAK = re.compile(r"\\n(?:\\n|#+ |[-*] |\d+\. )")


def load_vocabulary(_ctx: Context) -> None:
    """Ahead of time, so that the first topic to be opened does not wait for it."""
    tokens.count("")


def token_count(ctx: Context, folder: Folder, version: Document) -> tokens.TokenCount:
    return tokens.count(version.body, ctx.store.cache / "tokens" / folder.slug)


def size_warnings(ctx: Context, folder: Folder, version: Document) -> list[str]:
    target = version.token_target or ctx.store.config.token_target
    # A token is at least a byte, so most bodies need no counting.
    if (
        len(version.content) <= target
        or (counted := token_count(ctx, folder, version)).tokens <= target
    ):
        return []
    return [
        f"The state is {counted} tokens, over its target of {target:,}. Nothing was cut; consider distilling it."
    ]


def merged_warnings(ctx: Context, version: Document) -> list[str]:
    if not (survivor := version.merged_into):
        return []
    with suppress(DossierError):
        folder = ctx.store.locate(survivor)
        survivor = f'"{folder.read().fields.name}" ({folder.slug})'
    return [f"This topic was merged into {survivor}. Continue there."]


def dead_citations(folder: Folder, body: str) -> list[str]:
    faults = [
        f"{found} ({fault})"
        for found in citations.find_all(body)
        if (fault := folder.archive.fault_in(found))
    ]
    return [
        *faults,
        *(f"{text} (not of the form [src:art_<id>#L4-L9])" for text in citations.malformed(body)),
    ]


def _escaped_breaks(body: str) -> int:
    r"""How often `\n` stands for a line break: before Markdown, or in a body that has no other."""
    if "\\n" not in body:
        return 0
    prose = citations.outside_code(body)
    if "\n" not in body.strip():
        return prose.count("\\n")
    return len(_ESCAPED_BREAK.findall(prose))


def body_warnings(
    ctx: Context, folder: Folder, version: Document, earlier_body: str = ""
) -> list[str]:
    """It runs after a commit, so it never raises: a write that happened must not be reported as failed."""
    try:
        with explained():
            return _body_warnings(ctx, folder, version, earlier_body)
    except DossierError as error:
        return [f"Saved, but its citations and size could not be checked: {error.message}"]


def _body_warnings(ctx: Context, folder: Folder, version: Document, earlier_body: str) -> list[str]:
    """What to tell the writer of a body. A save that left the body alone is not told about its citations."""
    warnings = [*merged_warnings(ctx, version), *size_warnings(ctx, folder, version)]
    if earlier_body.strip() and not version.body.strip():
        warnings.append(
            "The body is now empty. The history has the version before, which can be restored."
        )
    if _escaped_breaks(version.body) > _escaped_breaks(earlier_body):
        warnings.append(
            "The text holds a literal \\n where line breaks seem to be meant. It was saved as sent; "
            "send it again with real line breaks."
        )
    if version.body != earlier_body and (dead := dead_citations(folder, version.body)):
        more = f"; and {len(dead) - _NAMED} more" if len(dead) > _NAMED else ""
        warnings.append(f"These citations do not resolve: {'; '.join(dead[:_NAMED])}{more}.")
    return warnings
