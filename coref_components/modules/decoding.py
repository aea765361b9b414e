"""From scores on the device to `Prediction`s on the host."""

from dataclasses import replace

import numpy as np
import torch

from coref_components.data.batch import Batch
from coref_components.data.segmenter import Segmentation
from coref_components.prediction import Link, Prediction
from coref_components.structures import Mentions, Ranking


def decode(
    batch: Batch, mentions: Mentions, ranking: Ranking, singletons: bool, threshold: float
) -> list[Prediction]:
    spans = mentions.spans.cpu().numpy()
    links, probabilities = choices(ranking, threshold)
    scores = mentions.scores.tolist()
    predictions = []
    for segmentation, offset, (start, stop) in zip(
        batch.metadata, batch.offsets, mentions.ranges, strict=False
    ):
        own = read_links(
            segmentation,
            spans[start:stop] - offset,
            [link - start for link in links[start:stop]],
            probabilities[start:stop],
            scores[start:stop] if singletons else None,
        )
        predictions.append(Prediction.from_links(segmentation.document, own))
    return predictions


def read_links(
    segmentation: Segmentation,
    spans: np.ndarray,
    antecedents: list[int],
    probabilities: list[float],
    singleton_scores: list[float] | None,
) -> list[Link]:
    """With `singleton_scores`, an unlinked mention is a cluster if it is given or above 0."""
    given, first = segmentation.document.mentions is not None, segmentation.first_word
    return [
        Link(
            span and (span[0] + first, span[1] + first),
            antecedents[index],
            probabilities[index],
            singleton_scores is not None and (given or singleton_scores[index] > 0),
        )
        for index, span in enumerate(segmentation.to_words(spans))
    ]


def choices(ranking: Ranking, threshold: float) -> tuple[list[int], list[float]]:
    """Each mention's link, and the probability of all candidates in the cluster that it joins.

    The `threshold` that was taken off the scores decides the links, and not their probabilities.
    """
    roots = ranking.roots()
    probabilities = replace(ranking, scores=ranking.scores.detach() + threshold).probabilities()
    links = ranking.links()
    agrees = roots[ranking.choices()] == roots[:, None]  # [K, 1 + c]
    agrees[:, 0] = links == ranking.pairs.rows
    return links.tolist(), torch.where(agrees, probabilities, 0).sum(dim=1).clamp(max=1).tolist()
