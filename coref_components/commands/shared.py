"""Options and output that several commands have in common."""

import argparse
import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coref_components.common.errors import InputError
from coref_components.common.files import destination, write_lines
from coref_components.common.paths import existing_archive, model_choices
from coref_components.reports import plain
from coref_components.reports.elements import Report

if TYPE_CHECKING:
    import torch

# The help for a model, in the commands that open it through `load`.
ANY_MODEL = f"{model_choices()}, or a hub name or a fastcoref folder"


def flush_denormals() -> None:
    """Denormal numbers slow a CPU many times over. Threads inherit this, so call it first."""
    import torch

    torch.set_flush_denormal(True)


def positive_integer(text: str) -> int:
    """An argparse `type` for counts."""
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def output_path(text: str) -> Path:
    """An argparse `type` for an output that a command looks for, or makes, by itself."""
    return destination(Path(text))


def output_name(text: str) -> str:
    """`output_path` for AllenNLP's arguments, which are strings, and not given when empty."""
    return text and str(output_path(text))


def argument(parser: argparse.ArgumentParser, name: str) -> argparse.Action:
    """The argument that AllenNLP stores as `name`, for a command that changes how it is parsed."""
    return next(action for action in parser._actions if action.dest == name)


def add_device(parser: argparse.ArgumentParser, default: str = "the CPU") -> None:
    """Adds `--device` and `--cuda-device`. `default` says, for the help, what runs without them."""
    parser.add_argument("--device", help=f"cpu, cuda, cuda:N or mps; the default is {default}")
    if parser.get_default("cuda_device") is None:
        parser.add_argument(
            "--cuda-device", metavar="N", type=int, help="--device cuda:N; -1 is the CPU"
        )
    else:  # AllenNLP's command has it
        parser.set_defaults(cuda_device=None)


def device_name(args: argparse.Namespace) -> str | None:
    """The device that either option names, or None."""
    if args.cuda_device is None:
        return args.device
    if args.device:
        raise InputError("give --device or --cuda-device, not both")
    return "cpu" if args.cuda_device < 0 else f"cuda:{args.cuda_device}"


def device(args: argparse.Namespace) -> "torch.device":
    """The device that either option names, or the CPU."""
    from coref_components.common.devices import choose_device

    return choose_device(device_name(args) or "cpu")


def predicting(args: argparse.Namespace) -> AbstractContextManager:
    """Settles the device and the archive of an AllenNLP command, and gives its context."""
    from coref_components.archives import opening
    from coref_components.common.devices import for_allennlp

    chosen = device(args)
    args.cuda_device = for_allennlp(chosen)
    args.archive_file = existing_archive(args.archive_file)
    return opening.predicting(args.archive_file, chosen)


def add_overrides(parser: argparse.ArgumentParser) -> None:
    """Adds `--overrides`, as AllenNLP's commands have it."""
    parser.add_argument("-o", "--overrides", default="", help="JSON that changes the config")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `load` and `predict`."""
    parser.add_argument("--threshold", type=float, help="0 to 1; higher gives fewer, surer links")
    add_device(parser, default="a CUDA GPU if there is one")
    parser.add_argument("--language", default="en", help="that of the texts, by spaCy's code")
    add_overrides(parser)


def add_drop_singletons(parser: argparse.ArgumentParser) -> None:
    """Adds `--drop-singletons`, for a command that scores."""
    parser.add_argument(
        "--drop-singletons", action="store_true", help="leave out singletons on both sides"
    )


def add_metric(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `coref-score`, for a command that by default scores as its model does."""
    group = parser.add_argument_group(
        "metric", "by default, what the model validates with; for files, as in coref-score"
    )
    group.add_argument(
        "--match", choices=["exact", "head", "partial"], help="when two mentions count as the same"
    )
    singletons, zeros = group.add_mutually_exclusive_group(), group.add_mutually_exclusive_group()
    for flag, value, text in [("--drop", True, "leave out"), ("--keep", False, "count")]:
        singletons.add_argument(
            f"{flag}-singletons",
            dest="drop_singletons",
            action="store_const",
            const=value,
            help=f"{text} singletons on both sides",
        )
    zeros.add_argument(
        "--zero-match",
        dest="zeros",
        choices=["dependent", "linear"],
        help="count zero mentions, matched by what they depend on or by their place",
    )
    zeros.add_argument(
        "--drop-zeros", dest="zeros", action="store_const", const="drop", help="leave them out"
    )


def metric(args: argparse.Namespace) -> dict[str, Any]:
    """The fields of a `MetricSetting` that the options of `add_metric` have chosen."""
    fields = ("match", "drop_singletons", "zeros")
    return {name: getattr(args, name) for name in fields if getattr(args, name) is not None}


def add_output(parser: argparse.ArgumentParser) -> None:
    """Adds the options that `show` follows."""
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
    """Prints `result` as JSON, or the report that `lay_out` makes of it, and writes the page."""
    report = lay_out(title, result)
    if args.html:  # first, so that a closed pipe does not cost the page
        from coref_components.reports import page

        write_lines(args.html, [page.render(report)])
    as_json = args.format == "json"
    print(json.dumps(result, indent=2) if as_json else plain.render(report, args.format))
