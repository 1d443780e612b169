"""A one-page PDF for the sample store."""

import re
import zlib
from collections.abc import Sequence


def one_page(lines: Sequence[str]) -> bytes:
    """Each line is set apart, in Helvetica, which has Western European letters only."""
    shown = [re.sub(r"[\\()]", r"\\\g<0>", line) for line in lines]
    drawing = "BT /F1 11 Tf 28 TL 72 770 Td " + " ".join(f"({line}) Tj T*" for line in shown)
    stream = zlib.compress(f"{drawing} ET".encode("cp1252"))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R"
        b" /Resources << /Font << /F1 5 0 R >> >> >>",
        b"<< /Length %d /Filter /FlateDecode >>\nstream\n%b\nendstream" % (len(stream), stream),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    content = b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\0\n"  # the comment tells git that it is binary
    table = b"0000000000 65535 f \n"
    for number, body in enumerate(objects, start=1):
        table += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    size = len(objects) + 1
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n" % (size, len(content))
    return content + b"xref\n0 %d\n" % size + table + trailer + b"%%EOF\n"
