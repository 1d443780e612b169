"""Archives the part of a bound session's transcript that is not in the archive yet."""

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


def capture(ctx: Context, transcript: str, occasion: str) -> None:
    file = SessionFile(ctx.store.home, ctx.session_id)
    if not file.read().dossier_id:
        return
    with locked(ctx.store.run("capture") / ctx.session_id, patience=30):
        folder = ctx.store.locate(file.read().dossier_id)
        try:
            if not transcript:
                raise DossierError("transcript_unavailable", "the client named no transcript file.")
            file.update(
                {
                    "archived_bytes": _archive(
                        ctx, folder, Path(transcript), file.read().archived_bytes, occasion
                    )
                }
            )
        except (OSError, DossierError) as error:
            cause = (
                error.message
                if isinstance(error, DossierError)
                else f"{transcript}: {error.strerror}."
            )
            commit(
                ctx,
                folder,
                lambda _: Edit(
                    event="transcript_capture_unavailable", message=f"at {occasion}, {cause}"
                ),
            )


def capture_before_switch(ctx: Context, ref: Ref) -> None:
    """What was said about one dossier belongs in its archive, not in that of the next."""
    session = SessionFile(ctx.store.home, ctx.session_id).read()
    with suppress(
        DossierError
    ):  # binding reports a bad reference; an old dossier that has gone must not block it
        if (
            session.transcript_path
            and ctx.store.locate(ref, by_name=True).read().id != session.dossier_id
        ):
            capture(ctx._replace(actor="hook"), session.transcript_path, "a change of topic")


def _archive(ctx: Context, folder: Folder, transcript: Path, offset: int, occasion: str) -> int:
    """Answers how many bytes of the transcript are now archived."""
    ids_path = folder.path / _ARCHIVED_IDS
    seen = (
        set(ids_path.read_text(encoding="ascii", errors="replace").split("\n"))
        if ids_path.exists()
        else set()
    )
    with transcript.open("rb") as file:
        file.seek(offset if offset <= transcript.stat().st_size else 0)
        reader = TranscriptReader(file, seen)
        if (first := next(texts := iter(reader), None)) is not None:
            # The id follows from the content's end, so a capture that died before its bookkeeping is not stored twice.
            artifact_id = derived_id(
                "art", f"{ctx.session_id} {offset} {transcript.stat().st_size}"
            )
            provenance = {
                "origin": f"Claude Code session {ctx.session_id}",
                "harness": "claude-code",
            }
            title = f"Transcript up to {occasion}, {ctx.store.now().astimezone():%Y-%m-%d %H:%M}"
            new = NewArtifact(
                title, chain([first], texts), "transcript", "txt", provenance, id=artifact_id
            )
            with staging(ctx, folder, folder.read().id, [new]) as pending:
                commit(
                    ctx, folder, lambda _: Edit(message="transcript archived", touch=False), pending
                )
            with ids_path.open("a", encoding="ascii") as ids:
                ids.write("".join(f"\n{uuid}" for uuid in reader.new_ids))
    return reader.offset
