"""Choosing between a form's readings, by the gap, the typed capital and the other answers."""

from collections import Counter, defaultdict

from ..answers import Answer
from .readings import Reader, Readings, is_stem

_CLEAR = 0.75  # of the answers that can be only one kind of word, for the item to be of that kind
_FEW = 0.2  # so many of those for each who gave a word say nothing of it
# Points for a noun, or against it.
_GAP, _KIND, _CAPITAL, _SMALL_LETTER, _SAME_LEMMA, _LONE = 3, 2, 2.5, 1, 1.5, 0.5


def find_lemmas(answers: list[Answer], gap: str, reader: Reader, *, capital_nouns: bool) -> None:
    readings = {a.text: reader.readings(a.text) for a in answers if " " not in a.text}
    lemmas = {word: each.usual for word, each in readings.items()}
    unsure = {word: each for word, each in readings.items() if each.ambiguous or each.verb}
    if unsure:
        evidence = _Evidence(answers, readings, gap, capital_nouns)
        lemmas |= {word: evidence.lemma(word, each) for word, each in unsure.items()}
    for answer in answers:
        answer.completion = lemmas.get(answer.text, answer.text)
    if unsure:
        _question(answers, unsure)


def _question(answers: list[Answer], unsure: dict[str, Readings]) -> None:
    """The choice moves a count only where others gave the lemma that was passed over."""
    counted = {answer.completion for answer in answers}
    for answer in answers:
        readings = unsure.get(answer.text)
        for rival in (readings.noun, readings.other) if readings else ():
            if rival and rival != answer.completion and rival in counted:
                reason = f"Counted as '{answer.completion}', but it is also a form of '{rival}'."
                answer.question(0.2, rival, reason, of_lemma=True)


class _Evidence:
    """What an item says of its ambiguous words. All who gave one word get one lemma."""

    def __init__(
        self, answers: list[Answer], readings: dict[str, Readings], gap: str, capital_nouns: bool
    ) -> None:
        self._gap, self._capital_nouns = gap, capital_nouns
        self._sure = {word for word, each in readings.items() if not each.ambiguous}
        self._given: Counter[str] = Counter()  # the answers with those words, by lemma
        self._counts: dict[str, int] = defaultdict(int)
        self._capitals: dict[str, int] = defaultdict(int)  # how many more typed one than did not
        for answer in answers:
            self._counts[answer.text] += answer.count
            self._capitals[answer.text] += answer.count * _case(answer) if capital_nouns else 0
        kinds: Counter[str] = Counter()
        capitals: Counter[str] = Counter()
        for word, each in readings.items():
            if word in self._sure:
                self._given[each.usual] += self._counts[word]
            if kind := each.kind:
                kinds[kind] += self._counts[word]
                capitals[kind] += self._capitals[word]
        self._votes = kinds.total()
        self._kind = next((kind for kind, n in kinds.items() if n >= _CLEAR * self._votes), "")
        if gap == "lone" and self._kind != "noun":  # a cue calls up words of all kinds
            self._kind = ""
        # Phones give every answer a capital, and many people give none.
        self._capital_tells = capitals["verb"] + capitals["other"] <= 0
        self._small_letter_tells = capitals["noun"] > 0

    def lemma(self, word: str, readings: Readings) -> str:
        usual, noun, other, verb = readings
        if noun and other:
            points = self._for_noun(word, noun, other, verb)
            return noun if points > 0 else other if points < 0 else usual
        if other and self._others(word, other):
            return other
        # No dictionary has every noun that looks like a verb's form.
        among_nouns = self._kind == "noun" and (self._gap == "nominal" or is_stem(word, usual))
        return word if self._gap == "noun" or (among_nouns and self._gap != "verb") else usual

    def _others(self, word: str, lemma: str) -> int:
        """How many gave another word that is surely a form of the lemma."""
        return self._given[lemma] - self._counts[word] * (word in self._sure)

    def _for_noun(self, word: str, noun: str, other: str, verb: bool) -> float:
        """`other` is a verb, an adjective, or the masculine of a word that has both genders."""
        if not (verb or self._capital_nouns):
            return self._gap != "open"
        gaps = {
            "noun": _GAP,
            "nominal": _KIND * verb,
            "verb": -_GAP,
            "lone": _LONE * (word == noun),
        }
        points = gaps.get(self._gap, 0)
        enough = _FEW * self._counts[word]
        if self._votes >= enough:
            # Among adjectives, "weiß" is no verb either.
            kinds = {"noun": _KIND, "verb": -_KIND * verb, "other": _KIND / 2 if verb else -_KIND}
            points += kinds.get(self._kind, 0)
        if self._capitals[word] > 0:
            points += _CAPITAL * self._capital_tells
        elif self._capitals[word] < 0:
            points -= _SMALL_LETTER * self._small_letter_tells
        with_noun, with_other = (self._others(word, lemma) >= enough for lemma in (noun, other))
        return points + _SAME_LEMMA * (with_noun - with_other)


def _case(answer: Answer) -> int:
    """1 if the word was typed with a capital, -1 if without, and 0 if all in capitals."""
    last = answer.response.rstrip().rpartition(" ")[2]
    return 1 if last.istitle() else -1 if last.islower() else 0
