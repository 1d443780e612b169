"""Small PDF and Word files, made as the tests need them."""

from zipfile import ZIP_DEFLATED, ZipFile

SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n"
_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def printed(*lines):
    """What draws these lines on a page."""
    shown = " ".join(f"({line}) Tj T*" for line in lines)
    return f"BT /F 10 Tf 12 TL 50 740 Td {shown} ET\n"


def pdf(*pages, title="", annotations="", trailer=""):
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</Title({title})>>",
    ]
    for page in pages:
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F {font}>>>>"
            f"/Annots[{annotations}]/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
    body = "%PDF-1.4\n"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R{trailer}>>\n"
    return f"{body}{table}{end}startxref\n{len(body)}\n%%EOF\n".encode("cp1252")


def paragraph(text, properties="", after=""):
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r>{after}</w:p>"


def docx(path, body, **parts):
    """Each of `parts` is the content of `word/NAME.xml`."""
    parts["document"] = f"<w:body>{body}</w:body>"
    with ZipFile(path, "w", ZIP_DEFLATED) as package:
        for name, content in parts.items():
            package.writestr(f"word/{name}.xml", f"<w:{name} {_WORD}>{content}</w:{name}>")
    return path
