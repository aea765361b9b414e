"""Time a model's forward pass, its encoder alone and a training step, and measure memory."""

import argparse
from pathlib import Path
from typing import Any

from coref_components.commands import shared
from coref_components.commands.guard import Files
from coref_components.common.errors import InputError
from coref_components.common.files import read_text
from coref_components.common.paths import SAMPLE, find_archive, model_choices
from coref_components.formats import read_documents
from coref_components.reports.elements import Report, Section, Table
from coref_components.text.tokenize import tokenize


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the model, the text and the sizes to time."""
    count = shared.positive_integer
    parser.add_argument("source", metavar="CONFIG_OR_ARCHIVE")
    parser.add_argument("--pieces", metavar="N", type=count, default=512, help="document length")
    parser.add_argument(
        "--training-pieces",
        metavar="N",
        type=int,
        default=1536,
        help="the most that the training step takes; the default is the paper's, and 0 skips it",
    )
    parser.add_argument(
        "--data", help="a corpus, or a .txt file; the default is the sample corpus, repeated"
    )
    parser.add_argument("--repeats", type=count, default=3, help="the best time counts")
    parser.add_argument("--threads", type=count, default=1)
    shared.add_overrides(parser)
    shared.add_device(parser)
    shared.add_output(parser)


def files(args: argparse.Namespace) -> Files:
    """The text, the config or model, and the page."""
    return Files(reads=[args.data], models=[args.source], writes=[args.html])


def run(args: argparse.Namespace) -> None:
    """Builds or loads the model, times it, and prints the figures."""
    if not Path(find_archive(args.source)).expanduser().exists():
        raise InputError(f"{args.source} is neither a training config nor {model_choices()}")
    shared.flush_denormals()
    import torch

    from coref_components.analysis.speed import benchmark, open_model
    from coref_components.common.devices import device_number

    torch.set_num_threads(args.threads)
    cuda_device = device_number(shared.device(args), "coref-benchmark")
    if args.data and args.data.lower().endswith(".txt"):
        sources = [tokenize(args.data, read_text(Path(args.data)))]
    else:
        sources = list(read_documents(args.data or SAMPLE))
    predictor, trained = open_model(args.source, cuda_device, args.overrides)
    result = benchmark(
        predictor, trained, sources, args.pieces, max(args.training_pieces, 0), args.repeats
    )
    shared.show(args, args.source, result, _report)


def _report(title: str, result: dict[str, Any]) -> Report:
    rows = [[key, f"{v:.3f}" if isinstance(v, float) else str(v)] for key, v in result.items()]
    return Report(title, [Section("Benchmark", Table(["measure", "value"], rows))])
