"""Transcripts of meetings, and JSON as search reads it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dossier_core import extract
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.errors import DossierError
from dossier_core.search.as_read import as_read
from dossier_core.service.material import file_artifact
from dossier_core.service.searching import search
from dossier_core.service.sources import read_source
from tests.support import create


def timing(second):
    return (
        f"00:{second // 60:02}:{second % 60:02}.000 --> 00:{second // 60:02}:{second % 60:02}.900"
    )


def vtt(*cues):
    blocks = [f"{second + 1}\n{timing(second)}\n{cue}\n" for second, cue in enumerate(cues)]
    return "\n".join(["WEBVTT\n", *blocks])


def srt(*cues):
    return vtt(*cues).removeprefix("WEBVTT\n\n").replace(".000", ",000").replace(".900", ",900")


@pytest.fixture
def said(tmp_path):
    def said(content, name="call.vtt"):
        if isinstance(content, str):
            content = content.encode()
        (tmp_path / name).write_bytes(content)
        return extract.read(tmp_path / name).text.splitlines()

    return said


ZOOM = ("Ann Sample: We ship the new", "Ann Sample: plan on Friday.", "jörg: Budget: fine.")
TEAMS = (
    "<v Ann Sample>We ship\nthe new</v>",
    "<v.loud Ann Sample>plan on Friday.</v>",
    "<v j&#246;rg>Budget: fine.</v>",
)


@pytest.mark.parametrize(
    "content",
    [
        vtt(*ZOOM),
        vtt(*TEAMS),
        srt(*ZOOM),
        srt(*ZOOM).replace("\n\n", "\n"),
        srt(*ZOOM).replace("\n", "\n\n"),
        vtt(*ZOOM).replace("\n", "\r\n").encode("utf-8-sig"),
        vtt(*ZOOM).replace("\n", " \r").encode("utf-16"),
        srt(*ZOOM).encode("cp1252"),
    ],
)
def test_each_turn_is_a_line_with_its_time_and_speaker(said, content):
    assert said(content) == [
        "[00:00:00] Ann Sample: We ship the new plan on Friday.",
        "[00:00:02] jörg: Budget: fine.",
    ]


def test_only_what_was_said_is_kept(said):
    content = (
        "WEBVTT\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nintro\n"
        "01:02.000 --> 01:03.000 align:start\n{\\an8}<i>R&amp;D</i> <01:02.500><c.x>wants</c>\n\n"
        "NOTE Confidence: 0.9\nor so\n\n01:03.000 --> 01:04.000\nList<String> if a < b, by\n2027\n"
    )
    assert said(content) == ["[00:01:02] R&D wants List<String> if a < b, by 2027"]


def test_a_sentence_with_a_colon_is_not_a_speaker(said):
    assert said(srt("So far", "the plan is: ship.", "42", "it is")) == [
        "[00:00:00] So far the plan is: ship. 42 it is"
    ]


def test_words_with_no_name_are_not_given_to_the_last_speaker(said):
    assert said(vtt("Ann: Any objections?", "Yes, mine.", "Bo: Who was that?"))[1] == (
        "[00:00:01] Yes, mine."
    )


@pytest.mark.parametrize(
    "cues",
    [
        (" \nwe ship", "we ship\n ", "we ship\non <c>Friday</c>", "on Friday", "on Friday\nnoon"),
        ("we", "we ship", "we ship on Friday", "noon"),
    ],
)
def test_rolling_captions_are_not_repeated(said, cues):
    assert said(vtt(*cues)) == ["[00:00:00] we ship on Friday noon"]


def test_a_person_who_repeats_themselves_is_quoted_so(said):
    assert said(vtt("No.", "No.", "Never.")) == ["[00:00:00] No. No. Never."]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("WEBVTT\n", "no captions"), ("Just notes\n", "no captions"), (b"\0\1\2\xff", "damaged")],
)
def test_a_file_with_no_captions_is_refused(said, content, cause):
    with pytest.raises(DossierError, match=cause):
        said(content)


def test_a_phrase_across_any_two_cues_is_found_at_a_short_line(ctx, tmp_path):
    path = tmp_path / "call.vtt"
    path.write_text(vtt(*(f"Ann Sample: start{n} and so it goes on end{n}" for n in range(25))))
    create(ctx, artifacts=[file_artifact(path)])
    for n in range(24):
        hit = search(ctx, f'"end{n} start{n + 1}"').data[0]
        line = read_source(ctx, "", hit.citation).data.content
        assert f"end{n}" in line
        assert "] Ann Sample: " in line
        assert len(line) < 350


@pytest.mark.parametrize("content_format", ["json", "txt"])
def test_json_is_searched_by_its_values_and_cited_at_its_line(ctx, content_format):
    record = {"notes": "first\nrenewal\ttalks 😀", "path": "C:\\new", "who": "Jörg Müller"}
    content = json.dumps(record, indent=1)
    create(ctx, artifacts=[NewArtifact("Export", content, content_format=content_format)])
    [hit] = search(ctx, '"Jörg Müller"').data
    assert "Jörg Müller" in hit.snippet
    assert read_source(ctx, "", hit.citation).data.content == ' "who": "J\\u00f6rg M\\u00fcller"\n'
    assert search(ctx, '"renewal talks"').data[0].line_number == 2
    assert "C:\\new" in search(ctx, "new").data[0].snippet


@settings(max_examples=100, derandomize=True)
@given(st.lists(st.text(st.characters())))
def test_reading_json_moves_no_line(values):
    text = json.dumps(values, indent=1)
    readable = as_read("a.json", text)
    assert readable.count("\n") == text.count("\n")
    assert readable.encode().decode() == readable


def test_a_name_is_one_speaker_however_its_accents_are_composed(said):
    content = vtt("J\u00f6rg: We ship the", "Jo\u0308rg: plan.")
    assert said(content) == ["[00:00:00] Jörg: We ship the plan."]
