"""Finds the words that can stand for a mention's entity, by predicted syntax and no word list."""

from itertools import dropwhile, takewhile

from coref_components.languages.en.holders import holder
from coref_components.languages.en.noun_phrases import outside_marks, trimmed
from coref_components.languages.entity import MOST_WORDS, Mention, Phrase
from coref_components.text.parse import Parse, ParsedWord
from coref_components.text.passage import Passage

_NOUNS = ("NN", "CD", "FW", "SYM", "ADD")  # as prefixes
_RELATIVES = ("WDT", "WP", "WP$", "WRB")
_ASK = ("WP", "WRB", ".")  # what stands before the verb of a question
_IN_A_NOUN = ("flat", "compound", "goeswith", "nmod:desc")
_BEFORE_A_NOUN = ("det", "det:predet", "amod", "compound", "nummod", "nmod:desc", "nmod:poss")
_OPEN_A_CLAUSE = ("acl", "acl:relcl", "advcl", "mark", "aux", "aux:pass", "cop", "nsubj")
_NOT_SAID_AGAIN = ("discourse", "reparandum")  # "um", and a false start
_ASIDES = ("-LRB-", ":")  # brackets and dashes


def phrase_of(passage: Passage, parse: Parse, mention: Mention, is_person: bool) -> Phrase | None:
    """The name in a `mention` whose head is known, or else its noun with what limits it.

    None for a verb or a clause. A predicate or a role gives only its holder's name.
    """
    words = parse.within(mention.start, mention.end)
    starts = [word.start for word in words]
    head = starts.index(parse.heads[mention.span])
    if not _is_noun(words, head):
        return None
    if not words[head].tag.startswith("NNP") or (is_person and _is_office(words, head)):
        apposed = _apposed_name(words, head)
        if apposed is None and not words[head].tag.startswith("NNP"):
            return _common_phrase(passage, parse, mention, words, head, is_person)
        if apposed is not None:
            words, head = words[apposed[0] :], apposed[1] - apposed[0]
    return _name(passage, mention, words, head, is_person)


def _common_phrase(
    passage: Passage,
    parse: Parse,
    mention: Mention,
    words: list[ParsedWord],
    head: int,
    is_person: bool,
) -> Phrase | None:
    is_predicate = _is_predicate(passage, parse, mention, words[head])
    # Only as a role does a word for one person go without an article.
    is_bare = words[head].tag == "NN" and all(own.tag in ("JJ", "NN") for own in words[:head])
    follows_verb = any(own.tag.startswith("VB") for own in parse.before(mention.start, 1))
    may_be_role = is_person and (is_predicate or (is_bare and follows_verb))
    if name := may_be_role and holder(passage, parse, mention.start, is_predicate):
        return _phrase(passage, mention, name, name[0], name[-1], True)
    return None if is_predicate else _description(passage, mention, words, head)


def _is_noun(words: list[ParsedWord], head: int) -> bool:
    """An article or an owner makes a noun of any word, as in "the poor" and "her singing"."""
    has_article = any(word.relation in ("det", "nmod:poss") for word in words[:head])
    is_phrase = head < len(words) - 1 and words[head].tag == "CD"  # "one of our friends"
    is_counted = words[head].tag == "CD" and not (has_article or is_phrase)
    if head and words[head].tag == "VBG" and words[head - 1].tag == "NN":  # "sheep farming"
        return words[head].number == "Sing"
    return (words[head].tag.startswith(_NOUNS) and not is_counted) or (
        has_article and words[head].tag.startswith(("JJ", "VBG", "VBN"))
    )


