"""The duplicate check, link suggestions and inbox filing, with the model and without."""

import pytest

from dossier_core.service import candidates, meaning, promoting
from dossier_core.service.material import Material
from dossier_core.service.outcomes import LikelyDuplicates
from dossier_core.service.people import capturing
from tests.support import create, save

SAMPLES = {
    "Late supplier deliveries": "Circuit boards arrive three weeks behind schedule.",
    "Acme contract renewal": "The agreement ends in March, and Acme wants a discount.",
    "Q3 hiring plan": "Four openings are approved. Two more may follow in Q4.",
    "Carbon footprint report": "Emissions were 1,900 tonnes, mostly from flights.",
    "Translate the product into Japanese": "The strings are with the agency.",
    "Senior backend hiring loop": "It has four interviews.",
    "SOC 2 evidence collection": "The auditor wants access logs.",
    "Kündigung des Mietvertrags": "Die Frist endet im Juni.",
}
NOTE = "need CO2 numbers for our sustainability statement"


def fill(ctx):
    for name, fact in SAMPLES.items():
        create(ctx, name, body=f"## Situation\n\n- {fact}\n")


@pytest.fixture
def embedded(model, ctx):
    fill(ctx)
    meaning.catch_up(ctx)
    return ctx


def names(found):
    return [candidate.name for candidate in found]


def test_a_topic_in_other_words_is_refused_until_forced(embedded):
    with pytest.raises(LikelyDuplicates, match="close in meaning") as caught:
        promoting.promote(embedded, "Vendor shipment delays")
    assert names(caught.value.candidates) == ["Late supplier deliveries"]
    assert promoting.promote(embedded, "Vendor shipment delays", force=True).data.slug


def test_the_same_kind_of_work_on_another_thing_is_no_duplicate(embedded):
    for name in [
        "Globex contract renewal",
        "Q4 hiring plan",
        "Translate the product into Spanish",
        "Junior backend hiring",
        "Verlängerung der Wartungsverträge",
    ]:
        assert promoting.promote(embedded, name).data.slug


def test_a_name_is_a_duplicate_however_it_is_cased_or_spaced(embedded):
    for name, old in [
        ("Renew The Acme Contract", "Acme contract renewal"),
        ("SOC2 audit evidence", "SOC 2 evidence collection"),
        ("kündigung des mietvertrags", "Kündigung des Mietvertrags"),
    ]:
        assert names(candidates.duplicates_of(embedded, name)) == [old]


def test_a_merge_is_offered_with_a_topic_in_other_words(embedded):
    slug = create(embedded, "Vendor shipment delays", body="").slug
    assert names(candidates.merge_candidates(embedded, slug))[0] == "Late supplier deliveries"


def test_a_note_is_offered_a_live_topic_that_shares_no_word(embedded):
    item = capturing.capture(embedded, NOTE).data
    likeliest = capturing.likeliest_topics(embedded, item.id)[0]
    assert likeliest.name == "Carbon footprint report"
    assert likeliest.reason == "it is close in meaning"
    save(embedded, likeliest.slug, fields={"status": "archived"})
    assert likeliest.name not in names(capturing.likeliest_topics(embedded, item.id))


def test_a_source_is_placed_by_more_than_its_opening(embedded):
    greeting = "Hello all, I hope that you had a lovely weekend and are keeping well. " * 5
    news = "Our plant cannot get microcontrollers, so your order will not ship on time. " * 12
    found = candidates.link_candidates(embedded, Material(text=greeting + news))
    assert names(found)[0] == "Late supplier deliveries"


def test_nonsense_is_offered_no_topic(embedded):
    for note in ["xkcdq zzvrp", "???", "banana bread recipe"]:
        assert candidates.filing_candidates(embedded, note) == []


def test_a_topic_that_has_no_vectors_yet_is_still_found_by_its_words(embedded):
    facts = "".join(f"- Gantry {number} of the depot was inspected.\n" for number in range(90))
    create(embedded, "Depot gantry inspection", body=facts)
    for found in [
        candidates.filing_candidates(embedded, "gantry is rusty"),
        candidates.duplicates_of(embedded, "Inspect the depot gantry"),
    ]:
        assert names(found)[0] == "Depot gantry inspection"
    assert len(meaning.nearest_topics(embedded, "gantry", 99)) == len(SAMPLES)


def test_without_the_model_only_words_count(ctx):
    fill(ctx)
    assert candidates.duplicates_of(ctx, "Vendor shipment delays") == []
    assert candidates.filing_candidates(ctx, NOTE) == []
    [found] = candidates.filing_candidates(ctx, "emissions")
    assert found.reason == "both mention emissions"


def test_a_duplicate_that_is_made_during_the_check_is_caught(ctx):
    class Slow(Material):
        def artifacts(self, ctx):
            create(ctx, "Pricing")
            return []

    with pytest.raises(LikelyDuplicates):
        promoting.promote(ctx, "Pricing", material=Slow())
