import itertools
import math
import random
from dataclasses import replace

import pytest
import torch
from plain_executor import PlainExecutor
from test_language import random_program
from transformers import AutoModel

from model.core.errors import InputError
from model.core.language import MODULES, ROOT_TYPES, Type, call, parse
from model.core.tables import Answer, AnswerDate, Pair, Question
from model.encoding.packing import Item
from model.evaluation.predict import Predictor
from model.nmn.execution.executor import compile_program, execute
from model.nmn.parsing.grammar import Grammar
from model.objectives.examples import Totals
from model.objectives.losses import tagging_loss
from model.objectives.objective import Objective
from model.objectives.preparation import build_examples
from model.objectives.pretraining import pretrain
from model.objectives.targets import argument_pieces
from model.runs import FORMAT_1_SETTINGS
from model.training.distributed import World
from model.training.loop import Trainer

PASSAGES = {
    "game": "Prellow made a 33-yard field goal. Then Naskow made a 49-yard field goal. "
    "Later Prellow made a 20-yard field goal. Ruskerby had a 7-yard touchdown run.",
    "war": "The siege began on 3 May 1702. The treaty was signed in 1710. The war ended in 1731.",
    "bare": "Nothing here can be counted",
}
LESSONS = [
    ("game", "How many field goals?", "count(find[field goals])", "3"),
    (
        "game",
        "How many goals over 30, not 40?",
        "count(filter-num-gt(find[goals], question-num[30]))",
        "2",
    ),
    ("game", "How many touchdown runs?", "count(find[touchdown runs])", "1"),
    ("game", "Longest field goal?", "find-num(find-max-num(find[field goal]))", "49"),
    ("game", "Shortest field goal?", "find-num(find-min-num(find[field goal]))", "20"),
    ("game", "Who had a run?", "spans(project[Who](find[run]))", "Ruskerby"),
    ("game", "Naskow less the run?", "num-diff(find-num(find[Naskow]), find-num(find[run]))", "42"),
    ("game", "What is left of the run?", "num-diff(implicit-num, find-num(find[run]))", "93"),
    (
        "war",
        "First, siege or treaty?",
        "spans(date-compare-lt(find[treaty], find[siege]))",
        "siege",
    ),
    ("war", "Years from siege to treaty?", "time-diff(find[treaty], find[siege])", "8"),
    ("war", "How many years was the war?", "time-diff-single(find[war])", "29"),
    ("war", "When was the siege?", "find-date(find[siege])", "3 May 1702"),
    ("war", "When was the treaty?", "find-date(find[treaty])", "1710"),
]
QUESTIONS = [
    Question(
        str(at), passage, text, program=program, paper_set=True, answer=Answer(spans=(answer,))
    )
    for at, (passage, text, program, answer) in enumerate(LESSONS)
]
PAIRS = [Pair("0", "3", "found", "match", 0, 0, "", "")]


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


@pytest.mark.parametrize("encoding", ["shared", "joint"])
@torch.no_grad()
def test_packed_attention_equals_the_stock_transformer_under_a_mask(make_network, models, encoding):
    network = make_network(encoding=encoding).eval()
    passage = network.featurize.passage(" ".join(PASSAGES.values()) * 4)
    questions = QUESTIONS[: 3 if encoding == "shared" else 1]
    batch = network.pack(
        [Item(passage, network.featurize.question(q.question)) for q in questions], "cpu"
    )
    starts = (batch.positions == 0) | (batch.positions == network.pack.passage_start)
    part, is_passage = starts.cumsum(0), batch.token_types == 1
    assert part[is_passage].unique().tolist() == [1, 2]
    sees = (part[:, None] == part) | (~is_passage[:, None] & is_passage)
    sees &= (torch.arange(len(part)) <= batch.question_index.max() + 1)[:, None]
    sees |= part[:, None] == part  # the filler at the end sees only itself
    sees |= sees.T.clone() & (encoding == "joint")
    stock = AutoModel.from_pretrained(models / "bert")(
        batch.token_ids[None],
        attention_mask=sees[None, None],
        position_ids=batch.positions[None],
        token_type_ids=batch.token_types[None],
    )
    torch.testing.assert_close(network.encoder.read(batch), stock.last_hidden_state[0])


