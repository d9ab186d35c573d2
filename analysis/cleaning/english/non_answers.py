"""English ways of saying that there is no answer, and the filler around one that there is."""

import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ....core import function_words as closed
from ....core.lexicon import english
from ..answers import Answer, Item
from .gaps import gap_kind
from .mashing import is_mashed
from .phrases import share, without_determiner

_NOT_APPLICABLE = re.compile(r"\W*n\s?[/\\.]\s?a\W*|\s*[(\[<](?:blank|empty|skip(?:ped)?)[)\]>]\s*")
_IDK = r"i+ ?d+k+|ikd|idek|idfk"
_KNOW = (
    r"(?:i )?(?:really |honestly |just )?(?:d(?:un+|onn)o+|(?:don'?t|do not) ?(?:really )?"
    r"(?:know?|now?|remember|recall|understand)|(?:can'?t|can ?not) (?:remember|recall))"
)
_THINK = (
    r"(?:i )?(?:can'?t|can ?not|couldn'?t) (?:think of|come up with) "
    r"(?:one|any|anything|it|(?:a|an|any|the) (?:word|name|answer))|i forg[eo]t"
)
_IDEA = r"(?:i have |i've |i got |i've got )?(?:absolutely )?no ?(?:idea|clue)"
_SURE = r"(?:i'?m |i am )?(?:really not|not really|not quite|not too|not) sure|i(?:'?m| am) unsure"
# What is not known: "no idea what this is called".
_ABOUT = (
    r"(?: (?:what|what's|how|which|who)\b.{0,40}| (?:this|that|it)(?: one| word)?"
    r"| (?:the|its|it's) (?:name|word|answer)(?: (?:of|for) .{1,20})?)?"
)
_NO_ANSWER = re.compile(
    rf"(?:sorry )?(?:{_IDK}|dk|not applicable|nothing comes to mind"
    r"|(?P<answer>no (?:answer|response))"
    rf"|(?P<know>{_KNOW}|{_THINK})|(?P<idea>{_IDEA})|(?P<sure>{_SURE})){_ABOUT}(?: sorry)?"
)
_OFTEN_MISSPELT = {
    phrase.replace(" ", "").replace("'", ""): phrase
    for phrase in (
        *("i don't know", "don't know", "i do not know", "not sure", "i'm not sure"),
        *("no idea", "i have no idea", "no clue", "can't remember", "not applicable"),
    )
}
_SPELLINGS = list(_OFTEN_MISSPELT)
# After these words the phrase completes the sentence: "She had ___".
_REPORTING = {"say", "says", "said", "replied", "answered", "admitted"}
_HAVING = closed.HAVE | {"absolutely", "got", "gave", "found", "left", "with", "still"}
_ASKED_FOR = {
    "know": closed.SUBJECTS | {"you", "just", "really", "still"},
    "idea": _HAVING,
    "answer": _HAVING | closed.BE | {"get", "gets", "received", "heard", "but"},
    "sure": closed.BE | {"still", "just"},
}

# Filler is never part of an answer. A hedge may be: "maybe later".
_NOISE = rf"{_IDK}|lol|lmao|(?:ha){{2,}}|tbh|um+|uh+m*(?! oh| huh)|hm+"
_FILLER_BEFORE = rf"(?:(?:{_NOISE}) )"
_FILLER_AFTER = rf"(?: (?:{_NOISE}|etc|et cetera|and so on|i guess|or something(?: like that)?))"
_FILLER = re.compile(rf"^{_FILLER_BEFORE}{{1,3}}|{_FILLER_AFTER}{{1,3}}$")
_UNSURE = rf"maybe|perhaps|probably|possibly|i think|i guess|i suppose|{_KNOW}|{_IDEA}|{_SURE}"
_NAMING = r"it's|its(?= an? )|it is|this is|looks like|some (?:kind|sort|type) of"
_HEDGE = re.compile(
    rf"^(?:(?:{_UNSURE}|{_NAMING})(?: but)? ){{1,3}}"
    rf"|(?:(?: but)? (?:{_UNSURE}|of course|obviously|sorry|and stuff)){{1,3}}$"
)
_ASIDE = re.compile(rf"{_NOISE}|{_UNSURE}|etc|well|sorry")


def mark_non_answer(answer: Answer) -> None:
    """Those that are none whatever the prompt."""
    if _NOT_APPLICABLE.fullmatch(answer.response.lower()):
        answer.change("", "non_answer")


def mark_mashing(answer: Answer) -> None:
    if is_mashed(answer.text):
        answer.question(0.1, answer.text, "Looks like idle typing, and is counted as no answer.")
        answer.change("", "non_answer")


def respell_non_answer(answer: Answer) -> None:
    """For an answer with an unknown word. The speller comes too late for "i don't kow"."""
    if len(answer.text) < 7 or answer.text in english():
        return
    letters = answer.text.replace(" ", "").replace("'", "")
    if near := process.extractOne(letters, _SPELLINGS, scorer=OSA.distance, score_cutoff=1):
        answer.change(_OFTEN_MISSPELT[near[0]], "spelling")


def drop_non_answers(item: Item) -> None:
    for answer in item.answers:
        if match := _NO_ANSWER.fullmatch(answer.text):
            if match.lastgroup and _fits(answer.text, match.lastgroup, item):
                answer.question(0.3, "", "It fits the sentence, but may mean 'no answer'.")
            else:
                answer.change("", "non_answer")


def _fits(text: str, kind: str, item: Item) -> bool:
    previous = item.context.previous
    if previous in _REPORTING:
        return True
    if text.startswith(("i ", "i'")):
        return previous in ("but", "still")
    plural_subject = kind == "know" and share(previous, "plural") > 0.5 and gap_kind(item) == "verb"
    return previous in _ASKED_FOR[kind] or plural_subject


def without_asides(parts: list[str]) -> list[str]:
    """The parts of an answer that offer something: "hair" in "not sure, hair"."""
    refusals = [part for part in parts if _NO_ANSWER.fullmatch(part)]
    offers = [part for part in parts if not (_NO_ANSWER.fullmatch(part) or _ASIDE.fullmatch(part))]
    return offers or refusals[:1] or parts[:1]


def bare(choice: str) -> str:
    """One of several choices, without its filler and hedges."""
    core = _HEDGE.sub("", _FILLER.sub("", choice))
    return choice if not core or _NO_ANSWER.fullmatch(choice) else core


def drop_filler(answer: Answer) -> None:
    """Such as "teeth idk" and "hair etc". Of "idk lol" or "maybe idk", the "idk" stays."""
    core = _FILLER.sub("", answer.text)
    if core != answer.text and not _NO_ANSWER.fullmatch(answer.text):
        refusals = filter(_NO_ANSWER.fullmatch, answer.text.split())
        parts = [core, *refusals] if core else [*refusals, answer.text]
        answer.change(without_asides(parts)[0], "remark")


def drop_hedge(answer: Answer, item: Item, *, wants_noun: bool) -> None:
    """Such as "maybe a cow", if others gave what remains or only a noun is wanted."""
    core = _HEDGE.sub("", answer.text)
    if core and core != answer.text and not _NO_ANSWER.fullmatch(answer.text):
        noun = " ".join(without_determiner(core.split())) if " " in core else core
        if wants_noun or core in item.texts or noun in item.texts:
            answer.change(core, "remark")
