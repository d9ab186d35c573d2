"""What a form can be a form of, before anything is known of where it was given."""

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from .dictionary import Dictionary

_PLURAL_IN_USE = 10**-5.7
_DECLENSION = re.compile("e[mnrs]?$")
_SHARE = 0.1  # of a form's frequency, which a word's other forms must have for it to be likely
_DECLINED = 0.05  # likewise, for two of an adjective's endings
_SELDOM, _EVERY_PAGE = 10**-6, 10**-3.2
_MOSTLY = 1.5  # times a form's frequency, which its whole verb must have
_SHORTEST_PART, _SHORT_PART = 4, 10**-5  # a compound's part of fewer letters must be this frequent
_FUNCTION_WORD = 10**-2.8
_LINKS = ("s", "n", "e", "o")
_LONGEST_WORD = 60
_GUESSED_ENDING = 2  # letters; a guess that cuts more needs the item's support


class Readings(NamedTuple):
    usual: str  # the lemma where nothing tells
    noun: str | None = None  # its lemma if it is a noun
    other: str | None = None  # its lemma if it is none
    verb: bool = False  # `other` is a verb

    @property
    def ambiguous(self) -> bool:
        return self.other not in (None, self.noun or self.usual)

    @property
    def kind(self) -> str:
        """What it can only be: a "noun", a "verb" or some "other" word. Else empty."""
        if self.other is None:
            return "noun" if self.noun else ""
        return "" if self.noun or self.ambiguous else "verb" if self.verb else "other"


def is_stem(word: str, verb: str) -> bool:
    """Nouns often look like that: Klingel and klingeln, brosse and brosser."""
    return word != verb and verb.startswith(word[:-1] if word[-1] in "aeo" else word)


