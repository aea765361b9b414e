"""A model's CoNLL F1 by threshold, and from raw text."""

import math
from argparse import Namespace
from collections.abc import Sequence
from functools import cache
from typing import Any

import torch

import coref_components
from coref_components import Document, read_documents
from coref_components.metrics.corpus_scores import count_clusters
from coref_components.metrics.counts import ALL_METRICS, summarize
from coref_components.reports.elements import Section, Table, percent
from coref_components.text.detokenize import with_text

THRESHOLDS = (-1.5, -1.0, -0.5, 0.0, 0.5, 1.0)


def conll_f1(gold: Sequence[Any], found: Sequence[Any]) -> str:
    """Each side has a list of clusters for each document."""
    return percent(
        summarize(count_clusters(gold, found, False).sum(dim=0), ALL_METRICS)["conll_f1"]
    )


def word_f1(documents: Sequence[Document], model: Any, **options: Any) -> str:
    found = [result.document.clusters for result in model.predict(documents, **options)]
    return conll_f1([document.clusters for document in documents], found)


def load_remembering(name: str) -> Any:
    """A model that encodes each input only once."""
    model = coref_components.load(name)
    encoder: Any = model._predictor.model.encoder
    encode = encoder.encode

    @cache
    def once(pieces: tuple[int, ...], lengths: tuple[int, ...]) -> torch.Tensor:
        return encode(torch.tensor(pieces, device=model.device), list(lengths))

    encoder.encode = lambda pieces, lengths: once(tuple(pieces.tolist()), tuple(lengths))
    return model


def by_threshold(args: Namespace) -> Section:
    documents, model = list(read_documents(args.data)), load_remembering(args.model)
    rows = [
        [f"{score:+}", word_f1(documents, model, threshold=1 / (1 + math.exp(-score)))]
        for score in THRESHOLDS
    ]
    return Section("Thresholds", Table(["link_threshold", "CoNLL F1"], rows))


def from_raw_text(args: Namespace) -> Section:
    """The words are joined into one string, with no sentences, speakers or genre."""
    documents = [with_text(document) for document in read_documents(args.data)]
    texts = [(document.text or "").replace("\n", " ") for document in documents]
    gold = [[list(map(d.char_span, spans)) for spans in d.clusters or ()] for d in documents]
    found = [result.char_clusters for result in coref_components.load(args.model).predict(texts)]
    return Section("Raw text", Table(["input", "CoNLL F1"], [["raw text", conll_f1(gold, found)]]))
