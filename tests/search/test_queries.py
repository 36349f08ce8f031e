"""Which documents a query matches, and how they rank, against a scan and against Whoosh."""

import fnmatch
import math
import random
import re

import pytest
import whoosh.index
from rapidfuzz.distance import Levenshtein
from whoosh import query as whoosh_query

import tcfs
from tcfs import UsageError

WORDS = ["cat", "cart", "car", "dog", "dot", "北京", "北方", "南京"]


def random_rows():
    draw = random.Random(1)
    return [
        {
            "id": f"d:{number}",
            "text": " ".join(draw.choices(WORDS, k=draw.randint(1, 7))),
            "label": draw.choice(["Big Cats", "体育", "-x"]),
            "year": str(draw.randint(8, 12)),
        }
        for number in range(60)
    ]


ROWS = random_rows()


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    path = tmp_path_factory.mktemp("queries") / "index"
    for name, rows in (("first", ROWS[:35]), ("second", ROWS[35:])):
        columns = {"text_column": "text", "label_column": "label", "id_column": "id"}
        tcfs.build(path, rows, analyzer="whitespace", keep=["year"], source_name=name, **columns)
    return tcfs.open(path)


def hits(index, query):
    return {name.rpartition(":")[2] for name in index.search(query, limit=0)["filename"]}


def scan(test):
    return {str(number) for number, row in enumerate(ROWS) if test(row)}


def holding(test):
    return scan(lambda row: any(map(test, row["text"].split())))


def leaf(draw):
    word, other, slop, year = *draw.choices(WORDS, k=2), draw.randint(1, 3), draw.randint(8, 12)
    gap = rf"( \w+){{0,{slop - 1}}} "
    low, high = sorted([word, other])
    wild = f"{word[0]}?*" if slop == 1 else f"*{word[-1]}"
    choices = {
        word: holding(word.__eq__),
        f"{word[:-1]}*": holding(lambda each: each.startswith(word[:-1])),
        wild: holding(lambda each: fnmatch.fnmatch(each, wild)),
        f"{word}~": holding(lambda each: Levenshtein.distance(each, word) <= 1),
        f"[{low} TO {high}}}": holding(lambda each: low <= each < high),
        f'"{word} {other}"~{slop}': scan(
            lambda r: re.search(rf"\b{word}{gap}{other}\b", r["text"])
        ),
        "classname:体育": scan(lambda row: row["label"] == "体育"),
        f"year:>={year}": scan(lambda row: int(row["year"]) >= year),
        f"year:[9 TO {year}]": scan(lambda row: 9 <= int(row["year"]) <= year),
    }
    return draw.choice(list(choices.items()))


def nested(draw, depth):
    if not depth:
        return leaf(draw)
    (one, ones), (other, others) = nested(draw, depth - 1), nested(draw, draw.randrange(depth))
    choices = {
        f"({one} AND {other})": ones & others,
        f"({one} {other})": ones & others,
        f"（{one} OR {other}）": ones | others,
        f"({one} OR NOT {other})": ones | (scan(bool) - others),
        f"({one} NOT {other})": ones - others,
        f"({one} ANDNOT {other})": ones - others,
        f"({one} ANDMAYBE {other})": ones,
        f"({one} REQUIRE {other})": ones & others,
        f"(NOT {one})": scan(bool) - ones,
    }
    return draw.choice(list(choices.items()))


@pytest.mark.parametrize("depth", range(4))
def test_generated_queries_equal_a_scan(index, depth):
    draw = random.Random(depth)
    for _ in range(60):
        query, expected = nested(draw, depth)
        assert hits(index, query) == expected, query


