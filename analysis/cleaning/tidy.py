"""What is done to an answer in any language: case, punctuation, remarks and alternatives."""

import re
import unicodedata
from functools import cache

from .answers import Answer

_QUOTES = str.maketrans("‘’‛´ʼ′‐‑‒–−", "''''''-----")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff\ufe0e\ufe0f\u20e3"))
_REMARK = re.compile(r"[(\[{][^()\[\]{}]*(?:[)\]}]|$)")
_EMOTICON = re.compile(r"(?<=\w)\s+(?:[:;=]-?[dpo3]|<3)$")
SEPARATOR = r"(?<=[^\W\d_]{2})(?:\s?[/|\\]\s?|[;,]\s)(?=[^\W\d_]{2}|[aAI] )"
_ALTERNATIVES = re.compile(SEPARATOR)
_PLAIN = re.compile(r"(?:[a-z]++(?: [a-z]++)*+)?\.?")
_NUMBER = r"-?[$£€]?\.?\d+(?:[.,:/]\d+)*(?:%|\+(?!\S))?"
_GRADE = r"(?<!['-])(?:[a-go]|ab)(?:(?:\+\+?|#)(?![\w+#])|-(?=[.!?]*$))"  # or note, or blood type
_SIGNED = re.compile(rf"((?<!\w)(?:{_NUMBER}|{_GRADE}))")
_MINUS = "−"  # stands in for the hyphen of those while loose ones are removed
_INITIALS = re.compile(r"(?<![\w.])(?:[^\W\d_]\.)+[^\W\d_](?!\w)")
_LOOSE = re.compile(r"(?!^'s\s)(?<![^\s'-])['-]+|(?<!['-])['-]+(?![^\s'-])|-{2,}")
_LONGEST_CHOICE = 3  # words; a longer stretch around a comma is a clause


def fold_case(response: str) -> str:
    """The answer as review.csv shows it, and as a correction finds it."""
    text = response.replace("`", "'")
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE).translate(_QUOTES))
    return " ".join(text.replace("İ", "i").lower().split())


def plain_words(text: str) -> list[str]:
    return without_punctuation(fold_case(text)).split()


def tidy(response: str, *, one_answer: bool = True) -> Answer:
    """With `one_answer`, a comma or slash separates alternatives and not parts of a phrase."""
    answer = as_written(response)
    if not answer.text.isalpha():
        if one_answer:
            take_first(answer, _ALTERNATIVES.split(answer.text))
        answer.change(without_punctuation(answer.text), "punctuation")
    return answer


def as_written(response: str) -> Answer:
    """Tidied as far as can be with its punctuation still in place."""
    answer = Answer(response, 0, response)
    answer.change(response.lower(), "case")
    if answer.text.isascii() and answer.text.isalpha():
        return answer
    answer.change(" ".join(answer.text.split()), "space")
    answer.change(unicodedata.normalize("NFKC", fold_case(response)).lower(), "characters")
    _drop_emoji(answer)
    if any(map(str.isalnum, outside := _REMARK.sub("", answer.text))):
        answer.change(" ".join(outside.split()), "remark")
    return answer


def take_first(answer: Answer, choices: list[str]) -> None:
    if len(choices) > 1 and all(choice.count(" ") < _LONGEST_CHOICE for choice in choices):
        answer.change(choices[0], "alternatives")
        second = without_punctuation(choices[1])
        answer.question(0.3, second, "Several answers were given, and the first is counted.")


def _drop_emoji(answer: Answer) -> None:
    signs = "" if answer.text.isascii() else answer.text
    emoji = [sign for sign in signs if unicodedata.category(sign) == "So" and sign > "\u2000"]
    text = answer.text.translate(dict.fromkeys(map(ord, emoji), " "))
    answer.change(" ".join(_EMOTICON.sub("", text).split()), "emoji")
    if emoji and not any(map(str.isalnum, text)):
        name = unicodedata.name(emoji[0], "").lower()
        answer.question(0.3, name, "Only an emoji, which is counted as no answer.")


def without_punctuation(text: str) -> str:
    """Keep letters, numbers and grades as written, and apostrophes and hyphens inside a word."""
    if _PLAIN.fullmatch(text):
        return text.rstrip(".")
    text = _INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)
    pieces = _SIGNED.split(text)  # text, number or grade, text ...
    pieces[::2] = ["".join(map(_kept, piece)) for piece in pieces[::2]]
    pieces[1::2] = [number.replace("-", _MINUS) for number in pieces[1::2]]
    text = " ".join(_LOOSE.sub(" ", "".join(pieces)).replace(_MINUS, "-").split())
    return text if any(map(str.isalnum, text)) else ""


@cache
def _kept(sign: str) -> str:
    # Marks are kept because many scripts write their vowels so, and joiners for Persian.
    return sign if sign in "'-&\u200c" or unicodedata.category(sign)[0] in "LMN" else " "
