"""Which lemma each English word form belongs to, and how likely that reading is.

Forms are generated from WordNet's lemmas and kept if a dictionary has them. Stripping endings
instead, as NLTK's lemmatizer does, makes "bos" of "boss" and "specie" of "species".
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from typing import Any

from wordfreq import zipf_frequency

from ..core.function_words import FUNCTION_WORDS
from ..core.lexicon import Reading
from ..core.wordnet import TAGS
from .new_forms import singular_of, verb_forms
from .own_words import Senses, Weights, lead, weigh_participle, weigh_plural

# How a lemma's uses divide among its forms, roughly.
_SHARES = {"singular": 0.75, "plural": 0.25, "base": 0.35, "third": 0.08, "ing": 0.17}
_SHARES |= {"past": 0.4, "irregular": 0.4, "adjective": 1, "compared": 0.05, "adverb": 1}
_BASE_FORMS = {"noun": "singular", "verb": "base", "adjective": "adjective", "adverb": "adverb"}
_DEEDS = {"noun.act", "noun.event", "noun.process"}


def lower_case_senses(wordnet: Any) -> Senses:
    """Single words that WordNet writes in lower case, so no names: Ate is a goddess there."""
    senses: Senses = defaultdict(list)
    for pos, tag in TAGS.items():
        for synset in wordnet.all_synsets(tag):
            for sense in synset.lemmas():
                if re.fullmatch("[a-z]+", sense.name()):
                    senses[sense.name(), pos].append(sense)
    return dict(senses)


def all_readings(
    wordnet: Any, senses: Senses, words: list[str], sizes: dict[str, int], names: set[str]
) -> dict[str, list[Reading]]:
    """`sizes` holds those of the words that a dictionary has in lower case."""
    weights = _wordnet_weights(wordnet, senses, sizes, names)
    _add_new_verbs(weights, senses, sizes)
    for word in words:
        only_itself = weights[word].keys() <= {(word, "singular")}
        singular = only_itself and singular_of(word, wordnet, sizes, names)
        if singular and all(form != "plural" for _, form in weights.get(singular, ())):  # mens
            weights[word][singular, "plural"] = 1
    for word, options in weights.items():
        _drop_rival_verbs(word, options)
        _put_forms_first(word, options)
        weigh_plural(word, options)
    for word in FUNCTION_WORDS - {"being"}:
        verbs = {key: uses for key, uses in weights[word].items() if key[0] in ("be", "have", "do")}
        weights[word] = verbs or {(word, "function"): 1}
    readings = {}
    for word, options in weights.items():
        uses = {key: count * _SHARES.get(key[1], 1) for key, count in options.items()}
        weigh_participle(word, uses, senses, sizes)
        if uses:
            readings[word] = by_share(uses)
    return readings


def by_share(uses: Weights) -> list[Reading]:
    total = sum(uses.values())
    readings = [Reading(lemma, form, count / total) for (lemma, form), count in uses.items()]
    return sorted(readings, key=lambda reading: (-reading.share, reading))


def _wordnet_weights(
    wordnet: Any, senses: Senses, sizes: dict[str, int], names: set[str]
) -> dict[str, Weights]:
    irregular, counts = _irregular_forms(wordnet), _tagged_counts(wordnet)
    weights: dict[str, Weights] = defaultdict(dict)
    for (lemma, pos), its_senses in senses.items():
        uses = sum(counts.get(sense.key(), 0) for sense in its_senses) + 0.3 * len(its_senses)
        # Most words were never tagged. Frequency then tells "veggie" from "veggy".
        uses += 0.01 * zipf_frequency(lemma, "en")
        if pos == "noun" and lemma.endswith("ing"):
            # "Stuffing" and "icing" name things; "buying" is only the verb again.
            thing = any(sense.synset().lexname() not in _DEEDS for sense in its_senses)
            uses *= 4 if thing else 0.3
        weights[lemma][lemma, _BASE_FORMS[pos]] = uses
        for word, form in _inflect(lemma, pos, irregular[lemma, pos], sizes, senses):
            if word == lemma or word not in sizes or not _plausible(word, lemma, form, senses):
                continue
            if form == "plural" and _far_fetched(word, lemma, sizes, names):
                continue
            # "Bases" and "axes" are more often of "base" and "axe" than of "basis" and "axis".
            greek = lemma.endswith("is") and word.endswith("es")
            weights[word][lemma, form] = uses / 10 if greek and word[:-1] in sizes else uses
            if word in names and form in ("plural", "third") and lead(word, lemma) > 0.5:
                weights[word][word, "plural"] = 20 * uses  # Mars, Wales
    return weights


def _far_fetched(word: str, lemma: str, sizes: dict[str, int], names: set[str]) -> bool:
    """Not "alas" of "ala", "imagines" of "imago" or "DUI" of "duo"."""
    if sizes[lemma] > 60 and sizes[word] < sizes[lemma] and lead(word, lemma) > 0:
        return True
    if (len(lemma) < 3 and sizes[lemma] > 40) or (
        word not in _with_s(lemma) and lead(word, lemma) > 0.9
    ):
        return True
    unusual = len(lemma) < 4 or not word.endswith("s") or lead(word, lemma) > 0
    return word in names and sizes[word] > 60 and unusual


def _add_new_verbs(weights: dict[str, Weights], senses: Senses, sizes: dict[str, int]) -> None:
    taken = {word for word, options in weights.items() if any(key[0] != word for key in options)}
    for verb in sorted(sizes, key=lambda word: (not word.endswith("e"), word)):
        if sizes[verb] > 70 or verb in taken or verb in FUNCTION_WORDS or (verb, "verb") in senses:
            continue
        for stem in _stems(verb, "verb", senses):
            forms = dict(verb_forms(verb, stem, sizes))
            if taken.isdisjoint(forms):
                taken.update(forms)
                for word, form in forms.items():
                    if not weights[word]:  # "Wicked" is of no "wick".
                        weights[word][verb, form] = 1


def _drop_rival_verbs(word: str, options: Weights) -> None:
    """Where a verb in -e could have the form, it does: "singed", "routing", but not "singing"."""
    for lemma, form in list(options):
        rival = (lemma + "e", form) in options and zipf_frequency(lemma + "e", "en") >= 2
        if rival and form in ("past", "ing") and not word.endswith("nging"):
            del options[lemma, form]


def _put_forms_first(word: str, options: Weights) -> None:
    """WordNet also lists "eyes" and "larger" as lemmas, but they are forms first."""
    forms = {form for _, form in options}
    for own, inflected in (("singular", "plural"), ("adjective", "compared")):
        if inflected in forms and (word, own) in options:
            uses = options.pop((word, own))
            likeliest = max(
                (key for key in options if key[1] == inflected), key=options.__getitem__
            )
            options[likeliest] += uses / _SHARES[inflected]


def _tagged_counts(wordnet: Any) -> dict[str, int]:
    """How often each sense occurs in the texts that WordNet's authors tagged."""
    with wordnet.open("cntlist.rev") as lines:
        return {key: int(count) for key, _, count in map(str.split, lines)}


