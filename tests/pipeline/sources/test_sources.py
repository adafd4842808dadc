"""Input as people really have it gives the clean file's result, or a message naming the cause."""

import csv
import hashlib
import json
import shutil
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import REAL_DATA, drop_file, needs_real_data

from model.core import files
from model.core.errors import InputError
from model.core.tables import Answer, AnswerDate, Question
from pipeline.sources import catalog
from pipeline.sources.annotations import fetch_annotations, read_annotations
from pipeline.sources.catalog import BREAK, DROP, SAMPLE, SQUAD
from pipeline.sources.datafile import DataFile, Download
from pipeline.sources.qdmr import read_decompositions
from pipeline.sources.questions import read_corpus
from pipeline.sources.squad import read_squad
from pipeline.tasks.dataset import PairingDataset
from pipeline.tasks.questions import Programs, Questions

[DROP_FILE], [BREAK_FILE], [SQUAD_FILE] = (d.find(SAMPLE, "train") for d in (DROP, BREAK, SQUAD))
QA = {"question": "How many?", "query_id": "q", "answer": {"number": "2"}}


def corpus_of(path):
    return read_corpus([DataFile(path)], [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_drop_with_a_byte_order_mark_crlf_and_json_numbers(tmp_path, encoding):
    document = json.loads(DROP_FILE.read())
    for answer in (qa["answer"] for entry in document.values() for qa in entry["qa_pairs"]):
        answer["number"] = answer["number"] and json.loads(answer["number"])
        answer["date"]["year"] = int(answer["date"]["year"] or 0) or None
    (tmp_path / "d.json").write_text(json.dumps(document, indent=1), encoding, newline="\r\n")
    assert corpus_of(tmp_path / "d.json") == corpus_of(DROP_FILE.path)


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_break_saved_by_a_spreadsheet(tmp_path, delimiter):
    header, *rows = csv.reader(BREAK_FILE.read().decode().splitlines())
    rows = [[cell.replace(" ", "\u00a0") for cell in row] for row in rows]
    with (tmp_path / "b.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([header, [""] * 5, *rows, [], rows[0]])
    assert read_decompositions([DataFile(tmp_path / "b.csv")]) == read_decompositions([BREAK_FILE])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"id,text\n1,a\n", r"b\.csv: row 2: no 'question_id'"),
        (b"question_id,decomposition\nDROP_dev_a,caf\xe9\n", "not UTF-8"),
        (
            b"question_id,decomposition\nDROP_dev_a,x\nDROP_dev_a,y\n",
            "row 3: .* another decomposition",
        ),
        (b'question_id,decomposition\nDROP_dev_a,"x, cut', "not a readable CSV"),
        (b"", "not a readable CSV"),
        (b"question_id,decomposition\nDROP_dev_a,x,y\n", "Expected 2 fields in line 2"),
        (b"question_id,decomposition,split\nDROP_dev_a,return x", "row 2: has 2 of 3 cells"),
    ],
)
def test_bad_break_files(tmp_path, content, message):
    (tmp_path / "b.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_decompositions([DataFile(tmp_path / "b.csv")])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DROP_FILE.read()[:900], r"d\.json: line 5, column \d+: not valid JSON"),
        (b'{"q1": "an answer"}', "not in DROP's layout"),
        (b'{"p":\n"caf\xe9"}', "line 2: not UTF-8"),
        (b"[" * 100_000, "not usable JSON"),
        (
            json.dumps({"p": {"passage": "x" * 30_001, "qa_pairs": []}}).encode(),
            "passage p: 30,001 char",
        ),
        (json.dumps({"p": {"passage": "x", "qa_pairs": [QA] * 1001}}).encode(), "1,001 questions"),
        (b'{"p": {"passage": "x", "qa_pairs": [{}]}}', "no 'question'; no usable question"),
        (b'{"p": {"passage": "x"}, "p": {"passage": "y"}}', "the key 'p' is repeated"),
    ],
    ids=range(8),
)
def test_bad_drop_files(tmp_path, content, message):
    (tmp_path / "d.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        corpus_of(tmp_path / "d.json")


def test_a_break_file_without_rows_is_reported(tmp_path):
    (tmp_path / "b.csv").write_text("question_id,decomposition\n")
    _, [record] = read_decompositions([DataFile(tmp_path / "b.csv")])
    assert record.reason == "empty_file"


def test_a_break_row_needs_a_questions_id_and_its_words(tmp_path):
    (tmp_path / "b.csv").write_text(
        "question_id,question_text,decomposition\n"
        "DROP_dev_p_a,who 's first ?,return x\n"
        "DROP_dev_p_b,When?,return y\nDROP_dev_p_c,Why?,return z\n"
    )
    questions = [Question("a", "p", "Who\u2019s first?"), Question("b", "p", "Where?")]
    kept, left = read_decompositions([DataFile(tmp_path / "b.csv")], questions)
    assert kept == {"p_a": "return x"}
    assert [(row.place, row.reason) for row in left] == [
        ("row 3", "other_question"),
        ("row 4", "no_such_question"),
    ]


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "d.json").open("wb") as file:
        file.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="past the limit"):
        DataFile(tmp_path / "d.json").sha256  # noqa: B018


