"""The cues of a WebVTT or SubRip file: what was said, when and by whom."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from dossier_core.model.text import one_line

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:]\d+)?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-+>\s*{_TIME}")
_NOT_SPOKEN = re.compile(r"NOTE(?:\s|$)|(?:STYLE|REGION)\s*$|WEBVTT")
_WEBEX_IDENTIFIER = re.compile(r'\d+ "(.+)" \(\d+\)')
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
# Only the formats' own tags, because "a < b > c" and "List<String>" are also said.
_TAG = re.compile(
    r"</?(?:[bciuv]|em|strong|font|span|lang|ruby)(?:[.\s][^<>]*)?>"
    r"|<rt>[^<>]*(?:</rt>)?|<\d+:[\d:.]+>|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,10};")
_LABEL = re.compile(r"(?:>> ?|- ?)?([^:：!?]{1,80})(?::(?: |$)|：)")
_PARTICLES = frozenset({"al", "bin", "da", "de", "del", "der", "di", "la", "le", "van", "von"})


class Line(NamedTuple):
    speaker: str
    text: str


class Cue(NamedTuple):
    start: int  # seconds
    end: int
    lines: list[Line]


def parse(text: str) -> list[Cue]:
    return _with_labels_read(_without_rolling(list(_cues(text))))


def _cues(text: str) -> Iterator[Cue]:
    rows = [row.strip(" \t\ufeff") for row in text.split("\n")]
    is_vtt = text.lstrip().startswith("WEBVTT")
    timings = {index: _TIMING.match(row) for index, row in enumerate(rows)}
    starts = [index for index, timing in timings.items() if timing]
    for start, following in pairwise([*starts, len(rows)]):
        timing = timings[start]
        assert timing
        payload = rows[start + 1 : following]
        if following < len(rows):
            payload = _without_identifier(payload, is_vtt=is_vtt)
        if is_vtt:
            payload = _without_notes(payload)
        speaker = ""
        identifier = _WEBEX_IDENTIFIER.fullmatch(rows[start - 1])
        if identifier:
            speaker = identifier[1]
        yield Cue(
            start=_seconds(*timing.group(1, 2, 3)),
            end=_seconds(*timing.group(4, 5, 6)),
            lines=list(_lines(payload, speaker)),
        )


def _seconds(hours: str | None, minutes: str, seconds: str) -> int:
    return int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)


def _without_identifier(rows: list[str], *, is_vtt: bool) -> list[str]:
    """The rows between two timings may end with the second cue's number or name."""
    filled = [index for index, row in enumerate(rows) if row]
    if not filled:
        return rows
    last = filled[-1]
    follows_a_gap = last > 0 and not rows[last - 1]
    touches_the_timing = last == len(rows) - 1
    if is_vtt:
        is_identifier = follows_a_gap and touches_the_timing
    else:
        is_identifier = rows[last].isdigit() and (follows_a_gap or touches_the_timing)
    if is_identifier:
        return rows[:last]
    return rows


def _without_notes(rows: list[str]) -> list[str]:
    kept = []
    in_note = False
    for previous, row in pairwise(["timing", *rows]):
        if not previous:
            in_note = bool(_NOT_SPOKEN.match(row))
        if not in_note:
            kept.append(row)
    return kept


def _lines(rows: list[str], speaker: str) -> Iterator[Line]:
    marked_up = _LINE_BREAK.sub("\n", "\n".join(rows))
    pieces = _VOICE.split(marked_up)
    for voice, said in zip([speaker, *pieces[1::2]], pieces[::2], strict=True):
        for row in said.split("\n"):
            text = _plain(row)
            if text:
                yield Line(speaker=_plain(voice), text=text)


def _plain(row: str) -> str:
    return one_line(_ENTITY.sub(lambda entity: html.unescape(entity[0]), _TAG.sub("", row)))


def _new_lines(previous: list[Line], lines: list[Line]) -> list[Line]:
    """Without those that were on the screen already. The last of them may have grown."""
    for shared in range(min(len(previous), len(lines)), 0, -1):
        *above, old = previous[-shared:]
        new = lines[shared - 1]
        if above != lines[: shared - 1] or old.speaker != new.speaker:
            continue
        if old.text == new.text:
            return lines[shared:]
        if new.text.startswith(f"{old.text} "):
            added = new._replace(text=new.text[len(old.text) + 1 :])
            return [added, *lines[shared:]]
    return lines


def _without_rolling(cues: list[Cue]) -> list[Cue]:
    """Automatic captions show a line again in the next cue.

    People repeat themselves too, so it takes a file that does so throughout.
    """
    cues = [cue for cue in cues if cue.lines]
    trimmed = cues[:1]
    rolls = 0
    for previous, cue in pairwise(cues):
        lines = _new_lines(previous.lines, cue.lines)
        if lines != cue.lines and cue.lines != previous.lines:
            rolls += 1
        trimmed.append(cue._replace(lines=lines))
    if 2 * rolls < len(cues) - 1:
        return cues
    return trimmed


def _looks_like_a_name(label: str) -> bool:
    words = label.partition("(")[0].split()
    if not 0 < len(words) <= 5 or not label[0].isalpha():
        return False
    return all(not word[0].islower() or word in _PARTICLES for word in words)


def _speakers(cues: list[Cue]) -> set[str]:
    """The labels that are names, as in Zoom's `Name: text`, and not a sentence's first words."""
    lines = [line for cue in cues for line in cue.lines]
    if any(line.speaker for line in lines):
        return set()
    matches = [_LABEL.match(line.text) for line in lines]
    labels = Counter(match[1] for match in matches if match)
    is_labelled_throughout = 2 * labels.total() > len(cues)
    speakers = set()
    for label, uses in labels.items():
        could_be_a_handle = uses > 1 or len(label.split()) <= 2
        if _looks_like_a_name(label) or (is_labelled_throughout and could_be_a_handle):
            speakers.add(label)
    return speakers


def _with_labels_read(cues: list[Cue]) -> list[Cue]:
    speakers = _speakers(cues)
    return [cue._replace(lines=list(_labelled(cue.lines, speakers))) for cue in cues]


def _labelled(lines: list[Line], speakers: set[str]) -> Iterator[Line]:
    speaker = ""
    for position, line in enumerate(lines, start=1):
        text = line.text
        label = _LABEL.match(text)
        if label and label[1] in speakers:
            said = text[label.end() :].strip()
            if said or position < len(lines):
                speaker = label[1].strip()
                text = said
        elif text.startswith(("- ", ">>")):
            speaker = ""
        if text:
            yield Line(speaker=line.speaker or speaker, text=text)
