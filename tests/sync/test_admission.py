"""What a remote holds is checked before any of it reaches the store."""

import random
from dataclasses import dataclass

import pytest

from dossier_core.model.errors import DossierError
from dossier_core.sync.admission import admitted_personal, admitted_topic, wanted_folder

ID = "dos_01"
STATE = b"---\nid: dos_01\nname: Pricing\n---\n# Pricing\n"


@dataclass
class File:
    content: bytes = b"text"
    is_plain: bool = True

    @property
    def size(self):
        return len(self.content)

    def read(self):
        return self.content


@dataclass
class Unread:
    size: int
    is_plain: bool = True


def admit(files, *, from_team=False):
    return admitted_topic(ID, {"dossier.md": File(STATE), **files}, from_team=from_team)


def test_all_that_belongs_to_a_topic_comes_in():
    paths = [
        "folder",
        "audit.log",
        "audit/w1.jsonl",
        "history/rev_1.md",
        "artifacts/Überblick 2026 (final).txt",
        "artifacts/Screenshot at 9.41\u202fAM.txt",
        "conflicts/resolved/conf_1.md",
        "plan/plan.md",
        "chains/weekly.yaml",
        "runs/run_1/w1.jsonl",
    ]
    admitted, notices = admit({path: File() for path in paths})
    assert set(admitted) == {"dossier.md", *paths}
    assert notices == []


@pytest.mark.parametrize(
    "path",
    [
        "../config.yaml",
        "artifacts/../../config.yaml",
        "/artifacts/a",
        "artifacts//a",
        "artifacts/.git/config",
        "artifacts/.GIT/config",
        "artifacts/.tmp-1",
        "artifacts/a\x1b[2J",
        "artifacts/\udcff",
        "artifacts/" + "a" * 256,
        "artifacts",
        "audit.log/a",
        "dossier.md/a",
        "Dossier.md",
        "dossier\u200c.md",
        ".lock",
        ".merging",
        "CLAUDE.md",
        ".claude/settings.json",
        "history/pack_1.tar.xz",
    ],
)
def test_a_path_that_is_not_a_topics_is_left_out_and_named(path):
    admitted, [notice] = admit({path: File()})
    assert list(admitted) == ["dossier.md"]
    assert notice.code == "left_out"
    assert notice.isprintable()


def test_links_and_files_over_a_limit_are_left_out_unread():
    files = {
        "artifacts/link": Unread(size=9, is_plain=False),
        "artifacts/huge": Unread(size=2 << 30),
        "history/rev_1.md": Unread(size=17 << 20),
        "artifacts/large": Unread(size=90 << 20),
    }
    admitted, notices = admit(files)
    assert set(admitted) == {"dossier.md", "artifacts/large"}
    assert len(notices) == 3


@pytest.mark.parametrize("twins", [("A.txt", "a.txt"), ("e\u0301", "\u00e9"), ("A", "a/b")])
def test_of_two_names_that_a_mac_confuses_one_comes_in(twins):
    admitted, notices = admit({f"artifacts/{name}": File() for name in twins})
    assert set(admitted) == {"dossier.md", f"artifacts/{twins[0]}"}
    assert len(notices) == 1


def test_a_team_sends_no_plan_chain_or_run():
    files = {path: File() for path in ("plan/a.md", "chains/a.yaml", "runs/a/w.jsonl")}
    admitted, _ = admit(files, from_team=True)
    assert list(admitted) == ["dossier.md"]


def test_many_bad_files_make_few_warnings():
    _, notices = admit({f"stray-{number}": File() for number in range(100)})
    assert notices[5:] == ["95 more files were not taken in."]


@pytest.mark.parametrize(
    ("parcel", "code"),
    [
        ({"folder": File()}, "invalid_input"),
        ({"dossier.md": File(STATE, is_plain=False)}, "invalid_input"),
        ({"dossier.md": File(STATE.replace(b"dos_01", b"dos_02"))}, "invalid_input"),
        ({"dossier.md": File(b"no frontmatter")}, "invalid_frontmatter"),
        ({"dossier.md": Unread(size=17 << 20)}, "too_large"),
    ],
)
def test_a_topic_without_a_sound_state_is_refused(parcel, code):
    with pytest.raises(DossierError) as refusal:
        admitted_topic(ID, parcel, from_team=False)
    assert refusal.value.code == code


@pytest.mark.parametrize("name", [b"../x", b"..", b".local", b"a/b", b"\xff", b""])
def test_a_wanted_folder_is_only_ever_a_plain_name(name):
    assert wanted_folder({"folder": File(name)}) == ""
    assert wanted_folder({"folder": File(b"pricing\n")}) == "pricing"


def test_only_personal_files_come_in_as_personal():
    ours = {".gitignore", "context/guide.md", "_personal/people/ana.md", "meetings.log"}
    others = {
        "config.yaml",
        ".endpoint.json",
        ".local/writer",
        "sessions/a.json",
        "context/library.md",
        "context/Library.md",
        "context/../config.yaml",
        "context",
        "_personal/inbox",
        ".gitignore/a",
        "pricing/dossier.md",
    }
    admitted, _ = admitted_personal({path: File() for path in ours | others})
    assert set(admitted) == ours


def test_no_admitted_path_leads_out_of_its_folder(tmp_path):
    chance = random.Random(18)
    parts = ["..", ".", "", "artifacts", "runs", "context", "a", "A", ".\u200c.", "dossier.md"]
    paths = {"/".join(chance.choices(parts, k=chance.randint(1, 5))) for _ in range(3000)}
    files = {path: File() for path in paths - {"dossier.md"}}
    admitted = [*admit(files)[0], *admitted_personal(files)[0]]
    assert len(admitted) > 10
    for path in admitted:
        assert (tmp_path / path).resolve().relative_to(tmp_path.resolve()).as_posix() == path
