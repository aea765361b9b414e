"""The forward pass against the encoder alone, at the papers' head sizes."""

import json
import os
from argparse import Namespace
from typing import Any, NamedTuple

import torch

from coref_components import read_documents
from coref_components.analysis.speed import benchmark, open_model
from coref_components.common.paths import TEMPLATES
from coref_components.reports.elements import Section, Table

BERT, ROBERTA = "google-bert/bert-base-cased", "FacebookAI/roberta-base"


class System(NamedTuple):
    """A config of training_config/paper/, by name, with a base-sized encoder and any changes."""

    config: str
    encoder: str
    overrides: dict[str, int]


SYSTEMS = {
    "c2f": System("c2f", BERT, {}),
    "AA": System("aa", BERT, {}),
    "EE": System("ee", BERT, {}),
    "SC": System("sc", BERT, {}),
    "CM, hidden 1000": System("cm", BERT, {}),
    "CM, hidden 3000": System("cm", BERT, {"model.merger.hidden_size": 3000}),
    "s2e": System("s2e", ROBERTA, {}),
    "LingMess": System("lingmess", ROBERTA, {}),
}
COLUMNS = ["forward / encoder", "peak MB", "encoder's peak MB", "kept spans", "links"]


def paper_config(name: str) -> tuple[str, str]:
    """The config path and the JSON overrides of one of `SYSTEMS`. It also sets COREF_ENCODER."""
    config, encoder, overrides = SYSTEMS[name]
    os.environ["COREF_ENCODER"] = encoder
    return str(TEMPLATES / "paper" / f"{config}.jsonnet"), json.dumps(overrides)


def measure(
    source: str,
    overrides: str,
    data: str,
    pieces: int,
    repeats: int,
    *,
    cuda_device: int = -1,
    training_pieces: int = 0,
) -> dict[str, Any]:
    """Benchmarks a config or an archive on `pieces` pieces of `data`."""
    predictor, trained = open_model(source, cuda_device, overrides)
    documents = list(read_documents(data))
    return benchmark(predictor, trained, documents, pieces, training_pieces, repeats)


def cells(result: dict[str, Any]) -> list[str]:
    """Formats what `measure` returns, in the order of `COLUMNS`."""
    rest = ("peak_mb", "encoder_peak_mb", "kept_spans", "links")
    return [f"{result['forward_over_encoder']:.2f}", *(f"{result[key]:.0f}" for key in rest)]


def at_2048_pieces(args: Namespace) -> Section:
    """Time and memory of every system, with an untrained head of the paper's size."""
    rows = [
        [name, *cells(measure(*paper_config(name), args.data, 2048, args.repeats))]
        for name in SYSTEMS
    ]
    return Section("Untrained heads, 2,048 pieces", Table(["system", *COLUMNS], rows))


def on_a_gpu(args: Namespace) -> Section:
    """The same systems on the CUDA GPU `--gpu`, with a training step on 1,536 pieces."""
    gpu, rows = int(args.gpu), []
    for name in SYSTEMS:
        path, overrides = paper_config(name)
        result = measure(
            path, overrides, args.data, 2048, args.repeats, cuda_device=gpu, training_pieces=1536
        )
        milliseconds = [1000 * result[f"{job}_seconds"] for job in ("forward", "training_step")]
        figures = [*milliseconds, result["peak_mb"], result["training_peak_mb"]]
        rows.append([name, cells(result)[0], *(f"{figure:.0f}" for figure in figures)])
    header = ["system", COLUMNS[0], "forward ms", "step ms", "forward MB", "step MB"]
    title = f"Untrained heads, 2,048 pieces ({torch.cuda.get_device_name(gpu)})"
    return Section(title, Table(header, rows))


def trained_models(args: Namespace) -> Section:
    """Time and memory of the archives `--cm` and `--lingmess`."""
    archives = {"cm.jsonnet": args.cm, "lingmess.jsonnet": args.lingmess}
    rows = [
        [name, *cells(measure(archive, "", args.data, 2048, args.repeats))]
        for name, archive in archives.items()
    ]
    return Section("Trained models, 2,048 pieces", Table(["config", *COLUMNS], rows))


def growth(args: Namespace) -> Section:
    """Time and memory of CM and LingMess on 512 and on 8,192 pieces."""
    repeats_by_size = {512: args.repeats, 8192: 1}
    rows = []
    for name in ("CM, hidden 1000", "LingMess"):
        row = [name]
        for pieces, repeats in repeats_by_size.items():
            ratio, peak, *_ = cells(measure(*paper_config(name), args.data, pieces, repeats))
            row += [ratio, peak]
        rows.append(row)
    header = [f"{column}, {pieces}" for pieces in repeats_by_size for column in COLUMNS[:2]]
    return Section("Shorter and longer documents", Table(["system", *header], rows))
