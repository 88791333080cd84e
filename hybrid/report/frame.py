"""What every page's template can use."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from hybrid import __version__
from hybrid.report import words


def environment() -> Environment:
    """For every page that extends base.html."""
    pages = Environment(
        loader=PackageLoader("hybrid.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {
        "number": words.number,
        "significant": lambda value: f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}",
        "capital": words.capital,
        "name": words.name_of,
        "day": lambda time: f"{time.day} {time:%B %Y}",
    }
    pages.globals |= {"words": words, "plotly": get_plotlyjs, "version": __version__}
    return pages
