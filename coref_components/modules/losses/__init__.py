"""The terms that training minimises."""

from coref_components.modules.losses import dual, marginal, mention, pairwise, task
from coref_components.modules.losses.base import Loss

__all__ = ["Loss", "dual", "marginal", "mention", "pairwise", "task"]
