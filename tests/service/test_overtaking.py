"""A hand edit that lands after a save has moved its sources in, and before it commits."""

import pytest

from dossier_core.model.artifact import NewArtifact
from dossier_core.model.sections import SectionEdit
from dossier_core.service.sources import list_sources, read_source
from dossier_core.store.archive import Archive
from tests.support import body_of, create, hand_edit, refused, save, state

CALL = NewArtifact("Call", "They will pay.\n", ref="call")
CITING = "- Paying. [src:@call#L1-L1]"


@pytest.fixture
def overtaken(ctx, home, monkeypatch):
    create(ctx)
    admit = Archive.admit

    def admit_then_edit(archive, pending, **options):
        monkeypatch.setattr(Archive, "admit", admit)
        admitted = admit(archive, pending, **options)
        hand_edit(home / "pricing" / "dossier.md", "Drafted.", "Typed by hand.")
        return admitted

    monkeypatch.setattr(Archive, "admit", admit_then_edit)


def test_the_save_is_made_again_with_its_sources(ctx, overtaken):
    saved = save(ctx, sections=[SectionEdit("Findings", CITING)], artifacts=[CALL])
    [source] = list_sources(ctx, "pricing").data
    assert list(saved.data.artifact_ids) == [source.id]
    assert read_source(ctx, "pricing", source.id).data.content == CALL.content
    assert "Typed by hand." in body_of(ctx) and source.id in body_of(ctx)


def test_a_save_that_now_clashes_keeps_its_sources_for_the_conflict(ctx, overtaken):
    edit = SectionEdit("Current State", CITING, replace=True)
    with refused("concurrent_edit"):
        save(ctx, base=state(ctx).revision, sections=[edit], artifacts=[CALL])
    [source] = list_sources(ctx, "pricing").data
    assert read_source(ctx, "pricing", source.id).data.content == CALL.content
    assert "Typed by hand." in body_of(ctx)
