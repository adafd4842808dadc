"""From a version's tables to training examples."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from functools import cache, partial
from itertools import chain
from typing import Any

from tqdm import tqdm

from model.base import BaseNetwork
from model.cache import kept
from model.core.language import MODULES, Type, parse
from model.core.tables import (
    CHECKED_ORIGIN,
    DROP_ORIGIN,
    LOOKUP,
    MADE_UP,
    PRACTICE_ORIGIN,
    SEARCHED,
    TRAIN,
    Mark,
    Pair,
    Question,
)
from model.encoding.codes import answer_codes
from model.encoding.features import Pieces
from model.encoding.packing import Item
from model.nmn.parsing.grammar import Grammar
from model.objectives.examples import Example, Tie
from model.objectives.habits import Habits
from model.objectives.targets import Supervised, marked_members, supervise, taggings
from model.settings import DataSettings, EncoderSettings, Settings

WORTH_KEEPING = 5000  # questions; fewer are prepared in a few seconds


def cap_partners(pairs: Iterable[Pair], most: int) -> tuple[list[Pair], Counter[str]]:
    """Keep each question's first partners, in the version's order. Count the rest by source."""
    partners: dict[str, set[str]] = defaultdict(set)
    taken, dropped = [], Counter[str]()
    for pair in pairs:
        chosen = partners[pair.question_id]
        if pair.partner_id in chosen or len(chosen) < most:
            chosen.add(pair.partner_id)
            taken.append(pair)
        else:
            dropped[pair.source] += 1
    return taken, dropped


def without_twins(pairs: list[Pair], by_id: dict[str, Question]) -> list[Pair]:
    """A checked partner is a template's with its answer, and takes that one's place."""

    def tie(pair: Pair) -> tuple[str, int, str]:
        return pair.question_id, pair.node, by_id[pair.partner_id].question

    checked = {tie(pair) for pair in pairs if pair.source == CHECKED_ORIGIN}
    return [pair for pair in pairs if pair.source != "template" or tie(pair) not in checked]


def _most_telling_first(pairs: list[Pair]) -> list[Pair]:
    """The user's own, then one sibling, then checked partners, then those in other words."""
    siblings = {pair.question_id: pair for pair in reversed(pairs) if pair.kind == "sibling"}
    return sorted(
        pairs,
        key=lambda pair: (
            pair.source != "file",
            pair is not siblings.get(pair.question_id),
            pair.source != CHECKED_ORIGIN,
            pair.argument.lower() == pair.partner_argument.lower(),
        ),
    )


def build_examples(
    network: BaseNetwork,
    passages: dict[str, str],
    questions: list[Question],
    pairs: list[Pair],
    marks: Iterable[Mark] = (),
    bare_rules: tuple[str, ...] = (),
) -> tuple[list[Example], dict[str, Any]]:
    """The examples, and counts of what was used and what was lost.

    The arguments of programs that `bare_rules` wrote are not taught.
    """
    # The baseline has no modules, but trains on the same questions.
    grammar = Grammar(network.vocabulary or MODULES)
    tables = passages, questions, pairs, list(marks), bare_rules
    prepare = partial(_prepare, network, grammar, *tables)
    if len(questions) < WORTH_KEEPING:
        return prepare()
    names = [field.name for group in (DataSettings, EncoderSettings) for field in fields(group)]
    read = [getattr(network.settings, name) for name in (*names, "epochs")]
    rules = network.featurize.rules
    reading = rules.stem.__name__, rules.whole_passages, network.pack.window
    tokenizer = network.encoder.tokenizer.backend_tokenizer.to_str()
    return kept("examples", [read, reading, tokenizer, grammar.actions, *tables], prepare)


