"""Each finding of `audit` names the right documents, and the command it prints mends it."""

import shlex

import pytest

import tcfs
from tcfs.cli.application import run

SOUND = [(f"{name}{n} word{n}", name, "train") for name in ("甲", "乙") for n in range(8)]
NOTICE = "本文仅代表作者个人观点(转载)，文责自负。"


def built(tmp_path, extra):
    lines = ["text\tlabel\tsplit", *map("\t".join, [*SOUND, *extra])]
    source = tmp_path / "rows.tsv"
    source.write_bytes("\n".join(lines).encode("utf-8", "surrogateescape"))
    tcfs.build(tmp_path / "my index", source, keep=["split"], encoding="utf-8")
    return tcfs.open(tmp_path / "my index")


def singles(*names, split="train"):
    return [(f"only{n}", name, split) for n, name in enumerate(names)]


def test_a_sound_corpus_has_nothing_to_mend(tmp_path):
    table = built(tmp_path, []).audit()
    assert (len(table), table.notes) == (0, ["Nothing to mend."])


@pytest.mark.parametrize(
    ("kind", "extra", "scope", "found", "left"),
    [
        ("duplicates", [SOUND[0], SOUND[0]], {}, 2, 16),
        ("conflicts", [(SOUND[0][0], "乙", "train")], {}, 2, 15),
        ("overlap", [(SOUND[0][0], "甲", "test")], {}, 2, 16),
        ("overlap", [(SOUND[0][0], "甲", "test"), (SOUND[0][0], "", "dev")], {}, 2, 17),
        ("empty", [("。！", "甲", "train")], {}, 1, 16),
        ("damaged", [("bad \udcff byte", "甲", "train")], {}, 1, 16),
        ("tiny", singles("丙"), {}, 1, 16),
        ("tiny", singles("-1", "-1", "a b", "x=y", "x=y"), {}, 5, 21),
        ("tiny", singles(*(f"c{n}" for n in range(30))), {}, 30, 46),
        ("tiny", singles("甲", split="my dev"), {"by": "split"}, 1, 16),
        ("tiny", singles(*"甲甲乙乙乙丙", split="dev"), {"where": "split:dev"}, 6, 16),
        ("boilerplate", [(f"新闻{n}。{NOTICE}", "甲", "train") for n in range(9)], {}, 9, 25),
    ],
)
def test_the_remedy_mends_its_finding(tmp_path, kind, extra, scope, found, left):
    index = built(tmp_path, extra)
    (finding,) = [row for row in index.audit(**scope) if row["finding"] == kind]
    assert finding["documents"] == len(index.audit(list=kind, **scope)) == found
    assert run(shlex.split(finding["remedy"])[1:])[0] == 0
    assert kind not in index.refresh().audit(**scope)["finding"]
    assert index.info()["documents"] == left


def test_of_two_copies_the_one_outside_training_stays(tmp_path):
    index = built(tmp_path, [(SOUND[0][0], "甲", "test")])
    (row,) = index.audit(list="duplicates")
    assert index.document(row["filename"])["split"] == "train"


def test_boilerplate_from_python_asks_for_the_documents_again(index_of):
    rows = [(f"新闻{n}。{NOTICE}", "甲") for n in range(9)] + [(f"w{n}", "乙") for n in range(9)]
    index = index_of(rows)
    (finding,) = index.audit()
    *_, corpus, _, expression = shlex.split(finding["remedy"])
    assert corpus == "CORPUS"
    tcfs.build(index.path, rows, strip=expression, prune=True)
    assert not index.refresh().audit()


def test_an_unknown_finding_lists_the_known(demo):
    with pytest.raises(tcfs.UsageError, match="duplicates, conflicts"):
        demo.audit(list="dupes")
