"""The page and the report in headless Chromium, against what the command line prints."""

import json
from pathlib import Path

import pytest
from web_fixtures import (
    HOSTILE,
    HOSTILE_OPTIONS,
    HOSTILE_TERM,
    chromium,
    drawn,
    hostile_rows,
    printed,
    serving,
    sync_api,
    visiting,
)

import tcfs

expect = sync_api.expect
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def assert_lists(page, rows):
    assert rows
    assert page.locator(".list .term").all_text_contents() == rows_of(rows, "term")
    scores = page.locator(".list .number").all_text_contents()
    assert list(map(float, scores)) == pytest.approx(rows_of(rows, "score"), rel=0.005)


def rows_of(rows, column):
    return [row[column] for row in rows]


def assert_inert(page):
    assert page.evaluate("window.hacked") is None
    assert page.locator("img, a[href=x], svg a, svg [style*='font-weight:bold']").count() == 0
    assert HOSTILE_TERM in page.locator("#heat text").all_text_contents()


def search(page, query):
    page.fill("#query", query)
    page.press("#query", "Enter")
    drawn(page, "lists")


def test_exploring_gives_the_command_lines_numbers(browser, demo, run_tcfs):
    with serving(demo.path) as server, visiting(browser, server.address, locale="zh-CN") as page:
        expect(page.locator("#figures")).to_contain_text("150 文档")
        page.click("#language")
        expect(page.locator("#figures")).to_contain_text("150 documents")

        page.fill("#option-min_chi2", "30")
        rows = printed(run_tcfs, "select", demo.path, "--min-chi2", 30)
        assert_lists(drawn(page, "lists"), rows)
        went = set(demo.select()["term"]) - set(rows_of(rows, "term"))
        assert went & set(page.locator(".went del").all_text_contents())
        assert page.text_content("#command") == demo.command(min_chi2=30.0)
        with page.expect_download() as download:
            page.click("#downloads >> text=JSON")
        assert json.loads(Path(download.value.path()).read_bytes()) == rows

        first = rows[0]
        page.locator(".list .term").first.press("Enter")
        for cell in "ABCD":
            expect(page.locator(f"#cell-{cell}")).to_have_text(str(first[cell]))
        page.locator("#term .context").first.click()
        filename = demo.examples(first["term"], first["class"])[0]["filename"]
        expect(page.locator("dialog .text")).to_have_text(demo.document(filename)["text"])
        expect(page.locator("dialog mark").first).to_have_text(first["term"])
        page.click("dialog .close")
        page.click("#term .close")

        page.locator(".list li").first.hover()
        page.locator(".list .hide").first.click()
        search(page, "year:2023")
        words = "--min-chi2", 30, "--hide", first["term"], "--where", "year:2023"
        rows = printed(run_tcfs, "select", demo.path, *words)
        assert_lists(page, rows)
        expect(page.locator("#hits h2")).to_contain_text(str(demo.search("year:2023").total))
        page.reload()
        assert_lists(drawn(page, "lists"), rows)
        page.go_back()
        expect(page.locator("#hits")).to_be_hidden()

        page.click("#reset")
        for stop in "1234":  # a drag: only where it ends may stay on the screen
            page.fill("#slider-min_df", stop)
        assert_lists(drawn(page, "lists"), demo.select(min_df=7))
        page.fill("#option-top", "30")  # more than are drawn at once
        page.fill("#slider-min_df", "1")
        assert_lists(drawn(page), demo.select(top=30, min_df=2))
        page.select_option("#option-method", "ig")
        assert_lists(drawn(page), demo.select("ig", top=30, min_df=2))
        search(page, "(比赛")
        expect(page.locator("#error")).to_contain_text("never closed")


def test_markup_in_a_corpus_or_query_is_shown_as_text(browser, index_of, tmp_path):
    index = index_of(hostile_rows(), **HOSTILE_OPTIONS)
    with serving(index.path) as server, visiting(browser, server.address) as page:
        assert HOSTILE in page.locator(".list h3").all_text_contents()
        page.locator(".list .term", has_text=HOSTILE_TERM).click()
        page.locator("#term .context").first.click()
        expect(page.locator("dialog h2")).to_contain_text(HOSTILE)
        expect(page.locator("dialog .text")).to_contain_text(HOSTILE)
        expect(page.locator("dialog mark")).to_have_text(HOSTILE_TERM)
        assert_inert(drawn(page))
        page.keyboard.press("Escape")
        search(page, f'apple OR pear OR "{HOSTILE}"')
        expect(page.locator("#command")).to_contain_text(HOSTILE)
        assert_inert(drawn(page))

    index.report(tmp_path / "report.html")
    with visiting(browser, (tmp_path / "report.html").as_uri()) as page:
        assert_lists(page, index.select())
        expect(page.locator(".example").first).to_contain_text(HOSTILE)
        expect(page.locator(".finding").first).to_contain_text("Tiny classes")
        assert page.locator(".scatter .point").count()
        assert_inert(page)


def test_an_unlabelled_index_is_searched_and_new_commits_are_followed(browser, tmp_path):
    path, texts = tmp_path / "index", ["apple pie", "apple tart", "leek soup"]
    tcfs.build(path, [{"text": text} for text in texts])
    narrow = {"viewport": {"width": 380, "height": 700}}
    with serving(path) as server, visiting(browser, server.address, **narrow) as page:
        expect(page.locator("#error")).to_contain_text("no classes to compare")
        search(page, "apple")
        assert_lists(page, tcfs.open(path).select(target="apple"))
        page.click("#hits >> text=Clear")

        tcfs.build(path, [(f"word{n} dish", f"class{n}") for n in range(40)], source_name="more")
        expect(page.locator(".list")).to_have_count(12)
        page.fill("#class-filter", "class37")
        page.click(".tile")
        expect(page.locator(".list .term")).to_have_text(["word37"])
        assert drawn(page).evaluate("document.documentElement.scrollWidth") == 380
