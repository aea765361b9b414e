"""The measurements behind the model card, and the file that keeps them.

Scores are in percent, rounded as the card shows them.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import card_languages
from benchmarks.accuracy import missed_by_distance, probability_bins, raw_text_f1
from coref_components import Document, Resolver, read_documents
from coref_components.analysis.probes import score_probe
from coref_components.archives.opening import read_archived_config
from coref_components.common.errors import InputError
from coref_components.common.files import read_text, write_lines
from coref_components.common.paths import existing_archive
from coref_components.formats.probes import PROBES, ProbeSet, read_probe
from coref_components.metrics.corpus_scores import clusters_of, count_clusters
from coref_components.metrics.counts import ALL_METRICS, summarize
from coref_components.prediction import Prediction
from coref_components.recipes.tuning import judged_links
from coref_components.storage.pretrained import archive_member

Figures = dict[str, Any]
# By model: its `weights` and `link_threshold`, and its figures by the names of `MEASURES`.
Kept = dict[str, Figures]

MULTILINGUAL = "multilingual"  # the key that marks a model of several languages
METRICS = {"muc": "MUC", "b_cubed": "B-cubed", "ceaf_e": "CEAF-e", "lea": "LEA"}


def read_kept(path: Path) -> Kept:
    """What has been measured so far."""
    try:
        kept = json.loads(read_text(path)) if path.exists() else {}
    except ValueError as error:
        raise InputError(f"{path}: it is not JSON ({error})") from None
    if not isinstance(kept, dict) or not all(isinstance(own, dict) for own in kept.values()):
        raise InputError(f"{path}: it must hold an object for each model")
    return kept


def keep(path: Path, name: str, figures: Figures) -> None:
    """Replaces one model's entry. Another process may have measured another model meanwhile."""
    write_lines(
        path, [json.dumps(dict(sorted((read_kept(path) | {name: figures}).items())), indent=1)]
    )


def identity(archive: str) -> Figures:
    """What tells one model from another. Packing the same model anew does not change it."""
    config = read_archived_config(archive)
    with archive_member(existing_archive(archive), "weights.th") as weights:
        if not weights.is_file():
            raise InputError(f"{archive} is a run folder; give its archive")
        digest = hashlib.sha256(weights.read_bytes())
    options = [config["model"], config["validation_dataset_reader"]]
    digest.update(json.dumps(options, sort_keys=True).encode())
    threshold = config["model"].get("link_threshold", 0)
    found = {"weights": digest.hexdigest()[:16], "link_threshold": threshold}
    return found | ({MULTILINGUAL: True} if options[1].get("languages") else {})


def _points(share: float) -> float:
    return round(100 * share, 1)


def _scores(predictions: Sequence[Prediction]) -> Figures:
    gold = clusters_of([prediction.document for prediction in predictions], "data")
    counts = count_clusters(gold, [prediction.clusters for prediction in predictions])
    found = summarize(counts.sum(dim=0), ALL_METRICS)
    scores = {name: _points(found[name]["f1"]) for name in METRICS}
    return scores | {"conll": _points(found["conll_f1"])}


def _on_dev(documents: list[Document], model: Resolver) -> Figures:
    predictions = model._predictor.predict_documents(documents)
    bins = probability_bins(*judged_links(predictions))
    _, missed = missed_by_distance(documents, [own.clusters for own in predictions])[-1]
    return {
        "conll": _scores(predictions)["conll"],
        "bins": [round(100 * own) if count else None for count, *means in bins for own in means],
        "far_repeats_missed": _points(missed),
    }


def _on_test(documents: list[Document], model: Resolver) -> Figures:
    predictions = model._predictor.predict_documents(documents)
    by_genre: dict[str, list[Prediction]] = {}
    for prediction in predictions:
        by_genre.setdefault(prediction.document.genre or "(none)", []).append(prediction)
    genres = {genre: _scores(by_genre[genre])["conll"] for genre in sorted(by_genre)}
    return _scores(predictions) | {"genres": genres}


def _on_raw_text(documents: list[Document], model: Resolver) -> Figures:
    return {"conll": _points(raw_text_f1(documents, model))}


def _on_probe(probe: ProbeSet, model: Resolver) -> Figures:
    predictions = model._predictor.predict_documents([own.document for own in probe.questions])
    found = score_probe(probe, [prediction.clusters for prediction in predictions])
    groups = {"all": found} | found["groups"]
    return {name: _points(own[found["measure"]]) for name, own in groups.items()}


def _documents(path: Path) -> list[Document]:
    documents = list(read_documents(path))
    clusters_of(documents, str(path))
    return documents


class Measure(NamedTuple):
    """One pass of a model over the data that `read` finds in `folder`."""

    folder: str
    read: Callable[[Path], Any]
    take: Callable[[Any, Resolver], Figures]


MEASURES = {
    "dev": Measure("ontogum/dev", _documents, _on_dev),
    "test": Measure("ontogum/test", _documents, _on_test),
    "raw-text": Measure("ontogum/test", _documents, _on_raw_text),
    **{name: Measure(name, partial(read_probe, name), _on_probe) for name in PROBES},
}
_BY_LANGUAGE = {
    code: Measure(folder, card_languages.read, partial(card_languages.take, code))
    for code, (_, folder) in card_languages.LANGUAGES.items()
}


def measures_of(figures: Figures) -> dict[str, Measure]:
    """Those that the model with these `figures` is to have."""
    return _BY_LANGUAGE if figures.get(MULTILINGUAL) else MEASURES
