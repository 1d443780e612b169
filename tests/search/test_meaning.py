"""Search with the real model."""

import shutil

import pytest

from dossier_core.model.artifact import NewArtifact
from dossier_core.search.meaning import installing
from dossier_core.service import meaning, redacting
from dossier_core.service.searching import search
from dossier_core.store.locks import exclusive
from tests.support import append, create, eventually, hand_edit, opened, soon, stdio_agent
from tests.tui.driver import running

RESIGNED = "- Two engineers resigned in March."


def create_topics(ctx):
    create(ctx, "Flaky CI tests", "## Findings\n- One run in five fails for no reason.\n")
    create(ctx, "Platform team", f"## Findings\n- The budget is agreed.\n{RESIGNED}\n")
    create(ctx, "Office lease", "## Findings\n- The landlord wants ten years; see LEGAL-412.\n")


def found(ctx, query, **options):
    return [(hit.slug, hit.by_meaning) for hit in search(ctx, query, **options).data]


def codes(result):
    return [notice.code for notice in result.warnings]


def vector_files(ctx):
    return sorted(installing.vectors_folder(ctx.store).glob("*.npz"))


@pytest.fixture
def topics(ctx, model):
    create_topics(ctx)


def test_other_words_find_the_topic_and_its_line(ctx, topics):
    assert found(ctx, "unreliable builds")[0] == ("flaky-ci-tests", True)
    hit = search(ctx, "people quit").data[0]
    assert hit.by_meaning and hit.snippet == RESIGNED
    assert hit.path.read_text().split("\n")[hit.line_number - 1] == RESIGNED


def test_a_hit_by_meaning_in_a_source_cites_its_line(ctx, model):
    minutes = NewArtifact("Minutes", "We ordered lunch.\n\nThe warehouse flooded after the storm.")
    create(ctx, "Weekly sync", "", artifacts=[minutes])
    for ref in ("", "weekly-sync"):
        hit = search(ctx, "water damage from heavy rain", ref=ref).data[0]
        assert hit.by_meaning and "flooded" in hit.snippet and "#L3" in hit.citation


@pytest.mark.parametrize("query", ["asdf qwerty", "zzxq", "banana bread", "???", "новая схема"])
def test_nonsense_and_what_is_unrelated_find_nothing(ctx, topics, query):
    assert found(ctx, query) == []


def test_a_hit_by_words_is_not_marked_and_comes_first(ctx, topics):
    assert found(ctx, "landlord")[0] == ("office-lease", False)


def test_an_id_or_a_quotation_gets_nothing_that_is_merely_like_it(ctx, topics):
    assert found(ctx, "people quit LEGAL-412") == [("office-lease", False)]
    assert found(ctx, "LEGAL-413") == []
    assert found(ctx, '"people quit"') == []
    assert found(ctx, '"ten years" people quit') == [("office-lease", False)]


def test_a_search_follows_saves_hand_edits_and_deletions(ctx, home, topics):
    assert found(ctx, "people quit")[0] == ("platform-team", True)
    hand_edit(home / "platform-team/dossier.md", RESIGNED, "- The warehouse flooded.")
    assert search(ctx, "water damage").data[0].snippet == "- The warehouse flooded."
    append(ctx, "- Burglars broke in and stole the laptops.", ref="office-lease")
    assert found(ctx, "theft")[0] == ("office-lease", True)
    shutil.rmtree(home / "office-lease")
    assert ("office-lease", True) not in found(ctx, "theft")


def test_only_new_entries_go_through_the_model(ctx, topics, monkeypatch):
    from dossier_core.search.meaning import encoder

    meaning.catch_up(ctx)
    embedded = []
    embed = encoder.load().embed
    monkeypatch.setattr(encoder.load(), "embed", lambda new: embedded.extend(new) or embed(new))
    append(ctx, "- Signed.", ref="office-lease")
    meaning.catch_up(ctx)
    assert embedded == ["Office lease: Signed."]


def test_a_search_does_not_wait_for_whoever_is_embedding(ctx, topics):
    meaning.catch_up(ctx)
    create(ctx, "Warehouse", "It flooded.")
    with exclusive(installing.vectors_folder(ctx.store) / "lock", patience=0):
        result = search(ctx, "flooded")
    assert result.data[0].slug == "warehouse"
    assert "3 of 4 topics" in result.warnings[0]
    assert codes(search(ctx, "flooded")) == []


def test_a_search_leaves_a_long_backlog_and_says_so(ctx, model):
    lines = [f"- Invoice {number} was paid after the second reminder." for number in range(800)]
    create(ctx, "Ledger", "\n".join(lines))
    result = search(ctx, "reminder")
    assert result.data and codes(result) == ["incomplete"]
    assert vector_files(ctx) == []


