"""BERT's uncased tokenizer: a text as the numbers of words and parts of words."""

import json
import re
import unicodedata
from functools import lru_cache

_IDEOGRAPHS = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_WORD = re.compile(rf"[^\W_{_IDEOGRAPHS}]+|\S")
_DROPPED = ("Mn", "Cf")  # accents and invisible characters
_LONGEST_WORD = 100
_MOST_PIECES = 128  # the length that the model was trained on
_MOST_CHARACTERS = 2000  # more than those pieces hold
_SHORTEST_ROOT = 4  # letters
_MOST_ENDINGS = 2


class WordPieces:
    def __init__(self, tokenizer_json: bytes) -> None:
        self._numbers: dict[str, int] = json.loads(tokenizer_json)["model"]["vocab"]
        self._split = lru_cache(maxsize=20_000)(self._longest_pieces_first)

    def encode(self, text: str) -> list[int]:
        pieces = ["[CLS]"]
        for word in _WORD.findall(_plain(text[:_MOST_CHARACTERS])):
            pieces += self._split(word)
        pieces[_MOST_PIECES - 1 :] = []
        pieces.append("[SEP]")
        return [self._numbers[piece] for piece in pieces]

    def knows(self, word: str) -> bool:
        """Whether it is English, or nearly: other words fall apart into scraps."""
        word = _plain(word)
        if not (word.isascii() and word.isalpha()):
            return False
        first, *endings = self._split(word)
        if not endings:
            return first == word
        return len(first) >= _SHORTEST_ROOT and len(endings) <= _MOST_ENDINGS

    def _longest_pieces_first(self, word: str) -> list[str]:
        if len(word) > _LONGEST_WORD:
            return ["[UNK]"]
        pieces = []
        prefix = ""
        while word:
            end = len(word)
            while end and prefix + word[:end] not in self._numbers:
                end -= 1
            if not end:
                return ["[UNK]"]
            pieces.append(prefix + word[:end])
            word = word[end:]
            prefix = "##"
        return pieces


def _plain(text: str) -> str:
    lowered = text.lower()
    if lowered.isascii():
        return lowered
    decomposed = unicodedata.normalize("NFD", lowered)
    return "".join(each for each in decomposed if unicodedata.category(each) not in _DROPPED)
