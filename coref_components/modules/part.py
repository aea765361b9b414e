"""What all interfaces have in common."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, TypeVar

from allennlp.common import Params, Registrable
from torch import Tensor, nn

from coref_components.modules.forward_pass import Scores

Built = TypeVar("Built", bound=Registrable)


class Part(nn.Module):
    """Any piece of the model. It may add losses and metrics of its own.

    Both methods run after the forward pass, on annotated documents. So a part sees the gold here,
    and never while it scores. Neither is called for a part that had nothing to score.
    """

    def own_losses(self, scores: Scores) -> dict[str, Tensor]:
        """Numbers that are added to the loss, by name. `metrics.json` shows each as `NAME_loss`.

        `scores` holds the whole forward pass and the gold.
        """
        return {}

    def own_metrics(self, scores: Scores) -> dict[str, Tensor]:
        """Tensors of any shape, by name. `metrics.json` shows the mean of an epoch's values.

        `scores` holds the whole forward pass and the gold.
        """
        return {}


def build_part(base: type[Built], config: str | Mapping[str, Any], **supplied: Any) -> Built:
    """The `base` that a registered name or an object configures.

    Its constructor gets those of the `supplied` arguments that it names.
    """
    options = {"type": config} if isinstance(config, str) else deepcopy(dict(config))
    return base.from_params(Params(options), **supplied)
