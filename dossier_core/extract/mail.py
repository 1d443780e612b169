"""A saved email: who and when, its text, and the attachments that have a reader."""

import email
import email.policy
import re
from dataclasses import dataclass, field
from email.message import EmailMessage
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import cast

from dossier_core import extract
from dossier_core.extract import Extracted, charsets, markup, unreadable
from dossier_core.model.errors import DossierError
from dossier_core.model.notices import Notice
from dossier_core.model.text import one_line

_HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
_BODIES = ("text/plain", "text/html")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_TEXT_SUFFIXES = (".txt", ".md", ".csv", ".tsv", ".log", ".json", ".ics", ".yaml", ".yml")
_PADDED_BREAK = re.compile(r"=[ \t]+(?=\r?\n)")
_STUB = 30  # words; no more than "open this message in a browser" takes


def _parse(data: bytes) -> EmailMessage:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = data.decode("utf-16", errors="replace").encode()
    start = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if b"\n" not in start:
        start = start.replace(b"\r", b"\n")
    message = email.message_from_bytes(start, policy=email.policy.default)
    for part in message.walk():
        _mend_soft_breaks(part)
    return message


def _mend_soft_breaks(part: EmailMessage) -> None:
    """Servers may pad a quoted-printable line, and Python then leaves its `=` in the word."""
    encoding = str(part.get("Content-Transfer-Encoding", "")).strip().lower()
    if encoding != "quoted-printable" or part.is_multipart():
        return
    encoded = cast(str, part.get_payload())
    if encoded.isascii():
        part.set_payload(_PADDED_BREAK.sub("=", encoded))


def _header(message: EmailMessage, name: str) -> str:
    """Read as plain text, which keeps an address or a date that breaks the rules."""
    values = []
    for key, value in message.raw_items():
        if key.lower() == name.lower():
            data = value.encode(errors="surrogateescape")
            text = charsets.decode(data, message.get_content_charset()).text
            values.append(one_line(email.policy.default.header_factory("Comments", one_line(text))))
    return ", ".join(values)


def _parts(message: EmailMessage) -> list[EmailMessage]:
    return cast(list[EmailMessage], message.get_payload())


def _content(part: EmailMessage) -> bytes:
    return cast(bytes, part.get_payload(decode=True) or b"")


def _unflowed(text: str, part: EmailMessage) -> str:
    """In `format=flowed`, a line that ends in a space goes on in the next."""
    if str(part.get_param("format", "")).lower() != "flowed":
        return text
    deletes_space = str(part.get_param("delsp", "")).lower() == "yes"
    lines: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        goes_on = words.endswith(" ") and words != "-- "
        if goes_on and deletes_space:
            words = words[:-1]
        if depth == open_depth:
            lines[-1] += words
        else:
            lines.append("> " * depth + words)
        open_depth = None
        if goes_on:
            open_depth = depth
    return "\n".join(lines)


@dataclass
class _Reading:
    name: str
    warnings: list[Notice] = field(default_factory=list)

    def message(self, message: EmailMessage) -> str:
        values = {name: _header(message, name) for name in _HEADERS}
        headers = "\n".join(f"{name}: {value}" for name, value in values.items() if value)
        return _joined([headers, self.part(message)])

    def part(self, part: EmailMessage) -> str:
        kind = part.get_content_type()
        if part.defects and part.get_content_maintype() == "multipart":
            self.warnings.append(Notice("incomplete", f"{self.name} is cut short or damaged."))
            if not part.is_multipart():
                return self.text(part)
        if kind == "multipart/alternative":
            return self.best_alternative(_parts(part))
        if kind in ("message/rfc822", "message/global"):
            return _joined(["[attached message]", *map(self.message, _parts(part))])
        if part.is_multipart():
            return _joined([self.part(inner) for inner in _parts(part)])
        if kind.endswith("-signature"):
            return ""
        if kind in _BODIES and not part.get_filename():
            return self.text(part)
        return self.attachment(part)

    def best_alternative(self, parts: list[EmailMessage]) -> str:
        """The plain one, unless it only points to the other. An invitation's details are added."""
        invitations = [part for part in parts if part.get_content_type() == "text/calendar"]
        versions = [part for part in parts if part not in invitations]
        versions.sort(key=lambda part: part.get_content_type() != "text/plain")
        best = ""
        for version in versions:
            # Some programs put the attachments inside the richer version.
            is_enough = len(best.split()) > _STUB
            if is_enough and not any(inner.is_attachment() for inner in version.walk()):
                continue
            text = self.part(version)
            if is_enough or len(text.split()) > len(best.split()):
                best = text
        return _joined([best, *map(self.attachment, invitations)])

    def text(self, part: EmailMessage) -> str:
        decoded = charsets.decode(_content(part), part.get_content_charset())
        if decoded.is_doubtful:
            self.warnings.append(charsets.doubt(self.name))
        if part.get_content_type() == "text/html":
            return markup.from_html(decoded.text)
        lines = _unflowed(decoded.text, part).replace("\u00a0", " ").split("\n")
        return "\n".join(line.rstrip() for line in lines).strip("\n")

    def attachment(self, part: EmailMessage) -> str:
        given = one_line(part.get_filename() or "")
        name = given or part.get_content_type()
        if part.get_content_maintype() == "image" and not part.is_attachment():
            return f"[image: {name}]"
        try:
            text = self.attached_text(part, PurePosixPath(given).suffix.lower(), name)
        except DossierError as error:
            self.warnings.append(Notice("left_out", f"An attachment of {self.name}: {error}"))
            return f"[attachment, not read: {name}]"
        return _joined([f"[attachment: {name}]", text])

    def attached_text(self, part: EmailMessage, suffix: str, name: str) -> str:
        if suffix == ".eml":
            return self.message(_parse(_content(part)))
        if part.get_content_type() == "application/pdf":
            suffix = ".pdf"
        # The sender chose the name, so it is never used as a path.
        stand_in = f"attachment{suffix}"
        if extract.has_reader(Path(stand_in)):
            return self.document(_content(part), stand_in, name)
        if part.get_content_maintype() == "text" or suffix in _TEXT_SUFFIXES:
            return self.text(part)
        raise unreadable.unknown_kind(Path(name))

    def document(self, data: bytes, stand_in: str, name: str) -> str:
        with TemporaryDirectory() as folder:
            path = Path(folder, stand_in)
            path.write_bytes(data)
            try:
                extracted = extract.read(path)
            except DossierError as error:
                message = error.message.replace(str(path), name).replace(stand_in, name)
                raise DossierError(error.code, message) from error
        for warning in extracted.warnings:
            self.warnings.append(Notice(warning.code, warning.replace(stand_in, name)))
        return extracted.text.rstrip("\n")


def _joined(blocks: list[str]) -> str:
    return "\n\n".join(block for block in blocks if block)


def read(path: Path) -> Extracted:
    reading = _Reading(path.name)
    try:
        message = _parse(path.read_bytes())
        if not any(name in message for name in _HEADERS):
            raise unreadable.damaged(path.name, "an email")
        if message.get_content_type() in _ENCRYPTED:
            raise unreadable.refusal(
                f"{path.name} is encrypted or sealed. Print it to PDF from your mail program."
            )
        text = reading.message(message)
    except (RecursionError, ValueError, IndexError) as error:  # the parser's, on broken headers
        raise unreadable.damaged(path.name, "an email") from error
    return Extracted(
        text=re.sub("[\0\ud800-\udfff]", "\ufffd", text) + "\n",
        title=_header(message, "Subject"),
        warnings=list(dict.fromkeys(reading.warnings)),
    )
