"""Finds the part of a mention that can be said again elsewhere, and how to write it there."""

import re
from collections.abc import Collection
from itertools import pairwise

from coref_components.document import Span
from coref_components.languages.en import grammar
from coref_components.languages.en.grammar import word_set
from coref_components.languages.en.lexicon import HE, SHE, THEY
from coref_components.text.footnotes import without_footnote_marks
from coref_components.text.passage import Passage, Word

POSSESSIVE_ENDING = re.compile(r"\s?['’][sS]$|(?<=[sS])\s?['’]$")
_LOOSE_MARKS = ".,;:!?…-–—*_>"
_PAIRS = {"(": ")", "[": "]", "“": "”", "‘": "’", '"': '"', "'": "'"}
_OPENERS = {right: left for left, right in _PAIRS.items()}
_ENCLOSED = re.compile(
    r"""\([^()]*+\) | \[[^][]*+] | “[^“”]*+” | "[^"]*+" | (?<!\w)['‘][^'‘’]*+['’](?!\w)""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(r"(?:\b(?:Inc|Ltd|Co|Corp|Jr|Sr|Bros)|\b\w\.\w)\.$")
_BREAK = re.compile(r",\s(?!\s*(?:Inc|Ltd|LLC|Jr|Sr)\b)|\s\(|\s[—–-]\s|—")
_OPENS_APPOSITION = grammar.RELATIVES | word_set("a an the his her their its my our one now")
_NAME_LINKS = word_set("of the and for de del da di du la le van von der bin al")
_LINE_HYPHEN = re.compile(r"(?<![\w-])([\w-]+?)-[^\S\n]*+\n[\s>|]*+([\w-]+)")
_UNSPOKEN = re.compile(r"\xad\s*|\*\*")
_LINE_START = re.compile(r"\n[\s>|]*")
_KEEP_A_HYPHEN = word_set("self well ex vice non co half all long high low part full")
_COMMON_ENDING = re.compile(r"\w{3}(?:ing|[st]ion|ive|ous|ical|ment|ance|ence)$")
_PEOPLES = re.compile(
    r"\w+(?:(?<![cr])ian|ican|pean|rean|ese)s?|"
    r"(?:Brit|Engl|Ir|Scott|Span|Turk|Pol|Dan|Swed|Jew)ish|French|Dutch|Greeks?|Germans?|Swiss"
)


def core(passage: Passage, start: int, end: int, pronouns: Collection[str]) -> Span:
    """The name inside a mention, or else its words before any apposition.

    `pronouns` are those that the text uses for the same entity.
    """
    start, end = trimmed(passage.text, start, end)
    is_person = any(own in pronouns for own in (*HE, *SHE))
    first, second = _parts(passage, start, end, pronouns)
    words = passage.words(*first)
    if not words or is_name(passage, *first, pronouns):
        return first
    if second and is_name(passage, *second, pronouns):
        # After "a baker from Austin" comes a state, and after "the mayor of Leeds" a person.
        has_office = is_person and any(word.form in ("of", "at") for word in words)
        if words[-1].text.islower() or (has_office and len(passage.words(*second)) > 1):
            return second
    return _name_after_noun(words, is_person) or first


def trimmed(text: str, start: int, end: int) -> Span:
    """The range without a possessive ending, and without marks at its edges that pair with none."""
    while start < end:
        own = text[start:end]
        first, last = own[0], own[-1]
        is_wrapped = len(own) > 1 and _PAIRS.get(first) == last and last not in own[1:-1]
        opener = _OPENERS.get(last)
        if is_wrapped:
            start, end = start + 1, end - 1
        elif first.isspace() or (first in _LOOSE_MARKS and not re.match(r"\.\w", own)):
            start += 1
        elif ending := POSSESSIVE_ENDING.search(own[-3:]):
            end -= len(ending[0])
        elif last.isspace() or (last in _LOOSE_MARKS and not _ABBREVIATION.search(own[-8:])):
            end -= 1
        elif first in _PAIRS and _PAIRS[first] not in own[1:]:
            start += 1
        elif last in "([“" or (opener and opener not in own[:-1]):
            end -= 1
        else:
            break
    return start, end


def outside_marks(text: str, start: int, cut: int, end: int) -> int:
    """`cut`, or the end of the quotation or bracket in the range that it would fall inside."""
    pairs = _ENCLOSED.finditer(text, start, end)
    return next((pair.end() for pair in pairs if pair.start() < cut < pair.end()), cut)


def is_name(passage: Passage, start: int, end: int, pronouns: Collection[str]) -> bool:
    """Whether the range is a proper name and nothing else."""
    words = [word for word in passage.words(start, end) if word.text[0].isalpha()]
    if not words or words[-1].text.islower():
        return bool(words) and all(word.tag.startswith("NNP") for word in words)
    if any(word.text.islower() and word.text not in _NAME_LINKS for word in words):
        return False
    if words[0].form in grammar.DETERMINERS - {"the"} and len(words) > 1:
        return words[0].tag.startswith("NNP")
    has_other_capital = len(words) > 1 and not words[1].text.islower()
    return has_other_capital or words[0].form == "the" or not _is_common(passage, words, pronouns)


def has_positional_capital(
    passage: Passage, start: int, end: int, pronouns: Collection[str]
) -> bool:
    """Whether the first word would be in lower case elsewhere. In doubt it is a name."""
    return _is_common(passage, passage.words(start, end), pronouns)


def up_to_head(words: list[Word]) -> list[Word]:
    """A noun phrase's words before any preposition or clause."""
    words = words[: grammar.head_length([word.form for word in words])]
    for index, (previous, word) in enumerate(pairwise(words), 1):
        if previous.tag.startswith("NN") and word.tag.startswith(("VB", "DT", "RB", "TO")):
            return words[:index]
    return words


def on_one_line(phrase: str, passage: Passage) -> str:
    """`phrase` without what the line breaks and the Markdown of its `passage` put into it."""

    def joined(match: re.Match[str]) -> str:
        (left, right), vocabulary = match.groups(), passage.vocabulary
        is_compound = left.lower() in _KEEP_A_HYPHEN or f"{left}-{right}" in vocabulary
        is_compound = is_compound or "-" in left + right
        is_broken = f"{left}{right}" in vocabulary or (right.islower() and not is_compound)
        return f"{left}{right}" if is_broken else f"{left}-{right}"

    phrase = without_footnote_marks(_UNSPOKEN.sub("", phrase))
    if "\n" in phrase:
        phrase = _LINE_START.sub(" ", _LINE_HYPHEN.sub(joined, phrase))
    return " ".join(phrase.split())


def _is_common(passage: Passage, words: list[Word], pronouns: Collection[str]) -> bool:
    first, *rest = words
    if first.text != first.text.capitalize() or first.text == "I":
        return False
    if not grammar.starts_sentence(passage.text, first.start):
        # No mark ends a heading, so "My aunt" may open a sentence all the same.
        is_plain = bool(rest) and rest[0].text.islower()
        return is_plain and first.form in grammar.DETERMINERS
    if first.form in grammar.DETERMINERS:
        return True
    if _PEOPLES.fullmatch(first.text) and first.form not in passage.vocabulary:
        return False
    if tag := passage.tags.get(first.start):
        return not tag.startswith("NNP")
    if first.form in grammar.COMMON_WORDS - {"may"}:
        return True
    if first.text in passage.inner_capitals:
        return False
    is_plural = bool(grammar.is_plural(first.text)) and any(own in pronouns for own in THEY)
    if rest and rest[0].form not in grammar.PREPOSITIONS | grammar.RELATIVES:
        continues = rest[0].text.islower() and rest[0].form != "and"
        return continues and (first.form in passage.vocabulary or _looks_common(first.form))
    has_singular_verb = passage.after(first.end, most=1)[0].form in ("is", "was", "has", "says")
    is_plural = is_plural and not has_singular_verb
    if any(own in pronouns for own in (*HE, *SHE)):
        return False
    return first.form in passage.vocabulary or is_plural


def _looks_common(word: str) -> bool:
    return bool(_COMMON_ENDING.search(word)) or grammar.is_past(word)


def _parts(
    passage: Passage, start: int, end: int, pronouns: Collection[str]
) -> tuple[Span, Span | None]:
    """The mention before its apposition, and the apposition if it has one."""
    text = passage.text
    mark = _BREAK.search(text, start + 1, end)
    if not mark:
        return (start, end), None
    later = _BREAK.search(text, mark.end(), end)
    first = trimmed(text, start, mark.start())
    second = trimmed(text, mark.end(), later.start() if later else end)
    head, rest = passage.words(*first), passage.words(mark.end(), end)
    if not head or not rest:
        return (start, end), None
    is_singular = any(own in pronouns for own in (*HE, *SHE, "it", "its"))
    has_and = any(word.form in ("and", "or") for word in rest)
    is_list = has_and and not is_singular and rest[0].form not in grammar.RELATIVES
    # No list goes on from a name to a bare noun, as "Velmont, maker of tents and ropes" does.
    is_bare = rest[0].text.islower() and rest[0].form not in grammar.FUNCTION_WORDS
    is_list = is_list and not (is_bare and is_name(passage, *first, pronouns))
    if is_list and not (mark[0].strip() == "(" and rest[-1].text == ")"):
        return (start, end), None
    is_date = head[-1].text.isdecimal() and rest[0].text.isdecimal()
    names = [is_name(passage, *part, pronouns) for part in (first, second)]
    if mark[0].strip() == "(" or rest[0].form in _OPENS_APPOSITION:
        is_apposition = True
    elif mark[0].startswith(","):  # it may also stand between adjectives
        is_apposition = rest[0].text.isdecimal() or head[-1].tag.startswith("NN") or any(names)
    else:  # a dash may also join the parts of a name
        is_apposition = names[0] != names[1] and not rest[0].text.isdecimal()
    return (first, second) if is_apposition and not is_date else ((start, end), None)


def _name_after_noun(words: list[Word], is_person: bool) -> Span | None:
    """The name in "my colleague Farah"."""
    forms = [word.form for word in words]
    if grammar.head_length(forms) < len(words) or "and" in forms or "or" in forms:
        return None
    nouns = [index for index, word in enumerate(words) if word.text.islower()]
    nouns = [index for index in nouns if forms[index] not in _NAME_LINKS]
    if not nouns or not words[-1].text[0].isupper():
        return None
    noun, first = words[nouns[-1]], words[nouns[-1] + 1]
    if is_person:
        fits = noun.form not in grammar.FUNCTION_WORDS and len(noun.text) > 1
    else:
        fits = noun.tag == "NN" and first.tag == "NNP" and len(words[-1].text) > 1
    return (first.start, words[-1].end) if fits and first.text[0].isupper() else None
