"""The stored counts against a naive recount, whatever the sizes and the history."""

import random
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import tcfs
from tcfs.index import revision
from tcfs.index.snapshot import Snapshot


def recount(documents):
    """From (terms, labels): each (term, class)'s A and tf figures, and each term's documents."""
    frequencies, doc_freq = defaultdict(list), Counter()
    for terms, labels in documents:
        for term, frequency in Counter(terms).items():
            doc_freq[term] += bool(labels)
            for label in labels:
                frequencies[term, label].append(frequency)
    pairs = {k: (len(f), sum(f), sum(n * n for n in f), max(f)) for k, f in frequencies.items()}
    return pairs, dict(doc_freq)


def stored_counts(folder):
    snapshot = Snapshot.open(folder)
    counts, terms, pairs = snapshot.counts, snapshot.vocabulary.tolist(), {}
    for number, label in enumerate(snapshot.catalog.labels.names.tolist()):
        names = ("pair_terms", "pair_docs", "tf_sum", "tf_squares", "tf_max")
        columns = [counts[name][counts.pairs_of(number)].tolist() for name in names]
        pairs |= {(terms[term], label): tuple(rest) for term, *rest in zip(*columns, strict=True)}
    return pairs, dict(zip(terms, counts["doc_freq"].tolist(), strict=True))


def build(folder, documents, **options):
    rows = [{"text": " ".join(terms), "label": list(labels)} for terms, labels in documents]
    return tcfs.build(folder, rows, analyzer="whitespace", **options)


def random_documents(count, seed=0):
    choose = random.Random(seed)
    return [
        (
            [f"d{seed}x{number}", *(f"w{int(choose.expovariate(0.1))}" for _ in range(3))],
            choose.sample("甲乙丙", choose.choice([0, 1, 1, 1, 2])),
        )
        for number in range(count)
    ]


def test_frequencies_beyond_a_byte_are_counted(tmp_path):
    documents = [(["好"] * n + ["差"], "甲乙"[n % 2]) for n in (254, 255, 256, 510, 511, 70_000)]
    build(tmp_path, documents)
    assert stored_counts(tmp_path) == recount(documents)


def test_more_terms_and_documents_than_16_bits_hold(tmp_path):
    documents = random_documents(66_000)
    build(tmp_path, documents, jobs=1, memory="4GB")
    assert stored_counts(tmp_path) == recount(documents)
    tcfs.open(tmp_path).delete("w3")  # rewrites the segments from their streams
    assert stored_counts(tmp_path) == recount(d for d in documents if "w3" not in d[0])
    assert tcfs.check(tmp_path)["ok"]


def test_many_small_builds_merge_and_count_as_one(tmp_path):
    documents, segments = [], []
    for seed in range(12):
        documents += (batch := random_documents(20, seed))
        build(tmp_path, batch)
        segments.append(len(list(tmp_path.glob("segment-*"))))
        assert stored_counts(tmp_path) == recount(documents)
    assert segments[-1] < max(segments) and max(segments) >= 8


def test_the_four_cells_equal_a_recount(tmp_path):
    documents = [(terms, labels) for terms, labels in random_documents(200) if labels]
    build(tmp_path, documents)
    rows = tcfs.open(tmp_path).term("w0", "w7")
    assert len(rows) == 6
    for row in rows:
        cells = Counter((row["term"] in t, row["class"] in labels) for t, labels in documents)
        assert [row[n] for n in "ABCD"] == [cells[1, 1], cells[1, 0], cells[0, 1], cells[0, 0]]


@pytest.mark.parametrize(
    ("name", "path", "documents", "classes", "damaged"),
    [
        ("sogou", "", 17_910, 9, 1),
        ("sogou-3000", "", 3_000, 10, 0),
        ("fudan", "", 9_833, 20, 103),
        ("fudan-train-2class", "", 773, 2, 14),
        ("fudan10", "", 2_816, 10, 10),
        ("reuters-aptemod", "", 10_788, 90, 1),
        ("tables", "waimai_10k.csv", 11_987, 2, 0),
        ("tables", "cooking/cooking.stackexchange.txt", 15_404, 736, 0),
    ],
)
def test_real_corpora_build_whole(corpus, tmp_path, name, path, documents, classes, damaged):
    encoding = "gb18030" if name in ("sogou", "fudan") else None  # guessing is the readers' test
    summary = tcfs.build(tmp_path, corpus(name) / path, encoding=encoding)
    assert [summary[n] for n in ("added", "classes", "damaged")] == [documents, classes, damaged]
    assert tcfs.check(tmp_path)["documents"] == documents


