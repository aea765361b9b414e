"""Makes a finished run of training_config/NAME.jsonnet the shipped model NAME.

python build_support/package_model.py runs/default [NAME]
"""

import io
import json
import sys
import tarfile
from pathlib import Path
from typing import Any

import torch

from coref_components.archives.configs import read_config
from coref_components.common.files import replacing
from coref_components.common.paths import SHIPPED_MODELS, TEMPLATES
from coref_components.storage import archive_format, compact, weights

MAX_BYTES = 55_000_000  # all shipped models together
# The shipped config names the data as the model card does, wherever it was on the day.
PATHS = {
    "COREF_TRAIN": "ontogum/train",
    "COREF_DEV": "ontogum/dev",
    "COREF_LINKING": "litbank/conll",
    "COREF_CORPORA": "corpora",
    "COREF_ARCHIVE": "runs/fast_first_stage/model.tar.gz",
    "COREF_ENCODER": "",
}


_PATH_KEYS = (
    "train_data_path",
    "validation_data_path",
    "linking_data_path",
    "path",
    "mentions_path",
    "directory",
    "initial_weights",
)
# These change no weight, and are tuned after training.
_INFERENCE_KEYS = ("link_threshold", "calibration", "min_score", "decoder")


def _recipe(config: Any) -> Any:
    """What of `config` decides the weights."""
    if isinstance(config, list):
        return list(map(_recipe, config))
    if not isinstance(config, dict):
        return config
    passed_over = (*_PATH_KEYS, *_INFERENCE_KEYS)
    return {key: _recipe(value) for key, value in config.items() if key not in passed_over}


def _compact_weights(run: Path) -> bytes:
    stored = io.BytesIO()
    torch.save(compact.compact(weights.read_weights(run / "best.th")), stored)
    return stored.getvalue()


def package(run: Path, name: str = "default") -> None:
    """Packs the run folder as the model `name`, if it follows its recipe and is small enough."""
    config = read_config(str(TEMPLATES / f"{name}.jsonnet"), "", **PATHS).as_dict(quiet=True)
    if _recipe(json.loads((run / "config.json").read_text())) != _recipe(config):
        raise SystemExit(f"{run} was not trained with {name}.jsonnet as it is now")
    members = {
        "config.json": json.dumps(config, indent=2).encode(),
        "meta.json": (run / "meta.json").read_bytes(),
        "weights.th": _compact_weights(run),
    }
    for folder in ("vocabulary", "encoder", "tokenizer"):
        files = sorted((run / folder).glob("[!.]*"))
        members |= {f"{folder}/{file.name}": file.read_bytes() for file in files}
    members[archive_format.VERSION_FILE.as_posix()] = b"%d\n" % archive_format.COMPACT_VERSION
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for path, data in members.items():
            member = tarfile.TarInfo(path)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    target = SHIPPED_MODELS / f"{name}.tar.gz"
    others = (path for path in SHIPPED_MODELS.glob("*.tar.gz") if path != target)
    if (size := packed.tell() + sum(path.stat().st_size for path in others)) > MAX_BYTES:
        raise SystemExit(f"the shipped models would have {size:,} bytes, over {MAX_BYTES:,}")
    with replacing(target) as scratch:
        scratch.write_bytes(packed.getvalue())


if __name__ == "__main__":
    package(Path(sys.argv[1]), *sys.argv[2:])
