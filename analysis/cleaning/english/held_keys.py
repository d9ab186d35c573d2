"""The word that was meant where a key was held down: "dooooog"."""

import re
from itertools import product

from ....core.function_words import FUNCTION_WORDS
from ..answers import Answer, Item, count_texts
from ..vocabulary import Standing
from .gaps import gap_kind
from .vocabulary import vocabulary

_HELD = re.compile(r"([a-z])\1{2,}")
_MOST_RUNS = 4
_DRAWN_OUT = 1.7  # log10


def release(answer: Answer) -> None:
    """Shorten each run to the one or two letters that make a word, where only one way does."""
    if _HELD.search(answer.text):
        words = answer.text.split()
        options = [_readings(word) for word in words]
        released = (o[0] if len(o) == 1 else word for word, o in zip(words, options, strict=True))
        answer.change(" ".join(released), "held_key")
        if any(len(each) > 1 for each in options):
            answer.note("held_key")


def settle_held_keys(item: Item) -> None:
    """Whether "hissss" is "his" or "hiss" is for the other answers to say, and then the gap."""
    if not (held := [answer for answer in item.answers if "held_key" in answer.rules]):
        return
    given = count_texts(item.answers)
    wants_noun = not item.asks and gap_kind(item) == "noun"

    def merit(word: str) -> tuple[int, bool, float]:
        fits = not (wants_noun and word in FUNCTION_WORDS)
        return given[word], fits, _chance(word)

    for answer in held:
        if " " in answer.text:
            words = (max(_readings(word), key=_chance) for word in answer.text.split())
            answer.change(" ".join(words), "held_key")
        else:
            answer.change(max(_readings(answer.text), key=merit), "held_key")


def _chance(word: str) -> float:
    """People draw out "too" and "off" more readily than "to" and "of"."""
    return vocabulary().status(word).chance + _DRAWN_OUT * (word[-1:] == word[-2:-1])


def _readings(word: str) -> list[str]:
    status = vocabulary().status
    pieces = _HELD.split(word)  # text, held letter, text ...
    if not 0 < len(pieces) // 2 <= _MOST_RUNS or status(word).standing > Standing.UNKNOWN:
        return [word]
    if len(set(word)) == 1:
        return [word[:3]]  # "zzz"
    options = [(piece * 2, piece) if n % 2 else (piece,) for n, piece in enumerate(pieces)]
    words = ["".join(choice) for choice in product(*options)]
    known = [each for each in words if status(each).standing >= Standing.RARE]
    if len(known) == 1 or (known and len(word) - len(words[0]) > 1):
        return known
    # "Gooood" is settled above, but "looose" may be a slip for anything: the speller decides.
    return [word if len(word) - len(words[0]) < 2 else words[0]]
