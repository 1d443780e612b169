"""How many tokens a body has, and whether that is more than it should."""

from dossier_core.model.notices import Notice
from dossier_core.service.context import Context
from dossier_core.store import tokens
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder


def load_vocabulary(_ctx: Context) -> None:
    """Ahead of time, so that the first topic to be opened does not wait for it."""
    tokens.count("")


def token_count(ctx: Context, folder: Folder, version: Document) -> tokens.TokenCount:
    return tokens.count(version.body, ctx.store.cache / "tokens" / folder.slug)


def token_target(ctx: Context, version: Document) -> int:
    return version.token_target or ctx.store.config.token_target


def size_warnings(ctx: Context, folder: Folder, version: Document) -> list[str]:
    target = token_target(ctx, version)
    if len(version.content) <= target:
        return []  # a token is at least a byte, so most bodies need no counting
    counted = token_count(ctx, folder, version)
    if counted.tokens <= target:
        return []
    message = (
        f"The state is {counted} tokens, over its target of {target:,}. "
        "Nothing was cut; consider distilling it."
    )
    return [Notice("over_token_target", message)]
