"""A training step against the plain formulas in tests/reference/."""

from argparse import Namespace
from functools import partial

import torch

from benchmarks.heads import paper_config
from coref_components import read_documents
from coref_components.analysis import speed
from coref_components.archives.configs import read_config
from coref_components.reports.elements import Section, Table
from tests.reference.model import PlainModel

PIECES = 1536  # the paper's three segments


def _row(name: str, args: Namespace) -> list[str]:
    path, overrides = paper_config(name)
    predictor, _ = speed.open_model(path, cuda_device=-1, overrides=overrides)
    model, cpu = predictor.model, torch.device("cpu")
    document = speed.document_of(PIECES, list(read_documents(args.data)), predictor.reader)
    batch = model.collate([predictor.reader.text_to_instance(document)])
    speed.shift_scores(model, batch)
    plain = PlainModel(model, read_config(path, overrides).as_dict(quiet=True)["model"])
    losses = {
        "encoder": lambda: model.encoder(batch, model.max_span_width).vectors.sum(),
        "ours": lambda: model(**vars(batch))["loss"],
        "plain": lambda: plain(batch).loss,
    }
    seconds: dict[str, float] = {}

    def timed_step(key: str) -> None:
        step = speed.training_step(model, losses[key])
        seconds.update(speed.best_times({key: step}, 1, cpu))

    # A step takes minutes, so one run gives both its time and its memory.
    peaks = {key: speed.peak_megabytes(partial(timed_step, key), cpu) for key in losses}
    above = {key: peak - peaks["encoder"] for key, peak in peaks.items()}
    return [
        name,
        f"{seconds['plain'] / seconds['ours']:.2f}",
        *(f"{sizes['ours'] / sizes['plain']:.2f}" for sizes in (peaks, above)),
        " / ".join(f"{peak:.0f}" for peak in peaks.values()),
    ]


def against_plain_formulas(args: Namespace) -> Section:
    """Time and memory of a training step of c2f and CM, as ratios to the plain formulas'."""
    header = ["system", "times as fast", "share of its memory", "share above the encoder's"]
    rows = [_row(name, args) for name in ("c2f", "CM, hidden 1000")]
    table = Table([*header, "MB: encoder alone / ours / plain"], rows)
    return Section(f"A training step on {PIECES} pieces", table)
