import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.model.artifact import NewArtifact
from dossier_core.search import index, pages
from dossier_core.search.segment_merge import SegmentMerge
from dossier_core.service.searching import search
from dossier_core.service.sources import read_source
from tests.support import POSTGRES, append, create, hand_edit, opened, stdio_agent


def line_of(path, number):
    return path.read_text().split("\n")[number - 1]


def slugs(ctx, query, **options):
    return [hit.slug for hit in search(ctx, query, **options).data]


@pytest.mark.parametrize(
    ("query", "slug"),
    [
        ("replication logical", POSTGRES),
        ("rehearsing cutovers", POSTGRES),
        ("ZURICH cafe", "caf-kiosk-pilot-z-rich"),
        ("Why did we not roll back release 48?", "checkout-latency-regression"),
        ('"dump and restore"', POSTGRES),
        ('how long would "restore and dump" take for the orders database', POSTGRES),
        ("DATA-412", POSTGRES),
        ("pg_partman (4.5) AND: -[", POSTGRES),
        ("replicatoin", POSTGRES),
        ("okafor waiting", "observability-vendor-renewal"),
        ("who wins", "mobile-offline-sync"),
    ],
)
def test_half_remembered_words_find_the_topic(go, query, slug):
    assert slugs(go, query)[0] == slug


def test_a_phrase_needs_its_order_and_an_unfinished_word_is_completed(go):
    assert slugs(go, '"restore and dump"') == slugs(go, "zzzqqq") == slugs(go, "*") == []
    assert slugs(go, "kio", typing=True)[0] == "caf-kiosk-pilot-z-rich"


@pytest.mark.parametrize(
    "query", ["変換", "画像変換", '"画像変換"', "換", "ツール", "webp", "buy", "отчёт", "검색"]
)
def test_other_scripts_and_irregular_verbs_are_found_at_their_line(ctx, query):
    create(ctx, body="first\nこの画像変換ツールはWebPに対応 bought Отчет 검색엔진을\nlast\n")
    [hit] = search(ctx, query).data
    assert "bought" in line_of(hit.path, hit.line_number)
    assert hit.highlights


def test_no_query_is_an_error(go):
    @given(st.text("ab\"'*:()[]{}~^\\/+-\0 東é", min_size=1).filter(str.strip), st.booleans())
    def check(query, typing):
        assert len(search(go, query, limit=3, typing=typing).data) <= 3

    check()


def test_hits_are_spread_and_bounded_even_beside_a_huge_source(ctx):
    create(ctx, "Big", artifacts=[NewArtifact("Log", "timeout timeout again\n" * 60_000)])
    create(ctx, "Small", "One timeout, among many other words here.")
    assert sorted(slugs(ctx, "timeout")) == ["big"] * 3 + ["small"]
    assert slugs(ctx, "timeout", ref="big", limit=7) == ["big"] * 7


def test_a_phrase_deep_in_a_large_source_is_cited_at_its_line(ctx, monkeypatch):
    monkeypatch.setattr(pages, "_DEEP_PAGE", 1 << 20)
    filler = "an ordinary line of output\n" * 170_000
    create(
        ctx,
        artifacts=[NewArtifact("Log", f"{filler}the disk caught fire\n{filler}fire disk caught\n")],
    )
    [hit] = search(ctx, '"disk caught fire"').data
    assert hit.line_number == 170_001
    assert read_source(ctx, "", hit.citation).data.content == "the disk caught fire\n"


def test_results_follow_other_processes_hand_edits_and_loose_files(ctx, home, cli):
    create(ctx)
    assert slugs(ctx, "walrus") == []
    cli("next", "pricing", "Feed the walrus")
    [hit] = cli.json("search", "walrus")
    assert hit["snippet"] == "Feed the walrus" and slugs(ctx, "walrus") == ["pricing"]
    assert line_of(home / "pricing/dossier.md", hit["line_number"]).startswith("next_action")
    hand_edit(home / "pricing/dossier.md", "walrus", "penguin")
    assert (slugs(ctx, "walrus"), slugs(ctx, "penguin")) == ([], ["pricing"])
    (home / "pricing/artifacts").mkdir()
    (home / "pricing/artifacts/my notes.txt").write_bytes("\ufeffa\r\nan ostrich\r\n".encode())
    [hit] = search(ctx, "ostrich").data
    assert read_source(ctx, "pricing", hit.citation).data.content == "an ostrich\n"
    shutil.rmtree(home / "pricing")
    assert slugs(ctx, "penguin") == []


@pytest.mark.parametrize("damage", ["truncate", "scramble", "delete"])
def test_a_damaged_index_is_rebuilt(ctx, home, damage):
    create(ctx)
    assert slugs(ctx, "seats") == ["pricing"]
    for path in ctx.store.cache.glob("search-*/*"):
        path.write_bytes(b"" if damage == "truncate" else path.read_bytes()[::-1])
    if damage == "delete":
        shutil.rmtree(ctx.store.cache)
    append(ctx, "- Walrus.")
    assert slugs(ctx, "seats") == slugs(opened(home), "walrus") == ["pricing"]


async def test_an_agent_follows_a_hit_to_its_lines(go_home):
    async with stdio_agent(go_home) as agent:
        hits = await agent("search", query="incompatible extension", dossier_id=POSTGRES)
        hit = hits[0]
        cited = await agent("artifact", citation=hit["citation"])
        assert cited["content"] == "incompatible: pg_partman 4.5\n"
        read = await agent(
            "artifact", id=hit["dossier_id"], artifact_id=hit["artifact_id"], lines="1-2"
        )
        assert read["content"] == "cluster: orders-primary\nsize: 2.4 TB\n"


def test_searches_during_a_background_merge_see_every_save(ctx, home, monkeypatch):
    monkeypatch.setattr(index, "_SLOW_TO_MERGE", 1)
    for number in range(20):
        create(ctx, f"Topic {number}", f"word{number}x")
        assert slugs(ctx, f"word{number}x") == [f"topic-{number}"]
    merger = index.index_of(ctx.store)._merger
    merger.join()
    progress_reports = []
    hits = search(opened(home), "word3x", progress=lambda *done: progress_reports.append(done)).data
    assert hits
    assert not progress_reports  # nothing had to be indexed again


def test_a_search_takes_in_saves_without_waiting_for_a_merge_to_end(ctx, home, monkeypatch):
    monkeypatch.setattr(index, "_SLOW_TO_MERGE", 1)
    monkeypatch.setattr(index, "SEGMENTS_MERGED", 1)
    monkeypatch.setattr(SegmentMerge, "_is_under_way", lambda _: True)
    create(ctx)
    assert slugs(ctx, "seats") == ["pricing"]
    merger = index.index_of(ctx.store)._merger
    try:
        for number in range(10):
            append(ctx, f"- word{number}x")
            assert slugs(ctx, f"word{number}x") == ["pricing"]
        assert merger.is_alive()
    finally:
        index.index_of(ctx.store)._merger.join()
    progress_reports = []
    hits = search(opened(home), "word9x", progress=lambda *done: progress_reports.append(done)).data
    assert len(hits) == 1
    assert not progress_reports