def _is_predicate(passage: Passage, parse: Parse, mention: Mention, head: ParsedWord) -> bool:
    """As in "she is a baker", "he was named coach" and "as a student"."""
    if head.relation == "xcomp":
        return True
    earlier = dropwhile(lambda word: word.relation == "advmod", parse.before(mention.start, 4))
    link, subject = next(earlier, None), next(earlier, None)
    if link is None or head.relation.startswith("nsubj"):  # "is the shop open?"
        return False
    if link.relation == "cop" and (subject is None or subject.tag in _ASK):  # "what are goats?"
        return False
    is_as = link.relation == "case" and passage.text[link.start : link.end].lower() == "as"
    is_indefinite = passage.text[mention.start : mention.end].lower().startswith(("a ", "an "))
    if link.relation == "cop":  # "the winner is the goat" may be all that is said of the goat
        return is_indefinite or mention.start == head.start
    return is_as and head.relation != "nmod"  # but not "goats such as the grey one"


def _is_office(words: list[ParsedWord], head: int) -> bool:
    """As in "the Prince of Spain, Alphonso"."""
    return words[0].tag == "DT" or [word.relation for word in words[head + 1 :][:1]] == ["case"]


def _apposed_name(words: list[ParsedWord], head: int) -> tuple[int, int] | None:
    """The first word and the head of the name in "the cook, Bram" and "my colleague Farah"."""
    for index in range(head + 1, len(words)):
        word = words[index]
        if word.relation in ("cc", "acl:relcl") or word.tag in _RELATIVES:
            return None
        if word.relation == "appos":
            if not word.tag.startswith("NNP"):
                return None
            own = takewhile(lambda before: _goes_with_name(before), words[index - 1 : head : -1])
            return index - len(list(own)), index
    return None


def _goes_with_name(word: ParsedWord) -> bool:
    is_proper = word.tag.startswith("NNP") and word.relation in _BEFORE_A_NOUN
    return is_proper or word.tag in ("DT", "POS", "HYPH")


def _name(
    passage: Passage, mention: Mention, words: list[ParsedWord], head: int, is_person: bool
) -> Phrase | None:
    """A person's name loses what describes it, as "the young" or "actor" does."""
    first, last = 0, _end_of_noun(words, head)
    if is_person and any(_is_lower(passage, word) for word in words[1:head] or words[:head]):
        capitals = takewhile(lambda word: not _is_lower(passage, word), words[:head][::-1])
        is_titled = words[0].tag == "DT" and last == head and words[head - 1].tag != "NNP"
        first = 0 if is_titled else head - len(list(capitals))
    bare = last
    # "The Bank of England" and "Marks and Spencer" go on, but "Orla Finn of Leeds" need not.
    has_own_name = is_person and last > first and words[first].tag != "DT"
    end = last if has_own_name else _end_before_clause(passage, words, last)
    if all(_is_proper(word) for word in words[last + 1 : end + 1]):
        last = bare = end
    elif any(word.relation == "cc" for word in words[last + 1 : end + 1][:1]):
        return _description(passage, mention, words, head)
    return _phrase(passage, mention, words[first : last + 1], words[head], words[bare], True)


def _is_proper(word: ParsedWord) -> bool:
    return word.tag.startswith("NNP") or word.tag in ("IN", "CC", "DT", "POS", "HYPH", "CD", ",")


def _is_lower(passage: Passage, word: ParsedWord) -> bool:
    return passage.text[word.start].islower() and not word.tag.startswith("NNP")


def _description(
    passage: Passage, mention: Mention, words: list[ParsedWord], head: int
) -> Phrase | None:
    """The whole of a short phrase, and of a long one as many modifiers as fit."""
    has_all = head > 0 and passage.text[words[0].start : words[0].end].lower() == "all"
    if has_all and words[1].tag != "IN" and words[head].number == "Plur":
        words, head = words[1:], head - 1  # "all goats" are "goats"
    noun = _end_of_noun(words, head)
    last = _end_before_aside(passage, words, noun)
    if _length(passage, words[: last + 1]) > MOST_WORDS:
        last = _end_before_clause(passage, words, noun)
    is_list = _is_list(words[noun + 1 : last + 1])
    while _length(passage, words[: last + 1]) > MOST_WORDS and not is_list:
        # "Of" says what its noun is, so it is the last to go.
        openers = [i for i in range(noun + 2, last) if _opens_modifier(words, i)]
        if not openers:
            break
        last = openers[-1] - 1
    # "The one" and "two" say nothing alone.
    is_empty = words[head].tag == "CD" or passage.text[words[head].start : words[head].end] == "one"
    if is_empty and last == noun:
        return None
    bare = words[last if is_list or is_empty else noun]
    return _phrase(passage, mention, words[: last + 1], words[head], bare, False)


