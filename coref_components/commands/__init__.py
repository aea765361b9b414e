"""The command line: argument parsing and printing only.

Each `coref-*` module has `add_arguments(parser)` and `run(args)`, and its docstring is its help.
Heavy imports stand inside `run`, so that the launcher stays quick.
"""
