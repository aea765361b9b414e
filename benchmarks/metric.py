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
from coref_components.metrics.contingency import mention_table
from coref_components.reports.elements import Section, Table

WORDS = 100_000


def _score(gold: Sequence, found: Sequence) -> None:
    metric = CorefScores()
    for key, response in zip(gold, found, strict=True):
        metric(mention_table([response]), mention_table([key]))
        metric.get_metric()


def cost(args: Namespace) -> Section:
    documents, cpu = list(read_documents(args.data)), torch.device("cpu")
    predictor = load_predictor(args.cm)
    start = time.perf_counter()
    found = [prediction.clusters for prediction in predictor.predict_documents(documents)]
    predicting = time.perf_counter() - start
    gold = [document.clusters or () for document in documents]
    scoring = best_times({"score": lambda: _score(gold, found)}, 3, cpu)["score"]
    rows = [["an evaluation, one document a batch", f"{scoring / (predicting + scoring):.4f}"]]

    sentences: list[list[str]] = []
    key: list[list[tuple[int, int]]] = []
    response: list[list[tuple[int, int]]] = []
    words = 0
    for document, *sides in cycle(zip(documents, gold, found, strict=True)):
        sentences += document.sentences
        for joined, clusters in zip((key, response), sides, strict=True):
            joined += [[(a + words, b + words) for a, b in cluster] for cluster in clusters]
        if (words := words + len(document.words)) >= WORDS:
            break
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
