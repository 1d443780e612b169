"""PDF and Word files, and kinds that have no reader."""

import io
import random
import struct
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest

from dossier_core import extract
from dossier_core.model.errors import DossierError
from tests.documents import SCAN, docx, paragraph, pdf, printed

TERMS = printed("The renewal is signed for two more years.")
COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")


@pytest.fixture
def read(tmp_path):
    def read(data, name="terms.pdf"):
        (tmp_path / name).write_bytes(data)
        return extract.read(tmp_path / name)

    return read


def test_each_page_of_a_pdf_is_marked(read):
    found = read(pdf(TERMS, "", printed("Müller pays."), title="Renewal"), "TERMS.PDF")
    assert found.text == (
        "[page 1]\nThe renewal is signed for two more years.\n\n"
        "[page 2]\n\n[page 3]\nMüller pays.\n"
    )
    assert found.title == "Renewal"
    assert not found.warnings


@pytest.mark.parametrize("title", ["untitled", "Microsoft Word - terms", "terms.dvi"])
def test_a_title_that_no_author_gave_is_not_used(read, title):
    assert read(pdf(TERMS, title=title)).title == ""


def test_a_sentence_is_one_line_but_rows_and_items_stay_apart(read):
    page = printed(
        "Either party may end this agreement by giving the",
        "other ninety days of written notice, sent to Priya",
        "Raman at the address below.",
        "Fix the login page Ann 2026-03-04 still open today",
        "Fix the logout page Bob 2026-03-05 done last week",
        "a\\) the first of the items that both sides agreed to",
        "7",
    )
    sentence, *others = read(pdf(page)).text.splitlines()[1:]
    assert sentence.endswith(
        "the other ninety days of written notice, sent to Priya Raman at the address below."
    )
    assert [line[:8] for line in others] == ["Fix the ", "Fix the ", "a) the f", "7"]


def test_a_split_word_is_mended_and_a_compound_keeps_its_hyphen(read):
    page = printed(
        "We want a long-term deal with termi-", "nation rights and long-", "term prices."
    )
    assert "termination rights and long-term prices." in read(pdf(page)).text
    assert "day-to-day" in read(pdf(printed("For our day-to-", "day work."))).text


def test_columns_are_read_one_after_the_other(read):
    left = printed("Left one.", "Left two.")
    right = printed("Right one.", "Right two.").replace("50 740", "320 740")
    assert read(pdf(left + right)).text.split("\n")[1:5] == [
        "Left one.",
        "Left two.",
        "Right one.",
        "Right two.",
    ]


def test_comments_and_filled_in_fields_are_read(read):
    annotations = (
        "<</Subtype/Text/Rect[0 0 9 9]/T(Ann)/Contents(Too long)>>"
        "<</Subtype/Widget/FT/Tx/Rect[0 0 9 9]/T(Seats)/V(240)>>"
    )
    text = read(pdf(TERMS, annotations=annotations)).text
    assert text.endswith("[comment] Ann: Too long\n[field] Seats: 240\n")


