"""The ways in which one word gets typed: with its accents, without them, or with stand-ins."""

import re
import unicodedata
from itertools import islice, product

_STROKED = {"ß": "ss", "œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"}
_LETTERS_APART = "йїў"  # every keyboard for their languages has them
_UMLAUTS = {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"}
_NORDIC = {"ø": "oe", "å": "aa", "æ": "ae"}
_STAND_INS = {"de": _UMLAUTS, "da": _NORDIC, "nb": _NORDIC}
# Marks that correct writing may leave out, and the words that they alone tell from another.
_OPTIONAL = {"de": {"ß": "ss"}, "fr": {"î": "i", "û": "u"}, "ru": {"ё": "е"}, "el": {"ς": "σ"}}
_TOLD_APART = "maße maßen buße bußen dû mûr mûre sûr sûre jeûne croît всё нёбо нём чём съём"
_MOST_SPELLINGS, _LONGEST_WORD = 32, 60


class Letters:
    def __init__(self, language: str) -> None:
        self._stand_ins = _STAND_INS.get(language, {})
        self._optional = {"œ": "oe"} | _OPTIONAL.get(language, {})
        self._spell_out = _Bare(str.maketrans(self._stand_ins))
        self._leave_out = str.maketrans(self._optional)
        self._told_apart = frozenset(_TOLD_APART.split())

    def key(self, text: str) -> str:
        """The same for the correct spellings of one word: Straße and Strasse, île and ile."""
        if text.isascii() or text in self._told_apart:
            return text
        return text.translate(self._leave_out).casefold()

    def typings(self, word: str) -> set[str]:
        """How it comes out on a keyboard that lacks its letters: Tür is "tur" or "tuer"."""
        return {word.translate(_BARE), word.translate(self._spell_out)}

    def with_optional_marks(self, word: str) -> list[str]:
        """Spellings that have the same key, most of which are no words."""
        return [each for each in _restored(word, self._optional) if each not in self._told_apart]

    def without_stand_ins(self, word: str) -> list[str]:
        return _restored(word, self._stand_ins)


def bare(text: str) -> str:
    """Without accents. The vowel signs and voicing marks of Asian scripts are none, and stay."""
    return text if text.isascii() else text.translate(_BARE)


class _Bare(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        base, *marks = unicodedata.normalize("NFD", letter)
        if marks and max(marks) <= "\u036f" and letter not in _LETTERS_APART:
            letter = base
        self[code] = _STROKED.get(letter, letter)
        return self[code]


_BARE = _Bare()


def _restored(word: str, plain: dict[str, str]) -> list[str]:
    """The word with one or more of its plain spellings put back as the letters they stand for."""
    letters = {typed: letter for letter, typed in plain.items() if typed in word}
    if not letters or len(word) > _LONGEST_WORD:
        return []
    pieces = re.split(f"({'|'.join(letters)})", word)
    options = [(piece, letters[piece]) if piece in letters else (piece,) for piece in pieces]
    return list(map("".join, islice(product(*options), 1, _MOST_SPELLINGS)))
