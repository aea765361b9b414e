"""The one model. It only wires its parts together."""

from collections.abc import Sequence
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
from transformers.initialization import no_init_weights

from coref_components import pretrained, weights
from coref_components.data.batch import Batch
from coref_components.data.fields import GENRES
from coref_components.decoding import decode
from coref_components.errors import InputError
from coref_components.mention_finder import MentionFinder
from coref_components.metrics.contingency import mention_table
from coref_components.metrics.coref_scores import CorefScores
from coref_components.modules.antecedent_pruners import AntecedentPruner
from coref_components.modules.encoder import Encoder
from coref_components.modules.extractors import SpanExtractor
from coref_components.modules.mention_pruners import MentionPruner
from coref_components.modules.mergers import ClusterMerger
from coref_components.modules.refiners import HOIRefiner
from coref_components.modules.routers import ExpertRouter
from coref_components.modules.scorers import AntecedentScorer
from coref_components.nn.int8 import use_int8
from coref_components.objective import Objective, Scores
from coref_components.options import one_of, positive
from coref_components.prediction import Prediction
from coref_components.structures import Mentions, Pairs, Ranking

# Raise it, with a migration in `_load`, when stored configs or weights change their meaning.
FORMAT_VERSION = 1
_VERSION_FILE = "coref_components_format"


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
        precision: str = "float32",
        int8: bool = False,
        initial_weights: Optional[str] = None,
        regularizer: Optional[RegularizerApplicator] = None,
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__(vocab, regularizer, serialization_dir)
        positive(max_span_width=max_span_width)
        if predict_singletons and not mention_loss_weight:
            raise ConfigurationError("predict_singletons needs a mention_loss_weight above 0")
        self.max_span_width = max_span_width
        self.use_hoi = use_hoi
        self.link_threshold = link_threshold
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
            version = Path(serialization_dir, pretrained.ENCODER_FOLDER, _VERSION_FILE)
            if not version.exists():
                version.write_text(f"{FORMAT_VERSION}\n")

    def forward(self, **fields: Any) -> dict[str, Any]:
        """Takes the reader's fields. Gives `loss` for annotated documents, and outside training
        `predictions`, a `Prediction` for each document."""
        batch = Batch(**fields)
        gold = [segmentation.document.clusters for segmentation in batch.metadata]
        annotated = all(clusters is not None for clusters in gold)
        if self.training and not annotated:
            raise InputError(f"one of the documents {_names(batch)} has no clusters to train on")
        scores = self.score(batch, for_loss=annotated)
        output: dict[str, Any] = {"loss": self._loss(scores, batch)} if annotated else {}
        if not self.training:
            predictions = output["predictions"] = self.decode(batch, scores)
            if annotated:
                found = mention_table(prediction.clusters for prediction in predictions)
                wanted = mention_table(clusters or () for clusters in gold)
                self._metric(found.to(batch.pieces.device), wanted.to(batch.pieces.device))
        return output

    def score(self, batch: Batch, for_loss: bool = False) -> Scores:
        with self.autocast(batch.pieces.device):
            tokens = self.encoder(batch, self.max_span_width)
            mentions, sample = self._find_mentions(tokens, batch, for_loss)
            return replace(self._rank(mentions), sample=sample)

    def autocast(self, device: torch.device) -> AbstractContextManager:
        native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        if self._precision == "bfloat16" or (self._precision == "auto" and native):
            return torch.autocast(device.type, torch.bfloat16)
        return nullcontext()

    def decode(self, batch: Batch, scores: Scores) -> list[Prediction]:
        return decode(batch, scores.mentions, scores.ranking, self._singletons)

    @torch.no_grad()
    def predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        """One batch, with no loss and no metrics."""
        batch = self.collate(instances)
        return self.decode(batch, self.score(batch))

    def collate(self, instances: Sequence[Instance]) -> Batch:
        return Batch.from_instances(instances, self.vocab, next(self.parameters()).device)

    def _rank(self, mentions: Mentions) -> Scores:
        if max(mentions.counts) < 2:
            return _nothing_to_link(mentions)
        pairs = self.antecedent_pruner(mentions)
        if self.link_threshold and not self.training:
            pairs = replace(pairs, prior=pairs.prior - self.link_threshold)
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
        """Builds the encoder from the archive's own copy of its config, with no download."""
        folder = Path(serialization_dir)
        encoder = folder / pretrained.ENCODER_FOLDER
        _check_format(encoder / _VERSION_FILE)
        params = config.get("model").duplicate()
        params.pop("initial_weights", None)
        params["encoder"].update(model_name=str(encoder), load_weights=False)
        vocab = Vocabulary.from_files(folder / "vocabulary")
        with no_init_weights():
            model = Model.from_params(vocab=vocab, params=params)
        weights.load_strictly(model, weights.read_weights(weights_file or folder / "best.th"))
        return (model.cuda(cuda_device) if cuda_device >= 0 else model).eval()


def _check_format(path: Path) -> None:
    version = path.read_text().strip() if path.is_file() else "none"
    if version != str(FORMAT_VERSION):
        raise InputError(
            f"the archive's format version is {version:.20}, and this release reads "
            f"version {FORMAT_VERSION}; it is damaged, or it needs a newer coref_components"
        )


def _nothing_to_link(mentions: Mentions) -> Scores:
    rows = torch.arange(len(mentions), device=mentions.spans.device)
    none, scores = rows[:, None][:, :0], mentions.scores[:, None][:, :0]  # [K, 0]
    ranking = Ranking(Pairs(rows, none, none.bool(), scores), scores)
    return Scores(mentions, ranking, ranking, ranking, scores, None)


def _names(batch: Batch) -> list[str]:
    return [segmentation.document.id for segmentation in batch.metadata]
