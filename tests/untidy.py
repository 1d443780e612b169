"""Untidy Markdown, and a reading of it that shares nothing with the product's."""

import itertools
import re

SECTIONS = ("Situation", "Decisions", "Findings", "Current State", "Next Steps", "Risks")
SUBHEADINGS = ("Acme", "Globex", "Rejected")
REPEATED = ("- Price: 10k", "- SOC 2: no")
_TITLES = "|".join([*SECTIONS, *SUBHEADINGS, "Appendix"])
_HEADING = re.compile(rf"(#*) ?({_TITLES})")
_UNDERLINE_LEVELS = {"=": 1, "-": 2}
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
        parts = []
        if not names or self.rng.random() < 0.6:
            parts.append(self.entries())
        parts += [f"### {name}\n{self.entries()}" for name in names]
        return "\n\n".join(parts)

    def section(self, name):
        heading = self.rng.choice([f"## {name}\n", f"## {name}\n\n", f"{name}\n-----\n"])
        return f"{heading}{self.content()}\n"

    def body(self, *, cut_off=True):
        names = self.rng.sample(SECTIONS, self.rng.randint(2, 5))
        sections = [self.section(name) for name in names]
        if cut_off and self.rng.random() < 0.4:
            sections[self.rng.randrange(len(sections))] += f"\n{self.cut_off()}\n"
        if self.rng.random() < 0.4:
            heading = self.rng.choice(["# Appendix", "Appendix\n========"])
            sections.append(f"{heading}\n{self.entries()}\n")
        return "\n".join(["# Title\n", *sections])

    def changed(self, body):
        """With an entry added under some heading, and a plain item removed or reworded."""
        rows = body.split("\n")
        plain_items = _plain_items(rows)
        if plain_items:
            position = self.rng.choice(plain_items)
            reworded = f"{rows[position]}x{self.word()}"
            rows[position : position + 1] = self.rng.choice([[], [reworded]])
        headings = [position for position, row in enumerate(rows) if _is_hash_heading(row)]
        if headings:
            rows[self.rng.choice(headings)] += f"\n{self.entry()}\n"
        return "\n".join(rows)


def _plain_items(rows):
    """The positions of list items that are one word, with nothing indented below them."""
    positions = []
    for position, (row, below) in enumerate(itertools.pairwise(rows)):
        if re.fullmatch(r"- s\w+", row) and not below.startswith(" "):
            positions.append(position)
    return positions


def _is_hash_heading(row):
    return row.startswith("#") and _HEADING.fullmatch(row)


def statements(body):
    """Each statement with the headings and the list items that it stands under."""
    found = set()
    headings = {}  # by level
    parents = {}  # by indent
    for row, below in itertools.pairwise([*body.split("\n"), ""]):
        heading = _HEADING.fullmatch(row)
        statement = _STATEMENT.search(row)
        if heading:
            hashes, title = heading.groups()
            level = len(hashes) or _UNDERLINE_LEVELS[below[0]]
            headings = _shallower(headings, level)
            headings[level] = title
        elif statement:
            indent = len(row) - len(row.lstrip())
            parents = _shallower(parents, indent)
            found.add((*headings.values(), *parents.values(), statement[0]))
            parents[indent] = statement[0]
    return found


def _shallower(names_by_depth, limit):
    return {depth: name for depth, name in names_by_depth.items() if depth < limit}
