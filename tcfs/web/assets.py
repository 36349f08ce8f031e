"""The files that the page and the report are made of. None comes from the network."""

from pathlib import Path

import plotly

from tcfs.errors import unknown

STATIC = Path(__file__).with_name("static")
PLOTLY = Path(plotly.__file__).with_name("package_data") / "plotly.min.js"
LANGUAGES = ("zh", "en")


def template(name: str, language: str | None) -> str:
    """An HTML file that opens in a language, or with None in the browser's."""
    if language not in (None, *LANGUAGES):
        raise unknown("language", language, LANGUAGES)
    return (STATIC / name).read_text("utf-8").replace("$language", language or "")


def content_policy(*allowances: str) -> str:
    """Plotly writes inline styles, and draws a heat map as an image. It needs no more."""
    plotly_needs = "style-src 'self' 'unsafe-inline'", "img-src data: blob:"
    refusals = "default-src 'none'", "base-uri 'none'", "form-action 'none'"
    return "; ".join([*refusals, *plotly_needs, *allowances])
