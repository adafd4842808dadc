"""The three pages, used in a real headless browser."""

import html
import io
import json
import os
import shutil
from contextlib import redirect_stdout
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from helpers import ROOT

import paired_nmn
from model.cli import main
from model.core.glossary import KINDS
from model.core.tables import TABLES, Answer, Pair, Passage, Question, Refused, to_table
from model.core.versions import Version
from model.evaluation.explanation import Explanation
from model.evaluation.page import explanation_page
from pipeline.reports.browser import write_version_page
from pipeline.store.publish import publish

RELEASED = ROOT / "tests" / "released"
RUNS = [str(RELEASED / name / "run") for name in ("format-1", "format-3")]
BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
MARKUP = '\U0001f3c8 </script><img src=x onerror="document.title=1"><!-- {{ 7 * 7 }} &amp;'
PASSAGE = f"{MARKUP} Ivo hit a 29-yard field goal in 1486. In 1490 came a 44-yard one."
TALL = PASSAGE + "\n" * 50 + "The end."  # higher than the window
FOREIGN = "He ran 244&#160;yards in Würzburg, Łódź and Besan&#231;on, 1990\u201391, for A&amp;M."
WINDOW = {"width": 1100, "height": 600}
FIGURES = ["-3", "-2.5", "0.25", ".5", "7", "99.71", "99.9", "1,200", "Zed"]  # in order


@pytest.fixture(scope="module")
def tab():
    """One for all tests, as a new one costs more than most of them."""
    if not os.environ.get("CI"):  # there, a missing browser is a failure
        pytest.importorskip("playwright")
        if not BROWSER:
            pytest.skip("no Chromium or Chrome on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-quic", "--disable-gpu", "--in-process-gpu"]
        browser = playwright.chromium.launch(executable_path=BROWSER, args=flags)
        page = browser.new_page(viewport=WINDOW)
        page.faults = []
        page.on("pageerror", lambda error: page.faults.append(error))
        page.on("request", lambda sent: sent.is_navigation_request() or page.faults.append(sent))
        yield page


@pytest.fixture
def page(tab):
    """No script may fail, and nothing may be fetched."""
    tab.faults.clear()
    yield tab
    assert tab.faults == []


def visit(page, path, view=""):
    """A page that is already open only changes its view, which is much quicker."""
    page.goto(f"{path.as_uri()}#{view}")
    page.wait_for_function("() => !document.querySelector('#filters:disabled')")
    page.evaluate("scrollTo(0, 0)")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def press(page, selector):
    """By the keyboard, so that nothing but the page itself scrolls afterwards."""
    page.press(selector, "Enter")


def focused(page):
    return page.evaluate("document.activeElement.dataset.key ?? document.activeElement.id")


def in_view(page, selector):
    """Whether its start is in the window, and neither covered nor cut off."""
    return page.locator(selector).first.evaluate(
        """node => {
            const {left, top} = node.getClientRects()[0];
            return node.contains(document.elementFromPoint(left + 6, top + 6));
        }"""
    )


def scroll_by(page, pixels):
    return page.evaluate(f"scrollBy(0, {pixels}), scrollY")


def assert_fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size(WINDOW)
    assert width <= 320


def published(artifacts, provenance=None, **rows):
    tables = {name: to_table(TABLES[name], rows.get(name, [])) for name in TABLES}
    return publish(artifacts, tables, provenance or {"sources": [], "settings": {}, "stages": {}})


# The page of a version


