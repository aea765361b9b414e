"""Makes a finished run of training_config/NAME.jsonnet the shipped model NAME.

python build_support/package_model.py runs/default [NAME]
"""

import io
import json
import sys
import tarfile
from pathlib import Path
from typing import Any

from coref_components.archives.configs import read_config
from coref_components.common.files import replacing
from coref_components.common.paths import SHIPPED_MODELS, TEMPLATES

MAX_BYTES = 45_000_000
# The shipped config names the data as the model card does, wherever it was on the day.
PATHS = {
    "COREF_TRAIN": "ontogum/train",
    "COREF_DEV": "ontogum/dev",
    "COREF_LINKING": "litbank/conll",
    "COREF_ENCODER": "",
}


def _recipe(config: dict[str, Any]) -> dict[str, Any]:
    """Without the paths, and without the threshold, which is tuned after training."""
    return config | {
        "train_data_path": None,
        "validation_data_path": None,
        "data_loader": config["data_loader"] | {"linking_data_path": None},
        "model": config["model"] | {"link_threshold": None},
    }


def package(run: Path, name: str = "default") -> None:
    """Packs the run folder as the model `name`, if it follows its recipe and is small enough."""
    config = read_config(str(TEMPLATES / f"{name}.jsonnet"), "", **PATHS).as_dict(quiet=True)
    if _recipe(json.loads((run / "config.json").read_text())) != _recipe(config):
        raise SystemExit(f"{run} was not trained with {name}.jsonnet as it is now")
    members = {
        "config.json": json.dumps(config, indent=2).encode(),
        "meta.json": (run / "meta.json").read_bytes(),
        "weights.th": (run / "best.th").read_bytes(),
    }
    for folder in ("vocabulary", "encoder", "tokenizer"):
        files = sorted((run / folder).glob("[!.]*"))
        members |= {f"{folder}/{file.name}": file.read_bytes() for file in files}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for path, data in members.items():
            member = tarfile.TarInfo(path)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    if packed.tell() > MAX_BYTES:
        raise SystemExit(f"the archive has {packed.tell():,} bytes, over {MAX_BYTES:,}")
    with replacing(SHIPPED_MODELS / f"{name}.tar.gz") as scratch:
        scratch.write_bytes(packed.getvalue())


if __name__ == "__main__":
    package(Path(sys.argv[1]), *sys.argv[2:])
