"""What the speller needs to know of a language, and the search for words near a misspelling."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...core.progress import track

_UNLISTED, _UNLISTED_LETTER = -6.1, -0.75
_UNLIKE = 99
_SHORTLIST = 12


class Standing(IntEnum):
    UNKNOWN = 0  # in no dictionary, though it may be seen on the web, as misspellings are
    NAME = 1
    OBSCURE = 2  # only in a very large dictionary: "rath" is more often a slip for "wrath"
    RARE = 3  # changed only if its meaning is out of place among the item's answers
    COMMON = 4  # never changed into another word


class Status(NamedTuple):
    standing: Standing
    chance: float  # log10 probability that an answer to any prompt is meant as this word
    attested: bool = False  # unknown to dictionaries, yet frequent on the web


class Usage(NamedTuple):
    """Of a string on the web, whatever dictionaries say of it."""

    chance: float  # log10 of its share of all words
    meant: str = ""  # the word that it may misspell
    misspelt: float = 0.0  # the probability that it does


class Vocabulary(ABC):
    @abstractmethod
    def status(self, word: str) -> Status: ...

    @abstractmethod
    def suggestions(self) -> dict[str, float]:
        """The words that may be suggested for a misspelling, with their Zipf frequencies."""

    def usage(self, word: str) -> Usage | None:
        return None

    def misspells(self, word: str) -> str:
        """The word for which the web may use this one by mistake: "diaster"."""
        return usage.meant if (usage := self.usage(word)) else ""

    def inflected_by_rule(self, word: str) -> str:
        """The right spelling of a word that was wrongly inflected, if it is one."""
        return ""

    def sound(self, word: str) -> str:
        return word

    def sound_gap(self, typed: str, meant: str) -> int:
        """By how many sounds the two differ, if what was typed is read aloud."""
        return _UNLIKE

    def chance_coined(self, word: str) -> float:
        """That an unknown word was made up from known ones, as a log10 probability."""
        return -np.inf

    def homophones(self, words: Iterable[str]) -> dict[str, list[str]]:
        return {}

    def root(self, word: str) -> str:
        """What the word shares with its inflections and other spellings."""
        return word

    def meaning(self, word: str) -> np.ndarray | None:
        """A unit vector, which points the way of those of related words."""
        return None

    def word_classes(self, word: str) -> list[str]:
        """The word's parts of speech, the likeliest first."""
        return []

    def misfit(self, word: str, gap: str) -> float:
        """The cost of a part of speech that the gap does not call for."""
        return 0.0

    def is_compound(self, phrase: str) -> bool:
        return False

    def opened(self, word: str) -> str:
        """The listed compound that the word is without its space or hyphen, if any."""
        return ""

    def splits(self, word: str) -> dict[str, float]:
        """The phrases that the word is without their space, each with its log10 probability."""
        return {}

    def near(self, words: Iterable[str]) -> dict[str, list[str]]:
        """For each word, the few most promising suggestions."""
        found: dict[str, dict[str, int]] = {word: {} for word in words}
        if not found:
            return {}
        for (initial, length), batch in track(_grouped(found).items(), "Checking spelling"):
            # Few words go wrong both in their first letter and elsewhere, except by ear.
            edits = 1 if length < 5 else 2 if length < 9 else 3
            lengths = range(length - min(edits, 2), length + min(edits, 2) + 1)
            choices = [word for n in lengths for word in self._groups.get((initial, n), ())]
            for word, other, distance in within(batch, choices, edits):
                found[word][other] = distance
            for word in batch:
                found[word] |= dict.fromkeys(self._other_starts(word), 1)
        homophones = self.homophones(found)
        return {
            word: self._shortlist(word, found[word], homophones.get(word, [])) for word in found
        }

    def _shortlist(self, word: str, near: dict[str, int], homophones: list[str]) -> list[str]:
        """A rough score picks the candidates that are worth the speller's exact one."""
        zipf = self.suggestions()
        rough = {other: zipf[other] / 2 - 2 * edits for other, edits in near.items()}
        for other in homophones:
            edits = OSA.distance(word, other)
            sounds = self.sound_gap(word, other)
            if edits <= max(2, (len(word) + 1) // 2) + 2 * (len(word) > 4 and not sounds):
                by_ear = zipf[other] / 2 - 1 - edits / 2 - sounds
                rough[other] = max(by_ear, rough.get(other, by_ear))
        best = nlargest(_SHORTLIST, sorted(rough), key=rough.__getitem__)
        return [other for other in best if rough[other] > rough[best[0]] - 2.5]

    def _other_starts(self, word: str) -> set[str]:
        """The suggestions that one slip at the first letter would turn into the word."""
        forms = {letter + rest for letter in self._initials for rest in (word, word[1:])}
        forms |= {word[1:], word[1::-1] + word[2:]}
        return self.suggestions().keys() & forms - {word}

    @cached_property
    def _groups(self) -> dict[tuple[str, int], list[str]]:
        return _grouped(self.suggestions())

    @cached_property
    def _initials(self) -> set[str]:
        return {initial for initial, _ in self._groups}


def unknown_chance(word: str) -> float:
    """Of a name or coinage that no list has. There are many, and more the longer they get."""
    return _UNLISTED + _UNLISTED_LETTER * len(word)


def within(words: list[str], choices: list[str], edits: int) -> Iterable[tuple[str, str, int]]:
    """Every word and choice that 1 to `edits` insertions, deletions, changes or swaps part."""
    distances = process.cdist(
        words, choices, scorer=OSA.distance, score_cutoff=edits, dtype=np.uint8
    ).ravel()
    places = np.flatnonzero((distances > 0) & (distances <= edits))
    for place, distance in zip(places.tolist(), distances[places].tolist(), strict=True):
        row, column = divmod(place, len(choices))
        yield words[row], choices[column], distance


def _grouped(words: Iterable[str]) -> dict[tuple[str, int], list[str]]:
    """By first letter and length."""
    groups = defaultdict(list)
    for word in words:
        groups[word[0], len(word)].append(word)
    return groups
