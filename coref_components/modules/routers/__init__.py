"""Categories for pairs of mentions."""

from coref_components.modules.routers import lingmess, random
from coref_components.modules.routers.base import ExpertRouter

__all__ = ["ExpertRouter", "lingmess", "random"]
