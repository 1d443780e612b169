import re

import pytest

from tests.reference import DOCS, PAGES

LINK = re.compile(r"\]\(([\w./-]+\.\w+)[)#]")


@pytest.mark.parametrize("file", PAGES)
def test_the_generated_references_are_current(file):
    assert (DOCS / file).read_text(encoding="utf-8") == PAGES[file](), "run `make docs`"


def test_every_link_between_pages_leads_somewhere():
    pages = [DOCS.parent / "README.md", *DOCS.rglob("*.md")]
    links = []
    for page in pages:
        targets = LINK.findall(page.read_text(encoding="utf-8"))
        links += [page.parent / target for target in targets]
    assert links
    assert [link for link in links if not link.exists()] == []
