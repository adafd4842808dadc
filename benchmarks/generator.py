"""ROUGE-L of the question generator on SQuAD dev's number and date answers.

The generator is the one that the pipeline's settings name, so their flags are accepted too.
Choose settings on the first half of the questions, and report on the second.
"""

import argparse
import random
import sys
from pathlib import Path
from statistics import mean, stdev

from luigi.cmdline_parser import CmdlineParser
from rouge_score.rouge_scorer import RougeScorer

from model.core.errors import InputError
from model.core.files import write_json
from model.core.output.commands import run_command
from pipeline import GeneratedQuestions, QuestionGenerator
from pipeline.pairs.generation import prompts
from pipeline.pairs.generation.generator import Generator
from pipeline.sources.catalog import SQUAD
from pipeline.sources.squad import SquadQuestion, read_squad
from pipeline.store.outputs import is_built
from pipeline.tasks.parameters import paths


def sample(data: Path, half: str, size: int) -> list[SquadQuestion]:
    questions, _ = read_squad(SQUAD.find(data, "dev"))
    numeric = [question for question in questions if prompts.teaches(question, "numeric")]
    middle = len(numeric) // 2
    part = numeric[:middle] if half == "first" else numeric[middle:]
    if len(part) < 2:
        raise InputError(f"{data / 'squad'}: too few dev questions with a number or date answer")
    return random.Random(0).sample(part, min(max(size, 2), len(part)))


def measure(args: argparse.Namespace) -> None:
    with CmdlineParser.global_instance(["PairingDataset", *args.settings]):
        stage, data = GeneratedQuestions(), paths().data_folder
    if not stage.generator and not is_built(folder := stage.parent(QuestionGenerator).folder):
        raise InputError(f"{folder}: not built; run: luigi --module pipeline QuestionGenerator")
    questions = sample(data, args.half, args.questions)
    name, context = stage.source()
    written = Generator(name, stage.device, stage.precision).ask(
        [prompts.prompt(question.context, question.answer, context) for question in questions]
    )
    scorer = RougeScorer(["rougeL"])
    scores = [
        100 * scorer.score(question.question, text)["rougeL"].fmeasure
        for question, text in zip(questions, written, strict=True)
    ]
    score, error = mean(scores), stdev(scores) / len(scores) ** 0.5
    print(f"ROUGE-L {score:.1f}, standard error {error:.1f}, on {len(scores)} questions")
    if args.out:
        figures = {"rouge_l": round(score, 1), "standard_error": round(error, 1)}
        write_json(args.out, figures | {"questions": len(scores), "half": args.half})


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.generator", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("--half", choices=("first", "second"), default="second")
    parser.add_argument("--questions", type=int, default=400, help="the size of the random sample")
    parser.add_argument("--out", type=Path, help="also write the figures to this JSON file")
    args, settings = parser.parse_known_args()
    args.settings, args.action = settings, measure
    return run_command(args)


if __name__ == "__main__":
    sys.exit(main())
