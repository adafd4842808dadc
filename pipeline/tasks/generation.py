"""Generated pairs: fine-tune a question generator, run it, and match its questions."""

from collections import Counter
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from model.core.errors import InputError
from model.core.input.drop import SetAside
from model.core.output.terminal import warn
from model.core.tables import TRAIN, Question, read_table
from pipeline.english.table import is_football
from pipeline.pairs.generation import prompts
from pipeline.pairs.generation.vetting import Dropped, vet
from pipeline.pairs.partners import Pairing, by_passage
from pipeline.sources.catalog import SQUAD
from pipeline.sources.datafile import DataFile
from pipeline.sources.squad import read_squad
from pipeline.tasks.checked import load_reader
from pipeline.tasks.pairs import CandidateStage, MatchedPairs, rule, threshold
from pipeline.tasks.parameters import choice, device, number, paths, precision, switch, text
from pipeline.tasks.questions import Questions, Splits
from pipeline.tasks.sharding import ShardedStage, shard_count
from pipeline.tasks.stage import Counts, Stage, in_another_process, write_set_aside

BLANK_SHARE = 0.25  # of generated questions, past which the generator is in doubt


class QuestionGenerator(Stage):
    """Fine-tune a model on SQuAD to ask about a marked answer."""

    code_version = 2
    serves = "generated"
    libraries = ("torch", "transformers")

    model = text("facebook/bart-base", "The model to fine-tune: a hub name or a folder.")
    answers = choice(
        "numeric",
        ("numeric", "unique"),
        "Learn from answers that are numeric (numbers, dates) or unique in their passage.",
    )
    context = choice("sentence", prompts.REACH_CHARS, "What it reads: sentence or passage.")
    epochs = number(1, 1, 1000, "Passes over those questions.")
    max_steps = number(400, 0, 10**8, "A limit on updates. 0: none.")
    batch_size = number(8, 1, 4096, "Questions per update.")
    learning_rate = number(1e-4, 1e-9, 1, "The peak rate, after a short warm-up.")
    label_smoothing = number(0.1, 0, 0.9, "Label smoothing of the loss.")
    train_embeddings = switch(False, "Whether word embeddings are trained too, which is slower.")
    precision = precision()
    seed = number(0, 0, 2**31, "Seeds the batches and dropout.")
    device = device()

    def files(self) -> dict[str, list[DataFile]]:
        return {"squad": SQUAD.found_or_published(paths().data_folder, "train")}

    def models(self) -> list[str]:
        return [self.model]

    def check(self) -> None:
        super().check()
        self._examples()

    def build(self, folder: Path) -> Counts:
        from pipeline.pairs.generation.generator import Recipe, fine_tune

        self.announce_device()
        examples, set_aside = self._examples()
        recipe = Recipe(**{field.name: getattr(self, field.name) for field in fields(Recipe)})
        counts = {"examples": len(examples), **write_set_aside(folder, set_aside)}
        return counts | fine_tune(self.model, examples, recipe, self.device, folder)

    def _examples(self) -> tuple[list[tuple[str, str]], list[SetAside]]:
        files = self.files()["squad"]
        questions, set_aside = read_squad(files)
        examples = [
            (prompts.prompt(example.context, example.answer, self.context), example.question)
            for example in questions
            if prompts.teaches(example, self.answers)
        ]
        if not examples:
            raise InputError(f"{files[0]}: no question has a {self.answers} answer to learn from")
        return examples, set_aside


