"""Wikilinks between topics: where they lead, who mentions whom, and how they leave Dossier."""

import json
import random

import pytest

from dossier_core.model import wikilinks
from dossier_core.model.wikilinks import Wikilink
from dossier_core.service import briefing, merging, searching
from dossier_core.service.people import privacy
from tests.importing import run, write
from tests.support import create, hand_edit, opened, save, state


def leads_to(ctx, ref):
    return {link.name: link.topics for link in state(ctx, ref).links}


def mentioning(ctx, ref="pricing"):
    return sorted(each.slug for each in state(ctx, ref).mentioned_in)


@pytest.mark.parametrize(
    ("text", "link", "words"),
    [
        ("[[Plan]]", Wikilink("Plan"), "Plan"),
        ("[[Plan|the plan]]", Wikilink("Plan", label="the plan"), "the plan"),
        ("[[Plan\\|the plan]]", Wikilink("Plan", label="the plan"), "the plan"),
        ("[[Plan#Risks#Cost]]", Wikilink("Plan", "Cost"), "Plan › Cost"),
        ("[[Plan#^a1]]", Wikilink("Plan", "^a1"), "Plan"),
        ("[[#Risks]]", Wikilink("", "Risks"), "Risks"),
        ("![[work/Plan.md]]", Wikilink("work/Plan"), "work/Plan"),
        ("![[map.png|300]]", Wikilink("map.png"), "map.png"),
    ],
)
def test_each_form_of_link_is_read(text, link, words):
    assert wikilinks.find_all(f"See {text}.") == [link]
    assert wikilinks.as_words(f"See {text}.") == f"See {words}."


@pytest.mark.parametrize(
    "text",
    [
        *("`[[a]]`", "`` ` [[a]] ``", "```\n[[a]]\n```\n", "\\[[a]]", "rows[[1]]", "[[ -f a ]]"),
        *("[[1]](https://example.com)", "[[]]", "[[#]]", "[[|a]]", "[[1, 2], [3]]", "[[a\nb]]"),
    ],
)
def test_what_only_looks_like_a_link_is_left_alone(text):
    assert wikilinks.find_all(text) == []
    assert wikilinks.as_words(text) == text


def test_any_text_keeps_its_lines_and_changes_only_if_it_has_a_link():
    pieces = ["[[", "]]", "[", "|", "#", "!", "\\", "`", "a", " ", "\n", "```\n", "^"]
    generator = random.Random(1)
    for _ in range(2000):
        text = "".join(generator.choices(pieces, k=12))
        words = wikilinks.as_words(text)
        assert words.count("\n") == text.count("\n")
        assert (words != text) == bool(wikilinks.find_all(text))


def test_a_link_finds_a_topic_by_name_alias_slug_file_or_folder(ctx, tmp_path):
    notes = {
        "p-1.md": "---\ntitle: Größe plan\naliases: [GP]\n---\nText.\n",
        "acme/Contact.md": "Ann.\n",
        "globex/Contact.md": "Bo.\n",
        "Index.md": "---\nabout: '[[gp]]'\n---\n[[GRÖSSE  plan]] [[P-1]] [[globex/Contact]]\n"
        "[[Contact]] [[Nowhere]] ![[terms.csv]]\n",
        "terms.csv": "a,b\n",
    }
    run(ctx, write(tmp_path / "vault", notes))
    found = leads_to(ctx, "index")
    [plan] = found["gp"]
    assert found["GRÖSSE plan"] == found["P-1"] == (plan,)
    [globex] = found["globex/Contact"]
    assert state(ctx, globex).distilled_state == "Bo.\n"
    assert len(found["Contact"]) == 2
    assert [link.name for link in state(ctx, "index").links if link.is_dead] == ["Nowhere"]
    assert mentioning(ctx, plan) == mentioning(ctx, globex) == ["index"]


def test_links_follow_renames_merges_and_hand_edits(ctx, home):
    create(ctx, "Seat pricing", "See [[Seat pricing]].\n")
    create(ctx, "Revenue", "Money.\n")
    create(ctx, "Launch", "After [[Seat pricing]].\n")
    save(ctx, "seat-pricing", fields={"name": "Tiers"})
    assert mentioning(ctx, "seat-pricing") == ["launch"]
    merging.merge(ctx, "seat-pricing", "revenue")
    assert leads_to(ctx, "launch") == {"Seat pricing": ("revenue",)}
    assert mentioning(ctx, "revenue") == ["launch"]
    hand_edit(home / "launch/dossier.md", "[[Seat pricing]]", "nothing")
    assert mentioning(ctx, "revenue") == []


def test_show_names_mentions_and_the_links_that_lead_nowhere(ctx, cli):
    create(ctx, "Pricing", "[[Launch]] and [[Nowhere]].\n")
    create(ctx, "Launch", "Soon.\n", next_action="Wait for [[pricing]]")
    shown = cli("show", "pricing").stdout
    assert "Mentioned in launch\nLinks to  launch\nNo topic  [[Nowhere]]\n" in shown
    assert '"mentioned_in": [{"id"' in json.dumps(
        json.loads(cli("show", "launch", "--json").stdout)
    )


def test_a_private_mention_reaches_neither_an_agent_nor_an_export(ctx, home, cli):
    create(ctx)
    create(ctx, "Reorg", "Ends [[Pricing]].\n")
    privacy.set_private(ctx, "reorg", True)
    assert mentioning(ctx) == ["reorg"]
    assert mentioning(opened(home, actor="agent")) == []
    assert "eorg" not in cli("export", "pricing").stdout


def test_what_goes_to_others_has_words_for_links(ctx, cli):
    body = "## Decisions\n- Follow [[Plan|the plan]], not `[[code]]`.\n"
    body += "\n## Delegation\n- Objective: Finish [[Plan]].\n"
    create(ctx, "Pricing", body, next_action="Read [[Plan]]", open_questions=["Is [[Plan]] ok?"])
    exported = cli("export", "pricing").stdout
    assert "Follow the plan, not `[[code]]`." in exported
    for text in (exported, briefing.to_share(ctx).data, cli("delegate", "pricing").stdout):
        assert "Plan" in text
        assert "[Plan" not in text


def hits(ctx, words, ref=""):
    return [(hit.snippet, bool(hit.artifact_id)) for hit in searching.search(ctx, words, ref).data]


@pytest.mark.parametrize("ref", ["", "kyoto"])
def test_an_imported_line_is_one_hit(ctx, tmp_path, home, ref):
    note = (
        "---\ntags: [travel]\nguide: Hanako\nurl: /tea/tea\n---\n- Moss gardens.\n- Night buses.\n"
    )
    run(ctx, write(tmp_path / "vault", {"Kyoto.md": note}))
    run(ctx, write(tmp_path / "vault", {"Kyoto.md": note + "- Tea.\n"}))
    assert hits(ctx, "moss", ref) == [("- Moss gardens.", False)]
    assert hits(ctx, "kyoto", ref) == [("Kyoto", False)]
    assert hits(ctx, "travel", ref) == [("travel", False)]
    assert hits(ctx, "hanako", ref) == [("guide: Hanako", True)]
    assert hits(ctx, "tea", ref) == [("- Tea.", False), ("url: /tea/tea", True)]
    hand_edit(home / "kyoto/dossier.md", "Night buses", "Day buses")
    assert sorted(hits(ctx, "buses", ref)) == [("- Day buses.", False), ("- Night buses.", True)]
