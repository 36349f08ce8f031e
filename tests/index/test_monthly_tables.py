"""A table that is saved again and again under one name."""

import tempfile
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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


def test_a_stock_review_in_another_class_does_not_replace_last_months(tmp_path):
    january = ["水果,好评", "水果,苹果很甜", "衣服,尺码偏小"]
    build(tmp_path, *january)
    said = build(tmp_path, "衣服,好评", "水果,橙子太酸", "衣服,面料舒服")
    assert [said[n] for n in ("added", "replaced", "unchanged", "missing")] == [3, 0, 0, 3]
    assert tcfs.open(tmp_path / "index").term("好评")["A"] == [1, 1]
    said = build(tmp_path, *january)
    assert [said[n] for n in ("added", "replaced", "unchanged", "missing")] == [0, 0, 3, 3]


def test_a_corrected_label_replaces_the_old_one(tmp_path):
    build(tmp_path, "好,味道很好", "好,送得太慢", "差,饭是凉的", "差,广告")
    said = build(tmp_path, "好,味道很好", "差,送得太慢", "差,饭是凉的")
    assert (said["documents"], said["replaced"], said["missing"]) == (4, 1, 1)


STOCK = st.lists(st.tuples(st.sampled_from(["好评", "差评"]), st.sampled_from("甲乙")), max_size=3)


@settings(max_examples=25)
@given(st.lists(STOCK, min_size=3, max_size=3), st.lists(st.integers(0, 2), max_size=6), st.data())
def test_months_in_any_order_lose_and_double_nothing(stock, order, data):
    months = [
        [
            (text, label, str(month))
            for text, label in [*own, *((f"{month} {n}", "甲") for n in range(5))]
        ]
        for month, own in enumerate(stock)
    ]
    with tempfile.TemporaryDirectory() as folder:
        for done, month in enumerate(order, 1):
            rows = data.draw(st.permutations(months[month]))
            table = [dict(zip(("text", "label", "month"), row, strict=True)) for row in rows]
            said = tcfs.build(folder, table, keep="month")
            with tcfs.open(folder) as index:
                held = list(index.documents())
                assert index.check()["ok"]
            expected = Counter(row for each in set(order[:done]) for row in months[each])
            assert Counter((row["text"], row["class"], row["month"]) for row in held) == expected
            assert len({row["filename"] for row in held}) == len(held)
            assert said["missing"] == len(held) - len(rows)


def test_ids_that_start_again_are_refused(tmp_path):
    table, folder = tmp_path / "reviews.csv", tmp_path / "index"

    def save(month, size):
        rows = [f"{n},好,{month}的第{n}条评论" for n in range(size)]
        table.write_text("\n".join(["id,label,text", *rows]), "utf-8")

    save("一月", 80)
    tcfs.build(folder, table, id_column="id")
    save("二月", 60)
    for sources in ([table], []):
        with pytest.raises(tcfs.TcfsError, match="ids start again"):
            tcfs.build(folder, *sources)
    assert tcfs.build(folder, table, id_column="id", source_name="二月")["documents"] == 140


def test_a_new_table_without_the_kept_columns_is_warned_of(index_of):
    folder = index_of([{"text": "很好", "label": "好", "year": 2023}], keep="year").path
    said = tcfs.build(folder, [{"text": "太慢", "label": "差", "year": 2024}], source_name="new")
    assert "--keep year" in said.warnings[0]
