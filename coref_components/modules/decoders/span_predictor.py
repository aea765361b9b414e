"""The decoding of a word-level model: links between words, and then a span for each word."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from coref_components.common.options import positive
from coref_components.data.corpora import MENTIONS
from coref_components.modules.decoders.base import Decoder
from coref_components.modules.decoders.greedy import GreedyDecoder
from coref_components.modules.forward_pass import Scores
from coref_components.modules.words import Words, WordVectors
from coref_components.nn.layers import at_least_float32, embedding, linear
from coref_components.structures import Tokens

_HEADS_PER_CHUNK = 256


class _Edges(NamedTuple):
    """The choice of a start and an end for S heads, each among at most L words around it."""

    reach: Tensor  # [S, 2], the first and the last of those words
    scores: Tensor  # [S, L, 2], as start and as end, from the first word on; -inf where illegal

    def best(self) -> Tensor:
        """[S, 2], the first and the last word of each head's span."""
        return self.reach[:, :1] + self.scores.argmax(dim=1)


@Decoder.register("span_predictor")
class SpanPredictor(GreedyDecoder):
    """Head words stand for mentions, and get their spans last. Registered as `span_predictor`.

    An FFNN reads a head, a word of its sentence and their signed distance. Two convolutions over
    the sentence then score each word as the start and as the end. The decoder brings its own loss,
    `span`, and the metric `distinct_heads`: the share of gold mentions that keep their head. Of
    several with one head, only one can be found.

    Args:
        token_dim: The encoder's size, which the model supplies.
        hidden_size: Of the FFNN's first layer.
        channels: Of the FFNN's output, and between the convolutions.
        feature_size: Of the distance's embedding.
        max_distance: A span reaches at most this many words to each side of its head.
        dropout: After the FFNN's first layer.
    """

    def __init__(
        self,
        token_dim: int,
        *,
        hidden_size: int = 1024,
        channels: int = 64,
        feature_size: int = 64,
        max_distance: int = 64,
        dropout: float = 0.3,
    ) -> None:
        super().__init__()
        positive(hidden_size=hidden_size, channels=channels)
        positive(feature_size=feature_size, max_distance=max_distance)
        self._max_distance = max_distance
        self.word_vectors = WordVectors(token_dim)
        self.distance = embedding(2 * max_distance + 1, feature_size, std=1)
        # The first layer in three blocks, so that no vector is multiplied once for each pair.
        self.from_head = linear(token_dim, hidden_size)
        self.from_word = linear(token_dim, hidden_size, bias=False)
        self.from_distance = linear(feature_size, hidden_size, bias=False)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(hidden_size, channels)
        self.first_convolution = nn.Conv1d(channels, channels, 3, padding=1)
        self.second_convolution = nn.Conv1d(channels, 2, 3, padding=1, bias=False)

    def anchors(self, tokens: Tokens, spans: Tensor) -> Tensor:
        """[G, 2], the pieces of each span's head word."""
        words = Words(tokens)
        return words.pieces[words.heads(spans)]

    def spans(self, tokens: Tokens, anchors: Tensor) -> Tensor:
        """[S, 2], from the best start at or before each head to the best end at or after it."""
        words = Words(tokens)
        chunks = self._edges(words, words.heads(anchors))
        first, last = torch.cat([edges.best() for edges in chunks]).unbind(1)
        return torch.stack([words.pieces[first, 0], words.pieces[last, 1]], dim=1)

    def own_losses(self, scores: Scores) -> dict[str, Tensor]:
        """The mean cross-entropy of the gold mentions' starts and ends, given their heads."""
        tokens, gold = scores.tokens, scores.gold
        document = tokens.document[gold.spans[:, 0]]  # [G]
        taught = gold.teaches(MENTIONS)[document]
        if not taught.any():
            return {"span": scores.mentions.scores.new_zeros(())}
        words = Words(tokens)
        chunks = self._edges(words, words.of_piece[gold.anchors[taught, 0]])
        targets = words.of_piece[gold.spans[taught]].split(_HEADS_PER_CHUNK)
        losses = []
        for edges, target in zip(chunks, targets, strict=True):
            # A mention that is out of reach teaches the nearest span that can be found.
            first, last = edges.reach.split(1, dim=1)
            slots = target.clamp(first, last) - first  # [S, 2]
            losses.append(nn.functional.cross_entropy(edges.scores, slots, reduction="none"))
        return {"span": scores.mean(torch.cat(losses).mean(dim=1), document[taught])}

    def own_metrics(self, scores: Scores) -> dict[str, Tensor]:
        """A value for each gold mention, of which as many are true as there are heads."""
        anchors = scores.gold.anchors
        distinct = len(anchors.unique(dim=0))
        return {"distinct_heads": torch.arange(len(anchors), device=anchors.device) < distinct}

    def _edges(self, words: Words, heads: Tensor) -> list[_Edges]:
        """The scores around `heads` [S], a chunk at a time."""
        vectors = self.word_vectors(words)  # [M, d]
        by_word = self.from_word(vectors)  # [M, H]
        by_distance = self.from_distance(self.distance.weight)
        chunks = []
        for head in heads.split(_HEADS_PER_CHUNK):
            nearest, furthest = head - self._max_distance, head + self._max_distance
            reach = words.sentences[head].clamp(nearest[:, None], furthest[:, None])  # [S, 2]
            longest = int((reach[:, 1] - reach[:, 0]).max()) + 1
            word = reach[:, :1] + torch.arange(longest, device=head.device)  # [S, L]
            distance, live = word - head[:, None], word <= reach[:, 1:]
            hidden = (  # [live slots, H]
                self.from_head(vectors.index_select(0, head)).index_select(0, live.nonzero()[:, 0])
                + by_word.index_select(0, word[live])
                + by_distance.index_select(0, distance[live] + self._max_distance)
            )
            scores = self._convolve(self.output(self.dropout(hidden.relu())).relu(), live)
            legal = torch.stack([distance <= 0, live & (distance >= 0)], dim=2)
            chunks.append(_Edges(reach, scores.masked_fill(~legal, -torch.inf)))
        return chunks

    def _convolve(self, features: Tensor, live: Tensor) -> Tensor:
        """[S, L, 2] from the `features` [slots, channels] of the `live` [S, L] slots."""
        padded = features.new_zeros(*live.shape, features.shape[1]).index_put((live,), features)
        # Zeros past a sentence's end, or its scores would depend on the longest of its chunk.
        hidden = self.first_convolution(padded.transpose(1, 2)) * live[:, None]
        return at_least_float32(self.second_convolution(hidden)).transpose(1, 2)
