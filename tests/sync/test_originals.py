from dossier_core.service.syncing import sharing
from tests.service.test_originals import kept, linked, original, pdf
from tests.service.test_redacting import SECRET, redact
from tests.support import append, create
from tests.sync.machines import bare, remote_paths, settle


def test_an_original_travels_and_a_redaction_removes_it_everywhere(pair, url, tmp_path):
    laptop, desktop = pair
    create(laptop.ctx)
    laptop.sync()
    desktop.sync()
    path = pdf(tmp_path, f"The key is {SECRET} for now.")
    artifact_id = linked(laptop.ctx, path)
    assert settle(laptop, desktop) == []
    assert original(desktop.ctx, artifact_id).read_bytes() == path.read_bytes()

    redact(desktop.ctx, SECRET)
    settle(laptop, desktop, laptop)
    assert kept(laptop.home) == kept(desktop.home) == []
    assert not [path for path in remote_paths(url) if "/originals/" in path]


def test_a_team_gets_only_the_originals_of_what_is_cited(machine, tmp_path):
    sam, maya = machine("sam"), machine("maya", me="Maya Sample")
    team = bare(tmp_path, "team")
    sam.connect(team, "growth")
    maya.connect(team, "growth")
    create(sam.ctx)
    cited = linked(sam.ctx, pdf(tmp_path))
    linked(sam.ctx, pdf(tmp_path, "Salaries for next year."))
    append(sam.ctx, f"- Churn fell. [src:{cited}#L2]")
    (going,) = sharing.share(sam.ctx, "pricing", "growth").data.sources
    assert "whole original" in going.remark
    settle(sam, maya)
    assert kept(maya.home) == [original(maya.ctx, cited)]
    assert sum("/originals/" in path for path in remote_paths(team)) == 1


def test_an_original_that_was_removed_here_does_not_come_back(pair, tmp_path):
    laptop, desktop = pair
    create(laptop.ctx)
    artifact_id = linked(laptop.ctx, pdf(tmp_path))
    settle(laptop, desktop)
    original(laptop.ctx, artifact_id).unlink()
    append(desktop.ctx, "- Later.")
    settle(desktop, laptop)
    assert (len(kept(laptop.home)), len(kept(desktop.home))) == (0, 1)
