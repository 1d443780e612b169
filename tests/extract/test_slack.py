"""Slack exports, as folders and zips."""

import json
import random
import struct
import zipfile

import pytest

from dossier_core import extract
from dossier_core.model.errors import DossierError

NOON = 1772625600  # 2026-03-04
DAY = "büro/2026-03-04.json"


def message(minute, text, user="U1", **more):
    return {"ts": f"{NOON + 60 * minute}.000100", "text": text, "user": user, **more}


def export(*messages, **more):
    files = {
        "users.json": [
            {"id": "U1", "name": "ann", "profile": {"real_name": "Ann Sample"}},
            {"id": "U2", "real_name": "Jörg Müller", "profile": None},
        ],
        "channels.json": [{"id": "C1", "name": "büro"}],
        DAY: messages,
        **more,
    }
    return {name: json.dumps(content) for name, content in files.items()}


@pytest.fixture
def zipped(tmp_path):
    def zipped(files):
        path = tmp_path / "export.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return path

    return zipped


def lines(path):
    return extract.read(path).text.splitlines()[4:]


def test_ids_links_and_escapes_read_as_slack_shows_them(zipped):
    text = (
        "<@U2> <!here> in <#C1>: R&amp;D &lt;3 <https://example.com/a?b&amp;c|the plan>\n"
        "<mailto:a@example.com|a@example.com> <!subteam^S1|@ops> \ud83d"
    )
    assert lines(zipped(export(message(0, text)))) == [
        "[2026-03-04 12:00] Ann Sample: "
        "@Jörg Müller @here in #büro: R&D <3 the plan (https://example.com/a?b&c)",
        "    a@example.com @ops ?",
    ]


def test_replies_stand_under_what_they_answer_whatever_the_day(zipped):
    question = message(0, "Ship?", thread_ts=f"{NOON}.000100")
    later = [
        message(1440, "Yes", "U2", thread_ts=question["ts"]),
        message(1441, "Hm", thread_ts="1"),
    ]
    files = export(question, message(1, "Lunch"), **{"büro/2026-03-05.json": later})
    assert lines(zipped(files)) == [
        "[2026-03-04 12:00] Ann Sample: Ship?",
        "  ↳ [2026-03-05 12:00] Jörg Müller: Yes",
        "[2026-03-04 12:01] Ann Sample: Lunch",
        "[2026-03-05 12:01] Ann Sample (in an earlier thread): Hm",
    ]


def test_bots_guests_files_and_reactions_are_read(zipped):
    alert = {"title": "Disk full", "fields": [{"title": "Host", "value": "db1"}]}
    block = {"type": "section", "text": {"type": "mrkdwn", "text": "Build 7 failed"}}
    file = {"name": "plan.pdf", "url_private": "https://example.com/plan.pdf?t=token"}
    files = export(
        message(0, "added an integration: <https://example.com/services/B1|pager>"),
        message(1, "", None, bot_id="B1", attachments=[alert]),
        message(2, "CI", None, username="builder", blocks=[block]),
        message(3, None, "U9", user_profile={"real_name": "Gus Guest"}, files=[file]),
        message(4, "Agreed?", reactions=[{"name": "+1", "users": ["U2"]}]),
    )
    assert lines(zipped(files))[1:] == [
        "[2026-03-04 12:01] pager: [attachment] Disk full",
        "    Host: db1",
        "[2026-03-04 12:02] builder: CI",
        "    Build 7 failed",
        "[2026-03-04 12:03] Gus Guest: [file: plan.pdf]",
        "[2026-03-04 12:04] Ann Sample: Agreed?",
        "    [reactions] :+1: Jörg Müller",
    ]


def test_a_folder_and_a_wrapped_zip_from_a_mac_give_the_same(zipped, tmp_path):
    direct = {
        "dms.json": [{"id": "D1", "members": ["U1", "U2"]}],
        "D1/2026-03-04.json": [message(0, "Psst")],
    }
    files = export(message(0, "Hello"), **direct)
    for name, content in files.items():
        (tmp_path / "team" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "team" / name).write_text(content, encoding="utf-8-sig")
    wrapped = {f"Team/{name}": content for name, content in files.items()}
    wrapped["__MACOSX/Team/büro/._2026-03-04.json"] = b"\0\5\26\7"
    from_folder = extract.read(tmp_path / "team")
    assert extract.read(zipped(wrapped)) == from_folder
    assert "## Direct messages: Ann Sample, Jörg Müller\n" in from_folder.text
    assert not from_folder.warnings


def test_what_is_not_read_is_named(zipped):
    files = export(message(0, "Hello")) | {"büro/2026-03-05.json": "[{", "büro/logo.png": "x"}
    extracted = extract.read(zipped(files))
    damaged, other = extracted.warnings
    assert "Hello" in extracted.text
    assert "büro/2026-03-05.json" in damaged
    assert "büro/logo.png" in other


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.txt": "Hello"}, "not a Slack export"),
        (export(), "no messages"),
        (export() | {DAY: "[" * 100_000}, "damaged"),
    ],
)
def test_a_zip_with_no_messages_says_why(zipped, files, cause):
    with pytest.raises(DossierError, match=cause):
        extract.read(zipped(files))


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [
        (24, 2 << 30, "limit of 1 GB"),  # the size that it unpacks to
        (24, 300 << 20, "limit of 256 MB"),
        (24, 40 << 20, "limit of 32 MB"),
        (24, 5, "damaged"),
        (8, 1 | zipfile.ZIP_DEFLATED << 16, "locked"),  # its flags and its method
    ],
)
def test_a_zip_is_refused_on_what_its_directory_says(zipped, offset, value, cause):
    path = zipped(export(message(0, "Hello")))
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.rfind(b"PK\1\2") + offset, value)
    path.write_bytes(data)
    with pytest.raises(DossierError, match=cause):
        extract.read(path)


def test_a_corrupted_zip_is_read_or_refused_and_never_crashes(zipped):
    path = zipped(export(message(0, "Hello")))
    intact = path.read_bytes()
    chance = random.Random(1)
    outcomes = set()
    for _ in range(400):
        data = bytearray(intact)
        data[chance.randrange(len(data))] = chance.randrange(256)
        path.write_bytes(data)
        try:
            assert "Hello" in extract.read(path).text
            outcomes.add("read")
        except DossierError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_a_folder_without_its_list_of_people_is_still_an_export(tmp_path):
    (tmp_path / "channels.json").write_text("[]")
    assert not extract.has_reader(tmp_path)
    (tmp_path / DAY).parent.mkdir()
    (tmp_path / DAY).write_text(json.dumps([message(0, "Hello")]))
    assert lines(tmp_path) == ["[2026-03-04 12:00] U1: Hello"]
