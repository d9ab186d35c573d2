"""Alternatives and echoes in scripts that put no space between words."""

import re
import unicodedata

from ..answers import Answer, Item
from ..tidy import take_first, without_punctuation

_SCRIPTS = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")  # Thai, Lao, kana and Han
_BETWEEN_CHOICES = re.compile("[、,;/]|または|或者")
_LONGEST_CHOICE = 6  # characters; a longer stretch around a comma is a clause
_LONGEST_ECHO = 200  # characters


def repair(answer: Answer, *, one_answer: bool) -> None:
    if not _SCRIPTS.match(answer.text):
        return
    typed = unicodedata.normalize("NFKC", answer.response).lower()
    choices = [without_punctuation(choice) for choice in _BETWEEN_CHOICES.split(typed)]
    short = all(0 < len(choice) <= _LONGEST_CHOICE for choice in choices)
    if (
        one_answer
        and short
        and answer.text.startswith(choices[0])
        and answer.text.endswith(choices[-1])
    ):
        take_first(answer, choices)
    # Unicode's normal form takes the Thai vowel "am" apart, but nobody writes it so.
    answer.change(answer.text.replace("\u0e4d\u0e32", "\u0e33"), "characters")


def cut_echoes(item: Item) -> None:
    """Word boundaries are unknown, so others must have given what remains, and more often."""
    before, after = "".join(item.context.before), "".join(item.context.after)
    if not (item.context.is_sentence and _SCRIPTS.search(before + after)):
        return
    counts: dict[str, int] = {}
    for answer in item.answers:
        counts[answer.text] = counts.get(answer.text, 0) + answer.count
    for answer in item.answered:
        core = answer.text[_overlap(before, answer.text) :]
        core = core[: len(core) - _overlap(core, after)].strip()
        if core and counts.get(core, 0) > counts[answer.text]:
            answer.change(core, "echo")


def _overlap(left: str, right: str) -> int:
    """How many characters both end `left` and begin `right`. A single one may be chance."""
    longest = min(len(left), len(right), _LONGEST_ECHO)
    return next((n for n in range(longest, 1, -1) if left[-n:] == right[:n]), 0)