def test_matches_equal_those_of_whooshs_searcher(index):
    cat, dog = (whoosh_query.Term("content", word) for word in ("cat", "dog"))
    queries = {
        "cat dog": whoosh_query.And([cat, dog]),
        "cat OR dog": whoosh_query.Or([cat, dog]),
        "cat ANDNOT dog": whoosh_query.AndNot(cat, dog),
        '"cat dog"': whoosh_query.Phrase("content", ["cat", "dog"]),
        '"cat dog"~3': whoosh_query.Phrase("content", ["cat", "dog"], slop=3),
        "北*": whoosh_query.Prefix("content", "北"),
        "ca?t": whoosh_query.Wildcard("content", "ca?t"),
        "classname:体育": whoosh_query.Term("classname", "体育"),
    }
    with whoosh.index.open_dir(str(index.path)).searcher() as searcher:
        for text, query in queries.items():
            expected = {hit["filename"] for hit in searcher.search(query, limit=None)}
            assert expected and set(index.search(text, limit=0)["filename"]) == expected


@pytest.mark.parametrize("where", [None, "classname:体育"])
@pytest.mark.parametrize(
    ("query", "boosts"),
    [
        ("cat", {"cat": 1}),
        ("cat OR dog^2.5", {"cat": 1, "dog": 2.5}),
        ("(cat dog)^2", {"cat": 2, "dog": 2}),
        ('"cat dog"~4^3', {"cat": 3, "dog": 3}),
        ("北* year:>8", {"北京": 1, "北方": 1}),
        ("cat REQUIRE dog", {"cat": 1}),
    ],
)
def test_scores_are_bm25(index, query, boosts, where):
    texts = [row["text"].split() for row in ROWS if not where or row["label"] == "体育"]
    average = sum(map(len, texts)) / len(texts)

    def bm25(word, text):
        df, tf = sum(word in each for each in texts), text.count(word)
        idf = math.log(1 + (len(texts) - df + 0.5) / (df + 0.5))
        return idf * tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * len(text) / average))

    table = index.search(query, limit=0, where=where)
    for row in table:
        text = ROWS[int(row["filename"].rpartition(":")[2])]["text"].split()
        assert row["score"] == pytest.approx(sum(b * bm25(w, text) for w, b in boosts.items()))
    assert table and table["score"] == sorted(table["score"], reverse=True)
    assert index.search(query, limit=2, where=where) == table[:2]


def test_totals_count_every_match(index):
    table = index.search("cat", limit=1)
    labels = [row["label"] for row in ROWS if "cat" in row["text"].split()]
    assert (len(table), table.total) == (1, len(labels))
    assert table.per_class == {label: labels.count(label) for label in labels}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("“cat dog”", '"cat dog"'),
        ('"cat dog"~0', '"cat dog"'),
        ("classname：体育", "classname:体育"),
        ("class: 体育", "classname:体育"),
        ("label:-x", "NOT classname:(体育 OR 'Big Cats')"),
        ('classname:"big cats"', "classname:Big*"),
        ("ＣＡＴ", "cat"),
        ("cat NOT NOT dog", "cat dog"),
        ("cat -dog", "cat NOT dog"),
        ('cat -"dog dot" -(北京 car)', 'cat NOT "dog dot" NOT (北京 car)'),
        ("cat | dog || 北京", "cat OR dog OR 北京"),
        ("cat && dog", "cat dog"),
        ("cat 。", "cat"),
        ("。 ANDNOT cat", "NOT cat"),
        ("*:*", "*"),
        ("NOT year:>9", "year:<=9"),
        ("year: > 10", "year:(11 OR 12)"),
        ('year:<"10"', "year:[TO 9]"),
        ("cat OR dog car", "(cat OR dog) AND car"),
        ("cart~2/2", "ca*"),
    ],
)
def test_a_query_has_its_obvious_meaning(index, typed, meant):
    assert hits(index, typed) == hits(index, meant) != set()


def test_a_file_name_is_found_as_search_shows_it(index):
    (name,) = index.search("cat", limit=1)["filename"]
    for query in (f"filename:{name}", f'filename:"{name}"', f"(filename:{name}) cat"):
        assert index.search(query)["filename"] == [name]


