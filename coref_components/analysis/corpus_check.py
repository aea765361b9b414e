"""Counts a corpus, and finds what a config's training could not learn from it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from allennlp.common import Params
from allennlp.data import DatasetReader

from coref_components.analysis.findings import Findings
from coref_components.data.segmenter import Segmenter
from coref_components.document import Document, Span

COUNTS = ("documents", "sentences", "words", "pieces", "mentions", "clusters", "singletons")
PROBLEMS = {
    "unannotated": "documents with no clusters key, which stop training",
    "repeated_id": "documents whose id an earlier one has",
    "too_wide": "mentions wider than model.max_span_width",
    "across_sentences": "mentions that run across a sentence end",
    "crossing": "mentions that cross an earlier one",
    "in_two_clusters": "mentions in two clusters, which training joins",
    "cut": "documents cut into excerpts for training",
    "antecedent_cut_off": "mentions whose antecedents all lie in earlier excerpts",
    "words_unused": "words left out by excerpts: one",
}


def check_corpus(documents: Iterable[Document], config: dict[str, Any]) -> dict[str, Any]:
    """Counts, genres and problems with examples, under the training `config`."""
    segmenter = DatasetReader.from_params(Params(config["dataset_reader"])).segmenter
    width = config["model"].get("max_span_width", 30)
    findings = Findings(limit=5)
    counts = findings.counts
    genres: Counter[str] = Counter()
    ids: set[str] = set()
    for document in documents:
        segmentation = segmenter(document)
        clusters = document.clusters or ()
        owners = Counter(span for cluster in clusters for span in cluster)
        genres[document.genre or "(none)"] += 1
        counts.update(
            documents=1,
            sentences=len(document.sentence_starts),
            words=len(document.words),
            pieces=len(segmentation),
            mentions=len(owners),
            clusters=len(clusters),
            singletons=sum(len(cluster) == 1 for cluster in clusters),
            with_speakers=int(document.speakers is not None),
        )
        if document.clusters is None:
            findings.add("unannotated", document, [])
        if document.id in ids:
            findings.add("repeated_id", document, [])
        ids.add(document.id)

        spans = sorted(owners)
        candidates = segmentation.legal(spans, width)
        at_any_width = segmentation.legal(spans, len(segmentation))
        faulty = {
            "too_wide": sorted(at_any_width - candidates),
            "across_sentences": [span for span in spans if span not in at_any_width],
            "crossing": _crossing(spans),
            "in_two_clusters": [span for span in spans if owners[span] > 1],
        }
        for problem, own in faulty.items():
            for span in own:
                findings.add(problem, document, [("mention", span)])
        _count_cuts(document, segmenter, config.get("data_loader", {}), findings)
    return {
        "counts": findings.totals((*COUNTS, "with_speakers")),
        "genres": dict(sorted(genres.items())),
        "problems": findings.totals(tuple(PROBLEMS)),
        "descriptions": PROBLEMS,
        "examples": dict(findings.examples),
    }


def _crossing(spans: list[Span]) -> Iterator[Span]:
    ends: list[int] = []  # of the mentions that are open
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        ends = [other for other in ends if other >= start]
        if any(other < end for other in ends):
            yield start, end
        ends.append(end)


def _count_cuts(
    document: Document, segmenter: Segmenter, loader: dict[str, Any], findings: Findings
) -> None:
    """With the first excerpt at the document's start. In training, the cuts are random."""
    size, cuts = loader.get("excerpt_segments"), segmenter.cuts(document)
    if size is None or len(cuts) - 1 <= size:
        return
    findings.counts["cut"] += 1
    if loader.get("excerpts") == "one":
        findings.counts["words_unused"] += cuts[-1] - cuts[size]
        return
    starts = cuts[:-1:size]
    for cluster in document.clusters or ():
        excerpts = {bisect_right(starts, start) for start, _ in cluster}
        findings.counts["antecedent_cut_off"] += len(excerpts) - 1