@pytest.fixture(scope="module")
def version_page(tmp_path_factory):
    """Training passages 0 to 119 have a generated pair each, and one of the test split follows.

    Passage 7 has the lowest score, 9 a refusal and 11 a checked pair.
    """
    rows = {name: [] for name in ("passages", "questions", "pairs", "refused")}
    longest = "find-num(find-max-num(find[<b>goals</b>]))"
    for n in range(120):
        asked = Question(f"q{n}", f"p{n}", f"How long? {MARKUP}", program=longest)
        words = "Which zebra's (1+1)?" if n == 5 else "Which?"
        rows["passages"].append(Passage(f"p{n}", TALL))
        rows["questions"] += [
            replace(asked, program_rule="qdmr"),
            replace(asked, question_id=f"m{n}", question=words, origin="generated"),
        ]
        score = 0.61 if n == 7 else 0.7 + n / 500
        rows["pairs"].append(Pair(f"q{n}", f"m{n}", "generated", "match", 1, 1, "", "", score))
    rows["questions"].append(
        Question("c", "p11", "How far?", origin="checked", program=longest, answer=Answer("44"))
    )
    rows["pairs"].append(Pair("q11", "c", "checked", "amount", 0, 0, "", "", 0.8))
    rows["refused"].append(
        Refused("q9", "x", "generated", "negation", 0, 0, "", "", 0.9, "Not?", "count(find[not])")
    )
    guesses = ("count(find[<b>goals</b>])", "find-num(find[gnus])")
    rows["questions"].append(
        Question(
            "g", "p50", "How many?", program=guesses[0], program_rule="searched", guesses=guesses
        )
    )
    rows["refused"].append(Refused("q9", "", "template", "negation", 0, 0, "", ""))
    rows["questions"].append(Question("twin", "p3", "How many? Again.", program=longest))
    rows["pairs"].append(Pair("q3", "twin", "generated", "match", 1, 1, "", "", 0.7))
    rows["passages"].append(Passage("last", "Okapis were seen."))
    rows["passages"][60] = Passage("p60", FOREIGN)
    answers = {"answer": Answer("2"), "validated_answers": (Answer("2"), Answer("3"))}
    rows["questions"].append(
        Question("t", "last", "How many?", "test", reject_reason="count_or_figure", **answers)
    )
    provenance = {
        "sources": ["checked", "generated", "template"],
        "settings": {"GeneratedPairs": {"threshold": 0.6, "rule": "strict"}},
        "stages": {"GeneratedCandidates": {"fingerprint": "absent"}},
    }
    artifacts = tmp_path_factory.mktemp("artifacts")
    path = artifacts / "a #1.html"
    write_version_page(path, published(artifacts, provenance, **rows), artifacts)
    return path


def test_questions_without_a_program_are_grouped_by_their_opening(page, version_page):
    visit(page, version_page)
    why = "".join(f"1: {KINDS[reason]}" for reason in ("searched", "count_or_figure"))
    assert texts(page, "#openings td") == ["how many? How many?", "2", why]
    press(page, "#openings a")
    assert texts(page, "#matches, #asked") == ["2 passages", "2 matching questions"]
    assert texts(page, ".row .aside") == ["How many?"] * 2  # and not the one that a rule reads
    page.select_option("#reason", "any")
    assert texts(page, "#asked, #passage h2") == ["1 matching question", "last"]
    press(page, ".refused:has-text('template') a")
    assert texts(page, "#passage h2, .source") == ["p9", "refused template"]


def test_entities_are_shown_as_characters_and_a_search_passes_over_accents(page, version_page):
    visit(page, version_page)
    for typed, hit in {
        "244 yards": "244\u00a0yards",
        "244&#160;yards": "244\u00a0yards",
        "wurzburg, lodz": "Würzburg, Łódź",
        "BESANÇON, 1990-91": "Besançon, 1990\u201391",
        "A&M": "A&amp;M",
    }.items():
        page.fill("#search", typed)
        assert texts(page, "#matches, #passage .hit") == ["1 passage", hit]
    for typed in ("[a-z]", "\\", "^-]", "\u0301"):
        page.fill("#search", typed)
    page.fill("#search", "p60")
    assert texts(page, ".passage") == [html.unescape(FOREIGN).replace("&", "&amp;")]


def test_back_returns_the_focus(page, version_page):
    visit(page, version_page, "open=p3")
    for control in (".link button", "#more"):
        press(page, control)
        page.go_back()
        assert page.locator(f"{control}:focus").count() == 1


