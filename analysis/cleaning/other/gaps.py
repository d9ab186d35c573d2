"""What kind of word a gap calls for, by the words beside it."""

import re

from ....core.prompts import split_gap
from ..answers import Item
from .grammar import Grammar

_CLAUSE_END = re.compile(r"[.,;:!?]")
_OBJECTS_TOO = {"sie", "es", "ze", "jullie"}


def gap_kind(item: Item, grammar: Grammar) -> str:
    """A "noun", a "nominal" (noun or adjective), a "verb", "open", or "lone" outside a sentence."""
    if not item.context.is_sentence:
        return "lone"
    before, after = split_gap(item.prompt)
    *_, earlier, previous = "", "", *item.context.before
    if "'" in previous and previous not in grammar.auxiliaries:  # "qu'il", "d'une"
        previous = previous.rpartition("'")[2]
    closed = _CLAUSE_END.match(after.lstrip())
    if previous in grammar.clitics and earlier in grammar.before_verb:
        return "verb"
    if {previous, f"{previous}'"} & grammar.articles or previous in grammar.before_noun:
        return "noun" if closed else "nominal"
    if previous in grammar.auxiliaries:
        return "verb"
    if not grammar.verb_second:
        return "verb" if previous in grammar.before_verb else "open"
    opens_clause = len(_CLAUSE_END.split(before)[-1].split()) == 1
    following = "" if closed else "".join(item.context.after[:1])
    inverted = following in grammar.before_verb - _OBJECTS_TOO
    return "verb" if inverted or (opens_clause and previous in grammar.before_verb) else "open"
