"""Runs one part inside a tiny model."""

import io
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from allennlp.common import Params

from coref_components import registry
from coref_components.archives.configs import build_predictor
from coref_components.common.paths import SAMPLE
from coref_components.document import Document
from coref_components.formats import read_documents
from coref_components.testing.contracts import CONTRACTS, Inputs, close, require
from coref_components.testing.tiny import tiny_config, write_encoder

_KEYS = {
    registry.SpanExtractor: "extractor",
    registry.MentionPruner: "mention_pruner",
    registry.AntecedentPruner: "antecedent_pruner",
    registry.AntecedentScorer: "scorer",
    registry.ExpertRouter: "router",
    registry.HOIRefiner: "refiner",
    registry.ClusterMerger: "merger",
}


def check_component(base: type, params: dict[str, Any] | Params | str) -> None:
    """Checks the part that `params` configure against the interface `base`.

    Raises an `AssertionError` that says what to change. It checks shapes, masked slots, chunk
    sizes, finite scores and gradients, documents with 0, 1 and 2 mentions, independence of the
    batch, and saving and loading.
    """
    if base not in _KEYS:
        raise TypeError(f"the first argument is one of {', '.join(b.__name__ for b in _KEYS)}")
    params = params.as_dict(quiet=True) if isinstance(params, Params) else params
    key, label = _KEYS[base], f"{base.__name__} {params!r}"
    sample = list(read_documents(SAMPLE))
    documents = [sample[0], sample[32], sample[16]]  # a story, a conversation and news
    with tempfile.TemporaryDirectory() as scratch, torch.random.fork_rng(devices=[]):
        encoder = write_encoder(Path(scratch), documents[0].words + documents[1].words)
        config = tiny_config(encoder, mention_loss_weight=1)

        def build(seed: int, **parts: Any) -> Any:
            torch.manual_seed(seed)
            model = config["model"] | {"task_loss": "router" in parts} | parts
            return build_predictor(config | {"model": model}, ["story", "conversation"])

        with _step(label, "building it (is it registered, and are its arguments annotated?)"):
            predictor = build(0, **{key: params})
        with _step(label, "one call"), torch.no_grad():
            CONTRACTS[key](getattr(predictor.model, key), _inputs(build(0), documents))
        with _step(label, "a training step"):
            _check_training(predictor, documents)
        with _step(label, "documents with 0, 1 and 2 mentions, and a wide one"):
            _check_few_mentions(predictor, documents[0])
        with _step(label, "prediction"), torch.no_grad():
            _check_batching(predictor, documents)
        with _step(label, "saving and loading"), torch.no_grad():
            _check_reloading(predictor, build(1, **{key: params}), documents)


@contextmanager
def _step(label: str, name: str) -> Iterator[None]:
    try:
        yield
    except AssertionError as error:
        raise AssertionError(f"{label}, in {name}: {error}") from error.__cause__
    except NotImplementedError as error:
        advice = "write each method that the base class leaves open; its docstring lists them"
        raise AssertionError(f"{label}, in {name}: {advice}") from error
    except Exception as error:
        raise AssertionError(f"{label} fails in {name}: {error!r}") from error


def _batch(predictor: Any, documents: Sequence[Document]) -> Any:
    return predictor.model.collate([predictor.reader.text_to_instance(d) for d in documents])


def _inputs(plain: Any, documents: Sequence[Document]) -> Inputs:
    """From a model without the part, so that a broken part cannot keep them from being made."""
    batch = _batch(plain, documents)
    scores = plain.model.score(batch)
    return Inputs(
        plain.model.encoder(batch, plain.model.max_span_width), scores.mentions, scores.ranking
    )


def _check_training(predictor: Any, documents: Sequence[Document]) -> None:
    model = predictor.model.train()
    model.zero_grad()
    model(**vars(_batch(predictor, documents)))["loss"].backward()
    model.eval()
    broken = [
        n for n, p in model.named_parameters() if p.grad is not None and not p.grad.isfinite().all()
    ]
    require(
        not broken,
        f"{len(broken)} weight(s) got a NaN or infinite gradient. A masked value still takes part "
        "in the backward pass: replace -inf and zero divisors before using them, not after",
    )


def _check_few_mentions(predictor: Any, document: Document) -> None:
    empty = Document("empty", (), (), clusters=())
    spans = ((0, 0), (2, 12))
    few = [empty, *(replace(document, mentions=spans[:count]) for count in range(3))]
    for documents in [*([one] for one in few), [*few, document]]:
        _check_training(predictor, documents)
        predictor.predict_documents(documents)


def _scores(predictor: Any, documents: Sequence[Document]) -> torch.Tensor:
    """The sorted live scores of each mention, document after document."""
    scores = predictor.model.score(_batch(predictor, documents)).ranking.scores.sort(dim=1).values
    return scores[scores != -torch.inf]


def _check_batching(predictor: Any, documents: Sequence[Document]) -> None:
    together = _scores(predictor, documents)
    require(
        torch.equal(together, _scores(predictor, documents)),
        "two runs differ; use nn.Dropout, or test self.training, so that prediction has no noise",
    )
    alone = torch.cat([_scores(predictor, [document]) for document in documents])
    require(
        alone.shape == together.shape and torch.allclose(alone, together, atol=1e-4),
        "a document's scores depend on its batch. Documents are packed along the first axis: pool "
        "within mentions.document, and count with mentions.position rather than with indices",
    )


def _check_reloading(predictor: Any, fresh: Any, documents: Sequence[Document]) -> None:
    saved = io.BytesIO()
    torch.save(predictor.model.state_dict(), saved)
    saved.seek(0)
    fresh.model.load_state_dict(torch.load(saved, weights_only=True))
    require(
        close(_scores(predictor, documents), _scores(fresh, documents)),
        "the loaded model scores differently. Keep every random or learned tensor in an "
        "nn.Parameter or a buffer, and lists of layers in an nn.ModuleList",
    )
