"""What a caller asks of a resolved text, and the checks on it."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field

from coref_components.common import arguments
from coref_components.common.errors import InputError, located
from coref_components.document import as_span
from coref_components.rewriting.clustered_text import ClusteredText
from coref_components.rewriting.replacements import checked_range
from coref_components.text.passage import Ranges

Protect = Iterable[Sequence[int]] | None
Names = Mapping[int, str] | Sequence[str | None] | None

STYLES = ("replace", "annotate")
DOUBTFUL = 0.65  # a replacement that is less probable is left out, unless the caller wants it


@dataclass(frozen=True)
class Wishes:
    """The checked options of `Result.resolve`, which explains each."""

    pronouns_only: bool = True
    once: bool = False
    protect: Ranges = field(default_factory=lambda: Ranges(()))
    min_probability: float = DOUBTFUL
    names: Names = None
    speakers: bool = False
    style: str | None = None
    is_query: bool = False  # it must stand alone, so demonstratives go too

    def name_of(self, entity: int) -> str | None:
        """The caller's own name for the cluster with that index, if there is one."""
        if isinstance(self.names, Mapping):
            return self.names.get(entity)
        return self.names[entity] if self.names and 0 <= entity < len(self.names) else None


class WishChecker:
    """Makes `Wishes` for one `clustered` text.

    Chunk after chunk comes with the same `protect` and `names`, so those are checked only once.
    """

    def __init__(self, clustered: ClusteredText) -> None:
        self._clustered = clustered
        self._last_protect: tuple[object, Ranges] = ((), Ranges(()))
        self._last_names: tuple[Names, int] = (None, 0)

    def wishes(
        self,
        *,
        pronouns_only: bool = True,
        once: bool = False,
        protect: Protect = None,
        min_probability: float | None = None,
        names: Names = None,
        speakers: bool = False,
        style: str | None = None,
    ) -> Wishes:
        """Raises `InputError` for an option that has the wrong type, or does not fit the text."""
        if style not in (None, *STYLES):
            raise InputError(f"style must be 'replace' or 'annotate', not {style!r}")
        if self._clustered.language.replacement_rules is None and (style == "replace" or speakers):
            asked = "speakers=True" if speakers else "style='replace'"
            raise InputError(
                f"{asked} needs the grammar of the text's language, such as case and agreement, "
                "and only English has such rules; without it, names are added in brackets"
            )
        least = DOUBTFUL if min_probability is None else min_probability
        least = arguments.number("min_probability", least)
        if not 0 <= least <= 1:
            raise InputError(f"min_probability must be from 0 to 1, not {min_probability}")
        if arguments.flag("speakers", speakers) and not self._clustered.passage.speakers:
            raise InputError(
                "speakers=True needs a text whose speakers are known; give it as turns"
            )
        return Wishes(
            arguments.flag("pronouns_only", pronouns_only),
            arguments.flag("once", once),
            self._protected(() if protect is None else protect),
            least,
            None if names is None else self._checked_names(names),
            bool(speakers),
            style,
        )

    def _protected(self, protect: Iterable[Sequence[int]]) -> Ranges:
        """The spans are compared with a copy, since the caller may have changed them in place."""
        spans = arguments.several("protect", "a list of (start, end) spans", protect)
        spans = spans if isinstance(spans, list | tuple) else list(spans)
        known, ranges = self._last_protect
        if spans != known:
            whole = (0, len(self._clustered.passage.text))
            with located("protect"):
                ranges = Ranges(checked_range(as_span(span), whole) for span in spans)
            copied = list(map(copy, spans))
            self._last_protect = (copied if isinstance(spans, list) else tuple(copied), ranges)
        return ranges

    def _checked_names(self, names: Mapping[int, str] | Sequence[str | None]) -> Names:
        """No copy is made, so a name that the caller changes in place takes effect."""
        if not isinstance(names, Mapping | list | tuple):
            raise arguments.wrong_type("names", "a dict by cluster index, or a list", names)
        known, size = self._last_names
        if names is known and len(names) == size:
            return names
        count = len(self._clustered.entities)
        if isinstance(names, Mapping):
            named = list(names.items())
        elif len(names) in (0, count):
            named = [(index, name) for index, name in enumerate(names) if name is not None]
        else:
            raise InputError(
                f"names lists {len(names)} name(s), but there are {count} cluster(s); "
                "put None for a cluster that keeps its own, or give a dict by cluster index"
            )
        for index, name in named:
            if index not in range(count):
                raise InputError(
                    f"names has the key {index!r}, but there are {count} cluster(s), "
                    "whose keys are whole numbers from 0"
                )
            if not isinstance(name, str) or not name.strip():
                raise InputError(f"the name of cluster {index} must be text, not {name!r}")
        self._last_names = (names, len(names))
        return names
