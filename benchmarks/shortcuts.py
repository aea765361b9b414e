"""The opt-in shortcuts: what they save, and what they cost in F1."""

import json
from argparse import Namespace

from benchmarks.heads import measure
from benchmarks.throughput import FAST
from coref_components import read_documents
from coref_components.archives import load_predictor
from coref_components.metrics.counts import conll_f1
from coref_components.reports.layout import Section, Table, percent
from coref_components.scoring import clusters_of, count_clusters

SETTINGS = {
    "none": {},
    "min_score -10": {"model.antecedent_pruner.min_score": -10},
    "int8": FAST,
}


def cost_in_f1(args: Namespace) -> Section:
    documents, rows = list(read_documents(args.data)), []
    for name, overrides in SETTINGS.items():
        predictions = load_predictor(args.cm, overrides=overrides).predict_documents(documents)
        counts = count_clusters(clusters_of(documents, "data"), [p.clusters for p in predictions])
        timing = measure(args.cm, json.dumps(overrides), args.data, 2048, args.repeats)
        ratio = f"{timing['forward_over_encoder']:.2f}"
        rows.append([name, percent(conll_f1(counts.sum(dim=0)).item()), ratio])
    return Section(
        "Shortcuts on the trained CM", Table(["shortcut", "CoNLL F1", "forward / encoder"], rows)
    )
