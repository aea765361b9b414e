"""Trains several systems over several seeds, and summarises their analyses."""

import copy
import hashlib
import json
import logging
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import torch
from allennlp.commands.train import train_model
from allennlp.common import Params

from coref_components.analysis.model_analysis import analyze
from coref_components.analysis.significance import compare_counts, mean_and_deviation
from coref_components.archives.configs import read_config
from coref_components.archives.opening import load_predictor
from coref_components.common.devices import device_number
from coref_components.common.errors import InputError, located
from coref_components.common.files import write_lines
from coref_components.common.training_logs import own_logging
from coref_components.formats import read_documents
from coref_components.metrics.corpus_scores import clusters_of
from coref_components.modules.routers.lingmess import LingMessRouter

logger = logging.getLogger(__name__)

_SEED_KEYS = ("random_seed", "numpy_seed", "pytorch_seed")
# Written after the archive, which a kill can leave half-written.
_TRAINED = "trained"


@dataclass(frozen=True)
class Study:
    title: str
    systems: dict[str, dict[str, Any]]  # a training config by name, in the order of the tables
    seeds: list[int]
    baseline: str
    test_data: str
    own_seeds: dict[str, list[int]]  # of the systems that do not take the study's

    @classmethod
    def from_file(cls, path: str, overrides: str = "") -> "Study":
        spec = read_config(path, overrides).as_dict(quiet=True)
        with located(path):
            if unknown := set(spec) - {"title", "systems", "seeds", "baseline", "test_data"}:
                raise InputError(f"a study has no key {min(unknown)!r}")
            systems = _systems(spec.get("systems"))
            seeds = _seeds(spec.get("seeds", [1]))
            own_seeds = {
                str(s["name"]): _seeds(s["seeds"]) for s in spec["systems"] if "seeds" in s
            }
            baseline = spec.get("baseline") or next(iter(systems))
            if baseline not in systems:
                raise InputError(f"the baseline {baseline!r} is not among the systems")
            test_data = spec.get("test_data") or systems[baseline].get("validation_data_path")
            if not test_data:
                raise InputError("there is no data to score on; set COREF_TEST or COREF_DEV")
        title = spec.get("title", Path(path).stem)
        return cls(title, systems, seeds, baseline, test_data, own_seeds)

    def seeds_of(self, name: str) -> list[int]:
        return self.own_seeds.get(name, self.seeds)

    def runs(self) -> list[tuple[str, int]]:
        """Seed by seed, so that an interrupted study has every system equally often."""
        each = ([(name, seed) for seed in self.seeds_of(name)] for name in self.systems)
        return [run for turn in zip_longest(*each) for run in turn if run]


def _seeds(seeds: Any) -> list[int]:
    if not (isinstance(seeds, list) and seeds and all(type(seed) is int for seed in seeds)):
        raise InputError("seeds must be a list of whole numbers")
    return list(dict.fromkeys(seeds))


def _systems(entries: Any) -> dict[str, dict[str, Any]]:
    systems = {}
    for entry in entries if isinstance(entries, list) else ():
        if not (isinstance(entry, dict) and isinstance(entry.get("config"), dict)):
            raise InputError("each system is {name: ..., config: import '...jsonnet'}")
        name = str(entry.get("name", ""))
        if not re.fullmatch(r"\w[\w.+-]*", name) or name in systems:
            raise InputError(f"the system name {name!r} must be unique and fit to name a folder")
        systems[name] = entry["config"]
    if not systems:
        raise InputError("systems must be a list with at least one entry")
    return systems


def run_folder(folder: Path, name: str, seed: int) -> Path:
    """Where the study in `folder` keeps one run of the system `name`."""
    return folder / name / f"seed-{seed}"


def run_study(
    study: Study, folder: Path, device: torch.device | None, packages: Sequence[str]
) -> dict[str, Any]:
    documents = list(read_documents(study.test_data))
    clusters_of(documents, "test data")
    fingerprint = hashlib.sha256(ascii(documents).encode()).hexdigest()
    analyses: dict[str, list[dict[str, Any]]] = {name: [] for name in study.systems}
    for name, seed in study.runs():
        run = run_folder(folder, name, seed)
        config = study.systems[name] | dict.fromkeys(_SEED_KEYS, seed)
        if device is not None and not config.get("distributed"):
            config = _on_device(config, device_number(device, "training"))
        _train(config, run, packages)
        cache = run / "analysis.json"
        saved = json.loads(cache.read_text()) if cache.exists() else {}
        if saved.get("data") != fingerprint:
            predictor = load_predictor(str(run / "model.tar.gz"), device or -1)
            result, counts = analyze(predictor, documents, LingMessRouter())
            saved = result | {"counts": counts.tolist(), "data": fingerprint}
            write_lines(cache, [json.dumps(saved)])
        analyses[name].append(saved)
    return {
        "title": study.title,
        "seeds": study.seeds,
        "baseline": study.baseline,
        "test_data": study.test_data,
        "systems": {
            name: _summary(runs, None if name == study.baseline else analyses[study.baseline])
            | {"seeds": study.seeds_of(name)}
            for name, runs in analyses.items()
        },
    }


def _train(config: dict[str, Any], run: Path, packages: Sequence[str]) -> None:
    stored = run / "config.json"
    started = any(run.glob("training_state_*.th"))
    finished = (run / _TRAINED).exists()
    if run.exists() and any(run.iterdir()) and not stored.exists():
        raise InputError(f"{run} holds something other than a run; use another folder")
    has_weights = any(run.glob("*.th")) or (run / "model.tar.gz").exists()
    if (has_weights or finished) and _anywhere(json.loads(stored.read_text())) != _anywhere(config):
        raise InputError(f"{run} was trained with another config; remove it, or use another folder")
    if finished:
        logger.info("%s is finished", run)
        return
    logger.info("%s: %s", run, "going on from the last checkpoint" if started else "training")
    if started:  # AllenNLP compares the two configs, and would refuse another device
        write_lines(stored, [json.dumps(config, indent=4)])
    params = Params(copy.deepcopy(config))
    packages = ["coref_components", *packages]  # for distributed workers
    with own_logging():
        train_model(params, str(run), started, force=not started, include_package=packages)
    (run / _TRAINED).touch()


def _anywhere(config: dict[str, Any]) -> dict[str, Any]:
    """The config without its device, which may change between two sittings of a study."""
    return _on_device(config, None)


def _on_device(config: dict[str, Any], cuda_device: int | None) -> dict[str, Any]:
    return config | {"trainer": config.get("trainer", {}) | {"cuda_device": cuda_device}}


def _mean(values: Sequence[Any]) -> Any:
    if isinstance(values[0], dict):
        return {key: _mean([value[key] for value in values]) for key in values[0]}
    return None if values[0] is None else statistics.fmean(values)


def _summary(runs: list[dict[str, Any]], baseline: list[dict[str, Any]] | None) -> dict[str, Any]:
    def counts(side: list[dict[str, Any]]) -> torch.Tensor:
        return torch.tensor([run["counts"] for run in side], dtype=torch.float64)

    averaged = ("overall", "link_changes", "pronouns", "categories", "pruning")
    return {key: _mean([run[key] for run in runs]) for key in averaged} | {
        "conll_f1": mean_and_deviation([run["overall"]["conll_f1"] for run in runs]),
        "hoi_drop": runs[0]["hoi"] and mean_and_deviation([r["hoi"]["difference"] for r in runs]),
        "against_baseline": baseline and compare_counts(counts(runs), counts(baseline)),
    }
