"""Importing this module registers every built-in part, and holds the names that need torch."""

from allennlp import _compat

from coref_components import training
from coref_components.common.paths import find_archive
from coref_components.data import loader
from coref_components.data.reader import CorefReader
from coref_components.metrics.coref_scores import CorefScores
from coref_components.model.coref_model import CorefModel
from coref_components.modules.antecedent_pruners import AntecedentPruner
from coref_components.modules.extractors import SpanExtractor
from coref_components.modules.mention_pruners import MentionPruner
from coref_components.modules.mergers import ClusterMerger
from coref_components.modules.refiners import HOIRefiner
from coref_components.modules.routers import ExpertRouter
from coref_components.modules.scorers import AntecedentScorer
from coref_components.predictor import CorefPredictor
from coref_components.structures import Mentions, Pairs, Ranking, Tokens

# AllenNLP's own commands then take a shipped model's name for an archive too.
_compat.PATH_RESOLVERS.append(find_archive)

__all__ = [
    "AntecedentPruner",
    "AntecedentScorer",
    "ClusterMerger",
    "CorefModel",
    "CorefPredictor",
    "CorefReader",
    "CorefScores",
    "ExpertRouter",
    "HOIRefiner",
    "MentionPruner",
    "Mentions",
    "Pairs",
    "Ranking",
    "SpanExtractor",
    "Tokens",
    "loader",
    "training",
]
