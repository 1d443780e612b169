"""The user's own changes to a page: its text through a draft, its aliases and its time zone."""

from collections.abc import Sequence

from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.leads import lead_key
from dossier_core.model.line_merge import with_both_sides
from dossier_core.model.merge import clashes, merge_bodies
from dossier_core.model.notices import Notice
from dossier_core.model.references import Slug
from dossier_core.model.result import Result
from dossier_core.service import drafts
from dossier_core.service.context import Context
from dossier_core.service.drafts import Draft
from dossier_core.service.people import persons
from dossier_core.service.people.persons import Rewritten
from dossier_core.service.screening import Screen
from dossier_core.store import inputs, people
from dossier_core.store.people import Revision


def _draft_slug(name: str) -> Slug:
    """No topic has it, since no folder's name has a slash."""
    return Slug(f"people/{people.file_name(name)}")


def start_draft(ctx: Context, name: str) -> Draft:
    """A copy of the page's text. Someone who has no page gets one."""
    page = persons.edit_page(ctx, name, lambda body: body)
    return drafts.draft_of(ctx, page.body, file_stem=page.path.stem, slug=_draft_slug(name))


def kept_draft(ctx: Context, name: str) -> Draft | None:
    return drafts.kept_under(ctx, _draft_slug(name))


def save_draft(ctx: Context, name: str, draft: Draft) -> Result[Rewritten]:
    """Merge it with what was written meanwhile. Where the two clash, both are kept."""
    try:
        with explained():
            result = _save(ctx, name, draft)
    except DossierError as error:
        raise drafts.not_saved(draft, error) from None
    drafts.discard_draft(ctx, draft)
    return result


def _save(ctx: Context, name: str, draft: Draft) -> Result[Rewritten]:
    typed = inputs.read_text(draft.path).replace("\r\n", "\n")
    if not typed.strip():
        raise invalid("The text is empty.")
    screen = Screen(ctx)
    proposed = screen.text(typed)
    clashed = False

    def merged(current: str) -> str:
        nonlocal clashed
        parts = merge_bodies(draft.original, current, proposed, by_line=True)
        clashed = bool(clashes(parts))
        return with_both_sides(parts)

    rewritten = persons.rewrite_page(ctx, name, merged)
    warnings = list(screen.warnings("this page"))
    if clashed:
        message = "Someone changed the same lines meanwhile. The page now has both versions."
        warnings.append(Notice("open_conflict", message))
    return Result(rewritten, warnings)


def undo_rewrite(ctx: Context, rewritten: Rewritten) -> None:
    """Keeps what has been written since."""

    def reverted(current: str) -> str:
        parts = merge_bodies(rewritten.after, current, rewritten.before, by_line=True)
        if clashes(parts):
            raise DossierError("concurrent_edit", "Those lines have been changed since.")
        return with_both_sides(parts)

    persons.edit_page(ctx, rewritten.name, reverted)


def change_aliases(ctx: Context, name: str, *, shown: Sequence[str], wanted: Sequence[str]) -> None:
    """Only what differs from `shown` changes, so an alias that was added meanwhile stays."""
    persons.add_person(ctx, name, aliases=wanted)
    removed = set(map(lead_key, shown)) - set(map(lead_key, wanted))

    def without_removed(page: people.Page) -> Revision:
        kept = tuple(alias for alias in page.aliases if lead_key(alias) not in removed)
        return Revision(aliases=kept)

    people.revise(ctx.store, name, without_removed)


def set_timezone(ctx: Context, name: str, typed: str) -> None:
    """An empty one clears it."""
    if typed.strip():
        persons.add_person(ctx, name, timezone=typed)
    else:
        people.revise(ctx.store, name, lambda _page: Revision(timezone=""))
