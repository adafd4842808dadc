"""Luigi tasks that turn raw DROP into versions of programs and paired examples."""

# ruff: noqa: F401
from pipeline import _luigi  # isort: skip

from model.core.tables import Pair
from pipeline.pairs.partners import Pairing
from pipeline.tasks.corrections import Corrections
from pipeline.tasks.dataset import SOURCES, PairingDataset
from pipeline.tasks.generation import (
    GeneratedCandidates,
    GeneratedPairs,
    GeneratedQuestions,
    QuestionGenerator,
)
from pipeline.tasks.pairs import FilePairs, FoundCandidates, FoundPairs, PairSource, TemplatePairs
from pipeline.tasks.practice import PracticeQuestions
from pipeline.tasks.questions import Annotations, Programs, Questions, Splits
