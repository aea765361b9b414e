"""Zero mentions in two forms: as empty nodes, and as the verbs whose arguments they are.

Raw text has no empty nodes. So a model lets a verb stand for its dropped subject, as a one-word
mention whose attribute `zero` is the relation, such as "nsubj".
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from coref_components.document import (
    OVERT,
    ROOT,
    ZERO,
    Document,
    Span,
    moved_clusters,
    zeros_on_verbs,
)
from coref_components.formats.conllu_columns import EMPTY_NODE

BLANK, TAG = "_", "PRON"  # the form and the part of speech of a new empty node


def onto_verbs(document: Document) -> tuple[Document, int]:
    """`document` without empty nodes and with `zero` for every mention, and the zeros it has lost.

    A zero is lost if it depends on no word, or if its verb is a mention already.
    """
    columns = document.columns or {}
    is_empty = columns.get(EMPTY_NODE, [False] * len(document.words))
    kept = [index for index, empty in enumerate(is_empty) if not empty]
    mentions = sorted({span for cluster in document.clusters or () for span in cluster})

    def words_of(span: Span) -> Span | None:
        first, stop = bisect_left(kept, span[0]), bisect_left(kept, span[1] + 1)
        return (first, stop - 1) if first < stop else None

    places = {span: words_of(span) for span in mentions}
    given = (document.attributes or {}).get(ZERO, {})
    relations = {place: given.get(span, OVERT) for span, place in places.items() if place}
    for span in (span for span in mentions if places[span] is None):
        parent = columns["head"][span[0]] if "head" in columns else None
        verb = None if parent in (None, ROOT) else words_of((parent, parent))
        if verb and verb not in relations:
            places[span], relations[verb] = verb, columns["deprel"][span[0]]
    if len(kept) < len(is_empty):
        document = _rearranged(document, kept, lambda span: places.get(span, words_of(span)))
    labels = {name: own for name, own in (document.columns or {}).items() if name != EMPTY_NODE}
    attributes = {**(document.attributes or {}), ZERO: relations}
    lost = sum(place is None for place in places.values())
    return replace(document, columns=labels, attributes=attributes), lost


def as_empty_nodes(document: Document) -> Document:
    """`document` with an empty node before each verb that stands for a zero, as that mention."""
    zeros = zeros_on_verbs(document)
    if not zeros and ZERO not in (document.attributes or {}):
        return document
    attributes = {name: own for name, own in (document.attributes or {}).items() if name != ZERO}
    document = replace(document, attributes=attributes)
    if not zeros:
        return document
    sources = sorted([*range(len(document.words)), *zeros])  # a verb twice: its zero, then itself
    place = {source: index for index, source in enumerate(sources)}

    def move(span: Span) -> Span:
        is_zero = span[0] == span[1] and span[0] in zeros
        return place[span[0]] - is_zero, place[span[1]] - is_zero

    moved = _rearranged(document, sources, move)
    words = list(moved.words)
    columns: dict[str, list[Any]] = {name: [None] * len(words) for name in ("head", "deprel")}
    columns[EMPTY_NODE] = [False] * len(words)
    columns |= {name: list(own) for name, own in (moved.columns or {}).items()}
    for verb, relation in zeros.items():
        node = place[verb] - 1
        own = {EMPTY_NODE: True, "upos": TAG, "head": place[verb], "deprel": relation}
        words[node] = BLANK
        for name, values in columns.items():
            values[node] = own.get(name)
    return replace(moved, words=tuple(words), columns={n: tuple(v) for n, v in columns.items()})


def _rearranged(
    document: Document, sources: Sequence[int], move: Callable[[Span], Span | None]
) -> Document:
    """A copy of each word in `sources`, which do not fall, with each span where `move` puts it."""
    place = {ROOT: ROOT} | {source: index for index, source in enumerate(sources)}
    columns = {
        name: tuple(place.get(own[at]) if name == "head" else own[at] for at in sources)
        for name, own in (document.columns or {}).items()
    }

    def value_at(name: str, span: Span, value: Any) -> Any:
        if name != "head":
            return value
        return span[0] if span[0] == span[1] else place.get(value)

    attributes = {
        name: {new: value_at(name, new, own[old]) for old in own if (new := move(old))}
        for name, own in (document.attributes or {}).items()
    }
    speakers, mentions = document.speakers, document.mentions
    return Document(
        document.id,
        tuple(document.words[source] for source in sources),
        tuple(bisect_left(sources, start) for start in document.sentence_starts),
        speakers=speakers and tuple(speakers[source] for source in sources),
        genre=document.genre,
        **moved_clusters(document, move),
        mentions=mentions and tuple(filter(None, map(move, mentions))),
        columns=columns,
        attributes=attributes,
    )
