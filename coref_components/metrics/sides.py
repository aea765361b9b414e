"""Makes keys and responses of files and of predictions, with their zero mentions as zeros."""

from collections.abc import Sequence
from dataclasses import replace

from coref_components.common.errors import InputError, located
from coref_components.document import ZERO, Cluster, Document
from coref_components.formats.conllu_columns import EMPTY_NODE
from coref_components.formats.corefud import AnnotatedDocument
from coref_components.formats.empty_nodes import as_annotated, tree_of, with_empty_nodes
from coref_components.formats.zeros import as_empty_nodes
from coref_components.metrics.corpus_scores import align, clusters_of, read_sides
from coref_components.metrics.pairing import Side, plain
from coref_components.prediction import Prediction


def read_key(source: str, role: str = "key") -> list[Side]:
    """The annotated corpus `source`, as `coref-score` reads it. `role` is for messages."""
    key = list(map(as_side, read_sides(source, is_key=True)))
    if not key:
        raise InputError(f"{source}: there are no documents")
    clusters_of(list(map(plain, key)), role)
    return key


def read_response(source: str, key: Sequence[Side]) -> list[Side]:
    """The predictions in `source`, in the order of the `key`."""
    wanted = list(map(plain, key))
    response = list(map(as_side, read_sides(source, is_key=False, keys=wanted)))
    found = list(map(plain, response))
    with located(source):
        order = align(wanted, found)
        clusters_of(found, "response")
    return [response[index] for index in order]


def model_input(key: Sequence[Side], empty_nodes: bool) -> list[Document]:
    """The documents that a reader makes of the `key`, with or without its `empty_nodes`."""
    return [
        with_empty_nodes(own) if empty_nodes and isinstance(own, AnnotatedDocument) else plain(own)
        for own in key
    ]


def response_to(document: Document, clusters: Sequence[Cluster]) -> Document:
    """The words of `document` with predicted `clusters`, and none of its gold mentions' labels."""
    tree = tree_of(document) if has_empty_nodes(document) else None
    starts = document.sentence_starts
    return Document(document.id, document.words, starts, clusters=tuple(clusters), columns=tree)


def response_of(prediction: Prediction) -> Document:
    """Like `response_to`, with predicted zeros as empty nodes, and heads where no tree has them."""
    document = prediction.document
    names = (ZERO,) if "head" in (document.columns or {}) else (ZERO, "head")
    kept = {name: own for name, own in (prediction.attributes or {}).items() if name in names}
    return as_empty_nodes(replace(response_to(document, prediction.clusters), attributes=kept))


def has_empty_nodes(document: Document) -> bool:
    """Whether some of its words are empty nodes."""
    return any((document.columns or {}).get(EMPTY_NODE, ()))


def as_side(document: Side) -> Side:
    """Words that are empty nodes become nodes again, as if the document were read from CoNLL-U."""
    if isinstance(document, AnnotatedDocument) or not has_empty_nodes(document):
        return document
    return as_annotated(document)
