from html.parser import HTMLParser

import pytest

from coref_components.reports import page, plain
from coref_components.reports.elements import Plot, Point, Report, Section, Table

ODD = r"<script>x</script> \input{a} 5% & _b_ | [c](d) $" + "\x1b[2J"
EXAMPLE = {"document": ODD, "mentions": [dict.fromkeys(("role", "left", "text", "right"), ODD)]}
SECTION = Section(
    ODD, Table([ODD, "F1"], [[ODD, "1"]]), ODD, Plot(ODD, [Point(ODD, 1)]), {ODD: [EXAMPLE]}
)
REPORT = Report(ODD, [SECTION])


def test_text_stays_text_in_html():
    tags, texts = set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.handle_data = texts.append
    parser.feed(page.render(REPORT))
    assert not tags & {"script", "src", "href"}
    assert "".join(texts).count(ODD) == 14


def test_text_stays_text_in_latex():
    output = plain.render(REPORT, "latex")
    assert r"\input" not in output
    assert r"\textbackslash{}input\{a\} 5\% \& \_b\_ \textbar{} {[}c{]}(d) \$" in output


def test_text_stays_text_in_markdown_and_on_a_terminal():
    assert r"| \<script\>x\</script\> \\input{a} 5% \& \_b\_ \| \[c\](d) \$" in plain.render(
        REPORT, "markdown"
    )
    assert "\x1b" not in plain.render(REPORT, "text")


@pytest.mark.parametrize(
    ("point", "ticks"),
    [
        (Point("", 87), [0, 20, 40, 60, 80, 100]),
        (Point("", 0.1, (-0.3, 0.5)), [-0.4, -0.2, 0, 0.2, 0.4, 0.6]),
        (Point("", 0), [-1, 0, 1]),
    ],
)
def test_axes_take_in_zero_and_every_value(point, ticks):
    assert page.axis_of(Plot("", [point])).ticks == pytest.approx(ticks)
