"""Which language some answers are in, where they may not be English."""

from collections.abc import Mapping
from math import log10
from typing import NamedTuple

import wordfreq

from .dictionary import dictionary, has_dictionary

_EVERYDAY = 3.5  # Zipf frequency
_FUNCTION_WORD = 10**-3.5
_LEAD = 1.0  # a word belongs to the language in which it is this much more frequent, in Zipf


class Guess(NamedTuple):
    language: str
    telling: list[str]  # its everyday words that English hardly uses, names aside
    english: list[str]  # those that English uses far more


def best_guess(weights: Mapping[str, float], foreign: list[str]) -> Guess:
    """`weights` has all the words, and `foreign` those that are no everyday English."""
    languages = sorted(wordfreq.available_languages("small").keys() - {"en"})
    language = max(languages, key=lambda code: _fit(weights, foreign, code))
    theirs, ours = _zipfs(weights, language), _zipfs(weights, "en")
    telling = [
        word
        for word in foreign
        if theirs[word] >= max(_EVERYDAY, ours[word] + _LEAD) and not _is_name(word, language)
    ]
    english = [word for word in weights if ours[word] >= max(_EVERYDAY, theirs[word] + _LEAD / 2)]
    return Guess(language, telling, english)


def _fit(weights: Mapping[str, float], words: list[str], language: str) -> float:
    """The short lists, as all languages' long ones would take seconds to load."""
    wanted = {word.casefold(): weights[word] for word in words}
    bands = enumerate(wordfreq.get_frequency_list(language, "small"))  # a band is 0.01 Zipf
    return sum(
        wanted[word] * (900 - band)
        for band, found in bands
        for word in sorted(wanted.keys() & found)
    )


def _zipfs(words: Mapping[str, float], language: str) -> dict[str, float]:
    frequencies = wordfreq.get_frequency_dict(language, "small")
    return {word: 9 + log10(frequencies.get(word.casefold(), 10**-6.5)) for word in words}


def _is_name(word: str, language: str) -> bool:
    """Names are listed with a capital, or do not inflect. German's have only a genitive."""
    if not has_dictionary(language):
        return False
    words = dictionary(language)
    lemma, capital = words.lemma(word), words.lemma(word.capitalize())
    if lemma and lemma.islower():
        return lemma not in words.forms and words.frequency(word) < _FUNCTION_WORD
    if capital is None or not words.grammar.capital_nouns:
        return True
    return all(form == f"{capital}s" for form in words.forms.get(capital, ()))
