"""Archives the part of a bound session's conversation that is not in the archive yet."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from dossier_core.claude.conversation import Conversation, all_record_ids
from dossier_core.claude.ledger import Progress, add_archived_ids, archived_ids
from dossier_core.claude.passages import Masker
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.errors import DossierError
from dossier_core.model.ids import derived_id
from dossier_core.model.references import Ref
from dossier_core.model.text import count
from dossier_core.service.commit import Edit, commit, staging
from dossier_core.service.context import Context
from dossier_core.store.folder import Folder
from dossier_core.store.locks import locked
from dossier_core.store.sessions import SessionFile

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
        if not session.had_turn and not Path(transcript).exists():
            return  # left before anything was said
        try:
            with _one_at_a_time(ctx, folder):
                archived = _archive(ctx, folder, Path(transcript), session.archived_bytes, occasion)
            session_file.update({"archived_bytes": archived})
        except DossierError as error:
            _note_failure(ctx, folder, occasion, error.message)
        except OSError as error:
            path = error.filename or transcript
            _note_failure(ctx, folder, occasion, f"{path}: {error.strerror}.")


def capture_before_switch(ctx: Context, ref: Ref) -> None:
    """What was said about one dossier belongs in its archive, not in that of the next."""
    session = SessionFile(ctx.store.home, ctx.session_id).read()
    transcript = ctx.transcript_path or session.transcript_path
    if not transcript or not session.dossier_id:
        return
    # Binding reports a bad reference, and an old dossier that has gone must not block it.
    with suppress(DossierError, OSError):
        next_folder = ctx.store.locate(ref, by_name=True)
        if next_folder.read().id == session.dossier_id:
            return
        capture(ctx._replace(actor="hook"), transcript, "a change of topic")
        # A later fork repeats the whole conversation, and is bound to the next dossier.
        elsewhere = archived_ids(ctx.store.locate(session.dossier_id)) - archived_ids(next_folder)
        add_archived_ids(next_folder, elsewhere.intersection(all_record_ids(Path(transcript))))


@contextmanager
def _one_at_a_time(ctx: Context, folder: Folder) -> Iterator[None]:
    """A session and its fork hold the same records, and may end together."""
    lock = ctx.store.run("capture") / derived_id("topic", folder.name)
    with locked(lock, patience=_LOCK_PATIENCE):
        yield


def _note_failure(ctx: Context, folder: Folder, occasion: str, cause: str) -> None:
    note = Edit(event="transcript_capture_unavailable", message=f"at {occasion}, {cause}")
    commit(ctx, folder, lambda _: note)


def _archive(ctx: Context, folder: Folder, transcript: Path, offset: int, occasion: str) -> int:
    """Answers how many bytes of the session's own file are now archived."""
    progress = Progress(ctx.store.home, ctx.session_id)
    add_archived_ids(folder, progress.unrecorded_ids())
    config = ctx.store.config
    conversation = Conversation(
        transcript,
        offsets={**progress.subagent_offsets(), transcript.name: offset},
        seen=archived_ids(folder),
        masker=Masker(enabled=config.mask_secrets, extra_patterns=config.secret_patterns),
    )
    artifact = _unarchived(ctx, conversation, offset, occasion)
    if artifact:
        with staging(ctx, folder, folder.read().id, [artifact]) as pending:
            progress.begin(pending[0].target, conversation.new_ids)
            note = Edit(message=_archived_message(conversation.masker.count), touch=False)
            commit(ctx, folder, lambda _: note, pending)
    add_archived_ids(folder, conversation.new_ids)
    subagent_offsets = dict(conversation.offsets)
    own_offset = subagent_offsets.pop(transcript.name)
    progress.finish(subagent_offsets)
    return own_offset


def _unarchived(
    ctx: Context, conversation: Conversation, offset: int, occasion: str
) -> NewArtifact | None:
    """The rest of the conversation, as a stream that is read while it is staged."""
    texts = iter(conversation)
    first_text = next(texts, None)
    if first_text is None:
        return None
    now = ctx.store.now().astimezone()
    return NewArtifact(
        title=f"Transcript up to {occasion}, {now:%Y-%m-%d %H:%M}",
        content=chain([first_text], texts),
        type="transcript",
        content_format="txt",
        provenance={"origin": f"Claude Code session {ctx.session_id}", "harness": "claude-code"},
        # The id follows from the part that is read, so the same part is not stored twice.
        id=derived_id("art", f"{ctx.session_id} {offset} {conversation.size()}"),
    )


def _archived_message(secrets: int) -> str:
    if not secrets:
        return "transcript archived"
    return f"transcript archived; {count(secrets, 'secret')} masked"
