"""How are arrays stored, and how are loops over them compiled? Knows nothing of text or terms."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
