"""What is chosen on dev after training: the link threshold and the links' calibration."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from coref_components.document import Document
from coref_components.metrics.corpus_scores import clusters_of, count_clusters
from coref_components.metrics.counts import ALL_METRICS, summarize
from coref_components.prediction import Prediction
from coref_components.predictor import CorefPredictor
from coref_components.structures import Tokens

THRESHOLDS = (-1.5, -1.0, -0.5, 0.0, 0.5, 1.0)


def opening(documents: Iterable[Document], words: int | None) -> list[Document]:
    """The first `words` of the `documents`, or all of them."""
    if words is None:
        return list(documents)
    taken = []
    for document in documents:
        if words > 0:
            size = len(document.words)
            taken.append(document if size <= words else document.excerpt(0, words))
            words -= size
    return taken


def remember_encodings(predictor: CorefPredictor) -> None:
    """From now on, an input that the model has seen costs only the head."""
    encoder: Any = predictor.model.encoder
    encode = encoder.encode
    vectors: dict[tuple, Tensor] = {}

    def remembered(tokens: Tokens) -> Tensor:
        key = tuple(tokens.ids.tolist()), tokens.segment_lengths, tokens.words
        if key not in vectors:
            vectors[key] = encode(tokens)
        return vectors[key]

    encoder.encode = remembered


def conll_f1(predictions: Sequence[Prediction], drop_singletons: bool = False) -> float:
    """Against the clusters of the predictions' own documents."""
    gold = clusters_of([prediction.document for prediction in predictions], "data")
    counts = count_clusters(
        gold, [prediction.clusters for prediction in predictions], drop_singletons
    )
    return summarize(counts.sum(dim=0), ALL_METRICS)["conll_f1"]


def judged_links(predictions: Sequence[Prediction]) -> tuple[Tensor, Tensor]:
    """Each link's probability [L], and 1 or 0 [L] for whether it is right.

    A link is right if the gold joins its mention with an earlier one of the predicted cluster.
    """
    beliefs, truths = [], []
    for prediction in predictions:
        gold = prediction.document.clusters or ()
        entity = {span: number for number, cluster in enumerate(gold) for span in cluster}
        linked = {own.span: own.probability for own in prediction.decisions if own.antecedent}
        for cluster in prediction.clusters:
            seen = set()
            for span in cluster:
                if (probability := linked.get(span)) is not None:
                    beliefs.append(probability)
                    truths.append(span in entity and entity[span] in seen)
                seen.add(entity.get(span))
    return torch.tensor(beliefs), torch.tensor(truths).float()


def fit_calibration(belief: Tensor, right: Tensor) -> tuple[float, float] | None:
    """The slope and the bias of a logistic regression of `right` on the log-odds of `belief`.

    None if the links are too few to have a best line that rises.
    """
    log_odds = belief.logit(eps=1e-6)
    good, bad = log_odds[right == 1], log_odds[right == 0]
    if not len(good) or not len(bad) or good.min() >= bad.max():
        return None
    line = torch.zeros(2, requires_grad=True)
    optimizer = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        logits = line[0] * log_odds + line[1]
        value = torch.nn.functional.binary_cross_entropy_with_logits(logits, right)
        value.backward()
        return value

    optimizer.step(loss)
    slope, bias = (round(value, 2) for value in line.tolist())
    return (slope, bias) if slope > 0 else None


def by_threshold(
    predictor: CorefPredictor,
    documents: Sequence[Document],
    thresholds: Sequence[float],
    language: str | None = None,
) -> dict[float, list[Prediction]]:
    """The predictions at each link threshold, for one pass of the encoder."""
    remember_encodings(predictor)
    return {
        own: predictor.predict_documents(documents, own, language=language) for own in thresholds
    }
