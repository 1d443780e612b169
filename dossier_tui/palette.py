"""The two themes, and the colours that text takes from them."""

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
        colours = (self.accent, self.violet, self.warn, self.bad, self.good, self.accent, self.text)
        return Theme(
            self.name,
            *colours,
            self.background,
            self.surface,
            self.cursor,
            dark=self.dark,
            variables=variables,
        )


DARK = Palette(
    "dossier-dark", True, "#15181e", "#1d222b", "#2b3545", "#343c4a", "#d8dee9", "#8b95a7",
    "#7fb4f0", "#8fc79a", "#e3bd76", "#ee8f8a", "#bfa3ee", "#5a2e32", "#27492f",
)  # fmt: skip
LIGHT = Palette(
    "dossier-light", False, "#fbfaf7", "#f0eee8", "#dbe5f3", "#cdcac0", "#252a33", "#656d7a",
    "#1f5fae", "#26713b", "#8a5c00", "#b3332d", "#6c45b3", "#f6cfcb", "#c6e8c9",
)  # fmt: skip


def palette_of(theme: str) -> Palette:
    return LIGHT if theme.lower().endswith("light") else DARK
