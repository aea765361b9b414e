"""Small layers, with the papers' initialisation."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from coref_components.common.options import positive

INIT_STD = 0.02
BUCKETS = 10
_BUCKET_OF = [value if value <= 4 else value.bit_length() + 2 for value in range(65)]


def linear(input_dim: int, output_dim: int, bias: bool = True) -> nn.Linear:
    """A linear layer with small normal weights and no bias to start with."""
    layer = nn.Linear(input_dim, output_dim, bias=bias)
    nn.init.normal_(layer.weight, std=INIT_STD)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


def embedding(rows: int, size: int, std: float = INIT_STD) -> nn.Embedding:
    """A table of `rows` vectors, normal with the deviation `std`."""
    layer = nn.Embedding(rows, size)
    nn.init.normal_(layer.weight, std=std)
    return layer


def bucket(values: Tensor) -> Tensor:
    """0 to 4 stay as they are; then 5-7, 8-15, 16-31, 32-63 and 64 up."""
    return values.new_tensor(_BUCKET_OF)[values.clamp(0, len(_BUCKET_OF) - 1)]


def at_least_float32(values: Tensor) -> Tensor:
    """Widens 16-bit values, and leaves wider ones as they are."""
    return values.to(torch.promote_types(values.dtype, torch.float32))


@contextmanager
def searching(module: nn.Module) -> Iterator[None]:
    """Runs a module with no gradients and no dropout, to make discrete choices."""
    was_training = module.training
    module.eval()
    # Autocast would otherwise keep these gradient-free copies of the weights for the next pass.
    was_caching = torch.is_autocast_cache_enabled()
    torch.set_autocast_cache_enabled(False)
    try:
        with torch.no_grad():
            yield
    finally:
        torch.set_autocast_cache_enabled(was_caching)
        module.train(was_training)


def deeper_layers(size: int, depth: int, dropout: float) -> nn.Sequential:
    """The hidden layers after an FFNN's first. There are none at a `depth` of 1."""
    positive(depth=depth)
    return nn.Sequential(
        *(
            nn.Sequential(linear(size, size), nn.ReLU(), nn.Dropout(dropout))
            for _ in range(1, depth)
        )
    )


class FeedForward(nn.Module):
    """`depth` times Linear, ReLU and dropout, and then a Linear to one number."""

    def __init__(self, input_dim: int, hidden_size: int, dropout: float, depth: int = 1) -> None:
        super().__init__()
        self.hidden = linear(input_dim, hidden_size)
        self.dropout = nn.Dropout(dropout)
        self.deeper = deeper_layers(hidden_size, depth, dropout)
        self.output = linear(hidden_size, 1)

    def forward(self, inputs: Tensor) -> Tensor:
        """[...] from `inputs` [..., input_dim]."""
        return self.output(self.deeper(self.dropout(self.hidden(inputs).relu()))).squeeze(-1)


class Projection(nn.Module):
    """Linear, GELU, LayerNorm and dropout: the MLP of start-to-end."""

    def __init__(self, input_dim: int, output_dim: int, dropout: float, eps: float = 1e-5) -> None:
        super().__init__()
        self.dense = linear(input_dim, output_dim)
        self.layer_norm = nn.LayerNorm(output_dim, eps=eps)
        self.dropout = nn.Dropout(dropout)

    def forward(self, inputs: Tensor) -> Tensor:
        """[..., output_dim] from `inputs` [..., input_dim]."""
        return self.dropout(self.layer_norm(nn.functional.gelu(self.dense(inputs))))
