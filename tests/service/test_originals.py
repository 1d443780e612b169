import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dossier_core.service import merging, promoting, redacting, sources
from dossier_core.service.demo_pdf import one_page
from dossier_core.service.material import Material, attachment_artifact
from dossier_core.store import files
from tests.made_up_secrets import github_token
from tests.service.test_redacting import SECRET, redact
from tests.support import create, hand_edit, refused, save, tree

CLAIM = "Churn fell to three percent in the autumn."


def pdf(folder, *lines, name="report.pdf"):
    path = folder / name
    path.write_bytes(one_page(lines or [CLAIM]))
    return path


def link(ctx, path, ref="pricing"):
    return promoting.link(ctx, ref, Material(path))


def linked(ctx, path, ref="pricing"):
    return link(ctx, path, ref).data.artifact_ids[0]


def original(ctx, artifact_id, ref="pricing"):
    return sources.original_of(ctx, ref, artifact_id).data.path


def kept(home):
    return list(home.glob("*/originals/*"))


def codes(result):
    return [warning.code for warning in result.warnings]


def test_the_text_is_cited_and_a_command_prints_the_original(ctx, cli, tmp_path):
    create(ctx)
    path = pdf(tmp_path, name="REPORT.PDF")
    artifact_id = linked(ctx, path)
    assert CLAIM in sources.read_source(ctx, "pricing", artifact_id).data.content
    printed = cli("artifact", "pricing", f"[src:{artifact_id}#L2]", "--original").stdout
    assert Path(printed.strip()).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("name", ["report.pdf", "report.txt"])
def test_the_same_file_twice_changes_nothing_and_says_so(ctx, home, tmp_path, name):
    create(ctx)
    path = tmp_path / name
    path.write_bytes(one_page([CLAIM]) if name.endswith("pdf") else CLAIM.encode())
    first = linked(ctx, path)
    before = tree(home / "pricing")
    again = link(ctx, path.rename(path.with_stem("copy")))
    assert (again.data.artifact_ids, codes(again)) == ([first], ["already_stored"])
    assert tree(home / "pricing") == before


def test_a_file_linked_by_several_at_once_is_stored_once(ctx, home, tmp_path):
    create(ctx)
    path = pdf(tmp_path)
    with ThreadPoolExecutor(4) as pool:
        ids = set(pool.map(lambda _: linked(ctx, path), range(4)))
    assert len(ids) == len(kept(home)) == 1


def test_two_documents_with_one_text_are_both_kept(ctx, tmp_path):
    create(ctx)
    path = pdf(tmp_path)
    first = linked(ctx, path)
    path.write_bytes(path.read_bytes() + b"% signed\n")
    assert linked(ctx, path) != first


def test_a_source_edited_by_hand_does_not_stand_for_its_file(ctx, home, tmp_path):
    create(ctx)
    first = linked(ctx, pdf(tmp_path))
    hand_edit(home / "pricing" / "artifacts" / f"{first}.md", "three", "seven")
    assert linked(ctx, pdf(tmp_path)) != first


def test_a_failed_write_leaves_neither_text_nor_original(ctx, home, tmp_path, monkeypatch):
    create(ctx)
    publish = files.publish

    def fail_for_the_text(temp, target, **options):
        if target.parent.name == "artifacts":
            raise OSError(28, "No space left on device")
        publish(temp, target, **options)

    monkeypatch.setattr(files, "publish", fail_for_the_text)
    with pytest.raises(OSError, match="No space"):
        link(ctx, pdf(tmp_path))
    assert kept(home) == list(home.glob("*/artifacts/*")) == list(home.glob("*/.tmp-*")) == []


def test_an_original_moves_with_a_merge(ctx, home, tmp_path):
    create(ctx)
    create(ctx, "Churn")
    artifact_id = linked(ctx, pdf(tmp_path), "churn")
    merging.merge(ctx, "churn", "pricing", "both")
    assert original(ctx, artifact_id).is_relative_to(home / "pricing")


def test_a_frontmatter_cannot_name_a_file_elsewhere(ctx, home, tmp_path):
    create(ctx)
    artifact_id = linked(ctx, pdf(tmp_path))
    text = home / "pricing" / "artifacts" / f"{artifact_id}.md"
    hand_edit(text, f"{artifact_id}.pdf", "../dossier.md")
    with refused("not_found", "no original"):
        original(ctx, artifact_id)


def test_a_document_suggests_its_topic(ctx, tmp_path):
    create(ctx)
    create(ctx, "Autumn churn", body=f"# Autumn churn\n\n{CLAIM}\n")
    assert promoting.link_candidates(ctx, Material(pdf(tmp_path)))[0].slug == "autumn-churn"


@pytest.mark.parametrize("page", ["<p>Use {} here</p>", "<p>Hi</p><script>k = '{}'</script>"])
def test_an_agents_document_with_a_secret_is_kept_as_masked_text_alone(ctx, home, tmp_path, page):
    create(ctx)
    token = github_token()
    path = tmp_path / "page.html"
    path.write_text(page.format(token))
    result = link(ctx._replace(actor="agent"), path)
    assert codes(result) == ["secret_masked"] and "no original" in result.warnings[0]
    assert not any(token in file.read_text() for file in home.glob("pricing/*/*"))

    by_a_person = link(ctx, path)
    assert codes(by_a_person) == ["secret_kept"]
    assert ("in the original of" in by_a_person.warnings[0]) == ("<script>" in page)
    redacting.redact(ctx, redacting.found(ctx))
    assert kept(home) == []


def test_redacting_removes_only_the_originals_that_hold_the_text(ctx, home, tmp_path):
    create(ctx)
    leaky = linked(ctx, pdf(tmp_path, f"The key is {SECRET} for now."))
    assert SECRET.encode() not in original(ctx, leaky).read_bytes()
    only_named = linked(ctx, pdf(tmp_path, name=f"{SECRET}.pdf"))
    with zipfile.ZipFile(tmp_path / "costs.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("cells.xml", json.dumps([SECRET] * 9))
    save(ctx, artifacts=[attachment_artifact(tmp_path / "costs.xlsx")])

    shown = redacting.preview(ctx, [redacting.checked(SECRET)])
    assert sum("all of it is removed" in warning for warning in shown.warnings) == 2
    assert len(kept(home)) == 3
    redact(ctx, SECRET)
    assert kept(home) == [original(ctx, only_named)]
    assert "REDACTED" in sources.read_source(ctx, "pricing", leaky).data.content
    with refused("not_found", "redacted"):
        original(ctx, leaky)
