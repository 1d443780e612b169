"""Stemming: by a word's script, and for the Latin script by the `language` setting."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from dossier_core.model.text import fold

ENGLISH = "english"
_LATIN_BY_CODE = {
    "da": "danish",
    "nl": "dutch",
    "en": ENGLISH,
    "fi": "finnish",
    "fr": "french",
    "de": "german",
    "hu": "hungarian",
    "it": "italian",
    "no": "norwegian",
    "nb": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "es": "spanish",
    "sv": "swedish",
    "tr": "turkish",
}
_OTHERS_BY_CODE = {"ar": "arabic", "el": "greek", "ru": "russian", "ta": "tamil"}
LATIN = tuple(dict.fromkeys(_LATIN_BY_CODE.values()))
_SCRIPT = re.compile(
    "(?P<greek>[\u0370-\u03ff])|(?P<russian>[\u0400-\u052f])"
    "|(?P<arabic>[\u0620-\u06ff])|(?P<tamil>[\u0b80-\u0bff])"
)
_WITHOUT_STOP_WORDS = ("arabic", "greek", "romanian", "tamil", "turkish")  # in tantivy
_HEBREW_POINTS = re.compile("[\u0591-\u05c7]")

# Words are folded before they are stemmed, so that accents need not be typed. The stemmers know
# these endings only with their accents.
_ACCENTED_ENDINGS = {
    "french": "ité ités ée ées és ière ières èrent",
    "hungarian": "ból ből ról ről tól től nál nél höz ért ként ök ük ünk ák ék át ét ája éje",
    "italian": "ità erà erò irà irò ò",
    "portuguese": "ação ações ução uções ência ências ância ável ível ão",
    "romanian": "ează ească ităţi aţi eţi iţi aţie aţia aţii aţiile aţiei",
    "russian": "ый ий ой ей ай яй уй айте яйте ейте уйте ийся",
    "spanish": "ación ución ía ías ían íamos ió ará arán erá erán irá irán ería aría logía logías",
}
_TURKISH_HARMONIES = (str.maketrans("i", "ı"), str.maketrans("ou", "öü"))


def named(setting: str) -> str | None:
    """The language of Latin words under a setting such as `German`, `de` or `pt_BR`."""
    name = re.split("[-_]", setting.strip().lower())[0]
    if name in LATIN:
        return name
    if name in _OTHERS_BY_CODE or name in _OTHERS_BY_CODE.values():
        return ENGLISH
    return _LATIN_BY_CODE.get(name)


def _language_of(word: str, latin: str) -> str:
    script = _SCRIPT.match(word)
    if script and script.lastgroup:
        return script.lastgroup
    return latin


@cache
def _stemmer(language: str) -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer(language)).build()


@lru_cache(maxsize=100_000)
def stem(word: str, latin: str = ENGLISH) -> str:
    """Of a folded word."""
    language = _language_of(word, latin)
    stems = []
    for spelling in _spellings(_HEBREW_POINTS.sub("", word), language):
        stems += _stemmer(language).analyze(spelling)
    shortest = min(stems, key=len, default="")
    return fold(shortest) or word


def _spellings(word: str, language: str) -> Iterator[str]:
    """What a folded word may have been."""
    if language == "portuguese":
        word = re.sub("oes$", "ao", word)  # the stemmer keeps "versão" and "versões" apart
    yield word
    if language == "turkish":
        yield from (word.translate(harmony) for harmony in _TURKISH_HARMONIES)
    for folded, accented in _endings(language):
        if word.endswith(folded):
            yield word.removesuffix(folded) + accented


@cache
def _endings(language: str) -> list[tuple[str, str]]:
    return [(fold(ending), ending) for ending in _ACCENTED_ENDINGS.get(language, "").split()]


@cache
def _stop_word_filter(language: str) -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.stopword(language)).build()


def is_foreign_stop_word(typed: str, latin: str) -> bool:
    """Whether a word, with its accents, is a stop word of a language other than English."""
    language = _language_of(typed, latin)
    if language == ENGLISH or language in _WITHOUT_STOP_WORDS:
        return False
    return not _stop_word_filter(language).analyze(typed.lower())
