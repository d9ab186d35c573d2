"""What an item is about, and so how well a word belongs among its answers."""

from collections.abc import Sequence
from math import log10

import numpy as np

from .vocabulary import Vocabulary

# The weights of the cosines to the nearest other word and to the average one, and of the number of
# those words. They were fitted to corrected answers, along with the speller's other constants.
_NEAREST, _AVERAGE, _TENFOLD, _UNRELATED = 2.0, 10.0, 0.55, -1.7
_FEW = 2  # with only this many other words, the result counts half
_UNMEASURED = -0.5  # a word without a vector is seldom anybody's answer
_OTHER_CLASS = -1.0
_LEAST_RELATED, MOST_RELATED = -1.5, 2.5


class Topic:
    def __init__(self, words: Sequence[str], vocabulary: Vocabulary) -> None:
        self._words, self._vocabulary = words, vocabulary
        found = {
            vocabulary.root(word): meaning
            for word in words
            if (meaning := vocabulary.meaning(word)) is not None
        }
        self._rows = {root: row for row, root in enumerate(found)}
        self._meanings = np.array(list(found.values()))

    def belonging(self, word: str) -> float:
        """The relatedness of a word as typed, which must also be of a class that others are.

        The web so often writes "dingy" for "dinghy" that only this tells it from the boats.
        """
        related, classes = self.relatedness(word, word), self._vocabulary.word_classes
        others = (classes(other)[:1] for other in self._words if other != word)
        if classes(word) and not any(main[0] in classes(word) for main in others if main):
            return min(related, _OTHER_CLASS) if related else 0.0
        return related

    def relatedness(self, word: str, typed: str) -> float:
        """How much likelier, in log10, the item's words besides `typed` make the word."""
        own = self._rows.get(self._vocabulary.root(typed))
        if (others := len(self._rows) - (own is not None)) == 0:
            return 0.0
        if (meaning := self._vocabulary.meaning(word)) is None:
            return _UNMEASURED
        cosines = (self._meanings @ meaning).tolist()
        if own is not None:
            del cosines[own]
        related = _NEAREST * max(cosines) + _AVERAGE * sum(cosines) / others
        related = (related + _TENFOLD * log10(others) + _UNRELATED) * others / (others + _FEW)
        # Rounded, since processors differ in a product's last digits.
        return min(max(round(related, 4), _LEAST_RELATED), MOST_RELATED)
