"""What the metric costs, against an evaluation and against reading the file."""

import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path

import torch

from coref_components import CorefScores, Document, read_documents, write_documents
from coref_components.analysis.speed import best_times
from coref_components.archives.opening import load_predictor
from coref_components.document import Cluster
from coref_components.metrics.contingency import mention_table
from coref_components.metrics.corpus_scores import Clusterings
from coref_components.reports.elements import Section, Table

WORDS = 100_000


def _score(gold: Clusterings, found: Clusterings) -> None:
    metric = CorefScores()
    for key, response in zip(gold, found, strict=True):
        metric(mention_table([response]), mention_table([key]))
        metric.get_metric()


def _shifted(clusters: Sequence[Cluster], words: int) -> list[Cluster]:
    return [tuple((start + words, end + words) for start, end in cluster) for cluster in clusters]


def _one_long_document(
    documents: Sequence[Document], found: Clusterings
) -> tuple[list[list[str]], list[Cluster], list[Cluster]]:
    """The sentences, gold clusters and found clusters of the documents, repeated up to WORDS."""
    sentences: list[list[str]] = []
    key: list[Cluster] = []
    response: list[Cluster] = []
    words = 0
    for document, clusters in cycle(zip(documents, found, strict=True)):
        sentences += document.sentences
        key += _shifted(document.clusters or (), words)
        response += _shifted(clusters, words)
        words += len(document.words)
        if words >= WORDS:
            break
    return sentences, key, response


def cost(args: Namespace) -> Section:
    """The metric's time as a share of evaluating `--cm`, and of reading a long document."""
    documents, cpu = list(read_documents(args.data)), torch.device("cpu")
    predictor = load_predictor(args.cm)
    start = time.perf_counter()
    found = [prediction.clusters for prediction in predictor.predict_documents(documents)]
    predicting = time.perf_counter() - start
    gold = [document.clusters or () for document in documents]
    scoring = best_times({"score": lambda: _score(gold, found)}, 3, cpu)["score"]
    rows = [["an evaluation, one document a batch", f"{scoring / (predicting + scoring):.4f}"]]

    sentences, key, response = _one_long_document(documents, found)
    words = sum(map(len, sentences))
    with tempfile.TemporaryDirectory() as scratch:
        for extension in (".conll", ".conllu", ".jsonl"):
            path = Path(scratch, f"long{extension}")
            write_documents([Document.from_sentences("long", sentences, clusters=key)], path)
            jobs: dict[str, Callable[[], object]] = {
                "read": partial(lambda file: list(read_documents(file)), path),
                "score": lambda: _score([key], [response]),
            }
            seconds = best_times(jobs, 5, cpu)
            rows.append(
                [
                    f"reading {words:,} words of {extension}",
                    f"{seconds['score'] / seconds['read']:.2f}",
                ]
            )
    return Section("The metric's time", Table(["against", "share"], rows))
