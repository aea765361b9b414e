"""The candidates of a word-level model."""

from torch import Tensor

from coref_components.modules.extractors.base import SpanExtractor
from coref_components.modules.words import Words, WordVectors
from coref_components.structures import Tokens


@SpanExtractor.register("head_word")
class HeadWordExtractor(SpanExtractor):
    """An attended sum of one word's pieces, with no mention score. Registered as `head_word`.

    A span of several words, such as a given mention, has the vector of its head.
    """

    def __init__(self, input_dim: int) -> None:
        super().__init__()
        self._input_dim = input_dim
        self.word_vectors = WordVectors(input_dim)

    def get_output_dim(self) -> int:
        """The encoder's size."""
        return self._input_dim

    def forward(self, tokens: Tokens, spans: Tensor) -> tuple[Tensor, Tensor]:
        """Vectors [S, D], and scores [S] that are all 0."""
        words = Words(tokens)
        vectors = self.word_vectors(words).index_select(0, words.heads(spans))
        return vectors, vectors.new_zeros(len(spans))

    def score_band(self, tokens: Tokens) -> Tensor:
        """[N, W], all 0."""
        return tokens.vectors.new_zeros(tokens.valid.shape)
