"""What an item's prompt tells the cleaner, and cutting a prompt that an answer repeats."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...core.function_words import DETERMINERS
from ...core.prompts import GAP, split_gap
from .answers import Answer, Item
from .tidy import plain_words

_LONGEST_ECHO = 200  # words or characters


@dataclass(slots=True, frozen=True)
class Context:
    before: list[str]  # the prompt's words before the gap
    after: list[str]
    is_sentence: bool  # not a lone cue word, nor the empty prompt of a picture

    @classmethod
    def of(cls, prompt: str) -> "Context":
        before, after = map(plain_words, split_gap(prompt))
        return cls(before, after, len(before) > 1 or bool(GAP.search(prompt)))

    @property
    def previous(self) -> str:
        return self.before[-1] if self.before and self.is_sentence else ""


def cut_echo(answer: Answer, item: Item) -> None:
    """Cut the words beside the gap from an answer that has more to it than those."""
    words, context = answer.text.split(), item.context
    start = overlap(context.before, words[:-1])
    end = len(words) - overlap(words[start + 1 :], context.after)
    if start and not context.is_sentence and words[start] == "and" and end > start + 1:
        start += 1  # "salt and pepper"
    core = " ".join(words[start:end])
    if core == answer.text or words[start:end] == words[:start]:  # "knock knock" echoes nothing
        return
    # For the cue "justice", "justice league" is an association of its own.
    if context.is_sentence or core in item.texts or words[start] in DETERMINERS:
        answer.change(core, "echo")
    else:
        answer.question(0.1, core, "It repeats the cue, and is counted whole.")


def overlap(left: Sequence[str], right: Sequence[str], least: int = 1) -> int:
    """How many words, or characters, both end `left` and begin `right`."""
    longest = min(len(left), len(right), _LONGEST_ECHO)
    return next((n for n in range(longest, least - 1, -1) if left[-n:] == right[:n]), 0)
