"""What agents hand in: file maps, verdicts and facts.

What cannot be read is refused, never taken as a pass.
"""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from dossier_core.chains import fences
from dossier_core.chains.protected import protected_part
from dossier_core.model import sections
from dossier_core.model.errors import invalid
from dossier_core.model.ids import derived_id
from dossier_core.model.text import lines, name_key, one_line

LARGEST_FILE = 1 << 20
_FILE_MAP_FORMAT = (
    "Give every file whole, each after a line of its own that reads `--- FILE: relative/path ---`. "
    "Write nothing after the last file, and change no file yourself."
)
# What each type of step is told about the form of its answer.
FORMATS = {
    "investigate": (
        "One line for each finding: `FACT: claim | source: a URL, path or citation | confidence: "
        "high, medium or low`. One line for each thing still unknown: `GAP: what is missing`."
    ),
    "create": _FILE_MAP_FORMAT,
    "evaluate": (
        "Give a line of its own that reads `VERDICT: PASS` or `VERDICT: FAIL`. "
        "After FAIL, list the issues. Include no files."
    ),
    "doc": _FILE_MAP_FORMAT,
}
_HEADER = re.compile(r"^--- FILE: (.*?) ---[ \t]*$\n?", re.MULTILINE)
_VERDICT = re.compile(
    r"[*_# ]*VERDICT[*_]*: *[*_]*"
    r"(?:(?P<passed>PASS)[*_. ]*"
    r"|FAIL\b[*_]*(?! ?(?:/|or\b))(?P<issue>.*))",  # but not the "FAIL or PASS" of an instruction
    re.IGNORECASE,
)
_FINDING = re.compile(r"^[-*+ ]*(FACT|GAP)\**:\** *(\S.*)$", re.MULTILINE | re.IGNORECASE)
_FACT_DETAIL = re.compile(r"\s*\|\s*(source|confidence):\s*", re.IGNORECASE)
_LIST_ITEM = re.compile(r"^[-*+] +(\S.*)$", re.MULTILINE)
_DRIVE_LETTER = re.compile(r"[A-Za-z]:")
_FACT_ID_LENGTH = 13
_FILLER = re.compile(
    r"lorem ipsum|\bexample\.(?:com|org|net)\b|\b(?:john|jane) doe\b"
    r"|your (?:name|company|email) here|123 main st|\b555-01\d\d\b",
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
    long_id = derived_id("fact", name_key(claim).rstrip("."))
    return Fact(
        id=long_id[:_FACT_ID_LENGTH],
        claim=claim,
        source_type=source_type or _type_of_source(source),
        source=source,
        confidence=confidence,
    )


def _type_of_source(source: str) -> str:
    if "://" in source:
        return "url"
    if "art_" in source:
        return "artifact"
    if source:
        return "file"
    return "unstated"


def require_safe_path(path: str) -> None:
    parts = PurePosixPath(path).parts
    if not parts or path.endswith("/") or not path.isprintable() or "\\" in path:
        raise invalid(f'"{path}" is not a file\'s path.')
    if path.startswith(("/", "~")) or _DRIVE_LETTER.match(path) or ".." in parts:
        raise invalid(f'"{path}" leads outside the workspace. Use a relative path without "..".')
    protected = protected_part(path)
    if protected:
        raise invalid(
            f'"{path}" is protected: chains never write {protected}, '
            "or other credentials and settings of tools."
        )


check_path = require_safe_path  # the name that it was released under


def file_map(text: str) -> dict[str, str]:
    """The content of each file in an output, by its path."""
    preamble, *pieces = _HEADER.split(text)
    if not pieces:
        raise invalid(f"The output has no file map. {_FILE_MAP_FORMAT}")
    found: dict[str, str] = {}
    blocks = [(header.strip(), block) for header, block in _pairs(pieces)]
    contents = fences.contents(preamble, blocks)
    for (given_path, _block), content in zip(blocks, contents, strict=True):
        require_safe_path(given_path)
        path = str(PurePosixPath(given_path))
        if any(_overlap(path, earlier) for earlier in found):
            raise invalid(f'"{path}" is in the file map twice, or as both a file and a folder.')
        if len(content.encode()) > LARGEST_FILE:
            raise invalid(f'"{path}" is over the limit of 1 MB.')
        found[path] = content
    return found


def _pairs(pieces: Sequence[str]) -> list[tuple[str, str]]:
    """Of a text that was split at labels, each label with the text after it."""
    return list(zip(pieces[::2], pieces[1::2], strict=True))


def _overlap(path: str, other_path: str) -> bool:
    """Whether they are the same but for letter case, or one is a folder of the other."""
    one = f"{path.lower()}/"
    other = f"{other_path.lower()}/"
    return one.startswith(other) or other.startswith(one)


def has_files(text: str) -> bool:
    return bool(_HEADER.search(text))


def verdict(text: str) -> tuple[str, list[str]]:
    """PASS or FAIL, and the issues. A verdict that is quoted in code or in a file is not one."""
    before_files = _HEADER.split(text)[0]
    rows = lines(before_files)
    said = set()
    other_rows = []
    for row, is_code in zip(rows, sections.fenced(rows), strict=True):
        match = _VERDICT.fullmatch(row.strip())
        if is_code or not match:
            other_rows.append(row)
        elif match["passed"]:
            said.add("PASS")
        else:
            said.add("FAIL")
            other_rows.append(match["issue"].strip(" :-–—") + "\n")
    if not said:
        raise invalid(f"The output has no verdict. {FORMATS['evaluate']}")
    if len(said) > 1:
        raise invalid(f"The output has both verdicts. {FORMATS['evaluate']}")
    if "PASS" in said:
        return "PASS", []
    entries = sections.entries("".join(other_rows))
    issues = [one_line(sections.unbulleted(entry)) for entry in entries]
    return "FAIL", issues or ["No issue was named."]


def findings(text: str) -> tuple[list[Fact], list[str]]:
    """The facts and gaps. If none is labelled, each list item is a fact with no stated source."""
    labelled = _FINDING.findall(text)
    if not labelled:
        return [_fact_from(item) for item in _LIST_ITEM.findall(text)], []
    facts = []
    gaps = []
    for label, finding in labelled:
        if label.upper() == "FACT":
            facts.append(_fact_from(finding))
        else:
            gaps.append(finding.strip())
    return facts, gaps


def _fact_from(line: str) -> Fact:
    claim, *pieces = _FACT_DETAIL.split(line.strip())
    details = {key.lower(): value for key, value in _pairs(pieces)}
    return new_fact(
        claim,
        source=details.get("source", ""),
        confidence=details.get("confidence", "low").lower(),
    )


def filler_in(text: str, approved: Sequence[Fact]) -> list[str]:
    known = " ".join(fact.claim for fact in approved).lower()
    found = dict.fromkeys(_FILLER.findall(text))
    return [filler for filler in found if filler.lower() not in known]


def refuse_filler(text: str, approved: Sequence[Fact]) -> None:
    found = filler_in(text, approved)
    if found:
        raise invalid(
            f'The output has placeholder filler ("{found[0]}"). '
            "Use approved facts, or leave that part out."
        )
