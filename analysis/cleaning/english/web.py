"""What the web knows of a string: how often it is used, for what, and whether as a misspelling."""

from functools import cache
from math import sqrt

import numpy as np
import pyarrow.parquet as pq

from ....core.lexicon import DATA
from ..vocabulary import Usage

TABLE = DATA / "web.parquet"
LONGEST = 18  # letters


class Web:
    """Few of its rows are ever needed, so they are searched where they lie."""

    def __init__(self) -> None:
        words, self._zipf, self._meant, self._misspelt, self._vector = (
            pq.ParquetFile(TABLE).read().columns
        )
        words = words.combine_chunks()
        self._words = np.frombuffer(words.buffers()[1], f"S{LONGEST}", len(words))

    def _row(self, word: str) -> int | None:
        key = word.encode()
        row = int(self._words.searchsorted(key[:LONGEST]))
        return row if row < len(self._words) and self._words[row] == key else None

    def usage(self, word: str) -> Usage | None:
        if (row := self._row(word)) is None:
            return None
        chance = self._zipf[row].as_py() / 10 - 9
        if meant := self._meant[row].as_py():
            return Usage(chance, meant, self._misspelt[row].as_py() / 1000)
        return Usage(chance)

    def meaning(self, word: str) -> np.ndarray | None:
        if (row := self._row(word)) is None or not (cell := self._vector[row].as_py()):
            return None
        vector = np.frombuffer(cell, np.int8).astype(float)
        return vector / sqrt(vector @ vector)


@cache
def web() -> Web:
    return Web()
