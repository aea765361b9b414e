"""The command line: argument parsing and printing only.

A command is a module with three functions, and its docstring is its help:

- `add_arguments(parser)`; for one of AllenNLP's commands, the parser has AllenNLP's already.
- `files(args)` says what it will read and write, for `guard.check`.
- `run(args)` does the work. Heavy imports stand inside it, so that the launcher stays quick.
"""
