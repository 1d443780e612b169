import json
import subprocess

import pytest

from dossier_core.claude import hooks
from dossier_core.mcp import address
from dossier_core.model.ids import slugify
from dossier_core.service import conflicts, context_files, doctor, drafts, merging, sessions
from dossier_core.service.demo import build_demo
from dossier_core.service.opening import open_existing
from dossier_core.store import config, layout
from dossier_core.store.layout import Kind, kind_of
from dossier_core.store.root import Store
from tests.gits import cloned, commit_all, git
from tests.store.readable import everything
from tests.support import NOW, append, create, opened


@pytest.fixture
def used(home, tmp_path):
    build_demo(home, tmp_path / "cache", NOW)
    ctx = opened(home, lambda: NOW, "agent")._replace(session_id="sample-session")
    for name in ("People", "Inbox", "Personal", "Local", "Meetings"):
        create(ctx, name)
    for number in range(210):
        append(ctx, f"- Finding {number}.", ref="people")
    merging.merge(ctx, "local", "inbox", "both")
    sessions.switch(ctx, "inbox")
    context_files.refresh(ctx)
    drafts.start_draft(ctx, "inbox")
    address.announce(ctx.store, address.usual(ctx.store))
    settled = conflicts.list_conflicts(ctx).data[0]
    conflicts.resolve(ctx, settled.slug, settled.id, conflicts.Resolution("both"))
    transcript = tmp_path / "transcript.jsonl"
    transcript.write_text(
        json.dumps({"type": "user", "message": {"role": "user", "content": "Hello."}}) + "\n"
    )
    for event in hooks.EVENTS:
        hooks.run(
            event,
            {"session_id": "sample-session", "transcript_path": str(transcript)},
            home,
            pytest.fail,
        )
    (home / "inbox" / ".tmp-interrupted").write_text("half")
    yield ctx
    ctx.store.catalog.close()


def paths_in(home):
    found = (path.relative_to(home) for path in home.rglob("*") if path.is_file())
    return {str(path) for path in found if path.parts[0] != ".git"}


def checks(ctx, **options):
    return {finding.check: finding for finding in doctor.examine(ctx, **options)}


def test_every_path_has_a_kind_git_takes_only_what_travels_and_a_clone_opens_whole(used, home):
    kinds = {path: kind_of(path) for path in paths_in(home)}
    assert [path for path, kind in kinds.items() if not kind] == []
    assert set(kinds.values()) == set(Kind)

    clone = cloned(home)
    assert paths_in(clone) == {path for path, kind in kinds.items() if kind.travels}
    assert address.usual(used.store).token not in git(home, "show", "HEAD")
    assert not (clone / "config.yaml").exists()

    assert not open_existing(Store(clone), "cli", named=True).warnings
    config.update(clone / "config.yaml", {"me": used.author})  # timelines name other authors
    assert everything(clone) == everything(home)
    assert git(clone, "status", "--porcelain") == ""
    assert not {"gitignore", "tracked_token", "tracked_local"} & checks(used).keys()


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("people/dossier.md", Kind.TOPIC),
        ("inbox/artifacts/config.yaml", Kind.TOPIC),
        ("archive/old/history/rev_1.md", Kind.TOPIC),
        ("archive/old/.lock", Kind.DERIVED),
        ("pricing/.merging", Kind.LOCAL),
        ("pricing/history/.tmp-1", Kind.DERIVED),
        ("_personal/people/maya.md", Kind.PERSONAL),
        ("_personal/private/dossier.md", Kind.PERSONAL),
        ("context/guide.md", Kind.PERSONAL),
        ("context/library.md", Kind.DERIVED),
        (".local/clones/team/pricing/dossier.md", Kind.LOCAL),
        (".endpoint.json", Kind.LOCAL),
        ("README.md", None),
        ("_personal/dossier.md", None),
        (".obsidian/history/x", None),
    ],
)
def test_the_kind_of_a_path(path, kind):
    assert kind_of(path) is kind


def test_no_name_gives_a_slug_that_the_layout_has_taken():
    for name in (layout.RUN, layout.LOCAL, layout.PERSONAL):
        assert slugify(name) != name


@pytest.mark.parametrize("own", [b"*.bak", b"\xef\xbb\xbf# caf\xe9\r\n*.bak\r\n"])
def test_the_users_own_ignore_lines_stay(go_home, own):
    (go_home / ".gitignore").write_bytes(own)
    ctx = opened(go_home)
    commit_all(go_home)
    assert git(go_home, "check-ignore", "a.bak", ".endpoint.json").split() == [
        "a.bak",
        ".endpoint.json",
    ]
    whole = (go_home / ".gitignore").read_bytes() + b"*.mine\n"
    assert whole.startswith(own)

    (go_home / ".gitignore").write_bytes(whole.replace(b"/.endpoint.json", b"/outdated"))
    assert checks(ctx, fix=True)["gitignore"].severity == "fixed"
    assert (go_home / ".gitignore").read_bytes() == whole


def test_doctor_says_that_the_token_is_tracked_and_its_advice_works(ctx, home):
    create(ctx)
    address.usual(ctx.store)
    commit_all(home)
    git(home, "add", "--force", ".endpoint.json", "config.yaml")
    found = checks(ctx)
    assert found["tracked_token"].severity == "error"
    assert "config.yaml" in found["tracked_local"].message

    for check in ("tracked_token", "tracked_local"):
        subprocess.run(
            found[check].advice.split("`")[1], shell=True, cwd=home, check=True, capture_output=True
        )
        assert check not in checks(ctx)
    assert (home / "config.yaml").exists()
