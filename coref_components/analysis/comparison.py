"""Compares two systems, each given as prediction files or model archives."""

import glob
import os
from collections.abc import Sequence
from typing import Any

import torch

from coref_components.analysis.significance import compare_counts, mean_and_deviation
from coref_components.common.errors import InputError, located
from coref_components.common.paths import find_archive, model_choices
from coref_components.document import Cluster, Document
from coref_components.formats import read_documents
from coref_components.metrics.corpus_scores import align, clusters_of, count_clusters
from coref_components.metrics.counts import STANDARD_METRICS, conll_f1, ratios
from coref_components.storage import pretrained


def compare(
    key: str,
    a: str,
    b: str,
    draws: int,
    seed: int,
    drop_singletons: bool,
    cuda_device: int | torch.device,
) -> dict[str, Any]:
    """`a` and `b` name one run, or several as a glob or a list with commas."""
    documents = list(read_documents(key))
    gold = clusters_of(documents, "key")
    result, counts = {}, []
    for side, name, runs in [("a", a, find_runs(a)), ("b", b, find_runs(b))]:
        responses = (_response(run, documents, cuda_device) for run in runs)
        counts.append(
            torch.stack(
                [count_clusters(gold, r, drop_singletons, STANDARD_METRICS) for r in responses]
            )
        )
        totals = counts[-1].sum(dim=1)  # [runs, metrics, 4]
        f1s = zip(STANDARD_METRICS, ratios(totals)[..., 2].T.tolist(), strict=True)
        result[side] = (
            {"name": name, "files": runs}
            | mean_and_deviation(conll_f1(totals).tolist())
            | {metric: mean_and_deviation(values) for metric, values in f1s}
        )
    return result | compare_counts(counts[0], counts[1], draws, seed)


def find_runs(name: str) -> list[str]:
    """The prediction files and models that a path, a glob or a list with commas names."""
    runs = []
    for part in [name] if os.path.exists(name) else name.split(","):
        exists = os.path.exists(find_archive(part))
        found = [part] if exists else sorted(glob.glob(os.path.expanduser(part)))
        if not found:
            raise InputError(f"{part} is neither a file of predictions nor {model_choices()}")
        runs += found
    return runs


def _response(
    run: str, key: Sequence[Document], cuda_device: int | torch.device
) -> list[tuple[Cluster, ...]]:
    if pretrained.is_archive(run):
        from coref_components.archives.opening import load_predictor

        return [p.clusters for p in load_predictor(run, cuda_device).predict_documents(key)]
    response = list(read_documents(run))
    with located(run):
        return clusters_of([response[index] for index in align(key, response)], "response")
