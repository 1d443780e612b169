"""Sharing a topic with a team: see what will go, and agree."""

import re
from collections.abc import Sequence

from textual import getters
from textual.app import ComposeResult
from textual.screen import Screen

from dossier_core.model.errors import DossierError
from dossier_core.model.references import FolderName
from dossier_core.model.text import escaped
from dossier_core.service.syncing import sharing
from dossier_core.service.syncing.sharing import Sharing, Source
from dossier_tui.doings import Doing
from dossier_tui.keys import hint_key, key
from dossier_tui.screens.detail import DetailPage
from dossier_tui.screens.dialogs import Option, PickDialog
from dossier_tui.screens.topic import Topic
from dossier_tui.shell import Shell
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.wording import SHARED_MARK, plain


async def begin_share(shell: Shell, topic: Topic) -> Screen[None]:
    teams = await shell.service.run(sharing.team_names)

    async def picked(team: str) -> ShareScreen:
        # A private topic is refused here, before a page opens.
        shown = await shell.service.run(sharing.preview, topic.folder, team, transcripts=None)
        return ShareScreen(topic.folder, shown.data)

    if len(teams) <= 1:
        return await picked("".join(teams))
    options = [Option(team, plain(team)) for team in teams]
    return PickDialog(f"Share {topic.fields.name} with", options, picked)


class ShareScreen(DetailPage):
    AUTO_FOCUS = "MarkdownView"
    BINDINGS = [
        key("ctrl+s", "share_topic", "share", "Share it as shown", show=True),
        key(
            "full_stop", "transcripts", "transcripts", "Include or hold back transcripts", show=True
        ),
        key("X", "stop_sharing", "stop sharing", "Stop sharing it with this team", show=True),
    ]
    view = getters.query_one(MarkdownView)

    def __init__(self, folder: FolderName, shown: Sharing) -> None:
        super().__init__(folder, shown.name)
        self._shown = shown
        self._transcripts = shown.transcripts
        self._began_with_transcripts = shown.transcripts

    def content(self) -> ComposeResult:
        yield MarkdownView()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "share_topic":
            is_changed = self._shown.transcripts != self._began_with_transcripts
            return is_changed or not self._shown.was_shared
        if action == "stop_sharing":
            return self._shown.was_shared
        return super().check_action(action, parameters)

    async def load(self) -> None:
        result = await self.service.run(
            sharing.preview, self.folder, self._shown.team, transcripts=self._transcripts
        )
        shown = self._shown = result.data
        standing = plain("not shared yet", self.palette.muted)
        if shown.was_shared:
            standing = plain(f"{SHARED_MARK} shared", self.palette.accent)
        self.set_title(f"Share with {shown.team}", right=standing)
        self.view.show(_as_markdown(shown))
        self.show_keys()

    def load_failed(self, error: DossierError) -> None:
        self.shell.complain(error)
        self.action_back()

    def action_transcripts(self) -> None:
        self._transcripts = not self._transcripts
        self.reload()

    def action_share_topic(self) -> None:
        self.shell.doings.begin(self._share(self._shown))

    def action_stop_sharing(self) -> None:
        self.shell.doings.begin(self._stop())

    async def _share(self, shown: Sharing) -> None:
        await self.service.run(
            sharing.share,
            self.folder,
            shown.team,
            transcripts=shown.transcripts,
            shown=shown.revision,
        )
        why_not = f"What has gone stays there. {hint_key('share', 'S')} can stop the sharing."
        await self._leave(Doing(f"Shared with {shown.team}", self.folder, why_not=why_not))

    async def _stop(self) -> None:
        stopped = await self.service.run(sharing.stop, self.folder, self._shown.team)
        self.shell.tell(stopped.data.describe())
        why_not = f"{hint_key('share', 'S')} shares it again, after showing what will go."
        await self._leave(Doing("Stopped sharing", self.folder, why_not=why_not))

    async def _leave(self, doing: Doing) -> None:
        await self.shell.news.read_board()
        self.shell.doings.add(doing)
        if self.is_active:
            self.action_back()


def _listed(heading: str, sources: Sequence[Source]) -> list[str]:
    if not sources:
        return []
    items = [f"- {escaped(source.title)} ({source.remark})" for source in sources]
    return [f"## {heading}", "\n".join(items)]


def _as_markdown(shown: Sharing) -> str:
    gets = "gets" if shown.was_shared else "will get"
    transcripts = "transcripts included" if shown.transcripts else "but no transcript"
    longest_run = max(map(len, re.findall("`+", shown.state)), default=0)
    fence = "`" * (longest_run + 3)
    parts = [
        f"**{escaped(shown.team)}** {gets} the state below, every later change, and the sources "
        f"that it cites now or later, {transcripts}.",
        *map(escaped, shown.about_other_teams()),
        f"Staying with you: {', '.join(shown.stays)}.",
        *_listed("Sources that go, whole", shown.sources),
        *_listed("Cited, but held back", shown.held_back),
        "## The state",
        f"{fence}\n{shown.state.rstrip()}\n{fence}",
    ]
    return "\n\n".join(parts)
