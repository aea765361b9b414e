"""Which decisions higher-order inference repairs, and which it breaks."""

from coref_components.analysis.findings import Findings, first_mentions
from coref_components.prediction import Decision, Prediction

LINK_CHANGES = ("W2C", "C2W", "C2C", "W2W")


def count_link_changes(without: Prediction, with_hoi: Prediction, findings: Findings) -> None:
    """Looks at the gold mentions that both runs kept."""
    document = with_hoi.document
    entity = first_mentions(document)

    def mark(decision: Decision) -> str:
        if decision.antecedent is None:
            return "C" if entity[decision.span] == decision.span else "W"
        return "C" if entity.get(decision.antecedent) == entity[decision.span] else "W"

    earlier = {decision.span: decision for decision in without.decisions}
    for after in with_hoi.decisions:
        if after.span in entity and (before := earlier.get(after.span)):
            name = f"{mark(before)}2{mark(after)}"
            if name == "C2C":  # no error, so no example
                findings.counts[name] += 1
            else:
                choices = [("without HOI", before.antecedent), ("with HOI", after.antecedent)]
                findings.add(name, document, [("mention", after.span), *choices])
