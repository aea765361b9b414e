"""Prints the tables of docs/performance.md.

python -m benchmarks --data ONTOGUM/dev --cm CM.tar.gz --lingmess LINGMESS.tar.gz [TABLE ...]
"""

import argparse

import torch

from benchmarks import heads, metric, shortcuts, throughput, training
from coref_components.reports import plain
from coref_components.reports.layout import Report

TABLES = {
    "heads": heads.at_2048_pieces,
    "trained": heads.trained_models,
    "growth": heads.growth,
    "training": training.against_plain_formulas,
    "throughput": throughput.against_fastcoref,
    "metric": metric.cost,
    "shortcuts": shortcuts.cost_in_f1,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of {', '.join(TABLES)}")
    parser.add_argument("--data", required=True, help="an annotated corpus of real text")
    parser.add_argument("--cm", required=True, help="an archive trained with cm.jsonnet")
    parser.add_argument("--lingmess", required=True, help="one trained with lingmess.jsonnet")
    parser.add_argument("--repeats", type=int, default=2)
    args = parser.parse_args()
    if unknown := set(args.tables) - set(TABLES):
        parser.error(f"there is no table {min(unknown)}")
    torch.set_flush_denormal(True)
    for name in args.tables or TABLES:
        torch.set_num_threads(1)
        print(plain.render(Report(name, [TABLES[name](args)]), "markdown"), "\n", flush=True)


if __name__ == "__main__":
    main()
