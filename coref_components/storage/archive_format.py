"""Builds a model from an unpacked archive, and keeps the archive's format version."""

from os import PathLike
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model
from transformers.initialization import no_init_weights

from coref_components.common.errors import InputError
from coref_components.nn.adapters import Adapters
from coref_components.storage import weights
from coref_components.storage.pretrained import ENCODER_FOLDER

# Raise it, with a migration in `load_model`, when stored configs or weights change their meaning.
FORMAT_VERSION = 1
_VERSION_FILE = Path(ENCODER_FOLDER, "coref_components_format")


def write_version(folder: Path) -> None:
    if not (folder / _VERSION_FILE).exists():
        (folder / _VERSION_FILE).write_text(f"{FORMAT_VERSION}\n")


def load_model(config: Params, folder: Path, weights_file: str | PathLike | None) -> Any:
    """Only the encoder under adapters comes from outside the archive."""
    _check_version(folder / _VERSION_FILE)
    state = weights.read_weights(weights_file or folder / "best.th")
    params = config.get("model").duplicate()
    params.pop("initial_weights", None)
    adapters = params["encoder"].pop("adapters", None)
    if adapters is None:
        own = str(folder / ENCODER_FOLDER)
        params["encoder"].update(model_name=own, revision=None, load_weights=False)
    vocab = Vocabulary.from_files(folder / "vocabulary")
    with no_init_weights():
        model = Model.from_params(vocab=vocab, params=params)
    if adapters is not None:
        transformer = model.encoder.transformer
        Adapters.from_params(adapters).merge(transformer, state, "encoder.transformer.")
    weights.load_strictly(model, state)
    return model


def _check_version(path: Path) -> None:
    version = path.read_text(errors="replace").strip() if path.is_file() else "none"
    if version != str(FORMAT_VERSION):
        raise InputError(
            f"the archive's format version is {version:.20}, and this release reads "
            f"version {FORMAT_VERSION}; it is damaged, or it needs a newer coref_components"
        )
