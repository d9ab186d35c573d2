"""How likely it is that a string which no dictionary has was meant as typed."""

from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np

from ....core.lexicon import english

# Of a name or loan that no list has: "floofy" could be one, "htikn" could not.
_UNLISTED, _LETTERS_WEIGHT = -4.7, 0.75
_INITIALS = -8.5
_PLACES = np.zeros(256, np.intp)  # a to z are 1 to 26, and anything else ends a word
_PLACES[ord("a") : ord("z") + 1] = range(1, 27)

# Each affix with the form that its stem must have.
_SUFFIXES = {"er": "base", "ers": "base", "ing": "base", "ed": "base", "able": "base"}
_SUFFIXES |= {"y": "singular", "less": "singular", "ish": "singular", "ness": "adjective"}
_PREFIXES = (("un", "past"), ("un", "adjective"), ("re", "base"), ("re", "past"), ("re", "ing"))
_DERIVED = 4.2  # how much rarer than its stem such a word is
_COMPOUNDED = 1.0


def chance_of_letters(word: str) -> float:
    """By how English each letter looks after the two before it, as a log10 probability."""
    if len(word) <= 4 and set(word).isdisjoint("aeiouy"):
        return _INITIALS
    return _UNLISTED + _LETTERS_WEIGHT * float(_letter_chances()[_trigrams(word)].sum())


def chance_coined(word: str) -> float:
    """As a word that English makes freely: "bronzer", "unironed", "lunchbag"."""
    chances = [_chance(stem, form) - _DERIVED for stem, form in _stems(word)]
    for place in range(3, len(word) - 2):
        if word[place:] in english():
            head = max(_chance(word[place:], form) for form in ("singular", "plural"))
            first = max(_chance(word[:place], form) for form in ("singular", "adjective"))
            chances.append(first + head - _COMPOUNDED)
    return max(chances, default=-np.inf)


def _stems(word: str) -> Iterator[tuple[str, str]]:
    """Only those that the rules of spelling would turn into this word: none for "sillyness"."""
    for prefix, form in _PREFIXES:
        if word.startswith(prefix):
            yield word.removeprefix(prefix), form
    for suffix, form in _SUFFIXES.items():
        stem = word.removesuffix(suffix)
        if stem == word or len(stem) < 3:
            continue
        drops_e = stem[-1] == "e" and suffix[0] in "aei"
        if stem[-1] not in "aiuy" and not drops_e:
            yield stem, form
        if suffix[0] in "aeiy":
            yield stem + "e", form
            if stem[-1] == stem[-2]:
                yield stem[:-1], form


@lru_cache(1 << 15)
def _chance(word: str, form: str) -> float:
    """That a word of running text is this one, in this form."""
    entry = english().entry(word)
    if entry is None or entry.size > 35:
        return -np.inf
    share = sum(reading.share for reading in english().readings(word) if reading.form == form)
    return min(entry.zipf, 5) - 9 + np.log10(share) / 2 if share else -np.inf


def _trigrams(text: str) -> np.ndarray:
    letters = _PLACES[np.frombuffer(f"  {text} ".encode(), np.uint8)]
    return (letters[:-2] * 27 + letters[1:-1]) * 27 + letters[2:]


@cache
def _letter_chances() -> np.ndarray:
    trigrams = _trigrams("  ".join(english().suggestions))
    counts = np.bincount(trigrams, minlength=27**3).reshape(-1, 27) + 0.1
    counts[::27, 0] = 0.1  # The second space between two words is no letter of either.
    return np.log10(counts / counts.sum(axis=1, keepdims=True)).ravel()
