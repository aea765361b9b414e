"""Scores a response corpus against a key corpus. It needs no model and no AllenNLP."""

import logging
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any

from torch import Tensor

from coref_components.common.errors import InputError
from coref_components.document import Cluster, Document, zeros_on_verbs
from coref_components.formats import corefud
from coref_components.formats.bracketed import texts
from coref_components.formats.bracketed.answer_files import read_answers
from coref_components.formats.bracketed.notations import CRAC
from coref_components.formats.corefud import AnnotatedDocument
from coref_components.formats.corpus import open_corpus
from coref_components.formats.empty_nodes import as_annotated
from coref_components.formats.zeros import as_empty_nodes
from coref_components.metrics.contingency import Contingency, mention_table
from coref_components.metrics.counts import ALL_METRICS, document_counts, summarize
from coref_components.metrics.cross_document import joined, recurring_ids
from coref_components.metrics.pairing import Pairing, Side, ids_of, plain

logger = logging.getLogger(__name__)

Clusterings = Sequence[Sequence[Cluster]]


def count_clusters(
    key: Clusterings,
    response: Clusterings,
    drop_singletons: bool = False,
    metrics: Sequence[str] = ALL_METRICS,
) -> Tensor:
    """[documents, metrics, 4], from each document's clusters on both sides."""
    table = Contingency.build(
        mention_table(key), mention_table(response), len(key), drop_singletons
    )
    return document_counts(table, metrics)


def clusters_of(documents: Sequence[Document], side: str) -> list[tuple[Cluster, ...]]:
    """Each document's clusters. One that has no annotation is an error, which names the `side`."""
    for document in documents:
        if document.clusters is None:
            raise InputError(f'document {document.id} of the {side} has no "clusters"')
    return [document.clusters or () for document in documents]


def align(key: Sequence[Document], response: Sequence[Document]) -> list[int]:
    """The index of each key document in the response. Stops unless the two line up."""
    if not key:
        raise InputError("the key has no documents")
    places: dict[str, deque[int]] = defaultdict(deque)
    wanted, found = ([document.id for document in side] for side in (key, response))
    if set(wanted).isdisjoint(found):
        # Documents may be named after their files, such as NAME.gold.conll and NAME.pred.conll.
        short = [[id.partition(".")[0] for id in side] for side in (wanted, found)]
        if short[0] == short[1]:
            wanted, found = short
    key_ids = set(wanted)
    for index, id in enumerate(found):
        # Tools differ on whether the first part of NAME is called NAME or NAME_0.
        names = (id, f"{id}_0", id.removesuffix("_0"))
        places[next((name for name in names if name in key_ids), id)].append(index)
    order = []
    for id, document in zip(wanted, key, strict=True):
        if not places[id]:
            raise InputError(f"document {document.id} is in the key but not in the response")
        order.append(places[id].popleft())
        _check_words(document, response[order[-1]])
    if extra := sorted(set(range(len(response))) - set(order)):
        raise InputError(f"document {response[extra[0]].id} is in the response but not in the key")
    return order


def _check_words(key: Document, response: Document) -> None:
    if key.words == response.words:
        return
    pairs = enumerate(zip(key.words, response.words, strict=False))
    differing = [index for index, (wanted, found) in pairs if wanted != found]
    index = differing[0] if differing else min(len(key.words), len(response.words))
    wanted, found = (
        repr(d.words[index]) if index < len(d.words) else "absent" for d in (key, response)
    )
    first = f"word {index} is {wanted} in the key and {found} in the response"
    if len(key.words) != len(response.words):
        raise InputError(
            f"document {key.id} has {len(key.words)} words in the key and "
            f"{len(response.words)} in the response; {first}"
        )
    logger.warning("document %s: %d word(s) differ in spelling; %s", key.id, len(differing), first)


def score_files(
    key: str | PathLike,
    response: str | PathLike,
    drop_singletons: bool,
    match: str,
    zeros: str = "dependent",
    cross_document: bool = False,
) -> dict[str, Any]:
    """Every metric, and `zero_mentions_left_out` for each side.

    `key` and `response` are corpora in any format. With `cross_document`, clusters that have one
    id are one entity. `Pairing` describes the other arguments.
    """
    keys = list(read_sides(key, is_key=True))
    responses = list(read_sides(response, is_key=False, keys=list(map(plain, keys))))
    key_documents, response_documents = list(map(plain, keys)), list(map(plain, responses))
    clusters_of(key_documents, "key")
    clusters_of(response_documents, "response")
    pairing = Pairing(match, drop_singletons, zeros)
    order = align(key_documents, response_documents)
    sides = [(own, responses[index]) for own, index in zip(keys, order, strict=True)]
    pairs: Sequence[Sequence[Sequence[Cluster]]]
    if cross_document:
        pairing.recurring = _recurring(keys, responses)
        pairs = [joined(pairing.named_clusters(*own) for own in sides)]
    else:
        pairs = [pairing.clusters(*own) for own in sides]
    key_clusters, response_clusters = zip(*pairs, strict=True)
    for side, clustering in (("key", key_clusters), ("response", response_clusters)):
        if repeats := sum(map(_repeats, clustering)):
            message = "%d span(s) of the %s are in a second cluster; each counts in its first only"
            logger.warning(message, repeats, side)
    if (dropped := pairing.dropped_zeros).total():
        message = "left out %d zero mention(s) of the key and %d of the response"
        logger.warning(message, dropped["key"], dropped["response"])
    counts = count_clusters(key_clusters, response_clusters, drop_singletons)
    conllu = all(isinstance(document, AnnotatedDocument) for document in keys)
    scores = summarize(counts.sum(dim=0), ALL_METRICS, conllu)
    return scores | {"zero_mentions_left_out": dict(dropped)}


def _recurring(keys: Sequence[Side], responses: Sequence[Side]) -> dict[str, frozenset[str]]:
    if not any(any(ids_of(document)) for document in keys):
        raise InputError(
            "the key's clusters have no ids to join them by; CoNLL files have them, and jsonlines "
            'as "cluster_ids"'
        )
    recurring = {"key": recurring_ids(keys), "response": recurring_ids(responses)}
    for side, ids in recurring.items():
        if not ids and len(keys) > 1:
            logger.warning("no cluster id of the %s is in two documents, so none is joined", side)
    return recurring


def _repeats(clusters: Sequence[Cluster]) -> int:
    return sum(len(set(cluster)) for cluster in clusters) - len(set().union(*clusters))


def read_sides(
    source: str | PathLike, is_key: bool, keys: Sequence[Document] = ()
) -> Iterator[Side]:
    """The documents of a key or a response, with what CoNLL-U holds beyond spans.

    Bracketed text names no documents, and may have other words, so it needs the `keys`.
    """
    opened = list(open_corpus(source))
    if keys and any(reader is texts for _, _, reader in opened):
        for answer in read_answers(source, keys):
            yield answer.annotated() if answer.notation == CRAC else answer.document()
        return
    for path, lines, reader in opened:
        if reader is not corefud:
            for document in reader.read(lines, path):
                has_zeros = zeros_on_verbs(document)
                yield as_annotated(as_empty_nodes(document)) if has_zeros else document
        elif is_key and not corefud.has_coreference(lines):
            raise InputError(f"{path} has no coreference layer, so it cannot be a key")
        else:
            yield from corefud.read_annotated(lines, path)
