"""Names and notes for a language of which only the universal parts of speech are known."""

from collections.abc import Iterable, Sequence
from itertools import dropwhile, takewhile

from coref_components.languages.entity import MOST_WORDS, Entity, Mention, Phrase
from coref_components.languages.replacing import Edit, ReplacementRules, Wording
from coref_components.text.passage import Passage, Word, words_in

_NOUNS = ("NOUN", "PROPN")
_POINTING = ("PRON", "DET")  # a determiner that is a mention by itself is a possessive
_CLAUSE = ("VERB", "AUX", "SCONJ", "PRON")
_LINKING = ("ADP", "DET", "CCONJ", "PUNCT", "ADV")  # no phrase ends in one
_ASIDE = frozenset(",;:(–—")


def is_pointing(words: Sequence[Word]) -> bool:
    """Whether a mention of these `words` is a pronoun or a possessive, by their tags."""
    tags = [word.tag for word in words if word.tag not in ("", "PUNCT")]
    return len(tags) == 1 and tags[0] in _POINTING


def naming_phrase(words: Sequence[Word], mention: Mention) -> Phrase | None:
    """The name in `mention`, or else its noun phrase without any clause. None if it has no noun."""
    kept = list(dropwhile(lambda word: word.tag in ("PUNCT", "ADP"), words))
    first = next((index for index, word in enumerate(kept) if word.tag in _NOUNS), None)
    if first is None or any(word.tag in ("VERB", "AUX", "SCONJ") for word in kept[:first]):
        return None
    rest = takewhile(lambda word: word.tag not in _CLAUSE and word.text not in _ASIDE, kept[first:])
    kept = _without_loose_end([*kept[:first], *rest])
    name = _name_in(kept[first:])
    chosen = name or _without_loose_end(kept[: max(MOST_WORDS, first + 1)])
    return Phrase(chosen[0].start, chosen[-1].end, mention, bool(name), len(chosen))


def _without_loose_end(words: list[Word]) -> list[Word]:
    return list(dropwhile(lambda word: word.tag in _LINKING, reversed(words)))[::-1]


def _name_in(words: list[Word]) -> list[Word]:
    """`words` begin with a noun. A name may follow a title, but not own the noun after it."""
    if any(word.tag == "CCONJ" for word in words):
        return []
    core = list(takewhile(lambda word: word.tag in (*_NOUNS, "ADJ", ""), words))
    nouns = [index for index, word in enumerate(core) if word.tag in _NOUNS]
    if core[nouns[-1]].tag != "PROPN":
        return []
    start = stop = nouns[-1]
    while start and core[start - 1].tag in ("PROPN", ""):
        start -= 1
    # As in "Banco de España" and "Ludwig van Beethoven".
    if words[-1].tag == "PROPN" and all(w.tag in ("PROPN", "ADP", "DET", "") for w in words[stop:]):
        stop = len(words) - 1
    while stop + 1 < len(words) and not words[stop + 1].tag:  # the rest of "O'Neill"
        stop += 1
    return words[start : stop + 1]


class NoteRules(ReplacementRules):
    """For the annotating style, which changes no word and so needs no grammar."""

    def person(self, mention: Mention) -> int | None:
        """Tags do not tell the persons apart, so every pronoun counts as a third."""
        return 3 if mention.pronoun else None

    def spoken_pronouns(
        self, passage: Passage, start: int, end: int, taken: set[int]
    ) -> Iterable[Mention]:
        """None are known."""
        return ()

    def wording(self, passage: Passage, text: str, source: Phrase | None) -> Wording:
        """`text` as it is."""
        return Wording(text, source is None or source.is_name, None)

    def fitted(
        self, passage: Passage, mention: Mention, entity: Entity, new: Wording, source: Phrase
    ) -> Wording | None:
        """`new` as it is."""
        return new

    def loses_nothing(
        self, passage: Passage, mention: Mention, entity: Entity, new: Wording
    ) -> bool:
        """A noun phrase gets a note if that is a name of which it has no word."""
        said = words_in(passage.text[mention.start : mention.end].lower())
        return new.is_name and set(said).isdisjoint(words_in(new.text.lower()))

    def stays(self, passage: Passage, mention: Mention, entity: Entity | None) -> bool:
        """A relative or reflexive pronoun stands in or just after another of its mentions."""
        if entity is None or not mention.pronoun:
            return False
        last, before, *_ = passage.before(mention.start, most=2)
        follows = (before if last.text == "," else last).end in entity.ends
        return follows or mention in entity.enclosed

    def edits(
        self,
        passage: Passage,
        mention: Mention,
        new: Wording,
        entity: Entity | None,
        capitals: bool,
    ) -> list[Edit]:
        """None, so a phrase keeps the pronouns inside it."""
        return []
