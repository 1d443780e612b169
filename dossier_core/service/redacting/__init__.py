"""Removes texts from everywhere in a store, for good.

What the files become follows from what they hold and from the texts alone: no clock, no new id and
no log entry. Two copies of a store that redact the same texts therefore stay equal.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from dossier_core.model.errors import DossierError, explained
from dossier_core.model.notices import Notice
from dossier_core.model.references import FolderName
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.redacting import applying, fingerprints
from dossier_core.service.redacting.finding import stored_secrets
from dossier_core.service.redacting.formats import decoded
from dossier_core.service.redacting.matching import Target, checked, may_travel
from dossier_core.service.redacting.naming import Names
from dossier_core.service.redacting.surveying import PENDING, Change, Survey
from dossier_core.service.redacting.walking import entries
from dossier_core.store import git, layout, logs
from dossier_core.store.locks import locked
from dossier_core.store.root import Store

__all__ = ["Place", "Redaction", "Target", "checked", "found", "preview", "redact"]

_ROUNDS = 5  # others may write the text again meanwhile
_NEXT = (
    "If it was a credential, replace it: backups and Claude Code's own transcripts still hold it."
)
_SYNCED = (
    "The next sync removes it from your other machines and from the teams that had it. If it was "
    f"ever pushed, the remote's git history keeps it, and so does each copy in {layout.CLONES}."
)
_TOO_SHORT = "A secret was too short for sync to carry. Run `redact --found` on each machine."


class Place(NamedTuple):
    path: str  # within the store, and without the text
    what: str  # content or name
    lines: tuple[int, ...] = ()  # the first few

    @property
    def detail(self) -> str:
        if self.what == "name":
            return "its name"
        if not self.lines:
            return ""
        label = "line" if len(self.lines) == 1 else "lines"
        return f"{label} {', '.join(map(str, self.lines))}"


class Redaction(NamedTuple):
    places: list[Place]
    texts: int
    applied: bool


def found(ctx: Context) -> list[Target]:
    """The secrets that `doctor` reports."""
    return sorted({stored.target for stored in stored_secrets(ctx.store)})


def preview(ctx: Context, targets: Sequence[Target]) -> Result[Redaction]:
    """Where the texts are. It refuses what `redact` would."""
    with _discreetly(ctx.store, targets):
        survey, changes = _surveyed(ctx.store, targets)
        places = _places(ctx.store, survey, changes)
    return Result(Redaction(places=places, texts=len(targets), applied=False), survey.warnings)


def redact(ctx: Context, targets: Sequence[Target]) -> Result[Redaction]:
    store = ctx.store
    if not store.exists():
        return preview(ctx, targets)
    with _discreetly(store, targets), locked(store.run() / "redact.lock"):
        first, changes = _surveyed(store, targets)
        places = _places(store, first, changes)
        warnings = [*first.warnings, *_consequences(store, changes)]
        if targets and _has_synced(store):
            spellings = filter(may_travel, _spellings(targets, first, changes))
            fingerprints.keep(store, spellings, author=ctx.author, topics=None)
            warnings.append(Notice("file_kept", _SYNCED))
            if not all(map(may_travel, targets)):
                warnings.append(Notice("left_out", _TOO_SHORT))
        _carry_out(store, targets, first, changes)
    done = Redaction(places=places, texts=len(targets), applied=True)
    return Result(done, warnings, next_actions=[_NEXT] if places else [])


def follow(
    store: Store, targets: Sequence[Target], within: Collection[FolderName] | None
) -> Result[list[Place]]:
    """Repeat a redaction that sync has brought. The caches stay if nothing here holds the texts."""
    with _discreetly(store, targets), locked(store.run() / "redact.lock"):
        first, changes = _surveyed(store, targets, within)
        places = _places(store, first, changes)
        if places or changes or (store.home / PENDING).exists():
            _carry_out(store, targets, first, changes, within)
    return Result(places, first.warnings)


def _has_synced(store: Store) -> bool:
    """Also after disconnecting, since connecting again would bring the text back."""
    return (store.home / layout.CLONES).is_dir()


def _spellings(targets: Sequence[Target], survey: Survey, changes: Sequence[Change]) -> set[Target]:
    """A fingerprint knows one spelling, and a remote holds those that the files held."""
    spellings = set(targets)
    for change in changes:
        spellings |= survey.redactor.spellings(decoded(change.old))
    return spellings


def _carry_out(
    store: Store,
    targets: Sequence[Target],
    survey: Survey,
    changes: list[Change],
    within: Collection[FolderName] | None = None,
) -> None:
    _until_gone(store, targets, survey, changes, within)
    applying.clear_caches(store, survey)
    (store.home / PENDING).unlink(missing_ok=True)


def _until_gone(
    store: Store,
    targets: Sequence[Target],
    survey: Survey,
    changes: list[Change],
    within: Collection[FolderName] | None,
) -> None:
    for _ in range(_ROUNDS):
        if changes:
            applying.carry_out(store, survey, changes)
        elif survey.names.moves:
            applying.rename(store, survey)
        else:
            return
        survey, changes = _surveyed(store, targets, within)
    if changes or survey.names.moves:
        message = "Something keeps writing the text into the store. Stop it, and redact again."
        raise DossierError("store_busy", message)


def _surveyed(
    store: Store, targets: Sequence[Target], within: Collection[FolderName] | None = None
) -> tuple[Survey, list[Change]]:
    everything = entries(store)
    survey = Survey(store.home, targets, everything, within)
    return survey, survey.changes(everything)


def _places(store: Store, survey: Survey, changes: Sequence[Change]) -> list[Place]:
    shown = survey.names.shown
    places = [Place(path=shown(path), what="name") for path in survey.names.moves]
    for change in changes:
        if change.holds_text:
            path = shown(change.entry.relative)
            places.append(Place(path=path, what="content", lines=change.lines))
    log = logs.log_path(store)
    for path_of_log in sorted(store.cache.glob(f"{log.name}*")):
        text = path_of_log.read_text(encoding="utf-8", errors="replace")
        if survey.redactor.replace(text) != text:
            places.append(Place(path=str(path_of_log), what="content"))
    return sorted(places)


def _consequences(store: Store, changes: Sequence[Change]) -> Iterator[Notice]:
    if changes and git.in_repository(store.home):
        yield Notice("file_kept", "The store is in git, whose commits still hold the text.")
    if any(str(change.entry.relative) == layout.ENDPOINT for change in changes):
        message = (
            "That was the endpoint's token. For a new one, close the app and run `dossier init`."
        )
        yield Notice("setup", message)


@contextmanager
def _discreetly(store: Store, targets: Sequence[Target]) -> Iterator[None]:
    """An error may name a path that holds the text."""
    try:
        with explained():
            yield
    except DossierError as error:
        names = Names(store.home, targets)
        message = "/".join(map(names.cleaned, error.message.split("/")))
        advice = []
        if (store.home / PENDING).exists():
            advice.append("The redaction is not finished. Run it again with the same text.")
        raise DossierError(error.code, message, next_actions=advice) from None
