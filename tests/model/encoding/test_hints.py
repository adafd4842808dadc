import shutil
import sqlite3
from contextlib import closing

import pytest
import torch
from lessons import PASSAGES, QUESTIONS, objective_of

from model.core.errors import InputError
from model.core.language import parse
from model.core.pretrained.reader import Guess, SpanReader
from model.encoding.packing import Item
from model.nmn.execution.queries import Asking, queries
from model.objectives.preparation import build_examples

LOOKUP = parse("spans(project[Who](find[run]))")


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PAIRED_NMN_CACHE", str(tmp_path / "cache"))


def ask(network, passage=PASSAGES["game"]):
    item = Item(network.featurize.passage(passage), network.featurize.question("Who had a run?"))
    return network.eval().predict([item], [LOOKUP])[0].answer


@pytest.mark.parametrize(
    ("program", "operands", "asked"),
    [
        ("spans(project(find[x]))", False, {0: "Q?", 1: "Q?"}),
        ("spans(project(find-max-num(find[x])))", True, {2: "Q?"}),
        ("find-num(find[x])", False, {0: "Q?"}),
        ("count(find[x])", True, {}),
        ("time-diff(find[x], find[y])", False, {}),
        ("time-diff(find[x], find[y])", True, {0: "When was x?", 1: "When was y?"}),
        ("num-diff(implicit-num, find-num(find[x]))", True, {1: "How many x?"}),
    ],
)
def test_which_steps_consult_the_reader(program, operands, asked):
    found = queries(parse(program), "Q?", operands, Asking())
    assert {at: query.text for at, query in found.items()} == asked


def test_an_option_can_be_asked_for_with_what_it_is_compared_in():
    program = parse("spans(num-compare-gt(find[Lind], find[Okafor]))")
    found = queries(program, "Who won votes, Okafor or Lind?", True, Asking(in_context=True))
    assert found[0].text == "How many won votes Lind?"


def test_steps_follow_the_reader_and_find_still_decides(make_network, models, monkeypatch):
    passage = "Ruskerby fled. " + "The war ended. " * 40 + "Naskow fled."
    monkeypatch.setattr(SpanReader, "read", lambda *_: [Guess(0, 8, 0.9)])
    network = make_network(reader=models / "reader")
    assert ask(network, passage)[0] == "Ruskerby"  # untrained, it may think that several are asked

    def elsewhere(calls):
        scores = torch.full(calls.mask.shape, -30.0)
        scores[:, -3] = 30
        return scores

    monkeypatch.setattr(network.neural_modules.find, "values", lambda: [elsewhere])
    assert "Ruskerby" not in ask(network, passage)[0]


def test_a_second_network_reads_nothing_again(make_network, models, monkeypatch):
    first = ask(make_network(reader=models / "reader"))
    monkeypatch.setattr(SpanReader, "read", lambda *_: pytest.fail("it read again"))
    assert ask(make_network(reader=models / "reader")) == first


def test_a_damaged_guess_is_read_again(make_network, models, tmp_path):
    first = ask(make_network(reader=models / "reader"))
    with closing(sqlite3.connect(tmp_path / "cache" / "guesses.sqlite")) as store, store:
        assert store.execute("update memo set value = '[[200000, 3]]'").rowcount
    assert ask(make_network(reader=models / "reader")) == first


def test_a_cache_that_cannot_be_written_changes_nothing(make_network, models, tmp_path):
    (tmp_path / "cache").write_text("a file")
    unkept = ask(make_network(reader=models / "reader"))
    (tmp_path / "cache").unlink()
    assert ask(make_network(reader=models / "reader")) == unkept


def test_a_saved_network_brings_its_reader(make_network, models, tmp_path):
    shutil.copytree(models / "reader", tmp_path / "reader")
    network = make_network(reader=tmp_path / "reader")
    network.encoder.save(tmp_path / "saved")
    shutil.rmtree(tmp_path / "reader")
    copy = network.parts.network(tmp_path / "saved")
    copy.load_state_dict(network.state_dict())
    assert ask(copy) == ask(network)
    shutil.rmtree(tmp_path / "saved" / "reader")
    with pytest.raises(InputError, match="damaged: it has no reader"):
        network.parts.network(tmp_path / "saved")


def test_training_reaches_the_weights_that_read_hints(make_network, models):
    network = make_network(reader=models / "reader", reader_steps="all")
    examples, _ = build_examples(network, PASSAGES, QUESTIONS, [])
    objective = objective_of(network)
    sum(objective(examples, objective.totals(examples)).values()).backward()
    modules = network.neural_modules
    assert modules.find["HintScorer"].trust.bias.grad.any()
    assert modules.project.hints.trust.bias.grad.any()


def test_an_encoder_in_a_folder_gets_the_default_reader(make_network, models, monkeypatch):
    monkeypatch.setattr("model.settings.DEFAULT_READER", str(models / "reader"))
    assert make_network(reader="auto").encoder.hinter.name == str(models / "reader")
    monkeypatch.setattr("model.settings.DEFAULT_READER", "./absent")
    with pytest.raises(InputError, match="to do without it, --set reader=none"):
        make_network(reader="auto")
