"""Keeping the goals and preferences that the user has stated."""

from typing import NamedTuple

from dossier_core.chains import memory
from dossier_core.chains.memory import Stated
from dossier_core.model import limits
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.fields import choice
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import ended
from dossier_core.service.checks import merged_warnings
from dossier_core.service.commit import writing
from dossier_core.service.context import Context
from dossier_core.service.screening import Screen
from dossier_core.store.folder import Folder

_PLACE = "the goals and preferences"


class Changed(NamedTuple):
    statement: str  # as it is, or was, stored
    stated: Stated


def stated(ctx: Context, ref: Ref) -> Result[Stated]:
    """A file that cannot be read is a warning, so that the rest of what is known can be had."""
    folder = ctx.store.locate(ref, by_name=True)
    try:
        with explained():
            return Result(memory.parse(memory.read(folder)))
    except DossierError as error:
        return Result(Stated(), warnings=[Notice("unreadable", error.message)])


def remember(ctx: Context, ref: Ref, kind: str, text: str) -> Result[Changed]:
    kind = choice("kind", kind, memory.KINDS)
    folder = ctx.store.locate(ref)
    screen = Screen(ctx)
    statement = memory.tidied(screen.text(text))
    warnings = screen.warnings(_PLACE)
    with writing(ctx, folder):
        _refuse_merged(ctx, folder)
        kept = memory.read(folder)
        if memory.holds(kept, statement):
            warnings.append(Notice("already_stored", "That was remembered already."))
        else:
            kept = memory.with_statement(kept, kind, statement)
            _write(folder, kept)
    return Result(Changed(statement=statement, stated=memory.parse(kept)), warnings)


def forget(ctx: Context, ref: Ref, part: str) -> Result[Changed]:
    """`part` is a statement, or words that only one of them has."""
    folder = ctx.store.locate(ref)
    with writing(ctx, folder):
        _refuse_merged(ctx, folder)
        before = memory.read(folder)
        statement = memory.named(before, part)
        kept = memory.without(before, statement)
        _write(folder, kept)
    return Result(Changed(statement=statement, stated=memory.parse(kept)))


def text_to_edit(ctx: Context, ref: Ref) -> str:
    return memory.read(ctx.store.locate(ref)) or memory.BLANK


def rewrite(ctx: Context, ref: Ref, base: str, text: str) -> Result[Stated]:
    """`text` began as `base`. What anyone else has changed since is kept too."""
    folder = ctx.store.locate(ref)
    screen = Screen(ctx, stored=lambda: [base])
    proposed = ended(screen.text(text))
    warnings = screen.warnings(_PLACE)
    with writing(ctx, folder):
        _refuse_merged(ctx, folder)
        current = memory.read(folder) or memory.BLANK
        merged = memory.merged(base, current, proposed)
        if merged.text != current:
            _write(folder, merged.text)
    if merged.clashed:
        message = "The same line was changed elsewhere meanwhile. Both versions are kept."
        warnings.append(Notice("value_kept", message))
    return Result(memory.parse(merged.text), warnings)


def carry_over(source: Folder, target: Folder) -> list[Notice]:
    """For a merge of topics, which holds both locks."""
    try:
        with explained():
            theirs = memory.read(source)
            if not memory.parse(theirs).all:
                return []
            ours = memory.read(target)
    except DossierError as error:
        return [Notice("file_kept", f"{source.slug}/{memory.FILE} stays there. {error.message}")]
    memory.write(target, memory.joined(ours, theirs))
    return []


def _refuse_merged(ctx: Context, folder: Folder) -> None:
    for where_to_go in merged_warnings(ctx, folder.read()):
        raise invalid(where_to_go)


def _write(folder: Folder, text: str) -> None:
    if "\0" in text:
        raise invalid("The text holds a NUL character, which a text file cannot.")
    limits.BODY.check(len(text.encode()))
    memory.write(folder, text)