def test_bad_records_are_set_aside_and_repeats_are_marked(tmp_path):
    qas = [
        QA,
        QA,
        QA | {"question": "Who?"},
        QA | {"query_id": "again", "question": "how\u00a0many?"},
        QA | {"question": " "},
        QA | {"answer": "2"},
        QA | {"program": "count(count)"},
        None,
    ]
    train = drop_file(
        tmp_path / "a.json", {"p": ("Text.", qas), "e": ("", []), "t": ("Held.", [QA])}
    )
    test = drop_file(tmp_path / "b.json", {"p": ("Held. ", [QA | {"query_id": "held"}])})
    corpus = read_corpus([DataFile(train)], [DataFile(test)])
    assert [(q.question_id, q.passage_id, q.split, q.repeat_of) for q in corpus.questions] == [
        ("q", "p+", "train", None),
        ("q+", "p+", "train", None),
        ("again", "p+", "train", "q"),
        ("held", "p", "test", None),
    ]
    assert sorted(record.reason for record in corpus.set_aside) == [
        *("bad_answer", "bad_program", "no_passage", "no_question", "no_question"),
        *("passage_in_test", "repeated_record"),
    ]


@pytest.mark.parametrize(
    "copy", ["zo\u00eb won.", "Zoe won", "Zoe\u0308  won .", "Zo&euml;\u200b won."]
)
def test_a_test_passage_is_not_trained_on_however_it_is_written(tmp_path, copy):
    test = [DataFile(drop_file(tmp_path / "b.json", {"t": ("Zo\u00eb won.", [QA])}))]
    train = drop_file(tmp_path / "a.json", {"copy": (copy, [QA]), "other": ("Text.", [QA])})
    corpus = read_corpus([DataFile(train)], test)
    assert [question.passage_id for question in corpus.questions] == ["other", "t"]
    assert [record.reason for record in corpus.set_aside] == ["passage_in_test"]
    with pytest.raises(InputError, match=r"a\.json: every passage is in .*b\.json too"):
        read_corpus([DataFile(drop_file(train, {"copy": (copy, [QA])}))], test)


def test_copies_of_a_question_that_disagree_are_not_trained_on(tmp_path):
    answers = {"How many?": ["5", "7"], "Who?": ["", "Bo Lind", "Lind"], "How far?": ["3", "3.0"]}
    rows = [f"Bo Lind ran.,{text},{answer}\n" for text in answers for answer in answers[text]]
    (tmp_path / "q.csv").write_text("passage,question,answer\n" + "".join(rows))
    corpus = corpus_of(tmp_path / "q.csv")
    assert [q.golds for q in corpus.questions if not q.repeat_of] == [[("Bo Lind",)], [("3",)]]
    assert [row.detail for row in corpus.set_aside if row.reason == "conflicting_answers"] == [
        "'How many?' has the answer '5', and again '7'"
    ] * 2


