"""The page, its JSON API and the report. They show what the public calls return."""

from tcfs.errors import import_extra

for _module in ("starlette", "uvicorn", "plotly"):
    import_extra(_module, "web")

from tcfs.web.reporting import report  # noqa: E402
from tcfs.web.server import serve  # noqa: E402

__all__ = ["report", "serve"]
