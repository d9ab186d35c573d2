"""A noisy channel: how probable is each word that may have been meant, given what was typed?

evidence.py says how likely each word is, and typos.py prices the slip. Scores are their sum, a
log10 probability.
"""

from math import inf, log10

from .candidates import Near
from .evidence import ItemEvidence
from .topic import MOST_RELATED
from .typos import ear_cost, lowest_cost, slip_cost
from .vocabulary import Vocabulary

_MISSING_SPACE = 1.0
_PARTS = 0.4  # how much the relatedness of each part says for a phrase
_EASIEST = 1.7  # no misspelling is cheaper, however frequent on the web
# Where no more is known of it, a string that is frequent on the web, but an easy slip from a far
# commoner word, is a popular misspelling of it, and the two frequencies tell how often it is made.
_POPULAR_LEAD, _POPULAR_SLIP, _POPULAR_EDGE = 2.3, 3.95, 0.3
_OTHER_SOUND = 0.2  # the slip must be this much easier if it changes the sound
_PRACTICE = 0.25  # each tenfold frequency makes a word this much less likely to be misspelt
_PRACTISED = -5.5  # from this frequency up
_FAR_FETCHED = 1.2  # for each edit after the first: "pookie" is no "poke"
_INCREDIBLE = 9.5  # no slip this costly is believed, however odd the word: "bagheera"
_MARGIN = 2.0  # a candidate this far behind the best is not worth a look


def score_readings(
    word: str, near: Near, splits: dict[str, float], evidence: ItemEvidence
) -> dict[str, float]:
    """The log10 probability of each reading, the word as typed among them."""
    scores = {
        phrase: evidence.new_answer - _MISSING_SPACE + chance + _related(phrase, word, evidence)
        for phrase, chance in splits.items()
    }
    scores[word] = evidence.chance_as_typed(word)
    best = max(scores.values())
    # Nearest first, so that a good candidate soon rules the distant ones out.
    for other, edits in sorted(near.items(), key=lambda pair: (pair[1], pair[0])):
        chance = evidence.chance_meant(other) + evidence.in_phrase(other, word)
        new = not evidence.given(other)
        limit = min(chance + new * MOST_RELATED - best + _MARGIN, _INCREDIBLE)
        if (
            other != word
            and (cost := _cost(word, other, edits, evidence.vocabulary, limit)) < limit
        ):
            chance += evidence.topic.relatedness(other, word) if new else 0
            scores[other] = max(chance - cost, scores.get(other, -inf))
            best = max(best, scores[other])
    return scores


def _related(phrase: str, typed: str, evidence: ItemEvidence) -> float:
    return _PARTS * sum(evidence.topic.relatedness(part, typed) for part in phrase.split())


def _cost(typed: str, meant: str, edits: int, vocabulary: Vocabulary, limit: float) -> float:
    """Of typing one for the other. Pricing is slow, so it stops once it is sure to pass `limit`."""
    own, frequency = vocabulary.status(typed), vocabulary.status(meant).chance
    usage, sounds = vocabulary.usage(typed), vocabulary.sound_gap(typed, meant)
    practice = _PRACTICE * max(0, frequency - _PRACTISED)
    cost = practice + ear_cost(typed, meant, edits, sounds)
    if usage and usage.meant == meant:
        cost = min(cost, max(frequency - usage.chance, _EASIEST) - log10(usage.misspelt))
    lead = frequency - own.chance
    popular = (
        own.attested and not usage and lead > _POPULAR_LEAD and _long_enough_to_tell(typed, meant)
    )
    keyed = practice + _FAR_FETCHED * (edits - 1) / (1 if sounds else 2)
    least = keyed + lowest_cost(edits, len(meant) - len(typed), not sounds)
    if not popular and least > min(cost, limit):
        return cost
    slip = slip_cost(typed, meant, not sounds)
    if popular and slip < _POPULAR_SLIP - _OTHER_SOUND * bool(sounds):
        cost = min(cost, lead - (_POPULAR_SLIP - slip) - _POPULAR_EDGE)
    return min(cost, keyed + slip)


def _long_enough_to_tell(typed: str, meant: str) -> bool:
    """Short words resemble others by chance, most of all in a letter."""
    replaced = len(typed) == len(meant) and sorted(typed) != sorted(meant)
    return len(typed) > (5 if replaced else 4)
