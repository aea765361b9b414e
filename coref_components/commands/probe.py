"""Score a model on GAP, WinoGender, WinoBias or BUG."""

import argparse
from pathlib import Path

from coref_components.commands import shared
from coref_components.commands.guard import Files
from coref_components.common.paths import model_choices
from coref_components.formats.probes import PROBES, read_probe
from coref_components.reports.scores import probe_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the model, the probe set and its files."""
    parser.add_argument("archive", metavar="ARCHIVE", help=model_choices())
    parser.add_argument("probe", choices=PROBES)
    parser.add_argument("path", metavar="PATH", type=Path, help="the authors' file or folder")
    shared.add_overrides(parser)
    shared.add_device(parser)
    shared.add_output(parser)


def files(args: argparse.Namespace) -> Files:
    """The probe's files, the model and the page."""
    return Files(
        reads=[args.path, args.path.parent / "occupations-stats.tsv"],
        models=[args.archive],
        writes=[args.html],
        is_read=lambda path: path.suffix in (".tsv", ".csv", ".dev", ".test"),
    )


def run(args: argparse.Namespace) -> None:
    """Predicts each of the probe's passages, and prints the scores by group."""
    shared.flush_denormals()
    probe = read_probe(args.probe, args.path)
    from coref_components.analysis.probes import score_probe
    from coref_components.archives.opening import load_predictor

    predictor = load_predictor(args.archive, shared.device(args), args.overrides)
    predictions = predictor.predict_documents([question.document for question in probe.questions])
    result = score_probe(probe, [prediction.clusters for prediction in predictions])
    shared.show(args, f"{args.archive} on {args.path}", result, probe_report)
