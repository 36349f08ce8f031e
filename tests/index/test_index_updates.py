"""Building again, deleting and relabelling: nothing is doubled or lost without a word."""

import shutil

import pytest

import tcfs
from tcfs import TcfsError, UsageError

FILES = {
    "train/体育/1.txt": "球队赢得比赛",
    "train/财经/1.txt": "股票市场上涨",
    "test/体育/1.txt": "教练指挥比赛",
    "test/财经/1.txt": "银行降低利率",
}
ROWS = ["1,快递退款,差评", "2,申请退款,差评", "3,味道很好,好评", "4,味道很好,好评"]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def save(path, rows, header="id,text,label"):
    return write(path.parent, {path.name: "\n".join([header, *rows])}) / path.name


def tally(summary):
    return [summary[name] for name in ("added", "replaced", "unchanged", "missing", "documents")]


def classes(index):
    return tcfs.open(index).info()["classes"]


@pytest.fixture
def index(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def news(tmp_path, index):
    """A folder that has been built."""
    tcfs.build(index, write(tmp_path / "news", FILES))
    return tmp_path / "news"


@pytest.fixture
def table(tmp_path, index):
    """A table that has been built."""
    tcfs.build(index, save(tmp_path / "reviews.csv", ROWS))
    return tmp_path / "reviews.csv"


def test_an_unchanged_corpus_writes_nothing(index, news):
    before = set(index.iterdir())
    assert tally(tcfs.build(index, news)) == tally(tcfs.build(index)) == [0, 0, 4, 0, 4]
    assert set(index.iterdir()) == before


def test_a_build_adds_replaces_and_prunes_only_when_told(index, news):
    write(news, {"train/体育/2.txt": "冠军", "train/财经/1.txt": "债券"})
    (news / "test/体育/1.txt").unlink()
    preview = tcfs.build(index, news, prune=True, dry_run=True)
    assert tally(preview) == [1, 1, 2, 1, 4] and "would be dropped" in str(preview)
    assert tally(tcfs.build(index, news)) == [1, 1, 2, 1, 5]
    assert tally(tcfs.build(index, news, prune=True)) == [0, 0, 4, 1, 4]
    assert [tcfs.open(index).doc_freq(word) for word in ("比赛", "债券", "上涨")] == [1, 1, 0]


def test_pruning_spares_other_sources(index, news, table):
    assert tcfs.build(index, save(table, ROWS[:1]), prune=True)["documents"] == 5


def test_a_moved_corpus_doubles_nothing(index, news, tmp_path):
    moved = shutil.move(news, tmp_path / "elsewhere" / "news")
    assert tally(tcfs.build(index, moved)) == [0, 0, 4, 0, 4]


def test_a_renamed_corpus_is_refused_with_a_remedy_that_works(index, news):
    renamed = news.rename(news.with_name("corpus"))
    with pytest.raises(TcfsError, match="add --source-name news"):
        tcfs.build(index, renamed)
    assert tally(tcfs.build(index, renamed, source_name="news")) == [0, 0, 4, 0, 4]


def test_the_same_files_from_another_level_are_not_doubled(index, news):
    with pytest.raises(TcfsError, match="already in the index"):
        tcfs.build(index, news / "train")
    assert tcfs.build(index, news / "train", source_name="news")["documents"] == 4


def test_an_archive_of_a_built_folder_is_refused(index, news):
    with pytest.raises(TcfsError, match="already in the index"):
        tcfs.build(index, shutil.make_archive(news, "zip", news))


def test_copies_under_a_name_of_their_own_are_kept_with_a_warning(index, news):
    summary = tcfs.build(index, news, source_name="again")
    assert summary["documents"] == 8 and "already in the index" in summary.warnings[0]


def test_another_folder_under_a_name_in_use_is_refused(index, news, tmp_path):
    other = write(tmp_path / "2025" / "news", {"体育/1.txt": "冠军", "财经/1.txt": "债券"})
    with pytest.raises(TcfsError, match="--source-name news --prune"):
        tcfs.build(index, other)
    assert tcfs.build(index, other, source_name="news", prune=True)["documents"] == 2


def test_a_file_moved_to_another_class_takes_its_label(index, news):
    (news / "test/体育/1.txt").rename(news / "test/财经/2.txt")
    assert tally(tcfs.build(index, news)) == [0, 1, 3, 0, 4]
    assert classes(index) == {"体育": 1, "财经": 3}


def test_renamed_folders_within_a_corpus_double_nothing(index, news):
    (news / "test").rename(news / "dev")
    assert tally(tcfs.build(index, news)) == [0, 2, 2, 0, 4]


def test_files_saved_in_another_encoding_are_unchanged(index, news):
    for name, text in FILES.items():
        (news / name).write_text(text, encoding="utf-16")
    assert tally(tcfs.build(index, news)) == [0, 0, 4, 0, 4]


def test_an_index_may_lie_inside_its_corpus(tmp_path):
    news = write(tmp_path / "news", FILES)
    assert [tcfs.build(news / "index", news)["documents"] for _ in range(2)] == [4, 4]


def test_a_sorted_table_and_next_months_rows_lose_nothing(index, table):
    assert tally(tcfs.build(index, save(table, ROWS[::-1]))) == [0, 0, 4, 0, 4]
    assert tally(tcfs.build(index, save(table, ["1,送餐太慢,差评"]))) == [1, 0, 0, 4, 5]


def test_naming_an_id_column_later_doubles_nothing(index, table):
    assert tally(tcfs.build(index, table, id_column="id")) == [0, 4, 0, 0, 4]
    edited = save(table, ["1,已经退款,好评", *ROWS[1:]])
    assert tally(tcfs.build(index, edited)) == [0, 1, 3, 0, 4]
    assert classes(index) == {"差评": 1, "好评": 3}


def test_a_new_id_with_an_old_text_is_a_new_row(index, table):
    tcfs.build(index, table, id_column="id")
    assert tally(tcfs.build(index, save(table, ["9,味道很好,好评"]))) == [1, 0, 0, 4, 5]


def test_other_text_columns_warn_that_the_old_rows_remain(index, table):
    summary = tcfs.build(index, table, text_column=["id", "text"])
    assert "--prune" in summary.warnings[0]
    assert tcfs.build(index, table, prune=True)["documents"] == 4


def test_a_table_saved_under_another_name_warns(index, table):
    summary = tcfs.build(index, save(table.with_name("copy.csv"), ROWS))
    assert "--source-name reviews.csv" in summary.warnings[0]


def test_ids_that_another_source_has_are_pointed_out(index, table):
    tcfs.build(index, table, id_column="id")
    mended = save(table.with_name("mended.csv"), ["1,已经退款,好评"])
    summary = tcfs.build(index, mended, id_column="id")
    assert summary["documents"] == 5 and "--source-name reviews.csv" in summary.warnings[0]


def test_reading_options_outlast_later_builds_until_a_reset(index, news):
    tcfs.build(index, strip="比赛")
    tcfs.build(index, write(news, {"train/体育/2.txt": "精彩比赛"}))
    assert tcfs.open(index).doc_freq("比赛") == 0
    tcfs.build(index, reset=True)
    assert tcfs.open(index).doc_freq("比赛") == 3


def test_options_that_cannot_reach_a_source_are_pointed_out(index, news):
    tcfs.build(index, [("比赛结束", "体育")])
    assert "python" in tcfs.build(index, strip="比赛").warnings[0]


def test_a_delete_is_counted_and_outlasts_later_builds(index, table):
    assert tcfs.open(index).delete("快递", dry_run=True)["deleted"] == 1
    assert tcfs.open(index).doc_freq("退款") == 2
    tcfs.open(index).delete("快递")
    assert tcfs.build(index, table)["stayed_deleted"] == 1
    assert tcfs.open(index).doc_freq("退款") == 1


def test_an_emptied_index_is_sound_and_can_be_filled_again(index, news):
    assert tcfs.open(index).delete(classes=["体育", "财经"])["documents"] == 0
    assert tcfs.check(index)["ok"] and classes(index) == {}
    assert "--reset" in str(tcfs.build(index, news))
    assert tcfs.build(index, news, reset=True)["documents"] == 4


def test_deleting_duplicates_keeps_one_copy(index, table):
    tcfs.open(index).delete(duplicates=True)
    assert classes(index) == {"差评": 2, "好评": 1}


def test_a_class_to_delete_may_be_a_number(index_of):
    assert index_of([("很差", 0), ("很好", 1)]).delete(classes=0)["deleted"] == 1


def test_a_field_taken_as_the_class_is_what_delete_goes_by(index, news):
    assert tcfs.open(index).by("split").delete(classes="test")["deleted"] == 2


@pytest.mark.parametrize(
    "call",
    [
        lambda index: index.delete(),
        lambda index: index.delete(""),
        lambda index: index.delete(classes="军事"),
        lambda index: index.relabel("体育"),
        lambda index: index.relabel("军事=体育"),
        lambda index: index.relabel("体育=甲", "体育=乙"),
        lambda index: index.where("比赛").relabel("体育=甲"),
        lambda index: index.by("split").relabel("体育=甲"),
    ],
)
def test_an_unclear_edit_is_refused(index, news, call):
    with pytest.raises(UsageError):
        call(tcfs.open(index))
    assert classes(index) == {"体育": 2, "财经": 2}


@pytest.mark.parametrize(
    "rename", ["体育=运动", "体育 = 运动", "体育＝运动", ["体育=运动"], {"体育": "运动"}]
)
def test_a_relabel_outlasts_later_builds(index, news, rename):
    tcfs.open(index).relabel(rename)
    assert tally(tcfs.build(index, write(news, {"test/体育/2.txt": "冠军"}))) == [1, 0, 4, 0, 5]
    assert classes(index) == {"运动": 3, "财经": 2}


def test_two_classes_may_swap_names(index, table):
    tcfs.open(index).delete("快递")
    tcfs.open(index).relabel("好评=差评", "差评=好评")
    tcfs.build(index)
    assert classes(index) == {"好评": 1, "差评": 2}


def test_classes_added_in_turn_count_as_in_one_build(index, index_of):
    rows = [("快递退款", "甲"), ("申请退款", "甲"), ("申请发票", "乙")]
    tcfs.build(index, rows[:2])
    tcfs.build(index, rows[2:])
    assert tcfs.open(index).term("退款", "申请") == index_of(rows).term("退款", "申请")


def test_another_analyzer_needs_a_rebuild_and_is_then_remembered(index, news):
    with pytest.raises(TcfsError, match="--rebuild"):
        tcfs.build(index, news, analyzer="bigram")
    tcfs.build(index, analyzer="bigram", rebuild=True)
    tcfs.build(index, [("赢得比赛", "体育")])
    assert tcfs.open(index).doc_freq("得比") == 2


def test_swapped_arguments_leave_the_corpus_untouched(index, news, table):
    before = set(news.rglob("*")), table.read_bytes()
    for corpus in (news, table):
        with pytest.raises(TcfsError, match="The index comes first"):
            tcfs.build(corpus, index)
    assert (set(news.rglob("*")), table.read_bytes()) == before


def test_the_demo_is_not_mixed_into_a_users_index(index, news):
    with pytest.raises(TcfsError, match="left alone"):
        tcfs.demo(index)


@pytest.mark.parametrize(
    ("text", "option"), [("<div><p>比赛</p><br></div>", "--html"), ("這個時間開會", "--simplify")]
)
def test_the_summary_suggests_what_the_text_needs(index, text, option):
    assert option in tcfs.build(index, [(text, "甲"), (text, "乙")]).warnings[0]


def test_progress_rises_to_the_total(index, tmp_path):
    steps = []
    tcfs.build(index, write(tmp_path / "news", FILES), progress=lambda *step: steps.append(step))
    size = len("".join(FILES.values()).encode())
    assert steps == sorted(steps) and steps[-1] == (size, size)


def test_a_wrong_encoding_prunes_nothing(index, news):
    (news / "test/体育/1.txt").write_text("教练指挥比赛，球队赢得冠军", encoding="gbk")
    tcfs.build(index, news)
    summary = tcfs.build(index, news, encoding="utf-8", prune=True)
    assert (summary["skipped"], summary["missing"], summary["documents"]) == (1, 0, 4)


def test_a_failure_under_remembered_options_says_how_to_forget_them(index, table):
    tcfs.build(index, table, keep="id")
    save(table, ["送餐太慢,差评"], header="text,label")
    with pytest.raises(TcfsError, match="--reset forgets"):
        tcfs.build(index, table)
    assert tcfs.build(index, table, reset=True)["documents"] == 5
