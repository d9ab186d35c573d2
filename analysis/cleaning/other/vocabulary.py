"""A language other than English, as the speller sees it."""

from functools import cache, cached_property, lru_cache
from math import log10

from ..english.vocabulary import vocabulary as english
from ..vocabulary import Standing, Status, Vocabulary, unknown_chance
from .dictionary import Dictionary, dictionary
from .readings import Reader

_SUGGESTIONS = 50_000
COMMON = 10**-5.5  # a word this frequent is one, whether or not the dictionary has it


class Uncovered(Vocabulary):
    """Without a dictionary no word can be called misspelt."""

    def status(self, word: str) -> Status:
        return Status(Standing.COMMON, -6)

    def suggestions(self) -> dict[str, float]:
        return {}


class Foreign(Uncovered):
    def __init__(self, dictionary: Dictionary) -> None:
        self.dictionary, self.reader = dictionary, Reader(dictionary)
        self._status = lru_cache(1 << 17)(self._look_up)

    def status(self, word: str) -> Status:
        return self._status(word) if self.dictionary.frequencies else super().status(word)

    def _look_up(self, word: str) -> Status:
        frequency = self.dictionary.frequency(word)
        if frequency >= COMMON or not word.isalpha() or self.dictionary.spellings(word):
            return Status(Standing.COMMON, log10(max(frequency, 1e-8)))
        # Loans and learned words are often missing from the dictionary: "dengue", "lactase".
        international = frequency > 0 and english().status(word).standing >= Standing.RARE
        if international or self.reader.head(word):
            return Status(Standing.OBSCURE, -9)
        seen = log10(frequency) - 1.5 if frequency else -99
        return Status(Standing.UNKNOWN, max(seen, unknown_chance(word)), attested=frequency > 0)

    def suggestions(self) -> dict[str, float]:
        return self._suggestions

    @cached_property
    def _suggestions(self) -> dict[str, float]:
        words = self.dictionary
        return {
            word: 9 + log10(words.frequency(word))
            for word in words.in_use[:_SUGGESTIONS]
            if word.isalpha() and words.knows(word)
        }

    def root(self, word: str) -> str:
        return self.reader.readings(word).usual


@cache
def vocabulary(language: str) -> Foreign:
    return Foreign(dictionary(language))
