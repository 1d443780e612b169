"""What is left to show while the screen is shared."""

import re
from typing import NamedTuple

from dossier_core.model import leads
from dossier_core.model.references import Ref
from dossier_core.service.board import Board
from dossier_core.service.context import Context

_TELLING = 16  # characters of a name that give it away, where the rest has been cut off


class Hidden(NamedTuple):
    """The topics that are out of sight."""

    folders: frozenset[str] = frozenset()  # and their slugs
    names: frozenset[str] = frozenset()

    def holds(self, folder: str) -> bool:
        return folder in self.folders

    def is_named_in(self, text: str) -> bool:
        return any(_occurs(name, text) for name in self.folders | self.names)


def _occurs(name: str, text: str) -> bool:
    if len(name) > _TELLING:
        return name[:_TELLING] in text
    return name in text and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def hidden_of(board: Board) -> Hidden:
    """A topic that cannot be read counts, since it may be private."""
    private = [row for row in board.rows if row.private]
    folders: set[str] = {unreadable.folder for unreadable in board.unreadable}
    for row in private:
        folders.update((row.folder, row.slug))
    names = frozenset(row.fields.name for row in private if row.fields.name)
    return Hidden(folders=frozenset(folders), names=names)


def without(board: Board, hidden: Hidden) -> Board:
    """The board as it would be if those topics did not exist."""
    if not hidden.folders:
        return board
    rows = [row for row in board.rows if not hidden.holds(row.folder)]
    people = [page.name for page in board.pages.values()]
    return board._replace(
        rows=rows,
        unreadable=(),
        leads=leads.summaries(rows, people=people, snoozed=board.snoozed),
        changed=board.changed - hidden.folders,
        plans={folder: plan for folder, plan in board.plans.items() if not hidden.holds(folder)},
        gates={folder: runs for folder, runs in board.gates.items() if not hidden.holds(folder)},
    )


def is_private(ctx: Context, ref: Ref) -> bool:
    """As the file says now, which the board may not show yet."""
    return ctx.store.locate(ref).read().private