def test_a_real_index_needs_its_corpus_no_more(corpus, tmp_path):
    copy = shutil.copytree(corpus("fudan10"), tmp_path / "corpus")
    tcfs.build(tmp_path / "index", copy, encoding="gb18030")
    shutil.rmtree(copy)
    index = tcfs.open((tmp_path / "index").rename(tmp_path / "moved"))
    assert "比赛" in index.select(classes="体育450")["term"]
    assert "比赛" in index.search("比赛")[0]["snippet"]
    assert index.delete(classes="体育450")["documents"] == 2_816 - 450
    assert tcfs.build(index.path, rebuild=True, analyzer="bigram")["documents"] == 2_816 - 450


WORDS = st.sampled_from(["ab", "cat", "cats", "退款", "发票", "快递"])
CLASSES = st.sampled_from("甲乙丙丁")
ROWS = st.dictionaries(
    st.sampled_from("123456"),
    st.tuples(st.lists(WORDS, max_size=5), st.sets(CLASSES, max_size=2)),
    min_size=1,
)


class Histories(RuleBasedStateMachine):
    """The model is a dict of (source, id) to (words, labels)."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.documents, self.deleted, self.relabels = {}, set(), {}
        self.built = self.stemmed = False
        self.patch = pytest.MonkeyPatch()
        self.patch.setattr(revision, "SPARE_SEGMENTS", 2)

    def teardown(self):
        self.patch.undo()
        shutil.rmtree(self.folder)

    def terms(self, words):
        return [word.removesuffix("s") if self.stemmed else word for word in words]

    def classes(self):
        return Counter(label for _, labels in self.documents.values() for label in labels)

    @rule(source=st.sampled_from("xy"), rows=ROWS, prune=st.booleans())
    def build(self, source, rows, prune):
        table = [{"id": n, "text": " ".join(w), "label": ls} for n, (w, ls) in rows.items()]
        columns = {"id_column": "id", "text_column": "text", "label_column": "label"}
        options = {"analyzer": "whitespace", "source_name": source, "prune": prune}
        summary = tcfs.build(self.folder, table, **columns, **options)
        read = {
            (source, key): (words, {self.relabels.get(label, label) for label in labels})
            for key, (words, labels) in rows.items()
            if (source, key) not in self.deleted
        }
        missing = {key for key in self.documents if key[0] == source} - read.keys()
        assert summary["added"] == len(read.keys() - self.documents.keys())
        assert summary["unchanged"] == sum(self.documents.get(k) == v for k, v in read.items())
        assert summary["missing"] == len(missing)
        kept = {k: v for k, v in self.documents.items() if not (prune and k in missing)}
        self.documents, self.built = kept | read, True

    @precondition(lambda self: self.documents)
    @rule(word=st.sampled_from(["ab", "退款", "发票"]))
    def delete(self, word):
        doomed = {key for key, (words, _) in self.documents.items() if word in words}
        assert tcfs.open(self.folder).delete(word)["deleted"] == len(doomed)
        self.deleted |= doomed
        self.documents = {k: v for k, v in self.documents.items() if k not in doomed}

    @precondition(lambda self: self.classes())
    @rule(new=CLASSES, data=st.data())
    def relabel(self, new, data):
        old = data.draw(st.sampled_from(sorted(self.classes())))
        tcfs.open(self.folder).relabel({old: new})
        for read in "甲乙丙丁":
            if self.relabels.get(read, read) == old:
                self.relabels[read] = new
        for key, (words, labels) in self.documents.items():
            self.documents[key] = words, {new if label == old else label for label in labels}

    @precondition(lambda self: self.built)
    @rule(stemmed=st.booleans())
    def rebuild(self, stemmed):
        tcfs.build(self.folder, rebuild=True, stem="english" if stemmed else "none")
        self.stemmed = stemmed

    @precondition(lambda self: self.built)
    @invariant()
    def the_index_equals_the_model(self):
        index = tcfs.open(self.folder)
        documents = [(self.terms(words), labels) for words, labels in self.documents.values()]
        assert stored_counts(self.folder) == recount(documents)
        assert index.info()["classes"] == self.classes()
        assert sorted((row["filename"], row["text"]) for row in index.documents()) == sorted(
            (key, " ".join(words)) for (_, key), (words, _) in self.documents.items()
        )
        assert index.check()["files"] == len(list(self.folder.iterdir())) - 1  # the lock


TestHistories = Histories.TestCase
TestHistories.settings = settings(max_examples=15, stateful_step_count=15)
