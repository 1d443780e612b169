import re

import pytest

from tests.reference import DOCS, PAGES


@pytest.mark.parametrize("file", PAGES)
def test_the_generated_references_are_current(file):
    assert (DOCS / file).read_text(encoding="utf-8") == PAGES[file](), "run `make docs`"


def test_every_link_between_pages_leads_somewhere():
    pages = [DOCS.parent / "README.md", *DOCS.rglob("*.md")]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\(([\w./-]+\.\w+)[)#]", page.read_text(encoding="utf-8"))
    ]
    assert (
        links
        and [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
    )
