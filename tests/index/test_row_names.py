import pytest

import tcfs


def build(tmp_path, *lines):
    (tmp_path / "reviews.csv").write_text("\n".join(["label,text", *lines]), "utf-8", newline="")
    return tcfs.build(tmp_path / "index", tmp_path / "reviews.csv")


def test_next_months_rows_never_share_a_name_with_earlier_ones(tmp_path):
    build(tmp_path, "好,一月的评论", "差,一月的投诉")
    build(tmp_path, "好,二月的评论")
    build(tmp_path, "好,三月的评论")
    assert {row["filename"]: row["text"] for row in tcfs.open(tmp_path / "index").documents()} == {
        "reviews.csv:1@1": "一月的评论",
        "reviews.csv:2": "一月的投诉",
        "reviews.csv:1@2": "二月的评论",
        "reviews.csv:1": "三月的评论",
    }


def test_a_table_saved_with_other_spaces_and_line_ends_doubles_nothing(tmp_path):
    build(tmp_path, "好,味道很好", '差,"太慢\n退款"')
    again = build(tmp_path, "好, 味道很好 ", '差,"太慢\r\n退款"')
    assert (again["documents"], again["added"], again["missing"]) == (2, 0, 0)


def test_a_narrowed_index_gives_out_no_other_document(demo):
    assert demo.document("demo:1")["class"] == "体育"
    with pytest.raises(tcfs.UsageError, match="no document"):
        demo.where("classname:财经").document("demo:1")
