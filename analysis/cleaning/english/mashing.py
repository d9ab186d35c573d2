"""Telling idle typing from words, abbreviations and slips."""

import re

from ....core.lexicon import english

_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_HOME, _LEFT_HAND = frozenset(_ROWS[1]), frozenset("asdfg")
_VOWELS = frozenset("aeiouy")
_SWEEPS = " ".join(f"{row} {row[::-1]}" for row in _ROWS)
# "Zzzz" is sleep.
_PLAINLY = re.compile(r"asdf\w*|sdfg\w*|qwerty\w+|qwer|zxcv\w*|hjkl|([^\Wz\d])\1{3,}|xx+")
_REPEATED = re.compile(r"(.{2,4}?)\1+(.{0,3})")
_LONGEST = 60


def is_mashed(text: str) -> bool:
    return bool(_PLAINLY.fullmatch(text)) or all(map(_mashed, text.split(" ")))


def _mashed(word: str) -> bool:
    """The lexicon has the abbreviations that are seen on the web, so those are safe."""
    if not (2 < len(word) < _LONGEST and word.isascii() and word.isalpha()) or word in english():
        return False
    keys, vowels = set(word), sum(map(word.count, _VOWELS))
    # Three or four keys with a vowel may be a slip: "tre", "trew".
    if word in _SWEEPS and (len(word) > 4 or not vowels):
        return True
    repeated = _REPEATED.fullmatch(word)
    if repeated and len(keys) > 1 and repeated[1].startswith(repeated[2]):
        # Not "hahaha" or "tsktsk".
        return (repeated[1] in _SWEEPS and len(keys) > 2) or (not vowels and keys <= _HOME - {"s"})
    if len(word) < 5 or len(keys) < 3 or 5 * vowels >= len(word):
        return False
    # No word has so few vowels and stays under the left hand, or near the home row with a "j".
    away = sum(letter not in _HOME for letter in word)
    resting = sum(map(word.count, "dfjk"))
    return keys <= _LEFT_HAND or ("j" in keys and resting > 2 and 5 * away < len(word))
