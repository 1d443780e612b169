"""The themes, and the colours that text takes from them."""

from typing import NamedTuple

from textual.theme import Theme


class Palette(NamedTuple):
    name: str
    dark: bool
    background: str
    surface: str
    cursor: str
    line: str
    text: str
    muted: str
    accent: str
    good: str
    warn: str
    bad: str
    violet: str
    removed: str  # backgrounds of a difference
    added: str

    @property
    def theme(self) -> Theme:
        variables = {
            "muted": self.muted,
            "line": self.line,
            "border": self.accent,
            "border-blurred": self.line,
            "block-cursor-background": self.cursor,
            "block-cursor-foreground": self.text,
            "block-cursor-blurred-background": self.cursor,
            "scrollbar": self.line,
            "scrollbar-background": self.background,
            "input-selection-background": f"{self.accent} 35%",
        }
        if self == TERMINAL:
            variables["input-selection-background"] = self.cursor
            variables["screen-selection-background"] = self.cursor
        return Theme(
            name=self.name,
            primary=self.accent,
            secondary=self.violet,
            warning=self.warn,
            error=self.bad,
            success=self.good,
            accent=self.accent,
            foreground=self.text,
            background=self.background,
            surface=self.surface,
            panel=self.cursor,
            dark=self.dark,
            variables=variables,
        )


DARK = Palette(
    name="dossier-dark",
    dark=True,
    background="#15181e",
    surface="#1d222b",
    cursor="#2b3545",
    line="#343c4a",
    text="#d8dee9",
    muted="#8b95a7",
    accent="#7fb4f0",
    good="#8fc79a",
    warn="#e3bd76",
    bad="#ee8f8a",
    violet="#bfa3ee",
    removed="#5a2e32",
    added="#27492f",
)
LIGHT = Palette(
    name="dossier-light",
    dark=False,
    background="#fbfaf7",
    surface="#f0eee8",
    cursor="#dbe5f3",
    line="#cdcac0",
    text="#252a33",
    muted="#656d7a",
    accent="#1f5fae",
    good="#26713b",
    warn="#8a5c00",
    bad="#b3332d",
    violet="#6c45b3",
    removed="#f6cfcb",
    added="#c6e8c9",
)
# These stand for the terminal's own colours: see `terminal_colours.py`.
TERMINAL = Palette(
    name="terminal",
    dark=True,
    background="#000000",
    surface="#101010",
    cursor="#0000a0",
    line="#505050",
    text="#ffffff",
    muted="#909090",
    accent="#4080ff",
    good="#40e040",
    warn="#e0e040",
    bad="#ff4040",
    violet="#e040e0",
    removed="#a00000",
    added="#00a000",
)


def palette_of(theme: str) -> Palette:
    if theme.lower().endswith(TERMINAL.name):
        return TERMINAL
    if theme.lower().endswith("light"):
        return LIGHT
    return DARK
