"""The metric class that models use."""

import torch
import torch.distributed as dist
from allennlp.common.util import is_distributed
from allennlp.training.metrics import Metric
from torch import Tensor

from coref_components.metrics.contingency import Contingency
from coref_components.metrics.counts import STANDARD_METRICS, document_counts, summarize


@Metric.register("coref_scores")
class CorefScores(Metric):
    """MUC, B³, CEAF-e, LEA, mention F1 and the CoNLL average. Registered as `coref_scores`.

    Counts are summed on the device of the input. Singletons count, as in the official scorer,
    unless `drop_singletons` removes them from both sides.
    """

    supports_distributed = True
    _counts: Tensor  # [metrics, 4]

    def __init__(self, drop_singletons: bool = False) -> None:
        self._drop_singletons = drop_singletons
        self.reset()

    def __call__(self, predictions: Tensor, gold_labels: Tensor, mask: None = None) -> None:
        """Each table is [M, 4], with a row (document, cluster, start, end) for each mention."""
        documents = torch.cat([predictions[:, 0], gold_labels[:, 0], predictions.new_zeros(1)])
        count = int(documents.max()) + 1
        table = Contingency.build(gold_labels, predictions, count, self._drop_singletons)
        counts = document_counts(table, STANDARD_METRICS).sum(dim=0)
        self._counts = self._counts.to(counts.device) + counts

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        """With `reset`, the counts of all workers are added, so every worker must ask."""
        counts = self._counts
        if reset:
            self.reset()
            if is_distributed():
                counts = counts.cuda() if dist.get_backend() == "nccl" else counts
                dist.all_reduce(counts)
        scores = summarize(counts, STANDARD_METRICS)
        return {"conll_f1": scores.pop("conll_f1")} | {
            f"{metric}_{name}": value for metric in scores for name, value in scores[metric].items()
        }

    def reset(self) -> None:
        self._counts = torch.zeros(len(STANDARD_METRICS), 4, dtype=torch.float64)
