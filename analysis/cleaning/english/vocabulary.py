"""The shipped English lexicon, as the speller sees it."""

from collections.abc import Iterable
from functools import cache, lru_cache
from math import log10

import numpy as np
from rapidfuzz.distance import Levenshtein

from ....core.function_words import (
    CONJUNCTIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    SUBJECTS,
)
from ....core.lexicon import FORMS, compounds, english
from ..vocabulary import Standing, Status, Usage, Vocabulary
from .gaps import FITS, lemma_weights
from .unlisted import chance_coined, chance_of_letters
from .web import web

# Programs take these for missing values, but people type them as words.
_WORDS_TOO = {"na", "nan", "null", "none"}
# Dictionaries list nearly every pair of letters, but as answers most are a word cut short.
_SHORT_WORDS = {"ad", "ax", "cd", "dj", "ex", "go", "hi", "id", "ma", "oh", "ok", "ox", "pa", "pc"}
_SHORT_WORDS |= {"pi", "tv", "uk"}
_NEVER_LAST = CONJUNCTIONS | DETERMINERS | SUBJECTS  # so "theif" is not "the if"
# Many misspellings fall into two words by chance: "great fully", "must ash".
_PHRASE, _CHANCE_PAIR = 1.5, 3.0


class EnglishVocabulary(Vocabulary):
    def __init__(self) -> None:
        self._lexicon = english()

    def status(self, word: str) -> Status:
        return _status(word)

    def suggestions(self) -> dict[str, float]:
        return self._lexicon.suggestions

    def usage(self, word: str) -> Usage | None:
        return _usage(word)

    def inflected_by_rule(self, word: str) -> str:
        """So that "babys" is "babies", however many gave "baby"."""
        stem = word.removesuffix("s")
        if stem == word or stem.endswith("s") or _status(stem).standing < Standing.COMMON:
            return ""
        forms = (stem + "es", stem[:-1] + "ies", stem.removesuffix("e")[:-1] + "ves")
        readings = self._lexicon.readings
        listed = (form for form in forms if _status(form).standing >= Standing.RARE)
        return next((form for form in listed if any(r.lemma == stem for r in readings(form))), "")

    def sound(self, word: str) -> str:
        return _sound(word)

    def sound_gap(self, typed: str, meant: str) -> int:
        heard, distance = _sound(typed), Levenshtein.distance
        return min(distance(heard, _sound(meant)), distance(heard, self._lexicon.spoken(meant)))

    def chance_coined(self, word: str) -> float:
        return chance_coined(word)

    def homophones(self, words: Iterable[str]) -> dict[str, list[str]]:
        return self._lexicon.sounding_like(words)

    def root(self, word: str) -> str:
        return _root(word)

    def meaning(self, word: str) -> np.ndarray | None:
        return _meaning(word)

    def word_classes(self, word: str) -> list[str]:
        return [FORMS[reading.form] for reading in self._lexicon.readings(word)]

    def misfit(self, word: str, gap: str) -> float:
        return _misfit(word, gap)

    def is_compound(self, phrase: str) -> bool:
        return is_compound(phrase)

    def opened(self, word: str) -> str:
        for first, second in self._halves(word):
            if is_compound(f"{first} {second}"):
                bound = len(first) == 1 or first in PREPOSITIONS  # "t-shirt", "in-laws"
                return f"{first}-{second}" if bound else f"{first} {second}"
        return ""

    def splits(self, word: str) -> dict[str, float]:
        found = {}
        for first, second in self._halves(word):
            if _stands_alone(first) and _stands_alone(second) and second not in _NEVER_LAST:
                opener = first in DETERMINERS or first in ("to", "no")
                chance = _status(first).chance + _status(second).chance
                found[f"{first} {second}"] = chance - (_PHRASE if opener else _CHANCE_PAIR)
        return found

    def _halves(self, word: str) -> list[tuple[str, str]]:
        lexicon = self._lexicon
        places = (n for n in range(1, len(word) - 1) if word[n:] in lexicon and word[:n] in lexicon)
        return [(word[:place], word[place:]) for place in places]


@cache
def vocabulary() -> EnglishVocabulary:
    return EnglishVocabulary()


def is_compound(phrase: str) -> bool:
    """Whether WordNet lists the phrase, or its singular, as one noun."""
    *before, last = phrase.replace("-", " ").split()
    forms = (last, *(reading.lemma for reading in english().readings(last)))
    return any(" ".join([*before, form]) in compounds("noun") for form in forms)


def _is_inflected(word: str) -> bool:
    lemmas = [reading.lemma for reading in english().readings(word)[:1]]
    return any(lemma != word and not english().unlisted(lemma) for lemma in lemmas)


def _stands_alone(part: str) -> bool:
    return part in FUNCTION_WORDS or (len(part) > 2 and _status(part).standing >= Standing.RARE)


@lru_cache(1 << 17)
def _status(word: str) -> Status:
    """Frequencies are from the web, where they count names and misspellings too: hence the cuts."""
    entry = english().entry(word.removesuffix("'s")) if word != "'s" else None
    if english().unlisted(word) and _is_inflected(word):
        return Status(Standing.OBSCURE, _status(english().readings(word)[0].lemma).chance - 1.5)
    if entry is None:
        return Status(Standing.UNKNOWN, chance_of_letters(word))
    chance = max(entry.zipf, 1) - 9 - 1.5 * (word not in english())
    if word in _WORDS_TOO or word in FUNCTION_WORDS:
        return Status(Standing.COMMON, chance)
    if len(word) < 3 and word not in _SHORT_WORDS:
        return Status(Standing.NAME, chance - 2)
    if entry.size <= 20 or (entry.size <= 35 and entry.zipf >= 3):
        return Status(Standing.COMMON, chance)
    if entry.size <= 60 and entry.zipf >= 3.3 and not entry.name:
        return Status(Standing.COMMON, chance)
    if entry.zipf >= 4:
        return Status(Standing.COMMON, chance - 0.5)
    if entry.size <= 60:
        return Status(Standing.RARE, chance - 0.3 * (entry.size > 35))
    if entry.name:
        return Status(Standing.NAME, chance - 1 - 0.5 * (len(word) < 5))
    if entry.size <= 70:
        return Status(Standing.OBSCURE, chance - 1)
    return Status(Standing.UNKNOWN, max(chance - 1, chance_of_letters(word)), attested=True)


@lru_cache(1 << 17)
def _sound(word: str) -> str:
    return english().sound(word)


@lru_cache(1 << 17)
def _root(word: str) -> str:
    weights = lemma_weights(word, "open")
    root = max(weights, key=weights.__getitem__)
    return english().spellings.get(root, [root])[0]


@lru_cache(1 << 17)
def _meaning(word: str) -> np.ndarray | None:
    lemmas = (*(reading.lemma for reading in english().readings(word)), word)
    return next((vector for lemma in lemmas if (vector := web().meaning(lemma)) is not None), None)


@lru_cache(1 << 17)
def _usage(word: str) -> Usage | None:
    return web().usage(word.removesuffix("'s"))


@lru_cache(1 << 17)
def _misfit(word: str, gap: str) -> float:
    fits = FITS[gap]
    readings = english().readings(word)
    # Shares are rough, so a rare reading is given more than its due.
    fit = max((reading.share**0.5 * fits[reading.form] for reading in readings), default=0.5)
    return min(2.0, -log10(fit))
