"""How likely it is that someone meant a word, before its spelling is looked at.

A word is likely if others gave it for this item, or elsewhere in the study, or if it is frequent,
fits the gap and is related to the other answers. Each level stands in for the one before where that
has few answers.
"""

import re
from collections import Counter, defaultdict
from functools import cached_property
from math import log10

from .answers import Item
from .topic import Topic
from .vocabulary import Standing, Vocabulary

WORD = re.compile(r"[^ -]+")
_LONGEST_ANSWER = 200  # characters; longer text is left as typed
_LONGEST_WORD = 30
_FAVOURITES = 100  # of an item's words are compared with each other word, which keeps work linear
_NEW_ANSWERS = 80  # the item's own answers outweigh the study's once it has this many
_NEW_WORDS = 30_000  # likewise for the study's words and the language's
_DISCOUNT = 0.6  # from each count: what one person said, a second seldom says
_INFLECTED = 0.05  # what an answer says for the other forms of its word
# What a word gains by making, with its neighbour, a compound or a phrase that more people gave.
_IN_COMPOUND, _IN_ANSWER = 3.0, 4.5
# The word as typed gets the benefit of the doubt, since a wrong correction is worse than none.
_LISTED, _UNLISTED = 1.8, -0.4  # added to its frequency's log10
_MOST_IN_PLACE = 2.0
_REPEATED = 2  # its chance grows with this power of its count, as few repeat another's slip


def words_of(text: str) -> list[str]:
    return WORD.findall(text) if len(text) <= _LONGEST_ANSWER else []


def with_words(text: str, chosen: dict[str, str]) -> str:
    """The text with those words replaced, and its spaces and hyphens as they were."""
    return WORD.sub(lambda word: chosen.get(word[0], word[0]), text)


def count_words(item: Item) -> dict[str, int]:
    """The words whose spelling is checked: not numbers, codes or pasted essays."""
    tally: dict[str, int] = defaultdict(int)
    for answer in item.answers:
        if answer.text.isalpha() and 1 < len(answer.text) <= _LONGEST_WORD:
            tally[answer.text] += answer.count
        else:
            for word in words_of(answer.text):
                if len(word) <= _LONGEST_WORD and _spelled(word):
                    tally[word] += answer.count
    return dict(tally)


def _spelled(word: str) -> bool:
    """One stray figure is a slip ("basket7"); "b52", "r&b" and "c++" are no spellings."""
    signs = sum(letter.isdigit() or letter in "&+#" for letter in word)
    return signs <= (len(word) > 4) and len(word.strip("'")) > 1


