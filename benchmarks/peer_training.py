"""Trains fastcoref's own model with its own trainer, as the peer of docs/results.md.

    python -m benchmarks.peer_training TRAIN DEV FOLDER [--test TEST]

It writes FOLDER/dev.jsonl and test.jsonl, for `coref-compare`, and its progress to train.log.
"""

import argparse
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.accuracy import conll_f1
from benchmarks.peer import call_peer, in_words
from coref_components import Document, read_documents, write_documents
from coref_components.common.files import write_lines
from coref_components.metrics.corpus_scores import clusters_of

# Fields of fastcoref's TrainingArgs. Its defaults assume a large corpus.
SETTINGS = {
    "model_name_or_path": "sentence-transformers/all-MiniLM-L6-v2",
    "epochs": 4,  # as many as ours; three take about as long as ours
    "max_tokens_in_batch": 1,  # one document a step
    "max_segment_len": 256,
    "learning_rate": 2e-4,
    "head_learning_rate": 5e-4,
    "ffnn_size": 128,
    # With no mention loss, it learns only from the gold pairs that its pruning keeps by chance.
    # At its defaults of 30 and 0.4 those are too few, and it learns to link nothing.
    "max_span_length": 6,
    "top_lambda": 2.0,
    "dropout_prob": 0.1,
    "seed": 1,
    "logging_steps": 60,
}


def excerpts(document: Document, words: int) -> Iterator[Document]:
    """Cuts a document into runs of whole sentences, of at most `words` unless one has more."""
    first = 0
    for start, stop in document.sentence_bounds:
        if stop - first > words and start > first:
            yield document.excerpt(first, start)
            first = start
    yield document.excerpt(first, len(document.words))


def write_for_peer(documents: Iterable[Document], path: Path) -> Path:
    """Writes the documents to `path` as the jsonlines that fastcoref trains on, and returns it."""
    records = (
        {
            "tokens": document.words,
            "speakers": [[name or "-" for name in document.speakers or ()]],
            "clusters": document.clusters,
        }
        for document in documents
    )
    write_lines(path, map(json.dumps, records))
    return path


def main() -> None:
    """Trains the peer, writes its predictions for dev and test, and prints their CoNLL F1."""
    parser = argparse.ArgumentParser("python -m benchmarks.peer_training", description=__doc__)
    parser.add_argument("train", help="an annotated corpus")
    parser.add_argument("dev", help="picks the best epoch")
    parser.add_argument("folder", type=Path, help="for the model, its log and its predictions")
    parser.add_argument("--test", help="a corpus to score the best epoch on")
    parser.add_argument("--excerpt", type=int, default=400, help="words in a step; 0 is a document")
    parser.add_argument("--settings", type=json.loads, default={}, help="TrainingArgs, as JSON")
    args = parser.parse_args()

    train = list(read_documents(args.train))
    if args.excerpt:
        train = [part for document in train for part in excerpts(document, args.excerpt)]
    usable = [document for document in train if document.clusters]
    print(f"{len(train) - len(usable)} of {len(train)} have no mention, which its trainer needs")
    paths = {"dev": args.dev, "test": args.test}
    gold = {split: list(read_documents(path)) for split, path in paths.items() if path}
    files = {
        split: write_for_peer(documents, args.folder / "input" / f"{split}.jsonl")
        for split, documents in {"train": usable, **gold}.items()
    }
    result = call_peer("train", files=files, folder=args.folder, settings=SETTINGS | args.settings)

    print(f"{result['minutes']:.1f} core minutes; its own dev F1 by epoch: {result['epochs']}")
    for split, documents in gold.items():
        found = [
            tuple(sorted(tuple(sorted(cluster)) for cluster in in_words(output)))
            for output in result[split]
        ]
        predicted = [replace(d, clusters=own) for d, own in zip(documents, found, strict=True)]
        write_documents(predicted, args.folder / f"{split}.jsonl")
        print(f"{split}: {conll_f1(clusters_of(documents, split), found)} CoNLL F1")


if __name__ == "__main__":
    main()
