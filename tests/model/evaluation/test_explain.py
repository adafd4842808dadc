"""`explain`, and what the pages hold. tests/test_pages.py tries them in a browser."""

import json
import re
from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path

import pytest
from helpers import ROOT, drop_file

from model.cli import main
from model.core.language import MODULES, ROOT_TYPES, Node, Type, parse
from model.core.versions import Version
from model.evaluation.explain import explain
from model.evaluation.page import matching_step
from model.nmn.network import Network
from model.runs import Run
from pipeline.reports.browser import write_version_page
from pipeline.reports.sweep import scores_of_version, sweep

RELEASED = ROOT / "tests" / "released" / "format-1"
MARKUP = '</script><img src=x onerror="document.title=1"><!-- {{ 7 * 7 }} &amp; \U0001f3c8'
PASSAGE = f"On 7 April 1486 Ivo hit a 29-yard field goal. {MARKUP} In 1490 came a 44-yard one."
QUESTION = "How long was the longest field goal over 20 yards? </script><img src=x> \U0001f3c8"
LONGEST = "find-num(find-max-num(find[field goal]))"


def ask(*flags, runs=1, passage=PASSAGE):
    texts = ["--passage", passage, "--question", QUESTION]
    return main(["explain", *[str(RELEASED / "run")] * runs, *texts, *map(str, flags)])


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def links(self):
        values = [a[key] for _, a in self.tags for key in ("src", "href", "onerror") if key in a]
        return [value for value in values if not value.startswith(("data:", "#"))]


def smallest_program(module):
    making = {Type.ATTENTION: "find", Type.NUMBER: "find-num", Type.COUNT: "count"}
    return Node(module, tuple(smallest_program(making[kind]) for kind in MODULES[module].inputs))


def test_every_module_is_explained(make_network):
    network = make_network()
    for module in MODULES:
        program = smallest_program(module)
        program = program if program.type in ROOT_TYPES else Node("spans", (program,))
        shown = explain(network, PASSAGE, QUESTION, program)
        assert [step.module for step in shown.steps] == [n.module for n in program.post_order()]
        assert all(step.call in str(shown) for step in shown.steps)
        for step in shown.steps:
            chances = [entry.probability for entry in step.top]
            assert chances == sorted(chances, reverse=True) and max(chances, default=0) < 1.001


@pytest.mark.parametrize("preset", ["quick", "paper"])
def test_the_last_step_lists_the_answers_spans(make_network, preset):
    network = make_network(preset)
    for program in ("spans(find)", "spans(project(find))", "spans(num-compare-gt(find, find))"):
        shown = explain(network, PASSAGE, QUESTION, parse(program))
        assert tuple(span.text for span in shown.steps[-1].top) == shown.answer != ("",)
        assert all(0 < span.probability <= 1 for span in shown.steps[-1].top)


def test_a_comparison_ends_with_the_option_that_won(make_network):
    program = parse("spans(num-compare-gt(find[goal], num-compare-gt(find[yards], find[long])))")
    shown = explain(make_network(), PASSAGE, QUESTION, program)
    *_, inner, outer, root = shown.steps
    chances = {"goal": outer.wins[0]}
    chances |= {"yards": outer.wins[1] * inner.wins[0], "long": outer.wins[1] * inner.wins[1]}
    [won] = root.top
    assert (won.text,) == shown.answer and won.probability == pytest.approx(chances[won.text])
    assert root.passage == shown.steps[list(chances).index(won.text)].passage
    assert "the option that wins" in str(shown)


def test_a_typed_program_runs_on_its_own_words(capsys):
    assert ask("--program", LONGEST, "--json") == 0
    shown = json.loads(capsys.readouterr().out)
    find, largest, number = shown["steps"]
    assert shown["program"] == LONGEST and (largest["inputs"], number["inputs"]) == ([0], [1])
    assert [QUESTION[word["start"] : word["end"]] for word in find["question"]] == ["field", "goal"]
    assert all(f"{s['before']}{s['text']}{s['after']}" in PASSAGE for s in find["top"])
    assert shown["answer"] == [number["top"][0]["text"]]
    assert {"29", "44"} <= {value["text"] for value in largest["read"][0]}
    assert ask("--program", "find-date(find)") == 0
    assert "7 April 1486" in capsys.readouterr().out


