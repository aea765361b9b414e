"""The one model. It only wires its parts together."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.common import Lazy, Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, Vocabulary
from allennlp.models import Model
from allennlp.nn import RegularizerApplicator
from torch import Tensor

from coref_components.common.errors import InputError
from coref_components.common.options import one_of, positive
from coref_components.data.batch import Batch
from coref_components.data.fields import GENRES
from coref_components.metrics.contingency import mention_table
from coref_components.metrics.coref_scores import CorefScores
from coref_components.model import recurring_names
from coref_components.model.entity_store import EntityStore
from coref_components.model.mention_finder import MentionFinder
from coref_components.modules.antecedent_pruners import AntecedentPruner
from coref_components.modules.decoding import choices, decode, read_links
from coref_components.modules.encoder import Encoder
from coref_components.modules.extractors import SpanExtractor
from coref_components.modules.mention_pruners import MentionPruner
from coref_components.modules.mergers import ClusterMerger
from coref_components.modules.objective import Objective, Scores
from coref_components.modules.refiners import HOIRefiner
from coref_components.modules.routers import ExpertRouter
from coref_components.modules.scorers import AntecedentScorer
from coref_components.nn.int8 import use_int8
from coref_components.prediction import Link, Prediction
from coref_components.storage import archive_format, weights
from coref_components.structures import Mentions, Pairs, Ranking


@Model.register("coref_components")
class CorefModel(Model):
    """Registered as `coref_components`. docs/configuration.md describes the options."""

    default_predictor = "coref_clusters"

    def __init__(
        self,
        vocab: Vocabulary,
        encoder: Lazy[Encoder],
        extractor: Lazy[SpanExtractor],
        mention_pruner: Lazy[MentionPruner],
        antecedent_pruner: Lazy[AntecedentPruner],
        scorer: Lazy[AntecedentScorer],
        router: Optional[Lazy[ExpertRouter]] = None,
        refiner: Optional[Lazy[HOIRefiner]] = None,
        merger: Optional[Lazy[ClusterMerger]] = None,
        *,
        max_span_width: int = 30,
        use_hoi: bool = True,
        task_loss: bool = False,
        dual_loss: bool = False,
        mention_loss_weight: float = 0.0,
        loss_reduction: str = "sum",
        keep_gold_mentions: bool = False,
        predict_singletons: bool = False,
        drop_singletons: bool = False,
        link_threshold: float = 0.0,
        max_window: Optional[int] = 8192,
        join_names: bool = True,
        precision: str = "float32",
        int8: bool = False,
        initial_weights: Optional[str] = None,
        regularizer: Optional[RegularizerApplicator] = None,
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__(vocab, regularizer, serialization_dir)
        positive(max_span_width=max_span_width, max_window=max_window)
        if predict_singletons and not mention_loss_weight:
            raise ConfigurationError("predict_singletons needs a mention_loss_weight above 0")
        self.max_span_width = max_span_width
        self.use_hoi = use_hoi
        self.link_threshold = link_threshold
        self.max_window = max_window
        self._join_names = join_names
        self._singletons = predict_singletons
        self._precision = one_of("precision", precision, "float32", "bfloat16", "auto")

        self.encoder = encoder.construct(serialization_dir=serialization_dir)
        self.extractor = extractor.construct(
            input_dim=self.encoder.get_output_dim(), max_span_width=max_span_width
        )
        sizes = {"input_dim": self.extractor.get_output_dim()}
        self.mention_pruner = mention_pruner.construct()
        self.antecedent_pruner = antecedent_pruner.construct(**sizes)
        self.router = router and router.construct(**sizes)
        new_scorer = partial(
            scorer.construct,
            endpoint_slices=self.extractor.get_endpoint_slices(),
            num_genres=vocab.get_vocab_size(GENRES),
            **sizes,
        )
        self.scorer = new_scorer()
        if self.router is not None:
            if not self.router.categories:
                raise ConfigurationError("the router's `categories` must name at least one")
            self.scorer = self.scorer.with_experts(new_scorer, len(self.router.categories))
        self.refiner = refiner and refiner.construct(**sizes)
        self.merger = merger and merger.construct(**sizes)

        self._find_mentions = MentionFinder(
            self.extractor, self.mention_pruner, keep_gold_mentions, mention_loss_weight > 0
        )
        self._objective = Objective(
            categories=len(self.router.categories) if self.router else 0,
            has_merger=self.merger is not None,
            task_loss=task_loss,
            dual_loss=dual_loss,
            mention_loss_weight=mention_loss_weight,
            reduction=loss_reduction,
        )
        self._metric = CorefScores(drop_singletons)
        if int8:
            use_int8(self)
        if initial_weights:
            weights.load_for_finetuning(self, initial_weights)
        if serialization_dir:
            archive_format.write_version(Path(serialization_dir))

    def forward(self, **fields: Any) -> dict[str, Any]:
        """Takes the reader's fields. Gives `loss` for annotated documents, and outside training
        `predictions`, a `Prediction` for each document."""
        batch = Batch(**fields)
        gold = [segmentation.document.clusters for segmentation in batch.metadata]
        annotated = all(clusters is not None for clusters in gold)
        if self.training and not annotated:
            raise InputError(f"one of the documents {_names(batch)} has no clusters to train on")
        if self.training:
            return {"loss": self._loss(self.score(batch, for_loss=True), batch)}
        losses: list[Tensor] = []
        predictions = self._predict(batch, self.link_threshold, losses if annotated else None)
        if not annotated:
            return {"predictions": predictions}
        found = mention_table(prediction.clusters for prediction in predictions)
        wanted = mention_table(clusters or () for clusters in gold)
        self._metric(found.to(batch.pieces.device), wanted.to(batch.pieces.device))
        return {"loss": self._objective.combine(losses), "predictions": predictions}

    def score(self, batch: Batch, for_loss: bool = False, threshold: float | None = None) -> Scores:
        """Each document as a whole, however long."""
        with self.autocast(batch.pieces.device):
            tokens = self.encoder(batch, self.max_span_width)
            mentions, sample = self._find_mentions(tokens, batch, for_loss)
            return replace(self._rank(mentions, self._threshold(threshold)), sample=sample)

    def autocast(self, device: torch.device) -> AbstractContextManager:
        native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        if self._precision == "bfloat16" or (self._precision == "auto" and native):
            return torch.autocast(device.type, torch.bfloat16)
        return nullcontext()

    def decode(self, batch: Batch, scores: Scores) -> list[Prediction]:
        return decode(batch, scores.mentions, scores.ranking, self._singletons, self.link_threshold)

    @torch.no_grad()
    def predict(
        self,
        instances: Sequence[Instance],
        threshold: float | None = None,
        advance: Callable[[int], Any] = int,
    ) -> list[Prediction]:
        """One batch, with no loss and no metrics. `advance` is told of the pieces done."""
        return self._predict(self.collate(instances), self._threshold(threshold), None, advance)

    def link_window(
        self,
        window: Batch,
        store: EntityStore,
        threshold: float | None = None,
        vectors: Tensor | None = None,
        losses: list[Tensor] | None = None,
    ) -> list[Link]:
        """Links one window's mentions to each other and to the `store`, which takes them in."""
        (place,), threshold = window.metadata, self._threshold(threshold)
        with self.autocast(window.pieces.device):
            tokens = self.encoder(window, self.max_span_width, vectors)
            own, sample = self._find_mentions(tokens, window, losses is not None)
            if losses is not None:
                losses.append(
                    self._loss(replace(self._rank(own, threshold), sample=sample), window)
                )
            if not len(own):
                return []
            spans, segment = own.spans + place.first_piece, own.segment + place.first_segment
            mentions = store.prepend(replace(own, spans=spans, segment=segment))
            ranking = self._rank(mentions, threshold, store).ranking
        links, probabilities = choices(ranking, threshold)
        return read_links(
            place,
            own.spans.cpu().numpy(),
            store.update(mentions, links[-len(own) :]),
            probabilities[-len(own) :],
            own.scores.tolist() if self._singletons else None,
        )

    def _predict(
        self,
        batch: Batch,
        threshold: float,
        losses: list[Tensor] | None,
        advance: Callable[[int], Any] = int,
    ) -> list[Prediction]:
        if self.max_window is None or max(map(len, batch.metadata)) <= self.max_window:
            scores = self.score(batch, losses is not None, threshold)
            if losses is not None:
                losses.append(self._loss(scores, batch))
            advance(len(batch.pieces))
            return decode(batch, scores.mentions, scores.ranking, self._singletons, threshold)
        predictions = []
        for index, segmentation in enumerate(batch.metadata):
            store, links = EntityStore(), []
            bounds = segmentation.window_bounds(self.max_window)
            for start, stop in bounds:
                window = batch.window(index, start, stop)
                with torch.no_grad():
                    links += self.link_window(window, store, threshold, losses=losses)
                advance(stop - start)
            if self._join_names and len(bounds) > 1:
                links = recurring_names.join_names(segmentation.document.words, links)
            predictions.append(Prediction.from_links(segmentation.document, links))
        return predictions

    def _threshold(self, chosen: float | None) -> float:
        return 0.0 if self.training else self.link_threshold if chosen is None else chosen

    def collate(self, instances: Sequence[Instance]) -> Batch:
        return Batch.from_instances(instances, self.vocab, next(self.parameters()).device)

    def _rank(
        self, mentions: Mentions, threshold: float, store: EntityStore | None = None
    ) -> Scores:
        if max(mentions.counts) < 2:
            return _nothing_to_link(mentions)
        pairs = self.antecedent_pruner(mentions)
        if threshold:
            pairs = replace(pairs, prior=pairs.prior - threshold)
        if store is not None:
            pairs = store.pin(pairs)
        if self.router is not None:
            pairs = replace(pairs, category=self.router.label(mentions, pairs))
        scores = first = self._score_pairs(mentions, pairs)
        if self.use_hoi and self.refiner is not None:
            for _ in range(self.refiner.rounds):
                scores = self._score_pairs(self.refiner(scores.mentions, scores.ranking), pairs)
        if self.use_hoi and self.merger is not None:
            merged = scores.ranking.scores + self.merger(scores.mentions, scores.ranking)
            scores = replace(scores, ranking=Ranking.masked(pairs, merged))
        return replace(scores, before_hoi=first.ranking)

    def _score_pairs(self, mentions: Mentions, pairs: Pairs) -> Scores:
        state = self.scorer.prepare(mentions)
        chunks = [
            self.scorer(state, chunk) for chunk in pairs.chunks(self.scorer.chunk_size(pairs))
        ]
        if self.router is None:
            shared, expert = torch.cat(chunks), None
            ranking = Ranking.masked(pairs, pairs.prior + shared)
        else:
            shared, expert = map(torch.cat, zip(*chunks, strict=True))
            ranking = Ranking.masked(pairs, pairs.prior + shared + expert)
        return Scores(mentions, ranking, ranking, ranking, shared, expert)

    def _loss(self, scores: Scores, batch: Batch) -> Tensor:
        loss = self._objective(scores, batch)
        if self.training:
            if not loss.isfinite():
                raise InputError(f"the loss is {loss.item()} on the documents {_names(batch)}")
            if not loss.requires_grad and torch.is_grad_enabled():  # a batch with no spans
                loss = loss + 0 * next(p for p in self.parameters() if p.requires_grad).sum()
        return loss

    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        records = [prediction.to_json() for prediction in output_dict.pop("predictions", [])]
        for key in ("doc_key", "document", "sentences", "clusters"):
            output_dict[key] = [record[key] for record in records]
        return output_dict

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        # Training sees excerpts with dropout, and may keep the gold mentions: no fair score.
        if self.training:
            return {}
        metrics = self._metric.get_metric(reset)
        return metrics if reset else {"conll_f1": metrics["conll_f1"]}

    @classmethod
    def _load(
        cls,
        config: Params,
        serialization_dir: str | PathLike,
        weights_file: str | PathLike | None = None,
        cuda_device: int = -1,
    ) -> "CorefModel":
        model = archive_format.load_model(config, Path(serialization_dir), weights_file)
        return (model.cuda(cuda_device) if cuda_device >= 0 else model).eval()


def _nothing_to_link(mentions: Mentions) -> Scores:
    rows = torch.arange(len(mentions), device=mentions.spans.device)
    none, scores = rows[:, None][:, :0], mentions.scores[:, None][:, :0]  # [K, 0]
    ranking = Ranking(Pairs(rows, none, none.bool(), scores), scores)
    return Scores(mentions, ranking, ranking, ranking, scores, None)


def _names(batch: Batch) -> list[str]:
    return [segmentation.document.id for segmentation in batch.metadata]
