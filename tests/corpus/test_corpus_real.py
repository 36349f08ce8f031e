"""Public corpora, against the counts published with them."""

import pytest

from tcfs.corpus import ReadOptions, open_source, read_entries, read_lines


@pytest.mark.parametrize(
    ("name", "path", "options", "documents", "classes", "damaged"),
    [
        ("sogou", "", {"encoding": "gb18030"}, 17_910, 9, 1),
        ("sogou-3000", "", {}, 3_000, 10, 0),
        ("fudan", "", {}, 9_833, 20, 103),
        ("fudan-train-2class", "", {}, 773, 2, 14),
        ("fudan10", "", {}, 2_816, 10, 10),
        ("reuters-aptemod", "", {}, 10_788, 90, 1),
        ("tables", "ChnSentiCorp_htl_all.csv", {}, 7_766, 2, 0),
        ("tables", "waimai_10k.csv", {}, 11_987, 2, 0),
        ("tables", "online_shopping_10_cats.csv", {"label_column": "cat"}, 62_774, 10, 0),
        ("tables", "thucnews-titles/dev.txt", {}, 10_000, 10, 0),
        ("tables", "thucnews-titles/test.txt", {}, 10_000, 10, 0),
        ("tables", "thucnews_train_1w.txt", {}, 10_000, 10, 0),
        ("tables", "tnews/dev.json", {}, 4_928, 15, 0),
        ("tables", "cooking/cooking.stackexchange.txt", {}, 15_404, 736, 0),
    ],
)
def test_every_document_is_read(corpus, name, path, options, documents, classes, damaged):
    options = ReadOptions(**options)
    entries = list(open_source(corpus(name) / path, options).entries)
    readings = read_entries(entries, options)
    assert len({entry.key for entry in entries}) == documents
    assert sum(reading.text is not None for reading in readings) == documents
    assert len({label for entry in entries for label in entry.labels}) == classes
    assert sum(reading.damaged for reading in readings) == damaged


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
@pytest.mark.parametrize("name", ["baidu", "hit", "scu", "cn"])
def test_stop_lists_saved_again(corpus, tmp_path, name, encoding):
    text = (corpus("stopwords") / f"{name}_stopwords.txt").read_text(encoding="utf-8")
    (tmp_path / "stop.txt").write_text(text, encoding=encoding, newline="\r\n")
    expected = [line.strip() for line in text.split("\n") if line.strip()]
    assert read_lines(tmp_path / "stop.txt") == expected
