"""Scores a response corpus against a key corpus. It needs no model and no AllenNLP."""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any

from torch import Tensor

from coref_components.common.errors import InputError
from coref_components.document import Cluster, Document
from coref_components.formats import corefud
from coref_components.formats.corefud import AnnotatedDocument
from coref_components.formats.corpus import open_corpus
from coref_components.metrics.contingency import Contingency, mention_table
from coref_components.metrics.counts import ALL_METRICS, document_counts, summarize
from coref_components.metrics.matching import WordSet, match_mentions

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
    for document in documents:
        if document.clusters is None:
            raise InputError(f'document {document.id} of the {side} has no "clusters"')
    return [document.clusters or () for document in documents]


def align(key: Sequence[Document], response: Sequence[Document]) -> list[int]:
    """The index of each key document in the response. Stops unless the two line up."""
    if not key:
        raise InputError("the key has no documents")
    places: dict[str, deque[int]] = defaultdict(deque)
    key_ids = {document.id for document in key}
    for index, document in enumerate(response):
        # Tools differ on whether the first part of NAME is called NAME or NAME_0.
        names = (document.id, f"{document.id}_0", document.id.removesuffix("_0"))
        places[next((name for name in names if name in key_ids), document.id)].append(index)
    order = []
    for document in key:
        if not places[document.id]:
            raise InputError(f"document {document.id} is in the key but not in the response")
        order.append(places[document.id].popleft())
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
    key: str | PathLike, response: str | PathLike, drop_singletons: bool, match: str
) -> dict[str, Any]:
    """Every metric, and `zero_mentions_left_out` for each side."""
    keys, responses = list(_read(key)), list(_read(response))
    key_documents, response_documents = ([_plain(d) for d in side] for side in (keys, responses))
    clusters_of(key_documents, "key"), clusters_of(response_documents, "response")
    zeros = Counter(key=0, response=0)
    clusterings = []
    for wanted, index in zip(keys, align(key_documents, response_documents), strict=True):
        clusterings.append(_matched(wanted, responses[index], drop_singletons, match, zeros))
    key_clusters, response_clusters = zip(*clusterings, strict=True)
    for side, clustering in (("key", key_clusters), ("response", response_clusters)):
        if repeats := sum(map(_repeats, clustering)):
            message = "%d span(s) of the %s are in a second cluster; each counts in its first only"
            logger.warning(message, repeats, side)
    if zeros.total():
        message = "zero mentions are not supported: left out %d of the key and %d of the response"
        logger.warning(message, zeros["key"], zeros["response"])
    counts = count_clusters(key_clusters, response_clusters, drop_singletons)
    conllu = all(isinstance(document, AnnotatedDocument) for document in keys)
    return summarize(counts.sum(dim=0), ALL_METRICS, conllu) | {
        "zero_mentions_left_out": dict(zeros)
    }


def _repeats(clusters: Sequence[Cluster]) -> int:
    return sum(len(set(cluster)) for cluster in clusters) - len(set().union(*clusters))


def _read(source: str | PathLike) -> Iterator[Document | AnnotatedDocument]:
    for path, lines, reader in open_corpus(source):
        yield from (corefud.read_annotated if reader is corefud else reader.read)(lines, path)


def _plain(document: Document | AnnotatedDocument) -> Document:
    return document.document if isinstance(document, AnnotatedDocument) else document


def _matched(
    key: Document | AnnotatedDocument,
    response: Document | AnnotatedDocument,
    drop_singletons: bool,
    match: str,
    zeros: Counter,
) -> tuple[Sequence[Cluster], ...]:
    sides = {"key": key, "response": response}
    annotated = {name: side for name, side in sides.items() if isinstance(side, AnnotatedDocument)}
    if match == "exact" and len(annotated) < 2:
        for name, side in annotated.items():
            zeros[name] += sum(m.span(side.parents) is None for e in side.entities for m in e)
        return _plain(key).clusters or (), _plain(response).clusters or ()

    parents = key.parents if isinstance(key, AnnotatedDocument) else [None] * len(key.words)
    needs_heads = {"exact": (), "partial": ("key",), "head": ("key", "response")}[match]
    entities = []
    for name, document in sides.items():
        found = []
        for entity in corefud.entities_of(document):
            mentions = []
            for mention in entity:
                if name in needs_heads and not mention.has_head(parents):
                    raise InputError(
                        f"document {_plain(key).id}: {match} matching needs the heads of the "
                        f"{name}'s mentions, from a head field or the trees of a CoNLL-U key"
                    )
                head = mention.head_in(parents)
                if head.empty:
                    zeros[name] += 1
                else:
                    words = tuple(node.word for node in mention.nodes if not node.empty)
                    mentions.append(WordSet(tuple(sorted(set(words))), head.word))
            if len(set(mentions)) > drop_singletons:
                found.append(sorted(mentions))
        entities.append(sorted(found))
    return match_mentions(entities[0], entities[1], match)
