"""Convert a corpus between CoNLL-2012, CoNLL-U and jsonlines.

Words, sentences, speakers, genres and clusters carry over; other columns do not.
"""

import argparse
import logging

from coref_components.common.errors import InputError
from coref_components.formats import read_documents, write_documents

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", help="a file, folder or glob, in any format")
    parser.add_argument("target", metavar="OUT", help="ends in .conll, .conllu or .jsonl")


def run(args: argparse.Namespace) -> None:
    documents = list(read_documents(args.source))
    if not documents:
        raise InputError(f"{args.source}: there are no documents")
    write_documents(documents, args.target)
    logger.info("Wrote %d document(s) to %s", len(documents), args.target)
