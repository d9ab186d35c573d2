"""Which words are doubted, and what each may be a slip for."""

from rapidfuzz.distance import OSA

from .evidence import WORD, ItemEvidence
from .vocabulary import Standing, within

Near = dict[str, int]  # candidates, with their distance in edits


def near_in_item(evidence: ItemEvidence) -> dict[str, Near]:
    """The words worth judging, each with the item's answers that it may be a slip for."""
    tally, standing, sound = evidence.tally, evidence.study.standing, evidence.study.sound
    near: dict[str, Near] = {word: {} for word in tally if standing[word] < Standing.RARE}
    if near:
        phrases = [phrase for phrase, _ in evidence.phrases.most_common(50)]
        for word, other, edits in within(list(near), evidence.favourites + phrases, 4):
            if edits <= (len(other) + 2) // 3 + 2 * (sound[word] == sound.get(other)):
                near[word][other] = edits
    if repeated := [word for word in evidence.favourites if tally[word] > 1]:
        listed = [word for word in tally if word not in near]
        for word, other, edits in within(listed, repeated, 2):
            if tally[other] >= 2 * tally[word] and (edits == 1 or sound[word] == sound[other]):
                near.setdefault(word, {})[other] = edits
    return near


def needs_dictionary(word: str, near: Near, evidence: ItemEvidence) -> bool:
    """Most slips are one edit from an answer that several gave, which no suggestion would beat."""
    standing = evidence.study.standing
    return (
        standing[word] == Standing.UNKNOWN
        and len(word) > 2
        and not any(
            edits == 1 and standing.get(other) == Standing.COMMON and evidence.given(other) > 2
            for other, edits in near.items()
        )
    )


def may_mean(word: str, other: str, evidence: ItemEvidence) -> bool:
    """A listed word is only taken for a commoner answer, and one name never for another."""
    study = evidence.study
    standing, theirs = study.standing[word], study.standing.get(other)
    commoner = evidence.given(other) > evidence.given(word)
    if standing == Standing.UNKNOWN:
        status = evidence.vocabulary.status
        better = (evidence.given(other), status(other)) > (evidence.given(word), status(word))
        return better or theirs != Standing.UNKNOWN
    if theirs == Standing.UNKNOWN or standing == theirs == Standing.NAME:
        return False
    return commoner and study.root[word] != study.root.get(other)


def same_letters(word: str, near: Near, evidence: ItemEvidence) -> str:
    """What the word is but for an apostrophe, a space or a hyphen: "mcdonalds", "tshirt"."""
    standing = evidence.study.standing
    possessive = f"{word.removesuffix('s')}'s"
    if word[-1] == "s" and standing[word] < Standing.RARE and possessive in evidence.tally:
        return possessive
    if standing[word] != Standing.UNKNOWN or not (phrase := evidence.spaced(word)):
        return ""
    # Among many a "creation", "cration" is no "c-ration".
    rivals = {other for other, edits in near.items() if edits == 1 and other.isalpha()}
    return phrase if evidence.given(phrase) or rivals <= set(WORD.findall(phrase)) else ""


def suggested(word: str, suggestions: list[str], evidence: ItemEvidence) -> Near:
    """What the word may mean though nobody else gave that. A possessive stays one: "Patak's"."""
    vocabulary = evidence.vocabulary
    others = {*suggestions, vocabulary.misspells(word)} - {""}
    # The largest dictionaries have some misspellings: "calender".
    others = {
        other
        if vocabulary.status(other).standing >= Standing.RARE
        else vocabulary.misspells(other) or other
        for other in others
    }
    return {o: OSA.distance(word, o) for o in others if o[-1] == "s" or not word.endswith("'s")}
