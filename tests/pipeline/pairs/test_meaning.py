"""The strict rule."""

from collections import Counter
from dataclasses import asdict

import pyarrow as pa
import pytest

from model.core.errors import InputError
from model.core.tables import Question, read_table, to_rows
from pipeline.pairs.checking.entailment import Judge
from pipeline.pairs.checking.meaning import Comparer
from pipeline.pairs.mining.matching import Candidate, best_matches, refusals
from pipeline.pairs.mining.scoring import load_scorer, score_passage

PASSAGE = (
    "Then Jay Feely kicked a field goal, and Eli Manning threw a touchdown pass to Moss. "
    "Later Peyton Manning ran. The town had 500 households and 300 families, and 4% were "
    "African American. In 1701 General Orlov declared the province of Syr a free republic."
)


@pytest.mark.parametrize(
    ("argument", "other", "verdict"),
    [
        ("field goal", "the Field Goals", "same"),
        ("TD passes", "passing touchdowns", "same"),
        ("FGs in the 1st half", "first-half field goals", "same"),
        ("field goals did Jay Feely kick", "Feely's field goal", "same"),
        ("touchdowns did Eli Manning throw", "yards of touchdown passes of Eli Manning", "same"),
        ("the year that the fort fell", "the fall of the fort", "same"),
        ("percent born in the EU", "people born in the European Union", "same"),
        ("unmarried women", "women who weren't married", "same"),
        ("Swedes or Danes", "Danes or Swedes", "same"),
        ("Syr declared a free republic", "Orlov declared Syr a free republic", "same"),
        ("he declared Syr a free republic", "Orlov declared Syr a free republic", "same"),
        ("Syr declared a republic", "Syr declared a republic in 1701", "same"),
        ("Orlovv's TD catch", "Orlov's touchdown pass", "same"),
        ("families living in Lassen County", "families", "same"),
        ("families in Ems", "families in Ulm", "names"),
        ("he executed", "executed", "names"),
        ("between 20 and 30", "20 or 30", "numbers"),
        ("Feely's field goals", "Gould's field goals", "names"),
        ("field goals", "feely field goals", "names"),
        ("Eli Manning's passes", "Manning's passes", "names"),
        ("African American", "American", "names"),
        ("18 to 24", "25 to 44", "numbers"),
        ("births in 2007", "births", "numbers"),
        ("5 million soldiers", "5 thousand soldiers", "numbers"),
        ("goals in the first half", "goals in the 2nd half", "periods"),
        ("rain in June", "rain in July", "periods"),
        ("the first siege", "the last siege", "ordinals"),
        ("Hispanic whites", "non-Hispanic whites", "negation"),
        ("institutionalized people", "non-institutionalized people", "negation"),
        ("legal entries", "illegal entries", "negation"),
        ("people under 18", "people older than 18", "opposites"),
        ("people aged <18", "people aged >18", "opposites"),
        ("people aged 65+", "people aged 65", "opposites"),
        ("people aged 65+", "people aged 65 or older", "same"),
        ("days at -5 degrees", "days at 5 degrees", "opposites"),
        ("days at \u22125 degrees", "days at minus 5 degrees", "same"),
        ("people aged 18 -24", "people aged 18-24", "same"),
        ("a rate of .5", "a rate of 5", "numbers"),
        ("tickets at $5", "tickets at \u20ac5", "numbers"),
        ("tickets at $5", "tickets at \u20a65", "numbers"),
        ("tickets at \u00a35 million", "tickets at 5 million euros", "numbers"),
        ("tickets at $5", "tickets at 5 dollars", "same"),
        ("a rise of 5%", "a rise of $5", "numbers"),
        ("a siege of 5 days", "a siege of 5 years", "numbers"),
        ("runs of 5 km", "runs of 5 miles", "numbers"),
        ("3/4 of the vote", "4/3 of the vote", "numbers"),
        ("3/4 of the vote", "3-4 of the vote", "numbers"),
        ("the 21-17 win", "the 17-21 win", "numbers"),
        ("the 21-17 win", "the 21 to 17 win", "same"),
        ("a 2:1 ratio", "a 1:2 ratio", "numbers"),
        ("between 18 and 24", "18-24", "same"),
        ("version 3.10", "version 3.1", "numbers"),
        ("5 wins and 3 losses", "3 wins, 5 losses", "roles"),
        ("C++ users", "C# users", "names"),
        ("c++ users", "C users", "names"),
        ("c++ users", "users of C++", "same"),
        ("grade A+", "grade A-", "names"),
        ("grade A students", "grade students", "names"),
        ("people aged <5", "people aged \u22645", "opposites"),
        ("households", "families", "siblings"),
        ("homes in the city", "homes in the county", "siblings"),
        ("passes to Moss", "passes from Moss", "roles"),
        ("France attacked Spain", "Spain attacked France", "roles"),
        ("touchdowns", "touchdown passes", "narrower"),
        ("the siege began", "the siege started", "undecided"),
        ("the siege began", "the siege ended", "undecided"),
    ],
)
def test_verdicts(argument, other, verdict):
    comparer = Comparer(PASSAGE)
    assert comparer.verdict(argument, other) == comparer.verdict(other, argument) == verdict


