"""The `allennlp` script: our subcommands and defaults, then AllenNLP's own `main`."""

import argparse
import io
import logging
import os
import sys
from importlib import import_module
from keyword import iskeyword
from typing import Any

from coref_components.commands import train
from coref_components.commands.shared import flush_denormals
from coref_components.common.errors import InputError
from coref_components.common.startup import without_collection

_PREFIX = "coref-"
_COMMANDS = (
    *("resolve", "batch", "init", "data", "check", "convert", "score", "import", "benchmark"),
    *("analyze", "compare", "probe", "study"),
)


def main() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "0" if sys.stderr.isatty() else "1")
    for chatty in ("httpx", "httpx2", "allennlp.common.params"):
        logging.getLogger(chatty).setLevel(logging.WARNING)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a document's characters
        sys.stdout.reconfigure(errors="backslashreplace")
    name = sys.argv[1] if len(sys.argv) > 1 else ""
    try:
        if name.startswith(_PREFIX) and name.removeprefix(_PREFIX) in _COMMANDS:
            _run_ours(name, sys.argv[2:])
        else:
            _run_allennlp(name)
    except Exception as error:
        checks = sys.modules.get("allennlp.common.checks")
        user_faults = (InputError, FileNotFoundError, checks.ConfigurationError if checks else ())
        if not isinstance(error, user_faults) or os.environ.get("ALLENNLP_DEBUG"):
            raise
        raise SystemExit(f"error: {error}") from None


def _module(name: str) -> Any:
    module = name.removeprefix(_PREFIX)
    return import_module(f"coref_components.commands.{module}{'_' * iskeyword(module)}")


def _run_ours(name: str, arguments: list[str]) -> None:
    command = _module(name)
    parser = argparse.ArgumentParser(f"allennlp {name}", description=command.__doc__)
    command.add_arguments(parser)
    parser.add_argument(
        "--include-package", action="append", default=[], help="a plugin package to import"
    )
    args = parser.parse_args(arguments)
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("coref_components").setLevel(logging.INFO)
    for package in set(args.include_package) - {"coref_components"}:
        from allennlp.common.util import import_module_and_submodules

        import_module_and_submodules(package)
    command.run(args)


def _run_allennlp(name: str) -> None:
    flush_denormals()
    with without_collection():
        from allennlp.__main__ import run

        import_module("coref_components.registry")
    for command in _COMMANDS:
        _register(_PREFIX + command)
    if name == "train":
        with train.defaults():
            run()
    else:
        run()


def _register(name: str) -> None:
    """Makes one of our commands an AllenNLP `Subcommand`, so that `allennlp --help` lists it."""
    from allennlp.commands import Subcommand

    class Command(Subcommand):
        def add_subparser(self, parser: Any) -> argparse.ArgumentParser:
            command = _module(name)
            subparser = parser.add_parser(name, help=command.__doc__.splitlines()[0])
            command.add_arguments(subparser)
            subparser.set_defaults(func=command.run)
            return subparser

    if name not in Subcommand.list_available():
        Subcommand.register(name)(Command)
