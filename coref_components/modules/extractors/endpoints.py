"""The span vector that start-to-end and Maverick share."""

from torch import Tensor

from coref_components.modules.extractors.base import SpanExtractor
from coref_components.structures import Tokens


class EndpointExtractor(SpanExtractor):
    """A span's vector is [start; end]. A subclass writes `forward`, which adds the score."""

    def __init__(self, input_dim: int) -> None:
        super().__init__()
        self._input_dim = input_dim

    def get_output_dim(self) -> int:
        """Twice the encoder's size."""
        return 2 * self._input_dim

    def get_endpoint_slices(self) -> tuple[slice, slice]:
        """The two halves of the vector."""
        return slice(0, self._input_dim), slice(self._input_dim, 2 * self._input_dim)

    def embed(self, tokens: Tokens, spans: Tensor) -> Tensor:
        """[S, D], the first and the last piece's vectors."""
        return tokens.vectors.index_select(0, spans.flatten()).view(len(spans), -1)
