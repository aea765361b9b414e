"""Runs one model over annotated documents, and gathers every analysis."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from tqdm import tqdm

from coref_components.analysis.categories import category_scores, count_pairs
from coref_components.analysis.findings import Findings
from coref_components.analysis.link_changes import LINK_CHANGES, count_link_changes
from coref_components.analysis.pronouns import PRONOUN_ERRORS, count_pronoun_errors
from coref_components.analysis.pruning import count_pruning_losses, pruning_recall
from coref_components.analysis.response_analysis import analyze_response
from coref_components.analysis.significance import compare_counts
from coref_components.data.batch import Batch
from coref_components.document import Document
from coref_components.metrics.counts import ALL_METRICS, summarize
from coref_components.metrics.pairing import Side
from coref_components.metrics.setting import MetricSetting
from coref_components.metrics.sides import as_side, model_input, response_of
from coref_components.modules.forward_pass import Scores
from coref_components.modules.routers import ExpertRouter
from coref_components.modules.routers.lingmess import LingMessRouter
from coref_components.pipeline.steps import Pipeline
from coref_components.predictor import CorefPredictor


class ByDocument(NamedTuple):
    """What lies behind an analysis, for each document."""

    response: list[Document]
    counts: Tensor  # [documents, metrics, 4]
    hoi_counts: Tensor | None  # [2, documents, metrics, 4], with HOI on and off
    tallies: list[Counter[str]]  # of link changes, pronouns, pairs and pruning


def predict_response(predictor: CorefPredictor, key: Sequence[Side]) -> list[Document]:
    """The model's clusters for the documents of `key`, found as in validation."""
    predictions = predictor.predict_documents(model_input(key, predictor.reader.empty_nodes))
    return list(map(response_of, predictions))


@torch.no_grad()
def analyze(
    predictor: CorefPredictor,
    key: Sequence[Side],
    router: ExpertRouter | None = None,
    examples: int | None = 5,
    count_you: bool = True,
    setting: MetricSetting | None = None,
) -> tuple[dict[str, Any], ByDocument]:
    """The results, and what they were summed from.

    `router` labels the pairs; by default it is the model's own, or else LingMess's.
    """
    model, setting = predictor.model, setting or MetricSetting()
    response = predict_response(predictor, key)
    sides = list(map(as_side, response))
    result, counts = analyze_response(key, sides, setting, model.language, examples)

    # The rest needs every score, so it takes each document in one pass and not in windows.
    router = router or model.router or LingMessRouter()
    has_hoi = model.use_hoi and (model.refiner is not None or model.merger is not None)
    findings = Findings(examples)
    on, off, tallies = [], [], []
    documents = model_input(key, predictor.reader.empty_nodes)
    for document in tqdm(documents, unit="document", disable=None, leave=False):
        before = findings.counts.copy()
        batch = model.collate([predictor.reader.text_to_instance(document)])
        scores = model.score(batch)
        (prediction,) = model.decode(batch, scores)
        count_pronoun_errors(prediction, findings, count_you, model.language)
        _inspect_scores(batch, scores, router, model, findings)
        if has_hoi:
            (without,) = model.decode(batch, scores.without_hoi())
            on.append(as_side(response_of(prediction)))
            off.append(as_side(response_of(without)))
            count_link_changes(without, prediction, findings)
        tallies.append(findings.counts - before)

    hoi = hoi_counts = None
    if has_hoi:
        hoi_counts = torch.stack([setting.count(setting.pair(key, own)) for own in (on, off)])
        totals = (summarize(own.sum(dim=0), ALL_METRICS) for own in hoi_counts)
        hoi = dict(zip(("on", "off"), totals, strict=True))
        hoi |= compare_counts(hoi_counts[:1], hoi_counts[1:])
    result |= {
        "hoi": hoi,
        "link_changes": findings.totals(LINK_CHANGES) if has_hoi else None,
        "pronouns": findings.totals(PRONOUN_ERRORS),
        "categories": category_scores(router.categories, findings) if model.has_ranking else None,
        "pruning": pruning_recall(findings, model.has_ranking),
        "examples": result["examples"] | findings.examples,
    }
    return result, ByDocument(response, counts, hoi_counts, tallies)


def _inspect_scores(
    batch: Batch, scores: Scores, router: ExpertRouter, model: Pipeline, findings: Findings
) -> None:
    """The analyses that need more than the chosen links. The batch has one document."""
    (segmentation,) = batch.metadata
    document, mentions, pairs = segmentation.document, scores.mentions, scores.ranking.pairs
    kept, anchors, gold = (
        segmentation.words_touched(pieces.cpu().numpy())
        for pieces in (mentions.spans, scores.gold.anchors, scores.gold.spans)
    )
    stands_for = dict(zip(anchors, gold, strict=True))  # a word-level model keeps only heads
    spans = [stands_for.get(span, span) for span in kept]
    cluster = scores.gold.clusters(mentions.spans)
    if model.has_ranking:
        count_pairs(document, spans, cluster, mentions, scores.ranking, router, findings)

    is_gold = (cluster >= 0).tolist()
    antecedents = pairs.antecedents.masked_fill(~pairs.mask, -1).tolist()
    candidates = {
        spans[x]: {spans[y] for y in row if y >= 0 and is_gold[y]}
        for x, row in enumerate(antecedents)
        if is_gold[x]
    }
    if not model.has_ranking:  # no pair is pruned
        candidates = dict.fromkeys(candidates, set(candidates))
    legal = {stands_for[anchor] for anchor in segmentation.legal(anchors, model.max_span_width)}
    count_pruning_losses(document, legal, candidates, findings)
