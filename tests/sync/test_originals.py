import json
import zipfile
from unittest.mock import patch

from dossier_core.service.syncing import sharing
from dossier_core.sync import mirror
from tests.made_up_secrets import github_token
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


def test_an_original_with_a_secret_is_held_back_from_a_team(machine, tmp_path):
    sam, maya = machine("sam"), machine("maya", me="Maya Sample")
    team = bare(tmp_path, "team")
    sam.connect(team, "growth")
    maya.connect(team, "growth")
    create(sam.ctx)
    file = {"name": "plan.png", "url_private": f"https://files.example/p?t={github_token()}"}
    export = tmp_path / "slack.zip"
    with zipfile.ZipFile(export, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("channels.json", "[]")
        archive.writestr("launch/2026-03-04.json", json.dumps([{"ts": "1", "files": [file]}]))
    append(sam.ctx, f"- There is a plan. [src:{linked(sam.ctx, export)}]")
    (going,) = sharing.share(sam.ctx, "pricing", "growth").data.sources
    assert "its original stays with you: may hold a secret" in going.remark

    append(sam.ctx, f"- Cited later. [src:{linked(sam.ctx, page_with_a_key(tmp_path))}]")
    settle(sam, maya)
    assert sum("/artifacts/" in path for path in remote_paths(team)) == 2
    assert not [path for path in remote_paths(team) if "/originals/" in path]
    assert len(kept(sam.home)) == 2


def page_with_a_key(folder):
    path = folder / "page.html"
    path.write_text(f"<script>key = '{github_token()}'</script><p>Prices rise.")
    return path


def test_a_team_is_reported_to_lack_a_large_file_only_if_it_is_cited(machine, tmp_path):
    sam = machine("sam")
    sam.connect(bare(tmp_path, "team"), "growth")
    create(sam.ctx)
    sharing.share(sam.ctx, "pricing", "growth")
    folder = sam.ctx.store.locate("pricing")
    log = tmp_path / "server.log"
    log.write_text("A line of the log.\n" * 1000)
    artifact_id = linked(sam.ctx, log)
    with patch.object(mirror, "LARGEST_SENT", 10_000):
        assert not sam.sync().warnings
        append(sam.ctx, f"- It failed. [src:{artifact_id}]")
        (warning,) = sam.sync().warnings
    assert str(folder.archive.path) in warning