def write_hub_copy(path, rows):
    path.parent.mkdir(parents=True)
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
    else:
        path.write_text("\n".join(map(json.dumps, rows)))


@pytest.mark.parametrize("name", ["train-00000-of-00001.parquet", "train.jsonl"])
def test_hub_copies_give_what_the_official_files_give(tmp_path, name):
    corpus, (squad, _) = corpus_of(DROP_FILE.path), read_squad([SQUAD_FILE])
    drop_rows = []
    for q in corpus.questions:
        kind = "number" if q.answer.number else "span" if q.answer.spans else "date"
        answers = {"spans": q.answer.strings, "types": [kind] * len(q.answer.strings)}
        ids = {"section_id": q.passage_id, "query_id": q.question_id, "question": q.question}
        drop_rows.append(ids | {"passage": corpus.passages[q.passage_id], "answers_spans": answers})
    squad_rows = [
        {"context": s.context, "question": s.question}
        | {"answers": {"text": [s.context[slice(*s.answer)]], "answer_start": [s.answer[0]]}}
        for s in squad
    ]
    break_rows = list(csv.DictReader(BREAK_FILE.read().decode().splitlines()))
    write_hub_copy(tmp_path / "drop" / "data" / name, drop_rows)
    write_hub_copy(tmp_path / "squad" / "plain_text" / name, squad_rows)
    write_hub_copy(tmp_path / "break" / "QDMR-high-level" / name, break_rows)
    plain = [replace(q, program=None, program_rule=None) for q in corpus.questions]
    assert read_corpus(DROP.find(tmp_path, "train"), []) == replace(corpus, questions=plain)
    assert read_squad(SQUAD.find(tmp_path, "train")) == (squad, [])
    assert read_decompositions(BREAK.find(tmp_path, "train")) == read_decompositions([BREAK_FILE])


@needs_real_data
def test_the_real_hub_copy():
    corpus = read_corpus([], [DataFile(REAL_DATA / "hub" / "validation-00000-of-00001.parquet")])
    assert (len(corpus.questions), corpus.set_aside) == (9535, [])
    assert Answer(date=AnswerDate(year="2000")) in {
        question.answer for question in corpus.questions
    }


@needs_real_data
def test_real_annotations_land_on_their_words():
    corpus = read_corpus(DROP.find(REAL_DATA, "train"), DROP.find(REAL_DATA, "dev"))
    [file] = catalog.annotation_files(REAL_DATA)
    rows = read_annotations(file, corpus.passages, corpus.questions)
    passage = {q.question_id: corpus.passages[q.passage_id] for q in corpus.questions}
    expected = [
        "".join(entry["tokenized_passage"].split(" ")[a:b])
        for entry in json.loads(file.read()).values()
        for qa in entry["qa_pairs"]
        for _, spans in qa["module_output_annotations"]
        for a, b in spans
    ]
    found = ["".join(passage[row.question_id][row.start : row.end].split()) for row in rows]
    assert len({row.question_id for row in rows}) == 215
    assert sum(a == b for a, b in zip(found, expected, strict=True)) > 0.98 * len(rows)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The sample's DROP and BREAK, and annotations, on a local server. Yields what is requested."""
    served, requests = tmp_path / "served", []
    served.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=served))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    for dataset, name in ((DROP, "drop_dataset"), (BREAK, "Break-dataset")):
        with zipfile.ZipFile(served / f"{name}.zip", "w") as archive:
            for split in dataset.downloads:
                member = dataset.file.format(split)
                archive.write(SAMPLE / dataset.folder / member, f"{name}/{member}")
        sha256 = hashlib.sha256((served / f"{name}.zip").read_bytes()).hexdigest()
        download = Download(f"http://127.0.0.1:{server.server_port}/{name}.zip", sha256)
        for split in dataset.downloads:
            monkeypatch.setitem(dataset.downloads, split, download)
    (served / "annotations.json").write_text("{}")
    url = f"http://127.0.0.1:{server.server_port}/annotations.json"
    monkeypatch.setattr(catalog, "ANNOTATIONS", Download(url, hashlib.sha256(b"{}").hexdigest()))
    monkeypatch.setattr("pipeline.tasks.parameters.paths.data_folder", tmp_path / "data")
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)
    yield requests
    server.shutdown()
    server.server_close()


