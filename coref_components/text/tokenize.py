"""Raw text to words and sentences, with offsets into the untouched text."""

import re
import sys
from collections.abc import Sequence
from functools import cache
from typing import Any

from coref_components.common.errors import InputError
from coref_components.document import (
    Attributes,
    Columns,
    Document,
    Span,
    moved_attributes,
    moved_heads,
)

_SURROGATE = re.compile("[\ud800-\udfff]")
_CLOSING = frozenset(["''", "'", "”", "’", ")", "]", "-RRB-"])
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


def without_surrogates(text: str) -> str:
    """JSON can hold lone surrogates, which tokenizers refuse. The length stays the same."""
    return _SURROGATE.sub("\ufffd", text)


@cache
def _pipeline(language: str) -> Any:
    import spacy

    pipeline = spacy.blank(language)
    pipeline.add_pipe("sentencizer")
    pipeline.max_length = sys.maxsize  # the limit protects spaCy's parser, which is not used
    return pipeline


def tokenize(id: str, text: str, language: str = "en", **annotation: Any) -> Document:
    """Sentences end at closing punctuation and at blank lines. Whitespace is no word."""
    offsets: list[Span] = []
    starts: list[int] = []
    new_sentence = True
    for token in _pipeline(language)(without_surrogates(text)):
        new_sentence = new_sentence or bool(token.is_sent_start)
        if token.is_space:
            new_sentence = new_sentence or bool(_BLANK_LINE.search(token.text))
            continue
        if new_sentence:
            starts.append(len(offsets))
            new_sentence = False
        offsets.append((token.idx, token.idx + len(token)))
    words = tuple(text[start:end] for start, end in offsets)
    return Document(id, words, tuple(starts), text=text, offsets=tuple(offsets), **annotation)


def tokenize_turns(
    id: str, turns: Sequence[tuple[str, str]], language: str = "en", **annotation: Any
) -> Document:
    """Turns are (speaker, text). The document's text has a line break between them."""
    return join_turns(
        id, [(speaker, tokenize(id, text, language)) for speaker, text in turns], **annotation
    )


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


def _joined_labels(turns: Sequence[Document]) -> dict[str, Columns | Attributes]:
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


def sentence_starts(words: Sequence[str]) -> list[int]:
    """For words that come with no sentences: one ends at a run of closing punctuation."""
    starts = []
    ended, in_quotation = True, False
    for index, word in enumerate(words):
        closes = word in _CLOSING or (word == '"' and in_quotation)
        in_quotation ^= word == '"'
        is_stop = bool(word) and not word.strip(".!?")
        if ended and not (index and (closes or is_stop)):
            starts.append(index)
            ended = False
        ended = ended or is_stop
    return starts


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
