"""What the commands that take a training config share."""

import argparse
import json
import logging
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from coref_components.commands import shared
from coref_components.commands.guard import Files
from coref_components.common.errors import InputError
from coref_components.common.training_logs import own_logging

logger = logging.getLogger(__name__)


def read(args: argparse.Namespace) -> dict[str, Any]:
    """The config of `args.param_path`, with the overrides."""
    from coref_components.archives.configs import read_config
    from coref_components.archives.opening import read_archived_config

    # Jsonnet cannot open an archive, so finetune.jsonnet finds its parent's config here.
    if archive := os.environ.get("COREF_ARCHIVE"):
        os.environ["COREF_ARCHIVE_CONFIG"] = json.dumps(read_archived_config(archive))
    return read_config(args.param_path, args.overrides).as_dict(quiet=True)


def inputs(path: str, config: dict[str, Any]) -> Files:
    """The config file at `path`, and the data and models that `config` names."""
    named = list(_strings(config))
    return Files(
        reads=[path, *(value for key, value in named if "path" in key)],
        models=[value for key, value in named if "path" not in key and key != "type"],
    )


def _strings(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Every string of a config, with the key that it stands under."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for own, inner in value.items():
            yield from _strings(inner, own)
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(inner, key)


def add_device(parser: argparse.ArgumentParser) -> None:
    """Adds the options that `apply_device` follows."""
    shared.add_device(parser, default="the config's, or else a CUDA GPU if there is one")


def apply_device(args: argparse.Namespace) -> None:
    """Turns `--device` into an override of `trainer.cuda_device`."""
    from allennlp.common.params import parse_overrides

    from coref_components.common.devices import device_number

    if shared.device_name(args) is None:
        return
    if read(args).get("distributed"):
        raise InputError("a distributed config names its own devices, so leave out --device")
    chosen = {"trainer.cuda_device": device_number(shared.device(args), "training")}
    args.overrides = json.dumps(parse_overrides(args.overrides) | chosen)


def rehearse_before_force(args: argparse.Namespace) -> None:
    """`--force` deletes the old run first, so a dry run elsewhere must prove the new one."""
    from allennlp.commands.train import train_model
    from allennlp.common import Params

    folder = args.serialization_dir
    if not (args.force and folder and Path(folder).is_dir() and os.listdir(folder)):
        return
    logger.info("Checking the config and the data before %s is deleted", folder)
    config = read(args)
    config.pop("distributed", None)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, own_logging():
        train_model(Params(config), scratch, dry_run=True)
