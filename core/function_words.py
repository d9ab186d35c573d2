"""English words of the closed classes, which WordNet leaves out."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("a an the")
POSSESSIVES = _words("my your his her its our their one's someone's somebody's")
DETERMINERS = ARTICLES | POSSESSIVES | _words("this that these those some any another")
PREPOSITIONS = _words(
    "about above across after against along among around at before behind below beneath beside"
    " between beyond by down during for from in inside into near of off on onto out outside over"
    " through to toward towards under until up upon with within without"
)
CONJUNCTIONS = _words("and or but nor because if so than that when where which while who as")
SUBJECTS = _words("i he she we they")
PRONOUNS = SUBJECTS | _words(
    "you it me him her us them mine yours hers ours theirs myself yourself himself herself itself"
    " ourselves yourselves themselves oneself someone somebody something anyone anybody anything"
    " everyone everybody everything nobody nothing none what whom whose"
)
MODALS = _words(
    "can could may might must shall should will would cannot can't couldn't shouldn't won't"
    " wouldn't don't doesn't didn't"
)
BE = _words("be am is are was were been being isn't aren't wasn't weren't i'm")
HAVE = _words("have has had having")
FUNCTION_WORDS = (
    DETERMINERS | PREPOSITIONS | CONJUNCTIONS | PRONOUNS | MODALS | BE | HAVE
) | _words("no not yes each every all both do does did there then how why")
TIMES = _words(
    "time times moment minute hour day days night nights morning mornings afternoon evening"
    " evenings week weeks weekend weekends month months year years summer winter"
    " monday tuesday wednesday thursday friday saturday sunday"
)
