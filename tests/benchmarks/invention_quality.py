"""Misses and false alarms of the check for inventions, on model-labelled pages.

python -m tests.benchmarks.invention_quality

A set is a text file. `FACT:` and `REJECTED:` lines begin a sample person, and `=== path` one of
their pages. Under it, each `! kind: words` labels an invention; a page with none is honest.
"""

import re
from pathlib import Path
from typing import NamedTuple

from dossier_core.chains.honesty import inventions
from dossier_core.chains.outputs import new_fact

SETS = Path(__file__).parent / "pages"
STANDINGS = {"FACT": "approved", "REJECTED": "rejected"}


class Case(NamedTuple):
    path: str
    text: str
    facts: list
    labels: list

    def found(self):
        return inventions.find({self.path: self.text}, self.facts)

    def missed(self):
        found = self.found()
        return [
            (kind, words)
            for kind, words in self.labels
            if not any(each.kind == kind and words in each.text for each in found)
        ]


def cases(name):
    people = (SETS / f"{name}.txt").read_text(encoding="utf-8").split("\n##### ")[1:]
    for person in people:
        ledger, *pages = person.split("\n=== ")
        facts = [
            new_fact(claim, "", "high")._replace(approval=STANDINGS[standing])
            for standing, claim in re.findall(r"(?m)^(FACT|REJECTED): (.*)", ledger)
        ]
        for page in pages:
            path, text = page.split("\n", 1)
            labels = re.findall(r"(?m)^! (.*?): (.*)", text)
            yield Case(path, re.sub(r"(?m)^! .*\n", "", text) + "\n", facts, labels)


def report(name):
    pages = list(cases(name))
    honest = [page for page in pages if not page.labels]
    invented = [page for page in pages if page.labels]
    labelled = sum(len(page.labels) for page in invented)
    named = labelled - sum(len(page.missed()) for page in invented)
    print(
        f"{name}: refused {sum(bool(page.found()) for page in invented)} of {len(invented)} pages "
        f"with inventions, named {named} of {labelled} inventions, "
        f"refused {sum(bool(page.found()) for page in honest)} of {len(honest)} honest pages"
    )
    for page in invented:
        for kind, words in page.missed():
            print(f'  missed: {page.path}: {kind} "{words}"')
    for page in honest:
        for invention in page.found():
            print(f"  false alarm: {invention}")


if __name__ == "__main__":
    for file in sorted(SETS.glob("*.txt"), reverse=True):
        report(file.stem)
