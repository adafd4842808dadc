"""ROUGE-L of the question generator on SQuAD dev's number and date answers.

The generator is the one that the pipeline's settings name, so their flags are accepted too.
Choose settings on the first half of the questions, and report on the second.
"""

import random
import sys
from argparse import Namespace
from pathlib import Path
from statistics import mean, stdev

from luigi.cmdline_parser import CmdlineParser
from rouge_score.rouge_scorer import RougeScorer

from benchmarks.frame import Benchmark, Figures
from model.core.errors import InputError
from model.core.output.commands import run_command
from pipeline import GeneratedQuestions, QuestionGenerator
from pipeline.pairs.generation import prompts
from pipeline.pairs.generation.generator import Generator
from pipeline.sources.catalog import SQUAD
from pipeline.sources.squad import SquadQuestion, read_squad
from pipeline.store.outputs import is_built
from pipeline.tasks.parameters import paths

SAMPLE_SIZE = 400


def sample(data: Path, half: str) -> list[SquadQuestion]:
    questions, _ = read_squad(SQUAD.find(data, "dev"))
    numeric = [question for question in questions if prompts.teaches(question, "numeric")]
    middle = len(numeric) // 2
    part = numeric[:middle] if half == "first" else numeric[middle:]
    if len(part) < 2:
        raise InputError(f"{data / 'squad'}: too few dev questions with a number or date answer")
    return random.Random(0).sample(part, min(SAMPLE_SIZE, len(part)))


def measure(args: Namespace) -> Figures:
    with CmdlineParser.global_instance(["PairingDataset", *args.settings]):
        stage, data = GeneratedQuestions(), paths().data_folder
    if not stage.generator and not is_built(folder := stage.parent(QuestionGenerator).folder):
        raise InputError(f"{folder}: not built; run: luigi --module pipeline QuestionGenerator")
    questions = sample(data, args.half)
    name, context = stage.source()
    written = Generator(name, stage.device, stage.precision).ask(
        [prompts.prompt(question.context, question.answer, context) for question in questions]
    )
    scorer = RougeScorer(["rougeL"])
    scores = [
        100 * scorer.score(question.question, text)["rougeL"].fmeasure
        for question, text in zip(questions, written, strict=True)
    ]
    return {
        "rouge_l": round(mean(scores), 1),
        "standard_error": round(stdev(scores) / len(scores) ** 0.5, 1),
        "questions": len(scores),
        "half": args.half,
    }


COMMAND = Benchmark(__doc__, measure)
COMMAND.add_argument("--half", choices=("first", "second"), default="second")

if __name__ == "__main__":
    own, settings = COMMAND.parse_known_args()
    sys.exit(run_command(Namespace(**vars(own), settings=settings)))
