"""The inflected forms of words that WordNet lacks, or has in another part of speech."""

import re
from collections.abc import Iterator
from typing import Any

from wordfreq import zipf_frequency

from ..core.function_words import FUNCTION_WORDS
from ..core.lexicon import UNLISTED
from .own_words import lead

_PLURAL_ENDINGS = (
    ("(?<!s)s$", ""),
    ("(?:(?<=[sxzoi])|(?<=[cs]h))es$", ""),
    ("(?<=[^aeiou])ies$", "y"),
)


def singular_of(word: str, wordnet: Any, sizes: dict[str, int], names: set[str]) -> str | None:
    """Selfies, chilies and Sundays have one, but Frances has none, nor has "burds"."""
    options = {re.sub(ending, letters, word) for ending, letters in _PLURAL_ENDINGS} - {word}
    fitting = (
        singular
        for singular in sorted(options - FUNCTION_WORDS)
        if _is_singular(singular, word, wordnet, sizes, names)
    )
    return max(fitting, key=len, default=None)


def _is_singular(
    singular: str, word: str, wordnet: Any, sizes: dict[str, int], names: set[str]
) -> bool:
    size, plural_size = (sizes.get(each, UNLISTED) for each in (singular, word))
    known = [sense for sense in wordnet.lemmas(singular) if sense.name().lower() == singular]
    kinds = [sense.synset() for sense in known if sense.synset().pos() == "n"]
    if lead(word, singular) >= (0 if word.endswith("ics") else 0.7):  # Analytics is a field.
        return False
    everyday = max(size, plural_size) <= 60 and not word.endswith("ics")
    if len(singular) < 4 or any(sense.name().lower() == word for sense in wordnet.lemmas(word)):
        return everyday and len(singular) > 2 and word not in names and not known
    classes = [not kind.instance_hypernyms() for kind in kinds]
    if word in names and not everyday:
        a_people = 0 < len(kinds) < len(known)  # "Martian" is an adjective too.
        return a_people or (any(classes) and (all(classes) or word in sizes))
    if word in sizes and (everyday or any(classes) or 35 < size <= 70):
        return True
    # The plurals of older nouns are in the dictionaries, so "womens" is none.
    recent = size < UNLISTED and (word in sizes or (size > 35 and not known))
    return recent and zipf_frequency(singular, "en") >= 2.3 and lead(word, singular) < 0.4


def verb_forms(verb: str, stem: str, sizes: dict[str, int]) -> Iterator[tuple[str, str]]:
    """A word is a verb if both of its participles are in use: texted, texting."""
    forms = {stem + "ed": "past", stem + "ing": "ing"}
    sizes_of_forms = [sizes.get(word, UNLISTED) for word in forms]
    rarer = min(zipf_frequency(word, "en") for word in forms)
    if len(verb) > 2 and (max(sizes_of_forms) <= 60 or (min(sizes_of_forms) <= 80 and rarer >= 2)):
        yield from forms.items()
