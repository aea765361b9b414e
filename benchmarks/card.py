"""Measures what the model card lacks of the shipped models, and writes the card's tables."""

import argparse
from pathlib import Path

import torch

import coref_components
from benchmarks.card_measures import Figures, identity, keep, measures_of, read_kept
from benchmarks.card_tables import filled
from coref_components.common.errors import InputError
from coref_components.common.files import write_text
from coref_components.common.paths import shipped_models

_ROOT = Path(__file__).resolve().parents[1]
CARDS = (_ROOT / "docs" / "model_card.md", _ROOT / "docs" / "multilingual.md")
FIGURES = _ROOT / "benchmarks" / "card_figures.json"


def _lacking(figures: Figures) -> list[str]:
    return [name for name in measures_of(figures) if name not in figures]


def _measure(name: str, archive: str, args: argparse.Namespace) -> None:
    """Takes the figures that are not yet kept for these weights, and keeps each at once."""
    figures, current = read_kept(args.figures).get(name, {}), identity(archive)
    if figures.get("weights") != current["weights"]:
        figures = current
    wanted = {own: measures_of(figures)[own] for own in _lacking(figures)}
    # All is read first, so that a bad file costs no measurement.
    data = {own: measure.read(args.corpora / measure.folder) for own, measure in wanted.items()}
    if not wanted:
        return
    overrides = {"model.int8": args.int8, "model.precision": "float32"}
    model = coref_components.load(archive, device="cpu", overrides=overrides)
    for own, measure in wanted.items():
        print(f"Measuring {name}: {own}", flush=True)
        arithmetic = {"computed_in": "8 bits" if args.int8 else "float32"}
        figures[own] = measure.take(data[own], model) | arithmetic
        keep(args.figures, name, figures)


def _run(args: argparse.Namespace) -> None:
    pages = [args.page] if args.page else CARDS
    for page in pages:
        filled(page, {})  # its markers are checked before the work
    named = [own.partition("=") for own in args.model or shipped_models()]
    for name, _, archive in named:
        _measure(name, archive or name, args)
    kept = read_kept(args.figures)
    for page in pages:
        write_text(page, [filled(page, kept)])
        print(f"Wrote the tables of {page}")
    for name in sorted(kept.keys() - {name for name, *_ in named}):
        if name in shipped_models() and identity(name)["weights"] != kept[name].get("weights"):
            print(f"The figures of {name} are of other weights; measure it with --model {name}")
        elif lacking := _lacking(kept[name]):
            print(f"{name} still lacks {', '.join(lacking)}; measure it with --model {name}")


def main(arguments: list[str] | None = None) -> None:
    """Runs the command line."""
    parser = argparse.ArgumentParser("python -m benchmarks.card", description=__doc__)
    parser.add_argument(
        "--model",
        metavar="NAME[=ARCHIVE]",
        action="append",
        help="measure this one, and leave the others' cells; by default, all that ship",
    )
    parser.add_argument("--corpora", metavar="DIR", type=Path, default=Path("corpora"))
    parser.add_argument("--int8", action="store_true", help="measure with the 8-bit products")
    parser.add_argument(
        "--page", type=Path, help="a Markdown file to change, in place of the cards"
    )
    parser.add_argument("--figures", type=Path, default=FIGURES, help="keeps what is measured")
    args = parser.parse_args(arguments)
    torch.set_flush_denormal(True)
    try:
        _run(args)
    except InputError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
