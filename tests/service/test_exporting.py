from html.parser import HTMLParser

import pytest

from dossier_core.model.artifact import NewArtifact
from dossier_core.model.notices import code_of
from dossier_core.service.exporting import FORMATS, export_topic
from tests.support import create, hand_edit, refused, save, state
from tests.tui.driver import running

MEMO = NewArtifact("Memo", "one\r\ntwo ``` <b>\r\nthree\r\nfour\r\n", ref="memo")
TALK = NewArtifact("Chat on pay", "off the record\n", type="transcript", ref="talk")
CITING = """\
# Pricing

## Findings
- Two tiers [src:@memo#L2-L3], again [src:@memo#L2-L3](twice).
- Said aloud [src:@talk#L1]

## Next Steps
"""


def cite(ctx, body=CITING):
    create(ctx)
    save(ctx, base=state(ctx).revision, body=body, artifacts=[MEMO, TALK])


def exported(ctx, form="md", **options):
    return export_topic(ctx, "pricing", form=form, **options).data.content


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.attributes = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


def test_a_footnote_quotes_just_the_cited_lines_once(ctx):
    cite(ctx)
    text = exported(ctx)
    assert "- Two tiers[^1], again[^1]\\(twice)." in text
    assert text.count("[^1]: **Memo**, lines 2–3") == 1
    assert "    ````text\n    two ``` <b>\n    three\n    ````" in text
    assert "Next Steps" not in text and text.count("# Pricing") == 1


@pytest.mark.parametrize("form", FORMATS)
def test_a_transcript_is_quoted_only_when_asked(ctx, form):
    cite(ctx)
    result = export_topic(ctx, "pricing", form=form)
    assert "off the record" not in result.data.content and "on pay" not in result.data.content
    assert list(map(code_of, result.warnings)) == ["left_out"]
    assert "off the record" in exported(ctx, form, transcripts=True)


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("dead", ["[src:art_gone]", "[src:@memo#L9]", "[src:art_x#four]"])
def test_a_dead_citation_says_so_and_none_stays_raw(ctx, form, dead):
    cite(ctx, f"## Findings\n- Claim {dead}\n\n```\n[src:art_code]\n```\n")
    result = export_topic(ctx, "pricing", form=form)
    assert "This citation is dead" in result.data.content and "art_" not in result.data.content
    assert list(map(code_of, result.warnings)) == ["dead_citation"]


def test_fields_cite_too_and_the_topics_own_footnotes_keep_their_numbers(ctx):
    body = "## Findings\nOwn[^1]\n\n[^1]: My own note.\n\n```\ncut off\n"
    create(ctx, body=body, next_action="Ask [src:art_gone]")
    text = exported(ctx)
    assert "**Next:** Ask[^2]" in text and "cut off\n```\n\n[^2]: " in text


def test_users_text_stays_text_and_the_page_loads_nothing(ctx):
    body = (
        "## Findings\n<script>alert(1)</script>\n\n- [x] [a](javascript:alert(1)) `<i>`\n"
        "- ![chart](https://example.com/c.png) ![b](//example.com/b.png)\n"
        "- [see [src:art_gone]](https://example.com/)\n"
    )
    save(ctx, create(ctx, body=body).slug, fields={"name": "</title><img src=x>", "lead": "<u>"})
    page = Page(exported(ctx, "html"))
    assert not {"script", "img", "link", "u", "i"} & set(page.tags)
    links = {value for name, value in page.attributes if name in ("href", "src")}
    assert links == {"https://example.com/c.png", "https://example.com/", "#source-1", "#cited-1"}
    assert "<script>alert(1)</script>" in page.text and "☑" in page.text
    assert page.text.count("</title><img src=x>") == 2
    markdown = exported(ctx)
    assert "\\<script>" in markdown and "[a]\\(javascript" in markdown and "`<i>`" in markdown


def test_a_private_topic_is_refused_with_the_way_out(ctx):
    create(ctx)
    hand_edit(state(ctx).path / "dossier.md", "\nname:", "\nprivate: true\nname:")
    with refused("invalid_input", "dossier private pricing off"):
        exported(ctx)


def test_the_command_prints_the_page_and_warns_beside_it(ctx, cli):
    cite(ctx)
    done = cli("export", "pricing", "--format", "html")
    assert done.stdout.startswith("<!doctype html>") and "--transcripts" in done.stderr
    assert "off the record" in cli.data("export", "pricing", "--transcripts")["content"]


async def test_the_app_writes_a_page(ctx, home, tmp_path, monkeypatch):
    cite(ctx)
    monkeypatch.chdir(tmp_path)
    async with running(home) as ui:
        await ui.press("enter", "E")
        await ui.sees("Write an HTML page, quoting transcripts")
        await ui.press("enter")
        await ui.sees("pricing-2026-12-25.html")
        await ui.press("enter")
        await ui.sees("Wrote")
    page = Page((tmp_path / "pricing-2026-12-25.html").read_text())
    assert "two ``` <b>\nthree" in page.text and "off the record" not in page.text
