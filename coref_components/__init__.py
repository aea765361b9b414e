"""Coreference resolution from interchangeable parts.

The names here, and `coref_components.testing`, are the public interface. They load on first use,
so that reading and scoring files does not pay for importing AllenNLP.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coref_components.document import Document as Document
    from coref_components.errors import InputError as InputError
    from coref_components.formats import read_documents as read_documents
    from coref_components.formats import write_documents as write_documents
    from coref_components.registry import *  # noqa: F403

_NAMES = {
    "document": ["Document"],
    "errors": ["InputError"],
    "formats": ["read_documents", "write_documents"],
    "registry": [
        *("SpanExtractor", "AntecedentScorer", "ExpertRouter", "HOIRefiner", "ClusterMerger"),
        *("MentionPruner", "AntecedentPruner", "Tokens", "Mentions", "Pairs", "Ranking"),
        *("CorefModel", "CorefPredictor", "CorefReader", "CorefScores"),
    ],
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
