import torch
from torch import Tensor, nn

from coref_components import SpanExtractor, Tokens


@SpanExtractor.register("mean_pooled")
class MeanPooled(SpanExtractor):
    """A layer over a span's first piece, last piece and mean."""

    def __init__(self, input_dim: int, hidden_size: int = 64) -> None:
        super().__init__()
        self.start, self.end, self.inside = (nn.Linear(input_dim, hidden_size) for _ in range(3))
        self.output = nn.Linear(hidden_size, 1)
        nn.init.constant_(self.output.bias, -4)  # few spans are mentions

    def get_output_dim(self) -> int:
        return self.output.in_features

    def forward(self, tokens: Tokens, spans: Tensor) -> tuple[Tensor, Tensor]:
        starts, ends = spans.unbind(1)
        sums = nn.functional.pad(self.inside(tokens.vectors).cumsum(0), (0, 0, 1, 0))  # [N + 1, D]
        mean = (sums[ends + 1] - sums[starts]) / (ends + 1 - starts)[:, None]
        ends_term = self.start(tokens.vectors)[starts] + self.end(tokens.vectors)[ends]
        vectors = torch.relu(ends_term + mean)  # [S, D]
        return vectors, self.output(vectors).squeeze(1)
