"""The little that is known of each language's closed classes and endings. Model-written."""

from dataclasses import dataclass, fields
from functools import cache

Words = frozenset[str]


@dataclass(frozen=True)
class Grammar:
    """Words are as they stand once tidied. A language that is not described has none."""

    non_answers: Words
    articles: Words  # an elided one ends in its apostrophe
    before_noun: Words  # other determiners, and prepositions that no verb follows
    before_verb: Words  # subjects, and other words that only a verb follows
    auxiliaries: Words  # a verb follows these too, but an article after one is no pronoun
    clitics: Words  # articles that are object pronouns after a subject: "il la voit"
    pronouns: Words  # lemmas under which the dictionary puts different pronouns: "ella", "él"
    either: Words  # "or"
    not_choices: Words  # what follows "or" in set phrases: "mehr oder weniger"
    infinitives: Words  # their endings
    plural_in_s: bool  # and nouns have no other inflection
    feminine_in_a: bool  # with its plural in -e
    capital_nouns: bool
    verb_second: bool  # so a subject may stand after its verb: "Heute isst er Reis"


# In each entry a space parts words, and an underscore joins those of a phrase.
_WORDS = {
    "de": {
        "non_answers": "keine_ahnung weiß_nicht ich_weiß_nicht ich_weiß_es_nicht weiß_ich_nicht"
        " ka k_a kp keine_angabe",
        "articles": "der die das den dem des ein eine einen einem einer eines",
        "before_noun": "am ans aufs beim im ins vom zum zur aus bei durch für gegen in mit nach"
        " ohne von über unter viel viele etwas mehr wenig zwei drei diese dieser diesen diesem"
        " dieses jede jeder jeden jedem jedes seine seinen seinem seiner seines ihre ihren ihrem"
        " ihrer ihres mein meine meinen meinem meiner dein deine deinen deinem deiner unser unsere"
        " unseren unserem unserer kein keine keinen keinem keiner",
        "before_verb": "ich du er sie es wir man",
        "pronouns": "ich du er sie es wir ihr",
        "either": "oder bzw",
        "not_choices": "weniger später nicht so nichts nie nein",
        "infinitives": "en ern eln tun sein",
    },
    "es": {
        "non_answers": "no_sé no_lo_sé ni_idea ns nose",
        "articles": "el la los las un una unos unas",
        "before_noun": "al del mi mis tu tus su sus nuestro nuestra este esta ese esa mucho mucha"
        " muchos muchas dos tres con de en",
        "before_verb": "yo tú él ella nosotros ellos ellas usted no me te se le les nos",
        "auxiliaries": "he has ha hemos han había",
        "clitics": "la los las",
        "pronouns": "yo tú él nosotros vosotros",
        "either": "o u ó",
        "not_choices": "menos temprano no nada nunca",
        "infinitives": "ar er ir ír",
    },
    "fr": {
        "non_answers": "je_ne_sais_pas je_sais_pas ne_sais_pas sais_pas aucune_idée jsp nsp",
        "articles": "le la les un une des du l'",
        "before_noun": "au aux mon ma mes ton ta tes son sa ses notre nos votre vos leurs cet"
        " cette ces deux trois de d en dans avec sur sous",
        "before_verb": "je j tu il elle on nous vous ils elles ne n me m te t se s qui",
        "auxiliaries": "ai j'ai a n'a avons avez ont avait",
        "clitics": "le la les l en",
        "pronouns": "je tu il lui moi toi",
        "either": "ou",
        "not_choices": "moins tard pas non rien jamais face",
        "infinitives": "er ir ïr re",
    },
    "it": {
        "non_answers": "non_so non_lo_so boh non_saprei",
        "articles": "il lo la i gli le un uno una l' un'",
        "before_noun": "al allo alla all ai alle del dello della dell dei degli delle nel nella"
        " nell sul sulla sull dal dalla mio mia tuo tua suo sua due tre di in con",
        "before_verb": "io tu lui lei noi voi non mi ti si ci",
        "auxiliaries": "ho hai ha abbiamo hanno aveva",
        "clitics": "lo la gli le l",
        "pronouns": "io tu lui egli",
        "either": "o oppure",
        "not_choices": "meno poi tardi no niente mai",
        "infinitives": "are ere ire rre",
    },
    "nl": {
        "non_answers": "weet_niet weet_ik_niet ik_weet_het_niet geen_idee",
        "articles": "de het een",
        "before_noun": "mijn jouw onze hun deze geen veel twee drie in met op van naar",
        "before_verb": "ik jij hij zij ze wij we jullie",
        "auxiliaries": "te",
        "pronouns": "ik jij hij zij wij",
        "either": "of",
        "not_choices": "meer laat niet zo niets nooit nee",
        "infinitives": "en aan zijn",
    },
    "pl": {
        "non_answers": "nie_wiem nie_mam_pojęcia",
        "before_noun": "w we na do z ze od o po przy pod nad za dla bez",
        "before_verb": "ja ty on ona my wy oni nie",
        "either": "lub albo",
        "not_choices": "później nie nic nigdy",
        "infinitives": "ać eć ić yć ąć uć óc",
    },
    "pt": {
        "non_answers": "não_sei sei_lá não_faço_ideia",
        "articles": "o a os as um uma uns umas",
        "before_noun": "ao à do da dos das no na nas meu minha teu tua seu sua meus minhas seus"
        " suas este esta esse essa dois duas três com de em",
        "before_verb": "eu tu ele ela nós eles elas você não me te se lhe",
        "clitics": "o a os as",
        "pronouns": "eu tu ele",
        "either": "ou",
        "not_choices": "menos tarde não nada nunca",
        "infinitives": "ar er ir por pôr",
    },
    "ru": {
        "non_answers": "не_знаю я_не_знаю без_понятия хз",
        "before_noun": "в во на из от до для без под над за при по к с со у о",
        "before_verb": "я ты он она оно мы вы они не",
        "either": "или либо",
        "not_choices": "менее поздно иначе нет никогда",
        "infinitives": "ть ти чь ться тись чься",
    },
    "tr": {"non_answers": "bilmiyorum fikrim_yok", "either": "veya ya_da yahut"},
    "ca": {"either": "o", "not_choices": "menys no", "infinitives": "ar er ir re"},
    "cs": {"non_answers": "nevím", "either": "nebo"},
    "da": {"non_answers": "ved_ikke", "either": "eller", "not_choices": "mindre senere"},
    "el": {"non_answers": "δεν_ξέρω", "either": "ή"},
    "fi": {"non_answers": "en_tiedä", "either": "tai", "not_choices": "vähemmän myöhemmin"},
    "hu": {"non_answers": "nem_tudom", "either": "vagy"},
    "id": {"non_answers": "tidak_tahu", "either": "atau"},
    "ja": {"non_answers": "わからない 分からない わかりません 分かりません"},
    "nb": {"non_answers": "vet_ikke", "either": "eller", "not_choices": "mindre senere"},
    "ro": {"non_answers": "nu_știu", "either": "sau"},
    "sv": {"non_answers": "vet_inte", "either": "eller", "not_choices": "mindre senare"},
    "uk": {"non_answers": "не_знаю", "either": "або"},
    "zh": {"non_answers": "不知道 我不知道"},
}


@cache
def grammar(language: str) -> Grammar:
    listed = _WORDS.get(language, {})
    words = {
        field.name: frozenset(word.replace("_", " ") for word in listed.get(field.name, "").split())
        for field in fields(Grammar)
        if field.type is Words
    }
    words["non_answers"] |= {"n a"}  # n/a is used everywhere
    return Grammar(
        **words,
        plural_in_s=language in ("es", "fr", "pt"),
        feminine_in_a=language == "it",
        capital_nouns=language in ("de", "lb"),
        verb_second=language in ("de", "nl"),
    )
