"""Archives the part of a bound session's transcript that is not in the archive yet."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from dossier_core.claude.transcript import TranscriptReader
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.errors import DossierError
from dossier_core.model.ids import derived_id
from dossier_core.model.references import Ref
from dossier_core.service.commit import Edit, commit, staging
from dossier_core.service.context import Context
from dossier_core.store.folder import Folder
from dossier_core.store.locks import locked
from dossier_core.store.sessions import SessionFile

_ARCHIVED_IDS = ".archived-messages"
_LOCK_PATIENCE = 30  # seconds


def capture(ctx: Context, transcript: str, occasion: str) -> None:
    """A transcript that cannot be archived is noted in the dossier's audit log."""
    session_file = SessionFile(ctx.store.home, ctx.session_id)
    if not session_file.read().dossier_id:
        return
    with locked(ctx.store.run("capture") / ctx.session_id, patience=_LOCK_PATIENCE):
        session = session_file.read()  # again: another capture may have held the lock
        folder = ctx.store.locate(session.dossier_id)
        if not transcript:
            _note_failure(ctx, folder, occasion, "the client named no transcript file.")
            return
        try:
            archived = _archive(ctx, folder, Path(transcript), session.archived_bytes, occasion)
            session_file.update({"archived_bytes": archived})
        except DossierError as error:
            _note_failure(ctx, folder, occasion, error.message)
        except OSError as error:
            _note_failure(ctx, folder, occasion, f"{transcript}: {error.strerror}.")


def capture_before_switch(ctx: Context, ref: Ref) -> None:
    """What was said about one dossier belongs in its archive, not in that of the next."""
    session = SessionFile(ctx.store.home, ctx.session_id).read()
    if not session.transcript_path:
        return
    # Binding reports a bad reference, and an old dossier that has gone must not block it.
    with suppress(DossierError):
        next_dossier = ctx.store.locate(ref, by_name=True).read()
        if next_dossier.id != session.dossier_id:
            capture(ctx._replace(actor="hook"), session.transcript_path, "a change of topic")


def _note_failure(ctx: Context, folder: Folder, occasion: str, cause: str) -> None:
    note = Edit(event="transcript_capture_unavailable", message=f"at {occasion}, {cause}")
    commit(ctx, folder, lambda _: note)


def _archive(ctx: Context, folder: Folder, transcript: Path, offset: int, occasion: str) -> int:
    """Answers how many bytes of the transcript are now archived."""
    with transcript.open("rb") as file:
        if offset <= transcript.stat().st_size:  # otherwise it was replaced, and is read afresh
            file.seek(offset)
        reader = TranscriptReader(file, _archived_ids(folder))
        texts = iter(reader)
        first_text = next(texts, None)
        if first_text is None:
            return reader.offset
        # The id follows from the part that is read, so a capture that died before its
        # bookkeeping is not stored twice.
        artifact_id = derived_id("art", f"{ctx.session_id} {offset} {transcript.stat().st_size}")
        _store(ctx, folder, artifact_id, chain([first_text], texts), occasion)
    _add_archived_ids(folder, reader.new_ids)
    return reader.offset


def _store(
    ctx: Context, folder: Folder, artifact_id: str, texts: Iterable[str], occasion: str
) -> None:
    now = ctx.store.now().astimezone()
    artifact = NewArtifact(
        title=f"Transcript up to {occasion}, {now:%Y-%m-%d %H:%M}",
        content=texts,
        type="transcript",
        content_format="txt",
        provenance={"origin": f"Claude Code session {ctx.session_id}", "harness": "claude-code"},
        id=artifact_id,
    )
    note = Edit(message="transcript archived", touch=False)
    with staging(ctx, folder, folder.read().id, [artifact]) as pending:
        commit(ctx, folder, lambda _: note, pending)


def _archived_ids(folder: Folder) -> set[str]:
    path = folder.path / _ARCHIVED_IDS
    if not path.exists():
        return set()
    return set(path.read_text(encoding="ascii", errors="replace").split("\n"))


def _add_archived_ids(folder: Folder, record_ids: Iterable[str]) -> None:
    with (folder.path / _ARCHIVED_IDS).open("a", encoding="ascii") as file:
        file.write("".join(f"\n{record_id}" for record_id in record_ids))
