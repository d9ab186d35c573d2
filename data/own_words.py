"""Forms that look inflected but have a meaning of their own. The lists are model-written."""

import re
from collections.abc import Container
from typing import Any

from wordfreq import zipf_frequency

Senses = dict[tuple[str, str], list[Any]]  # (word, part of speech) -> NLTK's lemma objects
Weights = dict[tuple[str, str], float]  # (lemma, form) -> uses

# Plural in form, but not several of what the singular names. Each list comes with the odds on that
# sense, and so with how many must give the singular before the plural joins it.
_PLURALS = {
    float("inf"): """alms alps amends arrears bellows bitters bleachers corps craps dibs dues goods
        innards mars maths measles mumps news nuptials odds pilates rapids riches series shorts
        species tidings tights valuables""",
    20: """aids annals barracks belongings biceps billiards binoculars blues braces breeches
        brethren briefs checkers chequers clothes condolences congratulations crossroads customs
        data dice doldrums draughts dregs droppings dungarees earnings electronics eyeglasses fries
        glasses goggles graffiti grits groceries headquarters humanities jeans jitters knickers
        leggings manners means media opera outskirts overalls pajamas panties pants paparazzi people
        pliers premises proceeds pyjamas regards remains savings scissors secateurs shears skittles
        slacks smarts stamina suds sunglasses surroundings thanks tongs trousers tweezers undies
        whereabouts winnings woods""",
    1.5: """antics archives bangs boxers clippers commons contents cramps damages darts eighties
        fatigues fifties finances forties fumes greens hiccups hives hops leftovers lodgings morals
        nineties oats preserves proceedings scrubs seventies shades shingles sixties snips specs
        spectacles spirits sweats thirties trunks twenties""",
}
_ODDS = {word: odds for odds, words in _PLURALS.items() for word in words.split()}
# Adjectives and nouns that the tests below take for plain participles.
_ADJECTIVES = """advanced appalled blessed charming concerned crowded dogged done dressed engaged
    exhausted exhausting gifted loving pissed puzzled relaxed relaxing retired revolting rewarding
    stoned stressed stuffed tiring uplifting wasted"""
_NOUNS = {"accounting", "clearing", "learning", "living", "schooling", "wording"}
_OF_THE_MIND = {"verb.emotion", "verb.cognition", "verb.perception"}
_THINGS = {"noun.artifact", "noun.food", "noun.substance", "noun.object", "noun.body"}
_AFFECTS_SOMEBODY = 10  # WordNet's sentence frame "Something ----s somebody"


def lead(word: str, other: str) -> float:
    """By how many powers of ten the first word is commoner."""
    return zipf_frequency(word, "en") - zipf_frequency(other, "en")


def weigh_plural(word: str, weights: Weights) -> None:
    """Give "glasses" and "dues" their own reading."""
    if (odds := _ODDS.get(word)) is None:
        return
    several = [key for key in weights if key[1] == "plural"]
    uses = max(weights.values(), default=1)
    for key in list(weights):
        if key[0] == word or (key in several and odds == float("inf")):
            del weights[key]
        else:
            weights[key] /= min(odds, 20)
    weights[word, "plural"] = uses


def weigh_participle(word: str, weights: Weights, senses: Senses, words: Container[str]) -> None:
    """Let the verb outweigh "tinned", but not "thrilled" or "building".

    WordNet's counts are too few to say which of its adjectives and nouns are only participles.
    """
    forms = ("past", "ing", "irregular") if word in _ADJECTIVES.split() else ("past", "ing")
    verbs = [key for key in weights if key[1] in forms and key[0] != word]
    if not verbs:
        return
    verb, form = key = max(verbs, key=weights.__getitem__)
    stem = word.removesuffix("ing" if form == "ing" else "ed")
    ing, ed = re.sub("i$", "y", stem) + "ing", re.sub("(?<=[^aeiou])y$", "i", stem) + "ed"
    # A verb in real use comes in both participles, but "overrated" and "boxing" stand alone.
    alone = lead(word, ed if form == "ing" else ing) if ed in words else lead(word, verb)
    ahead = lead(word, verb)

    def raise_own(own_form: str) -> None:
        weights[word, own_form] = max(weights.get((word, own_form), 0), weights[key])

    if (
        word in _ADJECTIVES.split()
        or ((word, "adjective") in weights and _stirs_feeling(senses.get((verb, "verb"), []), ing))
        or (form == "past" and alone > 1.5 and ahead > 0.7)
    ):
        raise_own("adjective")
    elif _is_own_noun(word, verb, senses, words):
        pursuit = any(sense.synset().lexname() == "noun.act" for sense in senses[word, "noun"])
        if pursuit and alone >= 0.8 and _mostly_noun(verb, senses):
            raise_own("singular")
    elif ahead < 0.5 and form == "past":
        seldom = ahead < -0.5 and not _tagged(word, "adjective", senses)
        if alone < (1.3 if seldom else 0.8):
            own = [each for each in weights if each[0] == word]
            excess = 3 * sum(weights[each] for each in own) / weights[key]
            for each in own:
                weights[each] /= max(excess, 1)


def _has_adverb(adjective: str) -> bool:
    return zipf_frequency(adjective + "ly", "en") >= 1.8


def _stirs_feeling(verb_senses: list[Any], ing: str) -> bool:
    """As "bore" does in half of its senses, or as "surprisingly" shows of "surprise"."""
    kinds = [
        sense.synset().lexname() for sense in verb_senses if _AFFECTS_SOMEBODY in sense.frame_ids()
    ]
    if _has_adverb(ing) and 3 * sum(kind in _OF_THE_MIND for kind in kinds) >= len(verb_senses) > 0:
        return True
    return 2 * kinds.count("verb.emotion") >= len(verb_senses) > 0


def _is_own_noun(word: str, verb: str, senses: Senses, words: Container[str]) -> bool:
    """It can be touched (icing) or counted (weddings), or it is well established (training)."""
    nouns = senses.get((word, "noun"), [])
    if not nouns:
        return False
    concrete = any(sense.synset().lexname() in _THINGS for sense in nouns)
    if concrete or word.endswith("ed") or word in _NOUNS:
        return True
    if word + "s" in words and lead(word, word + "s") < 1.5:
        return True
    if _mostly_noun(verb, senses) and lead(word, verb) > -1:  # Parking is no park.
        return True
    return 5 * _tagged(word, "noun", senses) > _tagged(verb, "verb", senses) + 15


def _mostly_noun(lemma: str, senses: Senses) -> bool:
    return _tagged(lemma, "noun", senses) > _tagged(lemma, "verb", senses)


def _tagged(lemma: str, pos: str, senses: Senses) -> int:
    return sum(sense.count() for sense in senses.get((lemma, pos), []))
