"""The pipelines that tcfs is measured against, each tuned as its own user would tune it.

    peers.py PEER index CORPUS WORK [ENCODING]   build in WORK, print how many documents it holds
    peers.py PEER select WORK                    print each class's best 1000 terms by chi-square

CORPUS is the folder directly above the class folders; ENCODING defaults to gb18030. PEER is:

    jieba     jieba on all cores, counted by scikit-learn into a sparse matrix; cannot search
    rjieba    the same with jieba-rs
    tantivy   jieba-rs on all cores into Tantivy, with text and positions; cannot select
    whoosh    Whoosh's multiprocess writer with jieba's analyser

Runs are timed as whole processes, so every library is imported only where it is needed.
"""

from __future__ import annotations

import json
import multiprocessing
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

if TYPE_CHECKING:
    from numpy import ndarray

T = TypeVar("T")
Search = Callable[[str], list[str]]

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
FILES_PER_TASK = 64
TANTIVY_HEAP_BYTES = 512_000_000
WHOOSH_HEAP_MB = 1024
TERMS_PER_CLASS = 1000
HITS = 10


class Corpus(NamedTuple):
    """The files to index. A file's class is the name of its folder."""

    paths: list[Path]
    encoding: str

    @classmethod
    def under(cls, folder: Path, encoding: str = "gb18030") -> Corpus:
        paths = sorted(filter(Path.is_file, folder.glob("*/*")))
        if not paths:
            sys.exit(f"{folder} has no class folders with files in them. Name their parent.")
        return cls(paths, encoding)


class Segmenter(NamedTuple):
    """Cuts files into words. It holds only names, so it is cheap to send to a worker."""

    library: str
    encoding: str = "utf-8"

    def load(self) -> None:
        self.spaced("加载词典")

    def spaced(self, text: str) -> str:
        """The lower-case words of two or more letters or digits, with spaces between them."""
        tokens = import_module(self.library).cut(text.lower())
        return " ".join([token for token in tokens if len(token) > 1 and token.isalnum()])

    def words(self, path: Path) -> str:
        return self.spaced(path.read_text(self.encoding, "replace"))

    def words_and_text(self, path: Path) -> tuple[str, str]:
        text = path.read_text(self.encoding, "replace")
        return self.spaced(text), text

    @contextmanager
    def running(self, task: Callable[[Path], T], paths: list[Path]) -> Iterator[Iterator[T]]:
        """Start `task` on all cores at once, so that the caller's imports overlap with it."""
        if multiprocessing.get_start_method() == "fork":
            self.load()  # Forked workers share one dictionary; spawned ones each load their own.
        with multiprocessing.Pool(CORES) as pool:
            yield pool.imap(task, paths, FILES_PER_TASK)


class ClassCounts(NamedTuple):
    """What chi-square needs. `doc_freq` is classes x terms, `sizes` is documents per class."""

    classes: Iterable[str]
    terms: list[str]
    doc_freq: ndarray
    sizes: ndarray

    def best_terms(self) -> Iterator[str]:
        """Lines of class, term and score. A term that a class avoids scores zero there."""
        import numpy as np

        n = float(self.sizes.sum())
        with_term = self.doc_freq.sum(axis=0, dtype=float)
        term_variance = with_term * (n - with_term)
        keep = min(TERMS_PER_CLASS, len(self.terms))
        for name, observed, size in zip(self.classes, self.doc_freq, self.sizes, strict=True):
            excess = np.maximum(n * observed - size * with_term, 0)
            scores = n * excess**2 / np.maximum(size * (n - size) * term_variance, 1)
            top = np.argpartition(-scores, keep - 1)[:keep]
            for score, term in sorted(zip(scores[top].tolist(), top, strict=True), reverse=True):
                yield f"{name}\t{self.terms[term]}\t{score}\n"


def build_matrix(library: str, corpus: Corpus, work: Path) -> int:
    segmenter = Segmenter(library, corpus.encoding)
    with segmenter.running(segmenter.words, corpus.paths) as documents:
        from scipy.sparse import save_npz
        from sklearn.feature_extraction.text import CountVectorizer

        counter = CountVectorizer(analyzer=str.split, dtype="int32")
        matrix = counter.fit_transform(documents)
    save_npz(work / "matrix.npz", matrix, compressed=False)
    (work / "columns.txt").write_bytes(" ".join(counter.get_feature_names_out()).encode())
    (work / "rows.json").write_text(json.dumps([path.parent.name for path in corpus.paths]))
    return matrix.shape[0]


def count_matrix(work: Path) -> ClassCounts:
    import numpy as np
    from scipy.sparse import csr_matrix, load_npz

    labels = json.loads((work / "rows.json").read_text())
    classes, class_of, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    matrix = load_npz(work / "matrix.npz")
    matrix.data.fill(1)
    membership = csr_matrix((np.ones_like(class_of, "int32"), (class_of, np.arange(len(labels)))))
    terms = (work / "columns.txt").read_bytes().decode().split(" ")
    return ClassCounts(classes, terms, (membership @ matrix).toarray(), sizes)


