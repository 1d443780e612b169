"""What the writer of a body is warned of: its size, its citations and likely slips."""

import re
from contextlib import suppress

from dossier_core.model.errors import DossierError, explained
from dossier_core.model.notices import Notice
from dossier_core.service.context import Context
from dossier_core.service.token_counts import load_vocabulary as load_vocabulary
from dossier_core.service.token_counts import size_warnings as size_warnings
from dossier_core.service.token_counts import token_count as token_count
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder

_CITATIONS_NAMED = 5
_ESCAPED_BREAK = re.compile(r"\\n(?:\\n|#+ |[-*] |\d+\. )")


def merged_warnings(ctx: Context, version: Document) -> list[str]:
    survivor = version.merged_into
    if not survivor:
        return []
    with suppress(DossierError):  # then its id is all that is known of it
        folder = ctx.store.locate(survivor)
        survivor = f'"{folder.read().fields.name}" ({folder.slug})'
    return [Notice("merged_away", f"This topic was merged into {survivor}. Continue there.")]


def dead_citations(folder: Folder, body: str) -> list[str]:
    """Each citation that leads nowhere, with the reason."""
    dead = []
    from dossier_core.model import citations

    for citation in citations.find_all(body):
        fault = folder.archive.fault_in(citation)
        if fault and citation.artifact_id not in folder.archive.held_back():
            dead.append(f"{citation} ({fault})")
    for text in citations.malformed(body):
        dead.append(f"{text} (not of the form [src:art_<id>#L4-L9])")
    return dead


def held_back_warnings(folder: Folder, body: str) -> list[Notice]:
    """Of the citations whose sources a teammate did not share."""
    held = folder.archive.held_back()
    if not held:
        return []
    from dossier_core.model import citations

    cited = [str(each) for each in citations.find_all(body) if each.artifact_id in held]
    if not cited:
        return []
    named = first_few(cited, _CITATIONS_NAMED)
    return [Notice("held_back", f"A teammate held back the source of {named}.")]


def first_few(faults: list[str], most: int) -> str:
    named = "; ".join(faults[:most])
    if len(faults) <= most:
        return named
    return f"{named}; and {len(faults) - most} more"


def _escaped_breaks(body: str) -> int:
    r"""How often `\n` stands for a line break: before Markdown, or in a body that has no other."""
    if "\\n" not in body:
        return 0
    from dossier_core.model import citations

    prose = citations.outside_code(body)
    if "\n" not in body.strip():
        return prose.count("\\n")
    return len(_ESCAPED_BREAK.findall(prose))


def body_warnings(
    ctx: Context, folder: Folder, version: Document, earlier_body: str = ""
) -> list[str]:
    """It never raises: it runs after a commit, which must not be reported as failed."""
    try:
        with explained():
            return _body_warnings(ctx, folder, version, earlier_body)
    except DossierError as error:
        message = f"Saved, but its citations and size could not be checked: {error.message}"
        return [Notice("not_recorded", message)]


def _body_warnings(ctx: Context, folder: Folder, version: Document, earlier_body: str) -> list[str]:
    warnings = merged_warnings(ctx, version) + size_warnings(ctx, folder, version)
    if earlier_body.strip() and not version.body.strip():
        message = (
            "The body is now empty. The history has the version before, which can be restored."
        )
        warnings.append(Notice("body_emptied", message))
    if _escaped_breaks(version.body) > _escaped_breaks(earlier_body):
        message = (
            "The text holds a literal \\n where line breaks seem to be meant. "
            "It was saved as sent; send it again with real line breaks."
        )
        warnings.append(Notice("escaped_line_breaks", message))
    if version.body == earlier_body:
        return warnings  # a save that left the body alone is not told about its citations
    dead = dead_citations(folder, version.body)
    if dead:
        named = first_few(dead, _CITATIONS_NAMED)
        warnings.append(Notice("dead_citation", f"These citations do not resolve: {named}."))
    return warnings
