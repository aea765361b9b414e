"""The means of named values over an epoch."""

from collections import Counter

import torch.distributed as dist
from allennlp.common.util import is_distributed
from torch import Tensor

from coref_components.nn.layers import at_least_float32


class RunningMeans:
    """Sums stay on their device until they are read, so that adding never waits for it."""

    def __init__(self) -> None:
        self._sums: dict[str, Tensor] = {}
        self._counts: Counter[str] = Counter()

    def add(self, name: str, values: Tensor) -> None:
        """Each element of `values` counts once towards the mean called `name`."""
        if values.numel():
            total = at_least_float32(values.detach()).sum()
            self._sums[name] = total + self._sums[name].to(total) if name in self._sums else total
            self._counts[name] += values.numel()

    def read(self, reset: bool) -> dict[str, float]:
        """With `reset`, the values of all workers are pooled, so every worker must ask."""
        own = {name: (float(total), self._counts[name]) for name, total in self._sums.items()}
        workers = [own]
        if reset:
            self._sums, self._counts = {}, Counter()
            if is_distributed():
                workers *= dist.get_world_size()
                dist.all_gather_object(workers, own)
        means = {}
        for name in sorted({name for worker in workers for name in worker}):
            totals, counts = zip(*(w[name] for w in workers if name in w), strict=True)
            means[name] = sum(totals) / sum(counts)
        return means
