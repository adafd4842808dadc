"""The three pages, used in a real headless browser."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT

import paired_nmn
from model.cli import main
from model.core.output import pages
from model.core.tables import TABLES, Answer, Pair, Passage, Question, Refused, to_table
from model.evaluation.page import explanation_page
from pipeline.reports.browser import write_version_page
from pipeline.store.publish import publish

RELEASED = ROOT / "tests" / "released"
BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
MARKUP = '\U0001f3c8 </script><img src=x onerror="document.title=1"><!-- {{ 7 * 7 }} &amp;'
PASSAGE = f"{MARKUP} Ivo hit a 29-yard field goal in 1486. In 1490 came a 44-yard one."


@pytest.fixture(scope="module")
def browser():
    if not os.environ.get("CI"):  # there, a missing browser is a failure
        pytest.importorskip("playwright")
        if not BROWSER:
            pytest.skip("no Chromium or Chrome on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """A tab in which no script may fail, and nothing may be fetched."""
    tab, faults = browser.new_page(), []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("request", lambda request: request.is_navigation_request() or faults.append(request))
    yield tab
    tab.close()
    assert faults == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def assert_fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.set_viewport_size({"width": 1280, "height": 720})


def published(artifacts, **rows):
    tables = {name: to_table(TABLES[name], rows.get(name, [])) for name in TABLES}
    return publish(artifacts, tables, {"sources": ["mine"], "settings": {}, "stages": {}})


@pytest.fixture(scope="module")
def version(tmp_path_factory):
    """Forty passages, each with one pair. Passage 7 has the lowest score, and 9 a refusal."""
    rows = {name: [] for name in ("passages", "questions", "pairs", "refused")}
    longest = "find-num(find-max-num(find[<b>goals</b>]))"
    for n in range(40):
        asked = Question(f"q{n}", f"p{n}", f"How long? {MARKUP}", program=longest)
        words = "Which zebra's (1+1)?" if n == 5 else "Which?"
        rows["passages"].append(Passage(f"p{n}", PASSAGE))
        rows["questions"] += [
            asked,
            replace(asked, question_id=f"m{n}", question=words, origin="mine"),
        ]
        score = 0.61 if n == 7 else 0.7 + n / 200
        rows["pairs"].append(Pair(f"q{n}", f"m{n}", "mine", "match", 1, 1, "", "", score))
    rows["refused"].append(
        Refused("q9", "x", "mine", "negation", 0, 0, "", "not", 0.9, "Not?", "count(find[not])")
    )
    return published(tmp_path_factory.mktemp("artifacts"), **rows)


@pytest.fixture(scope="module")
def version_url(version):
    [path] = write_version_page(version.path.parent / "page.html", version, version.path)
    return path.as_uri()


def test_the_weakest_pairs_and_the_refused_ones_are_found(page, version_url):
    page.goto(version_url)
    page.select_option("#sort", "weakest")
    assert texts(page, "#passage h2, .source") == ["p7", "mine 0.61"]
    assert texts(page, ".link code") == ["find-max-num(find[<b>goals</b>])"] * 2
    assert texts(page, "#passage .passage") == [PASSAGE] and page.title().startswith("Version")
    page.select_option("#sort", "strongest")
    assert texts(page, "#passage h2") == ["p39"]
    page.select_option("#refusal", "negation")
    assert texts(page, "#matches, #passage h2, .link .id") == ["1 passage", "p9", "x"]
    assert texts(page, ".why") == ["Refused as negation. One side negates the other."]
    assert_fits_a_phone(page)


def test_a_search_reaches_partners_and_marks_its_hits(page, version_url):
    page.goto(version_url)
    page.fill("#search", "ZEBRA\u2019s  (1+")
    assert texts(page, "#matches, #passage h2, .hit") == ["1 passage", "p5", "zebra's (1+"]
    page.fill("#search", "giraffe")
    assert texts(page, "#matches, #passage") == ["0 passages", "Nothing matches."]


def test_controls_and_list_agree_after_back(page, version_url):
    def seen():
        return page.input_value("#search"), *texts(page, "#matches, #passage h2")

    page.goto(version_url)
    page.fill("#search", "p3")
    page.click("#list button:has-text('p31')")
    page.fill("#search", "p12")
    page.go_back()
    assert seen() == ("p3", "11 passages", "p3")
    page.click("#list button:has-text('p31')")
    page.goto("about:blank")
    page.go_back()
    assert seen() == ("p3", "11 passages", "p31")


def test_the_keyboard_gets_past_the_list(page, version_url):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("document.activeElement.dataset.key ?? document.activeElement.id")

    page.goto(version_url)
    page.focus("#sort")
    assert press("Tab", "Enter") == "passage"
    page.focus("#sort")
    assert press("Tab", "Tab", "ArrowDown", "ArrowDown", "Enter") == "row p2"
    assert texts(page, "#passage h2") == ["p2"] and not press("Tab").startswith("row")


def test_a_long_page_is_split_and_a_search_carries_over(page, version, tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "MAX_DATA_BYTES", 10_000)
    paths, listed = write_version_page(tmp_path / "a #1.html", version, tmp_path), []
    page.goto(paths[0].as_uri())
    page.fill("#search", "Ivo")
    for number in range(1, len(paths) + 1):
        page.click(f"#parts a:text-is('{number}')")
        page.wait_for_selector(f"#parts [aria-current]:text-is('{number}')")
        page.wait_for_load_state()
        assert texts(page, ".hit") == ["Ivo"] and len(texts(page, "#data")[0]) <= 10_001
        listed += page.eval_on_selector_all("#list button", "all => all.map(b => b.dataset.key)")
    assert len(paths) > 2 and listed == [f"row p{n}" for n in range(40)]


def test_choosing_a_step_shows_the_matching_step_of_another_program(page, tmp_path):
    answerer, question = (
        paired_nmn.load_run(RELEASED / "format-1" / "run"),
        f"Goal or one? {MARKUP}",
    )
    programs = [
        "find-num(find-max-num(find[one]))",
        "spans(num-compare-gt(find[goal], find[one]))",
    ]
    explained = [(answerer.run, shown) for shown in answerer.ask(PASSAGE, question, programs)]
    (tmp_path / "why.html").write_text(explanation_page(explained), encoding="utf-8")
    page.goto((tmp_path / "why.html").as_uri())
    assert texts(page, "[aria-pressed=true]") == ["find[one]"] * 2 and page.title() == question
    page.click("button[data-module=spans]")
    assert page.eval_on_selector_all(
        ".run section:visible", "all => all.map(s => s.dataset.step)"
    ) == ["2", "3"]
    page.click("button[data-module=num-compare-gt]")
    assert texts(page, ".run + .run section:visible .faint code") == ["find[Goal]", "find[one]"]
    assert "Attention" in texts(page, "#terms dt")
    assert_fits_a_phone(page)


def test_the_errors_of_two_runs(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runs = [str(RELEASED / name / "run") for name in ("format-1", "format-3")]
    wordings = ["How many field goals?", "How long was the longest field goal?", "Who hit it?"]
    asked = [f"{wording} {MARKUP}" for wording in wordings]
    # Each run's own answers are gold for half of the questions.
    answers = [shown for run in runs for shown in paired_nmn.load_run(run).ask(PASSAGE, asked)]
    questions = [
        Question(f"q{n}", "p", shown.question, "validation", answer=Answer(spans=shown.answer))
        for n, shown in enumerate(answers)
    ]
    questions[0] = replace(questions[0], program="find-date(find)", program_rule="dates")
    version = published(tmp_path, passages=[Passage("p", PASSAGE)], questions=questions)
    flags = ["--artifact", str(version.path), "--html", "errors.html", "--details", "rows.parquet"]
    assert main(["evaluate", *runs, *flags, "--json"]) == 0
    result, rows = json.loads(capsys.readouterr().out), pd.read_parquet("rows.parquet")
    page.goto(Path("errors.html").resolve().as_uri())
    lost = sum(map(float, texts(page, "#kinds td:nth-last-child(2)")))
    assert lost == pytest.approx(100 - result["all"]["f1"], abs=0.5)
    assert list(map(float, texts(page, "td[data-label=F1]"))) == sorted(rows.f1)
    page.click("th button:text-is('F1')")
    assert list(map(float, texts(page, "td[data-label=F1]"))) == sorted(rows.f1, reverse=True)
    for outcome, changed in (
        ("mended", rows.em < rows.second_em),
        ("broke", rows.em > rows.second_em),
    ):
        page.select_option("#outcome", outcome)
        assert sorted(texts(page, ".row")) == sorted(rows.question[changed])
        assert result[outcome] == changed.sum() > 0
    page.select_option("#outcome", "misparsed")
    assert texts(page, "td[data-label=kind]") == ["dates"]
    page.select_option("#outcome", "")
    row = rows.iloc[-1]
    page.fill("#search", row.question_id)
    page.click(".row")
    assert texts(page, ".opened .card > p > code") == [row.program, row.second_program]
    for step in page.locator(".node button").all():
        step.click()
        assert texts(page, ".opened .passage") == [PASSAGE] * 2 and texts(page, ".shade")
    assert_fits_a_phone(page)
    page.go_back()
    assert page.locator(".opened").count() == 0 and page.input_value("#search") == row.question_id
