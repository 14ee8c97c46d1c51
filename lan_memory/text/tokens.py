"""Turns text in any script into the terms that the search index stores."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache, partial

from lan_memory.text.lexicon import BASE_FORMS, FUNCTION_CHARACTERS, STOP_WORDS

try:
    from Stemmer import Stemmer

    # A stemmer is not thread-safe, and without a cache of its own it is cheap to make.
    _stemmer = partial(Stemmer, maxCacheSize=0)
except ImportError:  # A Python for which PyStemmer has no wheel.
    import snowballstemmer

    _stemmer = snowballstemmer.stemmer

TOKENS_VERSION = 1
"""Raise it whenever `index_terms` changes its output: stored indexes then rebuild."""

_HAN = "\u3005\u3400-\u9fff\U00020000-\U000323af"
_KANA = "\u3041-\u3096\u30a1-\u30fa\u30fc"
_HANGUL = "\uac00-\ud7a3"
_SOUTHEAST_ASIAN = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"
_UNSPACED = _HAN + _KANA + _HANGUL + _SOUTHEAST_ASIAN
# Indic vowel signs are marks, which `\w` leaves out.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])"
_PIECE = re.compile(rf"([{_UNSPACED}]+)|((?:{_LETTER}|\b['.-]\b|_)+(?:\+\+|#(?!\w))?)")
_WORD_PART = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\d_.'A-Z-]+|[A-Z]|\d+")
_CLITIC = re.compile(r"(?:^\w+n't|'(?:s|m|d|re|ve|ll))$", re.IGNORECASE)
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)$")
_UNACCENTED = dict(zip("øØłŁđĐıёЁ’妳著", "oOlLdDiеЕ'你着", strict=True))


@cache
def _simplifier() -> Callable[[str], str]:
    import opencc

    return opencc.OpenCC("t2s").convert


class _Folding(dict[int, str]):
    """A `str.translate` table, filled as characters are met.

    Folding each character alone means that a word folds the same in any sentence.
    """

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if char in _UNACCENTED:
            char = _UNACCENTED[char]
        elif code < 0x400 or 0x1E00 <= code < 0x2000:  # Latin and Greek
            parts = unicodedata.normalize("NFD", char)
            char = "".join(part for part in parts if not unicodedata.combining(part))
        elif 0x3400 <= code <= 0x9FFF or 0x20000 <= code <= 0x323AF:
            char = _simplifier()(char)
        self[code] = char
        return char


_FOLDING = _Folding()


def _fold(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_FOLDING)


def normalize(text: str) -> str:
    """Fold width, case, accents and traditional Chinese, so that equal words compare equal."""
    return _fold(text).casefold()


def is_unspaced(term: str) -> bool:
    """Whether the term starts in a script that is indexed by characters and their pairs."""
    piece = _PIECE.match(term)
    return bool(piece and piece[1])


def pieces(text: str) -> list[tuple[str, str]]:
    """The text in order, as pairs of (run of unspaced script, word), of which one is empty."""
    return _PIECE.findall(_fold(text))


def index_terms(text: str) -> list[str]:
    """The text's search terms, in order and with repeats. None holds ASCII punctuation."""
    terms: list[str] = []
    for run, word in pieces(text):
        terms += run_terms(run) if run else word_terms(word)
    return terms


def run_terms(run: str) -> list[str]:
    """Characters and their pairs, which find Chinese words as well as a segmenter does."""
    terms = []
    for position, char in enumerate(run):
        # A lone kana or Thai letter is a sound, and says nothing about the topic.
        if char >= "\u3400" and char not in FUNCTION_CHARACTERS:
            terms.append(char)
        if position + 1 < len(run):
            terms.append(run[position : position + 2])
    return terms


@lru_cache(maxsize=20_000)
def word_terms(word: str) -> tuple[str, ...]:
    """A word's stem. An identifier such as `getUser` or `get_user` also gives its parts."""
    word = _ORDINAL.sub("", _CLITIC.sub("", word)).replace("++", "pp").replace("#", "sharp")
    parts = _WORD_PART.findall(word)
    if len(parts) > 1:
        parts.insert(0, "".join(parts))
    return tuple(_stem(part.casefold()) for part in parts if not _is_stop_word(part))


def _is_stop_word(word: str) -> bool:
    is_acronym = len(word) > 1 and word.isupper()  # IT, US, WHO
    return word.casefold() in STOP_WORDS and not is_acronym


def _stem(word: str) -> str:
    stemmer = _stemmer("russian" if "а" <= word[0] <= "я" else "english")
    return str(stemmer.stemWord(BASE_FORMS.get(word, word)))


def english_stems(words: list[str]) -> list[str]:
    """`word_terms` for a list of plain lower-case words, at a fraction of its cost."""
    return list(_stemmer("english").stemWords([BASE_FORMS.get(w, w) for w in words]))