class GeneratedQuestions(ShardedStage):
    """Ask about the numbers and dates of training passages that are not about football."""

    code_version = 6
    serves = "generated"
    table, row_type = "questions", Question
    other_tables: ClassVar[dict[str, Any]] = {"dropped": Dropped}
    block_size = 32
    libraries = ("torch", "transformers")

    generator = text("", "A ready generator, by hub name or folder. Nothing is then fine-tuned.")
    context = choice(
        "auto",
        ("auto", *prompts.REACH_CHARS),
        "What it reads. auto: as it was fine-tuned, or the passage for a ready generator.",
    )
    targets = choice(
        "touched",
        ("touched", "random"),
        "What to ask about. touched: what stands near a training question's words. random: any.",
    )
    answers_per_passage = number(10, 1, 1000, "How many numbers and dates to ask about, at most.")
    checks = switch(
        True, "Drop questions that hold their answer or that get another from the reader."
    )
    reader = text(
        "distilbert/distilbert-base-cased-distilled-squad", "The extractive reader of that check."
    )
    precision = precision()
    seed = number(0, 0, 2**31, "Decides the random targets.")
    device = device()
    shards = shard_count()

    def upstream(self) -> list[Stage]:
        # Not Programs: new program rules must not cost another round of generation.
        return [Questions(), Splits(), *([] if self.generator else [QuestionGenerator()])]

    def models(self) -> list[str]:
        return [name for name in (self.generator, self.checks and self.reader) if name]

    def optional_models(self) -> dict[str, str]:
        return {self.reader: "[GeneratedQuestions] checks = false"}

    def check(self) -> None:
        super().check()
        if self.checks:
            in_another_process(_check_reader, self.reader)

    def asked(self) -> dict[str, list[Question]]:
        return by_passage(q for q in self.parent(Splits).questions() if q.split == TRAIN)

    def process_block(self, block: list[tuple[str, list[Question]]]) -> list[Question | Dropped]:
        from pipeline.pairs.generation.generator import load_generator

        name, context = self.source()
        wanted = [
            (questions[0].passage_id, passage, target)
            for passage, questions in block
            if not is_football(passage)
            for target in self._targets(passage, questions)
        ]
        texts = load_generator(name, self.device, self.precision).ask(
            [prompts.prompt(passage, target.span, context) for _, passage, target in wanted]
        )
        rows: list[Question | Dropped] = []
        for (passage_id, passage, target), asked in zip(wanted, texts, strict=True):
            partner = prompts.generated_partner(passage_id, passage, target, asked)
            if not partner:
                rows.append(Dropped(passage_id, asked, passage[slice(*target.span)], "blank"))
            elif self.checks:
                reader = load_reader(self.reader, self.device, self.precision)
                seen = prompts.surroundings(passage, target.span, context)
                rows.append(vet(partner, passage, target.span, seen, reader))
            else:
                rows.append(partner)
        kept = {row.question_id: row for row in rows if isinstance(row, Question)}
        return [*kept.values(), *(row for row in rows if isinstance(row, Dropped))]

    def _targets(self, passage: str, questions: list[Question]) -> list[prompts.Target]:
        if self.targets == "random":
            return prompts.targets(passage, self.answers_per_passage, self.seed)
        texts = [question.question for question in questions if not question.repeat_of]
        return prompts.touched_targets(passage, texts, self.answers_per_passage)

    def source(self) -> tuple[str, str]:
        """The generator's name or folder, and the context that it reads."""
        name, context = self.generator, "passage"
        if not name:
            tuned = self.parent(QuestionGenerator)
            name, context = str(tuned.folder), tuned.context
        return name, context if self.context == "auto" else self.context

    def build(self, folder: Path) -> Counts:
        counts = super().build(folder)
        reasons = read_table(folder / "dropped.parquet")["reason"].to_pylist()
        blank, written = reasons.count("blank"), counts["questions"] + len(reasons)
        if blank > BLANK_SHARE * written:
            warn(
                f"{self.task_family}: {blank:,} of {written:,} questions are blank, or only a "
                f"wh-word; is {self.source()[0]} a working question generator?"
            )
        return counts | Counter(f"dropped.{reason}" for reason in reasons)


class GeneratedCandidates(CandidateStage):
    """Score generated questions against DROP's, with FoundCandidates' models and entities."""

    serves = "generated"
    device = device()
    shards = shard_count()

    def upstream(self) -> list[Stage]:
        return [*super().upstream(), GeneratedQuestions()]

    @cached_property
    def generated(self) -> dict[str, list[Question]]:
        return by_passage(self.parent(GeneratedQuestions).rows())

    def partners(self, questions: list[Question]) -> list[Question]:
        return self.generated.get(questions[0].passage_id, [])


class GeneratedPairs(MatchedPairs):
    """Pair DROP questions with generated ones."""

    serves = "generated"
    candidates = GeneratedCandidates
    threshold = threshold()
    rule = rule()

    def upstream(self) -> list[Stage]:
        return [GeneratedQuestions(), *super().upstream()]

    def pairing(self) -> Pairing:
        pairing = super().pairing()
        used = {pair.partner_id for pair in pairing.pairs}
        generated = self.parent(GeneratedQuestions).rows()
        pairing.partners = [question for question in generated if question.question_id in used]
        return pairing


def _check_reader(name: str) -> None:
    """Only loading a model tells whether it was trained to answer questions."""
    load_reader(name, "cpu", "fp32")