def _irregular_forms(wordnet: Any) -> dict[tuple[str, str], list[str]]:
    forms = defaultdict(list)
    for pos, file in (("noun", "noun.exc"), ("verb", "verb.exc"), ("adjective", "adj.exc")):
        with wordnet.open(file) as lines:
            for word, *lemmas in map(str.split, lines):
                for lemma in lemmas:
                    forms[lemma, pos].append(word)
    return forms


def _with_s(lemma: str) -> list[str]:
    if re.search("[^aeiou]y$", lemma):
        return [lemma[:-1] + "ies"]
    if re.search("(s|x|z|sh)$", lemma):
        return [lemma + "es"]
    return [lemma + "s", lemma + "es"] if lemma.endswith(("o", "ch")) else [lemma + "s"]


def _stems(lemma: str, pos: str, senses: Senses) -> list[str]:
    """What -ed and -er attach to. "Hoped" is not of "hop", since there is a verb "hope"."""
    if lemma.endswith("e"):
        return [lemma[:-1]]
    if re.search("[^aeiou]y$", lemma):
        return [lemma[:-1] + "i"]
    if re.fullmatch("(qu|[^aeiou])*[aeiou][^aeiouwxy]", lemma) or (
        re.search("[^aeiou][aeiou][^aeiouwxy]$", lemma) and (lemma + "e", pos) in senses
    ):
        return [lemma + lemma[-1]]
    return [lemma, lemma + lemma[-1]] if re.search("[aeiou][lpt]$", lemma) else [lemma]


def _inflect(
    lemma: str, pos: str, irregular: list[str], words: Container[str], senses: Senses
) -> Iterator[tuple[str, str]]:
    stems = _stems(lemma, pos, senses)
    if pos == "noun":
        men = [lemma[:-3] + "men"] if lemma.endswith("man") else []
        yield from ((word, "plural") for word in (*_with_s(lemma), *men, *irregular))
    elif pos == "verb":
        yield from ((word, "third") for word in _with_s(lemma))
        yield from ((stem + "ed", "past") for stem in stems)
        if not lemma.endswith("y") and lemma != "be":  # "Skiing" is of no "sky".
            yield from ((stem + "ing", "ing") for stem in stems)
        if lemma.endswith("e") and lemma + "ed" in words:  # sauteed
            yield lemma + "ed", "past"
        if lemma.endswith(("e", "y")):
            yield lemma + "ing", "ing"
        for word in irregular:
            endings = {"ing": "ing", "ed": "past", "s": "third"}
            regular = (form for ending, form in endings.items() if word.endswith(ending))
            yield word, next(regular, "irregular")
    elif pos == "adjective":
        for stem in stems:
            # Hardly anybody says "gamest", so a gamer is not more game.
            if (
                stem + "est" in words
                and stem + "er" in words
                and lead(stem + "er", stem + "est") < 2
            ):
                yield from ((stem + ending, "compared") for ending in ("er", "est"))


def _plausible(word: str, lemma: str, form: str, senses: Senses) -> bool:
    """Whether a form that is also a lemma of its own may be read as an inflection."""
    if (
        len(lemma) < 2
        or word == "lei"
        or (lemma, form) == ("chilly", "plural")
        or (lemma in FUNCTION_WORDS and form == "plural" and len(lemma) < 3)
    ):
        return False
    if form == "plural" and (word, "noun") in senses:
        if not word.endswith("s"):  # men and teeth, but not "dive" of diva or "cola" of colon
            return word.endswith(("men", "eeth", "xen", "eet", "i")) and lead(word, lemma) <= 0.5
        return lead(word, lemma) <= 1 and not word.endswith(("ss", "us", "ics"))
    if form == "past" and word.endswith("eed"):  # seed, feed
        return (word, "verb") not in senses
    return word not in ("bed", "later", "latest")
