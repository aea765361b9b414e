"""The steps that make one archive from others: `average` and `finish`."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from allennlp import _compat

from coref_components.archives.opening import load_predictor, read_archived_config
from coref_components.archives.packing import pack
from coref_components.common.errors import InputError
from coref_components.common.paths import existing_archive
from coref_components.metrics.corpus_scores import clusters_of
from coref_components.recipes import tuning
from coref_components.recipes.records import RECORD_FILE, Record
from coref_components.storage.compact import compact, halve
from coref_components.storage.weights import read_archive_weights

logger = logging.getLogger(__name__)


def average(models: Sequence[str], target: Path, record: Record) -> None:
    """Writes the mean of the `models`' weights in 16 bits, with the last one's config."""
    *others, last = states = [read_archive_weights(existing_archive(name)) for name in models]
    for name, state in zip(models, others, strict=False):
        for key in state | last:
            if key not in state or key not in last or state[key].shape != last[key].shape:
                raise InputError(
                    f"{name} and {models[-1]} differ in the weight {key}; only models of one "
                    "system, with the same genres, can be averaged"
                )
    mean = {
        key: torch.stack([state[key] for state in states]).mean(dim=0)
        for key, weight in last.items()
        if weight.is_floating_point()
    }
    with _unpacked(models[-1]) as (source, config):
        pack(target, source, halve(last | mean), {"config.json": config, RECORD_FILE: record})


def finish(options: dict[str, Any], target: Path, record: Record, device: torch.device) -> None:
    """Writes the compact archive, with the threshold and calibration that suit its weights."""
    stored = compact(read_archive_weights(existing_archive(options["model"])))
    with _unpacked(options["model"]) as (source, config):
        dev = [(options["dev_path"], None)] if options.get("dev_path") else []
        dev += [(own["path"], own["language"]) for own in options.get("dev_sets") or ()]
        if dev:
            with tempfile.TemporaryDirectory() as scratch:
                pack(rounded := Path(scratch, target.name), source, stored, {"config.json": config})
                chosen, scores = _tuned(rounded, dev, options, config["model"], device)
            config["model"] |= chosen
            record = record | chosen | {"dev_conll_f1": scores}
        pack(target, source, stored, {"config.json": config, RECORD_FILE: record})


def _tuned(
    archive: Path,
    dev: Sequence[tuple[str, str | None]],
    options: dict[str, Any],
    model: dict[str, Any],
    device: torch.device,
) -> tuple[dict[str, Any], dict[float, float]]:
    """The `model`'s keys, and mean CoNLL F1 by threshold. Of equals, the one nearest 0 wins.

    `dev` has each set's path and language.
    """
    predictor = load_predictor(str(archive), device, {"model.calibration": None})
    thresholds, by_set = options.get("thresholds") or tuning.THRESHOLDS, []
    for path, language in dev:
        documents = tuning.opening(predictor.reader.documents(path), options.get("dev_words"))
        if not clusters_of(documents, f"data {path}"):
            raise InputError(f"{path}: there are no documents")
        by_set.append(tuning.by_threshold(predictor, documents, thresholds, language))
    drop_singletons = bool(model.get("drop_singletons"))
    scores = {
        threshold: fmean(tuning.conll_f1(own[threshold], drop_singletons) for own in by_set)
        for threshold in thresholds
    }
    best = max(scores, key=lambda threshold: (scores[threshold], -abs(threshold)))
    predictions = [prediction for own in by_set for prediction in own[best]]
    calibration = tuning.fit_calibration(*tuning.judged_links(predictions))
    names = ", ".join(path for path, _ in dev)
    if calibration is None:
        logger.warning("%s gives too few right and wrong links to calibrate by", names)
    message = "link_threshold %g gives a CoNLL F1 of %.2f on %s; the calibration is %s"
    logger.info(message, best, 100 * scores[best], names, calibration)
    return {"link_threshold": best, "calibration": calibration}, scores


@contextmanager
def _unpacked(name: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    """A model's folder and its config."""
    path = Path(existing_archive(name))
    with tempfile.TemporaryDirectory() as scratch:
        if path.is_file():
            _compat.unpack(path, scratch)
            path = Path(scratch)
        config = read_archived_config(str(path))
        if config["validation_dataset_reader"] == config["dataset_reader"]:
            del config["validation_dataset_reader"]  # it was only filled in
        yield path, config
