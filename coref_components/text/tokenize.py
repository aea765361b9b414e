"""Raw text to words and sentences, with offsets into the untouched text."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress, islice
from typing import Any

from coref_components.common import limits
from coref_components.common.errors import InputError
from coref_components.document import (
    Document,
    Span,
    moved_attributes,
    moved_heads,
)
from coref_components.text.code_names import with_names_as_words
from coref_components.text.footnotes import blank_footnote_marks
from coref_components.text.headings import with_headings_apart
from coref_components.text.splitting import sentence_openers, tokenizer_of
from coref_components.text.transcripts import find_turns, with_line_feeds, without_labels

_SURROGATE = re.compile("[\ud800-\udfff]")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{limits.RUN_CHARACTERS + 1},}}")
# A web address, a word, or a row of one mark.
_PART_OF_RUN = re.compile(r"https?://[^\"<>]*[\w/]|\w+|(.)\1*")
_SURE_WORD = re.compile(r"[a-z]++(?=[,;!?]\s)|\S+")


def without_surrogates(text: str) -> str:
    """JSON can hold lone surrogates, which tokenizers refuse. The length stays the same."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def tokenize(
    id: str, text: str, language: str = "en", *, whole_names: bool = True, **annotation: Any
) -> Document:
    """Splits `text` into words and sentences. Whitespace is no word.

    Args:
        id: The document's name.
        text: Any text. Its sentences end at closing punctuation, at blank lines, and after a
            title whose name the next words repeat.
        language: spaCy's code for the tokenizer, such as "en".
        whole_names: Whether a name from a program, such as `parse_row()`, is one word.
        annotation: Other fields of the `Document`, such as `genre`.
    """
    _refuse_too_many_words(id, text)
    words, offsets, starts = _split(text, language, whole_names)
    return Document(id, words, starts, text=text, offsets=offsets, **annotation)


def tokenize_turns(
    id: str, turns: Sequence[tuple[str, str]], language: str = "en", **annotation: Any
) -> Document:
    """Like `tokenize`, for (speaker, text) turns. The text has a line break between them."""
    _refuse_too_many_words(id, "\n".join(text for _, text in turns))
    return join_turns(
        id, [(speaker, tokenize(id, text, language)) for speaker, text in turns], **annotation
    )


def tokenize_transcript(id: str, text: str, language: str = "en", **annotation: Any) -> Document:
    """Like `tokenize`, for lines of "Name: text". The labels give speakers, and are no words."""
    turns = find_turns(text)
    if not turns and text.strip():
        raise InputError('a transcript has lines that begin like "Orla: ", but this has none')
    joined = tokenize_turns(id, [(t.speaker, text[t.start : t.end]) for t in turns], language)
    offsets = find_offsets(joined.words, without_labels(text))
    return replace(joined, text=text, offsets=offsets, **annotation)


def sentence_starts(words: Sequence[str]) -> list[int]:
    """Where `tokenize` would start the sentences of `words`, which come with none."""
    starts = list(sentence_openers(word or " " for word in words))
    return list(with_headings_apart(words, starts))


def _refuse_too_many_words(id: str, text: str) -> None:
    """Counts the words that are certain, which is many times faster than tokenizing."""
    most = limits.DOCUMENT_WORDS
    if len(text) > most and next(islice(_SURE_WORD.finditer(text), most, None), None):
        raise InputError(f"document {id}: it has more than {most:,} words; split it")


