"""Makes a recipe's archive, or a finished run of a model's last stage, the shipped model NAME.

python build_support/package_model.py ARCHIVE NAME
python build_support/package_model.py RUN [NAME [EARLIER]]

With EARLIER, the archive of an earlier stage, the model gets the mean of the two stages' weights.
"""

import hashlib
import io
import json
import sys
import tarfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

import torch

from coref_components.archives.configs import read_config
from coref_components.common.files import replacing
from coref_components.common.paths import SHIPPED_FINGERPRINTS, SHIPPED_MODELS, TEMPLATES
from coref_components.recipes.recipe import TRAIN, read_recipe
from coref_components.storage import archive_format, compact, notices, pretrained, weights

MAX_BYTES = {("default", "fast", "large"): 60_000_000, ("multilingual",): 15_000_000}
# The configs in training_config/ that made the models without a recipe. Each goes on from the last.
STAGES = {
    "default": (
        "default",
        "stages/default_2",
        "stages/default_3",
        "stages/default_4",
        "stages/default_5",
        "stages/default_6",
    ),
}
# The shipped config names the data as the model card does, wherever it was on the day.
_PATHS = {
    "COREF_TRAIN": "ontogum/train",
    "COREF_DEV": "ontogum/dev",
    "COREF_LINKING": "litbank/conll",
    "COREF_CORPORA": "corpora",
    "COREF_ENCODER": "",
}
PATH_KEYS = (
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


def shipped_config(name: str) -> dict[str, Any]:
    """The config that the model `name` ships with."""
    *_, before, last = STAGES[name]
    variables = _PATHS | {"COREF_ARCHIVE": f"runs/{Path(before).name}/model.tar.gz"}
    config = read_config(str(TEMPLATES / f"{last}.jsonnet"), "", **variables)
    return without(_MACHINE_KEYS, config.as_dict(quiet=True))


def without(keys: Collection[str], config: Any) -> Any:
    """`config` without those `keys`, at any depth."""
    if isinstance(config, list):
        return [without(keys, item) for item in config]
    if not isinstance(config, dict):
        return config
    return {key: without(keys, value) for key, value in config.items() if key not in keys}


def _recipe(config: dict[str, Any]) -> dict[str, Any]:
    """What of `config` decides the weights."""
    return without((*PATH_KEYS, *_INFERENCE_KEYS, *_MACHINE_KEYS), config)


def _compact_weights(run: Path, earlier: str | None) -> bytes:
    state = weights.read_weights(run / "best.th")
    if earlier:
        before = weights.read_archive_weights(earlier)
        state = {
            key: (own + before[key]) / 2 if own.is_floating_point() else own
            for key, own in state.items()
        }
    stored = io.BytesIO()
    torch.save(compact.compact(state), stored)
    return stored.getvalue()


def package(run: Path, name: str = "default", earlier: str | None = None) -> None:
    """Packs the run folder as the model `name`, if it follows its recipe and is small enough."""
    config = shipped_config(name)
    if _recipe(json.loads((run / "config.json").read_text())) != _recipe(config):
        raise SystemExit(f"{run} was not trained with {STAGES[name][-1]}.jsonnet as it is now")
    members = {
        "config.json": json.dumps(config, indent=2).encode(),
        "meta.json": (run / "meta.json").read_bytes(),
        "weights.th": _compact_weights(run, earlier),
    }
    notices.add_notice(run / "tokenizer")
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
    _ship(name, packed.getvalue())


def package_archive(archive: Path, name: str) -> None:
    """Ships what `coref-recipe NAME` has made, if the recipe is the same and it is small enough."""
    with pretrained.archive_member(str(archive), "config.json") as config:
        check_recipe(name, json.loads(config.read_text()))
    _ship(name, archive.read_bytes())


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


def _ship(name: str, archive: bytes) -> None:
    check_size(name, len(archive))
    with replacing(SHIPPED_MODELS / f"{name}.tar.gz") as scratch:
        scratch.write_bytes(archive)
    known = json.loads(SHIPPED_FINGERPRINTS.read_text())
    known.setdefault(name, []).append(hashlib.sha256(archive).hexdigest())
    SHIPPED_FINGERPRINTS.write_text(json.dumps(known, indent=2) + "\n")


if __name__ == "__main__":
    source = Path(sys.argv[1])
    (package_archive if source.is_file() else package)(source, *sys.argv[2:])