def test_the_judge_is_asked_only_what_the_words_leave_open(models):
    arguments = {"a": "the siege began", "b": "the siege started", "c": "the siege of 1701"}
    questions = [Question(k, "p", "?", program=f"count(find[{v}])") for k, v in arguments.items()]
    judge, asked = Judge(str(models / "judge"), "cpu"), []

    def entail(pairs):
        asked.extend(pairs)
        return judge.both_ways(pairs)

    scorer = load_scorer(str(models / "bert"), 0, "cpu")
    rows = score_passage(PASSAGE, questions, questions, scorer, "", entail)
    assert asked == [(arguments["a"], arguments["b"])]
    [backwards] = judge.both_ways([asked[0][::-1]])
    stored = {r.question_id + r.partner_id: r.entailment for r in rows if r.entailment is not None}
    assert stored == pytest.approx({"ab": backwards, "ba": backwards}, abs=1e-4)


def test_the_judge_finds_no_paraphrase_in_what_it_cannot_read_whole(models):
    long, short = "the siege " * 40, "the siege "
    pairs = [(f"{start}began", f"{start}ended") for start in (long, short)]
    cut, whole = Judge(str(models / "judge"), "cpu").both_ways(pairs)
    assert cut == 0 < whole


def test_a_model_without_an_entailment_label_is_refused(models):
    with pytest.raises(InputError, match="no label 'entailment'"):
        Judge(str(models / "bert"), "cpu")


def test_strict_keeps_the_best_candidate_that_means_the_same_and_explains_the_rest():
    def candidate(partner, score, verdict, entailment=None):
        return Candidate("p", "q", partner, 0, 0, "a", "b", (), (), score, verdict, entailment)

    candidates = [
        candidate("sibling", 0.99, "siblings"),
        candidate("opposite", 0.95, "undecided", 0.1),
        candidate("paraphrase", 0.9, "undecided", 0.9),
        candidate("plural", 0.8, "same"),
        candidate("far", 0.3, "names"),
    ]
    best = {rule: best_matches(candidates, "found", 0.6, rule) for rule in ("paper", "strict")}
    assert [pair.partner_id for pair in best["paper"] + best["strict"]] == ["sibling", "paraphrase"]
    assert [(row.partner_id, row.reason) for row in refusals(candidates, 0.6, "strict")] == [
        ("sibling", "siblings"),
        ("opposite", "meaning"),
    ]


@pytest.mark.parametrize(
    ("short", "long", "names", "paired"),
    [
        ("Telugu", "speak Telugu", ("telugu",), True),
        ("Independent", "American Independent", ("independent",), False),
        ("Truce of Selim", "signing the Truce of Selim", ("selim",), True),
        ("Truce of Selim", "the Truce of Selim was signed", ("selim",), True),
        ("Truce of Selim", "the Truce of Selim expire", ("selim",), False),
        ("Touchdowns", "touchdown passes", (), False),
        ("Danish fleet", "Danish fleet losses", ("danish",), False),
    ],
)
def test_only_a_bare_name_stands_for_a_longer_phrase(short, long, names, paired):
    for arguments in ((short, long), (long, short)):
        candidate = Candidate("p", "q", "r", 0, 0, *arguments, names, names, 0.9, "narrower")
        assert bool(best_matches([candidate], "found", 0.6, "strict")) == paired


def test_scores_stored_without_verdicts_still_serve():
    row = asdict(Candidate("p", "q", "r", 0, 0, "a", "b", ("x",), ("x",), 0.9))
    del row["verdict"], row["entailment"]
    candidates = to_rows(Candidate, pa.Table.from_pylist([row]))
    assert len(best_matches(candidates, "found", 0.6, "paper")) == 1
    assert [row.reason for row in refusals(candidates, 0.6, "strict")] == ["unchecked"]


def test_refusals_are_stored_and_counted_and_a_rule_change_loads_no_model(project):
    refused = read_table(project.stage("FoundPairs") / "refused.parquet").to_pylist()
    counts = project.version().manifest["stages"]["FoundPairs"]["counts"]
    reasons = Counter(f"refused.{row['reason']}" for row in refused)
    assert "refused.names" in reasons and reasons.items() <= counts.items()
    changed = project.build("--FoundPairs-rule", "paper", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in changed.stderr.splitlines()}
    assert "pyarrow" in imported and not imported & {"torch", "spacy", "lemminflect"}
    assert project.version().manifest["stages"]["FoundPairs"]["counts"]["pairs"] > counts["pairs"]