def test_pairs_are_found_by_score_source_and_refusal(page, version_page):
    visit(page, version_page)
    assert page.locator("img[alt^=Histogram]").count() == 2
    page.select_option("#sort", "weakest")
    assert texts(page, "#passage h2, .source") == ["p7", "generated 0.61"]
    assert texts(page, ".link code") == ["find-max-num(find[<b>goals</b>])"] * 2
    assert texts(page, "#passage .passage") == [TALL] and page.title().startswith("Version")
    assert texts(page, ".kind") == [f"Rule: qdmr. {KINDS['qdmr']}"]
    page.select_option("#sort", "strongest")
    assert texts(page, "#passage h2") == ["p119"]
    page.select_option("#refusal", "negation")
    page.select_option("#source", "generated")
    assert texts(page, "#matches, #passage h2, .link .id") == ["1 passage", "p9", "x"]
    assert texts(page, ".why") == ["Refused as negation. One side negates the other."]
    press(page, "#clear")
    assert texts(page, "#matches, #passage h2") == ["121 passages", "p0"]
    page.select_option("#source", "checked")
    assert texts(page, "#passage h2, .source") == ["p11", "checked 0.80"]
    assert "Its answer: 44" in texts(page, ".link .faint")
    assert_fits_a_phone(page)


def test_filters_and_search_cover_what_is_not_drawn(page, version_page):
    assert [path.name for path in version_page.parent.glob("*.html")] == [version_page.name]
    visit(page, version_page)
    assert page.locator(".row").count() == 100
    page.fill("#search", "ZEBRA\u2019s  (1+")
    assert texts(page, "#matches, #passage h2, .link .hit") == ["1 passage", "p5", "zebra's (1+"]
    assert texts(page, ".row .aside") == ["In the partner: Which zebra's (1+1)?"]
    page.fill("#search", "okapi")
    assert texts(page, ".row .aside, #passage h2") == ["In the passage: Okapis were seen.", "last"]
    page.fill("#search", "giraffe")
    assert texts(page, "#matches, #passage") == ["0 passages", "Nothing matches."]
    press(page, "a:text-is('count_or_figure')")
    assert texts(page, "#matches, .kind")[-1].endswith(KINDS["count_or_figure"])
    assert "Answer: 2 | 3" in texts(page, ".question .faint") and in_view(page, "#search")
    press(page, "#clear")
    page.select_option("#split", "test")
    assert texts(page, "#matches, #passage h2") == ["1 passage", "last"]


def test_searched_programs_are_shown_as_guesses(page, version_page):
    visit(page, version_page)
    assert "guess: count(find) or find-num(find)" in texts(page, "td")
    page.fill("#search", "gnus")
    assert texts(page, ".guess") == [
        "Guess: count(find[<b>goals</b>])",
        "Guess: find-num(find[gnus])",
    ]


def test_back_restores_each_earlier_view(page, version_page):
    def seen():
        return page.input_value("#search"), *texts(page, "#matches, #passage h2")

    visit(page, version_page)
    page.locator("#search").press_sequentially("p3")
    press(page, "[data-key='row p31']")
    page.select_option("#split", "test")
    press(page, "a:text-is('what the terms mean')")
    assert focused(page) == "terms" and in_view(page, "#terms")
    page.go_back()
    assert seen() == ("p3", "0 passages") and in_view(page, ":focus")
    page.go_back()
    assert seen() == ("p3", "11 passages", "p31")
    page.reload()
    page.wait_for_selector(".row")
    assert seen() == ("p3", "11 passages", "p31") and in_view(page, "#passage h2")
    page.go_back()
    assert seen() == ("p3", "11 passages", "p3")
    page.go_back()  # the typing was one step
    assert seen() == ("", "121 passages", "p0")