def test_missing_data_is_downloaded_once_and_only_when_read(mirror):
    planned = Programs()
    assert mirror == []
    assert (
        read_corpus(**Questions().files()).questions
        == read_corpus([DROP_FILE], DROP.find(SAMPLE, "dev")).questions
    )
    planned.check()
    Programs().check()
    assert mirror == ["/drop_dataset.zip", "/Break-dataset.zip"]
    assert Programs().fingerprint == planned.fingerprint


def test_a_download_is_retried_and_gets_the_usual_mode(mirror, tmp_path, monkeypatch):
    served = tmp_path / "served" / "drop_dataset.zip"
    away = served.rename(tmp_path / "away")
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: away.rename(served))
    file = DROP.published(tmp_path / "data", "train")
    assert file.read() and mirror == ["/drop_dataset.zip"] * 2
    assert file.path.stat().st_mode == served.stat().st_mode


def test_a_download_with_the_wrong_checksum_is_not_kept(mirror, tmp_path):
    file = DROP.published(tmp_path / "data", "train")
    with pytest.raises(InputError, match=r"downloading .* failed \(SHA256"):
        replace(file, download=replace(file.download, sha256="0" * 64)).read()
    assert not list(file.path.parent.iterdir())


def test_own_questions_are_never_completed_by_downloads(mirror, tmp_path):
    (tmp_path / "data" / "drop").mkdir(parents=True)
    shutil.copy(DROP_FILE.path, tmp_path / "data" / "drop")
    Programs().check()
    assert {question.split for question in read_corpus(**Questions().files()).questions} == {
        "train"
    }
    assert mirror == []


def drop_dev(data, passage_id):
    (data / "drop").mkdir(parents=True)
    drop_file(data / "drop" / "drop_dataset_dev.json", {passage_id: ("Text.", [QA])})
    return data


def test_annotations_are_downloaded_once_for_drop(mirror, tmp_path):
    for data in (tmp_path / "empty", drop_dev(tmp_path / "present", "nfl_12")):
        fetch_annotations(data)
        fetch_annotations(data)
        assert [file.read() for file in catalog.annotation_files(data)] == [b"{}"]
    assert mirror == ["/annotations.json"] * 2


def test_annotations_are_not_downloaded_for_other_questions(mirror, tmp_path):
    shutil.copytree(SAMPLE, tmp_path / "train_only", ignore=shutil.ignore_patterns("*dev*"))
    for data in (SAMPLE, tmp_path / "train_only", drop_dev(tmp_path / "own", "birds")):
        fetch_annotations(data)
    assert mirror == []


def test_annotations_that_cannot_be_had_only_warn(mirror, tmp_path, capsys):
    (tmp_path / "served" / "annotations.json").unlink()
    fetch_annotations(tmp_path / "data")
    assert "WARNING: no faithfulness" in capsys.readouterr().err
    assert catalog.annotation_files(tmp_path / "data") == []


@pytest.mark.parametrize("own", [False, True])
def test_a_build_fetches_annotations_unless_the_questions_are_a_users(mirror, monkeypatch, own):
    if own:
        monkeypatch.setattr("pipeline.tasks.parameters.paths.own_questions", True)
        monkeypatch.setattr(Questions, "files", lambda _: {"train": [DROP_FILE], "test": []})
    stages = [stage.task_family for stage in PairingDataset(sources="template").requires()]
    assert ("Annotations" in stages) == ("/annotations.json" in mirror) == (not own)
