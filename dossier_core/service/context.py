"""Who is calling, and on which store."""

from pathlib import Path
from typing import NamedTuple

from dossier_core.model.text import one_line
from dossier_core.store.root import Store


class Context(NamedTuple):
    store: Store
    actor: str  # as the audit log names it: app, cli, agent, hook
    session_id: str = ""
    connection: str = ""  # stands in for an agent whose session is unknown
    cwd: Path | None = None  # the caller's, where that is not this process's
    agent_id: str = ""  # of a subagent, which shares its parent's session id
    transcript_path: str = ""  # of the session, where the client has said
    tool_use_id: str = ""  # by which the transcript knows this call

    @property
    def reader(self) -> str:
        """Which agent is calling. Empty for a person."""
        if self.agent_id:  # what a subagent has read, its parent has not
            return f"{self.session_id}.{self.agent_id}"
        return self.session_id or self.connection

    @property
    def author(self) -> str:
        """The user's name, under which their agents write too."""
        # Imported here, since every hook loads this module and most write nothing.
        from dossier_core.store.writer import default_name

        configured = one_line(self.store.config.me)
        return configured or default_name(self.store.home, ask_git=self.actor != "hook")

    def path(self, given: str | Path) -> Path:
        return (self.cwd or Path.cwd()) / Path(given).expanduser()