@pytest.mark.parametrize(
    ("query", "remark"),
    [("cat or dog", "The operator is OR"), ("classname:体肓", 'has the classname "体肓"')],
)
def test_no_hits_come_with_the_likely_slip(index, query, remark):
    assert remark in index.search(query).warnings[0]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ('cat "dog', 'never closed, at character 5: cat ▶"dog'),
        ("cat (dog", "never closed, at character 5: cat ▶(dog"),
        ("cat) dog", "never opened, at character 4"),
        ("cat ()", "missing before )"),
        ("OR cat", "missing before OR"),
        ("cat AND OR dog", "missing before OR"),
        ("cat NOT", "missing after NOT"),
        ("year:", "missing after year:"),
        ("year:>", "missing after >"),
        ("year:[9 TO", "range is never closed"),
        ("year:NOT 9", "Put NOT before the field"),
        ("cat^x", "^ takes a number"),
        ('"cat"^1.2.3', "^ takes a number"),
        ("(cat dog)~2", "~ goes straight after"),
        ("colour:red", 'no field "colour"'),
        ("(" * 60 + "cat" + ")" * 60, "nests more than"),
        ("cat " * 6000, "longer than"),
        (" ", "empty"),
        ("。", "no letter or digit"),
        (None, "A query is text"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_malformed_query_points_at_its_fault(index, query, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        index.search(query)


def test_any_jumble_gets_hits_or_a_message(index):
    draw = random.Random(0)
    pieces = [*"()\"'*?~^:[]{}<>=-|&/\\. 2“（", "cat", "北", " TO ", "year:", "content:"]
    pieces += [" AND ", " OR ", " NOT ", " ANDNOT ", " ANDMAYBE ", " ", " "]
    answered = 0
    for _ in range(2500):
        query = "".join(draw.choices(pieces, k=draw.randint(1, 7)))
        try:
            answered += index.search(query, limit=1).total <= len(ROWS)
        except UsageError as error:
            assert "\n" not in str(error)
    assert answered > 100


DATES = [
    "2023-12-31 23:59:59",
    "2024-02-01",
    "2024-02-01 08:30:00",
    "2024/2/9",
    "2024年2月28日",
    "2024-02-28T18:00:00+08:00",
    "20241001",
    "soon",
]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("date:[2024-02-01 TO 2024-02-28]", [1, 2, 3, 4, 5]),
        ("date:<=2024-02-01", [0, 1, 2]),
        ("date:>2024/2/1", [3, 4, 5, 6]),
        ("date:<2024-02", [0]),
        ("date:2024-02-01", [1, 2]),
        ("date:2024年2月", [1, 2, 3, 4, 5]),
        ("date:2023", [0]),
        ('date:>="2024-02-01 08:30"', [2, 3, 4, 5, 6]),
        ("date:soon", [7]),
    ],
)
def test_dates_compare_as_dates(index_of, query, rows):
    index = index_of(
        [{"text": f"第{n}条", "date": d} for n, d in enumerate(DATES)],
        keep="date",
        text_column="text",
        label_column="none",
    )
    assert [row["date"] for row in index.where(query).documents()] == [DATES[n] for n in rows]


def test_a_mistyped_class_among_others_is_said(demo):
    query, remark = "class:(财经 OR 体肓 OR 科技)", 'No document has the classname "体肓".'
    for result in (
        demo.select(where=query),
        demo.select(where=query, phrases=True),
        demo.select(target=query),
        demo.info(where=query),
        demo.search(query),
        demo.kwic("市场", where=query),
    ):
        assert remark in result.warnings


def test_kwic_says_that_it_takes_no_operators(demo):
    assert "The OR of 银行 OR 利率 is no operator" in demo.kwic("银行 OR 利率").warnings[0]


def test_a_range_over_dates_of_unknown_order_shows_one(index_of):
    index = index_of([{"text": "很好", "label": "好", "date": "05/01/2024"}], keep="date")
    assert "05/01/2024" in index.info(where="date:>=2024-01-01").warnings[0]


def test_codes_that_look_like_dates_match_exactly(index_of):
    rows = [{"text": "很好", "label": code, "code": code} for code in ("2001", "2001-1", "2001-2")]
    index = index_of(rows, keep="code", text_column="text", label_column="label")
    assert index.search("classname:2001").total == index.search("code:2001").total == 1