def test_long_passages_are_read_whole_by_quick_and_counted_by_paper(make_network):
    passages = {"p": "Rain fell. " * 100 + "Naskow made a 49-yard field goal."}
    questions = [
        Question("q", "p", "?", program="find-num(find)", paper_set=True, answer=Answer("49"))
    ]
    [whole], counts = build_examples(make_network(), passages, questions, [])
    assert whole.question.item.passage.numbers[0].position > 256
    assert counts["truncated_passages"] == 0
    [cut], counts = build_examples(make_network("paper"), passages, questions, [])
    assert len(cut.question.item.passage) == 256 - 53
    assert counts["truncated_wordpieces"] == len(whole.question.item.passage) - (256 - 53)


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


def test_a_partner_adds_only_the_paired_loss_unless_asked(make_network):
    def terms(pairs, **changes):
        return terms_of(make_network("paper", **changes), QUESTIONS, pairs)

    alone, paired, supervised = terms([]), terms(PAIRS), terms(PAIRS, supervise_partners=True)
    assert paired["paired"] > alone["paired"] == 0
    assert paired | {"paired": 0} == pytest.approx(alone, rel=1e-4)
    assert supervised["program"] > paired["program"] and supervised["answer"] > paired["answer"]


def terms_of(network, questions, pairs):
    examples = build_examples(network.eval(), PASSAGES, questions, pairs)[0][:1]
    return {k: v.item() for k, v in Objective(network)(examples, Totals.of(examples)).items()}


def test_a_damped_tie_costs_the_logarithm_of_its_loss(make_network):
    pieces = len(make_network().featurize.passage(PASSAGES["game"]).offsets)
    damped, plain = (
        terms_of(make_network(damp_ties=damp, pair_weight=pieces), QUESTIONS, PAIRS)["paired"]
        for damp in (True, False)
    )
    assert plain > damped == pytest.approx(math.log1p(plain), rel=1e-4)


def test_a_partner_teaches_the_parser_but_brings_no_answer(make_network):
    alone, paired = (terms_of(make_network(), QUESTIONS, pairs) for pairs in ([], PAIRS))
    theirs = terms_of(make_network(), QUESTIONS[3:], [])
    for term in ("program", "argument"):
        assert paired[term] == pytest.approx(alone[term] + theirs[term], rel=1e-4)
    assert paired["answer"] == pytest.approx(alone["answer"], rel=1e-4)


@pytest.mark.parametrize(("opening", "taught"), [("Who threw", False), ("Name the", True)])
def test_a_hub_teaches_no_program_that_real_questions_contradict(make_network, opening, taught):
    real = replace(
        QUESTIONS[0], question="Who kicked field goals?", answer=Answer(spans=("Naskow",))
    )
    real = replace(real, program="spans(project(find[field goals]))")
    hub = replace(QUESTIONS[3], question=f"{opening} field goals?", origin="template")
    hub = replace(hub, program="spans(find[field goals])", answer=Answer())
    alone, paired = (terms_of(make_network(), [real, hub], pairs) for pairs in ([], PAIRS))
    assert (paired["program"] != pytest.approx(alone["program"], rel=1e-4)) == taught
    assert paired["argument"] > alone["argument"] and paired["paired"] > 0


def test_a_question_without_an_answer_trains_the_parser_and_keeps_its_ties(make_network):
    questions = [replace(QUESTIONS[0], answer=Answer()), *QUESTIONS[1:]]
    answered, unanswered = (terms_of(make_network(), qs, PAIRS) for qs in (QUESTIONS, questions))
    assert unanswered == pytest.approx(answered | {"answer": 0}) and unanswered["paired"] > 0
    for changes, kept in (({}, 13), ({"keep_unanswered": False}, 12), ({"model": "mtmsn"}, 12)):
        examples, counts = build_examples(make_network(**changes), PASSAGES, questions, PAIRS)
        assert (len(examples), counts["questions_without_usable_answer"]) == (kept, 1)


