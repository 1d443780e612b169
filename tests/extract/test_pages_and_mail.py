"""Saved web pages and emails."""

import random
from email.message import EmailMessage

import pytest

from dossier_core import extract
from dossier_core.model.errors import DossierError
from tests.documents import SCAN, pdf, printed

HEADERS = "From: Ann Sample <ann@example.com>\nSubject: Terms\n"


@pytest.fixture
def read(tmp_path):
    def read(data, name):
        if isinstance(data, str):
            data = data.encode()
        (tmp_path / name).write_bytes(bytes(data))
        return extract.read(tmp_path / name)

    return read


def mail(text="See the terms."):
    message = EmailMessage()
    message["From"] = "Jörg Sample <jorg@example.com>"
    message["Subject"] = "Verlängerung"
    message.set_content(text, cte="base64")
    return message


def test_a_page_gives_its_words_and_structure_without_its_machinery(read):
    found = read(
        """<title>Terms</title><style>p { color: red }</style><script>track()</script>
        <h1>Terms</h1><p>Set <b>max_seats</b>
        to 10<sup>3</sup> &amp; sign<!-- draft -->
        <p><img alt="Logo" src="data:image/png;base64,AAAA"> <a href="data:text/plain,x">Get</a>
        <ul><li><a href="https://example.com/a">One</a><li><input type=checkbox checked>Two</ul>
        <table><tr><td>Plan<td>Seats<tr><td rowspan=2>Team<td>240<tr><td>300</table>""",
        "terms.html",
    )
    assert found.title == "Terms"
    assert [line for line in found.text.splitlines() if line] == [
        "# Terms",
        "Set max_seats to 10^3 & sign",
        "[image: Logo] Get",
        "- [One](https://example.com/a)",
        "- [x] Two",
        "| Plan | Seats |",
        "| --- | --- |",
        "| Team | 240 |",
        "|  | 300 |",
    ]


def test_a_table_that_lays_out_the_page_is_not_made_into_one_line(read):
    page = "<table><tr><td><p>One<p>Two<td><table><tr><td>a<td>b</table></table>"
    assert read(page, "a.htm").text == "One\n\nTwo\n\n| a | b |\n| --- | --- |\n"


def test_a_page_of_tags_that_never_close_is_read_to_its_end(read):
    assert read("<font>word " * 700 + "last", "a.html").text.count("word") == 700


@pytest.mark.parametrize(
    ("text", "declared", "real"),
    [
        ("новая схема", "windows-1251", "cp1251"),
        ("会議", "Shift_JIS", "shift_jis"),
        ("会議", "iso-2022-jp", "iso2022_jp"),
        ("“Müller”", "iso-8859-1", "cp1252"),
        ("Müller", "iso-8859-1", "utf-8"),
        ("Müller", "utf-8", "utf-16"),
        ("Muller", "utf-16", "utf-8"),
        ("Müller", "nonsense", "utf-8-sig"),
    ],
)
def test_a_page_is_read_in_its_character_set(read, text, declared, real):
    found = read(f'<meta charset="{declared}"><p>{text}'.encode(real), "a.html")
    assert found.text == f"{text}\n"
    assert not found.warnings


def test_a_guess_at_the_character_set_is_said(read):
    found = read("<p>Müller".encode("cp1252"), "a.html")
    assert found.text == "Müller\n"
    assert "character set" in found.warnings[0]


def test_an_email_gives_its_headers_and_text_decoded(read):
    found = read(mail("Grüße"), "a.eml")
    assert found.title == "Verlängerung"
    assert found.text == "From: Jörg Sample <jorg@example.com>\nSubject: Verlängerung\n\nGrüße\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_an_email_is_the_same_however_it_was_saved(read, encoding, line_end):
    text = "From: Jörg <jörg@>\nDate: last Friday\n\nGrüße\n"
    assert read(f"\n{text}".replace("\n", line_end).encode(encoding), "a.eml").text == text


@pytest.mark.parametrize(
    ("plain", "expected"),
    [("Open this in a browser.", "rich"), ("plain " * 40, "plain")],
)
def test_the_html_version_is_read_only_if_the_plain_one_is_a_stub(read, plain, expected):
    message = mail(plain)
    message.add_alternative("<p>" + "rich " * 50, subtype="html")
    body = read(message, "a.eml").text.split("\n\n", 1)[1]
    assert set(body.split()) == {expected}


def test_flowed_lines_are_joined(read):
    text = f"{HEADERS}Content-Type: text/plain; format=flowed\n\nOne \nline.\n> Quoted \n> too.\n"
    assert read(text, "a.eml").text.endswith("\nOne line.\n> Quoted too.\n")


def test_attachments_are_read_or_named(read):
    message = mail()
    files = {"../terms.pdf": pdf(printed("Two years.")), "scan.pdf": pdf(SCAN), "cost.xlsx": b"PK"}
    for name, data in files.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    message.add_attachment("Team,240", filename="seats.csv")
    message.add_attachment(mail("Forwarded words."))
    found = read(message, "a.eml")
    assert "[attachment: ../terms.pdf]\n\n[page 1]\nTwo years." in found.text
    assert "[attachment, not read: cost.xlsx]" in found.text
    assert "Team,240" in found.text
    assert found.text.endswith("Forwarded words.\n")
    scan, spreadsheet = found.warnings
    assert "scan.pdf is a scan" in scan
    assert "cost.xlsx is a spreadsheet" in spreadsheet


def test_an_email_that_was_cut_short_says_so(read):
    message = mail()
    message.add_attachment("Team,240\n" * 20, filename="seats.csv")
    found = read(bytes(message)[:-90], "a.eml")
    assert "See the terms." in found.text
    assert found.warnings == ["a.eml is cut short or damaged."]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.html", "<div id=app></div><script>draw()</script>", "has no text"),
        ("a.html", b"\x89PNG\0\0", "is not a web page"),
        ("a.eml", "Only a note.", "is not an email"),
        ("a.eml", f"{HEADERS}Content-Type: application/pkcs7-mime\n\nAAAA", "encrypted"),
    ],
)
def test_a_file_that_gives_no_text_is_refused_with_the_cause(read, name, data, cause):
    with pytest.raises(DossierError, match=cause):
        read(data, name)


def test_a_corrupted_email_is_read_or_refused_and_never_crashes(read):
    message = mail()
    message.add_alternative("<p>Rich", subtype="html")
    message.set_boundary("inner")
    message.add_attachment("Team,240", filename="plätze.csv")
    message.set_boundary("outer")
    chance = random.Random(1)
    for _ in range(150):
        data = bytearray(bytes(message))
        for _ in range(4):
            data[chance.randrange(len(data))] = chance.choice(b'\0\xff\n"*;=:(')
        try:
            found = read(data, "a.eml")
        except DossierError as error:
            assert "a.eml" in error.message
        else:
            assert "".join([found.text, found.title, *found.warnings]).encode()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \t\r\n"])
def test_a_word_that_the_mail_was_wrapped_in_is_whole(read, line_end):
    headers = f"{HEADERS}Content-Transfer-Encoding: quoted-printable\n\n"
    message = headers.replace("\n", line_end.lstrip(" \t")) + f"Move the lau={line_end}nch."
    assert read(message, "a.eml").text.endswith("\nMove the launch.\n")
