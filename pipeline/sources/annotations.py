"""Fetching and reading the module-output annotations of Subramanian et al. (2020)."""

from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from model.core.errors import InputError
from model.core.files import parse_json
from model.core.output.terminal import warn
from model.core.tables import Annotation, Question
from pipeline.sources import catalog
from pipeline.sources.datafile import DataFile
from pipeline.sources.questions import has_drop_ids


def fetch_annotations(data: Path) -> None:
    """Download them if `data` tests on DROP. A failure only warns, as no training needs them."""
    if catalog.annotation_files(data) or not _tests_on_drop(data):
        return
    try:
        DataFile(catalog.annotation_path(data), download=catalog.ANNOTATIONS).read()
    except InputError as error:
        warn(f"no faithfulness can be measured on this version: {error}")


def _tests_on_drop(data: Path) -> bool:
    """They annotate DROP's dev file, so nobody else's questions justify a download."""
    test = catalog.DROP.find(data, "dev")
    if not test:
        return not catalog.DROP.find(data, "train")  # then DROP itself is about to be downloaded
    try:
        return has_drop_ids(test[0], test[0].sha256)
    except InputError:  # which the stage that reads the file reports
        return False


def read_annotations(
    file: DataFile, passages: dict[str, str], questions: list[Question]
) -> list[Annotation]:
    """The annotated spans of `questions`, as offsets into the passages we hold."""
    passage_ids = {question.question_id: question.passage_id for question in questions}
    document, place = parse_json(file.read(), file), "top level"
    rows = []
    try:
        for passage_id, entry in document.items():
            place = f"passage {passage_id}"
            known = [record for record in entry["qa_pairs"] if record["query_id"] in passage_ids]
            if known:
                rows += _spans(entry, known, passages[passage_ids[known[0]["query_id"]]])
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{file}: {place}: not in the annotations' layout ({error!r})") from error
    return rows


def _spans(entry: dict[str, Any], records: list[Any], passage: str) -> list[Annotation]:
    tokens, starts = entry["tokenized_passage"].split(" "), entry["passage_charidxs"]
    # The file's offsets point into a cleaned copy of the passage.
    blocks = SequenceMatcher(None, entry["cleaned_passage"], passage).get_matching_blocks()

    def moved(offset: int) -> int:
        block = next((block for block in blocks if offset < block.a + block.size), blocks[-1])
        return block.b + max(offset - block.a, 0)

    return [
        Annotation(
            record["query_id"],
            record["qtype"],
            label,
            moved(starts[first]),
            moved(starts[stop - 1] + len(tokens[stop - 1]) - 1) + 1,
        )
        for record in records
        for label, spans in record["module_output_annotations"]
        for first, stop in spans
    ]
