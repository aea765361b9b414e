"""Raw text to words and sentences, with offsets into the untouched text."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from coref_components.common import limits
from coref_components.common.errors import InputError
from coref_components.document import (
    Document,
    Span,
    moved_attributes,
    moved_heads,
)
from coref_components.text.transcripts import find_turns, without_labels

if TYPE_CHECKING:
    from spacy.language import Language

_SURROGATE = re.compile("[\ud800-\udfff]")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{limits.RUN_CHARACTERS + 1},}}")
# A web address, a word, or a row of one mark.
_PART_OF_RUN = re.compile(r"https?://[^\"<>]*[\w/]|\w+|(.)\1*")
_SURE_WORD = re.compile(r"[a-z]++(?=[,;!?]\s)|\S+")


def without_surrogates(text: str) -> str:
    """JSON can hold lone surrogates, which tokenizers refuse. The length stays the same."""
    return _SURROGATE.sub("\ufffd", text)


def tokenize(id: str, text: str, language: str = "en", **annotation: Any) -> Document:
    """Splits `text` into words and sentences. Whitespace is no word.

    Args:
        id: The document's name.
        text: Any text. Its sentences end at closing punctuation and at blank lines.
        language: spaCy's code for the tokenizer, such as "en".
        annotation: Other fields of the `Document`, such as `genre`.
    """
    _refuse_too_many_words(id, text)
    offsets: list[Span] = []
    starts: list[int] = []
    # `Document` refuses one word more than the limit.
    for span, opens_sentence in islice(_words(text, language), limits.DOCUMENT_WORDS + 1):
        if opens_sentence:
            starts.append(len(offsets))
        offsets.append(span)
    words = tuple(text[start:end] for start, end in offsets)
    return Document(id, words, tuple(starts), text=text, offsets=tuple(offsets), **annotation)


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
    from spacy.tokens import Doc

    pipeline = _pipeline("xx")  # the sentencizer is the same for every language
    doc = Doc(pipeline.vocab, [without_surrogates(word) or " " for word in words])
    return [token.i for token in pipeline(doc) if token.is_sent_start]


@cache
def _pipeline(language: str) -> "Language":
    import spacy

    try:
        spacy.util.get_lang_class(language)
    except (ImportError, AttributeError):
        raise InputError(
            f"spaCy has no language {language!r}; give a code such as 'en' or 'de', or 'xx' for any"
        ) from None
    try:
        pipeline = spacy.blank(language)
    except ImportError as error:  # some languages need a package of their own
        raise InputError(f"the language {language!r}: {' '.join(str(error).split())}") from None
    pipeline.add_pipe("sentencizer")
    pipeline.max_length = sys.maxsize  # the limit protects spaCy's parser, which is not used
    return pipeline


def _refuse_too_many_words(id: str, text: str) -> None:
    """Counts the words that are certain, which is many times faster than tokenizing."""
    most = limits.DOCUMENT_WORDS
    if len(text) > most and next(islice(_SURE_WORD.finditer(text), most, None), None):
        raise InputError(f"document {id}: it has more than {most:,} words; split it")


def _words(text: str, language: str) -> Iterator[tuple[Span, bool]]:
    """Each word's place, and whether it opens a sentence."""
    from spacy.tokenizer import Tokenizer

    pipeline = _pipeline(language)
    shown = without_surrogates(text)
    long_runs: dict[int, int] = {}
    # This tokenizer searches a whole run again for each mark that it peels off its ends.
    if isinstance(pipeline.tokenizer, Tokenizer):
        long_runs = dict(match.span() for match in _LONG_RUN.finditer(shown))
        shown = _LONG_RUN.sub(lambda match: "x".ljust(len(match[0])), shown)
    opens_sentence = True
    for token in pipeline(shown):
        opens_sentence = opens_sentence or bool(token.is_sent_start)
        if token.is_space:
            opens_sentence = opens_sentence or bool(_BLANK_LINE.search(token.text))
            continue
        spans: Iterable[Span] = [(token.idx, token.idx + len(token))]
        if token.idx in long_runs:
            parts = _PART_OF_RUN.finditer(text, token.idx, long_runs[token.idx])
            spans = (part.span() for part in parts)
        for span in spans:
            yield span, opens_sentence
            opens_sentence = False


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