def test_a_chosen_passage_is_in_view_and_the_keyboard_gets_past_the_list(page, version_page):
    def after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return focused(page)

    visit(page, version_page)
    page.focus("#sort")
    assert after("Tab", "Enter") == "passage"
    page.focus("#sort")
    assert after("Tab", "Tab", "ArrowDown", "ArrowDown") == "row p2"
    scroll_by(page, 800)
    assert after("Enter") == "row p2" and texts(page, "#passage h2") == ["p2"]
    assert in_view(page, "#passage h2") and in_view(page, ":focus")
    assert after("Tab") == "more"
    assert after("Enter") == "row p100" and in_view(page, ":focus")
    page.select_option("#sort", "weakest")
    assert page.evaluate("document.getElementById('list').scrollTop") == 0


# The page of an explanation


@pytest.fixture(scope="module")
def answerer():
    return paired_nmn.load_run(RUNS[0])


def explain(page, path, answerer, shown, **gold):
    page_text = explanation_page([(answerer.run, one) for one in shown], **gold)
    path.write_text(page_text, encoding="utf-8")
    visit(page, path)


def test_a_step_is_shown_beside_the_one_with_the_same_inputs(page, answerer, tmp_path):
    def chosen():
        return page.eval_on_selector_all("section:visible", "all => all.map(s => s.dataset.step)")

    question = f"Goal or one? {MARKUP}"
    most, least = (f"find-num(find-{end}-num(find[one]))" for end in ("max", "min"))
    programs = [
        f"num-diff({most}, {least})",
        f"num-diff({least}, {most})",
        "spans(num-compare-gt(find[goal], find[one]))",
    ]
    explain(page, tmp_path / "why.html", answerer, answerer.ask(TALL, question, programs))
    assert texts(page, "[aria-pressed=true]") == ["find[one]"] * 3 and page.title() == question
    press(page, "[data-key='0,5']")
    assert chosen()[:2] == ["5", "2"]
    assert "no step with the same inputs" in texts(page, ".unmatched:visible")[0]
    press(page, "button[data-module=num-compare-gt]")
    assert texts(page, "section:visible .faint code") == ["find[Goal]", "find[one]"]
    scroll_by(page, 700)
    assert in_view(page, ".run:last-child > h2") and not in_view(page, ".run:last-child .answer")
    press(page, "a[href='#terms']")
    assert "Attention" in texts(page, "#terms dt")
    page.go_back()
    page.go_back()
    assert chosen()[:2] == ["5", "2"] and focused(page) == "2,2"
    assert_fits_a_phone(page)


def test_two_different_runs_explain_one_question(page, tmp_path, unsure):
    asked = ["--passage", FOREIGN, "--question", "Who won?", "--program", "count(find[won])"]
    assert main(["explain", *RUNS, *asked, "--html", str(tmp_path / "why.html")]) == 0
    visit(page, tmp_path / "why.html")
    assert (
        texts(page, ".run > h2") == RUNS and texts(page, ".confidence") == ["Confidence 0.90"] * 2
    )
    assert [text[:30] for text in texts(page, ".passage:visible")] == [
        html.unescape(FOREIGN)[:30]
    ] * 2
    press(page, "[data-key='1,1']")
    assert texts(page, "[aria-pressed=true]") == ["count"] * 2
    first, second = texts(page, "section:visible table:last-child")
    assert first != second


def test_the_last_step_shows_the_answer(page, tmp_path):
    answerer = paired_nmn.load_run(RUNS[1])
    programs = ["spans(project(find[goal]))", "spans(num-compare-gt(find[goal], find[one]))"]
    shown = answerer.ask(PASSAGE, "Goal or one?", programs)
    explain(page, tmp_path / "why.html", answerer, shown)
    for run, one in enumerate(shown):
        press(page, f"[data-key='{run},{len(one.steps) - 1}']")
        assert texts(page, "section:visible table:last-child b") == list(one.answer)