def test_many_saves_leave_few_files_and_lose_no_topic(ctx, topics):
    for number in range(16):
        append(ctx, f"- Visit {number}.", ref="office-lease")
        meaning.catch_up(ctx)
    assert len(vector_files(ctx)) < 8
    assert found(ctx, "people quit")[0] == ("platform-team", True)


def test_the_shortlist_of_a_large_store_holds_the_nearest(ctx, topics, monkeypatch):
    [nearest] = meaning.nearest_topics(ctx, "people quit", 1)
    append(ctx, "- Signed.", ref="office-lease")  # which leaves outdated entries
    monkeypatch.setattr("dossier_core.search.meaning.vectors._SHORTLIST", 2)
    shortlisted = meaning.nearest_topics(ctx, "people quit", 3)
    assert shortlisted[0] == nearest and len(shortlisted) < 3


def test_damaged_vectors_are_made_again(ctx, home, topics):
    meaning.catch_up(ctx)
    [path] = vector_files(ctx)
    path.write_bytes(path.read_bytes()[:900])
    assert found(opened(home), "people quit")[0] == ("platform-team", True)


@pytest.mark.parametrize("kept_as", ["mapped", "without signs"])
def test_vectors_read_the_same_however_they_are_kept(ctx, topics, monkeypatch, kept_as):
    import numpy as np

    from dossier_core.search.meaning import segments

    meaning.catch_up(ctx)
    [path] = vector_files(ctx)
    read = segments.read(path)
    if kept_as == "mapped":
        monkeypatch.setattr(segments, "_MAPPED_FROM", 1)
    else:
        with np.load(path) as packed:
            members = {name: packed[name] for name in packed if name != "signs"}
        np.savez(path, **members)
    again = segments.read(path)
    assert len(again.topics) == 3
    assert np.array_equal(again.vectors, read.vectors) and np.array_equal(again.signs, read.signs)


def test_redact_removes_the_vectors_of_the_text(ctx, topics):
    [(_, before)] = meaning.nearest_topics(ctx, "engineers resigned", 1)
    redacting.redact(ctx, [redacting.checked("Two engineers resigned")])
    assert vector_files(ctx) == []
    [(_, after)] = meaning.nearest_topics(ctx, "engineers resigned", 1)
    assert after < before - 0.2


def test_the_model_computes_what_its_reference_runtime_does(model):
    """The similarities are from onnxruntime, with the tokenizers package."""
    others = ["Flaky CI tests", "Zoë's café re-opens at 9:30!", "数据库 migration"]
    reference = [0.194, -0.027, 0.082]
    assert meaning.similarities("unreliable builds", others) == pytest.approx(reference, abs=0.03)


def test_the_command_catches_up_and_marks_its_hits(topics, cli):
    assert "· by meaning\n    " + RESIGNED in cli("search", "people quit").stdout


async def test_the_server_embeds_a_backlog_in_the_background(ctx, home, topics):
    lines = [f"- Invoice {number} was paid after the second reminder." for number in range(50)]
    create(ctx, "Ledger", "\n".join(lines))
    async with stdio_agent(home) as agent:
        await agent("list")
        await soon(lambda: vector_files(ctx), patience=120)
        reply = await agent.reply("search", query="people quit")
    assert not reply.get("warnings")
    assert (reply["data"][0]["slug"], reply["data"][0]["by_meaning"]) == ("platform-team", True)


def test_the_background_follows_a_save(ctx, topics):
    from dossier_core.search.meaning.background import Embedder

    embedder = Embedder(ctx.store)
    try:
        before = eventually(lambda: vector_files(ctx), patience=120)
        append(ctx, "- Signed.", ref="office-lease")
        ctx.store.catalog.snapshot()
        eventually(lambda: vector_files(ctx) != before, patience=120)
    finally:
        embedder.stop()


async def test_the_app_marks_a_hit_by_meaning_and_opens_its_line(ctx, home, topics):
    meaning.catch_up(ctx)
    async with running(home) as ui:
        await ui.press("ctrl+f")
        await ui.paste("people quit")
        await ui.sees("≈ by meaning", f"≈ {RESIGNED}")
        await ui.press("enter")
        view = ui.app.screen.view
        assert [view.body.split("\n")[line] for line in view._marked] == [RESIGNED]


def test_without_the_model_the_first_poor_result_mentions_it(ctx):
    create_topics(ctx)
    assert codes(search(ctx, "landlord")) == []
    assert codes(search(ctx, "LEGAL-413")) == ["not_found"]
    first = search(ctx, "people quit")
    assert first.data == [] and "dossier init --meaning" in first.warnings[0]
    assert codes(search(ctx, "people quit")) == []
