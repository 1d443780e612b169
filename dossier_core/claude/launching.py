"""Starting interactive Claude Code on a topic: which session, in which folder, by which command."""

import os
import shlex
import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.claude.harness import ClaudeCode
from dossier_core.model.errors import DossierError
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import one_line, printable
from dossier_core.service import sessions, working
from dossier_core.service.checks import merged_warnings
from dossier_core.service.context import Context
from dossier_core.store import working_folders

_NEEDED_CAPABILITIES = ("MCP tools", "state at session start")
# Inherited from another session, these would be taken for the new one's.
_SESSION_VARIABLES = ("DOSSIER_SESSION", "CLAUDE_CODE_SESSION_ID")


class Launch(NamedTuple):
    dossier_id: str
    slug: str
    name: str
    session_id: str
    resumes: bool
    folder: Path
    command: Sequence[str]
    store: Path

    @property
    def summary(self) -> str:
        if self.resumes:
            return f"Resuming the last session on {self.name} in {self.folder}"
        return f"Starting a session on {self.name} in {self.folder}"

    def environment(self) -> dict[str, str]:
        inherited = dict(os.environ)
        for name in _SESSION_VARIABLES:
            inherited.pop(name, None)
        return inherited | {"DOSSIER_HOME": str(self.store), "PWD": str(self.folder)}


def prepare(
    ctx: Context, ref: Ref, prompt: str = "", *, new: bool = False, here: bool = False
) -> Result[Launch]:
    """Bind the session and note its folder. The caller runs the command, having the terminal."""
    topic = ctx.store.locate(ref, by_name=True)
    version = topic.read()
    command = _client(ctx.store.config.claude_command)
    _require_wiring(ctx.store.home)
    folder = _folder(ctx, version.id, here=here)
    warnings = [*merged_warnings(ctx, version), *folder.warnings]

    resumable = working.recent_sessions(ctx, version.id)
    resumes = bool(resumable) and not new
    name = one_line(printable(version.fields.name))
    if resumes:
        session_id = resumable[0].session_id
        command += ["--resume", session_id]
    else:
        session_id = str(uuid.uuid4())
        sessions.switch(ctx._replace(session_id=session_id), topic.slug)
        command += ["--session-id", session_id, f"--name={name}"]
    if prompt.strip():
        command += ["--", _as_text(prompt)]
    working_folders.remember(ctx.store, version.id, folder.data)

    launch = Launch(
        dossier_id=version.id,
        slug=topic.slug,
        name=name,
        session_id=session_id,
        resumes=resumes,
        folder=folder.data,
        command=command,
        store=ctx.store.home,
    )
    return Result(launch, warnings)


def unavailable(message: str) -> DossierError:
    return DossierError("harness_capability_unavailable", message)


def not_started(command: str, cause: object) -> DossierError:
    advice = "Install Claude Code, or set claude_command in config.yaml."
    return unavailable(f'"{command}" could not be started ({cause}). {advice}')


def _as_text(prompt: str) -> str:
    """Even after `--`, the client takes a lone word such as "update" for a command of its own."""
    if prompt.replace("-", "").isalnum():
        return f"{prompt} "
    return prompt


def _client(command: str) -> list[str]:
    """With the program's whole path, since it runs in another folder."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise not_started(command, error) from None
    if not words:
        raise not_started(command, "it names no program")
    program = shutil.which(os.path.expanduser(words[0]))
    if not program:
        raise not_started(command, "there is no such program")
    return [os.path.abspath(program), *words[1:]]


def _require_wiring(home: Path) -> None:
    """Without it the client would start, and know nothing of the topic."""
    registration = ClaudeCode()
    init = shlex.join(["dossier", "init", "--home", str(home)])
    for capability in registration.capabilities():
        if capability.name in _NEEDED_CAPABILITIES and not capability.available:
            cause = capability.note or f"no {capability.name}"
            raise unavailable(f"Claude Code is not set up for Dossier ({cause}). Run `{init}`.")
    registered = registration.registered_store()
    if registered and registered != home:
        raise unavailable(
            f"Claude Code is set up for another store, {registered}. `{init}` moves it to this one."
        )


def _folder(ctx: Context, dossier_id: str, *, here: bool) -> Result[Path]:
    last = working.last_folder(ctx, dossier_id)
    if here or not last:
        return Result(ctx.path("."))
    if last.is_dir():
        return Result(last)
    current = ctx.path(".")
    gone = f"The folder last used for this topic, {last}, is gone. Using {current} instead."
    return Result(current, [Notice("incomplete", gone)])