def test_an_explanation_with_a_gold_answer_and_without_a_program(page, answerer, tmp_path):
    note = "No answer, because the question is too long."
    lost = Explanation(PASSAGE, "Who?", ("",), None, notes=(note,))
    gold = {"gold": "Ivo", "accepted": f"Ivo | {MARKUP}", "gold_program": "spans(find[who])"}
    for shown in ([lost], [lost, answerer.ask(PASSAGE, "Who?")]):
        explain(page, tmp_path / f"{len(shown)}.html", answerer, shown, **gold)
        assert texts(page, "#gold b, #gold code") == ["Ivo", "spans(find[who])", gold["accepted"]]
        assert texts(page, ".passage:visible") == [PASSAGE] * len(shown)
        assert note in texts(page, "nav p") and not texts(page, ".unmatched:visible")


# The page of errors


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """Two runs. Each one's own answers are accepted for three of the first six questions."""
    folder = tmp_path_factory.mktemp("errors")
    wordings = ["How many field goals?", "How long was the longest field goal?", "Who hit it?"]
    asked = [f"{wording} {MARKUP}" for wording in wordings]
    answers = [shown for run in RUNS for shown in paired_nmn.load_run(run).ask(TALL, asked)]
    questions = [
        Question(f"q{n}", "p", shown.question, "validation", answer=Answer(spans=shown.answer))
        for n, shown in enumerate(answers)
    ]
    questions[0] = replace(questions[0], program="find-date(find)", program_rule="date")
    sweden = Answer(spans=("Sweden",))
    questions[1] = replace(questions[1], answer=sweden, validated_answers=(questions[1].answer,))
    for n, figure in enumerate(FIGURES):
        other = Question(f"r{n}", "s", f"How many more {n}?", "validation", answer=Answer(figure))
        questions.append(replace(other, program_rule="percent_not"))
    own = Version.open(RELEASED / "format-3" / "version")
    taught = next(question for question in own.questions() if question.split == "train")
    questions.append(replace(taught, split="validation"))
    passages = {"p": TALL, "s": "Okapis ran."} | own.passages()
    version = published(folder, passages=starmap(Passage, passages.items()), questions=questions)
    for stored in (Version.open(Path(run).with_name("version")) for run in RUNS):
        shutil.copytree(stored.path, version.path.with_name(stored.id))  # where its run looks
    path, details = folder / "errors.html", folder / "rows.parquet"
    flags = ["--artifact", version.path, "--html", path, "--details", details, "--json"]
    with redirect_stdout(io.StringIO()) as printed:
        assert main(["evaluate", *RUNS, *map(str, flags)]) == 0
    result = json.loads(printed.getvalue())
    rows = pd.read_parquet(details)
    return SimpleNamespace(path=path, version=version.path, result=result, rows=rows)


def test_the_errors_of_two_runs(page, errors):
    result, rows = errors.result, errors.rows
    visit(page, errors.path)
    lost = sum(map(float, texts(page, "#kinds td:nth-last-child(2)")))
    assert lost == pytest.approx(100 - result["all"]["f1"], abs=0.5)
    assert list(map(float, texts(page, "td[data-label=F1]"))) == sorted(rows.f1)
    press(page, "[data-key='sort F1']")
    assert list(map(float, texts(page, "td[data-label=F1]"))) == sorted(rows.f1, reverse=True)
    page.evaluate("document.querySelector('tr:nth-child(8) .row').scrollIntoView()")
    assert texts(page, "th .aside") == RUNS and in_view(page, "th .aside")
    for outcome, changed in (
        ("mended", rows.em < rows.second_em),
        ("broke", rows.em > rows.second_em),
    ):
        page.select_option("#outcome", outcome)
        assert sorted(texts(page, ".row")) == sorted(rows.question[changed])
        assert result[outcome] == changed.sum() > 0
    page.select_option("#outcome", "misparsed")
    assert texts(page, "td[data-label=kind]") == ["date"]
    page.select_option("#outcome", "")
    row = rows.iloc[5]
    page.fill("#search", row.question_id)
    page.click(".row")
    assert texts(page, ".opened .card > p > code") == [row.program, row.second_program]
    for step in page.locator(".node button").all():
        step.press("Enter")
        assert texts(page, ".opened .passage") == [TALL] * 2 and texts(page, ".shade")
    scroll_by(page, 700)
    assert texts(page, ".run > h2") == RUNS and in_view(page, ".run + .run > h2")
    assert_fits_a_phone(page)


