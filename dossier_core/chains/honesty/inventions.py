"""Every invention in a file map, each named so that a step can mend it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dossier_core.chains.honesty import (
    awards,
    employers,
    formats,
    placeholders,
    portraits,
    testimonials,
    words,
)
from dossier_core.chains.honesty.passages import Page
from dossier_core.chains.outputs import Fact
from dossier_core.model.text import clip

_QUOTED_CHARACTERS = 120


class Invention(NamedTuple):
    path: str
    kind: str
    text: str

    def __str__(self) -> str:
        return f'{self.path}: {self.kind} "{clip(self.text, _QUOTED_CHARACTERS)}"'


def find(files: Mapping[str, str], facts: Sequence[Fact]) -> list[Invention]:
    approved = [fact.claim for fact in facts if fact.approval == "approved"]
    affirmed = [words.affirmed(claim) for claim in approved]
    checks: list[tuple[str, Callable[[Page, Sequence[str]], Iterator[str]], list[str]]] = [
        ("generic project", placeholders.generic_projects, approved),
        ("stock portrait", portraits.from_stock, approved),
        ("award", awards.unsupported, affirmed),
        ("employer", employers.unsupported, affirmed),
        ("testimonial", testimonials.unsupported, approved),  # a quote keeps its "never"
    ]
    found = []
    for path, text in files.items():
        page = formats.read(path, text)
        for kind, check, claims in checks:
            found += [Invention(path=path, kind=kind, text=each) for each in check(page, claims)]
    return list(dict.fromkeys(found))
