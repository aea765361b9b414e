"""One cluster of a text, as far as it is the same in every language."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from coref_components.common.errors import InputError
from coref_components.document import Span
from coref_components.text.passage import Passage

NO_ENTITY = -1  # of a mention that is in no cluster
MOST_WORDS = 8  # of a phrase that is preferred to a shorter, later one


class Mention(NamedTuple):
    """A mention's characters. `span` is the range as it was given, with any spaces or clitic."""

    start: int
    end: int
    entity: int
    pronoun: str | None  # in lower case
    span: Span


class Phrase(NamedTuple):
    """The characters from `start` up to `end` of `mention`, which can stand for its entity.

    Syntax may also say whether it `is_plural`, and where it ends without its modifiers.
    """

    start: int
    end: int
    mention: Mention
    is_name: bool
    words: int
    is_plural: bool | None = None
    bare_end: int | None = None


class Entity:
    """One cluster of a passage. A language's subclass writes `_marked` and `_phrase`.

    Args:
        passage: The text.
        number: The cluster's index.
        spans: Its mentions, as half-open character ranges.
        types: The entity type of each span that has one.
    """

    def __init__(
        self,
        passage: Passage,
        number: int,
        spans: Iterable[Span],
        types: Mapping[Span, str],
    ) -> None:
        self._passage, self._types = passage, types
        self.mentions = [self._marked(_mention(passage.text, span, number)) for span in spans]
        self.mentions.sort(key=outermost_first)

    @cached_property
    def pronouns(self) -> Counter[str]:
        """How often each pronoun stands for it."""
        return Counter(own.pronoun for own in self.mentions if own.pronoun)

    @cached_property
    def starts(self) -> set[int]:
        """The first character of each mention."""
        return {own.start for own in self.mentions}

    @cached_property
    def ends(self) -> set[int]:
        """The character after each mention."""
        return {own.end for own in self.mentions}

    @cached_property
    def enclosed(self) -> set[Mention]:
        """The mentions that lie inside another of them."""
        reaches = accumulate((own.end for own in self.mentions), max, initial=0)
        return {own for own, reach in zip(self.mentions, reaches, strict=False) if own.end <= reach}

    @cached_property
    def phrases(self) -> dict[Mention, Phrase]:
        """The mentions that could stand for the entity, in order."""
        return {phrase.mention: phrase for phrase in self._each_phrase()}

    @cached_property
    def representative(self) -> Phrase | None:
        """The first name, else the first short phrase, else the shortest."""
        return min(
            self.phrases.values(),
            key=lambda phrase: 0 if phrase.is_name else max(phrase.words, MOST_WORDS),
            default=None,
        )

    @cached_property
    def stand_ins(self) -> list[Phrase]:
        """The phrases that may be written where the `representative` is in doubt, in order."""
        return list(self.phrases.values())

    @cached_property
    def type(self) -> str | None:
        """The commonest type of its names and nouns, or else of its other mentions."""
        typed = [own for own in self.mentions if own.span in self._types]
        voters = [own for own in typed if own.pronoun is None] or typed
        votes = Counter(self._types[own.span] for own in voters)
        return max(votes, key=votes.__getitem__, default=None)

    @cached_property
    def speaker(self) -> str | None:
        """The speaker who is this entity, if the language can tell."""
        return None

    def is_stray(self, pronoun: str) -> bool:
        """Whether `pronoun` disagrees with the others: a sign of a bad link."""
        return False

    def is_defining(self, mention: Mention) -> bool:
        """Whether `mention` is put beside another to explain it."""
        return False

    def in_a_sentence(self, text: str, span: Span, keeps_first_word: bool) -> str:
        """`text`, which is the words at `span` resolved, as it would stand inside a sentence."""
        return " ".join(text.split())

    def shortened(self, phrase: str) -> str:
        """`phrase` in a few words."""
        words = phrase.split()
        if len(words) > MOST_WORDS:
            words = words[: self._words_to_keep(words)]
        return " ".join(words).rstrip(",")

    def _words_to_keep(self, words: list[str]) -> int:
        return MOST_WORDS

    def _each_phrase(self) -> Iterator[Phrase]:
        return filter(None, (self._phrase(own) for own in self.mentions if own.pronoun is None))

    def _marked(self, mention: Mention) -> Mention:
        """`mention` with its `pronoun`, if it is one."""
        raise NotImplementedError

    def _phrase(self, mention: Mention) -> Phrase | None:
        """The part of `mention` that can stand for the entity, if any can."""
        raise NotImplementedError


def outermost_first(mention: Mention) -> tuple[int, int]:
    """The sort key for the order of the text."""
    return mention.start, -mention.end


def _mention(text: str, span: Span, entity: int) -> Mention:
    start, end = span
    if not 0 <= start < end <= len(text):
        raise InputError(
            f"the span [{start}, {end}] is empty or lies outside the text's {len(text)} "
            "characters (ends are exclusive)"
        )
    own = text[start:end]
    if bare := own.strip():
        start += own.index(bare[0])
        end = start + len(bare)
    return Mention(start, end, entity, None, span)