class Reader:
    def __init__(self, dictionary: Dictionary) -> None:
        self._dictionary, self._grammar = dictionary, dictionary.grammar
        self._infinitives = tuple(self._grammar.infinitives)
        self.readings = lru_cache(1 << 17)(self._readings)
        self.head = lru_cache(1 << 17)(self._head)

    def _readings(self, word: str) -> Readings:
        if len(word) > _LONGEST_WORD:
            return Readings(word)
        read = self._by_case if self._grammar.capital_nouns else self._by_ending
        spellings = self._dictionary.spellings(word)
        found = next(filter(None, map(read, spellings)), None)
        if found is None:
            found = self._unlikely(word) if spellings else self._unlisted(word)
        key = self._dictionary.letters.key
        own = key(word)

        def as_typed(lemma: str) -> str:
            """The dictionary's "Schloß" is no lemma of "Schloss", nor its "él" of "ella"."""
            lemma = lemma.lower()
            return word if key(lemma) == own or lemma in self._grammar.pronouns else lemma

        usual, noun, other, verb = found
        return Readings(as_typed(usual), noun and as_typed(noun), other and as_typed(other), verb)

    def _by_case(self, word: str) -> Readings | None:
        """German lists "Wiese" and "wiese" apart, but people type either for both."""
        dictionary, capital = self._dictionary, word.capitalize()
        noun, other = dictionary.lemma(capital), dictionary.lemma(word)
        if noun and noun.islower():
            noun, other = None, other or noun
        if other and not other.islower():
            noun, other = noun or other, None
        if other and (stem := self._adjective_stem(word, other)):
            return self._adjective_or_noun(word, stem, noun, other)
        if noun is None:
            return self._without_noun(word, other) if other else None
        if dictionary.is_headword(capital) and word != f"{noun.lower()}n":
            noun = word
        usual = other if other and self._is_mostly(word, other, noun) else noun
        return Readings(usual, noun, other, self._is_verb(word, other))

    def _adjective_stem(self, word: str, lemma: str) -> str | None:
        """Only adjectives take -em."""
        stem = _DECLENSION.sub("", word)
        return stem if stem != word and self._dictionary.lemma(f"{stem}em", 0) == lemma else None

    def _adjective_or_noun(self, word: str, stem: str, noun: str | None, other: str) -> Readings:
        """Most adjectives are listed as nouns too. "Großes" is in use, but "taubes" hardly."""
        frequency = self._dictionary.frequency
        declined = frequency(f"{stem}em") + frequency(f"{stem}es")
        adjective = frequency(word) < _SELDOM or declined >= _DECLINED * frequency(word)
        if noun is None and adjective:
            return Readings(other, None, other, self._is_verb(word, other))
        own = not adjective and self._dictionary.is_headword(word.capitalize())
        if noun is None or own or noun.lower().startswith(f"{stem}e"):
            noun = f"{stem}e" if word.endswith("en") and not own else word
        return Readings(other if adjective else noun, noun, other)

    def _is_mostly(self, word: str, other: str, noun: str) -> bool:
        """Whether the form belongs to `other` where nothing tells, and not to the noun."""
        dictionary, frequency = self._dictionary, self._dictionary.frequency
        stem = other.removesuffix("n").removesuffix("e")
        conjugated = (dictionary.lemma(stem + ending, rarest=0) for ending in ("te", "ete", "t"))
        if other == word and other not in conjugated:
            return True  # no verb: "mitten"
        forms = dictionary.forms.get(other, ())
        sure = sum(frequency(form) for form in forms if not dictionary.lemma(form.capitalize(), 0))
        if sure < _SHARE * frequency(word):  # "stunden" is hardly ever the verb
            return False
        if noun != word:
            return other == word or frequency(other) > frequency(noun)
        return frequency(word) > _EVERY_PAGE  # "habe", "muss"

    def _by_ending(self, word: str) -> Readings | None:
        dictionary = self._dictionary
        lemma = dictionary.lemma(word)
        if lemma and self._is_mostly_name(word, lemma):
            return Readings(word, word)
        own = dictionary.is_headword(word) or (lemma and self._has_own_plural(word))
        if own and not (lemma and self._is_s_plural(word, lemma)):
            return self._own_word(word, lemma or word)
        if lemma is None:
            return None
        if self._is_verb(word, lemma):
            return self._without_noun(word, lemma)
        singular = self._nearest(word, lemma)
        # "Gata" is a noun, or a form of an adjective.
        return Readings(lemma, singular, None if singular == lemma else lemma)

    def _is_mostly_name(self, word: str, lemma: str) -> bool:
        """Paris is also the plural of "pari", but far too frequent for that."""
        dictionary, name = self._dictionary, word.capitalize()
        frequent = dictionary.frequency(word) > 6 * dictionary.frequency(lemma)
        return frequent and dictionary.lemma(name) == name

    def _own_word(self, word: str, lemma: str) -> Readings:
        """A headword stays, though it may be a verb's form too."""
        if lemma == word and self._is_verb(word, word):
            return Readings(word)
        if self._grammar.plural_in_s and lemma == word and self._dictionary.forms.get(f"{word}r"):
            lemma = f"{word}r"  # "compra" is listed only as the noun
        if self._is_verb(word, lemma) and lemma != word:
            return Readings(word, word, lemma, verb=True)
        if self._is_verb(word, word) and word.startswith(lemma):
            return Readings(lemma, lemma, word, verb=True)  # Dutch "boeken"
        return Readings(word, word)

    def _without_noun(self, word: str, lemma: str) -> Readings:
        """A stem that its verb cannot account for is an unlisted noun: Klingel, gatinho."""
        verb, frequency = self._is_verb(word, lemma), self._dictionary.frequency(word)
        if verb and is_stem(word, lemma):
            use = self._dictionary.inflected_use(lemma) + self._dictionary.frequency(lemma)
            bare_stem = self._grammar.capital_nouns and word.endswith(("el", "er"))
            if bare_stem or use < _MOSTLY * frequency:
                return Readings(word, word, lemma, verb)
        return Readings(lemma, None, lemma, verb)

    def _is_s_plural(self, word: str, lemma: str) -> bool:
        return self._grammar.plural_in_s and word in (f"{lemma}s", f"{lemma.removesuffix('e')}es")

    def _is_verb(self, word: str, lemma: str | None) -> bool:
        """The lemma of "livres" ends like an infinitive, but a verb seldom just adds a plural."""
        return (
            lemma is not None
            and lemma.endswith(self._infinitives)
            and not self._is_s_plural(word, lemma)
        )

    def _has_own_plural(self, word: str) -> bool:
        """The dictionary lacks the noun "été", but "étés" is in use and is nothing else."""
        plural, dictionary = f"{word}s", self._dictionary
        return (
            self._grammar.plural_in_s
            and dictionary.frequency(plural) > _PLURAL_IN_USE
            and not dictionary.knows(plural)
        )

    def _nearest(self, form: str, lemma: str) -> str:
        """Its lemma as a noun, where the dictionary has "gata" and "gatas" under "gato"."""
        if self._grammar.feminine_in_a and form.endswith(("a", "e")) and form != lemma:
            stem = form[:-1].removesuffix("h")
            plurals = (self._dictionary.lemma(stem + ending) for ending in ("e", "he"))
            both = self._dictionary.lemma(f"{stem}a") == lemma and lemma in plurals
            return f"{stem}a" if both and self._dictionary.frequency(f"{stem}a") else lemma
        if not self._grammar.plural_in_s or self._is_s_plural(form, lemma):
            return lemma
        if form.endswith("s"):
            short, frequency = form[:-1], self._dictionary.frequency
            listed = self._dictionary.lemma(short, rarest=0)
            # "Peces" is of "pez", and not of the rare word "pece".
            in_use = frequency(short) > min(frequency(form) / 2, frequency(lemma))
            same = listed == lemma or (listed == short and in_use)
            return short if same and form.endswith(("as", "es")) else lemma
        return form if self._dictionary.frequency(f"{form}s") else lemma

    def _unlikely(self, word: str) -> Readings:
        """Of a form that is listed only under a name or a rare word: "filhas" under "filhar"."""
        dictionary = self._dictionary
        if self._grammar.capital_nouns:
            rare = dictionary.lemma(word.capitalize(), rarest=0) or ""
            stem = rare[:-1]  # "Bären" under "Bäre"
            if word == f"{stem.lower()}en" and dictionary.lemma(stem) == stem:
                return Readings(stem, stem)
        return self._singular(word) or Readings(word)

    def _singular(self, word: str) -> Readings | None:
        """For a plural that the dictionary lacks or misplaces: "étés", "flores", "ratones"."""
        frequency = self._dictionary.frequency
        if word.endswith("ones") and self._dictionary.knows(stressed := f"{word[:-4]}ón"):
            return Readings(stressed, stressed)
        for singular in (word[:-1], word[:-2]):
            if self._is_s_plural(word, singular) and frequency(singular) > frequency(word) / 10:
                readings = self.readings(singular)
                if self._dictionary.knows(singular) and singular == (
                    readings.noun or readings.usual
                ):
                    return Readings(singular, singular)
        return None

    def _unlisted(self, word: str) -> Readings:
        dictionary = self._dictionary
        if plural := self._singular(word):
            return plural
        if self._grammar.capital_nouns and (head := self.head(word)):
            noun = self.readings(head).noun
            if noun and noun == self.readings(head).usual:
                lemma = word.removesuffix(head) + noun
                return Readings(lemma, lemma)
        guess = dictionary.guess(word)
        if dictionary.frequency(guess) < dictionary.frequency(word) / 100:
            return Readings(word)
        cut = len(word) - Prefix.similarity(word, guess)
        return Readings(guess) if cut <= _GUESSED_ENDING else Readings(word, None, guess)

    def _head(self, word: str) -> str | None:
        """The last part of a compound of two listed words, of which no list has all."""
        for place in range(3, min(len(word), _LONGEST_WORD) - 2):
            if self._is_part(last := word[place:]):
                first = word[:place].rstrip("-")
                if self._is_part(first) or (first.endswith(_LINKS) and self._is_part(first[:-1])):
                    return last
        return None

    def _is_part(self, part: str) -> bool:
        """Short or very frequent words turn up in misspellings by chance: "Goldfsich"."""
        dictionary, frequency = self._dictionary, self._dictionary.frequency(part)
        if len(part) < _SHORTEST_PART:  # only a noun that is often inflected: Tür, Eis
            return (
                frequency > _SHORT_PART
                and dictionary.lemma(part) is None
                and dictionary.inflected_use(part.capitalize()) > _SELDOM
            )
        least = _SELDOM if len(part) == _SHORTEST_PART else 0
        return least < frequency < _FUNCTION_WORD and dictionary.knows(part)
