import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dossier_core.model import blocks, outline, sections
from dossier_core.model.blocks import Kind
from dossier_core.model.text import lines
from tests.model.test_sections import markdown
from tests.untidy import Writer

ROWS = ["# T", "## A", "### B #", "text", "more", "---", "===", "- x", "- x\n  y", "- x\n  ## in"]
ROWS += ["", "", "> q", "***", "```\n## code\n```", "~~~\n---\n~~~", "\n    ## indented\n", "#no"]


def headings_by_markdown_it(body):
    tokens = MarkdownIt("commonmark").enable("table").parse(body)
    opening = [token for token in tokens if token.type == "heading_open" and token.level == 0]
    return [(token.map[0], int(token.tag[1])) for token in opening]


def headings(body):
    return [(heading.line, heading.level) for heading in sections.headings(lines(body))]


@given(markdown)
def test_an_outline_adds_up_to_its_body(body):
    assert outline.parse(body).text == body


@given(st.lists(st.sampled_from(ROWS), max_size=14).map("\n".join))
def test_headings_are_those_that_markdown_it_finds(body):
    assert headings(body) == headings_by_markdown_it(body)


@pytest.mark.parametrize("seed", range(20))
def test_entries_begin_where_markdown_it_begins_them(seed):
    body = Writer(random.Random(seed)).body(cut_off=False)
    tops = {"heading_open": 0, "paragraph_open": 0, "fence": 0, "blockquote_open": 0}
    levels = tops | {"list_item_open": 1, "tr_open": 2}
    tokens = MarkdownIt("commonmark").enable("table").parse(body)
    expected = [token.map[0] for token in tokens if levels.get(token.type) == token.level]
    assert [block.start for block in blocks.scan(lines(body))] == expected


@given(markdown)
def test_closing_fences_only_adds_lines(body):
    closed = iter(blocks.with_fences_closed(body).split("\n"))
    assert all(row in closed for row in body.split("\n"))


def test_an_entry_is_an_item_with_its_children_a_paragraph_a_row_or_a_fence():
    body = "## A\n- a\n  - b\n\n  c\nText\n\nd\n\n| h |\n|---|\n| r |\n\nB\n-\n```\n- x\n```\n"
    assert [(path, entry.kind) for path, entry in outline.parse(body).walk()] == [
        (("A",), Kind.ITEM),
        (("A",), Kind.PARAGRAPH),
        (("A",), Kind.TABLE_HEAD),
        (("A",), Kind.TABLE_ROW),
        (("B",), Kind.CODE),
    ]
