"""The forward pass against the encoder alone, at the papers' head sizes."""

import json
import os
from argparse import Namespace
from typing import Any

from coref_components import read_documents
from coref_components.analysis.speed import benchmark, open_model
from coref_components.common.paths import TEMPLATES
from coref_components.reports.elements import Section, Table

BERT, ROBERTA = "google-bert/bert-base-cased", "FacebookAI/roberta-base"
# name: config, encoder, overrides, target
SYSTEMS: dict[str, tuple[str, str, dict[str, Any], float]] = {
    "c2f": ("c2f", BERT, {}, 3.2),
    "AA": ("aa", BERT, {}, 5.0),
    "EE": ("ee", BERT, {}, 5.0),
    "SC": ("sc", BERT, {}, 5.0),
    "CM, hidden 1000": ("cm", BERT, {}, 3.7),
    "CM, hidden 3000": ("cm", BERT, {"model.merger.hidden_size": 3000}, 4.8),
    "s2e": ("s2e", ROBERTA, {}, 1.45),
    "LingMess": ("lingmess", ROBERTA, {}, 1.7),
}
COLUMNS = ["forward / encoder", "peak MB", "encoder's peak MB", "kept spans", "links"]


def paper_config(name: str) -> tuple[str, str]:
    """The path and the overrides of a system."""
    config, encoder, overrides, _ = SYSTEMS[name]
    os.environ["COREF_ENCODER"] = encoder
    return str(TEMPLATES / "paper" / f"{config}.jsonnet"), json.dumps(overrides)


def measure(source: str, overrides: str, data: str, pieces: int, repeats: int) -> dict[str, Any]:
    predictor, trained = open_model(source, -1, overrides)
    return benchmark(predictor, trained, list(read_documents(data)), pieces, 0, repeats)


def cells(result: dict[str, Any]) -> list[str]:
    rest = ("peak_mb", "encoder_peak_mb", "kept_spans", "links")
    return [f"{result['forward_over_encoder']:.2f}", *(f"{result[key]:.0f}" for key in rest)]


def at_2048_pieces(args: Namespace) -> Section:
    rows = [
        [name, str(target), *cells(measure(*paper_config(name), args.data, 2048, args.repeats))]
        for name, (*_, target) in SYSTEMS.items()
    ]
    return Section("Untrained heads, 2,048 pieces", Table(["system", "target", *COLUMNS], rows))


def trained_models(args: Namespace) -> Section:
    archives = {"cm.jsonnet": args.cm, "lingmess.jsonnet": args.lingmess}
    rows = [
        [name, *cells(measure(archive, "", args.data, 2048, args.repeats))]
        for name, archive in archives.items()
    ]
    return Section("Trained models, 2,048 pieces", Table(["config", *COLUMNS], rows))


def growth(args: Namespace) -> Section:
    rows = []
    for name in ("CM, hidden 1000", "LingMess"):
        sizes = ((512, args.repeats), (8192, 1))
        results = [measure(*paper_config(name), args.data, *size) for size in sizes]
        rows.append([name, *(cell for result in results for cell in cells(result)[:2])])
    header = [f"{column}, {pieces}" for pieces in (512, 8192) for column in COLUMNS[:2]]
    return Section("Shorter and longer documents", Table(["system", *header], rows))
