import pytest

from dossier_core.model.result import envelope
from dossier_core.service import conflicts
from dossier_core.service.linking import link
from dossier_core.service.listing import list_dossiers
from dossier_core.service.material import Material
from dossier_core.service.merging import merge
from dossier_core.service.outcomes import ConflictOpened, LikelyDuplicates, LinkTargetNeeded
from dossier_core.service.promoting import promote
from dossier_core.service.reading import recall
from tests.support import create, save


def open_ids(ctx):
    return [conflict.id for conflict in conflicts.list_conflicts(ctx).data]


def test_a_likely_duplicate_names_its_candidates_to_python_and_in_json(ctx):
    create(ctx, "Pricing")
    with pytest.raises(LikelyDuplicates) as caught:
        promote(ctx, "Pricing")
    assert [candidate.slug for candidate in caught.value.candidates] == ["pricing"]
    reply = envelope(caught.value)
    assert reply["error"]["code"] == "ambiguous_target"
    assert [candidate["slug"] for candidate in reply["data"]] == ["pricing"]


def test_a_link_to_no_dossier_asks_for_one(ctx):
    with pytest.raises(LinkTargetNeeded, match="None looks related") as caught:
        link(ctx, "", Material(text="Minutes."))
    assert caught.value.candidates == []


def test_a_clashing_save_names_its_conflict_and_a_recall_warns_of_it(ctx):
    base = create(ctx).revision
    save(ctx, base=base, fields={"lead": "Wen"})
    with pytest.raises(ConflictOpened) as caught:
        save(ctx, base=base, fields={"lead": "Ada"})
    opened = caught.value
    assert (opened.slug, opened.disputed) == ("pricing", ["lead"])
    assert open_ids(ctx) == [opened.conflict_id]
    assert envelope(opened)["error"]["details"]["conflict_id"] == opened.conflict_id
    assert envelope(recall(ctx, "pricing"))["warning_codes"] == ["open_conflict"]


def test_a_disputed_merge_names_its_conflict_in_the_target(ctx):
    create(ctx, "A", lead="Wen")
    create(ctx, "B", lead="Ada")
    with pytest.raises(ConflictOpened) as caught:
        merge(ctx, "b", "a")
    assert caught.value.slug == "a"
    assert open_ids(ctx) == [caught.value.conflict_id]
    differences = envelope(caught.value)["data"]["differences"]
    assert {"field": "lead", "target": "Wen", "source": "Ada"} in differences


def test_warnings_carry_codes(ctx):
    base = create(ctx).revision
    create(ctx, "Hiring")
    cited = save(ctx, base=base, body="## Findings\n- So. [src:art_missing#L1]\n")
    assert envelope(cited)["warning_codes"] == ["dead_citation"]
    assert envelope(list_dossiers(ctx, limit=1))["warning_codes"] == ["more"]
    assert envelope(list_dossiers(ctx, lead="Nobody"))["warning_codes"] == ["not_found"]