def _opens_modifier(words: list[ParsedWord], index: int) -> bool:
    is_preposition = words[index].relation == "case" and words[index].tag in ("IN", "TO")
    return is_preposition and words[index - 1].tag.startswith(_NOUNS)


def _is_list(after_noun: list[ParsedWord]) -> bool:
    """Whether the noun is the first of several, as in "goats, hens and a mule"."""
    relations = [word.relation for word in after_noun]
    return "cc" in relations and "case" not in relations[: relations.index("cc")]


def _end_of_noun(words: list[ParsedWord], head: int) -> int:
    """The last word of "Orla Finn", "player three" or "mother-in-law", given its head."""
    last = head
    for index in range(head + 1, len(words)):
        word, previous = words[index], words[index - 1]
        is_attached = word.start == previous.end and "HYPH" in (word.tag, previous.tag)
        is_name = word.tag.startswith("NNP") and previous.tag.startswith("NN")  # "vitamin K"
        if not (is_attached or is_name or word.relation in _IN_A_NOUN or word.tag == "CD"):
            break
        last = index
    return last


def _end_before_aside(passage: Passage, words: list[ParsedWord], noun: int) -> int:
    """The last word before an apposition, a bracket, a dash, or a comma outside a list."""
    for index in range(noun + 1, len(words)):
        word = words[index]
        in_list = word.tag == "," and _is_list(words[noun + 1 :]) and _lists_on(words[index + 1 :])
        if (word.tag == "," and not in_list) or word.tag in _ASIDES:
            return index - 1
        if word.relation in _NOT_SAID_AGAIN:
            return noun
    return len(words) - 1


def _lists_on(rest: list[ParsedWord]) -> bool:
    """Whether the phrase after a comma is another item, and no apposition or clause."""
    heads = (word for word in rest if word.relation not in (*_BEFORE_A_NOUN, "punct", "case"))
    return next((word.relation in ("conj", "cc") for word in heads), False)


def _end_before_clause(passage: Passage, words: list[ParsedWord], noun: int) -> int:
    """The last noun before any aside or clause."""
    last = noun
    for index in range(noun + 1, _end_before_aside(passage, words, noun) + 1):
        word = words[index]
        if word.tag in _RELATIVES or word.relation in _OPEN_A_CLAUSE:
            break
        is_noun = word.tag.startswith((*_NOUNS, "PRP")) and word.relation not in _BEFORE_A_NOUN
        if is_noun or (word.tag.startswith("NNP") and words[index - 1].tag.startswith("NNP")):
            last = index
    return last


def _length(passage: Passage, words: list[ParsedWord]) -> int:
    return len(passage.text[words[0].start : words[-1].end].split())


def _phrase(
    passage: Passage,
    mention: Mention,
    words: list[ParsedWord],
    head: ParsedWord,
    noun: ParsedWord,
    is_name: bool,
) -> Phrase | None:
    """`noun` is the word after which the rest may be left out."""
    if any(word.relation in _NOT_SAID_AGAIN and word is not head for word in words):
        return None
    text, first = passage.text, words[0].start
    cut = outside_marks(text, first, min(words[-1].end, mention.end), mention.end)
    start, end = trimmed(text, first, cut)
    if start == end:
        return None
    is_list = _is_list([word for word in words if word.start > head.start])
    is_plural = is_list or {"Plur": True, "Sing": False}.get(head.number)
    bare_cut = outside_marks(text, start, min(noun.end, end), end)
    bare_end = trimmed(text, start, bare_cut)[1] if noun.end > start else end
    return Phrase(start, end, mention, is_name, _length(passage, words), is_plural, bare_end)