def _prepare(
    network: BaseNetwork,
    grammar: Grammar,
    passages: dict[str, str],
    questions: list[Question],
    pairs: list[Pair],
    marks: list[Mark],
    bare_rules: tuple[str, ...],
) -> tuple[list[Example], dict[str, Any]]:
    settings = network.settings
    by_id = {question.question_id: question for question in questions}
    passage = cache(lambda key: network.featurize.passage(passages[key]))
    asking = cache(lambda key: network.featurize.question(by_id[key].question))
    marked = defaultdict(list)
    for mark in marks:
        marked[mark.question_id].append(mark)

    @cache
    def supervised(question_id: str, guess: str = "") -> Supervised:
        question = by_id[question_id]
        item = Item(passage(question.passage_id), asking(question_id))
        program = parse(guess or question.program or "")
        target = supervise(item, program, question.answer, grammar)
        # Other written questions are too many to read, and keep the steps able to do without hints.
        read = question.origin == DROP_ORIGIN or question.program_rule in (MADE_UP, LOOKUP)
        consults = program if read else None
        members = marked_members(target, marked[question_id])
        target = replace(
            target, members=members, consults=consults, unanswerable=question.unanswerable
        )
        return replace(target, arguments=[]) if question.program_rule in bare_rules else target

    def why_left_out(question: Question) -> str:
        return _why_unwanted(question, settings) or _why_unread(question, asking, grammar)

    asked = [q for q in questions if q.split == TRAIN and q.origin == DROP_ORIGIN]
    eligible = [question for question in asked if not why_left_out(question)]
    answered = [
        q for q in _shown(eligible, "questions") if _has_usable_answer(q, supervised(q.question_id))
    ]
    keeps_all = settings.keep_unanswered and answered  # with no answer, nothing teaches the steps
    real = dict.fromkeys(q.question_id for q in (eligible if keeps_all else answered))
    # A subset can leave a passage with only practice questions, and those are used.
    # So can the paper's rules, which give most passages' questions no program.
    offering = [q for q in asked if q.program or not settings.paper_set_only]
    unread = {q.passage_id for q in offering} - {by_id[key].passage_id for key in real}
    written = [q for q in questions if q.origin == PRACTICE_ORIGIN and q.split == TRAIN]
    written = [q for q in written if q.passage_id not in unread and not _lacks(q, grammar)]
    practice = _practice_slots(written, settings)
    ties: dict[str, list[Tie]] = {key: [] for key in chain(real, *practice)}
    offered = [pair for pair in pairs if pair.question_id in ties]
    offered = [p for p in offered if not _why_unread(by_id[p.partner_id], asking, grammar)]
    offered = without_twins(offered, by_id)
    offered = _most_telling_first(offered) if settings.other_wordings_first else offered
    chosen, dropped = cap_partners(offered, settings.max_partners)
    habits = Habits(q for q in eligible if q.program_rule != SEARCHED)
    for pair in _shown(chosen, "partners"):
        partner = by_id[pair.partner_id]
        teaches = not habits.contradict(partner), partner.origin == CHECKED_ORIGIN
        ties[pair.question_id].append(
            Tie(pair.node, supervised(pair.partner_id), pair.partner_node, *teaches)
        )
    read = [passage(passage_id) for passage_id in {question.passage_id for question in eligible}]
    counts = {
        "training_split": len(asked),  # those trained on, and those left out
        "questions": len(real),
        "practice_questions_an_epoch": len(practice),
        "left_out": dict(
            Counter(
                why_left_out(q) or "no_usable_answer" for q in asked if q.question_id not in real
            )
        ),
        "questions_without_usable_answer": len(eligible) - len(answered),
        "pairs": dict(Counter(pair.source for pair in chosen)),
        "pairs_over_cap": dict(dropped),
        # Those with a question that is left out, and templates that a checked partner replaces.
        "pairs_left_out": dict(
            Counter(p.source for p in pairs) - Counter(p.source for p in offered)
        ),
        "truncated_passages": sum(pieces.lost > 0 for pieces in read),
        "truncated_wordpieces": sum(pieces.lost for pieces in read),
    }

    def example(key: str) -> Example:
        # A tie names a node of the first program, so a tied question keeps that one.
        guesses = by_id[key].guesses if len(by_id[key].guesses) > 1 and not ties[key] else ()
        targets = tuple(supervised(key, guess) for guess in guesses)
        return Example(supervised(key), tuple(ties[key]), guesses=targets)

    examples = {key: example(key) for key in _shown([*ties], "practice")}
    rotations = [tuple(examples[key] for key in slot) for slot in practice]
    in_turns = [replace(turns[0], rotation=turns) for turns in rotations]
    spaced = [_tied_in_turn(examples[key], at, settings.tie_every) for at, key in enumerate(real)]
    return [*spaced, *in_turns], counts


def _tied_in_turn(example: Example, at: int, every: int) -> Example:
    if every == 1 or not example.ties:
        return example
    alone = replace(example, ties=())
    turns = tuple(example if turn == at % every else alone for turn in range(every))
    return replace(example, rotation=turns)


def _why_unwanted(question: Question, settings: Settings) -> str:
    reasons = {
        "repeat": question.repeat_of,
        "no_program": not question.program,
        "outside_paper_set": settings.paper_set_only and not question.paper_set,
        "searched_program": question.program_rule == SEARCHED and not settings.searched_programs,
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def _why_unread(question: Question, asking: Callable[[str], Pieces], grammar: Grammar) -> str:
    if _lacks(question, grammar):
        return "needs_newer_module"
    return "over_question_tokens" if asking(question.question_id).lost else ""


def _lacks(question: Question, grammar: Grammar) -> bool:
    """Whether its program calls a module that came after the run's weights."""
    if len(grammar.modules) == len(MODULES):
        return False
    programs = map(parse, question.guesses or [question.program or ""])
    return any(node.module not in grammar.modules for p in programs for node in p.post_order())


def _shown(rows: list[Any], what: str) -> Iterable[Any]:
    return tqdm(rows, f"Preparing {what}", leave=False, delay=2, mininterval=1)


def _practice_slots(questions: list[Question], settings: Settings) -> list[list[str]]:
    """Lists of practice ids, each of which gives one question an epoch, in turn."""
    by_passage = defaultdict(list)
    for question in questions:
        # Every epoch has all of a written document's. Before format 3, they were generated.
        alone = question.program_rule == MADE_UP and question.by_value
        by_passage[question.question_id if alone else question.passage_id].append(
            question.question_id
        )
    return [
        ids[at::slots][: settings.epochs]
        for ids in by_passage.values()
        # At most a third of them at a time, or a short list would be learned by heart.
        for slots in [min(settings.practice, -(-len(ids) // 3))]
        for at in range(slots)
    ]


def _has_usable_answer(question: Question, target: Supervised) -> bool:
    """Whether any program could give the answer. If its own cannot, the parser still learns."""
    return (
        question.unanswerable
        or bool(target.taggings)
        or any(answer_codes(question.answer, root) for root in (Type.NUMBER, Type.DATE))
        or bool(taggings(question.answer, target.item.passage))
    )
