import itertools
import math
import random

import pytest
import torch
from lessons import PAIRS, PASSAGES, QUESTIONS, random_program
from plain_executor import PlainExecutor

from model.core.errors import InputError
from model.core.language import MODULES, ROOT_TYPES, Type, call, parse
from model.core.tables import Answer, Question
from model.encoding.packing import Item
from model.evaluation.predict import Predictor
from model.nmn.execution.executor import compile_program, execute
from model.nmn.parsing.grammar import Grammar
from model.objectives.losses import tagging_loss
from model.objectives.objective import Objective
from model.objectives.preparation import build_examples
from model.runs import FORMAT_1_SETTINGS
from model.training.distributed import World
from model.training.loop import Trainer


def items_of(network, passages=PASSAGES):
    read = [network.featurize.passage(text) for text in passages.values()]
    return [Item(p, network.featurize.question(q.question)) for q in QUESTIONS for p in read]


def run_all(network, items, programs):
    """Every node's output for each program, from one batch."""
    scene = network.encode(items)
    derivations = [network.grammar.derive(program) for program in programs]
    _, attention = network.parser(
        scene.encoded, scene.batch.question_mask, [d.actions for d in derivations]
    )
    steps = list(map(compile_program, programs, derivations))
    roots = [(at, len(program) - 1) for at, program in enumerate(steps)]
    trace = execute(network.neural_modules, scene, steps, attention, roots)
    return [[trace.gather([(at, node)]) for node in range(root + 1)] for at, root in roots]


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("quick", {}),
        ("quick", {"pack_tokens": 20}),
        ("quick", {"encoding": "joint"}),
        ("quick", FORMAT_1_SETTINGS),
        ("quick", {"read_members": False}),
        ("paper", {}),
        ("paper", {"convert_attention": True}),
    ],
)
@torch.no_grad()
def test_a_batch_gives_what_the_plain_executor_gives_for_each_question_alone(
    make_network, preset, changes, monkeypatch
):
    monkeypatch.setattr("model.nmn.exact.symbolic.MOST_OUTCOMES", 10**6)
    network, rng = make_network(preset, score_scale=1, **changes).eval(), random.Random(0)
    for order in network.neural_modules.orders.values():
        order.by_order.reset_parameters()
    long = f"{PASSAGES['war']} It rained from 9 June to 2 February." + " The king fled." * 70
    items = items_of(network, PASSAGES | {"long": long})
    # Each module is some program's top one.
    tops = [
        random_program(rng, MODULES[module].output, 1, module)
        for module in itertools.islice(itertools.cycle(MODULES), len(items))
    ]
    programs = [call("spans", top) if top.type is Type.ATTENTION else top for top in tops]
    assert len(items) >= len(MODULES)
    for item, program, outputs in zip(
        items, programs, run_all(network, items, programs), strict=True
    ):
        plain = PlainExecutor(network, item).run(program)
        for node, fast, slow in zip(program.post_order(), outputs, plain, strict=True):
            if node.type is Type.ATTENTION and not slow.sum() > 1e-18:
                break  # a certain tie, or an empty set: the rest is the logarithm of zero
            if isinstance(slow, dict):
                found = {
                    code: fast.log_probability(torch.tensor([code])).exp().item() for code in slow
                }
                assert found == pytest.approx({k: float(p) for k, p in slow.items()}, abs=2e-4)
                assert fast.log_p.exp().sum() == pytest.approx(sum(found.values()), abs=2e-4)
            else:
                found = fast[0].sigmoid() if node.type is Type.SPANS else fast[0].exp()
                torch.testing.assert_close(found[: len(slow)], slow, atol=1e-5, rtol=2e-3)
                assert not found[len(slow) :].any()


def test_a_tiny_model_overfits_every_root_type(make_network):
    assert {parse(question.program).type for question in QUESTIONS} == set(ROOT_TYPES)
    network = make_network(epochs=200, learning_rate=3e-3, head_learning_rate=1e-2)
    examples, _ = build_examples(network, PASSAGES, QUESTIONS, PAIRS)
    trainer = Trainer(network, examples, World(torch.device("cpu")), Objective(network))
    for _ in range(trainer.total_steps):
        trainer.update(examples)
    blind = [Question(q.question_id, q.passage_id, q.question) for q in QUESTIONS]
    predictions = Predictor(network, PASSAGES).predict(blind)
    assert [p.program.shape for p in predictions] == [parse(q.program).shape for q in QUESTIONS]
    assert [p.answer for p in predictions] == [q.answer.spans for q in QUESTIONS]
    assert str(predictions[0].program) == "count(find[field goals])"


@pytest.mark.parametrize("most", [2, 3, 6, 9])
def test_the_parser_finishes_within_its_actions_if_any_program_fits(make_network, most):
    network = make_network(max_actions=most).eval()
    for prediction in network.predict(items_of(network)):
        assert len(network.grammar.derive(prediction.program).actions) <= most


def test_an_unfinished_program_answers_nothing(make_network):
    network = make_network(max_actions=1).eval()
    assert {(p.answer, p.program) for p in network.predict(items_of(network))} == {(("",), None)}


def answer(network, passage, question, program):
    item = Item(network.featurize.passage(passage), network.featurize.question(question))
    return network.eval().predict([item], [parse(program)])[0]