def test_the_answer_is_the_one_that_predict_gives(tmp_path, capsys):
    file = drop_file(tmp_path / "q.json", {"p": (PASSAGE, [{"question": QUESTION}])})
    assert main(["predict", str(RELEASED / "run"), str(file)]) == 0
    [predicted] = json.loads(capsys.readouterr().out).values()
    assert ask("--json") == 0
    assert json.loads(capsys.readouterr().out)["answer"] in (predicted, [predicted])


def test_a_bound_that_the_question_lacks_is_reported(make_network):
    network, program = make_network(), parse("count(filter-num-gt(find, question-num))")
    assert "states no number" in explain(network, PASSAGE, "How many?", program).notes[0]
    assert explain(network, PASSAGE, "How many over 30?", program).notes == ()


def test_a_missing_answer_has_its_reason(make_network, tmp_path, monkeypatch, capsys):
    network, program = make_network(), parse("find-date(find)")
    reason = "the program needs dates, and the passage has none"
    shown = explain(network, "Ivo hit a goal.", "When?", program)
    assert shown.reason == reason and f"No answer, because {reason}." in str(shown)
    monkeypatch.setattr(
        network, "predict", lambda items, _: Network.predict(network, items, [program])
    )
    monkeypatch.setattr("model.runs.Run.network", lambda *_: network)
    file = drop_file(tmp_path / "q.json", {"p": ("Ivo hit a goal.", [{"question": "When?"}])})
    assert (
        main(["predict", str(RELEASED / "run"), str(file), "--out", str(tmp_path / "a.csv")]) == 0
    )
    assert f"such as p-1, because {reason}" in capsys.readouterr().err
    assert reason in (tmp_path / "a.csv").read_text()


def test_a_declined_question_shows_no_made_up_result(make_network):
    program = parse("num-diff(find-num(find[goal]), find-num(find[Ivo]))")
    shown = explain(make_network(), "Ivo hit a goal.", "Ivo's goal?", program)
    assert shown.reason and "100%" not in "".join(step.likeliest for step in shown.steps[1::2])
    assert [bool(step.top or step.read) for step in shown.steps] == [True, False] * 2 + [False]


def test_the_outputs_say_where_the_rest_went(make_network):
    program = parse("time-diff(find[goal], find[yards])")
    shown = explain(make_network("paper"), PASSAGE, QUESTION, program)
    assert shown.steps[-1].outputs()[-1].text == "no possible value"  # a negative time
    for step in shown.steps:
        for listed in (step.outputs(1), *step.readings(1)):
            assert sum(one.probability for one in listed) == pytest.approx(1, abs=0.1)


def test_a_question_that_is_too_long_has_no_answer(make_network):
    shown = explain(make_network(), PASSAGE, "goal " * 100)
    assert shown.steps == () and "No answer, because the question has more than" in str(shown)


def test_text_that_was_not_read_is_reported(make_network):
    shown = explain(make_network("paper"), "goal " * 400, "Who?")
    assert "does not read the passage's last" in str(shown)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--program", "count(count(find))"], "count takes (Attention) but is given (Count)"),
        (["--program", "find[field goal]"], "wrap it in spans"),
        (["--program", "cuont(find)"], "did you mean 'count'"),
        (["--program", "count(find[penguins])"], "find[penguins]"),
        (["--program", "sum-num(find)"], "trained without the module 'sum-num'"),
        (["--passage", " "], "passage: is empty"),
        (["--question", "caf\udce9"], "not UTF-8"),
        (["--question", "x" * 2001], "question: 2,001 characters"),
        (["--passage", "7 " * 2001], "passage: 2,001 numbers"),
        (["--html", "absent/page.html"], "its folder does not exist"),
        (["--html", "notes.txt"], "notes.txt: its name must end in .html"),
    ],
)
def test_bad_requests(tmp_path, monkeypatch, capsys, flags, message):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text("mine")
    assert ask(*flags) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line and Path("notes.txt").read_text() == "mine"


def test_a_model_without_steps(monkeypatch, capsys):
    network = Run.open(RELEASED / "run").network()
    network.vocabulary = ()
    monkeypatch.setattr(Run, "network", lambda *_: network)
    assert ask() == 1 and "no steps to explain" in capsys.readouterr().err
    version = ["--artifact", str(RELEASED / "version")]
    assert main(["evaluate", str(RELEASED / "run"), *version, "--json"]) == 0
    assert not {"disagreement", "faithfulness"} & json.loads(capsys.readouterr().out).keys()


