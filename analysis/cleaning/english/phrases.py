"""The determiner of an English phrase, and two words that are one."""

from functools import lru_cache

from ....core import function_words as closed
from ....core.lexicon import FORMS, compounds, english
from .vocabulary import is_compound

QUANTIFIERS = {"each", "every", "both", "several", "many"}
_SET_PHRASES = {"a lot", "a few", "a little", "a bit", "the same", "that is", "some more"}
_SET_PHRASES |= {"a while", "a capella", "the other day", "this one", "that one"}
_SET_PHRASES |= {"a cappella", "a la carte", "a la mode", "a priori", "a great deal", "any longer"}
PAIRED_PRONOUNS = {"no one", "each other", "one another"}
_SET_PHRASES |= PAIRED_PRONOUNS
_AMOUNTS = {"bit", "little", "lot", "tad", "few", "couple", "while"}
_POINTING = {"this", "that", "these", "those", "some", "any", "another"} | QUANTIFIERS
_NEVER_NOUNS = {"today", "tomorrow", "yesterday", "tonight", "now", "here", "else", "like"}
NOUNS_TOO = {"can", "will", "might", "mine"}


def is_set_phrase(words: list[str]) -> bool:
    """Such as "a lot", "at will" and "a la carte", which have no noun to count."""
    phrase = " ".join(words)
    return phrase in _SET_PHRASES or (
        words[0] in closed.PREPOSITIONS and phrase in compounds("adverb")
    )


def without_determiner(words: list[str]) -> list[str]:
    """Drop leading determiners that a noun follows. "The sick" has one; "her up" has none."""
    if words == ["an", "a"]:  # the grade
        return words[1:]
    if is_set_phrase(words) or _is_adverbial(words):
        return words
    if words[0] in QUANTIFIERS and words[1] != "more" and _opens_noun_phrase(words[1:]):
        return words[1:]
    start = int(words[0] in ("all", "both") and words[1] in closed.DETERMINERS)
    for place in range(start, len(words) - 1):
        word, following = words[place], words[place + 1]
        if word not in closed.DETERMINERS:
            break
        if word not in closed.ARTICLES and not _opens_noun_phrase(words[place + 1 :], word):
            break
        if following in closed.DETERMINERS and place + 2 == len(words):
            break
        start = place + 1
    return words[start:] if len(words) > start and words[start - 1] in closed.DETERMINERS else words


def _is_adverbial(words: list[str]) -> bool:
    """The first word says when or how much: "these days", "a bit tired", "a few days"."""
    first, second, *rest = words
    if first in _POINTING:
        return second in closed.TIMES or second in ("one", "other", "way", "ways")
    if first in ("a", "an") and rest:
        described = second == "little" and rest[0] != "bit" and noun_share(rest[-1]) > 0.15
        return (second in _AMOUNTS and not described) or rest[-1] == "ago"
    return False


def _opens_noun_phrase(words: list[str], opener: str = "") -> bool:
    """Where the opener can stand alone, a word that is seldom a noun is none: "that good"."""
    if words[0] in closed.FUNCTION_WORDS and words[0] not in NOUNS_TOO:
        return len(words) > 1 and is_compound(" ".join(words))  # "my in laws"
    alone = opener in _POINTING or opener == "her"
    return any(may_be_noun(word) and not (alone and describes(word)) for word in words[:4])


@lru_cache(1 << 16)
def share(word: str, *forms: str) -> float:
    return sum(reading.share for reading in english().readings(word) if reading.form in forms)


@lru_cache(1 << 16)
def noun_share(word: str) -> float:
    """Names and unknown words are nouns, for all we know."""
    if word in _NEVER_NOUNS:
        return 0
    if word in NOUNS_TOO or not english().readings(word):
        return 1
    return share(word, "singular", "plural")


def may_be_noun(word: str) -> bool:
    readings = english().readings(word)
    adverb = readings and readings[0].form == "adverb" and word not in ("back", "well", "home")
    return noun_share(word) > 0 and not adverb


def describes(word: str) -> bool:
    """Whether it is far more often an adjective or adverb than a noun: "open", "fast"."""
    return share(word, "adjective", "compared", "adverb") > 10 * noun_share(word)


def join_compound(words: list[str], *, is_noun: bool) -> list[str]:
    """Close up two nouns that dictionaries know only as one: "wheel chair", not "ice cream".

    Where the phrase is known to be a noun, its parts may also be verbs: "wash cloth".
    """
    *before, first, second = words
    entry = english().entry(first + second)
    if entry is None or entry.size > 60 or is_compound(f"{first} {second}"):
        return words
    kinds = _kind(first), _kind(second)
    loosely = (kinds[0] == "verb" and may_be_noun(second)) or (
        kinds[0] == "noun" and noun_share(second) > 0.15
    )
    fits = kinds == ("noun", "noun") or (is_noun and loosely)
    return [*before, first + second] if fits and _kind(first + second) == "noun" else words


def _kind(word: str) -> str:
    return next((FORMS[reading.form] for reading in english().readings(word)), "")
