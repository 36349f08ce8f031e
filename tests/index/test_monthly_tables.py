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
    for sources, options in (([table], {}), ([], {}), ([table], {"set": "month=2"})):
        with pytest.raises(tcfs.TcfsError, match="ids start again"):
            tcfs.build(folder, *sources, **options)
    assert tcfs.build(folder, table, id_column="id", source_name="二月")["documents"] == 140


def test_a_new_table_without_the_kept_columns_is_warned_of(index_of):
    folder = index_of([{"text": "很好", "label": "好", "year": 2023}], keep="year").path
    said = tcfs.build(folder, [{"text": "太慢", "label": "差", "year": 2024}], source_name="new")
    assert "--keep year" in said.warnings[0]


def month(number, label="甲"):
    texts = [("好评", label), *((f"第{number}月评论{n} 广告", "甲乙"[n % 2]) for n in range(4))]
    return [{"text": text, "label": own, "date": f"2024-0{number}-05"} for text, own in texts]


def stock(folder):
    rows = tcfs.open(folder).documents()
    return sorted((row.get("date"), row["class"]) for row in rows if row["text"] == "好评")


def test_a_rolling_export_loses_nothing(tmp_path):
    tcfs.build(tmp_path, month(1) + month(2), keep="date")
    assert tcfs.build(tmp_path, month(2) + month(3), keep="date")["documents"] == 15


def test_a_stock_row_added_to_this_month_spares_last_months(tmp_path):
    tcfs.build(tmp_path, month(1), keep="date")
    tcfs.build(tmp_path, month(2)[1:], keep="date")
    assert tcfs.build(tmp_path, month(2), keep="date")["documents"] == 10


def test_a_relabel_reaches_each_month_once(tmp_path):
    tcfs.build(tmp_path, month(1), keep="date")
    tcfs.open(tmp_path).relabel("甲=乙", "乙=甲")
    tcfs.build(tmp_path, month(2), keep="date")
    assert stock(tmp_path) == [("2024-01-05", "乙"), ("2024-02-05", "乙")]


def test_a_delete_follows_its_row(tmp_path):
    tcfs.build(tmp_path, month(1), keep="date")
    tcfs.open(tmp_path).delete("date:2024-01")
    for table in (month(2), month(2) + month(1), month(1, "乙") + month(2)):
        assert tcfs.build(tmp_path, table, keep="date")["documents"] == 5
        assert stock(tmp_path) == [("2024-02-05", "甲")]


def test_newly_kept_columns_double_nothing_and_bring_nothing_back(tmp_path):
    table, columns = month(1) + month(2), {"text_column": "text", "label_column": "label"}
    tcfs.build(tmp_path / "index", table, **columns)
    assert tcfs.open(tmp_path / "index").delete(duplicates=True)["deleted"] == 1
    for replaced in (9, 0):
        said = tcfs.build(tmp_path / "index", table, keep="date", **columns)
        assert (said["documents"], said["replaced"]) == (9, replaced)


def test_a_strip_that_cannot_reach_earlier_months_says_so(tmp_path):
    build(tmp_path, "好,一月 广告", "差,一月的投诉")
    build(tmp_path, "好,二月 广告")
    assert "did not reach the 2" in tcfs.build(tmp_path / "index", strip="广告").warnings[0]


def test_an_earlier_month_read_with_another_column_doubles_nothing(tmp_path):
    columns = {"text_column": "text", "label_column": "label"}
    tcfs.build(tmp_path, month(1), **columns)
    tcfs.build(tmp_path, month(2)[1:], **columns)
    assert tcfs.build(tmp_path, month(1), keep="date", **columns)["documents"] == 9
