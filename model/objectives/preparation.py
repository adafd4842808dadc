"""From a version's tables to training examples."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

from model.base import BaseNetwork
from model.core.language import Type, parse
from model.core.tables import DROP_ORIGIN, PRACTICE_ORIGIN, SEARCHED, TRAIN, Mark, Pair, Question
from model.encoding.codes import answer_code
from model.encoding.packing import Item
from model.nmn.parsing.grammar import Grammar
from model.objectives._habits import Habits
from model.objectives.examples import Example, Tie
from model.objectives.targets import Supervised, marked_members, supervise, taggings
from model.settings import Settings


def cap_partners(pairs: Iterable[Pair], most: int) -> tuple[list[Pair], Counter[str]]:
    """Keep each question's first partners, in the version's order. Count the rest by source."""
    partners: dict[str, set[str]] = defaultdict(set)
    kept, dropped = [], Counter[str]()
    for pair in pairs:
        chosen = partners[pair.question_id]
        if pair.partner_id in chosen or len(chosen) < most:
            chosen.add(pair.partner_id)
            kept.append(pair)
        else:
            dropped[pair.source] += 1
    return kept, dropped


def _without_twins(pairs: list[Pair], by_id: dict[str, Question]) -> list[Pair]:
    """A checked partner is a template's with its answer, and takes that one's place."""

    def tie(pair: Pair) -> tuple[str, int, str]:
        return pair.question_id, pair.node, by_id[pair.partner_id].question

    checked = {tie(pair) for pair in pairs if pair.source == "checked"}
    return [pair for pair in pairs if pair.source != "template" or tie(pair) not in checked]


def _most_telling_first(pairs: list[Pair], marks: dict[str, list[Mark]]) -> list[Pair]:
    """The user's own, then one sibling, then marked partners, then those in other words."""
    siblings = {pair.question_id: pair for pair in reversed(pairs) if pair.kind == "sibling"}
    return sorted(
        pairs,
        key=lambda pair: (
            pair.source != "file",
            pair is not siblings.get(pair.question_id),
            not marks.get(pair.partner_id),
            pair.argument.lower() == pair.partner_argument.lower(),
        ),
    )


def build_examples(
    network: BaseNetwork,
    passages: dict[str, str],
    questions: list[Question],
    pairs: list[Pair],
    marks: Iterable[Mark] = (),
) -> tuple[list[Example], dict[str, Any]]:
    """The examples, and counts of what was used and what was lost."""
    # The baseline has no grammar, but trains on the same questions.
    settings, grammar = network.settings, getattr(network, "grammar", None) or Grammar()
    by_id = {question.question_id: question for question in questions}
    passage = cache(lambda key: network.featurize.passage(passages[key], key))
    marked = defaultdict(list)
    for mark in marks:
        marked[mark.question_id].append(mark)

    @cache
    def supervised(question_id: str) -> Supervised:
        question = by_id[question_id]
        item = Item(passage(question.passage_id), network.featurize.question(question.question))
        target = supervise(item, parse(question.program or ""), question.answer, grammar)
        target = replace(target, members=marked_members(target, marked[question_id]))
        unsupervised = question.program_rule == "year_difference" and not settings.year_arguments
        return replace(target, arguments=[]) if unsupervised else target

    eligible = [
        question
        for question in questions
        if question.split == TRAIN and question.origin == DROP_ORIGIN and question.program
        if not question.repeat_of and (question.paper_set or not settings.paper_set_only)
        if settings.searched_programs or question.program_rule != SEARCHED
    ]
    answered = [q for q in eligible if _has_usable_answer(q, supervised(q.question_id))]
    # The baseline has no parser to teach, and without any answer nothing would teach the steps.
    keeps_all = settings.keep_unanswered and settings.model == "nmn" and answered
    ties: dict[str, list[Tie]] = {q.question_id: [] for q in (eligible if keeps_all else answered)}
    offered = _without_twins([pair for pair in pairs if pair.question_id in ties], by_id)
    offered = _most_telling_first(offered, marked) if settings.other_wordings_first else offered
    kept, dropped = cap_partners(offered, settings.max_partners)
    habits = Habits(q for q in eligible if q.program_rule != SEARCHED)
    for pair in kept:
        teaches_program = not habits.contradict(by_id[pair.partner_id])
        ties[pair.question_id].append(
            Tie(pair.node, supervised(pair.partner_id), pair.partner_node, teaches_program)
        )
    practice = _practice_slots(questions, {by_id[key].passage_id for key in ties}, settings)
    read = [passage(passage_id) for passage_id in {question.passage_id for question in eligible}]
    counts = {
        "questions": len(ties),
        "practice_questions_an_epoch": len(practice),
        "questions_without_usable_answer": len(eligible) - len(answered),
        "pairs": dict(Counter(pair.source for pair in kept)),
        "pairs_over_cap": dict(dropped),
        "truncated_passages": sum(pieces.lost > 0 for pieces in read),
        "truncated_wordpieces": sum(pieces.lost for pieces in read),
        "truncated_questions": sum(supervised(key).item.question.lost > 0 for key in ties),
    }
    examples = [Example(supervised(key), tuple(tied)) for key, tied in ties.items()]
    rotations = [tuple(map(supervised, slot)) for slot in practice]
    return examples + [Example(turns[0], rotation=turns) for turns in rotations], counts


def _practice_slots(
    questions: list[Question], passage_ids: set[str], settings: Settings
) -> list[list[str]]:
    """Lists of practice ids, each of which gives one question an epoch, in turn."""
    by_passage = defaultdict(list)
    for question in questions:
        if question.origin == PRACTICE_ORIGIN and question.passage_id in passage_ids:
            by_passage[question.passage_id].append(question.question_id)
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
        bool(target.taggings)
        or any(answer_code(question.answer, root) is not None for root in (Type.NUMBER, Type.DATE))
        or bool(taggings(question.answer, target.item.passage))
    )
