"""A model's scores for one document, as they stand before any decoding."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from coref_components.common.errors import InputError
from coref_components.data.reader import CorefReader
from coref_components.document import Document, Span
from coref_components.inference.entity_store import EntityStore
from coref_components.inference.windows import Window
from coref_components.pipeline.steps import Pipeline
from coref_components.structures import Pairs, Ranking


@dataclass(frozen=True, eq=False, repr=False)
class SpanScores:
    """What a model makes of K spans. `Resolver.scores` gives it, on the model's device.

    Attributes:
        document: The input, with its words.
        spans: The first and the last word of each.
        mention_scores: [K]. After training with the mention loss, the log-odds of being a mention.
        vectors: [K, D], as the extractor gives them.
        ranking: Each span's candidates and their final scores, with no threshold taken off. None
            if the model's decoder links by itself, with no antecedent pruner.

    Examples:
        >>> from coref_components import load
        >>> scores = load("fast").scores("Orla said she was late.", [(0, 0), (2, 2)])
        >>> scores.spans, len(scores.vectors)
        ([(0, 0), (2, 2)], 2)
        >>> scores.distributions().round().tolist()
        [[1.0, 0.0], [1.0, 0.0]]
    """

    document: Document
    spans: list[Span]
    mention_scores: Tensor
    vectors: Tensor
    ranking: Ranking | None

    def distributions(self) -> Tensor:
        """[K, K], the probability that span i links to span j. The diagonal is no antecedent."""
        if self.ranking is None:
            raise InputError("this model's decoder links by itself, so there is no ranking")
        probabilities, size = self.ranking.probabilities(), len(self.spans)
        empty = probabilities.new_zeros(size, size)
        return empty.scatter_add(1, self.ranking.choices(), probabilities)

    def __repr__(self) -> str:
        return f"SpanScores({self.document.id!r}, {len(self.spans)} spans)"


@torch.no_grad()
def span_scores(
    model: Pipeline, reader: CorefReader, document: Document, language: str | None = None
) -> SpanScores:
    """Of the `document`'s own `mentions`, or else of the spans that `model` keeps.

    A long text goes through in windows, as in prediction.
    """
    batch = model.collate([reader.text_to_instance(document, language)])
    (segmentation,), store, threshold = batch.metadata, EntityStore(), model.threshold(None)
    spans: list[Span] = []
    scores, vectors, blocks = [], [], []
    for bounds in segmentation.window_bounds(model.max_window or len(segmentation)):
        part = batch.window(0, *bounds)
        window = Window(model, part, store, threshold, clamp=False)
        tokens, own = window.found.tokens, window.found.mentions
        scores.append(own.scores)
        vectors.append(own.vectors)
        if window.ranking is not None:
            numbers = [*store.numbers, *range(len(spans), len(spans) + len(own))]
            blocks.append(_own_rows(window.ranking, own.spans.new_tensor(numbers), len(own)))
            with model.autocast(own.spans.device):
                pieces = model.read_out.spans(part, tokens, own)
            spans += (place.span for place in tokens.places(pieces))
            store.update(window.joint, window.links)
    ranking = _joined(blocks, scores[0], threshold) if model.has_ranking else None
    return SpanScores(document, spans, torch.cat(scores), torch.cat(vectors), ranking)


def _own_rows(ranking: Ranking, numbers: Tensor, count: int) -> list[Tensor]:
    """Four times [count, c], for the last rows. `numbers` [K] are the rows' places in the text."""
    pairs = ranking.pairs
    columns = numbers[pairs.antecedents], pairs.mask, pairs.prior, ranking.scores
    return [column[-count:] for column in columns]


def _joined(blocks: list[list[Tensor]], like: Tensor, threshold: float) -> Ranking:
    """One ranking from the windows' `_own_rows`, with the `threshold` added again."""
    none = like.new_zeros(0, 0)
    blocks = blocks or [[none.long(), none.bool(), none, none]]
    width = max(block[0].shape[1] for block in blocks)
    antecedents, mask, prior, scores = (
        torch.cat([pad(own, (0, width - own.shape[1])) for own in column])
        for column in zip(*blocks, strict=True)
    )
    rows = torch.arange(len(mask), device=mask.device)
    return Ranking.masked(Pairs(rows, antecedents, mask, prior + threshold), scores + threshold)
