"""Train a list of systems over several seeds, and write the papers' tables for them.

Finished runs are skipped, and an interrupted one goes on from its last checkpoint.
"""

import argparse
import json
import logging
from pathlib import Path

from coref_components.commands import shared
from coref_components.common.files import write_lines
from coref_components.reports import plain
from coref_components.reports.study import study_report

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY.jsonnet")
    parser.add_argument(
        "-s", "--serialization-dir", type=Path, help="the default is runs/ and the study's name"
    )
    shared.add_overrides(parser)
    shared.add_device(parser)
    shared.add_output(parser)


def run(args: argparse.Namespace) -> None:
    shared.flush_denormals()
    from coref_components.analysis.study import Study, run_study
    from coref_components.reports import page

    study = Study.from_file(args.study, args.overrides)
    folder = args.serialization_dir or Path("runs", Path(args.study).stem)
    result = run_study(study, folder, args.cuda_device, args.include_package)
    report = study_report(study.title, result)
    files = {
        "report.json": json.dumps(result, indent=2),
        "report.md": plain.render(report, "markdown"),
        "report.tex": plain.render(report, "latex"),
        "report.html": page.render(report),
    }
    for name, text in files.items():
        write_lines(folder / name, [text])
    logger.info("Wrote %s to %s", ", ".join(files), folder)
    shared.show(args, study.title, result, study_report)