def test_the_scanned_pages_of_a_pdf_are_named(read):
    found = read(pdf(SCAN, TERMS, SCAN, SCAN, SCAN + TERMS))
    assert "renewal" in found.text
    assert found.warnings[0].startswith("Pages 1, 3-4 of terms.pdf are scans")


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"
REFUSED = {
    "scan.pdf": (pdf(SCAN, SCAN), "is a scan"),
    "stamped.pdf": (pdf(*[SCAN + printed("Scanned with a phone")] * 3), "is a scan"),
    "blank.pdf": (pdf(""), "pages are blank"),
    "secret.pdf": (pdf(TERMS, trailer=LOCK), "locked with a password"),
    "cut.pdf": (pdf(TERMS)[:90], "damaged"),
    "empty.pdf": (b"", "is empty"),
    "cut.docx": (b"PK\3\4", "damaged"),
    "secret.docx": (COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "locked"),
    "renamed.docx": (COMPOUND_FILE, "old format"),
    "old.DOC": (COMPOUND_FILE, "Save it as .docx"),
    "budget.xlsx": (b"PK", "Export it as CSV"),
    "thing.bin": (b"\0", "nor a kind of file"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_gives_no_text_is_refused_with_the_cause(read, name):
    data, cause = REFUSED[name]
    with pytest.raises(DossierError, match=f"{name} .*{cause}"):
        read(data, name)


def test_pdfs_can_be_read_from_several_threads(tmp_path):
    paths = [tmp_path / f"{number}.pdf" for number in range(24)]
    for path in paths:
        path.write_bytes(pdf(*[printed(f"This is {path.name}")] * 10))
    with ThreadPoolExecutor(6) as pool:
        for path, found in zip(paths, pool.map(extract.read, paths), strict=True):
            assert found.text.count(f"This is {path.name}\n") == 10


def test_a_corrupted_document_is_read_or_refused_and_never_crashes(read, tmp_path):
    chance = random.Random(1)
    word = docx(tmp_path / "whole.docx", paragraph("Terms")).read_bytes()
    for name, whole in {"a.pdf": pdf(TERMS, title="Terms"), "a.docx": word}.items():
        for _ in range(100):
            data = bytearray(whole)
            data[chance.randrange(len(data))] = chance.randrange(256)
            try:
                assert read(data, name).text.encode()
            except DossierError as error:
                assert name in error.message


def test_a_word_file_keeps_its_structure_notes_and_comments(tmp_path):
    item = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
    cells = [f"<w:tc>{paragraph(text)}</w:tc>" for text in ("Plan", "Seats", "Team", "240")]
    marks = '<w:r><w:footnoteReference w:id="2"/></w:r><w:r><w:commentReference w:id="0"/></w:r>'
    changes = (
        "<w:del><w:r><w:delText>May</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>June</w:t></w:r></w:ins>"
    )
    path = docx(
        tmp_path / "terms.docx",
        paragraph("Renewal", '<w:pStyle w:val="Heading1"/>')
        + paragraph("Set max_seats", item, after=marks)
        + paragraph("Due in ", after=changes)
        + f"<w:tbl><w:tr>{cells[0]}{cells[1]}</w:tr><w:tr>{cells[2]}{cells[3]}</w:tr></w:tbl>",
        numbering='<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="bullet"/>'
        '</w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>',
        footnotes=f'<w:footnote w:id="2">{paragraph("Before tax.")}</w:footnote>',
        comments=f'<w:comment w:id="0" w:initials="AB">{paragraph("Too few?")}</w:comment>',
        header1=paragraph("Draft for Acme"),
    )
    found = extract.read(path)
    assert found.title == "Renewal"
    assert [line for line in found.text.splitlines() if line] == [
        "# Renewal",
        "- Set max_seats[1] [AB1]",
        "Due in June",
        "| Plan | Seats |",
        "| --- | --- |",
        "| Team | 240 |",
        "1. Before tax.",
        "Comment [AB1]",
        ":   Too few?",
        "[header] Draft for Acme",
    ]


def test_a_chart_in_a_word_file_is_named_as_not_read(tmp_path):
    path = docx(tmp_path / "terms.docx", paragraph("Terms"))
    with ZipFile(path, "a") as package:
        package.writestr("word/charts/chart1.xml", "<chart/>")
    assert extract.read(path).warnings == ["Not read from terms.docx: 1 chart."]


def test_a_word_file_that_unpacks_past_the_limit_is_refused(tmp_path):
    path = tmp_path / "huge.docx"
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("word/document.xml", bytes(65 << 20))
    with pytest.raises(DossierError, match="over the limit of 64 MB"):
        extract.read(path)


@pytest.mark.parametrize(
    ("part", "packing", "cause"),
    [
        ("word/header1.xml", ZIP_DEFLATED, "is damaged"),
        ("word/comments.xml", ZIP_DEFLATED, "is damaged"),
        ("word/comments.xml", ZIP_BZIP2, "packed in a way"),
    ],
)
def test_a_word_file_that_understates_a_part_is_not_unpacked_whole(
    read, tmp_path, part, packing, cause
):
    true_size = 16 << 20
    whole = docx(tmp_path / "terms.docx", paragraph("Signed.")).read_bytes()
    read(whole, "terms.docx")  # so that the reader's imports are not counted
    packed = io.BytesIO(whole)
    with ZipFile(packed, "a") as package:
        package.writestr(part, bytes(true_size), compress_type=packing)
    lying = packed.getvalue().replace(struct.pack("<I", true_size), struct.pack("<I", 100))
    tracemalloc.start()
    try:
        with pytest.raises(DossierError) as refusal:
            read(lying, "terms.docx")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < true_size / 4
    assert cause in refusal.value.message


def test_no_reader_is_imported_until_it_is_used():
    script = "import sys, dossier_core.extract; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pypdfium2", "mammoth", "bs4"} & set(loaded)
