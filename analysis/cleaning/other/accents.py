"""Putting back the accents that a keyboard or haste left out: arbol, Kaese, zolw."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from rapidfuzz.distance import OSA

from ..answers import Answer, Item
from ..evidence import count_words, with_words, words_of
from .letters import bare
from .vocabulary import COMMON, Foreign

_RAREST_LEMMA = 0.1  # of a form's frequency; below it most uses are the accented word's
_SHADOW = 6  # times as frequent as a listed word, for that to be the accented one mistyped
_FAVOURITES, _MOST_RIVALS = 100, 10  # of an item's words, which keeps work linear
_FAR_MORE = 3  # times as many answers


class Verdict(NamedTuple):
    counted: str
    rival: str
    doubt: float


class Accents:
    def __init__(self, vocabulary: Foreign) -> None:
        self._vocabulary, self._dictionary = vocabulary, vocabulary.dictionary
        self._letters = self._dictionary.letters
        self._listed_for = lru_cache(1 << 17)(self._look_up)
        self._typings = lru_cache(1 << 17)(self._letters.typings)

    def restore(self, items: Sequence[Item]) -> None:
        for item in items:
            tally = Counter(dict(Counter(count_words(item)).most_common()))  # the commonest first
            accented = defaultdict(list)
            for word in tally:
                for typing in () if word.isascii() else self._typings(word):
                    accented[typing].append(word)
            verdicts = {
                word: verdict
                for word in tally.keys() - item.written
                if (verdict := self._judge(word, accented.get(bare(word), []), tally))
            }
            for answer in item.answers if verdicts else ():
                if answer.text in verdicts or not answer.text.isalpha():
                    _apply(answer, verdicts)

    def _judge(self, word: str, given: list[str], tally: Counter[str]) -> Verdict | None:
        """`given` are the item's words that differ from this one by no more than accents."""
        listed = self._listed_for(word)
        if not listed and given in ([], [word]):
            return None
        key, frequency = self._letters.key, self._dictionary.frequency
        rivals = listed + [
            other
            for other in given[:_MOST_RIVALS]
            if key(other) != key(word) and (self._is_word(other) or self._is_fuller(other, word))
        ]
        if not rivals:
            return None
        rival = max(sorted(rivals), key=lambda other: (tally[other], frequency(other)))
        if self._is_word(word):
            return self._judge_word(word, rival, tally)
        if not (tally[rival] or frequency(word)) and _beside_favourite(word, tally):
            return None  # the speller decides: "städe" among "städte"
        others = [each for each in listed if each != rival and not tally[rival]]
        if others and frequency(others[0]) * _SHADOW > frequency(rival):
            return Verdict(rival, others[0], 0.3)  # "revele" is "révèle" or "révélé"
        return Verdict(rival, word, 0.05 * self._dictionary.knows(word))

    def _judge_word(self, word: str, rival: str, tally: Counter[str]) -> Verdict | None:
        """Two headwords stay apart. But "pina" among many a "piña" is hardly a form of "pino"."""
        if tally[rival] < tally[word]:
            return None
        root = self._vocabulary.root
        own = any(map(self._dictionary.is_headword, (word, word.capitalize())))
        if not own and root(word) != root(rival) and tally[rival] >= _FAR_MORE * tally[word]:
            return Verdict(rival, word, 0.2)
        return Verdict(word, rival, 0.5)

    def _is_fuller(self, other: str, word: str) -> bool:
        """Of two spellings that no list has, the one with accents is right."""
        return word.isascii() and not self._is_word(word) and not self._listed_for(other)

    def _is_word(self, word: str) -> bool:
        """Being frequent is not enough, as "telefono" is: it must be no commoner word's shadow."""
        words = self._dictionary
        forms = [form for each in words.spellings(word) for form in (each, each.capitalize())]
        if any(words.lemma(form, _RAREST_LEMMA) and not self._is_shadow(form) for form in forms):
            return True
        if words.frequency(word) >= COMMON and bare(word) != word:
            return True
        return (bool(forms) or words.frequency(word) >= COMMON) and not self._commoner(word)

    def _is_shadow(self, form: str) -> bool:
        """Some misspellings are listed under their word: "dia". In German, umlauts inflect."""
        word, lemma = form.lower(), (self._dictionary.lemma(form) or form).lower()
        unaccented = bare(lemma) == word != self._letters.key(lemma) and lemma != word
        return unaccented and not self._dictionary.grammar.capital_nouns

    def _look_up(self, word: str) -> list[str]:
        """The language's words that this one may be short of, the commonest first."""
        spelled_out = self._letters.without_stand_ins(word)
        plain = word.isascii() and not spelled_out and word not in self._accented
        if plain or self._is_word(word):
            return []
        status, frequency = self._vocabulary.status, self._dictionary.frequency
        better = (
            other
            for other in reversed(spelled_out)
            if frequency(other) >= frequency(word)
            and status(other).standing > status(word).standing
        )
        return self._commoner(word) or list(islice(better, 1))

    def _commoner(self, word: str) -> list[str]:
        frequency, key = self._dictionary.frequency, self._letters.key
        least = frequency(word) * (_SHADOW if self._dictionary.knows(word) else 1)
        return [
            other
            for other in (*self._accented.get(bare(word), ()), word.replace("ı", "i"))
            if frequency(other) > least
            and key(other) != key(word)
            and (self._dictionary.knows(other) or frequency(other) >= COMMON)
        ]

    @cached_property
    def _accented(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for word in self._dictionary.in_use:
            for typing in () if word.isascii() else self._letters.typings(word):
                found[typing].append(word)
        return found


def _beside_favourite(word: str, tally: Counter[str]) -> bool:
    commoner = (other for other in islice(tally, _FAVOURITES) if tally[other] > tally[word])
    return any(OSA.distance(word, other, score_cutoff=1) == 1 for other in commoner)


def _apply(answer: Answer, verdicts: dict[str, Verdict]) -> None:
    typed = answer.text
    found = {word: verdicts[word] for word in words_of(typed) if word in verdicts}
    if not found:
        return
    chosen = {word: verdict.counted for word, verdict in found.items()}
    answer.change(with_words(typed, chosen), "accent")
    doubted, (counted, rival, doubt) = max(found.items(), key=lambda pair: pair[1].doubt)
    if doubt:
        chosen[doubted] = rival
        proposal = with_words(typed, chosen)
        reason = f"Counted as '{counted}', but only an accent tells it from '{rival}'."
        answer.question(doubt, proposal, reason)