def _split(
    text: str, language: str, whole_names: bool
) -> tuple[tuple[str, ...], tuple[Span, ...], tuple[int, ...]]:
    """The words, their offsets, and the index of each word that opens a sentence."""
    tokenizer = tokenizer_of(language)
    from spacy.tokenizer import Tokenizer

    shown = with_line_feeds(without_surrogates(text))
    long_runs: dict[int, int] = {}
    # This tokenizer searches a whole run again for each mark that it peels off its ends.
    longest = max(map(len, shown.split()), default=0)
    if isinstance(tokenizer, Tokenizer) and longest > limits.RUN_CHARACTERS:
        long_runs = dict(match.span() for match in _LONG_RUN.finditer(shown))
        shown = _LONG_RUN.sub(lambda match: "x".ljust(len(match[0])), shown)
    breaks = [blank.start() for blank in _BLANK_LINE.finditer(shown)]
    if isinstance(tokenizer, Tokenizer) and whole_names:
        shown = with_names_as_words(shown)
    shown, marks = blank_footnote_marks(shown)
    firsts, lengths = tokenizer(shown).to_array(["IDX", "LENGTH"]).T
    spans = list(zip(firsts.tolist(), (firsts + lengths).tolist(), strict=True))
    tokens = [shown[start:end] for start, end in spans]
    is_word = [not token.isspace() for token in tokens]
    offsets = tuple(compress(spans, is_word))
    if long_runs:  # `Document` refuses one word more than the limit
        offsets = tuple(islice(_in_parts(text, offsets, long_runs), limits.DOCUMENT_WORDS + 1))
    # A sentence starts with the first word at or after each of these characters.
    openers = [spans[index][0] for index in sentence_openers(tokens)]
    if marks:  # they stay with the sentence before them
        words_after = (bisect_left(offsets, (place,)) for place in openers)
        openers = [0, *(offsets[index][0] for index in words_after if 0 < index < len(offsets))]
        offsets = tuple(sorted([*offsets, *marks]))
    breaks += openers
    starts = {bisect_left(offsets, (place,)) for place in breaks} - {len(offsets)}
    words = tuple(compress(tokens, is_word) if shown == text else (text[a:b] for a, b in offsets))
    return words, offsets, tuple(with_headings_apart(words, sorted(starts)))


def _in_parts(text: str, offsets: Sequence[Span], long_runs: Mapping[int, int]) -> Iterator[Span]:
    """`offsets`, with the parts of each long run in place of the word that stands for it."""
    for start, end in offsets:
        if start in long_runs:
            yield from (
                part.span() for part in _PART_OF_RUN.finditer(text, start, long_runs[start])
            )
        else:
            yield start, end


def join_turns(id: str, turns: Sequence[tuple[str, Document]], **annotation: Any) -> Document:
    """One document from (speaker, tokenized turn) pairs, with a line break between the texts."""
    words: list[str] = []
    starts: list[int] = []
    speakers: list[str] = []
    offsets: list[Span] = []
    place = 0
    for speaker, turn in turns:
        starts += [start + len(words) for start in turn.sentence_starts]
        words += turn.words
        speakers += [speaker] * len(turn.words)
        offsets += [(start + place, end + place) for start, end in turn.offsets or ()]
        place += len(turn.text or "") + 1
    text = "\n".join(turn.text or "" for _, turn in turns)
    return Document(
        id,
        tuple(words),
        tuple(starts),
        tuple(speakers),
        text=text,
        offsets=tuple(offsets),
        **(_joined_labels([turn for _, turn in turns]) | annotation),
    )


def _joined_labels(turns: Sequence[Document]) -> dict[str, Any]:
    """A turn that lacks one of the others' columns is unlabelled there."""
    columns: dict[str, list[Any]] = {name: [] for turn in turns for name in turn.columns or ()}
    attributes: dict[str, dict[Span, Any]] = {}
    first = 0
    for turn in turns:
        for name, values in columns.items():
            own = (turn.columns or {}).get(name, (None,) * len(turn.words))
            values += moved_heads(own, first) if name == "head" else own
        for name, moved in moved_attributes(turn.attributes or {}, first).items():
            attributes.setdefault(name, {}).update(moved)
        first += len(turn.words)
    return {
        "columns": {name: tuple(values) for name, values in columns.items()},
        "attributes": attributes,
    }


def find_offsets(words: Sequence[str], text: str) -> tuple[Span, ...]:
    """Where each word stands in `text`."""
    offsets = []
    end = 0
    for index, word in enumerate(words):
        start = text.find(word, end)
        if start < 0 or text[end:start].strip():
            raise InputError(f"word {index} ({word!r}) is not the next word of the text")
        end = start + len(word)
        offsets.append((start, end))
    return tuple(offsets)
