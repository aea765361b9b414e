import coref_example_plugin  # noqa: F401 (registers the classes)
import pytest

from coref_components import (
    AntecedentScorer,
    ClusterMerger,
    ExpertRouter,
    HOIRefiner,
    SpanExtractor,
)
from coref_components.testing import check_component


@pytest.mark.parametrize(
    ("base", "name"),
    [
        (SpanExtractor, "mean_pooled"),
        (AntecedentScorer, "cosine"),
        (ExpertRouter, "speaker"),
        (HOIRefiner, "best_antecedent"),
        (ClusterMerger, "cluster_size"),
    ],
)
def test_conforms(base, name):
    check_component(base, {"type": name})
