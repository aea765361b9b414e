"""AllenNLP's own span extractors."""

from allennlp.common import Lazy
from allennlp.modules import span_extractors
from torch import Tensor, nn

from coref_components.modules.extractors.base import SpanExtractor
from coref_components.nn.layers import FeedForward
from coref_components.structures import Tokens


@SpanExtractor.register("allennlp")
class AllenNlpExtractor(SpanExtractor):
    """Any AllenNLP span `extractor`, scored by an FFNN. Registered as `allennlp`."""

    def __init__(
        self,
        input_dim: int,
        extractor: Lazy[span_extractors.SpanExtractor],
        *,
        hidden_size: int = 1000,
        depth: int = 1,
        score_bias: float = 0.0,
        dropout: float = 0.3,
    ) -> None:
        super().__init__()
        self.extractor = extractor.construct(input_dim=input_dim)
        self.mention = FeedForward(self.get_output_dim(), hidden_size, dropout, depth)
        nn.init.constant_(self.mention.output.bias, score_bias)

    def get_output_dim(self) -> int:
        """The size of the AllenNLP extractor's vectors."""
        return self.extractor.get_output_dim()

    def forward(self, tokens: Tokens, spans: Tensor) -> tuple[Tensor, Tensor]:
        """Vectors [S, D] and scores [S]."""
        vectors = self.embed(tokens, spans)
        return vectors, self.mention(vectors)

    def embed(self, tokens: Tokens, spans: Tensor) -> Tensor:
        """[S, D], from the AllenNLP extractor."""
        # One call for each document: some extractors read the pieces next to a span.
        document = tokens.document[spans[:, 0]]
        vectors = tokens.vectors.new_zeros(len(spans), self.get_output_dim())
        for index, (first, stop) in enumerate(tokens.ranges):
            own = (document == index).nonzero().squeeze(1)
            if len(own):
                found = self.extractor(tokens.vectors[None, first:stop], spans[None, own] - first)
                vectors[own] = found[0].to(vectors.dtype)
        return vectors
