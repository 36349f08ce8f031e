"""The index as Whoosh sees it: one read-only segment, served from the arrays.

`whoosh.index.open_dir` unpickles the table of contents, which calls the two `revive` functions.
Their names and this module's path are therefore part of the format.
"""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from whoosh import fields, formats, writing
from whoosh.analysis import Token, Tokenizer
from whoosh.codec import base

from tcfs.analysis import Analyzer
from tcfs.errors import TcfsError
from tcfs.index import toc
from tcfs.index.readers import Documents, Terms
from tcfs.index.snapshot import Snapshot


def schema_for(keyword_fields: list[str], analyzer: Any) -> fields.Schema:
    """The first paper's schema, with a keyword field for the labels and for each kept column."""
    content = fields.TEXT(
        analyzer, stored=True, vector=formats.Positions(), multitoken_query="phrase"
    )
    schema = fields.Schema(filename=fields.STORED(), content=content)
    for name in keyword_fields:
        schema.add(name, fields.ID(stored=True))
    return schema


def revive_schema(text: str) -> fields.Schema:
    manifest = json.loads(text)
    return schema_for(manifest["fields"], WhooshAnalyzer(Analyzer(**manifest["analyzer"])))


def revive_segments(text: str) -> list["Commit"]:
    # Whoosh has no hook before a writer starts on its files, but it reads the contents first.
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if isinstance(writer := frame.f_locals.get("self"), writing.SegmentWriter):
            if writer.writelock:
                writer.writelock.release()
            raise TcfsError(
                "Whoosh can read this index but not write it. Use tcfs build, or make a stock "
                "copy with: tcfs export INDEX --whoosh FOLDER"
            )
    return [Commit(json.loads(text))]


class WhooshAnalyzer(Tokenizer):
    def __init__(self, analyzer: Analyzer) -> None:
        self.analyzer = analyzer

    def __call__(
        self, value: str, positions: bool = False, chars: bool = False, **options: Any
    ) -> Iterator[Token]:
        if options.get("tokenize", True):
            _, spans, _ = self.analyzer.terms([value])
            found = zip(
                self.analyzer.cut(value), spans.starts.tolist(), spans.ends.tolist(), strict=True
            )
        else:
            found = zip([self.analyzer.spelling(value)], [0], [len(value)], strict=True)
        for position, (term, start, end) in enumerate(found, options.get("start_pos", 0)):
            offset = options.get("start_char", 0)
            place = {"pos": position, "startchar": offset + start, "endchar": offset + end}
            yield Token(positions, chars, mode=options.get("mode", ""), text=term, **place)


class Commit(base.Segment, base.Codec):
    """Both the segment and its codec."""

    def __init__(self, manifest: toc.Manifest) -> None:
        self.manifest = manifest
        self.indexname, self.segid = "MAIN", manifest["commit"][0]
        self._snapshot: Snapshot | None = None

    def codec(self) -> "Commit":
        return self

    def doc_count_all(self) -> int:
        return int(self.manifest["documents"])

    def deleted_count(self) -> int:
        return 0

    def deleted_docs(self) -> Iterator[int]:
        return iter(())

    def is_deleted(self, docnum: int) -> bool:
        return False

    def terms_reader(self, storage: Any, _: Any) -> "Terms":
        return Terms(self._open(storage))

    def per_document_reader(self, storage: Any, _: Any) -> "Documents":
        return Documents(self._open(storage))

    def _open(self, storage: Any) -> Snapshot:
        self._snapshot = self._snapshot or Snapshot(Path(storage.folder), self.manifest)
        return self._snapshot