def test_users_text_stays_text(tmp_path, capsys):
    assert ask("--program", LONGEST, "--html", tmp_path / "page.html", runs=2) == 0
    page = Page(tmp_path / "page.html")
    assert page.text.count(PASSAGE) == 8 and QUESTION in page.text  # two runs: three steps, or none
    assert page.links() == [] and [tag for tag, _ in page.tags].count("script") == 1
    assert ask(passage="field \x1b[2J goal") == 0
    assert "\x1b" not in capsys.readouterr().out


def test_a_question_of_the_version_is_explained_by_its_id(capsys):
    version = Version.open(RELEASED / "version")
    question = next(q for q in version.questions() if q.program and q.answer.number)
    command = ["explain", str(RELEASED / "run"), "--artifact", str(version.path), "--id"]
    assert main([*command, question.question_id, "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    assert shown["passage"] == version.passages()[question.passage_id] and shown["steps"]
    assert (shown["gold"], shown["gold_program"]) == (question.answer.number, question.program)
    assert main([*command, "absent"]) == 1
    assert "no question has the id 'absent'" in capsys.readouterr().err
    assert main(command[:2]) == 1 and ask("--id", question.question_id) == 1
    assert capsys.readouterr().err.count("either --id, or both") == 2


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("find-num(find[goal])", "find-num(find-max-num(find[goal]))", [0, None]),
        ("time-diff(find[goal], find[yards])", "time-diff(find[yards], find[goal])", [1, 0, 2]),
        ("time-diff(find[goal], find[yards])", "time-diff(find[long], find[goal])", [1, None, 2]),
        ("count(find-min-num(find))", "find-num(find-max-num(filter(find)))", [0, None, None]),
        ("time-diff(find[goal], find[goal])", "time-diff(find[goal], find[goal])", [0, 1, 2]),
        ("count(find[goal])", "count(find[yards])", [0, 1]),
    ],
)
def test_steps_match_by_their_inputs(make_network, ours, theirs, expected):
    network = make_network()
    a, b = (explain(network, PASSAGE, QUESTION, parse(program)) for program in (ours, theirs))
    assert [matching_step(a, at, b) for at in range(len(a.steps))] == expected


def test_an_explanation_draws_itself_in_a_notebook(make_network, tmp_path):
    shown = explain(make_network(), PASSAGE, QUESTION, parse(LONGEST))
    (tmp_path / "cell.html").write_text(shown._repr_html_(), encoding="utf-8")
    page = Page(tmp_path / "cell.html")
    tags = [tag for tag, _ in page.tags]
    assert page.text.count(PASSAGE) == tags.count("details") == 3 and "mark" in tags
    assert page.links() == [] and "script" not in tags


def test_a_versions_page_marks_the_threshold_and_says_what_it_lacks(project):
    def version_page(version, artifacts):
        write_version_page(project.path / "page.html", version, artifacts)
        return (project.path / "page.html").read_text(encoding="utf-8")

    project.build("--FoundPairs-threshold", "0.9")
    version = project.version()
    [everything] = sweep(scores_of_version(version, project.artifacts), [-1])["found"]
    kept = version.manifest["counts"]["pairs"]["found"]
    page = version_page(version, project.artifacts)
    assert f"{kept} kept above the threshold of 0.9" in page
    assert f"the {everything['pairs'] - kept} best matches" in page
    assert b"threshold 0.9" in b64decode(re.search('base64,([^"]+)', page)[1])
    assert all(f">{why}</a>" in page for why in version.manifest["counts"]["reject_reasons"])
    counts = version.manifest["stages"]["FoundPairs"]["counts"]
    refused = [f"{k[8:]}</a> {n}" for k, n in counts.items() if k.startswith("refused.")]
    assert refused and all(entry in page for entry in refused)
    assert "Lower scores are not shown" in version_page(version, project.path / "elsewhere")
    old = Version.open(RELEASED / "version")
    assert f"Version {old.id}" in version_page(old, project.artifacts)


def test_the_sweeps_curve(project):
    assert project.json("sweep", "--plot", "curve.svg")["found"]
    assert re.search(r"0\.5 .* \d\.\d{3} .+ \| ", project.tool("sweep").stdout)  # the last kept
    assert "found: pairs" in (project.path / "curve.svg").read_text()
    assert "must end in .png" in project.tool("sweep", "--plot", "tasks.cfg", ok=False).stderr
