"""How many gold mentions and antecedents survive each pruning step."""

from collections.abc import Collection, Mapping
from typing import Any

from coref_components.analysis.findings import Findings
from coref_components.document import Document, Span, merge_overlapping

_MENTION_STEPS = ("mentions_among_candidate_spans", "mentions_after_mention_pruning")
_ANTECEDENT_STEPS = ("antecedents_after_mention_pruning", "antecedents_after_antecedent_pruning")


def count_pruning_losses(
    document: Document,
    legal: Collection[Span],
    candidates: Mapping[Span, Collection[Span]],
    findings: Findings,
) -> None:
    """`legal` are the gold spans that could be kept; `candidates` are those of each kept span."""
    for cluster in merge_overlapping(document.clusters or ()):
        findings.counts.update(mentions=len(cluster), antecedents=len(cluster) - 1)
        kept_before: set[Span] = set()
        for index, span in enumerate(cluster):
            kept = span in candidates
            if not kept:
                findings.add(_MENTION_STEPS[span in legal], document, [("mention", span)])
            if index and kept_before.isdisjoint(candidates.get(span, ())):
                step = _ANTECEDENT_STEPS[kept and bool(kept_before)]
                findings.add(
                    step, document, [("mention", span), ("antecedent", cluster[index - 1])]
                )
            if kept:
                kept_before.add(span)


def pruning_recall(findings: Findings) -> dict[str, dict[str, Any]]:
    recall = {}
    for kind, steps in (("mentions", _MENTION_STEPS), ("antecedents", _ANTECEDENT_STEPS)):
        found = gold = findings.counts[kind]
        for step in steps:
            found -= (lost := findings.counts[step])
            share = found / gold if gold else 0.0
            recall[step] = {"found": found, "gold": gold, "recall": share, "lost_here": lost}
    return recall
