"""Writes a model as one archive that loads with no network and an empty cache."""

import json
import tempfile
from pathlib import Path

import torch
from allennlp import _compat
from allennlp.models.archival import archive_model

from coref_components.archives.opening import load_predictor, read_archived_config
from coref_components.archives.sources import copy_archive, loadable
from coref_components.common.files import replacing
from coref_components.storage.weights import read_weights

_ENCODER = "encoder.transformer."


def write_standalone(name: str, target: Path) -> None:
    """Adapters are merged into their encoder, whose weights join the archive.

    Args:
        name: The model, as `loadable` takes it.
        target: The archive to write.
    """
    with loadable(name) as source, tempfile.TemporaryDirectory() as scratch:
        config = read_archived_config(source)
        if not config["model"]["encoder"].pop("adapters", None):
            copy_archive(source, target)
            return
        # The stored weights are the plain ones, whatever the config turns them into.
        overrides = {"model.int8": False} if config["model"].get("int8") else {}
        merged = load_predictor(source, overrides=overrides).model.encoder.transformer

        packed, folder = Path(scratch, "model.tar.gz"), Path(scratch, "model")
        copy_archive(source, packed)
        _compat.unpack(packed, str(folder))
        stored = read_weights(folder / "weights.th")
        head = {key: value for key, value in stored.items() if not key.startswith(_ENCODER)}
        torch.save(head | merged.state_dict(prefix=_ENCODER), folder / "weights.th")
        (folder / "config.json").write_text(json.dumps(config, indent=2))
        with replacing(target) as written:
            archive_model(folder, "weights.th", archive_path=written)
