"""The files of the annotation tool SACR, in which a mention is `{CHAIN:KEY="value" its words}`."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from coref_components.common.errors import InputError
from coref_components.common.files import read_text, split_lines
from coref_components.document import Document
from coref_components.formats.annotation_tools.links import Export, Link
from coref_components.formats.annotation_tools.standoff import Mark, annotate
from coref_components.text.tokenize import tokenize

_MARKUP = re.compile(r'\{(?P<chain>[^\s:{}]+)(?::(?P<fields>(?:\w+=(?:"[^"]*"|\w*),?)*))?\s|[{}]')
# fr-litbank's type follows the key that sets it in the tool, as in EN="p PER".
_TYPE = re.compile(r'EN="(?:\S )?([^"]+)"')


def convert(path: Path, language: str) -> Document:
    """The text in one file, split by the tokenizer of `language`. No sentence ends in a mention."""
    lines = split_lines(read_text(path), str(path))
    source = "\n".join("" if line.startswith("#") else line for line in lines)
    text, marks, chains = "", [], defaultdict(list)
    unclosed: list[tuple[re.Match[str], int]] = []
    done = 0
    for match in _MARKUP.finditer(source):
        # Files may lack the space beside a brace, and no word runs across one.
        text, done = f"{text}{source[done : match.start()]} ", match.end()
        if match["chain"]:
            unclosed.append((match, len(text)))
        elif match[0] == "{":
            raise _fault(path, match, "this brace is not followed by a chain's name and a space")
        elif not unclosed:
            raise _fault(path, match, "this brace closes no mention")
        else:
            opening, start = unclosed.pop()
            start += len(text[start:]) - len(text[start:].lstrip())
            end = max(start, len(text.rstrip()))
            label = _TYPE.search(opening["fields"] or "")
            marks.append(Mark(id := _name_of(opening), ((start, end),), None, label and label[1]))
            chains[opening["chain"]].append(id)
    if unclosed:
        raise _fault(path, unclosed[0][0], "this mention is never closed")
    export = Export(path)
    links = [Link(tuple(members), is_sure=True) for members in chains.values()]
    plain = tokenize(path.stem, text + source[done:], language, whole_names=False)
    document = annotate(plain, marks, links, export)
    export.finish()
    spans = (span for cluster in document.clusters or () for span in cluster)
    inside = {word for first, last in spans for word in range(first + 1, last + 1)}
    starts = tuple(start for start in document.sentence_starts if start not in inside)
    return replace(document, sentence_starts=starts, text=None, offsets=None)


def _name_of(match: re.Match[str]) -> str:
    return f"{match['chain']} at character {match.start()}"


def _fault(path: Path, match: re.Match[str], cause: str) -> InputError:
    line = match.string.count("\n", 0, match.start()) + 1
    return InputError(f"{path}, line {line}: {cause}")
