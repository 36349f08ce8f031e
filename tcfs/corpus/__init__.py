"""Which documents, with which labels, do these files hold?

`open_source` lists a source's entries without reading its files; `read_entries` turns a batch of
entries into text, on any worker. Libraries for single formats are imported when first needed.
"""

from tcfs.corpus.decoding import read_lines
from tcfs.corpus.entries import Entry, Source
from tcfs.corpus.markup import looks_like_html
from tcfs.corpus.options import ReadOptions
from tcfs.corpus.reading import Reading, read_entries
from tcfs.corpus.sources import open_source, source_name

__all__ = [
    "Entry",
    "ReadOptions",
    "Reading",
    "Source",
    "looks_like_html",
    "open_source",
    "read_entries",
    "read_lines",
    "source_name",
]