class StudyEvidence:
    """What all items share: the words used anywhere."""

    def __init__(self, tallies: list[dict[str, int]], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.items_with = Counter(word for tally in tallies for word in tally)
        self.size = self.items_with.total() + _NEW_WORDS
        self.standing = {word: vocabulary.status(word).standing for word in self.items_with}
        self.sound = {word: vocabulary.sound(word) for word in self.items_with}
        self.root = {word: vocabulary.root(word) for word in self.items_with}

    def chance(self, word: str, uses: int) -> float:
        """A misspelling is no likelier to be a word for being made in several items."""
        standing, chance, _ = self.vocabulary.status(word)
        return (uses * (standing >= Standing.RARE) + _NEW_WORDS * 10**chance) / self.size


class ItemEvidence:
    """One item's answers. Chances are log10 probabilities."""

    def __init__(self, item: Item, gap: str, tally: dict[str, int], study: StudyEvidence) -> None:
        self.gap, self.tally, self.study = gap, tally, study
        self.vocabulary, self._prompt = study.vocabulary, item.context
        self.size = sum(tally.values()) + _NEW_ANSWERS
        self._new = _NEW_ANSWERS + _DISCOUNT * len(tally)
        self.favourites = sorted(tally, key=tally.__getitem__, reverse=True)[:_FAVOURITES]
        self.roots: dict[str, int] = defaultdict(int)
        for word, count in tally.items():
            self.roots[study.root[word]] += count
        # Whole phrases are candidates too, for "petpeave".
        self.phrases: Counter[str] = Counter()
        self._neighbours: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for answer in item.answers:
            if not answer.text.isalpha() and len(answer.text) <= _LONGEST_WORD:
                words = WORD.findall(answer.text)
                for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
                    self._neighbours[word].append((before, after))
                if len(words) > 1 and all(
                    study.standing.get(word, len(word) == 1) for word in words
                ):
                    self.phrases[answer.text] += answer.count

    def given(self, text: str) -> int:
        return self.tally.get(text) or self.phrases[text]

    def spaced(self, word: str) -> str:
        """The phrase of just these letters that others gave, or that is a listed compound."""
        return self._closed.get(word) or self.vocabulary.opened(word)

    @cached_property
    def _closed(self) -> dict[str, str]:
        rarest_first = reversed(self.phrases.most_common())
        return {"".join(WORD.findall(phrase)): phrase for phrase, _ in rarest_first}

    @property
    def new_answer(self) -> float:
        """The chance of something that nobody else gave."""
        return log10(self._new / self.size)

    def chance_meant(self, word: str) -> float:
        """That someone who typed something else meant this word."""
        given: float = self.given(word)
        if word in self.tally and self.study.standing[word] == Standing.UNKNOWN:
            given = (given - 1) / 100  # it may be a shared misspelling
        elif given:
            given -= _DISCOUNT
        related = self.roots.get(self.vocabulary.root(word), 0) - self.tally.get(word, 0)
        elsewhere = self.study.chance(word, self.study.items_with[word])
        fit = 10 ** -self.vocabulary.misfit(word, self.gap)
        return log10((given + fit * (_INFLECTED * related + self._new * elsewhere)) / self.size)

    def chance_as_typed(self, word: str) -> float:
        """That those who typed this word meant it. Their own answers are hardly evidence."""
        study, vocabulary = self.study, self.vocabulary
        usage = vocabulary.usage(word)
        meant, misspelt = (usage.meant, usage.misspelt) if usage else ("", 0.0)
        elsewhere = study.chance(word, study.items_with[word] - 1)
        if study.standing[word] != Standing.UNKNOWN:
            elsewhere *= 10 ** (_LISTED + self._in_place(word, meant))
        else:
            elsewhere += 10 ** vocabulary.chance_coined(word)
            if usage:
                elsewhere += 10 ** (usage.chance + _UNLISTED + self._in_place(word, meant))
        related = self.roots[study.root[word]] - self.tally[word]
        chance = (_INFLECTED * related + self._new * elsewhere * (1 - misspelt)) / self.size
        chance *= self.tally[word] ** (1 if misspelt > 0.5 else _REPEATED)
        return log10(chance) - vocabulary.misfit(word, self.gap) + self.in_phrase(word, word)

    def _in_place(self, word: str, misspells: str) -> float:
        """A misspelling's vector is like its word's, so beside that word it proves nothing."""
        return 0.0 if self.given(misspells) else min(self.topic.belonging(word), _MOST_IN_PLACE)

    def in_phrase(self, word: str, typed: str) -> float:
        """How much likelier, in log10, the word is for its neighbours where `typed` stands."""
        if typed not in self._neighbours:
            return 0.0
        pairs = [
            pair
            for before, after in self._neighbours[typed][:3]
            for pair in (before and f"{before} {word}", after and f"{word} {after}")
            if pair
        ]
        if word != typed and any(self.phrases[pair] > self.tally[typed] for pair in pairs):
            return _IN_ANSWER
        return _IN_COMPOUND * any(map(self.vocabulary.is_compound, pairs))

    @cached_property
    def topic(self) -> Topic:
        """Told by the leading answers and the words by the gap."""
        prompt = self._prompt
        return Topic((*self.favourites, *prompt.before[-10:], *prompt.after[:10]), self.vocabulary)
