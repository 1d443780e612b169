"""Untidy Markdown, and a reading of it that shares nothing with the product's."""

import itertools
import re

SECTIONS = ("Situation", "Decisions", "Findings", "Current State", "Next Steps", "Risks")
SUBHEADINGS = ("Acme", "Globex", "Rejected")
REPEATED = ("- Price: 10k", "- SOC 2: no")
_HEADING = re.compile(rf"(#*) ?({'|'.join((*SECTIONS, *SUBHEADINGS, 'Appendix'))})")
_STATEMENT = re.compile(r"\bs\d+\w*|Price: 10k|SOC 2: no")


class Writer:
    """Each statement that it writes has a word of its own, such as s12."""

    def __init__(self, rng):
        self.rng = rng
        self._numbers = itertools.count()

    def word(self):
        return f"s{next(self._numbers)}"

    def entry(self):
        word = self.word
        forms = [
            lambda: f"- {word()}",
            lambda: f"* {word()} wraps\n  onto a second line",
            lambda: f"1. {word()}\n2. {word()}",
            lambda: f"- {word()}\n  - {word()}\n  - Price: 10k\n    - {word()}",
            lambda: f"The paragraph {word()}\ngoes on.",
            lambda: f"| Vendor | Note |\n|---|---|\n| {word()} | a |\n| {word()} | b |",
            lambda: f"```\n{word()}\n\n## not a heading\n```",
            lambda: f"```python\n# a comment\n{word()}\n```",
            lambda: f"> {word()}",
            lambda: self.rng.choice(REPEATED),
        ]
        return self.rng.choice(forms)()

    def cut_off(self):
        return f"```\nTraceback {self.word()}"

    def entries(self):
        return "\n\n".join(self.entry() for _ in range(self.rng.randint(1, 3)))

    def content(self):
        names = self.rng.sample(SUBHEADINGS, self.rng.choice([0, 0, 1, 2]))
        own = [self.entries()] if not names or self.rng.random() < 0.6 else []
        return "\n\n".join([*own, *(f"### {name}\n{self.entries()}" for name in names)])

    def section(self, name):
        heading = self.rng.choice([f"## {name}\n", f"## {name}\n\n", f"{name}\n-----\n"])
        return f"{heading}{self.content()}\n"

    def body(self, *, cut_off=True):
        sections = [
            self.section(name) for name in self.rng.sample(SECTIONS, self.rng.randint(2, 5))
        ]
        if cut_off and self.rng.random() < 0.4:
            sections[self.rng.randrange(len(sections))] += f"\n{self.cut_off()}\n"
        if self.rng.random() < 0.4:
            heading = self.rng.choice(["# Appendix", "Appendix\n========"])
            sections.append(f"{heading}\n{self.entries()}\n")
        return "\n".join(["# Title\n", *sections])

    def changed(self, body):
        """With an entry added under some heading, and a plain item removed or reworded."""
        rows = body.split("\n")
        plain = [
            n
            for n, row in enumerate(rows[:-1])
            if re.fullmatch(r"- s\w+", row) and not rows[n + 1].startswith(" ")
        ]
        if plain:
            at = self.rng.choice(plain)
            rows[at : at + 1] = self.rng.choice([[], [f"{rows[at]}x{self.word()}"]])
        places = [n for n, row in enumerate(rows) if row[:1] == "#" and _HEADING.fullmatch(row)]
        if places:
            rows[self.rng.choice(places)] += f"\n{self.entry()}\n"
        return "\n".join(rows)


def statements(body):
    """Each statement with the headings and the list items that it stands under."""
    found, headings, parents = set(), {}, {}
    rows = body.split("\n")
    for row, below in zip(rows, [*rows[1:], ""], strict=True):
        if heading := _HEADING.fullmatch(row):
            level = len(heading[1]) or {"=": 1, "-": 2}[below[0]]
            headings = {above: name for above, name in headings.items() if above < level}
            headings[level] = heading[2]
        elif statement := _STATEMENT.search(row):
            indent = len(row) - len(row.lstrip())
            parents = {above: name for above, name in parents.items() if above < indent}
            found.add((*headings.values(), *parents.values(), statement[0]))
            parents[indent] = statement[0]
    return found
