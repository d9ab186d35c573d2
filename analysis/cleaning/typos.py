"""How likely a slip is. A cost is minus log10 of a probability: 3 means one time in a thousand."""

from functools import lru_cache
from itertools import permutations, product
from math import inf

from rapidfuzz.distance import Hamming, Indel, Levenshtein

_ONSET = 1.7  # of erring at all; paid once, since slips come in clusters
_DOUBLED = 1.1  # a letter typed twice, or once instead of twice
_DROPPED = 1.3
_SKIPPED = 0.5  # each further letter dropped with it: "repition"
_CUT_SHORT = 1.2  # the last letter, as when Enter comes too soon
_SWAPPED = 1.4
_MOVED = 2.2  # a letter two or more places from its own, or two that change places: "tounge"
_VOWEL = 2.3  # one vowel for another
_ALIKE = 1.9  # a letter that can stand for the same sound
_NEIGHBOUR = 2.1  # the next key, in place of the right one
_EXTRA = 2.4  # the next key along with the right one, or a stray vowel
_STRAY = 3.1
_WRONG = 3.5
_FIRST_LETTER = 0.8  # people seldom get the start of a word wrong
_BY_EAR_ONSET, _BY_EAR_SHARE = 2.2, 0.55  # edits that keep the sound cost only this share
_SOUNDED_OUT = 4.5  # of spelling a whole word by ear, with the costs below for each difference
_EDIT, _OTHER_VOWEL, _SOUND = 0.5, 0.8, 1.7
_SHORT_WORD = 0.2  # more for a vowel, with each letter that the word has under seven

_SAME_SOUND = (("ph", "f"), ("ght", "t"), ("qu", "kw"), ("x", "ks"), ("ti", "sh"))
_SAME_SOUND += (("le", "al"), ("le", "el"), ("ys", "ies"), ("ch", "k"), ("dg", "j"))
_VOWELS = "aeiouy"
_KEYS = {
    key: (row, column + row / 3)
    for row, keys in enumerate(("1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for column, key in enumerate(keys)
}
_NEIGHBOURS = {
    (key, other)
    for (key, (row, x)), (other, (other_row, other_x)) in product(_KEYS.items(), repeat=2)
    if key != other and abs(row - other_row) <= 1 and abs(x - other_x) < 1.01
}
_REPLACED = (
    dict.fromkeys(_NEIGHBOURS, _NEIGHBOUR)
    | {pair: _ALIKE for group in ("ckq", "cs", "sz", "gj", "mn") for pair in permutations(group, 2)}
    | {pair: _ALIKE + 0.5 for group in ("dt", "bp", "fv", "uw") for pair in permutations(group, 2)}
    | dict.fromkeys(permutations(_VOWELS, 2), _VOWEL)
)


def lowest_cost(edits: int, missing: int, same_sound: bool) -> float:
    """A bound that saves pricing candidates which cannot win. `missing` letters were not typed."""
    least = _DOUBLED + (edits - 1) * (_SKIPPED if missing == edits else _DOUBLED)
    keyed = _ONSET + least
    return min(keyed, _BY_EAR_ONSET + _BY_EAR_SHARE * least) if same_sound else keyed


def ear_cost(typed: str, meant: str, edits: int, sounds: int) -> float:
    """Of a word that was sounded out, however far its letters then are: "sykology"."""
    if sounds > 1:
        return inf
    vowels = Levenshtein.distance(_vowels(typed), _vowels(meant))
    short = _SHORT_WORD * max(0, 7 - len(typed))
    return _SOUNDED_OUT + _EDIT * edits + (_OTHER_VOWEL + short) * vowels + _SOUND * sounds


def _vowels(word: str) -> list[str]:
    """Sound keys ignore vowels, which are most of what tells short words apart."""
    return [vowel for vowel in word.removesuffix("e").replace("y", "i") if vowel in _VOWELS]


def slip_cost(typed: str, meant: str, same_sound: bool) -> float:
    """The cheaper of two stories: the fingers slipped, or the word was spelled by ear."""
    edits = _keying_cost(typed, meant)
    if edits > _MOVED and sorted(typed) == sorted(meant):
        moved = 2 in (Indel.distance(typed, meant), Hamming.distance(typed, meant))
        edits = _MOVED if moved else edits
    keyed = _ONSET + edits + _FIRST_LETTER * (typed[0] != meant[0])
    if not same_sound:
        return keyed
    for letters, sound in _SAME_SOUND:
        if (letters in typed) != (letters in meant):
            respelled = typed.replace(letters, sound), meant.replace(letters, sound)
            edits = min(edits, _ALIKE + _keying_cost(*respelled))
    share = _BY_EAR_SHARE + 0.15 * max(0, 6 - len(typed))
    return min(keyed, _BY_EAR_ONSET + share * edits)


@lru_cache(1 << 16)
def _keying_cost(typed: str, meant: str) -> float:
    """A weighted Damerau-Levenshtein distance over the part in which the two words differ."""
    start, shorter = 0, min(len(typed), len(meant))
    while start < shorter and typed[start] == meant[start]:
        start += 1
    end = 0
    while end < shorter - start and typed[-1 - end] == meant[-1 - end]:
        end += 1
    got, wanted = typed[start : len(typed) - end], meant[start : len(meant) - end]
    if wanted and not got:
        first = _lost_cost(meant, start) if end else min(_CUT_SHORT, _lost_cost(meant, start))
        return first + _SKIPPED * (len(wanted) - 1)
    extra = [_extra_cost(typed, start + i, i + 1 == len(got)) for i in range(len(got))]
    lost = [_lost_cost(meant, start + j) for j in range(len(wanted))]
    rows = [[sum(lost[:j]) for j in range(len(wanted) + 1)]]
    for i, key in enumerate(got):
        above = rows[i]
        row = [above[0] + extra[i]]
        for j, letter in enumerate(wanted):
            replaced = 0 if key == letter else _REPLACED.get((key, letter), _WRONG)
            cost = min(above[j] + replaced, above[j + 1] + extra[i], row[j] + lost[j])
            if i and j and key == wanted[j - 1] and letter == got[i - 1]:
                cost = min(cost, rows[i - 1][j - 1] + _SWAPPED)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]


def _beside(word: str, place: int) -> str:
    return word[max(place - 1, 0) : place] + word[place + 1 : place + 2]


def _extra_cost(typed: str, place: int, last: bool) -> float:
    """Only one letter of a pair is the doubled one: "tassles" is no "tales" with a held key."""
    key, beside = typed[place], _beside(typed, place)
    if typed.endswith(key, 0, place) or (last and key in beside):
        return _DOUBLED
    if key in _VOWELS or any((key, other) in _NEIGHBOURS for other in beside):
        return _EXTRA
    return _STRAY - 0.6 * (key in typed[:place] or key in typed[place + 1 :] or key == "h")


def _lost_cost(meant: str, place: int) -> float:
    return _DOUBLED if meant[place] in _beside(meant, place) else _DROPPED
