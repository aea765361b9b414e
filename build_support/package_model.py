"""Makes the archive of the recipe NAME the shipped model of that name.

python build_support/package_model.py ARCHIVE NAME
"""

import hashlib
import json
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from coref_components.common.files import replacing
from coref_components.common.paths import SHIPPED_FINGERPRINTS, SHIPPED_MODELS, TEMPLATES
from coref_components.recipes.recipe import TRAIN, read_recipe
from coref_components.storage import pretrained

MAX_BYTES = {("default", "fast", "large"): 60_000_000, ("multilingual",): 15_000_000}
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
# How a run multiplies is up to its machine.
_MACHINE_KEYS = ("precision",)


def _without(keys: Collection[str], config: Any) -> Any:
    """`config` without those `keys`, at any depth."""
    if isinstance(config, list):
        return [_without(keys, item) for item in config]
    if not isinstance(config, dict):
        return config
    return {key: _without(keys, value) for key, value in config.items() if key not in keys}


def _recipe(config: dict[str, Any]) -> dict[str, Any]:
    """What of `config` decides the weights."""
    return _without((*_PATH_KEYS, *_INFERENCE_KEYS, *_MACHINE_KEYS), config)


def package(archive: Path, name: str) -> None:
    """Ships what `coref-recipe NAME` has made, if the recipe is the same and it is small enough."""
    with pretrained.archive_member(str(archive), "config.json") as config:
        check_recipe(name, json.loads(config.read_text()))
    packed = archive.read_bytes()
    check_size(name, len(packed))
    with replacing(SHIPPED_MODELS / f"{name}.tar.gz") as scratch:
        scratch.write_bytes(packed)
    known = json.loads(SHIPPED_FINGERPRINTS.read_text())
    known.setdefault(name, []).append(hashlib.sha256(packed).hexdigest())
    SHIPPED_FINGERPRINTS.write_text(json.dumps(known, indent=2) + "\n")


def check_recipe(name: str, config: dict[str, Any]) -> None:
    """Stops unless `config` is that of the last training in the recipe `name`."""
    path = TEMPLATES / "recipes" / f"{name}.jsonnet"
    unset = dict.fromkeys(("COREF_ENCODER", "COREF_TEXT", "COREF_DEV"), "")
    steps = read_recipe(str(path), COREF_CORPORA="corpora", COREF_TEACHERS="[]", **unset)
    *_, last = (step for step in steps.values() if step.kind == TRAIN)
    if _recipe(config) != _recipe(last.settings(Path("corpora"))):
        raise SystemExit(f"the archive was not trained with {path.name} as it is now")


def check_size(name: str, size: int) -> None:
    """Stops if the model `name` would be too large with `size` bytes."""
    (group,) = (names for names in MAX_BYTES if name in names)
    others = (SHIPPED_MODELS / f"{own}.tar.gz" for own in group if own != name)
    if (total := size + sum(path.stat().st_size for path in others)) > MAX_BYTES[group]:
        raise SystemExit(f"{', '.join(group)}: {total:,} bytes are over {MAX_BYTES[group]:,}")


if __name__ == "__main__":
    package(Path(sys.argv[1]), sys.argv[2])
