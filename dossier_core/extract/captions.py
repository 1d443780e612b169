"""A meeting's captions as a transcript: lines short enough to cite, each with time and speaker."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dossier_core.extract import Extracted, charsets, cues, unreadable
from dossier_core.extract.reflow import UNSPACED
from dossier_core.model import limits

_LIMIT = limits.Limit("A file of captions", 64 << 20, "64 MB", "artifact_too_large")
_ENOUGH = 160  # characters after which a line ends with its sentence
_TOO_LONG = 300  # and after which it ends anyway
_PAUSE = 5  # seconds of silence after which a line gets its own time
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)\]]?$")
_ANOTHER_VOICE = ("- ", "– ", ">>")


@dataclass
class _Turn:
    start: int
    end: int
    speaker: str
    text: str

    @property
    def is_mid_sentence(self) -> bool:
        return not _SENTENCE_END.search(self.text[-2:])

    def is_continued_by(self, line: cues.Line) -> bool:
        if line.text.startswith(_ANOTHER_VOICE):
            return False
        if line.speaker:
            return line.speaker == self.speaker
        return not self.speaker or self.is_mid_sentence

    def has_room_for(self, text: str, start: int) -> bool:
        if start - self.end >= _PAUSE:
            return False
        if self.is_mid_sentence:
            return len(self.text) + len(text) < _TOO_LONG
        return len(self.text) + len(text) < _ENOUGH

    def add(self, text: str, end: int) -> None:
        if not (UNSPACED.match(self.text[-1]) and UNSPACED.match(text)):
            self.text += " "
        self.text += text
        self.end = end

    def __str__(self) -> str:
        minutes, seconds = divmod(self.start, 60)
        hours, minutes = divmod(minutes, 60)
        time = f"[{hours:02}:{minutes:02}:{seconds:02}]"
        if self.speaker:
            return f"{time} {self.speaker}: {self.text}"
        return f"{time} {self.text}"


def _turns(all_cues: list[cues.Cue]) -> Iterator[_Turn]:
    turn: _Turn | None = None
    for cue in all_cues:
        for line in cue.lines:
            following = _Turn(start=cue.start, end=cue.end, speaker=line.speaker, text=line.text)
            if turn and turn.is_continued_by(line):
                if turn.has_room_for(line.text, cue.start):
                    turn.add(line.text, cue.end)
                    continue
                if turn.is_mid_sentence:
                    following.speaker = turn.speaker
                    following.text = f"… {line.text}"  # search reads on past such a line's mark
            if turn:
                yield turn
            turn = following
    if turn:
        yield turn


def read(path: Path) -> Extracted:
    _LIMIT.check(path.stat().st_size)
    decoded = charsets.decode(path.read_bytes(), declared=None)
    if "\0" in decoded.text:
        raise unreadable.damaged(path.name, "a file of captions")
    text = "".join(f"{turn}\n" for turn in _turns(cues.parse(decoded.text)))
    if not text:
        raise unreadable.refusal(
            f"{path.name} has no captions: no text under a line like "
            "00:00:01.000 --> 00:00:04.000. If it is plain text, rename it to .txt."
        )
    if decoded.is_doubtful:
        return Extracted(text, warnings=[charsets.doubt(path.name)])
    return Extracted(text)
