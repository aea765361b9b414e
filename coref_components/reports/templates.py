"""Fills the HTML templates of this folder."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from coref_components.text.tokenize import without_surrogates

_ENVIRONMENT = Environment(
    loader=PackageLoader("coref_components.reports", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)


def fill(template: str, **values: object) -> str:
    """The file `template` with `values` escaped and put in, as text that UTF-8 can encode."""
    return without_surrogates(_ENVIRONMENT.get_template(template).render(**values))
