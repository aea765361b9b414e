"""Scores for pairs of mentions."""

from coref_components.modules.scorers import bilinear, feedforward
from coref_components.modules.scorers.base import AntecedentScorer

__all__ = ["AntecedentScorer", "bilinear", "feedforward"]
