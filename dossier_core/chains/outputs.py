"""What agents hand in: file maps, verdicts and facts. What cannot be read is refused, never taken as a pass."""

import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import PurePosixPath
from typing import NamedTuple

from dossier_core.model import sections
from dossier_core.model.errors import invalid
from dossier_core.model.ids import derived_id
from dossier_core.model.text import lines, name_key, one_line

LARGEST_FILE = 1 << 20
FORMATS = {
    "investigate": "One line for each finding: `FACT: claim | source: a URL, path or citation | confidence: "
    "high, medium or low`. One line for each thing still unknown: `GAP: what is missing`.",
    "create": "Give every file whole, each after a line of its own that reads `--- FILE: relative/path ---`. "
    "Write nothing after the last file, and change no file yourself.",
    "evaluate": "Give a line of its own that reads `VERDICT: PASS` or `VERDICT: FAIL`. After FAIL, list the issues. "
    "Include no files.",
}
FORMATS["doc"] = FORMATS["create"]
_HEADER = re.compile(r"^--- FILE: (.*?) ---[ \t]*$\n?", re.MULTILINE)
_VERDICT = re.compile(
    r"[*_# ]*VERDICT[*_]*: *[*_]*(?:(PASS)[*_. ]*|(FAIL)\b[*_]*(?! ?(?:/|or\b))(.*))", re.IGNORECASE
)
_WRAPPED = re.compile(r"(`{3,})[\w+-]*\n(.*\n)\1\n", re.DOTALL)
_PROTECTED = (
    ".git",
    ".ssh",
    ".env*",
    "*.pem",
    "*.key",
    "*.p12",
    "*.pfx",
    "*.ppk",
    "*.jks",
    "*.keystore",
    "id_rsa*",
    "id_dsa*",
    "id_ecdsa*",
    "id_ed25519*",
)
_FILLER = re.compile(
    r"lorem ipsum|\bexample\.(?:com|org|net)\b|\b(?:john|jane) doe\b|your (?:name|company|email) here"
    r"|123 main st|\b555-01\d\d\b",
    re.IGNORECASE,
)


class Fact(NamedTuple):
    id: str
    claim: str
    source_type: str  # user, url, artifact, file or unstated
    source: str
    confidence: str
    approval: str = "candidate"  # approved or rejected, once a person has said


def new_fact(claim: str, source: str, confidence: str, source_type: str = "") -> Fact:
    kind = (
        "url"
        if "://" in source
        else "artifact"
        if "art_" in source
        else "file"
        if source
        else "unstated"
    )
    return Fact(
        derived_id("fact", name_key(claim).rstrip("."))[:13],
        claim,
        source_type or kind,
        source,
        confidence,
    )


def check_path(path: str) -> None:
    parts = PurePosixPath(path).parts
    if not parts or path.endswith("/") or not path.isprintable() or "\\" in path:
        raise invalid(f'"{path}" is not a file\'s path.')
    if path.startswith(("/", "~")) or re.match(r"[A-Za-z]:", path) or ".." in parts:
        raise invalid(f'"{path}" leads outside the workspace. Use a relative path without "..".')
    if any(fnmatch(part.lower(), pattern) for part in parts for pattern in _PROTECTED):
        raise invalid(f'"{path}" is protected: chains never write .git, .ssh, .env* or key files.')


def file_map(text: str) -> dict[str, str]:
    _, *pieces = _HEADER.split(text)
    if not pieces:
        raise invalid(f"The output has no file map. {FORMATS['create']}")
    found: dict[str, str] = {}
    for given, block in zip(pieces[::2], pieces[1::2], strict=True):
        check_path(given.strip())
        path, content = (
            str(PurePosixPath(given.strip())),
            block.rstrip("\n") + "\n" * bool(block.strip()),
        )
        if any(
            f"{a}/".startswith(f"{b}/") or f"{b}/".startswith(f"{a}/")
            for a, b in ((path.lower(), p.lower()) for p in found)
        ):
            raise invalid(f'"{path}" is in the file map twice, or as both a file and a folder.')
        if len(content.encode()) > LARGEST_FILE:
            raise invalid(f'"{path}" is over the limit of 1 MB.')
        wrapped = _WRAPPED.fullmatch(content)
        found[path] = wrapped[2] if wrapped and f"\n{wrapped[1]}" not in wrapped[2] else content
    return found


def has_files(text: str) -> bool:
    return bool(_HEADER.search(text))


def verdict(text: str) -> tuple[str, list[str]]:
    """PASS or FAIL, and the issues. A verdict that is quoted in code or in a file is not one."""
    rows = lines(_HEADER.split(text)[0])
    found = [
        (row, None if code else _VERDICT.fullmatch(row.strip()))
        for row, code in zip(rows, sections.fenced(rows), strict=True)
    ]
    if len(said := {(match[1] or match[2]).upper() for _, match in found if match}) != 1:
        raise invalid(
            f"The output has {'both verdicts' if said else 'no verdict'}. {FORMATS['evaluate']}"
        )
    rest = "".join(f"{(match[3] or '').strip(' :-–—')}\n" if match else row for row, match in found)
    issues = [one_line(sections.unbulleted(entry)) for entry in sections.entries(rest)]
    return ("PASS", []) if said == {"PASS"} else ("FAIL", issues or ["No issue was named."])


def findings(text: str) -> tuple[list[Fact], list[str]]:
    """The facts and gaps. If none is labelled, each list item is a fact with no stated source."""
    labelled = re.findall(r"^[-*+ ]*(FACT|GAP)\**:\** *(\S.*)$", text, re.MULTILINE | re.IGNORECASE)
    facts = []
    for line in (
        [rest for label, rest in labelled if label.upper() == "FACT"]
        if labelled
        else re.findall(r"^[-*+] +(\S.*)$", text, re.MULTILINE)
    ):
        claim, *parts = re.split(
            r"\s*\|\s*(source|confidence):\s*", line.strip(), flags=re.IGNORECASE
        )
        details = {key.lower(): value for key, value in zip(parts[::2], parts[1::2], strict=True)}
        facts.append(
            new_fact(claim, details.get("source", ""), details.get("confidence", "low").lower())
        )
    return facts, [rest.strip() for label, rest in labelled if label.upper() == "GAP"]


def refuse_filler(text: str, approved: Sequence[Fact]) -> None:
    known = " ".join(fact.claim for fact in approved).lower()
    if filler := [found for found in _FILLER.findall(text) if found.lower() not in known]:
        raise invalid(
            f'The output has placeholder filler ("{filler[0]}"). Use approved facts, or leave that part out.'
        )
