"""The papers' optimizer and schedule, and exact recovery."""

from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.training import TrainerCallback
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.optimizers import Optimizer
from torch import nn

_ENCODER_PREFIX = "encoder.transformer."


@Optimizer.register("coref_adamw")
class CorefAdamW(Optimizer, torch.optim.AdamW):
    """AdamW with its own rate for the encoder. Registered as `coref_adamw`.

    `max_norm` clips the gradients of the encoder and of the head apart. Biases and the encoder's
    LayerNorm weights get no decay.
    """

    def __init__(
        self,
        model_parameters: list[tuple[str, nn.Parameter]],
        *,
        lr: float = 3e-4,
        encoder_lr: float = 1e-5,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-6,
        weight_decay: float = 0.0,
        encoder_weight_decay: float = 0.01,
        max_norm: Optional[float] = None,
    ) -> None:
        groups: dict[tuple[bool, bool], dict[str, Any]] = {}
        for name, parameter in model_parameters:
            in_encoder = name.startswith(_ENCODER_PREFIX)
            decays = parameter.ndim > 1 if in_encoder else not name.endswith("bias")
            decay = encoder_weight_decay if in_encoder else weight_decay
            group = {
                "params": [],
                "encoder": in_encoder,
                "lr": encoder_lr if in_encoder else lr,
                "weight_decay": decay if decays else 0.0,
            }
            groups.setdefault((in_encoder, decays), group)["params"].append(parameter)
        super().__init__(list(groups.values()), betas=betas, eps=eps, fused=True)
        if max_norm is not None:
            self._max_norm = max_norm
            self.register_step_pre_hook(_clip_apart)


def _clip_apart(optimizer: Any, *_: Any) -> None:
    # Under `use_amp` a fused optimizer gets scaled gradients, and their scale.
    scale = getattr(optimizer, "grad_scale", None)
    limit = optimizer._max_norm * (1.0 if scale is None else float(scale))
    for in_encoder in (True, False):
        groups = [group for group in optimizer.param_groups if group["encoder"] == in_encoder]
        if parameters := [parameter for group in groups for parameter in group["params"]]:
            nn.utils.clip_grad_norm_(parameters, limit)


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
        # Epochs differ a little in length, so each one starts from its exact place.
        self.last_epoch += 1
        self._step_in_epoch = 0

    def step_batch(self, batch_num_total: Optional[int] = None) -> None:
        self._step_in_epoch += 1
        for group, rate in zip(self.optimizer.param_groups, self.get_values(), strict=True):
            group["lr"] = rate

    def get_values(self) -> list[float]:
        # The middle of the step, so that neither the first nor the last one is wasted.
        in_epoch = (min(self._step_in_epoch, self._steps_per_epoch) - 0.5) / self._steps_per_epoch
        progress = max(self.last_epoch + 1 + in_epoch, 0) / self._epochs
        return [
            rate * max(progress / warmup if progress < warmup else (1 - progress) / (1 - warmup), 0)
            for rate, warmup in zip(self.base_values, self._warmups, strict=True)
        ]


@TrainerCallback.register("coref_recovery")
class Recovery(TrainerCallback):
    """Makes `--recover` repeat an unbroken run. Registered as `coref_recovery`.

    It seeds dropout from the step's number, which a checkpoint holds.
    """

    def __init__(self, serialization_dir: str) -> None:
        super().__init__(serialization_dir)
        self._seed = torch.initial_seed()
        self._steps = 0

    def on_start(self, trainer: Any, is_primary: bool = True, **kwargs: Any) -> None:
        self._reseed(trainer)
        best = Path(self.serialization_dir, "best.th")
        if stored := trainer._best_model_filename:  # the folder may have moved since
            trainer._best_model_filename = str(best.with_name(Path(stored).name))
        # AllenNLP writes best.th after the epoch's checkpoint, and a kill may have come between.
        at_epoch_end = self._steps and not trainer._start_after_batches_in_epoch_completed
        if is_primary and at_epoch_end and trainer._metric_tracker.is_best_so_far():
            best.unlink(missing_ok=True)
            torch.save(trainer.model.state_dict(), best)

    def on_batch(self, trainer: Any, *args: Any, is_training: bool, **kwargs: Any) -> None:
        self._steps += is_training
        self._reseed(trainer)

    def _reseed(self, trainer: Any) -> None:
        torch.manual_seed(hash((self._seed, trainer._rank, self._steps)))

    def state_dict(self) -> dict[str, Any]:
        return {"steps": self._steps}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._steps = state_dict["steps"]
