"""What is done to a model's weights and folder once its parts stand."""

from pathlib import Path

from torch import nn

from coref_components.nn.bfloat16 import use_bfloat16
from coref_components.storage import archive_format, weights


def set_up(
    model: nn.Module,
    int8: bool,
    initial_weights: str | None,
    reset_weights: list[str] | None,
    folder: str | None,
) -> None:
    """Applies the config keys of those names, and marks the run's `folder` with its format."""
    if int8:
        use_bfloat16(model)
    if initial_weights:
        weights.load_for_finetuning(model, initial_weights, reset_weights or ())
    if folder:
        archive_format.write_version(Path(folder))
