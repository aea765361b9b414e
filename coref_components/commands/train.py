"""What the launcher adds to `allennlp train`: a run folder, and notices."""

import argparse
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from coref_components.common.paths import SAMPLE

_DEMONSTRATION = (
    "This is a demonstration: the corpus is a small model-written, model-labelled sample, so its "
    "scores say nothing about real text. Set COREF_TRAIN and COREF_DEV to train on a real corpus."
)


@contextmanager
def defaults() -> Iterator[None]:
    """Wraps AllenNLP's `main`, which reads `sys.argv`."""
    parser = argparse.ArgumentParser("allennlp train", add_help=False)
    parser.add_argument("config", nargs="?")
    parser.add_argument("-s", "--serialization-dir")
    parser.add_argument("-r", "--recover", action="store_true")
    parser.add_argument("-o", "--overrides", default="")
    parser.add_argument("--include-package", action="append")
    parser.add_argument("--node-rank")
    args, rest = parser.parse_known_args(sys.argv[2:])
    if args.config is None or {"-h", "--help"} & set(rest):
        yield
        return

    if archive := os.environ.get("COREF_ARCHIVE"):
        from coref_components.archives.opening import read_archived_config

        os.environ["COREF_ARCHIVE_CONFIG"] = json.dumps(read_archived_config(archive))
    # Distributed workers are new processes, which import only what this flag names.
    if "coref_components" not in (args.include_package or ()):
        sys.argv += ["--include-package", "coref_components"]
    demonstration = _trains_on_sample(args.config, args.overrides)
    folder = args.serialization_dir
    if folder is None:
        folder = str(run_folder(Path(args.config).stem, args.recover))
        sys.argv += ["--serialization-dir", folder]
    print(f"Training in {folder}", file=sys.stderr)
    if demonstration:
        print(_DEMONSTRATION, file=sys.stderr)
    try:
        yield
    except Exception:
        # A run that stopped at its config or data has made nothing, and should not use up the name.
        if args.serialization_dir is None and not Path(folder, "vocabulary").exists():
            shutil.rmtree(folder, ignore_errors=True)
        raise
    if Path(folder, "model.tar.gz").exists():
        print(f"The model is in {Path(folder, 'model.tar.gz')}", file=sys.stderr)
        if demonstration:
            print(_DEMONSTRATION, file=sys.stderr)


def run_folder(name: str, recover: bool) -> Path:
    """The first unused of runs/NAME, runs/NAME-2, ...; to recover, the last used one."""
    used = Path("runs", name)
    for number in count(1):
        folder = Path("runs", name if number == 1 else f"{name}-{number}")
        if not folder.exists():
            break
        used = folder
    return used if recover else folder


def _trains_on_sample(config: str, overrides: str) -> bool:
    from coref_components.archives.configs import read_config

    params = read_config(config, overrides)
    return str(params.get("train_data_path", "")).endswith(f"sample/{SAMPLE.name}")