@pytest.mark.parametrize(
    ("passage", "program", "reason"),
    [
        ("No figures here.", "find-num(find)", "needs numbers, and the passage has none"),
        ("No figures here.", "sum-num(find)", "needs numbers"),
        ("No figures here.", "spans(project(find-max-num(find)))", "needs numbers"),
        ("It had 40 men.", "time-diff(find, find)", "needs dates, and the passage has none"),
        ("It had 40 men.", "spans(date-compare-lt(find, find))", "needs dates"),
        ("It had 40 men.", "count(filter-num-gt(find, question-num))", "the question has none"),
        ("It was in May 1702.", "day-diff(find, find)", "allow no result"),
    ],
)
def test_a_program_without_the_mentions_it_needs_says_why(make_network, passage, program, reason):
    prediction = answer(make_network(), passage, "How many?", program)
    assert prediction.answer == ("",)
    assert reason in prediction.reason


@pytest.mark.parametrize(
    ("passage", "changes", "number"),
    [
        ("0 men came.", {}, "0"),
        ("A low of -5 degrees.", {}, "-5"),
        ("They had twenty-three ships.", {}, "23"),
        ("They had twenty-three ships.", {"mentions": "basic"}, "3"),
    ],
)
def test_a_stated_number_is_answered_as_the_run_reads_it(make_network, passage, changes, number):
    prediction = answer(make_network(**changes), passage, "How many?", "find-num(find)")
    assert (prediction.answer, prediction.reason) == ((number,), "")


@pytest.mark.parametrize(("module", "number"), [("num-add", "47"), ("num-diff", "33")])
def test_arithmetic_never_uses_one_mention_twice(make_network, module, number):
    passage, program = "They had 40 men and 7 ships.", f"{module}(find-num(find), find-num(find))"
    assert answer(make_network(), passage, "How many men?", program).answer == (number,)
    assert answer(make_network(), "They had 40 men.", "How many men?", program).answer == ("",)


def test_a_count_above_nine_is_learned(make_network):
    passages = {
        "many": "Prellow made a field goal. " * 13,
        "few": "Prellow made a field goal. " * 2,
    }
    asked = {"question": "How many field goals?", "program": "count(find[field goals])"}
    questions = [
        Question(key, key, answer=Answer(size), **asked)
        for key, size in (("many", "13"), ("few", "2"))
    ]
    network = make_network(epochs=60, learning_rate=3e-3, head_learning_rate=1e-2)
    examples, _ = build_examples(network, passages, questions, [])
    trainer = Trainer(network, examples, World(torch.device("cpu")), Objective(network))
    for _ in range(trainer.total_steps):
        trainer.update(examples)
    assert Predictor(network, passages).answers(questions) == {"many": ("13",), "few": ("2",)}


@torch.no_grad()
def test_a_certain_tie_does_not_depend_on_the_batch(make_network):
    network = make_network().eval()
    items = items_of(
        network, {"one": "The king had 40 men. His army fled.", "many": PASSAGES["game"]}
    )
    program = parse("spans(project(num-compare-gt(find, find)))")
    alone, together = (run_all(network, items[:n], [program] * n)[0][-1][0] for n in (1, 2))
    torch.testing.assert_close(together[: len(alone)], alone, atol=1e-3, rtol=0)


def test_a_comparison_answers_with_the_option_that_its_winner_stands_for(make_network):
    passages = {"p": "There were 5 Danish, 30 Irish and 12 Poles."}
    asked = "Which are {}: Danish people, Poles or Irish folk?"
    program = "spans({0}(find[Irish folk], {0}(find[Poles], find[Danish people])))"
    questions = [
        Question(cue, "p", asked.format(cue), program=program.format(module), answer=answer)
        for cue, module, answer in (
            ("most", "num-compare-gt", Answer(spans=("Irish",))),
            ("fewest", "num-compare-lt", Answer(spans=("Danish",))),
        )
    ]
    network = make_network(epochs=80, learning_rate=3e-3, head_learning_rate=1e-2)
    examples, _ = build_examples(network, passages, questions, [])
    assert [example.question.route for example in examples] == [((4, 0),), ((4, 1), (3, 1))]
    trainer = Trainer(network, examples, World(torch.device("cpu")), Objective(network))
    for _ in range(trainer.total_steps):
        trainer.update(examples)
    answers = Predictor(network, passages).answers(questions)
    assert answers == {"most": ("Irish folk",), "fewest": ("Danish people",)}


def test_an_old_run_refuses_a_module_that_it_never_had():
    with pytest.raises(InputError, match="before the module 'find-last' existed"):
        Grammar(["find", "count"]).derive(parse("count(find-last(find))"))


@pytest.mark.parametrize(("converts", "least"), [(True, 0), (False, 3 * math.log(3))])
def test_the_span_loss_of_a_sure_comparison_can_reach_zero(make_network, converts, least):
    modules = make_network(convert_attention=converts, whole_spans=False).neural_modules
    mask, inside = torch.ones(1, 6, dtype=torch.bool), torch.tensor([[30.0] * 3 + [-30.0] * 3])
    right, wrong = (modules.variants.attention.of_scores(s, mask) for s in (inside, -inside))
    chosen = right.mixed(wrong, torch.tensor([[0.0, -30.0]]))
    loss = tagging_loss(modules.run("spans", None, chosen), [[[range(3)]]])
    assert loss.item() == pytest.approx(least, abs=1e-3)
