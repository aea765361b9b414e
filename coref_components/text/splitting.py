"""spaCy's words and sentences, without the work that only its other components need."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from coref_components.common.errors import InputError
from coref_components.common.startup import without_collection

if TYPE_CHECKING:
    from spacy.tokens import Doc

_BY_RULES = "spacy.Tokenizer.v1"
_REMEMBERED_WORDS = 2**14
_ALIASES = {"no": "nb"}  # spaCy has only Norwegian's two written standards


@cache
def tokenizer_of(language: str) -> Callable[[str], "Doc"]:
    """The tokenizer for spaCy's code of a `language`. Its tokens have only a text and a place."""
    with without_collection():
        import spacy

        try:
            pipeline_class = spacy.util.get_lang_class(_ALIASES.get(language, language))
        except (ImportError, AttributeError):
            raise InputError(
                f"spaCy has no language {language!r}; give a code such as 'en' or 'de', "
                "or 'xx' for any"
            ) from None
        if pipeline_class.default_config["nlp"]["tokenizer"]["@tokenizers"] == _BY_RULES:
            return _rule_tokenizer(pipeline_class.Defaults, pipeline_class.lang)
        try:
            return spacy.blank(language).tokenizer
        except ImportError as error:  # some languages need a package of their own
            raise InputError(f"the language {language!r}: {' '.join(str(error).split())}") from None


def sentence_openers(tokens: Iterable[str]) -> Iterator[int]:
    """The index of the first token, and of each that follows closing punctuation and is no mark.

    This is the rule of spaCy's sentencizer, which spends its time on making `Token` objects.
    """
    from spacy.lang.lex_attrs import is_punct

    closing_marks, is_closed = _closing_marks(), False
    for index, token in enumerate(tokens):
        if not index:
            yield index
        if token in closing_marks:
            is_closed = True
        elif is_closed and not is_punct(token):
            is_closed = False
            yield index


@cache
def _closing_marks() -> frozenset[str]:
    from spacy.pipeline import Sentencizer

    return frozenset(Sentencizer.default_punct_chars)


def _rule_tokenizer(rules: Any, language: str) -> Callable[[str], "Doc"]:
    """A bare vocabulary works out no shape, prefix or other attribute of each new word.

    spaCy stops filling its own cache at a text's first special case, such as "don't" or a line
    break. So the searches in a word are remembered here.
    """
    from spacy import util
    from spacy.tokenizer import Tokenizer
    from spacy.vocab import Vocab

    searches = {"token_match": rules.token_match, "url_match": rules.url_match}
    if rules.prefixes:
        searches["prefix_search"] = util.compile_prefix_regex(rules.prefixes).search
    if rules.suffixes:
        searches["suffix_search"] = util.compile_suffix_regex(rules.suffixes).search
    if rules.infixes:
        infix = util.compile_infix_regex(rules.infixes)
        searches["infix_finditer"] = lambda word: tuple(infix.finditer(word))

    def remembered(search: Callable[[str], Any], nothing: object) -> Callable[[str], Any]:
        # Each English pattern needs a digit or a mark, so none is in a word of plain letters.
        def english(word: str) -> Any:
            return nothing if word.isascii() and word.isalpha() else search(word)

        return lru_cache(_REMEMBERED_WORDS)(english if language == "en" else search)

    quick = {
        name: remembered(search, () if name == "infix_finditer" else None)
        for name, search in searches.items()
        if search
    }
    return Tokenizer(Vocab(), rules.tokenizer_exceptions, **quick)