def test_an_opened_answer_is_shown_as_the_list_shows_it(page, errors):
    visit(page, errors.path, "search=q0")
    page.fill("#search", texts(page, "td[data-label=answer] > span")[0])
    page.click("[data-key='row q0']")
    listed = page.locator("tr:has([data-key='row q0']) [data-label=answer] > span").first
    assert page.locator(".opened .answer > span").first.inner_html() == listed.inner_html()


def test_what_qualifies_a_score_is_said(page, errors, tmp_path, monkeypatch):
    visit(page, errors.path)
    assert errors.result["left_out"] == 1 and "Left out: 1 more" in texts(page, "#left-out")[0]
    assert not errors.result["finished"] and len(texts(page, ".unfinished")) == 2
    monkeypatch.setattr("model.runs.Run.finished", True)
    paired_nmn.evaluate(RUNS[1], artifact=errors.version, html=tmp_path / "errors.html")
    visit(page, tmp_path / "errors.html")
    assert not texts(page, ".unfinished") and "second F1" not in texts(page, "th")
    alone = shutil.copytree(errors.version, tmp_path / "versions" / errors.version.name)
    paired_nmn.evaluate(RUNS[1], artifact=alone, html=tmp_path / "unknown.html")
    visit(page, tmp_path / "unknown.html")
    assert "may have been trained on" in texts(page, "#left-out")[0]


def test_a_right_answer_names_the_accepted_one_that_it_matches(page, errors):
    row = errors.rows.iloc[1]
    assert (row.gold, row.f1, row.matched) == ("Sweden", 100, row.prediction)
    assert row.accepted == f"Sweden | {row.prediction}"
    assert errors.rows.matched.isna().equals(errors.rows.f1 == 0)
    visit(page, errors.path, "outcome=right&search=Sweden")
    assert texts(page, "[data-label=gold] > *") == ["Sweden", f"or {row.prediction}"]
    assert texts(page, "[data-label=answer] > *") == [row.prediction, f"matches {row.prediction}"]


def test_a_kind_is_defined_leads_to_its_questions_and_sorts_by_value(page, errors):
    visit(page, errors.path)
    assert KINDS["percent_not"] in texts(page, "#kinds .faint")
    page.click("#kinds a:text-is('percent_not')")
    assert texts(page, "#meaning") == [f"percent_not. {KINDS['percent_not']}"]
    assert page.input_value("#kind") == "percent_not" and in_view(page, ".row")
    for expected in (FIGURES, FIGURES[::-1]):
        press(page, "[data-key='sort gold']")
        assert texts(page, "[data-label=gold]") == expected
    page.fill("#search", "r3")
    assert texts(page, "[data-label=question] .aside") == ["In the id: r3"]
    press(page, "#clear")
    page.fill("#search", "came a 44")
    assert texts(page, "[data-label=question] .aside")[0].startswith("In the passage: \u2026")


def test_a_kind_keeps_the_search_and_the_order(page, errors):
    visit(page, errors.path, "search=more&sort=gold&reverse=yes")
    page.click("#kinds a:text-is('percent_not')")
    assert page.input_value("#search") == "more"
    assert texts(page, "[data-label=gold]") == FIGURES[::-1]


