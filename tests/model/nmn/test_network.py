import itertools
import random
import re
from functools import partial

import pytest
import torch
from lessons import PAIRS, PASSAGES, QUESTIONS, fit, random_program
from plain_executor import PlainExecutor

from model.core.errors import InputError
from model.core.language import MODULES, ROOT_TYPES, Type, call, parse
from model.core.tables import Answer, Question
from model.encoding.packing import Item
from model.evaluation.predict import Predictor
from model.nmn.exact.symbolic import Outcomes
from model.nmn.execution.executor import compile_program, execute
from model.nmn.modules.alignment import OrderPrior
from model.nmn.modules.registry import IMPLEMENTATIONS
from model.nmn.parsing.grammar import Grammar
from model.objectives.losses import tagging_loss
from model.objectives.preparation import build_examples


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
        ("quick", {"parts": "plain", "encoding": "joint"}),
        ("quick", {"encoding": "joint"}),
        ("quick", {"like_format": 1}),
        ("quick", {"read_members": False}),
        ("paper", {}),
        ("best", {}),
    ],
)
@torch.no_grad()
def test_a_batch_gives_what_the_plain_executor_gives_for_each_question_alone(
    make_network, preset, changes, monkeypatch
):
    monkeypatch.setattr("model.nmn.exact.symbolic.MOST_OUTCOMES", 10**6)
    changes = dict(changes)
    monkeypatch.setattr("model.encoding.layouts.PACK_TOKENS", changes.pop("pack_tokens", 512))
    network, rng = make_network(preset, score_scale=1, **changes).eval(), random.Random(0)
    for order in (part for part in network.modules() if isinstance(part, OrderPrior)):
        order.by_order.reset_parameters()
    long = f"{PASSAGES['war']} It rained from 9 June to 2 February." + " The king fled." * 70
    items = items_of(network, PASSAGES | {"long": long})
    # Each module is some program's top one.
    tops = [
        random_program(rng, MODULES[module].output, 1, module)
        for module in itertools.islice(itertools.cycle(network.vocabulary), len(items))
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
    network = make_network(epochs=100, learning_rate=3e-3, head_learning_rate=1e-2)
    examples, _ = build_examples(network, PASSAGES, QUESTIONS, PAIRS)
    fit(network, examples)
    blind = [Question(q.question_id, q.passage_id, q.question) for q in QUESTIONS]
    predictions = Predictor(network, PASSAGES).predict(blind)
    assert [p.program.shape for p in predictions] == [parse(q.program).shape for q in QUESTIONS]
    assert [p.answer for p in predictions] == [q.answer.spans for q in QUESTIONS]
    assert str(predictions[0].program) == "count(find[field goals])"


@pytest.mark.parametrize("most", [2, 3, 6, 9])
def test_the_parser_finishes_within_its_actions_if_any_program_fits(make_network, most):
    network = make_network().eval()
    network.parser.max_actions = most
    for prediction in network.predict(items_of(network)):
        assert len(network.grammar.derive(prediction.program).actions) <= most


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
        ("The rate was 0.000004.", {}, "0.000004"),
        ("The rate was 0.0123456.", {}, "0.0123456"),
        ("It cost 31,415,926,535.25 in all.", {}, "31415926535.25"),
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


def sure_of(network, monkeypatch, *stretches):
    """Make the `find`s of a program give these stretches' first wordpieces, one list for each."""

    def find(modules, calls):
        scores = torch.full(calls.mask.shape, -30.0)
        passage = network.featurize.passage(stretches[0])
        for row, (_, node) in enumerate(calls.keys):
            for match in re.finditer(stretches[1 + (node > 0)], stretches[0]):
                scores[row, passage.covering(match.span())[0]] = 30
        return modules.attention.of_scores(scores, calls.mask)

    monkeypatch.setitem(IMPLEMENTATIONS, "find", partial(find))
    for by_distance in network.neural_modules.aligner.priors[0].values():
        by_distance.weights.data *= 20
    return network


DIFFERENCE = "num-diff(find-num(find), find-num(find))"


@pytest.mark.parametrize(
    ("program", "passage", "first", "second", "result"),
    [
        ("sum-num(find)", "He won 10 points. " * 10, "10", "", "100"),
        (DIFFERENCE, "A had 40 men, B had 40, and C had 33.", "40(?= m)", "40,", "0"),
        (DIFFERENCE, "It went from 0.000004 to 0.0000015.", "0.000004", "0.0000015", "0.0000025"),
        (
            "find-num(find-max-num(find))",
            "Rates were 0.000004 and 0.000002.",
            r"0\.",
            "",
            "0.000004",
        ),
        (
            "time-diff(find, find)",
            "A fell in 1702, B in 1702. C fell in 1709.",
            "1702,",
            r"1702\.",
            "0",
        ),
        ("count(find)", "A kite flew at 0.000004. " * 3, "kite", "", "3"),
        ("count(find)", "A kite flew. " * 50, "kite", "", "50"),
        ("find-num(find)", "It cost 900 trillion, and took 12 men.", "12", "", "12"),
    ],
)
def test_sure_steps_give_the_exact_result(
    make_network, monkeypatch, program, passage, first, second, result
):
    network = sure_of(make_network(), monkeypatch, passage, first, second)
    assert answer(network, passage, "How many?", program).answer == (result,)


@pytest.mark.parametrize(
    ("program", "passage", "found", "reason"),
    [
        ("count(find)", "A kite flew. " * 60, "kite", "the count is above largest_count, 50"),
        ("count(find)", "A kite flew. " * 51, "kite", "above largest_count"),
        ("num-diff(count-num(count(find)), implicit-num)", "A kite. " * 60, "kite", "above"),
        ("find-num(find)", "It cost 6 x 10^23, and took 12 men.", "6", "too large"),
        ("find-num(find)", "It is 0.0000000000004, or 12.", r"0\.", "too many digits"),
        ("find-num(find)", "It is 123456789012345678, or 9.", "123", "too many digits"),
        ("time-diff(find, find)", "It fell in 1702.", "1702", "allow no result"),
    ],
)
def test_what_cannot_be_computed_gives_no_answer(
    make_network, monkeypatch, program, passage, found, reason
):
    network = sure_of(make_network(), monkeypatch, passage, found, found)
    prediction = answer(network, passage, "How many?", program)
    assert prediction.answer == ("",) and reason in prediction.reason


def test_a_difference_keeps_its_sign_where_it_was_typed(make_network, monkeypatch):
    passages = {"p": "Profit was 5 in May, and 12 in June."}
    network = sure_of(make_network(), monkeypatch, passages["p"], "5", "12")
    request = "p", "What was the gap?", parse(DIFFERENCE)
    results = [Predictor(network, passages).inspect([request], typed) for typed in (False, True)]
    assert [result.answer for [result] in results] == [("7",), ("-7",)]


@pytest.mark.parametrize("model", ["nmn", "mtmsn"])
def test_a_question_that_is_not_read_whole_gets_no_answer(make_network, model):
    asked = [Question("q", "game", "Then " * n + "how many field goals?") for n in (57, 58)]
    whole, cut = Predictor(make_network(model=model), PASSAGES).predict(asked)
    assert len(whole.item.question) == 62 and "wordpieces" not in whole.reason
    assert cut.answer == ("",) and "more than the 62 wordpieces" in cut.reason


@pytest.mark.parametrize("parts", ["quick", "plain", "paper"])
def test_a_network_has_no_weight_that_it_never_uses(make_network, parts):
    network = make_network("paper" if parts == "paper" else "quick", parts=parts).train()
    rng, items = random.Random(0), (2 * items_of(network))[: len(network.vocabulary)]
    tops = [random_program(rng, MODULES[name].output, 1, name) for name in network.vocabulary]
    programs = [call("spans", top) if top.type is Type.ATTENTION else top for top in tops]
    roots = [outputs[-1] for outputs in run_all(network, items, programs)]
    sum((root.log_p if isinstance(root, Outcomes) else root).sum() for root in roots).backward()
    unused = [k for k, w in network.neural_modules.named_parameters() if w.grad is None]
    assert not [name for name in unused if not name.startswith("several")]  # which a term reads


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
    fit(network, examples)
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
    fit(network, examples)
    answers = Predictor(network, passages).answers(questions)
    assert answers == {"most": ("Irish folk",), "fewest": ("Danish people",)}


def test_an_old_run_refuses_a_module_that_it_never_had():
    with pytest.raises(InputError, match="before the module 'find-last' existed"):
        Grammar(["find", "count"]).derive(parse("count(find-last(find))"))


def test_the_span_loss_of_a_sure_comparison_can_reach_zero(make_network):
    modules = make_network(whole_spans=False).neural_modules
    mask, inside = torch.ones(1, 6, dtype=torch.bool), torch.tensor([[30.0] * 3 + [-30.0] * 3])
    right, wrong = (modules.attention.of_scores(s, mask) for s in (inside, -inside))
    chosen = right.mixed(wrong, torch.tensor([[0.0, -30.0]]))
    loss = tagging_loss(modules.run("spans", None, chosen), [[[range(3)]]])
    assert loss.item() == pytest.approx(0, abs=1e-3)
