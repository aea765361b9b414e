"""A text with what is known of it: tags, speakers, quotations, and parts that are not prose."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from coref_components.document import Document, Span, zeros_on_verbs
from coref_components.text import chat_roles
from coref_components.text.parse import Parse
from coref_components.text.transcripts import TurnRange, find_turns, with_line_feeds

# A word may have hyphens, also at the end of a line.
WORD = r"\w++(?:-(?:\r?\n[ \t>]*+)?\w++)*+"
_PLAIN_WORD = re.compile(r"\w+(?:-\w+)*|\S")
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
# One of these is in whatever `_CODE` finds, and they are much faster to seek.
_SIGNS_OF_CODE = ("`", "~~~", "<", "://", "www.", ">>> ", "$ ", "    ", "\t")
_QUOTATION = re.compile(r'["“](?:[^"“”\n]|\n(?![^\S\n]*\n))*+["”]|(?:^>.*\n?)+', re.MULTILINE)
_INNER_CAPITAL = re.compile(r"(?<=[a-z,] )[A-Z]\w++")
# In characters. A bounded view keeps the whole job linear.
_NEARBY, CLAUSE = 48, 160
_REMEMBERED_RANGES = 256


@dataclass(slots=True)
class Word:
    """A word or a mark. `tag` is its part of speech, or "" if that is not known."""

    text: str
    start: int
    end: int
    tag: str
    form: str  # in lower case, and with a straight apostrophe


NO_WORD = Word(".", 0, 0, "", ".")  # stands beyond both ends of the text
_BEYOND = [NO_WORD] * 4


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


def words_in(text: str) -> list[str]:
    """The words and marks of `text`. A hyphenated word is one."""
    return _PLAIN_WORD.findall(text)


class Passage:
    """What the rules for resolved text look at.

    Args:
        text: The whole text.
        tags: Parts of speech, as in `tag_column`, by the offset at which their word starts.
        turns: Who says what, in order. Without them, a transcript's labels tell voices apart.
        turn_starts: Where turns begin, which `turns` do not show if the speaker stays the same.
        parse: The predicted syntax, if there is any.
    """

    tag_column = "upos"
    _word = re.compile(rf"{WORD}|\S")

    def __init__(
        self,
        text: str,
        tags: Mapping[int, str] | None = None,
        turns: Sequence[TurnRange] = (),
        turn_starts: Sequence[int] = (),
        parse: Parse | None = None,
    ) -> None:
        self.text, self.parse = with_line_feeds(text), parse
        self.tags = self._credible(tags or {})
        # Labels may be headings, such as "Note:", so they never count as known speakers.
        self.speakers = chat_roles.parties(turn.speaker for turn in turns)
        self._turns = turns or find_turns(text)
        self._words: dict[Span, list[Word]] = {}
        self._matches: dict[re.Pattern[str], frozenset[str]] = {}
        is_dialogue = bool(turns) or any(first.speaker for first in self._turns[:1])
        self._turn_starts = turn_starts or [turn.start for turn in self._turns if is_dialogue]

    @classmethod
    def of(cls, document: Document, turn_starts: Sequence[int] = ()) -> "Passage":
        """The passage of a `document` that has text, with its tags, syntax and speakers."""
        offsets = document.offsets or ()
        column = cls.tags_of(document)
        tags = {start: tag for (start, _), tag in zip(offsets, column, strict=False) if tag}
        turns = []
        spoken = zip(document.speakers or (), offsets, strict=False)
        for speaker, run in groupby(spoken, lambda word: word[0]):
            spans = [span for _, span in run]
            turns.append(TurnRange("" if speaker == "-" else speaker, spans[0][0], spans[-1][1]))
        parse = Parse.of(document, cls.tag_column)
        return cls(document.text or "", tags, turns, turn_starts, parse)

    @classmethod
    def tags_of(cls, document: Document) -> Sequence[str | None]:
        """Each word's tag, if there are any. A verb that stands for a zero counts as a pronoun."""
        tags = list((document.columns or {}).get(cls.tag_column, ()))
        if tags and cls.tag_column == "upos":
            for verb in zeros_on_verbs(document):
                tags[verb] = "PRON"
        return tags

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Every word of the text, as it is written."""
        return frozenset(words_in(self.text))

    @cached_property
    def inner_capitals(self) -> frozenset[str]:
        """The words that have a capital inside a sentence, and so are names."""
        return frozenset(_INNER_CAPITAL.findall(self.text))

    def matches(self, pattern: re.Pattern[str]) -> frozenset[str]:
        """All that `pattern` finds in the text. It is sought only once."""
        if pattern not in self._matches:
            self._matches[pattern] = frozenset(pattern.findall(self.text))
        return self._matches[pattern]

    @cached_property
    def code(self) -> Ranges:
        """Code, markup and web addresses."""
        has_code = any(sign in self.text for sign in _SIGNS_OF_CODE)
        return self._within_turns(_CODE) if has_code else Ranges(())

    @cached_property
    def _quotations(self) -> Ranges:
        return self._within_turns(_QUOTATION)

    def _credible(self, tags: Mapping[int, str]) -> dict[int, str]:
        return dict(tags)

    def _within_turns(self, pattern: re.Pattern[str]) -> Ranges:
        """A fence or a quotation mark that one turn leaves open does not reach into the next."""
        cuts = [0, *map(self._with_indent, self._turn_starts), len(self.text)]
        return Ranges(
            (start + match.start(), start + match.end())
            for start, end in pairwise(cuts)
            for match in pattern.finditer(self.text[start:end])
        )

    def _with_indent(self, place: int) -> int:
        """The start of the line if only spaces lie between, since they may mark code."""
        start = place
        while start and self.text[start - 1] in " \t":
            start -= 1
        return start if not start or self.text[start - 1] == "\n" else place

    def voice(self, place: int) -> Voice:
        """Whose words are at the character `place`."""
        return Voice(self.speaker_at(place), self._quotations.touching(place, place + 1))

    def speaker_at(self, place: int) -> str:
        """Whose turn it is at the character `place`. A label is in nobody's."""
        index = bisect_right(self._turns, place, key=lambda turn: turn.start) - 1
        return self._turns[index].speaker if index >= 0 and place < self._turns[index].end else ""

    def addressee(self, speaker: str) -> str | None:
        """Whom `speaker` talks to, which is known only in a dialogue of two."""
        if len(self.speakers) != 2 or speaker not in self.speakers:
            return None
        return min(self.speakers - {speaker})

    def words(self, start: int, end: int) -> list[Word]:
        """The words and marks from `start` up to `end`. The list is shared, so leave it as is."""
        if (words := self._words.get((start, end))) is None:
            if len(self._words) >= _REMEMBERED_RANGES:
                self._words.clear()
            words = self._words[start, end] = self._tagged(
                self._word.finditer(self.text, start, end)
            )
        return words

    def after(self, place: int, reach: int = _NEARBY, most: int | None = None) -> list[Word]:
        """The words within `reach` of the character `place`, and then four of `NO_WORD`.

        A caller that needs only the nearest few saves time by giving that number as `most`.
        """
        return (
            self._tagged(islice(self._word.finditer(self.text, place, place + reach), most))
            + _BEYOND
        )

    def before(self, place: int, reach: int = _NEARBY, most: int | None = None) -> list[Word]:
        """Like `after`, for the words before `place`, the nearest first."""
        matches = list(self._word.finditer(self.text, max(place - reach, 0), place))
        return self._tagged(islice(reversed(matches), most)) + _BEYOND

    def _tagged(self, matches: Iterable[re.Match[str]]) -> list[Word]:
        """A word with hyphens has the tag of its last part."""
        words = []
        for match in matches:
            word, (start, end) = match[0], match.span()
            tag = self.tags.get(start, "")
            if "-" in word and word != "-":
                tag = self.tags.get(start + word.rindex("-") + 1, tag)
            words.append(Word(word, start, end, tag, word.lower().replace("’", "'")))
        return words
