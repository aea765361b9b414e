"""What Prodigy's `db-out` writes for its relations interface (`coref.manual`, `rel.manual`)."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from coref_components.common.errors import InputError, located
from coref_components.document import Document, Span
from coref_components.formats import jsonlines
from coref_components.formats.annotation_tools import standoff
from coref_components.formats.annotation_tools.fields import objects, optional, required
from coref_components.formats.annotation_tools.links import Export, Link
from coref_components.formats.annotation_tools.standoff import Mark
from coref_components.text.tokenize import sentence_starts, tokenize


def is_example(record: object) -> bool:
    """Whether parsed JSON is an answered example of the relations interface."""
    return (
        isinstance(record, dict)
        and record.get("answer") in ("accept", "reject", "ignore")
        and ("relations" in record or record.get("_view_id") == "relations")
    )


def read(lines: Sequence[str], path: Path, language: str = "en") -> Iterator[Document]:
    """A document for each accepted example. `language` is for those that have no tokens."""
    export = Export(path)
    documents = []
    for index, (where, record) in enumerate(jsonlines.records(lines, str(path))):
        if record.get("answer", "accept") != "accept":
            export.note("left out {} example(s) that were rejected or ignored")
            continue
        with located(where):
            id = str(record.get("doc_key", jsonlines.default_id(index)))
            documents.append(_document(id, record, language, export))
    export.finish()
    yield from documents


def _document(id: str, record: dict[str, Any], language: str, export: Export) -> Document:
    text = required(record, "text", str)
    tokens = [_token_range(token, text) for token in objects(record, "tokens")]
    # A span has no id, so its range serves as one.
    labels = {_range(span): optional(span, "label", str) for span in objects(record, "spans")}
    links = []
    for relation in objects(record, "relations"):
        ends = tuple(_end(relation, side, tokens, labels) for side in ("head", "child"))
        links.append(Link(ends, optional(relation, "label", str)))
        for end in ends:
            labels.setdefault(end, None)
    marks = [Mark(span, (span,), None, label) for span, label in labels.items()]
    document = _from_tokens(id, text, tokens) if tokens else tokenize(id, text, language)
    return standoff.annotate(document, marks, links, export)


def _range(holder: dict[str, Any]) -> Span:
    return required(holder, "start", int), required(holder, "end", int)


def _token_range(token: dict[str, Any], text: str) -> Span:
    start, stop = _range(token)
    saved = optional(token, "text", str)
    if saved is not None and saved.strip() != text[start:stop].strip():
        raise InputError(
            f"the token {saved!r:.40} is not at [{start}, {stop}) of the text; was that changed?"
        )
    return start, stop


def _end(
    relation: dict[str, Any], side: str, tokens: list[Span], spans: dict[Span, str | None]
) -> Span:
    """The span at one end, or else the token there, or the marked span that holds that token."""
    if span := optional(relation, f"{side}_span", dict):
        return _range(span)
    index = required(relation, side, int)
    if not 0 <= index < len(tokens):
        raise InputError(f'a relation\'s {side} is token {index}, but "tokens" has {len(tokens)}')
    start, stop = tokens[index]
    return next((span for span in spans if span[0] <= start and stop <= span[1]), (start, stop))


def _from_tokens(id: str, text: str, tokens: list[Span]) -> Document:
    """The words that the annotator saw, without those that are only whitespace."""
    offsets = tuple(span for span in tokens if not text[span[0] : span[1]].isspace())
    words = tuple(text[start:stop] for start, stop in offsets)
    return Document(id, words, tuple(sentence_starts(words)), text=text, offsets=offsets)
