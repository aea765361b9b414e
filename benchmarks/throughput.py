"""Words a second from raw text to clusters, against fastcoref on the same weights."""

import random
import tempfile
import time
from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

import torch
from nltk.tokenize.treebank import TreebankWordDetokenizer

from benchmarks.peer import call_peer
from coref_components import CorefPredictor, read_documents
from coref_components.archives.opening import load_predictor
from coref_components.importers import fastcoref
from coref_components.importers.base import write_archive
from coref_components.reports.elements import Section, Table

THREADS = 2
# fastcoref's default batch, and a smaller one, which pads less and suits a CPU better.
PEER_BATCHES = [10_000, 2_000]


class System(NamedTuple):
    """One of fastcoref's models, and the texts that it is timed on."""

    encoder: str
    head: dict[str, float]  # fastcoref's `coref_head` settings
    longest_words: int
    total_words: int


SYSTEMS = {
    "f-coref": System(
        "distilbert/distilroberta-base", {"ffnn_size": 1024, "top_lambda": 0.25}, 1500, 10_000
    ),
    # fastcoref's LingMess on RoBERTa cannot read more than 512 pieces.
    "lingmess": System(
        "FacebookAI/roberta-base", {"ffnn_size": 2048, "top_lambda": 0.4}, 350, 4000
    ),
}


def mixed_texts(data: str, longest: int, total: int) -> tuple[list[str], int]:
    """Texts from `data` of 15 to `longest` words, log-uniform, until there are `total` words.

    Returns the texts and their exact number of words.
    """
    words = [word for document in read_documents(data) for word in document.words]
    rng, texts, used = random.Random(0), [], 0
    while used < min(total, len(words)):
        run = words[used : used + round(15 * (longest / 15) ** rng.random())]
        texts.append(TreebankWordDetokenizer().detokenize(run))
        used += len(run)
    return texts, used


def _our_seconds(predictor: CorefPredictor, texts: list[str]) -> float:
    records = [{"text": text} for text in texts]
    predictor.predict_batch_json(records[:2])
    start = time.perf_counter()
    predictor.predict_batch_json(records)
    return time.perf_counter() - start


def _row(kind: str, args: Namespace, scratch: Path) -> list[str]:
    encoder, head, longest, total = SYSTEMS[kind]
    texts, words = mixed_texts(args.data, longest, total)
    folder, archive = scratch / kind, scratch / f"{kind}.tar.gz"
    sample = " ".join(texts).split()[:250]
    call_peer("make", kind=kind, folder=folder, encoder=encoder, head=head, words=sample, shape={})
    write_archive(fastcoref.convert(str(folder)), archive)
    predictor = load_predictor(str(archive))
    peer = {"kind": kind, "folder": folder, "texts": texts, "threads": THREADS}
    rounds = [
        [*call_peer("seconds", batch_pieces=PEER_BATCHES, **peer), _our_seconds(predictor, texts)]
        for _ in range(args.repeats)
    ]
    default, tuned, ours = (words / min(times) for times in zip(*rounds, strict=True))
    against = f"{ours:.0f} ({ours / default:.2f}, {ours / tuned:.2f})"
    return [kind, f"{len(texts)} / {words}", f"{default:.0f}", f"{tuned:.0f}", against]


def against_fastcoref(args: Namespace) -> Section:
    """Words a second for each of fastcoref's models, run by fastcoref and after import here."""
    torch.set_num_threads(THREADS)
    with tempfile.TemporaryDirectory() as scratch:
        rows = [_row(kind, args, Path(scratch)) for kind in SYSTEMS]
    header = [
        "class",
        "texts / words",
        "fastcoref",
        "fastcoref, small batches",
        "ours",
    ]
    note = "In brackets: times fastcoref's default speed, and times its speed with small batches."
    return Section(f"Words a second on {THREADS} threads", Table(header, rows), note)
