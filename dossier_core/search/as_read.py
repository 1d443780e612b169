"""A source's text as a person reads it, which is how it is searched. Lines keep their numbers."""

import json
import re

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_OPENS_AS_JSON = re.compile(r'[\s\[]*\{\s*"')  # pasted JSON and JSON Lines are stored as text
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
_NOT_FOR_A_LINE = re.compile("[\x00-\x1f\x85\u2028\u2029\ud800-\udfff]")
# A transcript's line that goes on with a sentence: `[00:12:04] Ann: … on Friday.`
_MARK_IN_A_SENTENCE = re.compile(r"\n\[\d+:\d\d:\d\d\] (?:[^:\n]{1,80}: )?… ")


def _unescaped(escapes: re.Match[str]) -> str:
    return _NOT_FOR_A_LINE.sub(" ", json.loads(f'"{escapes[0]}"'))


def as_read(file: str, text: str) -> str:
    if file.lower().endswith(_JSON_SUFFIXES) or _OPENS_AS_JSON.match(text):
        return _ESCAPES.sub(_unescaped, text)
    return _MARK_IN_A_SENTENCE.sub("\n… ", text)