def test_a_tie_carries_the_size_of_a_set_to_a_count(make_network):
    """The count has no answer, and can learn only from the longest's and shortest's `find`."""
    passages = {"game": "Prellow made a 33-yard field goal. Naskow made a 49-yard field goal. "}
    passages["game"] += "Ruskerby had a 7-yard run. Naskow had a 54-yard run."
    count, longest, shortest = QUESTIONS[0], QUESTIONS[3], QUESTIONS[4]
    questions = [replace(count, answer=Answer()), longest, replace(shortest, answer=Answer("33"))]
    pairs = [*PAIRS, replace(PAIRS[0], partner_id="4")]
    network = make_network(epochs=150, learning_rate=3e-3, head_learning_rate=1e-2, pair_weight=50)
    examples, _ = build_examples(network, passages, questions, pairs)
    trainer = Trainer(network, examples, World(torch.device("cpu")), Objective(network))
    for _ in range(trainer.total_steps):
        trainer.update(examples)
    assert Predictor(network, passages).answers([count]) == {"0": ("2",)}


def test_date_answers_supervise_find_date(make_network):
    answer = Answer(date=AnswerDate("3", "May", "1702"))
    question = Question("q", "war", "When?", program="find-date(find)", answer=answer)
    [example], _ = build_examples(make_network(), PASSAGES, [question], [])
    assert example.question.answer_code == example.question.item.passage.dates[0].code


def test_an_unfinished_program_answers_nothing(make_network):
    network = make_network(max_actions=3).eval()
    assert {(p.answer, p.program) for p in network.predict(items_of(network))} == {(("",), None)}


def test_pretraining_teaches_the_span_gru(make_network):
    network = make_network("paper", count_pretraining_steps=2, span_pretraining_epochs=400)
    examples, _ = build_examples(network, PASSAGES, QUESTIONS, [])
    accuracies = pretrain(network, examples, quiet=True)
    assert accuracies.keys() == {"count", "spans"}
    assert accuracies["spans"] > 0.8


@torch.no_grad()
def test_a_certain_tie_does_not_depend_on_the_batch(make_network):
    network = make_network().eval()
    items = items_of(
        network, {"one": "The king had 40 men. His army fled.", "many": PASSAGES["game"]}
    )
    program = parse("spans(project(num-compare-gt(find, find)))")
    alone, together = (run_all(network, items[:n], [program] * n)[0][-1][0] for n in (1, 2))
    torch.testing.assert_close(together[: len(alone)], alone, atol=1e-3, rtol=0)


def test_a_passage_of_numbers_alone_is_refused(make_network):
    with pytest.raises(InputError, match="passage p: 3,000 numbers"):
        make_network().featurize.passage("1 " * 3000, "p")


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


@pytest.mark.parametrize(("changes", "matched"), [({}, True), (FORMAT_1_SETTINGS, False)])
def test_an_old_run_keeps_its_stemmer(make_network, changes, matched):
    question = make_network(**changes).featurize.question("city cities")
    assert (question.stems[0] == question.stems[-1]) == matched
    assert (len(argument_pieces("large cities", question)) == len(question)) == matched


@pytest.mark.parametrize(("converts", "least"), [(True, 0), (False, 3 * math.log(3))])
def test_the_span_loss_of_a_sure_comparison_can_reach_zero(make_network, converts, least):
    modules = make_network(convert_attention=converts).neural_modules
    mask, inside = torch.ones(1, 6, dtype=torch.bool), torch.tensor([[30.0] * 3 + [-30.0] * 3])
    right, wrong = (modules.variants.attention.of_scores(s, mask) for s in (inside, -inside))
    chosen = right.mixed(wrong, torch.tensor([[0.0, -30.0]]))
    loss = tagging_loss(modules.run("spans", None, chosen), [[[range(3)]]])
    assert loss.item() == pytest.approx(least, abs=1e-3)
