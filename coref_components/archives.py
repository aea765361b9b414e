"""Opens model archives and run folders."""

from typing import Any

from allennlp.common.checks import check_for_gpu
from allennlp.models.archival import load_archive

from coref_components.errors import located
from coref_components.registry import CorefPredictor


def load_predictor(
    archive: str, cuda_device: int = -1, overrides: str | dict[str, Any] = ""
) -> CorefPredictor:
    check_for_gpu(cuda_device)
    with located(archive):
        loaded = load_archive(archive, cuda_device, overrides)
    return CorefPredictor(loaded.model, loaded.validation_dataset_reader)
