"""What `allennlp print-results` gains: every metric, when no keys are given."""

import argparse
import json
from pathlib import Path

from coref_components.commands import shared
from coref_components.commands.guard import Files
from coref_components.common.errors import InputError
from coref_components.common.files import read_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Says in the help that the keys are optional."""
    shared.argument(parser, "keys").help = "the keys to print; the default is all that any run has"


def files(args: argparse.Namespace) -> Files:
    """The runs' metrics files."""
    return Files(reads=[args.path], is_read=lambda path: path.name == args.metrics_filename)


def run(args: argparse.Namespace) -> None:
    """Prints a row for each run with AllenNLP."""
    paths = sorted(Path(args.path).rglob(args.metrics_filename))
    if not paths:
        raise InputError(f"{args.path}: found no {args.metrics_filename}")
    every_key = dict.fromkeys(key for path in paths for key in _keys(path))
    args.keys = args.keys or list(every_key)
    args.func(args)


def _keys(path: Path) -> list[str]:
    try:
        metrics = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not JSON ({error.msg})") from None
    if not isinstance(metrics, dict):
        raise InputError(f"{path}: the metrics must be a JSON object")
    return list(metrics)
