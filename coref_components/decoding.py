"""From scores on the device to `Prediction`s on the host."""

import torch

from coref_components.data.batch import Batch
from coref_components.prediction import Prediction
from coref_components.structures import Mentions, Ranking


def decode(
    batch: Batch, mentions: Mentions, ranking: Ranking, singletons: bool
) -> list[Prediction]:
    """With `singletons`, an unlinked mention is a cluster if it is given or scores above 0."""
    spans, links = mentions.spans.cpu().numpy(), ranking.links().cpu().numpy()
    values = torch.stack([ranking.probabilities().amax(dim=1), mentions.scores]).detach()
    probabilities, scores = values.tolist()
    predictions = []
    for segmentation, offset, (start, stop) in zip(
        batch.metadata, batch.offsets, mentions.ranges, strict=False
    ):
        given = segmentation.document.mentions is not None
        predictions.append(
            Prediction.from_links(
                segmentation.document,
                segmentation.to_words(spans[start:stop] - offset),
                (links[start:stop] - start).tolist(),
                probabilities[start:stop],
                [singletons and (given or score > 0) for score in scores[start:stop]],
            )
        )
    return predictions
