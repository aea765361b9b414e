"""A training step against the plain formulas in tests/reference/."""

from argparse import Namespace

import torch

from benchmarks.heads import paper_config
from coref_components import benchmarking, read_documents
from coref_components.configs import read_config
from coref_components.reports.layout import Section, Table
from tests.reference.model import PlainModel

PIECES = 1536  # the paper's three segments


def _row(name: str, args: Namespace) -> list[str]:
    path, overrides = paper_config(name)
    predictor, _ = benchmarking.open_model(path, -1, overrides)
    model, cpu = predictor.model, torch.device("cpu")
    document = benchmarking.document_of(PIECES, list(read_documents(args.data)), predictor.reader)
    batch = model.collate([predictor.reader.text_to_instance(document)])
    benchmarking.shift_scores(model, batch)
    plain = PlainModel(model, read_config(path, overrides).as_dict(quiet=True)["model"])
    steps = {
        "ours": benchmarking.training_step(model, lambda: model(**vars(batch))["loss"]),
        "plain": benchmarking.training_step(model, lambda: plain(batch).loss),
    }
    peaks = {key: benchmarking.peak_megabytes(step, cpu) for key, step in steps.items()}
    seconds = benchmarking.best_times(steps, 1, cpu)
    return [
        name,
        f"{seconds['plain'] / seconds['ours']:.2f}",
        f"{peaks['ours'] / peaks['plain']:.2f}",
        *(f"{peak:.0f}" for peak in peaks.values()),
    ]


def against_plain_formulas(args: Namespace) -> Section:
    header = ["system", "times as fast", "share of its memory", "our MB", "plain MB"]
    rows = [_row(name, args) for name in ("c2f", "CM, hidden 1000")]
    return Section(f"A training step on {PIECES} pieces", Table(header, rows))
