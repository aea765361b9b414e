"""Options and output that several commands have in common."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from coref_components.common.files import write_lines
from coref_components.reports import plain
from coref_components.reports.elements import Report


def flush_denormals() -> None:
    """Denormal numbers slow a CPU many times over. Threads inherit this, so call it first."""
    import torch

    torch.set_flush_denormal(True)


def positive_integer(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cuda-device", type=int, default=-1, help="a GPU; the default is the CPU")


def add_overrides(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--overrides", default="", help="JSON that changes the config")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """The options of `load` and `predict`."""
    parser.add_argument("--threshold", type=float, help="0 to 1; higher gives fewer, surer links")
    parser.add_argument(
        "--device", help="cpu, cuda or cuda:N; the default is a GPU if there is one"
    )
    parser.add_argument("--language", default="en", help="spaCy's code, for splitting raw text")
    add_overrides(parser)


def add_drop_singletons(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--drop-singletons", action="store_true", help="leave out singletons on both sides"
    )


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=["text", "json", "markdown", "latex"], default="text")
    parser.add_argument(
        "--json", dest="format", action="store_const", const="json", help="--format json"
    )
    parser.add_argument("--html", metavar="FILE", type=Path, help="also write a page with plots")


def show(
    args: argparse.Namespace,
    title: str,
    result: dict[str, Any],
    lay_out: Callable[[str, dict[str, Any]], Report],
) -> None:
    report = lay_out(title, result)
    as_json = args.format == "json"
    print(json.dumps(result, indent=2) if as_json else plain.render(report, args.format))
    if args.html:
        from coref_components.reports import page

        write_lines(args.html, [page.render(report)])
