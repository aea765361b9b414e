"""A text with what is known of it: tags, speakers, quotations, and parts that are not prose."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from coref_components.document import Document, Span
from coref_components.text import grammar
from coref_components.text.lexicon import PERSONAL_PRONOUNS
from coref_components.text.transcripts import TurnRange, find_turns

_PENN_TAG = re.compile(
    r"NNP?S?|VB[DGNPZ]?|JJ[RS]?|RB[RS]?|PRP\$?|WP\$?|[PW]?DT|WRB|C[CD]|EX|FW|IN|MD|POS|RP|SYM|TO|UH"
)
# A word may have hyphens, also at the end of a line, and "n't".
_WORD = re.compile(r"\w++(?:-(?:\r?\n[ \t>]*+)?\w++)*+(?:(?<=[nN])['’][tT]\b)?|\S")
_CODE = re.compile(
    r"""^[ \t>]*+(?P<fence>```|~~~)(?s:.*?)(?:(?P=fence)|\Z)
    | <(?P<tag>code|pre)\b(?s:.*?)(?:</(?P=tag)>|\Z)
    | ``[^`\n]++`` | `[^`\n]++`
    | </?[A-Za-z][^<>\n]*+>
    | (?:\bhttps?://|\bwww\.)\S++
    | ^(?:>>>|\$)[ ].*
    | ^(?:[ ]{4}|\t)(?=.*?(?:\w\(|[ ]=[ ]|[{}]|\w\[)).*  # prose may be indented too
    """,
    re.MULTILINE | re.VERBOSE,
)
_QUOTATION = re.compile(r'["“](?:[^"“”\n]|\n(?![^\S\n]*\n))*+["”]|(?:^>.*\n?)+', re.MULTILINE)
_INNER_CAPITAL = re.compile(r"(?<=[a-z,] )[A-Z]\w++")
_DEFINED_TERM = re.compile(r"[\"“'‘](?:[Tt]he )?(\w++)[\"”'’]")
# In characters. A bounded view keeps the whole job linear.
_NEARBY, CLAUSE = 48, 160


class Word(NamedTuple):
    """A word or a mark. `tag` is its Penn Treebank tag, or "" if that is not known."""

    text: str
    start: int
    end: int
    tag: str

    @property
    def form(self) -> str:
        """In lower case, and with a straight apostrophe."""
        return self.text.lower().replace("’", "'")


NO_WORD = Word(".", 0, 0, "")  # stands beyond both ends of the text


class Voice(NamedTuple):
    """Whose words these are: a `speaker`'s, or those of the `quotation` at that range."""

    speaker: str
    quotation: Span | None


class Ranges:
    """Half-open ranges, of which one can be found by a place."""

    def __init__(self, ranges: Iterable[Span]) -> None:
        self._ranges: list[Span] = []
        for start, end in sorted(ranges):
            if self._ranges and start < self._ranges[-1][1]:
                first, last = self._ranges.pop()
                start, end = first, max(last, end)
            self._ranges.append((start, end))

    def touching(self, start: int, end: int) -> Span | None:
        """The first range that shares a character with the one from `start` up to `end`."""
        index = bisect_right(self._ranges, start, key=lambda own: own[1])
        found = self._ranges[index : index + 1]
        return found[0] if found and found[0][0] < end else None


def _is_credible(tag: str, text: str, start: int) -> bool:
    """Pronouns are a closed class, yet a tagger may take a name that opens a text for one."""
    if tag.startswith("PRP") and (word := _WORD.match(text, start)) and word[0].istitle():
        return word[0].lower() in PERSONAL_PRONOUNS
    return bool(_PENN_TAG.fullmatch(tag))


class Passage:
    """What the rules for resolved text look at.

    Args:
        text: The whole text.
        tags: Penn Treebank tags, by the offset at which their word starts. Others are ignored.
        turns: Who says what, in order. Without them, a transcript's labels tell voices apart.
    """

    def __init__(
        self, text: str, tags: Mapping[int, str] | None = None, turns: Sequence[TurnRange] = ()
    ) -> None:
        self.text = text
        self.tags = {at: tag for at, tag in (tags or {}).items() if _is_credible(tag, text, at)}
        # Labels may be headings, such as "Note:", so they never count as known speakers.
        self.speakers = {turn.speaker for turn in turns} - {"", "system"}
        self._turns = turns or find_turns(text)

    @classmethod
    def of(cls, document: Document) -> "Passage":
        """The passage of a `document` that has text, with its `xpos` column and its speakers."""
        offsets = document.offsets or ()
        column = (document.columns or {}).get("xpos", ())
        tags = {start: tag for (start, _), tag in zip(offsets, column, strict=False) if tag}
        turns = []
        spoken = zip(document.speakers or (), offsets, strict=False)
        for speaker, run in groupby(spoken, lambda word: word[0]):
            spans = [span for _, span in run]
            turns.append(TurnRange("" if speaker == "-" else speaker, spans[0][0], spans[-1][1]))
        return cls(document.text or "", tags, turns)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Every word of the text, as it is written."""
        return frozenset(grammar.words_in(self.text))

    @cached_property
    def inner_capitals(self) -> frozenset[str]:
        """The words that have a capital inside a sentence, and so are names."""
        return frozenset(_INNER_CAPITAL.findall(self.text))

    @cached_property
    def defined_terms(self) -> frozenset[str]:
        """The words that stand alone in quotation marks, as a contract's "Customer" does."""
        return frozenset(_DEFINED_TERM.findall(self.text))

    @cached_property
    def code(self) -> Ranges:
        """Code, markup and web addresses."""
        return Ranges(match.span() for match in _CODE.finditer(self.text))

    @cached_property
    def _quotations(self) -> Ranges:
        return Ranges(match.span() for match in _QUOTATION.finditer(self.text))

    def voice(self, place: int) -> Voice:
        """Who speaks at the character `place`."""
        index = bisect_right(self._turns, place, key=lambda turn: turn.start) - 1
        speaker = self._turns[index].speaker if index >= 0 else ""
        return Voice(speaker, self._quotations.touching(place, place + 1))

    def addressee(self, speaker: str) -> str | None:
        """Whom `speaker` talks to, which is known only in a dialogue of two."""
        if len(self.speakers) != 2 or speaker not in self.speakers:
            return None
        return min(self.speakers - {speaker})

    def words(self, start: int, end: int) -> list[Word]:
        """The words and marks from `start` up to `end`. One with hyphens has its last tag."""
        words = []
        for match in _WORD.finditer(self.text, start, end):
            word, (first, stop) = match[0], match.span()
            tag = self.tags.get(first, "")
            if "-" in word[1:]:
                tag = self.tags.get(first + word.rindex("-") + 1, tag)
            words.append(Word(word, first, stop, tag))
        return words

    def after(self, place: int, reach: int = _NEARBY) -> list[Word]:
        """The words within `reach` of the character `place`, and then four of `NO_WORD`."""
        return [*self.words(place, place + reach), *[NO_WORD] * 4]

    def before(self, place: int, reach: int = _NEARBY) -> list[Word]:
        """Like `after`, for the words before `place`, the nearest first."""
        return [*reversed(self.words(max(place - reach, 0), place)), *[NO_WORD] * 4]
