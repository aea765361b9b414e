"""Write the training configs and the sample corpus to DIR/training_config."""

import argparse
from pathlib import Path

from coref_components.common.errors import InputError
from coref_components.common.paths import TEMPLATES

_SUFFIXES = {".jsonnet", ".libsonnet", ".jsonl", ".md"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path)


def run(args: argparse.Namespace) -> None:
    source, target = TEMPLATES, args.folder / "training_config"
    files = {
        target / path.relative_to(source): path.read_bytes()
        for path in sorted(source.rglob("*"))
        if path.suffix in _SUFFIXES
    }
    try:
        changed = [path for path in files if path.exists() and path.read_bytes() != files[path]]
        if changed:
            raise InputError(f"{changed[0]} exists and differs; nothing was written")
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot write it ({error.strerror})") from None
    print(f"Wrote {target}. In {args.folder}, run:")
    print("allennlp train training_config/cm.jsonnet --include-package coref_components")
