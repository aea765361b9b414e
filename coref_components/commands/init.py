"""Write the training configs and the sample corpus to DIR/training_config."""

import argparse
from pathlib import Path

from coref_components.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
_SUFFIXES = {".jsonnet", ".libsonnet", ".jsonl", ".md"}


def templates() -> Path:
    """A wheel has the configs inside the package, and a checkout beside it."""
    packaged = _PACKAGE / "training_config"
    return packaged if packaged.is_dir() else _PACKAGE.parent / "training_config"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path)


def run(args: argparse.Namespace) -> None:
    source, target = templates(), args.folder / "training_config"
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
