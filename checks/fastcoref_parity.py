"""Imported fastcoref weights against fastcoref's own code.

    python -m checks.fastcoref_parity LITBANK/coref/conll [--lingmess FOLDER] [--f-coref FOLDER]

Without folders, both model classes are saved with seeded weights that do produce links.
"""

import argparse
import tempfile
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from benchmarks.peer import call_peer, in_words
from coref_components import Document, read_documents
from coref_components.archives.opening import load_predictor
from coref_components.importers import fastcoref
from coref_components.importers.base import write_archive
from coref_components.predictor import CorefPredictor

TOLERANCE = 1e-4
TOKENIZER = "distilbert/distilroberta-base"
# LingMess reads a whole document in one pass, so it needs a Longformer.
LONGFORMER = {
    "model_type": "longformer",
    "hidden_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 192,
    "max_position_embeddings": 4098,
    "attention_window": 512,
}
SEEDED: dict[str, dict[str, Any]] = {
    "f-coref": {"head": {"ffnn_size": 1024, "top_lambda": 0.25}, "shape": {}},
    "lingmess": {
        "head": {"ffnn_size": 128, "top_lambda": 0.4, "max_doc_len": 4096},
        "shape": LONGFORMER,
    },
}


@torch.no_grad()
def compare(
    predictor: CorefPredictor, document: Document, theirs: dict[str, Any]
) -> tuple[bool, float, int]:
    """Whether spans and clusters agree, the largest difference in a score, and our links."""
    model = predictor.model
    batch = model.collate([predictor.reader.text_to_instance(document)])
    scores = model.score(batch)
    ranking, (prediction,) = scores.ranking, model.decode(batch, scores)
    if not torch.equal(scores.mentions.spans, theirs["spans"]):
        return False, torch.inf, 0
    difference = (ranking.scores - theirs["scores"][:, :-1])[ranking.pairs.mask].abs().max()
    same = set(map(frozenset, prediction.clusters)) == in_words(theirs)
    return same, difference.item(), int((ranking.links() != ranking.pairs.rows).sum())


def check(kind: str, folder: Path | None, documents: list[Document], scratch: Path) -> bool:
    """Whether one model class agrees on all `documents`. With no `folder`, weights are made."""
    words = [list(document.words) for document in documents]
    if folder is None:
        folder = scratch / kind
        call_peer(
            "make", kind=kind, folder=folder, encoder=TOKENIZER, words=words[0], **SEEDED[kind]
        )
    call_peer("dump", kind=kind, folder=folder, documents=words, target=scratch / "theirs.pt")
    write_archive(fastcoref.convert(str(folder)), scratch / f"{kind}.tar.gz")
    predictor = load_predictor(str(scratch / f"{kind}.tar.gz"))
    pairs = zip(documents, torch.load(scratch / "theirs.pt"), strict=True)
    same, differences, links = zip(*(compare(predictor, *pair) for pair in pairs), strict=True)
    print(
        f"{kind}: same spans and clusters in {sum(same)} of {len(same)} documents, "
        f"{sum(links)} links, scores within {max(differences):.1e}"
    )
    return all(same) and all(links) and max(differences) <= TOLERANCE


def main() -> None:
    """Checks both model classes. The exit status is 1 if either differs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--documents", type=int, default=20)
    for kind in SEEDED:
        parser.add_argument(f"--{kind}", dest=kind, type=Path, help="released weights, downloaded")
    args = parser.parse_args()
    # fastcoref's predict takes no speakers.
    documents = [
        replace(d, speakers=None) for d in islice(read_documents(args.corpus), args.documents)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        results = [check(kind, getattr(args, kind), documents, Path(scratch)) for kind in SEEDED]
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
