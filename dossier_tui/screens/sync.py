"""Where the store is synced, when that last worked, and what sync has had to say."""

from rich.text import Text
from textual import getters
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

from dossier_core.model.date_format import moment_text
from dossier_core.service.syncing import notices
from dossier_core.service.syncing.status import RemoteStatus, status
from dossier_tui import sync_wording
from dossier_tui.keys import key
from dossier_tui.screens.page import Page
from dossier_tui.wording import plain, prose


class SyncScreen(Page):
    DEFAULT_CSS = "SyncScreen > VerticalScroll { padding: 1 2; }"
    AUTO_FOCUS = "VerticalScroll"
    BINDINGS = [
        key("ctrl+r", "sync_now", "sync now", "Sync now", show=True),
        Binding("j", "scroll(1)"),
        Binding("k", "scroll(-1)"),
    ]
    view = getters.query_one(Static)

    def content(self) -> ComposeResult:
        with VerticalScroll():
            yield Static()

    def sync_changed(self) -> None:
        self.reload()

    async def load(self) -> None:
        self.set_title("Sync")
        found = await self.service.run(status)
        if not found.data:
            self.view.update(plain(sync_wording.NOT_CONNECTED, self.palette.muted))
            return
        blocks = [self._block(remote) for remote in found.data]
        blocks += [self._remark(warning, self.palette.warn) for warning in found.warnings]
        blocks.append(plain(self._habit(), self.palette.muted))
        kept = await self.service.run(notices.recent)
        if kept:
            blocks.append(self._lately(kept))
        self.view.update(Text("\n\n").join(blocks))

    def _block(self, remote: RemoteStatus) -> Text:
        palette = self.palette
        light = ("● ", palette.good)
        if sync_wording.needs_person(remote):
            light = ("! ", palette.warn)
        elif remote.problem or not remote.last_synced:
            light = ("○ ", palette.muted)
        state = sync_wording.state(remote, self.service.context.store.now())
        lines = [
            Text.assemble(light, plain(sync_wording.title(remote), "bold"), "  ", plain(state)),
            plain(remote.url, palette.muted),
        ]
        if remote.problem:
            lines.append(self._remark(remote.problem, palette.warn))
        lines += [self._remark(trouble, palette.warn) for trouble in remote.troubles]
        return Text("\n").join(lines)

    def _habit(self) -> str:
        seconds = self.service.context.store.config.sync_seconds
        if not seconds:
            return "Syncs only when asked, since sync_seconds is 0 in config.yaml."
        return f"Syncs by itself after each save, and every {seconds} s."

    def _lately(self, kept: list[notices.KeptNotice]) -> Text:
        lines = [plain("Lately", f"bold {self.palette.accent}")]
        for notice in reversed(kept):
            when = plain(moment_text(notice.at), self.palette.muted)
            lines.append(Text.assemble(when, "  ", self._remark(notice.text)))
        return Text("\n").join(lines)

    def _remark(self, text: str, style: str = "") -> Text:
        if self.shell.hide_private:  # it may name a private topic, a note or a person's page
            return plain("Hidden for now.", self.palette.muted)
        return prose(text, style)

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False)
