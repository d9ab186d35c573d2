"""One form for answers that differ only in spaces, hyphens or apostrophes: bee hive, beehive."""

import re
from collections import defaultdict
from collections.abc import Callable

from .answers import Answer
from .vocabulary import Standing, Vocabulary

# Closed up, each of these is another word: to re-sign is not to resign.
_TOLD_BY_HYPHEN = (
    r"re-(?:sign|cover|sent|sort|form|press|treat|dress|lay|pair|mark|collect|present|strain"
    r"|(?:leas|serv|solv|prov|fus)e?)(?:s|e?d|ing)?|co-ops?|un-ioni[sz]ed"
)


def keeps_hyphen(text: str) -> bool:
    """Whether a hyphen tells it from another answer, as in "re-cover" and the grade "b-"."""
    return "-" in text and (text[-1] == "-" or bool(re.fullmatch(_TOLD_BY_HYPHEN, text)))


def closed_up(text: str) -> str:
    """Between figures a space or hyphen means something: 1-2 is not 12."""
    if keeps_hyphen(text) or (any(map(str.isdigit, text)) and not any(map(str.isalpha, text))):
        return text
    # In one word an apostrophe may be all that tells two apart: well, we'll.
    return text.replace("'", "" if " " in text else "'").replace(" ", "").replace("-", "")


def rule_between(text: str, other: str, otherwise: str) -> str:
    """The rule to name where one text becomes the other: `otherwise` if their letters differ."""
    if text.replace("'", "") == other.replace("'", ""):
        return "apostrophe"
    return "spacing" if closed_up(text) == closed_up(other) else otherwise


def unify_spacing(answers: list[Answer], vocabulary: Vocabulary, key: Callable[[str], str]) -> None:
    """Give such answers their commonest form. `key` may make further answers alike."""
    unusual = {key(closed_up(a.completion)) for a in answers if not _plain(a.completion)}
    if not unusual:
        return
    forms: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    alike = []
    for answer in answers:
        text = answer.completion
        if (letters := key(text if text.isalpha() else closed_up(text))) in unusual:
            forms[letters][text] += answer.count
            alike.append((answer, forms[letters]))

    def merit(form: str, count: int) -> tuple[bool, int, bool, str]:
        """Well spelled first, then commonest, then closed up and in letters.

        An apostrophe is left out far more often than it is put in.
        """
        spelled = all(
            word[0].isdigit() or vocabulary.status(word).standing >= Standing.RARE
            for word in form.replace("-", " ").split()
        )
        return spelled, count * (3 if "'" in form else 1), form.isalpha(), form

    for answer, counts in alike:
        if len(counts) > 1:
            _respace(answer, max(counts, key=lambda form: merit(form, counts[form])))


def _plain(text: str) -> bool:
    return text.isalpha() and "ß" not in text and "œ" not in text


def _respace(answer: Answer, form: str) -> None:
    """The word keeps its own ending: "bee hives" becomes "beehives"."""
    word, lemma = answer.text, answer.completion
    answer.completion = form
    if word == lemma:
        answer.change(form, rule_between(word, form, "variant"))
        return
    for cut in range(min(len(lemma), 5)):
        stem, ending = lemma[: len(lemma) - cut], lemma[len(lemma) - cut :]
        if word.startswith(stem) and form.endswith(ending):
            answer.change(form[: len(form) - cut] + word[len(stem) :], "spacing")
            return