def build_tantivy(corpus: Corpus, work: Path) -> int:
    segmenter = Segmenter("rjieba", corpus.encoding)
    with segmenter.running(segmenter.words_and_text, corpus.paths) as documents:
        from tantivy import Document, Index, SchemaBuilder

        fields = SchemaBuilder()
        for stored_only in ("filename", "text"):
            fields.add_bytes_field(stored_only, stored=True, indexed=False)
        fields.add_text_field("content", tokenizer_name="whitespace")
        fields.add_text_field("classname", tokenizer_name="raw", stored=True, fast=True)
        index = Index(fields.build(), path=str(work), reuse=False)
        writer = index.writer(heap_size=TANTIVY_HEAP_BYTES, num_threads=CORES)
        for path, (words, text) in zip(corpus.paths, documents, strict=True):
            entry = Document(classname=path.parent.name, content=words)
            entry.add_bytes("filename", os.fsencode(path))
            entry.add_bytes("text", text.encode())
            writer.add_document(entry)
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    return index.searcher().num_docs


def tantivy_searcher(work: str | Path) -> Search:
    """Open an index; return a function from a query to the file names of its ten best hits.

    Words and quoted phrases are cut as the documents were. As in Whoosh, a space means AND.
    """
    from tantivy import Index

    index = Index.open(str(work))
    searcher = index.searcher()
    segmenter = Segmenter("rjieba")
    segmenter.load()

    def rewrite(match: re.Match[str]) -> str:
        part = match[0]
        if part in ("AND", "OR"):
            return part
        if "NOT" in part.split():
            return "-"  # Tantivy finds nothing for `a AND NOT b`; it wants `a -b`.
        words = segmenter.spaced(part) or part.strip('"')
        if part.startswith('"'):
            return f'"{words}"'
        return f"({words})" if " " in words else words

    def search(query: str) -> list[str]:
        spaced = re.sub(r'"[^"]*"|(?:AND +)?NOT +|\w+', rewrite, query)
        parsed = index.parse_query(spaced, ["content"], conjunction_by_default=True)
        hits = searcher.search(parsed, HITS, count=False).hits
        return [os.fsdecode(searcher.doc(address)["filename"][0]) for _, address in hits]

    return search


def build_whoosh(corpus: Corpus, work: Path) -> int:
    from jieba.analyse import ChineseAnalyzer
    from whoosh.fields import ID, STORED, TEXT, Schema
    from whoosh.index import create_in

    content = TEXT(analyzer=ChineseAnalyzer(), stored=True, vector=True)
    index = create_in(work, Schema(filename=STORED, content=content, classname=ID(stored=True)))
    with index.writer(procs=CORES, multisegment=True, limitmb=WHOOSH_HEAP_MB) as writer:
        for path in corpus.paths:
            writer.add_document(
                filename=str(path),
                content=path.read_text(corpus.encoding, "replace"),
                classname=path.parent.name,
            )
    return index.doc_count()


def count_whoosh(work: Path) -> ClassCounts:
    import numpy as np
    from whoosh.index import open_dir

    with open_dir(work).reader() as reader:

        def holders(field: str, term: str) -> list[int]:
            return list(reader.postings(field, term).all_ids())

        classes, terms = (list(reader.field_terms(field)) for field in ("classname", "content"))
        class_of = np.empty(reader.doc_count_all(), np.intp)
        for number, name in enumerate(classes):
            class_of[holders("classname", name)] = number
        doc_freq = np.empty((len(terms), len(classes)), np.intp)
        for row, term in zip(doc_freq, terms, strict=True):
            row[:] = np.bincount(class_of[holders("content", term)], minlength=len(classes))
    return ClassCounts(classes, terms, doc_freq.T, np.bincount(class_of))


def whoosh_searcher(work: str | Path) -> Search:
    """Open an index; return a function from a query to the file names of its ten best hits."""
    from whoosh.index import open_dir
    from whoosh.qparser import QueryParser

    searcher = open_dir(work).searcher()
    parser = QueryParser("content", searcher.schema)
    Segmenter("jieba").load()

    def search(query: str) -> list[str]:
        return [hit["filename"] for hit in searcher.search(parser.parse(query), limit=HITS)]

    return search


BUILDERS: dict[str, Callable[[Corpus, Path], int]] = {
    "jieba": lambda corpus, work: build_matrix("jieba", corpus, work),
    "rjieba": lambda corpus, work: build_matrix("rjieba", corpus, work),
    "tantivy": build_tantivy,
    "whoosh": build_whoosh,
}
COUNTERS = {"jieba": count_matrix, "rjieba": count_matrix, "whoosh": count_whoosh}


def main(peer: str = "", action: str = "", *arguments: str) -> None:
    if action == "index" and peer in BUILDERS and len(arguments) in (2, 3):
        corpus = Corpus.under(Path(arguments[0]), *arguments[2:])
        work = Path(arguments[1])
        work.mkdir(parents=True, exist_ok=True)
        print(BUILDERS[peer](corpus, work))
    elif action == "select" and peer in COUNTERS and len(arguments) == 1:
        sys.stdout.writelines(COUNTERS[peer](Path(arguments[0])).best_terms())
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
