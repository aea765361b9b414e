"""Prints the tables of figures in docs/: those named, or all whose options are given.

python -m benchmarks --data ONTOGUM/dev --cm CM.tar.gz --lingmess LINGMESS.tar.gz [TABLE ...]
"""

import argparse

import torch

from benchmarks import (
    accuracy,
    commands,
    heads,
    long_texts,
    metric,
    replacements,
    rounding,
    shipped,
    shortcuts,
    throughput,
    training,
)
from coref_components.reports import plain
from coref_components.reports.elements import Report

# Each table, with the options that it needs.
TABLES = {
    "heads": (heads.at_2048_pieces, ["data"]),
    "gpu": (heads.on_a_gpu, ["data", "gpu"]),
    "trained": (heads.trained_models, ["data", "cm", "lingmess"]),
    "growth": (heads.growth, ["data"]),
    "training": (training.against_plain_formulas, ["data"]),
    "throughput": (throughput.against_fastcoref, ["data"]),
    "models": (shipped.words_a_second, ["data"]),
    "int8": (rounding.prediction, ["data"]),
    "int8-f1": (rounding.cost_in_f1, ["data"]),
    "int8-memory": (rounding.memory, ["data"]),
    "precision": (rounding.training, ["data"]),
    "metric": (metric.cost, ["data", "cm"]),
    "shortcuts": (shortcuts.cost_in_f1, ["data", "cm"]),
    "thresholds": (accuracy.by_threshold, ["data"]),
    "calibration": (accuracy.calibration, ["data"]),
    "replacements": (replacements.by_probability, ["data"]),
    "repeats": (accuracy.missed_repeats, ["data"]),
    "raw-text": (accuracy.from_raw_text, ["data"]),
    "book": (long_texts.book, ["book"]),
    "windows": (long_texts.small_windows, ["data"]),
    "dialogue": (long_texts.dialogue, ["data"]),
    "stream": (long_texts.stream_f1, ["data"]),
    "start-up": (commands.start_up, []),
    "ten-times": (commands.ten_times, ["corpus"]),
}


def _missing_options(table: str, args: argparse.Namespace) -> list[str]:
    _, needed = TABLES[table]
    return [option for option in needed if not getattr(args, option)]


def main() -> None:
    """Checks the command line, then measures each table and prints it as Markdown."""
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of {', '.join(TABLES)}")
    parser.add_argument("--data", help="an annotated corpus of real text")
    parser.add_argument("--cm", help="an archive trained with cm.jsonnet")
    parser.add_argument("--lingmess", help="one trained with lingmess.jsonnet")
    parser.add_argument("--model", default="default", help="for all tables that name no other")
    parser.add_argument("--book", help="Pride and Prejudice, as plain text")
    parser.add_argument("--corpus", help="a whole corpus, to be read ten times over")
    parser.add_argument("--gpu", metavar="N", help="the number of a CUDA GPU")
    parser.add_argument("--repeats", type=int, default=2, help="timings, of which the best counts")
    args = parser.parse_args()
    if unknown := set(args.tables) - set(TABLES):
        parser.error(f"there is no table {min(unknown)}")
    for name in args.tables:
        if missing := _missing_options(name, args):
            parser.error(f"the table {name} needs --{missing[0]}")
    torch.set_flush_denormal(True)
    for name in args.tables or [name for name in TABLES if not _missing_options(name, args)]:
        torch.set_num_threads(1)  # an earlier table may have taken more
        measure, _ = TABLES[name]
        print(plain.render(Report(name, [measure(args)]), "markdown"), "\n", flush=True)


if __name__ == "__main__":
    main()
