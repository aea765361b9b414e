"""What `allennlp train` gains: a run folder of its own, `--device`, and notices."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from coref_components.commands import shared, training_configs
from coref_components.commands.guard import Files
from coref_components.common.errors import InputError
from coref_components.common.paths import SAMPLE

_DEMONSTRATION = (
    "This is a demonstration: the corpus is a small model-written, model-labelled sample, so its "
    "scores say nothing about real text. Set COREF_TRAIN and COREF_DEV to train on a real corpus."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the device, and makes the run folder optional."""
    folder = shared.argument(parser, "serialization_dir")
    folder.required, folder.type = False, shared.output_name
    folder.help = "the run folder; the default is the first unused of runs/NAME, runs/NAME-2, ..."
    training_configs.add_device(parser)


def files(args: argparse.Namespace) -> Files:
    """Only `--force` deletes a folder; otherwise AllenNLP takes one that is empty, or the run's."""
    inputs = training_configs.inputs(args.param_path, training_configs.read(args))
    return replace(inputs, empties=[args.serialization_dir] if args.force else [])


def run(args: argparse.Namespace) -> None:
    """Trains with AllenNLP, and says where the model is."""
    training_configs.apply_device(args)
    training_configs.rehearse_before_force(args)
    # Distributed workers are new processes, which import only what this names.
    if "coref_components" not in args.include_package:
        args.include_package.append("coref_components")
    config = training_configs.read(args)
    data = str(config.get("train_data_path"))
    notices = [_DEMONSTRATION] if data.endswith(f"sample/{SAMPLE.name}") else []
    with _run_folder(args) as folder:
        args.serialization_dir = str(folder)
        if args.recover:
            _check_same_config(config, args.param_path, folder)
        print(f"Training in {folder}", *notices, sep="\n", file=sys.stderr)
        args.func(args)
    if (folder / "model.tar.gz").exists():
        print(f"The model is in {folder / 'model.tar.gz'}", *notices, sep="\n", file=sys.stderr)


def _check_same_config(config: dict[str, Any], path: str, folder: Path) -> None:
    """A config changes with its file, and also with a shipped model that it starts from."""
    from allennlp.common import Params

    from coref_components.archives.configs import read_config

    if not (own := folder / "config.json").is_file():
        return  # AllenNLP says so
    now, then = Params(config).as_flat_dict(), read_config(str(own)).as_flat_dict()
    same = {key for key in now.keys() & then.keys() if now[key] == then[key]}
    if changed := (now.keys() | then.keys()) - same:
        raise InputError(
            f"{path} differs in {len(changed)} key(s) from the config that {folder} "
            f"began with, such as {min(changed)}. To go on as it began: "
            f"allennlp train {own} -s {folder} --recover"
        )


@contextmanager
def _run_folder(args: argparse.Namespace) -> Iterator[Path]:
    """The folder to train in. One that was there before this process is never removed."""
    name, given = Path(args.param_path).stem, args.serialization_dir
    if args.recover:
        yield Path(given) if given else _last_run(name)
    elif given and Path(given).exists():
        yield Path(given)
    elif args.dry_run and not given:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            yield Path(scratch)
    else:
        folder = _make_folder(given, name)
        args.force = False  # it is empty, and deleting it would free its name for another run
        try:
            yield folder
        except BaseException:
            # A run that stopped at its config or data has made nothing worth its name.
            if not (folder / "vocabulary").exists():
                shutil.rmtree(folder, ignore_errors=True)
            raise


def _numbered(name: str) -> Iterator[Path]:
    yield Path("runs", name)
    yield from (Path("runs", f"{name}-{number}") for number in count(2))


def _make_folder(given: str | None, name: str) -> Path:
    """Making the folder is what claims it, so two runs that start at once get one each."""
    if given:
        Path(given).mkdir(parents=True)
        return Path(given)
    Path("runs").mkdir(exist_ok=True)
    folders = _numbered(name)
    while True:
        with suppress(FileExistsError):
            (folder := next(folders)).mkdir()
            return folder


def _last_run(name: str) -> Path:
    used = takewhile(Path.exists, _numbered(name))
    if runs := [folder for folder in used if (folder / "config.json").is_file()]:
        return runs[-1]
    raise InputError(f"there is no run to recover in {Path('runs', name)}; name its folder with -s")
