"""A search index that knows which words define each class of a labelled corpus.

import tcfs

tcfs.build("indexes/news", "corpus/")
print(tcfs.open("indexes/news").select(top=10))
"""

import importlib
import warnings
from typing import TYPE_CHECKING, Any

from tcfs.errors import DamagedError, TcfsError, UsageError

if TYPE_CHECKING:
    from tcfs.api.building import build, cut, demo
    from tcfs.api.index import Index, check, open
    from tcfs.api.models import Model, load_model
    from tcfs.api.statistics import methods
    from tcfs.api.table import Summary, Table
    from tcfs.stats.contingency import Contingency
    from tcfs.stats.registry import measure

# Each name is imported when first used, so that a command pays only for what it runs.
_HOMES = {
    "api.building": ("build", "cut", "demo"),
    "api.index": ("Index", "check", "open"),
    "api.models": ("Model", "load_model"),
    "api.statistics": ("methods",),
    "api.table": ("Summary", "Table"),
    "stats.contingency": ("Contingency",),
    "stats.registry": ("measure",),
}

__all__ = [
    "Contingency",
    "DamagedError",
    "Index",
    "Model",
    "Summary",
    "Table",
    "TcfsError",
    "UsageError",
    "build",
    "check",
    "cut",
    "demo",
    "load_model",
    "measure",
    "methods",
    "open",
]

# Newer Pythons warn of these two libraries' escape sequences when they first compile them.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=r".*\b(whoosh|jieba)\b")


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("tcfs")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"tcfs.{module}"), name)
    raise AttributeError(f"module 'tcfs' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
