"""Importing this module registers every built-in part, and holds the names that need torch."""

from allennlp import _compat

from coref_components import training
from coref_components.common import allennlp_models
from coref_components.common.paths import find_archive
from coref_components.data import loader
from coref_components.data.augmentations import Augmentation
from coref_components.data.reader import CorefReader
from coref_components.metrics.coref_scores import CorefScores
from coref_components.model.coref_model import CorefModel
from coref_components.modules.antecedent_pruners import AntecedentPruner
from coref_components.modules.classifiers import Classifier
from coref_components.modules.decoders import Decoder
from coref_components.modules.encoders import Encoder
from coref_components.modules.extractors import SpanExtractor
from coref_components.modules.forward_pass import Scores
from coref_components.modules.gold import Gold
from coref_components.modules.losses import Loss
from coref_components.modules.mention_pruners import MentionPruner
from coref_components.modules.mergers import ClusterMerger
from coref_components.modules.pair_features import PairFeature
from coref_components.modules.refiners import HOIRefiner
from coref_components.modules.routers import ExpertRouter
from coref_components.modules.scorers import AntecedentScorer
from coref_components.predictor import CorefPredictor
from coref_components.structures import Mentions, Pairs, Place, Ranking, Tokens

# AllenNLP's own commands then take a shipped model's name for an archive too.
_compat.PATH_RESOLVERS.append(find_archive)
_compat.NAME_HINTS.update(allennlp_models.HINTS)

__all__ = [
    "AntecedentPruner",
    "AntecedentScorer",
    "Augmentation",
    "Classifier",
    "ClusterMerger",
    "CorefModel",
    "CorefPredictor",
    "CorefReader",
    "CorefScores",
    "Decoder",
    "Encoder",
    "ExpertRouter",
    "Gold",
    "HOIRefiner",
    "Loss",
    "MentionPruner",
    "Mentions",
    "PairFeature",
    "Pairs",
    "Place",
    "Ranking",
    "Scores",
    "SpanExtractor",
    "Tokens",
    "loader",
    "training",
]
