"""A language's words and lemmas from simplemma, with their frequencies from wordfreq.

simplemma gives each form one lemma, and often an unlikely one. Frequencies tell which to believe.
"""

from collections import defaultdict
from functools import cache, cached_property, lru_cache
from itertools import islice

import wordfreq
from simplemma import Lemmatizer
from simplemma.strategies import DefaultDictionaryFactory, DefaultStrategy
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from .grammar import grammar
from .letters import Letters

_SIMPLEMMA_CODES = {"sh": "hbs", "fil": "tl"}
_IN_USE = 100_000  # the most frequent forms
_RAREST_LEMMA = 0.01  # of its form's frequency: "Strasse" is no form of "Strass"


class Dictionary:
    """Words are given in lower case. Lemmas come back as listed, so a noun may have a capital."""

    def __init__(self, language: str) -> None:
        self.grammar, self.letters = grammar(language), Letters(language)
        self._code = _SIMPLEMMA_CODES.get(language, language)
        factory = DefaultDictionaryFactory()
        self._lemmas = factory.get_dictionary(self._code)
        self._guesser = Lemmatizer(
            lemmatization_strategy=DefaultStrategy(dictionary_factory=factory)
        )
        self.spellings = lru_cache(1 << 17)(self._spellings)
        counted = language in wordfreq.available_languages()
        self.frequencies = wordfreq.get_frequency_dict(language) if counted else {}

    def frequency(self, word: str) -> float:
        return self.frequencies.get(word.casefold(), 0)

    def knows(self, word: str) -> bool:
        lemma_of = self._lemmas.get  # simplemma's `in` is slow: it raises for each miss
        return bool(lemma_of(word) or lemma_of(word.capitalize()))

    def _spellings(self, word: str) -> list[str]:
        """Those that are listed, of the word and its correct variants: "fußball", "île"."""
        variants = [word, *self.letters.with_optional_marks(word)]
        if (key := self.letters.key(word)) not in variants and self.frequency(word):
            variants.append(key)
        return list(filter(self.knows, variants))

    def lemma(self, form: str, rarest: float = _RAREST_LEMMA) -> str | None:
        """The lemma that is listed for exactly this form and case, unless it is too rare."""
        lemma = self._lemmas.get(form)
        if lemma is None or self.frequency(lemma) >= rarest * self.frequency(form):
            return lemma
        return None

    def is_headword(self, form: str) -> bool:
        """A word in its own right, whatever else it is a form of: "пила" has "пилу"."""
        if self._lemmas.get(form) == form:
            return True
        return self.inflected_use(form) > _RAREST_LEMMA * self.frequency(form)

    def inflected_use(self, lemma: str) -> float:
        """The frequency of its other forms together."""
        return sum(map(self.frequency, self.forms.get(lemma, ())))

    @cached_property
    def forms(self) -> dict[str, list[str]]:
        """Each lemma's other forms that are in use."""
        forms, lemma_of = defaultdict(list), self._lemmas.get
        words = self.in_use if self.frequencies else self._lemmas
        capitals = map(str.capitalize, words) if self.grammar.capital_nouns else ()
        for form in (*words, *capitals):
            lemma = lemma_of(form)
            if lemma and lemma != form and lemma.casefold() != form.casefold():
                forms[lemma].append(form)
        return dict(forms)

    @cached_property
    def in_use(self) -> list[str]:
        """The most frequent strings first, with the "ß" and "ς" that wordfreq folds away."""
        words = []
        for word in islice(self.frequencies, _IN_USE):
            folded = "ss" in word or word.endswith("σ")
            listed = self.spellings(word) if folded else ()
            words += [each for each in listed if each.casefold() == word] or [word]
        return words

    def guess(self, word: str) -> str:
        """The lemma of an unlisted word, by simplemma's rules for endings."""
        return self._guesser.lemmatize(word, self._code).lower()


def has_dictionary(language: str) -> bool:
    return _SIMPLEMMA_CODES.get(language, language) in SUPPORTED_LANGUAGES


@cache
def dictionary(language: str) -> Dictionary:
    return Dictionary(language)
