"""The mention scorer of start-to-end."""

from torch import Tensor, nn

from coref_components.modules.extractors.base import SpanExtractor, band_of_products
from coref_components.modules.extractors.endpoints import EndpointExtractor
from coref_components.nn.layers import Projection, at_least_float32, linear
from coref_components.structures import Tokens


@SpanExtractor.register("start_end")
class StartEndExtractor(EndpointExtractor):
    """[start; end], with a biaffine score of the two. Registered as `start_end`.

    For small corpora, `scaled` divides the bilinear term by the root of `hidden_size`, and
    `score_bias` is where scores start.
    """

    def __init__(
        self,
        input_dim: int,
        *,
        hidden_size: int = 3072,
        scaled: bool = False,
        score_bias: float = 0.0,
        layer_norm_eps: float = 1e-5,
        dropout: float = 0.3,
    ) -> None:
        super().__init__(input_dim)
        self._scale = hidden_size**-0.5 if scaled else 1.0
        self.start = Projection(input_dim, hidden_size, dropout, layer_norm_eps)
        self.end = Projection(input_dim, hidden_size, dropout, layer_norm_eps)
        self.start_score = linear(hidden_size, 1)
        self.end_score = linear(hidden_size, 1)
        self.bilinear = linear(hidden_size, hidden_size)
        nn.init.constant_(self.start_score.bias, score_bias)

    def forward(self, tokens: Tokens, spans: Tensor) -> tuple[Tensor, Tensor]:
        """Vectors [S, D] and scores [S]."""
        # Many spans share a start or an end, which is projected only once.
        starts, start_of = spans[:, 0].unique(return_inverse=True)
        ends, end_of = spans[:, 1].unique(return_inverse=True)
        start_scores, left = self._start_terms(tokens.vectors.index_select(0, starts))
        end_scores, right = self._end_terms(tokens.vectors.index_select(0, ends))
        products = (left.index_select(0, start_of) * right.index_select(0, end_of)).sum(dim=1)
        scores = start_scores[start_of] + end_scores[end_of] + products * self._scale
        return self.embed(tokens, spans), scores

    def score_band(self, tokens: Tokens) -> Tensor:
        """[N, W], with each piece projected once."""
        size, width = tokens.valid.shape
        start_scores, left = self._start_terms(tokens.vectors)
        end_scores, right = self._end_terms(tokens.vectors)
        end_scores = nn.functional.pad(end_scores, (0, width)).unfold(0, width, 1)[:size]
        products = band_of_products(left, right, width)
        return start_scores[:, None] + end_scores + products * self._scale

    def _start_terms(self, pieces: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.start(pieces)
        return at_least_float32(self.start_score(hidden)).squeeze(1), self.bilinear(hidden)

    def _end_terms(self, pieces: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.end(pieces)
        return at_least_float32(self.end_score(hidden)).squeeze(1), hidden
