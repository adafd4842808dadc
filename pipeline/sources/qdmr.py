"""Reading BREAK's high-level decompositions."""

from model.core.drop import BadRecord, SetAside, as_text
from model.core.errors import InputError
from model.core.text import tidy
from pipeline.sources.datafile import DataFile
from pipeline.sources.records import read_records


def read_decompositions(files: list[DataFile]) -> tuple[dict[str, str], list[SetAside]]:
    """Decompositions of DROP questions, keyed by `<passage id>_<query id>`.

    The split that a BREAK id names is ignored: a question may have moved between files.
    """
    decompositions: dict[str, str] = {}
    set_aside = []
    for file in files:
        records = read_records(file, ("question_id", "decomposition"))
        if not records:
            set_aside.append(SetAside(str(file), "row 2", "empty_file", "the file has no rows"))
        for place, record in records:
            try:
                question_id = tidy(as_text(record.get("question_id"), "question_id"))
                decomposition = tidy(as_text(record.get("decomposition"), "decomposition"))
                if not question_id:
                    raise BadRecord("no_question_id", "it has no 'question_id'")
                dataset, _, key = [*question_id.split("_", 2), "", ""][:3]
                if dataset != "DROP":
                    continue
                if not key or not decomposition:
                    raise BadRecord("no_decomposition", "its id or 'decomposition' is incomplete")
            except BadRecord as bad:
                set_aside.append(SetAside(str(file), place, *bad.args))
                continue
            if decompositions.setdefault(key, decomposition) != decomposition:
                raise InputError(
                    f"{file}: {place}: {question_id} already has another decomposition; keep one"
                )
    return decompositions, set_aside
