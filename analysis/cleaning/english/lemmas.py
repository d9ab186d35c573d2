"""The lemma of each English answer."""

from ....core import function_words as closed
from ....core.lexicon import compounds, english
from ..answers import Answer, count_texts
from ..spacing import closed_up, keeps_hyphen
from .gaps import lemma_weights
from .phrases import QUANTIFIERS
from .variants import numeral_key
from .vocabulary import is_compound

_SUPPORT = 30  # how far others' use of a lemma can tip a choice: "glasses" among many a "glass"
_PARTICLES = {"ups", "downs", "ins", "outs", "offs", "ons"}  # "sit ups"


def find_lemmas(answers: list[Answer], gap: str) -> None:
    given = count_texts(answers)
    # A word that follows a determiner in any answer is a noun in all of them: "a wound", "wound".
    nouns = {answer.text for answer in answers if "determiner" in answer.rules}
    for answer in answers:
        text = answer.text
        if not text.isalpha():
            answer.completion = _phrase_lemma(text, gap, given)
            continue
        weights = lemma_weights(text, "noun" if text in nouns else gap)
        if text[-1] == "s" and text[:-1] in given and not english().readings(text):
            answer.completion = text[:-1] if _is_unlisted_plural(text) else text
        elif len(weights) == 1:
            [answer.completion] = weights
        else:
            _choose(answer, weights, given)
    _follow_closed_forms(answers)


def _is_unlisted_plural(word: str) -> bool:
    """Of a name or an abbreviation that others gave: "dvds", but not "ross" or "gps"."""
    plural, singular = english().entry(word), english().entry(word[:-1])
    if len(word) > 4 or plural is None or singular is None:
        return len(word) > 4 and word[-2] != "s"
    return word not in closed.FUNCTION_WORDS and singular.zipf > plural.zipf + 0.5


def _follow_closed_forms(answers: list[Answer]) -> None:
    """The lexicon has "emailed" and not "e-mailed", so the second goes where the first does."""
    if broken := [answer for answer in answers if not answer.text.isalpha()]:
        closed_forms = {answer.text: answer for answer in answers}
        for answer in broken:
            other = closed_forms.get(closed_up(answer.text), answer)
            listed = english().readings(other.text)
            if listed and other.completion != closed_up(answer.completion):
                answer.change(other.text, "spacing")
                answer.completion = other.completion


def _choose(answer: Answer, weights: dict[str, float], given: dict[str, int]) -> None:
    word = answer.text
    usual = max(weights, key=weights.__getitem__)

    def support(lemma: str) -> float:
        """One who typed "leave" does not make it the lemma of the many "leaves"."""
        share = (lemma != word) * given.get(lemma, 0) / given[word]
        return min(1, share) if usual in (word, lemma) or share >= 0.5 else 0

    scores = {lemma: weight * (1 + _SUPPORT * support(lemma)) for lemma, weight in weights.items()}
    best, rival, *_ = sorted(scores, key=lambda lemma: (-scores[lemma], lemma))
    answer.completion = best
    # The choice moves a cloze value only if others gave one of the lemmas.
    if any(lemma != word and lemma in given for lemma in (best, rival)):
        doubt = scores[rival] / (scores[best] + scores[rival])
        if doubt > 0.25:
            reason = f"'{word}' may be read as '{best}' or as '{rival}'."
            answer.question(doubt / 4, rival, reason, of_lemma=True)


def _singular_in(phrase: str, last: str, given: dict[str, int]) -> str:
    """The compound decides: "hearing aids" are several, and the "United States" are one."""
    singulars = [reading.lemma for reading in english().readings(last) if reading.form == "plural"]
    if not singulars or singulars == [last]:
        return last
    singular = next(each for each in singulars if each != last)
    one = phrase.removesuffix(last) + singular
    if one in given or one.replace("-", " ") in compounds("noun"):
        return singular
    return last if phrase.replace("-", " ") in compounds("noun") else singulars[0]


def _phrase_lemma(phrase: str, gap: str, given: dict[str, int]) -> str:
    """A noun phrase goes into the singular. Other phrases stay, unless others gave the lemma."""
    if phrase.endswith("'s") and phrase[:-2] in given and phrase[:-2] not in closed.FUNCTION_WORDS:
        return phrase[:-2]
    words = phrase.replace("-", " ").split()
    first, last = words[0], words[-1]
    if keeps_hyphen(phrase) and len(words) > 1:
        weights = lemma_weights(last, gap if first == "re" else "noun")
        return phrase.removesuffix(last) + max(weights, key=weights.__getitem__)
    if len(words) == 2 and last in _PARTICLES:
        return phrase[:-1]
    singular = _singular_in(phrase, last, given)
    noun_phrase = phrase.removesuffix(last) + singular
    plain = gap not in ("verb", "base", "infinitive") and closed.FUNCTION_WORDS.isdisjoint(words)
    counted = first in QUANTIFIERS or first == "few" or numeral_key(first).isdigit()  # "two dogs"
    if singular != last and ((plain and not counted) or noun_phrase in given):
        return noun_phrase
    if is_compound(phrase):  # "Watering can" is no form of "water can".
        return phrase
    verb_phrases = (r.lemma + phrase.removeprefix(first) for r in english().readings(first))
    return next((other for other in verb_phrases if other != phrase and other in given), phrase)
