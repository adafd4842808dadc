"""From a version's tables to training examples."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import fields, replace
from functools import cache, partial
from typing import Any

from tqdm import tqdm

from model.base import BaseNetwork
from model.cache import kept
from model.core.language import Type, parse
from model.core.tables import (
    CHECKED_ORIGIN,
    DROP_ORIGIN,
    PRACTICE_ORIGIN,
    SEARCHED,
    TRAIN,
    Mark,
    Pair,
    Question,
)
from model.encoding.codes import answer_code
from model.encoding.packing import Item
from model.nmn.parsing.grammar import Grammar
from model.objectives._habits import Habits
from model.objectives.examples import Example, Tie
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
) -> tuple[list[Example], dict[str, Any]]:
    """The examples, and counts of what was used and what was lost."""
    # The baseline has no grammar, but trains on the same questions.
    grammar, marks = getattr(network, "grammar", None) or Grammar(), list(marks)
    prepare = partial(_prepare, network, grammar, passages, questions, pairs, marks)
    if len(questions) < WORTH_KEEPING:
        return prepare()
    names = [field.name for group in (DataSettings, EncoderSettings) for field in fields(group)]
    read = [
        getattr(network.settings, name) for name in (*names, "model", "epochs", "year_arguments")
    ]
    tokenizer = network.encoder.tokenizer.backend_tokenizer.to_str(), network.pack.window
    return kept(
        "examples", [read, tokenizer, grammar.actions, passages, questions, pairs, marks], prepare
    )


def _prepare(
    network: BaseNetwork,
    grammar: Grammar,
    passages: dict[str, str],
    questions: list[Question],
    pairs: list[Pair],
    marks: list[Mark],
) -> tuple[list[Example], dict[str, Any]]:
    settings = network.settings
    by_id = {question.question_id: question for question in questions}
    passage = cache(lambda key: network.featurize.passage(passages[key], key))
    marked = defaultdict(list)
    for mark in marks:
        marked[mark.question_id].append(mark)

    @cache
    def supervised(question_id: str) -> Supervised:
        question = by_id[question_id]
        item = Item(passage(question.passage_id), network.featurize.question(question.question))
        program = parse(question.program or "")
        target = supervise(item, program, question.answer, grammar)
        # Written questions are too many to read, and keep the steps able to do without hints.
        consults = program if question.origin == DROP_ORIGIN else None
        members = marked_members(target, marked[question_id])
        target = replace(target, members=members, consults=consults)
        unsupervised = question.program_rule == "year_difference" and not settings.year_arguments
        return replace(target, arguments=[]) if unsupervised else target

    asked = [q for q in questions if q.split == TRAIN and q.origin == DROP_ORIGIN]
    eligible = [question for question in asked if not _why_left_out(question, settings)]
    answered = [
        q for q in _shown(eligible, "questions") if _has_usable_answer(q, supervised(q.question_id))
    ]
    # The baseline has no parser to teach, and without any answer nothing would teach the steps.
    keeps_all = settings.keep_unanswered and settings.model == "nmn" and answered
    ties: dict[str, list[Tie]] = {q.question_id: [] for q in (eligible if keeps_all else answered)}
    offered = without_twins([pair for pair in pairs if pair.question_id in ties], by_id)
    offered = _most_telling_first(offered) if settings.other_wordings_first else offered
    chosen, dropped = cap_partners(offered, settings.max_partners)
    habits = Habits(q for q in eligible if q.program_rule != SEARCHED)
    for pair in _shown(chosen, "partners"):
        partner = by_id[pair.partner_id]
        teaches = not habits.contradict(partner), partner.origin == CHECKED_ORIGIN
        ties[pair.question_id].append(
            Tie(pair.node, supervised(pair.partner_id), pair.partner_node, *teaches)
        )
    practice = _practice_slots(questions, {by_id[key].passage_id for key in ties}, settings)
    read = [passage(passage_id) for passage_id in {question.passage_id for question in eligible}]
    counts = {
        "training_split": len(asked),  # those trained on, and those left out
        "questions": len(ties),
        "practice_questions_an_epoch": len(practice),
        "left_out": dict(
            Counter(
                _why_left_out(q, settings) or "no_usable_answer"
                for q in asked
                if q.question_id not in ties
            )
        ),
        "questions_without_usable_answer": len(eligible) - len(answered),
        "pairs": dict(Counter(pair.source for pair in chosen)),
        "pairs_over_cap": dict(dropped),
        # Those of questions that are left out, and templates that a checked partner replaces.
        "pairs_left_out": dict(
            Counter(p.source for p in pairs) - Counter(p.source for p in offered)
        ),
        "truncated_passages": sum(pieces.lost > 0 for pieces in read),
        "truncated_wordpieces": sum(pieces.lost for pieces in read),
        "truncated_questions": sum(supervised(key).item.question.lost > 0 for key in ties),
    }
    examples = [Example(supervised(key), tuple(tied)) for key, tied in ties.items()]
    rotations = [tuple(map(supervised, slot)) for slot in _shown(practice, "practice")]
    return examples + [Example(turns[0], rotation=turns) for turns in rotations], counts


def _why_left_out(question: Question, settings: Settings) -> str:
    reasons = {
        "repeat": question.repeat_of,
        "no_program": not question.program,
        "outside_paper_set": settings.paper_set_only and not question.paper_set,
        "searched_program": question.program_rule == SEARCHED and not settings.searched_programs,
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def _shown(rows: list[Any], what: str) -> Iterable[Any]:
    return tqdm(rows, f"Preparing {what}", leave=False, delay=2, mininterval=1)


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