def test_two_runs_confidences_and_declined_questions(page, tmp_path, unsure):
    questions = [
        Question("a", "p", "Who ran?", "validation", answer=Answer(spans=("Gus",))),
        Question("b", "p", "Who won?", "validation", answer=Answer(spans=("Ivo",))),
        Question("c", "p", "Why?", "validation", unanswerable=True),
    ]
    version = published(tmp_path, passages=[Passage("p", FOREIGN)], questions=questions)
    flags = ["--artifact", str(version.path), "--html", str(tmp_path / "errors.html")]
    assert main(["evaluate", *RUNS, *flags]) == 0
    visit(page, tmp_path / "errors.html")
    assert "with an AUC of 1.00" in page.text_content("body")
    for expected in (["Why?", "Who ran?", "Who won?"], ["Who won?", "Who ran?", "Why?"]):
        press(page, "[data-key='sort second confidence']")
        assert texts(page, ".row") == expected
    assert texts(page, "[data-label=confidence]") == ["0.90", "0.20", "0.05"]
    page.select_option("#outcome", "declined")
    press(page, ".row")
    assert texts(page, "[data-label=gold], [data-label=F1]") == ["(no answer)", "100"]
    assert texts(page, ".run > p.faint:not(.note)") == ["No answer, because it is unsure."] * 2
    assert texts(page, ".node:last-of-type .faint") == ["no result"] * 2
    assert all("244\u00a0yards" in text for text in texts(page, ".opened .passage"))
    assert_fits_a_phone(page)


def test_an_opened_question_is_in_view_and_keeps_its_step(page, errors):
    def step():
        return page.get_attribute(".run [aria-pressed=true]", "data-key")

    visit(page, errors.path, "sort=question&rows=12")
    rows = page.eval_on_selector_all(".row", "all => all.map(row => row.dataset.key)")
    press(page, f"[data-key='{rows[0]}']")
    press(page, "[data-key='step 0 1']")
    result, is_cut = page.locator(".node .faint").first, "n => n.scrollWidth > n.clientWidth"
    assert result.evaluate(is_cut)
    result.click()
    assert step() == "step 0 0" and not result.evaluate(is_cut)
    press(page, "[data-key='step 0 1']")
    press(page, f"[data-key='{rows[1]}']")  # below the first one's passage
    assert focused(page) == rows[1] and in_view(page, ":focus") and in_view(page, ".opened p")
    page.go_back()
    assert step() == "step 0 1" and in_view(page, ":focus")
    for _ in ("close", "open"):
        press(page, f"[data-key='{rows[0]}']")
    assert step() == "step 0 1"
    press(page, "#more")
    assert page.locator(".row").nth(12).get_attribute("data-key") == focused(page)
    assert in_view(page, ":focus") and page.locator(".row").count() == 15


def test_a_users_own_columns_slice_the_details_and_the_page(page, empty_project, monkeypatch):
    monkeypatch.chdir(empty_project.path)
    rows = [
        {"passage": f"Ivo hit {n} goals.", "question": "How many goals?", "answer": n}
        | {"Domain": domain, "kind": "mine", "=note": None}
        for n, domain in enumerate([MARKUP, "cricket", "cricket"])
    ]
    rows[0]["=note"] = "=1+1"
    pd.DataFrame(rows).to_csv("mine.csv", index=False)
    Path("other.csv").write_text("passage,question,answer\nGus hit 2 goals.,How many goals?,2\n")
    empty_project.build("--paths-train=other.csv", "--paths-test=mine.csv", "--sources=template")
    scored = ["evaluate", RUNS[1], "--artifact=latest", "--split=test"]
    assert main([*scored, "--details=rows.csv", "--html=errors.html"]) == 0
    details = pd.read_csv("rows.csv")
    assert details.domain.tolist() == [MARKUP, "cricket", "cricket"]
    assert set(details.your_kind) == {"mine"} and details["'=note"][0] == "'=1+1"
    visit(page, Path("errors.html").resolve())
    assert f"domain: {MARKUP}" in texts(page, "#slices a")
    page.get_by_role("link", name="domain: cricket").click()
    page.wait_for_function("() => document.querySelector('#matches').textContent[0] === '2'")
    assert len(texts(page, "#rows .row")) == 2
