"""Analyse a model on annotated data, as both papers do."""

import argparse

from coref_components.commands import shared
from coref_components.commands.guard import Files
from coref_components.common.errors import InputError
from coref_components.common.paths import model_choices
from coref_components.formats import read_documents
from coref_components.reports.scores import analysis_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the model, the data and what to count."""
    parser.add_argument("archive", metavar="ARCHIVE", help=model_choices())
    parser.add_argument("data", metavar="DATA", help="a file, folder or glob, in any format")
    parser.add_argument(
        "--router",
        help="a registered name or a JSON config; the default is the model's own, or lingmess",
    )
    parser.add_argument(
        "--examples", metavar="N", type=int, default=3, help="for each count; -1 gives all"
    )
    parser.add_argument(
        "--without-you", action="store_true", help="leave you, your and yours out of FL and WL"
    )
    shared.add_drop_singletons(parser)
    shared.add_overrides(parser)
    shared.add_device(parser)
    shared.add_output(parser)


def files(args: argparse.Namespace) -> Files:
    """The data, the model and the page."""
    return Files(reads=[args.data], models=[args.archive], writes=[args.html])


def run(args: argparse.Namespace) -> None:
    """Runs the model over the data, and prints every analysis."""
    documents = list(read_documents(args.data))
    if not documents:
        raise InputError(f"{args.data}: there are no documents")
    shared.flush_denormals()
    from coref_components.analysis.model_analysis import analyze
    from coref_components.archives.configs import parse_part
    from coref_components.archives.opening import load_predictor
    from coref_components.modules.routers import ExpertRouter

    predictor = load_predictor(args.archive, shared.device(args), args.overrides)
    if predictor.reader.empty_nodes:
        documents = list(predictor.reader.documents(args.data))
    router = None
    if args.router:
        size = predictor.model.extractor.get_output_dim()
        router = ExpertRouter.from_params(parse_part(args.router), input_dim=size)
        router = router.to(next(predictor.model.parameters()).device).eval()
    examples = None if args.examples < 0 else args.examples
    result, _ = analyze(
        predictor, documents, router, examples, not args.without_you, args.drop_singletons
    )
    shared.show(args, f"{args.archive} on {args.data}", result, analysis_report)
