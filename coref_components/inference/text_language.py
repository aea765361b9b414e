"""The language of the texts that a model is given, beside those that it knows."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

from coref_components.common.errors import printable
from coref_components.document import Document
from coref_components.languages import ENGLISH, Language

logger = logging.getLogger(__name__)

_JUDGED_WORDS = 1000
_HOW = 'as in language="es" or --language es'


@dataclass(frozen=True)
class TextLanguage:
    """Chooses the rules for each text's names and resolved text, and warns of a mismatch.

    Attributes:
        code: What the caller gave, which is "en" if nothing was.
        own: The model's `language`.
        trained_on: The codes that a model of several languages lists.
        english_only: Whether a model that lists none is known to have seen nothing else.
    """

    code: str
    own: Language
    trained_on: Collection[str] = ()
    english_only: bool = False

    def of(self, document: Document) -> Language:
        """With several languages, the rules that are registered for the code, or else none."""
        if not self.trained_on:
            return self.own
        fits = Language.is_registered(self.code) and not self._is_mistaken_for_english(document)
        return Language.named(self.code if fits else Language.code)

    def check_code(self) -> None:
        """Warns if a model of several languages has not seen this one."""
        if self.trained_on and self.code not in (*self.trained_on, Language.code):
            message = "The model was trained on %s, so it is less accurate in %r"
            logger.warning(message, ", ".join(sorted(self.trained_on)), self.code)

    def check(self, document: Document) -> None:
        """Warns if `document` is taken for English, and plainly is not."""
        if self.trained_on and self._is_mistaken_for_english(document):
            message = "%s does not look like English; give its language, %s"
            logger.warning(message, printable(document.id), _HOW)
        elif self.english_only and self.own.is_foreign(document.words[:_JUDGED_WORDS]):
            message = (
                "%s does not look like English, the only language that this model knows; use the "
                'model "multilingual" and give the language, %s'
            )
            logger.warning(message, printable(document.id), _HOW)

    def _is_mistaken_for_english(self, document: Document) -> bool:
        return self.code == ENGLISH.code and ENGLISH.is_foreign(document.words[:_JUDGED_WORDS])
