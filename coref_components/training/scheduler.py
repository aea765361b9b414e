"""The papers' learning-rate schedule."""

from typing import Any, Optional

import torch
from allennlp.training.learning_rate_schedulers import LearningRateScheduler


@LearningRateScheduler.register("coref_linear")
class CorefLinear(LearningRateScheduler):
    """Linear warm-up, then linear decay to 0. Registered as `coref_linear`.

    `warmup` and `encoder_warmup` are shares of the whole training.
    """

    def __init__(
        self,
        optimizer: torch.optim.Optimizer,
        num_epochs: int,
        num_steps_per_epoch: int,
        *,
        warmup: float = 0.1,
        encoder_warmup: Optional[float] = None,
    ) -> None:
        super().__init__(optimizer)
        self._epochs, self._steps_per_epoch = num_epochs, num_steps_per_epoch
        self._warmups = [
            encoder_warmup if group.get("encoder") and encoder_warmup is not None else warmup
            for group in optimizer.param_groups
        ]
        self._step_in_epoch = 0

    def step(self, metric: Optional[float] = None) -> None:
        """Starts the next epoch."""
        # Epochs differ a little in length, so each one starts from its exact place.
        self.last_epoch += 1
        self._step_in_epoch = 0

    def step_batch(self, batch_num_total: Optional[int] = None) -> None:
        """Sets each group's rate for the coming step."""
        self._step_in_epoch += 1
        for group, rate in zip(self.optimizer.param_groups, self.get_values(), strict=True):
            group["lr"] = rate

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Keeps its own number of epochs, or a run that is made longer would go on at rate 0."""
        super().load_state_dict(state_dict | {"_epochs": self._epochs})

    def get_values(self) -> list[float]:
        """Each group's rate at this point of the training."""
        # The middle of the step, so that neither the first nor the last one is wasted.
        in_epoch = (min(self._step_in_epoch, self._steps_per_epoch) - 0.5) / self._steps_per_epoch
        progress = max(self.last_epoch + 1 + in_epoch, 0) / self._epochs
        return [
            rate * max(progress / warmup if progress < warmup else (1 - progress) / (1 - warmup), 0)
            for rate, warmup in zip(self.base_values, self._warmups, strict=True)
        ]
