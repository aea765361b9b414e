"""Just enough English to put a noun phrase where a pronoun stood, with no tagger."""

import re

from coref_components.text.lexicon import PERSONAL_PRONOUNS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _words(
    "a an the this that these those some any each every no another both all either neither such "
    "my your his her its our their whose"
)
_PREPOSITIONS = _words(
    "about above across after against along among around as at before behind below beside besides "
    "between beyond by despite down during except for from in inside into like near of off on onto "
    "out outside over since through throughout till to toward towards under until up upon with "
    "within without"
)
_CONNECTIVES = _words(
    "and or but nor so yet if because although though unless whether while whilst than when "
    "whenever where wherever why how what whatever which who whom"
)
_AUXILIARIES = _words(
    "am is are was were be been being has have had having do does did can could may must shall "
    "should would not"
)
_ADVERBS = _words(
    "again ago alone already also always anymore anyway anywhere apart aside away enough ever "
    "here never now often once there then today together tomorrow tonight too twice yesterday "
    "sometimes somehow somewhere everywhere nowhere elsewhere instead indeed perhaps afterwards "
    "anything everything nothing something anyone everyone someone"
)
# After "her", these are an object's complement or an adverb unless a noun follows.
_EITHER = _words(
    "much more most less just even still well later soon only almost very too quite rather "
    "first next happy sad angry feel go know come get see think"
)
_NUMBERS = _words("one two three four five six seven eight nine ten many several few most other")
FUNCTION_WORDS = DETERMINERS | _PREPOSITIONS | _CONNECTIVES | _AUXILIARIES | _ADVERBS
BEFORE_VERBS = _words("i we he she they will would can could may might must should did not")
COMMON_WORDS = FUNCTION_WORDS | _NUMBERS | _words("somebody everybody nobody anybody")

_TAKE_TWO_OBJECTS = re.compile(
    r"giv(e[sn]?|ing)|gave|(offer|hand|owe|award|grant|wish|bid)(s|ed|d|ing)?|(make|let)s?|made|"
    r"(mak|lett)ing"
)
_LY_NOUNS = _words("family ally belly reply supply rally lily assembly folly monopoly melancholy")
_IRREGULAR_PLURALS = _words("people children men women police cattle feet teeth mice geese folk")
_IRREGULAR_PARTICIPLES = _words(
    "been got had gone done seen taken given made said told left lost found known thought brought "
    "bought caught kept felt heard held met paid sent sold spent stood won written spoken broken "
    "chosen driven eaten fallen forgotten gotten grown shown thrown worn begun built slept taught "
    "understood flown drawn stolen hidden meant led sat"
)
_WORD = re.compile(r"\w+(?:-\w+)*|\S")
_SENTENCE_END = re.compile(
    r"(?:[.!?…][\"'”’)\]]*\s|\n[^\S\n]*\n|[:\s][\"'“‘]|[“‘])[\s\"'“‘(\[_*]*\Z"
)
_REACH = 80


def words_in(text: str) -> list[str]:
    """The words and marks of `text`. A hyphenated word is one."""
    return _WORD.findall(text)


def words_after(text: str, place: int) -> list[str]:
    """The next few words and marks, from the character `place` on."""
    return words_in(text[place : place + _REACH])


def word_before(text: str, place: int) -> str:
    """The word or mark before the character `place`, in lower case, or "" at the start."""
    return "".join(words_in(text[max(place - _REACH, 0) : place])[-1:]).lower()


def starts_sentence(text: str, place: int) -> bool:
    """Whether any word at the character `place` would have a capital."""
    before = text[max(place - _REACH, 0) : place]
    if not any(map(str.isalnum, before.rpartition("\n")[2])):
        return True
    return bool(_SENTENCE_END.search(before)) or before.rstrip().endswith(":")


def her_is_possessive(text: str, start: int, end: int) -> bool:
    """Whether the "her" at `text[start:end]` is as in "her goat", not as in "saw her"."""
    following = [*words_after(text, end), ".", "."]  # the text may end here
    if following[0] in '"“‘$' and not text[end : end + 1].strip():  # her "friends"
        return text[end:].lstrip()[1:2].isalnum()
    word, after = following[0].lower(), following[1].lower()
    if not word[0].isalnum() or (word in PERSONAL_PRONOUNS and word != "mine"):
        return False
    before = word_before(text, start)
    if word in FUNCTION_WORDS:
        return word == "every" and before in _PREPOSITIONS
    ends_phrase = not after[0].isalnum() or after in FUNCTION_WORDS or after in PERSONAL_PRONOUNS
    is_adverb = word.endswith("ly") and word not in _LY_NOUNS
    if (is_adverb or word in _EITHER) and ends_phrase:
        return False
    if word in ("very", "so") and after == "much":
        return False
    if word in ("back", "home") and re.fullmatch(
        r"\w+ed|\w+ing|took|take|brought|sent|drove", before
    ):
        return before.startswith(("turn", "arch", "reach", "visit", "enter", "leav"))
    if _TAKE_TWO_OBJECTS.fullmatch(before):
        return word in ("own", "way", "first", "last", "debut", "hair", "life") or (
            after in ("a", "an", "the", "to", "some") and word not in _EITHER
        )
    return True


def is_plural(phrase: str) -> bool:
    """Whether a noun phrase is plural, by its last word before any preposition or clause."""
    words = words_in(phrase.lower())
    stops = _PREPOSITIONS | {",", "(", "that", "who", "which", "whom", "whose", "where"}
    head = words[: next((i for i, word in enumerate(words) if i and word in stops), len(words))]
    if "and" in head or not head:
        return bool(head)
    last = head[-1]
    return last in _IRREGULAR_PLURALS | _NUMBERS - {"one", "other"} or (
        last.endswith("s") and not last.endswith(("ss", "us", "is"))
    )


def is_participle(word: str) -> bool:
    """Whether a lower-case word looks like a past participle."""
    return word in _IRREGULAR_PARTICIPLES or (word.endswith("ed") and not word.endswith("eed"))


def spell_out(clitic: str, following: list[str], plural: bool) -> str | None:
    """The verb in `he's` or `they'd`. None where `'s` could be either `is` or `has`."""
    words = (word.lower() for word in following)
    skipped = _ADVERBS | {"not", "just", "only", "even", "still", "all", "both"}
    verb = next((word for word in words if word not in skipped and not word.endswith("ly")), "")
    if clitic == "d":
        return "had" if is_participle(verb) or verb in ("better", "best") else "would"
    if clitic == "s":
        if verb in ("been", "got", "gotten", "had"):
            return "has"
        return None if is_participle(verb) else "is"
    if plural:
        return {"re": "are", "ve": "have", "ll": "will"}[clitic]
    return {"re": "is", "ve": "has", "ll": "will"}[clitic]
