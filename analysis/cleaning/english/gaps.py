"""What part of speech a gap calls for, and so which lemma an ambiguous word has there."""

from collections import defaultdict
from functools import lru_cache

from ....core import function_words as closed
from ....core.lexicon import FORMS, english
from ....core.prompts import verb_cue
from ..answers import Item

# How well each form suits each kind of gap. "open" is a gap of no known kind, or none at all:
# people then answer with dictionary forms, so "rose" is the flower.
_GAPS = ("noun", "verb", "adjective", "open")
_FITS = {
    "singular": (1, 0.01, 0.1, 1),
    "plural": (1, 0.0003, 0.05, 1),
    "base": (0.01, 1, 0.01, 0.5),
    "third": (0.001, 1, 0.001, 0.05),
    "ing": (1e-5, 1, 0.5, 0.5),
    "past": (0.003, 1, 0.5, 0.5),
    "irregular": (1e-6, 1, 0.1, 1e-4),
    "adjective": (0.1, 0.03, 1, 0.7),
    "compared": (0.001, 0.03, 1, 0.02),
    "adverb": (0.01, 0.1, 0.3, 0.3),
    "function": (0.03, 0.1, 0.1, 0.1),
}
FITS = {gap: {form: fits[n] for form, fits in _FITS.items()} for n, gap in enumerate(_GAPS)}
FITS["modified"] = FITS["noun"] | {"adjective": 1, "compared": 1, "past": 0.3}
# In "saw the eagles ___", "soar" is a verb but "soaring" describes the eagles.
FITS["infinitive"] = FITS["verb"] | {"ing": 1e-5}
FITS["predicate"] = FITS["open"] | {"adjective": 1, "past": 0.03, "irregular": 0.03}  # "was bored"
FITS["base"] = FITS["verb"]
# Forms that are their own lemma in such a gap: "to saw", "too bored", "a spoiled child".
_AS_THEY_ARE = {"base": {"base"}, "adjective": {"adjective"}, "modified": {"adjective"}}

_BEFORE_NOUN = (closed.ARTICLES | closed.POSSESSIVES | {"of", "with", "from", "into"}) - {"her"}
_AFTER_NOUN = closed.FUNCTION_WORDS - {"and", "or", "but"}
_BEFORE_ADJECTIVE = {"very", "quite", "extremely", "rather", "too"}
_LINKING = {"felt", "feel", "feels", "feeling", "seemed", "seems", "became", "so"}
# After these a participle describes the subject: "got bored", "looked tired".
_BEFORE_PREDICATE = closed.BE | _LINKING - {"so"} | {"get", "gets", "got", "gotten", "getting"}
_BEFORE_PREDICATE |= {"look", "looks", "looked", "looking", "seem", "become", "becomes", "sounded"}
_BEFORE_PREDICATE |= {"sounds", "appeared", "appears", "stay", "stayed", "remain", "remained"}
_BEFORE_PREDICATE |= {"you're", "we're", "they're", "he's", "she's", "it's"}
_ADVERBS = {"not", "so", "all", "always", "never", "still", "already", "just", "pretty", "more"}


def gap_kind(item: Item) -> str:
    """Told by the words beside the gap where they leave no doubt, else by the item's answers."""
    if verb_cue(item.prompt) and not item.asks:
        return "noun"
    if not item.context.is_sentence:
        return "open"
    previous, after = item.context.previous, item.context.after
    if previous in _BEFORE_NOUN:
        return "modified" if item.asks or (after and after[0] not in _AFTER_NOUN) else "noun"
    if previous in closed.MODALS and not _BEFORE_NOUN & set(item.context.before[-2:]):
        return "base"
    if previous in closed.SUBJECTS:
        return "verb"
    if previous in _BEFORE_ADJECTIVE:
        return "adjective"
    if after and _mostly(previous, "verb") and _mostly(after[0], "noun"):
        return "modified"  # "bought ___ vegetables"
    votes = {"noun": 0.0, "verb": 0.0, "adjective": 0.0, "open": 1.0}
    votes["adjective"] += 2 * (previous in _LINKING)
    votes["verb"] += 2 * (previous == "to" or (bool(after) and after[0] in _BEFORE_NOUN - {"of"}))
    for answer in item.answers:
        for pos, share in _parts_of_speech(answer.text):
            votes[pos] += share * answer.count**0.5
    kind = max(votes, key=votes.__getitem__)
    if votes[kind] <= 0.6 * sum(votes.values()):
        kind = "open"
    if kind in ("verb", "open") and _before_adverbs(item.context.before) in _BEFORE_PREDICATE:
        return "predicate"
    if kind == "verb" and previous == "to":
        return "base"
    return "infinitive" if kind == "verb" and _bare_verbs_after_noun(item) else kind


def _mostly(word: str, pos: str) -> bool:
    content = word not in closed.FUNCTION_WORDS and word not in closed.TIMES
    return content and sum(share for its, share in _parts_of_speech(word) if its == pos) > 0.8


def _before_adverbs(words: list[str]) -> str:
    """The "was" of "was not really"."""
    return next((w for w in reversed(words) if w not in _ADVERBS and not w.endswith("ly")), "")


def _bare_verbs_after_noun(item: Item) -> bool:
    def form(word: str) -> str:
        return next((reading.form for reading in english().readings(word)), "")

    inflected = ("ing", "past", "irregular", "third")
    others = sum(answer.count for answer in item.answers if form(answer.text) in inflected)
    mostly_bare = others < 0.1 * sum(answer.count for answer in item.answers)
    return mostly_bare and form(item.context.previous) in ("singular", "plural")


@lru_cache(1 << 17)
def _parts_of_speech(word: str) -> tuple[tuple[str, float], ...]:
    shares: dict[str, float] = defaultdict(float)
    for reading in english().readings(word):
        pos = FORMS[reading.form]
        shares[pos if pos in _GAPS else "open"] += reading.share
    return tuple(shares.items())


@lru_cache(1 << 17)
def lemma_weights(word: str, gap: str) -> dict[str, float]:
    """Each lemma that the word may have in this kind of gap, with a weight."""
    readings = english().readings(word)
    if any(form in _AS_THEY_ARE.get(gap, ()) and lemma == word for lemma, form, _ in readings):
        return {word: 1.0}
    if gap == "modified" and any(form == "past" for _, form, _ in readings):  # "iced tea"
        return {word: 1.0}
    weights: dict[str, float] = defaultdict(float)
    for lemma, form, share in readings:
        weights[lemma] += share * FITS[gap][form]
    return dict(weights) or {word: 1.0}
