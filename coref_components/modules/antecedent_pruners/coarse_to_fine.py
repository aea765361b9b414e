"""The antecedent pruning of coarse-to-fine."""

from collections.abc import Iterator
from typing import Optional

import torch
from torch import Tensor, nn

from coref_components.common.options import one_of, positive
from coref_components.modules.antecedent_pruners.base import AntecedentPruner
from coref_components.modules.word_sets import Lexicon
from coref_components.nn.layers import BUCKETS, bucket, embedding, linear
from coref_components.structures import Mentions, Pairs

_ROWS_PER_BLOCK = {"cpu": 256}


@AntecedentPruner.register("coarse_to_fine")
class CoarseToFine(AntecedentPruner):
    """The `max_antecedents` best by a bilinear score. Registered as `coarse_to_fine`.

    `scaled` divides the bilinear term by the root of its width. Two options steer only the choice
    of candidates, not their scores: `distance_penalty` for each distance bucket, and
    `overlap_bonus` for sharing a word that is not in `stop_words`.
    At inference, `min_score` rules out the pairs whose coarse score is lower, which saves their
    fine score and can change the result.
    With `mention_term: log_probability`, a mention adds log σ(score) to a pair in place of its
    score. Doubt that a span is a mention then counts against a link, but certainty is no reason
    for one, which suits a model that also learns singletons.
    """

    def __init__(
        self,
        input_dim: int,
        *,
        max_antecedents: int = 50,
        feature_size: int = 20,
        scaled: bool = False,
        distance_penalty: float = 0.0,
        overlap_bonus: float = 0.0,
        stop_words: Optional[list[str]] = None,
        min_score: Optional[float] = None,
        dropout: float = 0.3,
        mention_term: str = "score",
    ) -> None:
        super().__init__()
        self._raw = one_of("mention_term", mention_term, "score", "log_probability") == "score"
        positive(max_antecedents=max_antecedents)
        self._max_antecedents = max_antecedents
        self._scale = input_dim**-0.5 if scaled else 1.0
        self._distance_penalty = distance_penalty
        self._overlap_bonus = overlap_bonus
        self._lexicon = Lexicon(stop_words=stop_words)
        self._min_score = min_score
        self.bilinear = linear(input_dim, input_dim)
        self.distance = embedding(BUCKETS, feature_size)
        self.distance_score = linear(feature_size, 1)
        self.dropout = nn.Dropout(dropout)

    def forward(self, mentions: Mentions) -> Pairs:
        """Each mention's best candidates, whose prior is the coarse score."""
        rows = torch.arange(len(mentions), device=mentions.spans.device)
        antecedents, mask, prior = map(torch.cat, zip(*self._blocks(mentions, rows), strict=True))
        if self._min_score is not None and not self.training:
            mask = mask & (prior >= self._min_score)
        return Pairs(rows, torch.where(mask, antecedents, rows[:, None]), mask, prior)

    def _blocks(self, mentions: Mentions, index: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Blocks of rows against earlier columns, so that no [K, K] tensor is held."""
        count = min(self._max_antecedents, max(mentions.counts) - 1)
        left = self.dropout(self.bilinear(mentions.vectors))
        right = self.dropout(mentions.vectors)
        by_distance = self.distance_score(self.dropout(self.distance.weight)).squeeze(1)
        word_sets = self._lexicon.word_sets(mentions) if self._overlap_bonus else None
        own = mentions.scores if self._raw else nn.functional.logsigmoid(mentions.scores)
        step = _ROWS_PER_BLOCK.get(index.device.type, 2048)
        for first in range(0, len(mentions), step):
            block = slice(first, first + step)
            document_start = max(start for start, _ in mentions.ranges if start <= first)
            columns = slice(document_start, first + step)
            distance = index[block, None] - index[columns]  # [R, C]
            live = (distance > 0) & (distance <= mentions.position[block, None])
            buckets = bucket(distance)
            scores = own[block, None] + own[columns] + by_distance[buckets]
            scores = scores.add(left[block] @ right[columns].T, alpha=self._scale)

            merit = scores.detach() - self._distance_penalty * buckets
            if word_sets is not None:
                merit += self._overlap_bonus * (word_sets.overlap(index[block], columns) > 0)
            merit.masked_fill_(~live, -torch.inf)
            best = merit.topk(min(count, merit.shape[1]), dim=1).indices
            found = (best + document_start, live.gather(1, best), scores.gather(1, best))
            antecedents, mask, prior = (
                nn.functional.pad(values, (0, count - best.shape[1])) for values in found
            )
            yield antecedents, mask, prior
