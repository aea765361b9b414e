"""Lays out the check of a corpus."""

from typing import Any

from coref_components.reports.elements import Report, Section, Table

_SINGLETONS = "Singletons are predicted only with model.predict_singletons."


def corpus_report(title: str, result: dict[str, Any]) -> Report:
    """The tables and examples of `coref-check`."""

    def table(header: str, counts: dict[str, int]) -> Table:
        return Table([header, "count"], [[name, f"{count:,}"] for name, count in counts.items()])

    counts = {name.replace("_", " "): count for name, count in result["counts"].items()}
    described = result["descriptions"]
    problems = {described[name]: count for name, count in result["problems"].items() if count}
    note = _SINGLETONS if counts["singletons"] else ""
    sections = [
        Section("Counts", table("", counts), note),
        Section("Genres", table("genre", result["genres"])),
        Section(
            "What training cannot learn from",
            table("", problems) if problems else None,
            "" if problems else "Nothing.",
            examples={described[name]: found for name, found in result["examples"].items()},
        ),
    ]
    return Report(title, sections)
