"""The model card's tables, each between `<!-- table: NAME -->` and `<!-- end of table -->`."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from benchmarks.accuracy import PROBABILITY_BINS
from benchmarks.card_languages import LANGUAGES
from benchmarks.card_measures import METRICS, MULTILINGUAL, Figures, Kept
from coref_components.common.errors import InputError
from coref_components.common.files import read_text

MISSING = "not measured"
_OPENING = re.compile(r"<!-- table: (\S+) -->")
_TABLE = re.compile(r"(<!-- table: (\S+) -->)(?:(?!<!-- table: ).)*?(<!-- end of table -->)", re.S)
_UNTRAINED_GENRES = ("essay", "fiction", "letter", "podcast", "whow")
_PROBES = {
    "gap": "GAP test, F1",
    "winogender": "WinoGender, accuracy",
    "winobias": "WinoBias test, accuracy",
    "bug": "BUG gold, accuracy",
}
_WORD_COLUMNS = ("model", "genre", "set", "language", "computed in")
# The base model of CorPipe 26, as its authors publish it.
_CORPIPE = {"Bokmål": 73.7, "Nynorsk": 71.5, "Spanish": 78.1}

Rows = Iterator[list[str]]


def _cell(figures: Figures | None, key: str) -> str:
    """It is empty where the set has no such group."""
    if figures is None:
        return MISSING
    return f"{figures[key]:.1f}" if key in figures else ""


def _arithmetic(model: Figures, *measures: str) -> str:
    used = {name: model[name]["computed_in"] for name in measures if name in model}
    usual = next(iter(used.values()), "")
    others = (f"{name.replace('-', ' ')} in {own}" for name, own in used.items() if own != usual)
    return "; ".join([usual, *others])


def _scores(models: Kept) -> Rows:
    others = ["CoNLL F1", "from raw text", "on dev", "`link_threshold`", "computed in"]
    yield ["model", *METRICS.values(), *others]
    for name, model in models.items():
        yield [
            f"`{name}`",
            *(_cell(model.get("test"), metric) for metric in METRICS),
            f"**{_cell(model.get('test'), 'conll')}**",
            *(_cell(model.get(measure), "conll") for measure in ("raw-text", "dev")),
            f"{model['link_threshold']:g}".replace("-", "−"),
            _arithmetic(model, "test", "raw-text", "dev"),
        ]


def _genres(models: Kept) -> Rows:
    yield ["genre", *(f"`{name}`" for name in models)]
    scores = [model.get("test", {}).get("genres") for model in models.values()]
    for genre in sorted({genre for own in scores for genre in own or ()}):
        escaped = re.sub(r"([^\w\s()-])", r"\\\1", " ".join(genre.split()))
        star = "*" if genre in _UNTRAINED_GENRES else ""
        yield [escaped + star, *(_cell(own, genre) for own in scores)]


def _probabilities(models: Kept) -> Rows:
    ranges = [f"{low} to {high}, mean" for low, high in pairwise(PROBABILITY_BINS)]
    header = [cell for own in ranges for cell in (own, "right")]
    yield ["model", *header]
    for name, model in models.items():
        cells = model["dev"]["bins"] if "dev" in model else [MISSING] * len(header)
        yield [f"`{name}`", *("no links" if own is None else str(own) for own in cells)]


def _probes(models: Kept) -> Rows:
    groups = {"all": "all", "male": "male", "female": "female"}
    groups |= {"pro": "with the stereotype", "anti": "against it"}
    yield ["set", "model", *groups.values(), "computed in"]
    for probe, title in _PROBES.items():
        for index, (name, model) in enumerate(models.items()):
            cells = [_cell(model.get(probe, {}), group) for group in groups]
            cells[0] = _cell(model.get(probe), "all")
            yield ["" if index else title, f"`{name}`", *cells, _arithmetic(model, probe)]


def _languages(models: Kept) -> Rows:
    metrics = {"muc": "MUC", "b_cubed": "B-cubed", "ceaf_e": "CEAF-e", "conll": "CoNLL F1"}
    yield ["model", "language", *metrics.values(), "computed in"]
    for name, model in models.items():
        for code, (language, _) in LANGUAGES.items():
            *cells, conll = (_cell(model.get(code), metric) for metric in metrics)
            first = "" if code != next(iter(LANGUAGES)) else f"`{name}`"
            yield [first, language, *cells, f"**{conll}**", _arithmetic(model, code)]


def _shared_task(models: Kept) -> Rows:
    yield ["model", *_CORPIPE, "Spanish zeros, precision", "recall"]
    for name, model in models.items():
        cells = [
            _cell(model.get("es" if part == "Spanish" else "no", {}).get("shared_task"), part)
            for part in _CORPIPE
        ]
        zeros = (_cell(model.get("es"), f"zero_{own}") for own in ("precision", "recall"))
        yield [f"`{name}`", *cells, *zeros]
    yield ["CorPipe 26, base", *map(str, _CORPIPE.values()), "", ""]


_ENGLISH_TABLES = {
    "scores": _scores,
    "genres": _genres,
    "probabilities": _probabilities,
    "probes": _probes,
}
TABLES = _ENGLISH_TABLES | {"languages": _languages, "shared-task": _shared_task}


def _table(name: str, models: Kept) -> str:
    is_english = name in _ENGLISH_TABLES
    shown = {key: own for key, own in models.items() if bool(own.get(MULTILINGUAL)) != is_english}
    return _markdown(TABLES[name](shown))


def _markdown(rows: Rows) -> str:
    header = next(rows)
    rule = "|".join("---" if title in _WORD_COLUMNS else "---:" for title in header)
    first, *others = (f"| {' | '.join(row)} |".replace("  ", " ") for row in (header, *rows))
    return "\n".join([first, f"|{rule}|", *others])


def filled(page: Path, models: Kept) -> str:
    """The text of `page`, with each marked table made from the figures of `models`."""
    text = read_text(page)
    opened, closed = _OPENING.findall(text), [match[2] for match in _TABLE.finditer(text)]
    if opened != closed:
        raise InputError(f"{page}: a `<!-- table: NAME -->` has no `<!-- end of table -->`")
    if unknown := set(opened) - set(TABLES):
        raise InputError(f"{page}: there is no table {min(unknown)}, only {', '.join(TABLES)}")
    if not opened:
        raise InputError(f"{page}: no `<!-- table: NAME -->` marks a place for a table")
    return _TABLE.sub(lambda at: f"{at[1]}\n\n{_table(at[2], models)}\n\n{at[3]}", text)
