import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.model.artifact import NewArtifact
from dossier_core.search import analysis, passages
from dossier_core.service.searching import search
from dossier_core.store import config
from tests.support import create, hand_edit, opened


def slugs(ctx, query, **options):
    return [hit.slug for hit in search(ctx, query, **options).data]


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


def set_language(ctx, language):
    config.update(ctx.store.config_path, {"language": language})


@pytest.mark.parametrize(
    ("query", "marks"),
    [
        ("access token", ["Access", "Token"]),
        ('"access token"', ["Access", "Token"]),
        ("accessToken", ["Access", "Token"]),
        ("refreshaccesstoken", ["refreshAccessToken"]),
        ("refreshAccessToken", ["refreshAccessToken"]),
        ("http servers", ["HTTP", "Server"]),
        ("github", ["GitHub"]),
    ],
)
def test_a_name_in_code_is_found_whole_and_by_its_parts(ctx, query, marks):
    create(ctx, body="Straße…\nGroß: refreshAccessToken() in HTTPServer on GitHub\n")
    [hit] = search(ctx, query).data
    assert marked(hit) == marks


@pytest.mark.parametrize("written", ["2.1.10", "v2.1.10"])
def test_a_version_ranks_above_those_with_the_same_numbers(ctx, written):
    for number in range(35):
        create(ctx, f"Release 2.10.1 part {number}", "Release 2.10.1, v2.10.1, 2.1.100, 12.1.10.")
    create(ctx, "Right", f"Other words come first.\nAt last we shipped {written}.")
    for query in ("2.1.10", "v2.1.10", "release 2.1.10"):
        first, *others = search(ctx, query).data
        assert first.slug == "right" and written in first.snippet and not first.weak
        assert others and all(hit.weak for hit in others)


@pytest.mark.parametrize("missing", ["DATA-41", "data-999", "OPS-412", "#77", "INC0043", "2.1.9"])
def test_an_id_that_is_nowhere_says_so(ctx, missing):
    create(ctx, body="DATA-412 and OPS-7 and INC0042 in 2.9.1, with a walrus.")
    result = search(ctx, missing)
    assert result.data == []
    assert [warning.code for warning in result.warnings] == ["not_found"]
    assert slugs(ctx, f"walrus {missing}") == ["pricing"]


@pytest.mark.parametrize("query", ["DATA-4", "DATA-", "INC004", "2.9"])
def test_an_id_is_found_while_it_is_typed(ctx, query):
    create(ctx, body="DATA-412 and INC0042 in 2.9.1")
    result = search(ctx, query, typing=True)
    assert len(result.data) == 1 and not result.warnings


@pytest.mark.parametrize(
    ("language", "query", "written"),
    [
        ("english", "новая схема", "новую схему"),
        ("english", '"новый отчёт"', "новой отчета"),
        ("english", "συμβόλαιο", "συμβολαίων"),
        ("english", "كتاب", "الكتاب"),
        ("english", "புத்தகம்", "புத்தகங்கள்"),
        ("english", "किताबें", "किताबें"),
        ("english", "שלום", "שָׁלוֹם"),
        ("ru", "migrating схема", "migrations схемы"),
        ("German", "Vertrag", "Verträgen"),
        ("fr", "valider", "validées"),
        ("es", "informacion", "informaciones"),
        ("pt_BR", "migração", "migrações"),
        ("it", "contratto", "contratti"),
        ("nl", "maanden", "maand"),
        ("sv", "avtal", "avtalen"),
        ("fi", "talo", "talossa"),
        ("hu", "ház", "házból"),
        ("tr", "kitap", "kitapları"),
    ],
)
def test_endings_do_not_count_in_the_script_or_the_language_set(ctx, language, query, written):
    set_language(ctx, language)
    create(ctx, body=f"first\n- {written}.\nlast\n")
    result = search(ctx, query)
    assert marked(result.data[0]) == written.split()
    assert not result.warnings


def test_the_index_follows_a_change_of_language(ctx, home):
    create(ctx, body="Die Zeitungen")
    assert slugs(ctx, '"Zeitung"') == []
    set_language(ctx, "german")
    assert slugs(ctx, '"Zeitung"') == slugs(opened(home), '"Zeitung"') == ["pricing"]
    set_language(ctx, "klingon")
    result = search(ctx, "Zeitungen")
    assert result.data and "klingon" in str(result.warnings[0])


@pytest.mark.parametrize(
    ("word", "sentence"),
    [
        ("ข้อมูล", "ย้ายฐานข้อมูลใหม่"),
        ("น้ำ", "ดื่มน้ำเย็น"),
        ("ພາສາ", "ຂ້ອຍຮຽນພາສາລາວ"),
        ("ខ្មែរ", "ខ្ញុំរៀនភាសាខ្មែររាល់ថ្ងៃ"),
        ("မြန်မာ", "ကျွန်တော်မြန်မာစကားပြောသည်"),
        ("སྐད", "བོད་སྐད་ཡིན།"),
        ("𠮷野", "昨日𠮷野家で"),
        ("人々", "多くの人々が"),
        ("データ", "新しいﾃﾞｰﾀを"),
    ],
)
def test_a_word_is_found_in_a_script_without_spaces(ctx, word, sentence):
    create(ctx, body=f"first\n{sentence}\nlast\n")
    for query in (word, f'"{word}"'):
        [hit] = search(ctx, query).data
        assert hit.snippet == sentence and not hit.weak


def test_highlights_lie_within_any_text():
    @given(st.text("aB ßé\u0301…ｶﾞ한ำน้ كِй", max_size=12))
    def check(text):
        for start, end in passages.highlights(text, tuple(analysis.stems(text))):
            assert 0 <= start <= end <= len(text)

    check()


def create_plans(ctx):
    create(ctx, "Plan", "Plan the plan.")
    create(ctx, "Hiring", "A plan.")
    create(ctx, "Zoo", "A walrus.")
    create(ctx, "Move", artifacts=[NewArtifact("Notes", "A migration plan, among other words.")])


def test_hits_with_one_common_word_of_several_come_last(ctx):
    create_plans(ctx)
    hits = search(ctx, "walrus migration plan").data
    assert [hit.weak for hit in hits] == [False, False, True, True]
    assert {hit.slug for hit in hits if hit.weak} == {"plan", "hiring"}
    assert not any(hit.weak for hit in search(ctx, "the plans").data)


def test_the_command_draws_a_line_above_weak_hits(ctx, cli):
    create_plans(ctx)
    above, below = cli("search", "migration plan").stdout.split("── Weaker")
    assert "move" in above and "hiring" in below and "hiring" not in above
    assert [hit["weak"] for hit in cli.json("search", "migration plan")] == [False, True, True]


def test_tags_and_aliases_find_a_topic(ctx, home):
    create(ctx)
    hand_edit(home / "pricing/dossier.md", "\nname:", "\ntags: [acme]\naliases: Tariffs\nname:")
    assert slugs(ctx, "acme") == slugs(ctx, "tariff") == ["pricing"]


def test_an_index_of_an_earlier_version_is_removed(ctx):
    create(ctx)
    earlier = ctx.store.cache / "search-1"
    earlier.mkdir(parents=True)
    assert slugs(ctx, "seats") == ["pricing"]
    assert not earlier.exists()
