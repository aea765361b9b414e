"""The `Language` interface, which is also the language of which no word is known."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, ClassVar, NamedTuple, TypeVar

from coref_components.common.errors import InputError
from coref_components.document import Span
from coref_components.languages.entity import Entity, Mention, Phrase
from coref_components.languages.replacing import ReplacementRules
from coref_components.languages.tagged import is_pointing, naming_phrase
from coref_components.text.passage import Passage

# By column, such as `upos` and `feats`, a predicted value for each of a phrase's words.
Tags = Mapping[str, Sequence[Any]]
Subclass = TypeVar("Subclass", bound="type[Language]")

FORMS = ("pronoun", "name", "definite", "possessed", "indefinite", "bare")
_NOMINAL = ("NOUN", "PROPN", "PRON")


class Pronoun(NamedTuple):
    """What a pronoun shows, in the terms of Universal Dependencies. None is what it leaves open.

    Attributes:
        person: 1, 2 or 3.
        gender: Such as "Fem", "Masc" or "Neut".
        number: Such as "Sing" or "Plur".

    Examples:
        >>> from coref_components import Language, Pronoun
        >>> Language.named("en").pronoun(["She"]) == Pronoun(person=3, gender="Fem", number="Sing")
        True
    """

    person: int | None = None
    gender: str | None = None
    number: str | None = None


class Language:
    """Answers what the model and resolved text ask about words. Registered as `xx`.

    This class knows no words. It answers from the `tags` of Universal Dependencies where the
    caller has predicted some, and otherwise with None or False. Whoever gets no answer applies no
    rule, so a subclass writes only what it knows. Its constructor takes no arguments.

    Attributes:
        code: The name under which it is registered.
        pronoun_groups: Lower-case pronouns, of which those in one group can be the same entity.
        stop_words: Lower-case words that two mentions may share without being alike.
        conjunctions: Lower-case words that join two phrases into one.
        passage_class: Finds the words and the tags of a text that is to be resolved.
        replacement_rules: The grammar of resolved text. With None, it only adds notes.

    Examples:
        After this, a model's config can say `language: 'nl'`.

        >>> from coref_components import Language, Pronoun
        >>> @Language.register("nl")
        ... class Dutch(Language):
        ...     stop_words = ["de", "het", "een"]
        ...
        ...     def pronoun(self, words, tags=None):
        ...         known = {"ik": Pronoun(1, None, "Sing"), "hij": Pronoun(3, "Masc", "Sing")}
        ...         return known.get(" ".join(words).lower()) or super().pronoun(words, tags)
        >>> Language.named("nl").pronoun(["Hij"])
        Pronoun(person=3, gender='Masc', number='Sing')
    """

    # Not AllenNLP's `Registrable`, since resolved text must work without importing torch.
    _registered: ClassVar[dict[str, "Language"]] = {}

    code = "xx"
    pronoun_groups: Sequence[Sequence[str]] = ()
    stop_words: Sequence[str] = ()
    conjunctions: Sequence[str] = ()
    passage_class: type[Passage] = Passage
    replacement_rules: ReplacementRules | None = None

    @staticmethod
    def register(code: str) -> Callable[[Subclass], Subclass]:
        """A decorator, after which a model's config can name the class as its `language`."""

        def add(subclass: Subclass) -> Subclass:
            if code in Language._registered:
                raise InputError(f"the language {code!r} is registered already; choose a new name")
            Language._registered[code] = language = subclass()
            language.code = code
            return subclass

        return add

    @staticmethod
    def named(code: str) -> "Language":
        """The language that is registered as `code`."""
        if code not in Language._registered:
            raise InputError(
                f"no language is registered as {code!r}; give one of "
                f"{', '.join(sorted(Language._registered))}, or import the plugin that has it "
                "(--include-package)"
            )
        return Language._registered[code]

    @staticmethod
    def is_registered(code: str) -> bool:
        """Whether `named` knows `code`."""
        return code in Language._registered

    def __repr__(self) -> str:
        return f"Language.named({self.code!r})"

    def to_json(self) -> str:
        """What AllenNLP writes for it, when it captures a model's internals."""
        return self.code

    def pronoun(self, words: Sequence[str], tags: Tags | None = None) -> Pronoun | None:
        """What the mention with these `words` shows, if it is known to be a personal pronoun."""
        if len(words) != 1 or not tags:
            return None
        (feats,) = tags.get("feats") or [None]
        features = dict(own.split("=", 1) for own in (feats or "").split("|") if "=" in own)
        is_pronoun = "PRON" in tags.get("upos", ()) or features.get("Poss") == "Yes"
        if not is_pronoun or "Prs" not in features.get("PronType", "Prs"):
            return None
        person = features.get("Person", "")
        # A possessive's plain gender and number are those of the thing owned.
        layer = "[psor]" if features.get("Poss") == "Yes" else ""
        gender, number = (features.get(name + layer) for name in ("Gender", "Number"))
        return Pronoun(int(person) if person.isdecimal() else None, gender, number)

    def name(self, words: Sequence[str], tags: Tags | None = None) -> tuple[str, ...] | None:
        """The proper name that these `words` are, without any ending, if they are known to be."""
        return tuple(words) if set((tags or {}).get("upos", ())) == {"PROPN"} else None

    def find_names(self, text: Sequence[str], tags: Tags | None = None) -> list[Span]:
        """The first and the last word of each name, with its title, in one sentence's `text`."""

        def is_name(index: int) -> bool:
            own = {column: values[index : index + 1] for column, values in (tags or {}).items()}
            return self.name(text[index : index + 1], own) is not None

        runs = (list(run) for named, run in groupby(range(len(text)), is_name) if named)
        return [(run[0], run[-1]) for run in runs]

    def names_conflict(self, first: Sequence[str], second: Sequence[str]) -> bool:
        """Whether the words of two people's names show that they are not one person's.

        Examples:
            >>> from coref_components import Language
            >>> english = Language.named("en")
            >>> english.names_conflict(["Mr.", "Holt"], ["Mrs.", "Holt"])
            True
            >>> english.names_conflict(["Bill", "Holt"], ["Dr.", "William", "Holt"])
            False
        """
        return False

    def names_unrelated(self, first: Sequence[str], second: Sequence[str]) -> bool:
        """Whether two people's names have nothing in common, not even a short form or initials."""
        return False

    def is_personal(self, name: Sequence[str]) -> bool:
        """Whether the words of a `name` show that it is a person's."""
        return False

    def name_gender(self, name: Sequence[str]) -> str | None:
        """The gender, as a `Pronoun` has it, of which a `name` leaves no doubt."""
        return None

    def without_titles(self, name: Sequence[str]) -> tuple[str, ...]:
        """The last words of a `name`, after any titles. Empty if it is a mere form of address."""
        return tuple(name)

    def coordinates(self, between: Sequence[str]) -> bool:
        """Whether the words `between` two phrases join them as two different things."""
        return False

    def renames(self, between: Sequence[str]) -> bool:
        """Whether the words `between` two names give the second as another for the first."""
        return False

    def term(self, words: Sequence[str]) -> Span:
        """The first and the last of a phrase's `words` that a glossary would list."""
        return 0, len(words) - 1

    def head(self, words: Sequence[str], tags: Tags | None = None) -> int | None:
        """The index of the word that says what the phrase is, if that is known."""
        if len(words) == 1:
            return 0
        nouns = [i for i, tag in enumerate((tags or {}).get("upos", ())) if tag in _NOMINAL]
        return nouns[0] if len(nouns) == 1 else None

    def form(self, words: Sequence[str], head: int | None) -> str | None:
        """One of pronoun, name, definite, possessed, indefinite and bare, if that is known."""
        if self.pronoun(words) is not None:
            return "pronoun"
        return "name" if self.name(words) else None

    def is_owner(self, words: Sequence[str], head: int | None, part: Span) -> bool:
        """Whether the `part` of a phrase, from its first word to its last, owns what it names."""
        return False

    def is_role(self, text: Sequence[str], phrase: Span, pronoun: int) -> bool:
        """Whether a `phrase` of the words of a `text` only gives the role of a `pronoun` there."""
        return False

    def bound_noun(self, text: Sequence[str], possessive: int) -> int | None:
        """Where in the words of a `text` the noun stands to which grammar binds a `possessive`."""
        return None

    def is_foreign(self, text: Sequence[str]) -> bool:
        """Whether the words of a `text` are plainly in another language."""
        return False

    def entity(
        self, passage: Passage, number: int, spans: Iterable[Span], types: Mapping[Span, str]
    ) -> Entity:
        """The cluster with that `number` and those character `spans`, which may have `types`."""
        return _TaggedEntity(self, passage, number, spans, types)


Language.register(Language.code)(Language)


class _TaggedEntity(Entity):
    """Knows only what its `language` says of each whole mention, and the words' tags."""

    def __init__(self, language: Language, *arguments: Any) -> None:
        self._language = language
        super().__init__(*arguments)

    def _marked(self, mention: Mention) -> Mention:
        words, tags = self._tagged(mention)
        points = is_pointing(self._passage.words(mention.start, mention.end))
        if not points and self._language.pronoun(words, tags) is None:
            return mention
        return mention._replace(pronoun=" ".join(words).lower())

    def _phrase(self, mention: Mention) -> Phrase | None:
        words, tags = self._tagged(mention)
        is_name = self._language.name(words, tags) is not None
        if not is_name and any(tags.get("upos", ())):
            return naming_phrase(self._passage.words(mention.start, mention.end), mention)
        return Phrase(mention.start, mention.end, mention, is_name, len(words))

    def _tagged(self, mention: Mention) -> tuple[list[str], Tags]:
        words = self._passage.words(mention.start, mention.end)
        return [word.text for word in words], {self._passage.tag_column: [w.tag for w in words]}
