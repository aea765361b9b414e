"""From scores on the device to links and labels on the host."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import torch
from torch import Tensor

from coref_components.data.batch import Batch
from coref_components.modules.classifiers import Classifier
from coref_components.modules.decoders import Decoder
from coref_components.modules.forward_pass import Rankings
from coref_components.modules.part import Part
from coref_components.prediction import Link, Related
from coref_components.structures import Mentions, Ranking, Tokens, follow_links


class Choices(NamedTuple):
    """What was decided for each mention. Other mentions are named by their rows."""

    links: list[int]
    probabilities: list[float | None]
    relations: list[Related]


class Reading(NamedTuple):
    """What the model says of one document or window."""

    links: list[Link]
    columns: dict[str, list[str]]  # a label for each word, by classifier


@dataclass(frozen=True)
class ReadOut:
    """Asks the decoder and the classifiers, and puts their answers into words."""

    decoder: Decoder
    classifiers: Sequence[Classifier]
    singletons: bool  # whether an unlinked mention is a cluster, if it is given or scores above 0
    calibration: Sequence[float] | None = None  # a slope and a bias for a link's log-odds
    relating: Sequence[Part] = ()  # those that give relations

    def choose(self, rankings: Rankings, threshold: float) -> Choices:
        """Each mention's link, and the probability of all candidates in the cluster that it joins.

        The `threshold` that was taken off the scores decides the links, but not their probability.
        """
        mentions, ranking, decoder = rankings.mentions, rankings.ranking, self.decoder
        links, probabilities = ranking.pairs.rows, None
        if ranking.scores.numel() or (decoder.links_by_itself and max(mentions.counts) > 1):
            links, probabilities = decoder.links_with_probabilities(mentions, ranking, threshold)
        if probabilities is None:
            probabilities = _probabilities(ranking, links, threshold)
        if self.calibration is not None:
            slope, bias = self.calibration
            calibrated = (slope * probabilities.logit(eps=1e-6) + bias).sigmoid()
            probabilities = torch.where(links == ranking.pairs.rows, probabilities, calibrated)
        known = [None if math.isnan(own) else own for own in probabilities.tolist()]
        return Choices(links.tolist(), known, self._relations(mentions, links))

    def read(
        self, batch: Batch, tokens: Tokens, mentions: Mentions, choices: Choices
    ) -> list[Reading]:
        """One reading for each document. `choices` count from the batch's first mention."""
        spans = self.spans(batch, tokens, mentions).cpu().numpy()
        likely = (mentions.scores > 0).tolist()
        attributes = self._labels("mention", tokens, mentions)
        columns = self._labels("word", tokens, mentions)
        word_ranges = pairwise(accumulate(map(len, tokens.words), initial=0))
        readings = []
        for segmentation, offset, given, (start, stop), (first, last) in zip(
            batch.metadata,
            batch.offsets,
            batch.has_given,
            mentions.ranges,
            word_ranges,
            strict=False,
        ):
            shift = segmentation.first_word
            links = [
                Link(
                    None if span is None else (span[0] + shift, span[1] + shift),
                    choices.links[row] - start,
                    choices.probabilities[row],
                    self.singletons and (given or likely[row]),
                    {n: own[row] for n, own in attributes.items() if own[row] is not None} or None,
                    tuple((kind, other - start) for kind, other in choices.relations[row]),
                )
                for row, span in enumerate(segmentation.to_words(spans[start:stop] - offset), start)
            ]
            readings.append(
                Reading(links, {name: own[first:last] for name, own in columns.items()})
            )
        return readings

    def spans(self, batch: Batch, tokens: Tokens, mentions: Mentions) -> Tensor:
        """[K, 2], the pieces of the mention that each of `mentions` stands for."""
        if not len(mentions) or all(batch.has_given):
            return mentions.spans
        given = tokens.valid.new_tensor(batch.has_given)[mentions.document, None]
        return torch.where(given, mentions.spans, self.decoder.spans(tokens, mentions.spans))

    def _relations(self, mentions: Mentions, links: Tensor) -> list[Related]:
        related: list[Related] = [()] * len(mentions)
        for part in self.relating if max(mentions.counts) > 1 else ():
            document = dict(enumerate(mentions.document.tolist()))
            for kind, *rows in part.own_relations(mentions, links):
                anaphor, antecedent = map(int, rows)
                if anaphor not in document or document[anaphor] != document.get(antecedent):
                    raise ValueError(
                        f"{type(part).__name__}.own_relations gave the rows {anaphor} and "
                        f"{antecedent}, which are not two mentions of one document"
                    )
                related[anaphor] += ((kind, antecedent),)
        return related

    def _labels(self, level: str, tokens: Tokens, mentions: Mentions) -> dict[str, list[str]]:
        return {c.name: c.predict(tokens, mentions) for c in self.classifiers if c.level == level}


def _probabilities(ranking: Ranking, links: Tensor, threshold: float) -> Tensor:
    """[K]. NaN where a mention joins a cluster that has none of its candidates."""
    roots = follow_links(links)
    probabilities = replace(ranking, scores=ranking.scores.detach() + threshold).probabilities()
    agrees = roots[ranking.choices()] == roots[:, None]  # [K, 1 + c]
    agrees[:, 0] = links == ranking.pairs.rows
    is_ranked = agrees[:, 0] | (agrees[:, 1:] & ranking.pairs.mask).any(dim=1)  # [K]
    total = torch.where(agrees, probabilities, 0).sum(dim=1).clamp(max=1)
    return total.masked_fill(~is_ranked, torch.nan)
