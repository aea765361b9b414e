"""Coreference resolution from interchangeable parts.

The names here, and `coref_components.testing`, are the public interface. They load on first use,
so that reading and scoring files does not pay for importing AllenNLP.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from coref_components.startup import without_collection

if TYPE_CHECKING:
    from coref_components.document import Document as Document
    from coref_components.errors import InputError as InputError
    from coref_components.formats import read_documents as read_documents
    from coref_components.formats import write_documents as write_documents
    from coref_components.registry import *  # noqa: F403
    from coref_components.resolver import Resolver as Resolver
    from coref_components.resolver import load as load
    from coref_components.resolving import Replacement as Replacement
    from coref_components.resolving import find_replacements as find_replacements
    from coref_components.resolving import resolve_text as resolve_text
    from coref_components.results import Mention as Mention
    from coref_components.results import Result as Result
    from coref_components.streaming import Stream as Stream
    from coref_components.streaming import Turn as Turn

_NAMES = {
    "document": ["Document"],
    "errors": ["InputError"],
    "formats": ["read_documents", "write_documents"],
    "resolver": ["load", "Resolver"],
    "resolving": ["resolve_text", "find_replacements", "Replacement"],
    "results": ["Result", "Mention"],
    "streaming": ["Stream", "Turn"],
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
    with without_collection():
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
