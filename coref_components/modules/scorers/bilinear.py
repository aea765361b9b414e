"""The antecedent scores of start-to-end and LingMess."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from coref_components.modules.scorers.base import AntecedentScorer, ChunkedScorer
from coref_components.nn.layers import BUCKETS, Projection, bucket, linear
from coref_components.structures import Mentions, Pairs

_ROWS_PER_BLOCK = {"cpu": 512}


class _Endpoints(nn.Module):
    """z = [a_s; a_e] for `copies` scorers. One LayerNorm spans all copies, as in LingMess."""

    def __init__(
        self, slices: tuple[slice, slice], size: int, copies: int, dropout: float, eps: float
    ) -> None:
        super().__init__()
        self._slices, self._size = slices, size
        self.start, self.end = (
            Projection(part.stop - part.start, copies * size, dropout, eps) for part in slices
        )

    def forward(self, vectors: Tensor) -> list[Tensor]:
        """A [K, 2F] tensor for each copy."""
        starts = self.start(vectors[:, self._slices[0]]).split(self._size, dim=1)
        ends = self.end(vectors[:, self._slices[1]]).split(self._size, dim=1)
        return [torch.cat(halves, dim=1) for halves in zip(starts, ends, strict=True)]


def _products(
    form: nn.Module, scale: float, z: Tensor, rows: Tensor, antecedents: Tensor, columns: slice
) -> Tensor:
    """[R, c]: rows against a range of columns, so that no [R, c, 2F] tensor is gathered."""
    left, by_distance = form(z.index_select(0, rows)).tensor_split([z.shape[1]], dim=1)
    scores = (left @ z[columns].T).gather(1, antecedents - columns.start) * scale
    if by_distance.shape[1]:  # [R, BUCKETS]
        scores = scores + by_distance.gather(1, bucket(rows[:, None] - antecedents))
    return scores


@torch.no_grad()
def _add_identity(form: nn.Linear, multiple: float) -> None:
    form.weight.diagonal().add_(multiple)


def _chunk_size(pairs: Pairs) -> int:
    return _ROWS_PER_BLOCK.get(pairs.rows.device.type, 4096)


@AntecedentScorer.register("bilinear")
class BilinearScorer(AntecedentScorer):
    """Four bilinear terms between starts and ends, as one product. Registered as `bilinear`.

    `scaled` divides the score by the root of its width. `identity_init` adds that multiple of the
    identity to the first weights, so that like spans score high before any training.
    With `distance`, a mention also gives a score to each bucket of distance from its antecedent.
    """

    def __init__(
        self,
        endpoint_slices: tuple[slice, slice],
        *,
        hidden_size: int = 3072,
        scaled: bool = False,
        identity_init: float = 0.0,
        distance: bool = False,
        layer_norm_eps: float = 1e-5,
        dropout: float = 0.3,
    ) -> None:
        super().__init__()
        self.size = hidden_size
        self.scale = (2 * hidden_size) ** -0.5 if scaled else 1.0
        self.endpoint_options = (endpoint_slices, dropout, layer_norm_eps)
        self.endpoints = _Endpoints(endpoint_slices, hidden_size, 1, dropout, layer_norm_eps)
        self.identity_init = identity_init
        distance_scores = BUCKETS if distance else 0
        self.form = linear(2 * hidden_size, 2 * hidden_size + distance_scores)
        _add_identity(self.form, identity_init)

    def prepare(self, mentions: Mentions) -> Tensor:
        """[K, 2F], each mention's projected start and end."""
        return self.endpoints(mentions.vectors)[0]

    def chunk_size(self, pairs: Pairs) -> int:
        """Large blocks, since a row costs one matrix product."""
        return _chunk_size(pairs)

    def forward(self, z: Tensor, pairs: Pairs) -> Tensor:
        """[R, c], the sum of the four terms."""
        return _products(self.form, self.scale, z, pairs.rows, pairs.antecedents, pairs.columns)

    @classmethod
    def with_experts(cls, factory: Callable[[], Any], count: int) -> ChunkedScorer:
        """LingMess's experts, which share one LayerNorm."""
        # A subclass may score in its own way, which the tied form would ignore.
        if cls is not BilinearScorer:
            return super().with_experts(factory, count)
        return TiedExperts(factory(), count)


class TiedExperts(ChunkedScorer):
    """LingMess's scorers: one for each category, then the shared one."""

    def __init__(self, template: BilinearScorer, count: int) -> None:
        super().__init__()
        size, (slices, dropout, eps) = template.size, template.endpoint_options
        self._scale = template.scale
        self.endpoints = _Endpoints(slices, size, count + 1, dropout, eps)
        outputs = template.form.out_features
        forms = [linear(2 * size, outputs) for _ in range(count + 1)]
        self.forms = nn.ModuleList(forms)
        if self._scale == 1:
            for parameter in self.forms.parameters():
                nn.init.uniform_(parameter, -1 / size, 1 / size)
        for form in forms:
            _add_identity(form, template.identity_init)

    def prepare(self, mentions: Mentions) -> list[Tensor]:
        """[K, 2F] for each expert, then for the shared scorer."""
        return self.endpoints(mentions.vectors)

    def chunk_size(self, pairs: Pairs) -> int:
        """As for a single bilinear scorer."""
        return _chunk_size(pairs)

    def forward(self, z: list[Tensor], pairs: Pairs) -> tuple[Tensor, Tensor]:
        """(shared, expert), each [R, c]."""

        def _scores(index: int, rows: Tensor, antecedents: Tensor) -> Tensor:
            form = self.forms[index]
            return _products(form, self._scale, z[index], rows, antecedents, pairs.columns)

        shared = _scores(-1, pairs.rows, pairs.antecedents)
        routed = torch.zeros_like(shared)
        for category in range(len(self.forms) - 1):
            share = pairs.share(category)
            # The projection is the cost, and only rows with such a candidate need it.
            needy = share.any(dim=1).nonzero().squeeze(1)
            found = _scores(category, pairs.rows[needy], pairs.antecedents[needy])
            routed = routed.index_add(0, needy, (found * share[needy]).to(routed.dtype))
        return shared, routed
