"""Correcting spelling: a verdict on each doubted word, and its doubt for review."""

from collections.abc import Container, Sequence
from math import inf
from typing import NamedTuple

from .answers import Answer, Item
from .candidates import Near, may_mean, near_in_item, needs_dictionary, same_letters, suggested
from .evidence import ItemEvidence, StudyEvidence, count_words, with_words, words_of
from .scores import score_readings
from .spacing import rule_between
from .vocabulary import Standing, Vocabulary

_WELL_KNOWN_NAME = -7.5
_IN_PLACE = 0.3  # the relatedness at which a word is among its kind: a lute among flutes
_AT_HOME = 2.0  # the relatedness at which even an unlisted word is safe: a name among names
_NO_RIVAL = 0.02  # a reading less probable than this is not worth proposing
_UNKNOWN_KEPT = 0.05  # the least doubt about a word that no dictionary has


class Verdict(NamedTuple):
    word: str
    rival: str  # the next best reading
    doubt: float
    reason: str
    listed: bool = False  # the word is in the dictionary, and was kept


def correct_spelling(items: Sequence[Item], gaps: Sequence[str], vocabulary: Vocabulary) -> None:
    tallies = [count_words(item) for item in items]
    study = StudyEvidence(tallies, vocabulary)
    evidences = [ItemEvidence(*each, study) for each in zip(items, gaps, tallies, strict=True)]
    suspects = [near_in_item(evidence) for evidence in evidences]
    suggestions = vocabulary.near(
        word
        for evidence, words in zip(evidences, suspects, strict=True)
        for word, near in words.items()
        if needs_dictionary(word, near, evidence)
    )
    for item, evidence, words in zip(items, evidences, suspects, strict=True):
        written = item.written
        verdicts = {
            word: verdict
            for word, near in words.items()
            if word not in written and (verdict := _judge(word, near, suggestions, evidence))
        }
        # A slip for a word that is itself corrected follows it.
        verdicts = {
            word: verdict._replace(word=verdicts.get(verdict.word, verdict).word)
            for word, verdict in verdicts.items()
        }
        for answer in item.answers if verdicts else ():
            if answer.text in verdicts or not answer.text.isalpha():
                _apply(answer, verdicts, evidence.phrases)


def _apply(answer: Answer, verdicts: dict[str, Verdict], phrases: Container[str]) -> None:
    typed = answer.text
    words = words_of(typed)
    found = {word: verdicts[word] for word in words if word in verdicts}
    # "Walkie" is no slip for the "talkie" beside it.
    found = {word: v for word, v in found.items() if v.word == word or v.word not in words}
    if not found:
        return
    chosen = {word: verdict.word for word, verdict in found.items()}
    text = with_words(typed, chosen)
    answer.change(text, rule_between(typed, text, "spelling"))
    answer.misspellings = {meant: word for word, meant in chosen.items()}
    doubted, verdict = max(found.items(), key=lambda pair: pair[1].doubt)
    chosen[doubted] = verdict.rival
    proposal = with_words(typed, chosen)
    # A word inside a phrase is doubted only if others gave the phrase that it would make.
    if not verdict.listed or len(words) == 1 or proposal in phrases:
        answer.question(verdict.doubt, proposal, verdict.reason)


def _judge(
    word: str, near: Near, suggestions: dict[str, list[str]], evidence: ItemEvidence
) -> Verdict | None:
    standing = evidence.study.standing[word]
    unknown = standing == Standing.UNKNOWN
    near = {other: edits for other, edits in near.items() if may_mean(word, other, evidence)}
    if standing == Standing.COMMON:
        rival = max(sorted(near), key=evidence.given, default=None)
        return _possible_slip(word, rival, 0, evidence) if rival else None
    if form := same_letters(word, near, evidence):
        return Verdict(form, word, 0, "")
    plain_slip = standing in (Standing.UNKNOWN, Standing.OBSCURE)
    if plain_slip and (form := evidence.vocabulary.inflected_by_rule(word)):
        return Verdict(form, word, 0, "")
    others = suggested(word, suggestions.get(word, []), evidence)
    if not (unknown or near or others):
        return None
    splits = evidence.vocabulary.splits(word) if unknown and word in suggestions else {}
    scores = score_readings(word, others | near, splits, evidence)
    ranked = sorted(scores, key=lambda other: (-scores[other], other))
    chosen = ranked[0] if ranked[0] != word and _may_change(word, ranked[0], evidence) else word
    odds = {other: 10 ** (scores[other] - scores[ranked[0]]) for other in ranked}
    doubt = 1 - odds[chosen] / sum(odds.values())
    rival = next((other for other in ranked if other != chosen), word)
    proposal = rival if doubt >= _NO_RIVAL else word
    what = "in no dictionary" if unknown else "a rare word or a name"
    if chosen != word:
        doubt = doubt if evidence.given(chosen) and unknown else max(doubt, _NO_RIVAL)
        return Verdict(chosen, proposal, doubt, f"'{word}' is {what}, and is read as '{chosen}'.")
    if near and not unknown:
        rival = max(sorted(near), key=lambda other: scores.get(other, -inf))
        return _possible_slip(word, rival, doubt, evidence)
    doubt = max(doubt, _UNKNOWN_KEPT * unknown)
    return Verdict(word, proposal, doubt, f"'{word}' is {what}, and is kept.", listed=not unknown)


def _possible_slip(word: str, rival: str, doubt: float, evidence: ItemEvidence) -> Verdict:
    """Listed words are protected. In truth, many of those beside a favourite are slips."""
    given = evidence.given(rival)
    reason = f"'{word}' is a word and is kept, but may be a slip for '{rival}' ({given} answers)."
    doubt = max(doubt, _NO_RIVAL + 0.5 * (given - evidence.given(word)) / evidence.size)
    return Verdict(word, rival, doubt, reason, listed=True)


def _may_change(word: str, other: str, evidence: ItemEvidence) -> bool:
    """Spelling alone never changes a dictionary word, and nothing changes a common one.

    A rare one may be what the web writes for the other ("trolly"), or spoil a compound ("ice
    creme"). If it is out of place, it may also be a homophone, or have a letter missing or moved.
    So may a well-known name, but with a letter replaced it is another: "mara" is no "mary".
    """
    vocabulary = evidence.vocabulary
    standing, chance, _ = vocabulary.status(word)
    known = standing == Standing.RARE or (standing == Standing.NAME and chance > _WELL_KNOWN_NAME)
    if not (known or vocabulary.usage(word)) or vocabulary.misspells(word) == other:
        return True
    if evidence.in_phrase(other, word) > evidence.in_phrase(word, word):
        return True
    related = evidence.topic.belonging(word)
    if not known:
        return related <= _AT_HOME or bool(vocabulary.misspells(word))
    lacks_letter = len(other) == len(word) + 1 and word[0] == other[0]
    replaced = standing == Standing.NAME and len(word) == len(other)
    homophone = not replaced and vocabulary.sound(word) == vocabulary.sound(other)
    close = lacks_letter or homophone or sorted(word) == sorted(other)
    return close and related <= _IN_PLACE
