"""Questions read alike in every layout, and however a spreadsheet saved them."""

import csv
import io
import json
import random
from datetime import date

import pandas as pd
import pytest

from model.core.errors import InputError
from model.core.input.layouts import parse_questions
from model.core.metric import score

ACME = 'Acme said "no"; its 1,200 staff got 12.5% more.\nIt listed in Zürich on 5 March 2020.'
ROWS = [
    {"id": "1", "passage": ACME, "question": "How many staff?", "answer": "1200"},
    {"id": "2", "passage": "Bolt left.", "question": "Who left?", "answer": "Bolt"},
    {"id": "3", "passage": ACME, "question": "Why?", "answer": ""},
]


def read(content, suffix=".csv", **options):
    content = content.encode() if isinstance(content, str) else content
    return parse_questions(content, "f", suffix, **options)


def as_csv(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def as_squad(row):
    answers = [{"text": row["answer"], "answer_start": 0}] if row["answer"] else []
    asked = {"id": row["id"], "question": row["question"], "answers": answers}
    return {"paragraphs": [{"context": row["passage"], "qas": [asked]}]}


FRAME = pd.DataFrame(ROWS).assign(id=[1.0, 2.0, 3.0], answer=["1,200", "Bolt", None], note="x")
HUB = FRAME.rename(columns={"passage": "context"}).drop(columns="answer")
HUB["answers"] = [{"text": [row["answer"]] * 2, "answer_start": [0, 0]} for row in ROWS]
SAVED = {
    "semicolons.csv": as_csv(delimiter=";").encode("utf-8-sig"),
    "excel.csv": "sep=;\r\n" + as_csv(delimiter=";"),
    "unicode.txt": as_csv(delimiter="\t").encode("utf-16"),
    "titled.csv": f"Our questions,,,\n,,,\n{as_csv()},,,\n\n",
    "crlf.csv": as_csv(lineterminator="\n").replace("\n", "\r\n"),
    "typed.csv": as_csv().replace("id,passage,", "ID, Context ,").replace("Why?,", " Why? "),
    "joined.csv": as_csv(ROWS[:1]) + as_csv(ROWS[1:]),
    "pandas.csv": FRAME.to_csv(),
    "hub.csv": HUB.to_csv(),
    "arrays.csv": pd.read_parquet(io.BytesIO(HUB.to_parquet())).to_csv(),
    "pandas.parquet": FRAME.to_parquet(),
    "hub.parquet": HUB.to_parquet(),
    "utf16.jsonl": FRAME.to_json(orient="records", lines=True).encode("utf-16"),
    "nan.jsonl": "\n\n".join(map(json.dumps, FRAME.to_dict("records"))),
    "lines.json": FRAME.to_json(orient="records", lines=True),
    "fenced.csv": f"```csv\n{as_csv()}```\n",
    "list.jsonl": json.dumps(ROWS, indent=1),
    "list.json": json.dumps(ROWS),
    "squad.json": json.dumps({"version": "1.1", "data": list(map(as_squad, ROWS))}),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_layout_gives_the_clean_files_questions(name):
    clean = read(as_csv())
    assert [q.golds for q in clean.questions] == [[("1200",)], [("Bolt",)], []]
    assert list(clean.passages.values()) == [ACME, "Bolt left."]
    assert read(SAVED[name], name[name.index(".") :]) == clean


@pytest.mark.parametrize(("saved", "named"), [("cp1252", "Windows-1252"), ("utf-8-sig", "utf-8")])
def test_a_named_encoding_gives_the_clean_files_questions(saved, named):
    assert read(as_csv(delimiter=";").encode(saved), encoding=named) == read(as_csv())


@pytest.mark.parametrize("encoding", ["excel", "base64"])
def test_an_unknown_encoding_is_refused(encoding):
    with pytest.raises(InputError, match=f"f: '{encoding}' is no text encoding"):
        read(as_csv(), encoding=encoding)


@pytest.mark.parametrize(
    ("cells", "golds"),
    [
        (["1200.0", "1 200", "$1,200", "1.2E+03", 1200], [("1200",)]),
        (["12,5", "12.50", 12.5], [("12.5",)]),
        (["12.5%"], [("12.5",), ("12.5%",)]),
        (["\u22123", "3-"], [("-3",)]),
        (["43895", 43895], [("43895",)]),
        (["2020-03-05 00:00:00", "3/5/2020", "05.03.2020", "05-Mar-20"], [("5 March 2020",)]),
        (["Mar-20"], [("March 2020",)]),
        (["5-Mar", "05-Mar"], [("5 March",)]),
        (["Mig-21"], [("Mig-21",)]),
        (["25/12/2019"], [("25 December 2019",)]),
        (["Acme; Zürich", '["Acme", "Zürich"]', ["Acme", "Zürich"]], [("Acme", "Zürich")]),
        (["['Acme' 'Zürich']", "['Acme'\n 'Zürich']"], [("Acme", "Zürich")]),
        (['"no"; its'], [('"no"; its',)]),
        (["N/A", "#N/A", "#VALUE!", "#DIV/0!", "NULL", "NA", "inf", "<NA>", "None", "-"], []),
        (["0.000004", "4e-06", "4.00E-06", 0.000004], [("0.000004",)]),
        (["0.0123456", 0.0123456], [("0.0123456",)]),
        (["3.14159265358979323846"], [("3.14159265358979323846",)]),
        (["0.30000000000000004", 0.1 + 0.2], [("0.3",)]),
        (["($3,500)", "$-3,500", "$(3,500)", "(3,500)", "-US$3,500"], [("-3500",)]),
        (["$140 million", "140 million", "$140m"], [("140000000",)]),
        (["12E4"], [("12E4",)]),
    ],
)
def test_answers_as_people_write_them(cells, golds):
    for cell in cells:
        [question] = read(json.dumps(ROWS[0] | {"answer": cell}), ".jsonl").questions
        assert question.golds == golds, cell


@pytest.mark.parametrize(
    ("passage", "gold", "right", "wrong"),
    [
        ("The rate was 0.000004.", "0.000004", ["0.000004"], ["0", "4"]),
        ("The rate was 0.0123456.", "0.0123456", ["0.0123456"], ["0.01235"]),
        ("She had seat 12E4.", "12E4", ["12E4", "12e4"], ["120000"]),
        ("From version 3.1 to 3.10.", "3.10", ["3.10"], ["3.1"]),
        ("From version 3.1 to 3.10.", "3.1", ["3.1"], ["3.10"]),
        ("It needs version 3.10.", "3.10", ["3.10"], ["3.1"]),
        ("It needs Python 3.10.", "3.10", ["3.10"], ["3.1"]),
        ("It needs v3.10.", "3.10", ["3.10", "v3.10"], ["3.1"]),
        ("It needs iOS 17.10.", "iOS 17.10", ["iOS 17.10"], ["iOS 17.1"]),
        ("It costs USD 3.10.", "3.10", ["3.10", "3.1"], ["310"]),
        ("It is in C++ or C#.", "C++", ["C++", "c++"], ["C#", "C"]),
        ("She got an A- or an A+.", "A-", ["A-"], ["A+", "A"]),
        ("They won 21-17.", "21-17", ["21-17", "21 - 17"], ["17-21"]),
        ("It cost $5, or €5.", "$5", ["$5", "5"], ["€5", "5%"]),
        ("From 57 to 50 million.", "7", ["7", "7 million"], ["8 million", "-7 million"]),
        ("A is 3 km, B 800 m.", "2200", ["2200 metres"], ["220000 centimetres"]),
        ("A is 3 km, B 800 m.", "2.2 km", ["2200 metres", "2.2"], ["2200 feet"]),
        ("From 57 to 50 million.", "7 million", ["7000000", "7 million"], ["7", "7 billion"]),
        ("Born on 13 January 1965.", "13-Jan-65", ["13 January 1965"], ["2065"]),
        ("Paid on 2020-03-05.", "2020-03-05", ["2020-03-05", "5 March 2020"], ["1990"]),
        ("It costs $3.10.", "3.10", ["3.10", "3.1", "$3.10"], ["310"]),
        ("Agent 007 left.", "007", ["007"], ["7"]),
        ("It cost $140 million.", "$140 million", ["140000000", "$140 million"], ["$140 billion"]),
        ("Income was ($3,500).", "($3,500)", ["-3500", "($3,500)", "$-3,500"], ["3500"]),
        ("It rose 12.5%.", "12.5%", ["12.5", "12.5%"], ["125", "-12.5"]),
        ("It was -5 degrees.", "-5 degrees", ["-5 degrees", "\u22125 degrees"], ["5 degrees"]),
        ("It lost -$1,200 a day.", "-$1,200 a day", ["-1200 a day"], ["$1,200 a day"]),
        ("Only 12.5% of sales.", "12.5% of sales", ["12.5 of sales"], ["125 of sales"]),
        ("It left at 3:30.", "3:30", ["3:30"], ["330"]),
        ("A 29-yard kick won 3-1.", "29-yard kick won 3-1", ["29 yard kick won 3 - 1"], ["kick"]),
        ("Three left.", "Three", ["3", "three"], ["4"]),
        (
            "Order 12345678901234567.",
            12345678901234567,
            ["12345678901234567"],
            ["1234567890123456"],
        ),
        ("She got an A.", "A", ["A"], ["", "the", "A+"]),
        ("The code of Namibia is NA.", "NA", ["NA"], [""]),
        ("NATO met.", "NA", [], ["NA", ""]),
    ],
)
def test_a_rows_answer_scores_what_is_right_and_nothing_else(passage, gold, right, wrong):
    row = ROWS[0] | {"passage": passage, "question": "What?", "answer": gold}
    questions = read(as_csv([row])).questions
    scores = {text: score(questions, {"1": [text]}).f1 for text in right + wrong}
    assert scores == dict.fromkeys(right, 100) | dict.fromkeys(wrong, 0)


def test_the_question_tells_a_count_of_days_from_a_number():
    asked = ["When did it list?", "What was the total pay?", "What did it pay?"]
    corpus = read(as_csv([ROWS[0] | {"question": text, "answer": "43895"} for text in asked]))
    assert [q.golds for q in corpus.questions] == [[("5 March 2020",)], [("43895",)]]
    assert [(row.place, row.reason) for row in corpus.set_aside] == [("row 4", "ambiguous_answer")]


def test_a_numeral_that_the_passage_states_is_stored_as_written():
    [question] = read(as_csv([ROWS[0] | {"passage": "At $3.10.", "answer": "3.10"}])).questions
    assert question.answer.number == "3.10"


def test_drops_layout_keeps_the_official_metric():
    asked = {"query_id": "1", "question": "How much?", "answer": {"number": "-5"}}
    questions = read(json.dumps({"p": {"passage": "x", "qa_pairs": [asked]}}), ".json").questions
    assert [score(questions, {"1": [text]}).f1 for text in ("5", "-5%")] == [100, 100]
    assert score(questions, {"1": ["minus five degrees"]}).f1 == 0


def hub_row(*spans):
    types = ["number" if span.isdigit() else "span" for span in spans]
    return {"passage": ACME, "question": "Who?", "answers_spans": {"spans": spans, "types": types}}


@pytest.mark.parametrize(
    ("spans", "golds"),
    [
        (["Acme"], [("Acme",)]),
        (["Acme", "acme"], [("Acme",), ("acme",)]),
        (["Acme", "3", "4"], [("Acme",), ("3",), ("4",)]),
        (["Acme", "Acme", "staff"], [("Acme",)]),
        (["Acme", "staff", "3"], [("3",)]),
        (["Acme", "staff"], []),
    ],
)
def test_the_hubs_dev_file_credits_only_what_is_surely_a_whole_answer(spans, golds):
    [question] = read(json.dumps(hub_row(*spans)), ".json").questions
    assert question.golds == golds and not question.by_value


def test_the_hubs_drop_saved_by_pandas():
    spans = ("Acme's \"array\" 'x' [1]", "Zürich, dtype=object)")
    saved = pd.DataFrame([hub_row(*spans), hub_row("3")])
    for frame in (saved, pd.read_parquet(io.BytesIO(saved.to_parquet()))):
        questions = read(frame.to_csv(), held_out=False).questions
        assert [question.golds for question in questions] == [[spans], [("3",)]]


@pytest.mark.parametrize("question", ["Who?", "Name it"])
@pytest.mark.parametrize(
    "passages",
    [
        ['"We won, said Ivo', "Bolt left.", 'He is 5 ft 2"'],
        ['"We won, said Ivo', "Bolt left."],
        ['"Blue Hill" sold 3 copies.', '"Red" beat "Blue"'],
    ],
)
def test_a_typed_tsv_keeps_its_rows_and_its_quotes(passages, question):
    lines = ["passage\tquestion\tanswer", *(f"{text}\t{question}\t3" for text in passages)]
    assert list(read("\n".join(lines), ".tsv").passages.values()) == passages


def test_a_quote_in_a_typed_tsvs_last_cell_stays_in_its_row():
    corpus = read('passage\tquestion\tanswer\nOne.\tWho?\t"We\nHe is 5 ft 2"\tWho?\tHe\n', ".tsv")
    assert [question.golds for question in corpus.questions] == [[('"We',)], [("He",)]]


def test_a_typed_csv_may_start_with_a_quotation():
    corpus = read('passage,question\n"Blue Hill" sold 3 copies.,How many?\n')
    assert list(corpus.passages.values()) == ['"Blue Hill" sold 3 copies.']


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_quoted_passage_may_hold_a_table_or_questions(delimiter):
    passages = [
        "Year\tA\tB\n2020\t1\t2",
        "Year,A,B\n2020,1,2",
        'Well, was it 1,200?\n"No"\t',
        "a\tb",
        '"Ready?," said Al.\n"Yes," said Bo.',
    ]
    rows = [{"passage": text, "question": "Who?", "answer": "1"} for text in passages]
    corpus = read(as_csv(rows, delimiter=delimiter))
    assert list(corpus.passages.values()) == [text.strip() for text in passages]


def test_what_a_csv_writer_quotes_is_read_back():
    rng = random.Random(0)
    pieces = ["We won", '"', '" ', ", ", "; ", "? ", "?\n", "\n", "1,200", " "]
    for _ in range(300):
        passages = [f"{n} {''.join(rng.choices(pieces, k=6))}." for n in range(3)]
        rows = [{"passage": text, "question": "Who?", "answer": ""} for text in passages]
        saved = as_csv(rows, delimiter=rng.choice(",;\t"))
        assert list(read(saved).passages.values()) == passages, saved


@pytest.mark.parametrize(
    "row",
    [
        "We baked.,How many pies?,1,200",
        "We baked.,How many pies?,1,200,",
        "We baked.,How much?,$1,200.50",
        "We baked.,What ratio?,3,5",
        "We baked.,When?,March 5, 2020",
        '"We baked in Paris, Texas.", Where?, Paris, Texas',
        "We baked.,Who baked more, Ann or Bo?,Ann",
        "We baked 1,200 pies.,How many?,3",
        "We baked, and left.,Name the cook,Ann",
        '"We baked,Name the cook,Ann,food\nBo left.,Name him,Bo,news\nHe is 5 ft 2",Name him,Cy,x',
        'We baked.,Name the cook,"Ann\nBo left.,Name him,Bo\nCy is tall.,Name his height,5 ft 2"',
        '"We baked., Who?, Ann, food\nBo left., Who?, Bo, news\nHe is 5 ft 2", Who?, Cy, news',
    ],
)
def test_a_row_that_can_be_read_in_two_ways_is_named(row):
    with pytest.raises(InputError, match=r"f: row 3: .*quote"):
        read(f"passage,question,answer,domain\nBo left.,Who left?,Bo,news\n{row}\n")


@pytest.mark.parametrize(
    ("rows", "answers"),
    [
        (['How many?,"1",200', 'How far?,"1,200"'], ["1", "1200"]),
        (["How many?,1,200", "How far?,2,45"], ["1", "2"]),
        (["Who?,Bo,news", "Whom?,Cy, news"], ["Bo", "Cy"]),
        ([f"How many on day {n}?,{n},20{n}" for n in range(1, 7)], [*"123456"]),
    ],
)
def test_quotes_or_the_other_rows_settle_a_doubt(rows, answers):
    corpus = read("passage,question,answer,more\n" + "".join(f"We baked.,{r}\n" for r in rows))
    assert [question.answer.strings[0] for question in corpus.questions] == answers


@pytest.mark.parametrize(
    "table",
    [
        "passage,question,answer,id\nWe baked.,How many?,5,101\n",
        "question,answer,passage,domain\nHow many?,5,120 of us baked.,food\n",
    ],
)
def test_a_number_is_no_surprise_in_some_columns(table):
    assert [question.golds for question in read(table).questions] == [[("5",)]]


@pytest.mark.parametrize(
    ("passage", "question", "em"),
    [("We use python 3.10.", "Which python?", 0), ("Pears 3.10 each.", "What do pears cost?", 100)],
)
def test_the_question_tells_a_name_from_a_price(passage, question, em):
    row = {"id": "1", "passage": passage, "question": question, "answer": "3.10"}
    assert score(read(as_csv([row])).questions, {"1": ["3.1"]}).em == em


def test_no_column_of_a_users_vanishes():
    row = {"passage": "Bo left.", "context": "news", "question_id": "q", "id": "7"}
    row |= {"question": "Who?", "Domain": "a", "domain": "b", "tags": '["x"]'}
    own = {"context": "news", "id": "7", "Domain": "a", "domain": "b", "tags": '["x"]'}
    for corpus in (read(as_csv([row])), read(json.dumps(row | {"tags": ["x"]}), ".jsonl")):
        [question] = corpus.questions
        assert (question.question_id, [*corpus.passages.values()]) == ("q", ["Bo left."])
        assert {cell.column: cell.text for cell in question.own_cells} == own
    [question] = read(",passage,question,note,note,\n0,Bo left.,Who?,a,b,c\n").questions
    assert [cell.text for cell in question.own_cells] == ["a", "b", "c"]


def test_a_program_that_points_at_no_word_of_its_question_is_set_aside():
    rows = [ROWS[0] | {"program": f"count(find[{word}])"} for word in ("staff", "zebras")]
    corpus = read(as_csv(rows))
    assert [question.program for question in corpus.questions] == ["count(find[staff])"]
    assert "row 3: set aside: find[zebras]: an argument points at" in str(*corpus.set_aside)


def test_a_table_is_refused_at_its_first_row_or_byte_too_many(monkeypatch):
    monkeypatch.setattr("model.core.input.records.MAX_FILE_ROWS", 2)
    with pytest.raises(InputError, match="row 4: 3 rows is past the limit"):
        read(as_csv())
    monkeypatch.setattr("model.core.files.MAX_FILE_BYTES", 10_000)
    packed = pd.DataFrame([ROWS[0] | {"passage": "x" * 20_000}]).to_parquet()
    with pytest.raises(InputError, match=r"unpacked: .* bytes is past the limit"):
        read(packed, ".parquet")


def test_answers_are_alternatives_and_parquet_may_hold_dates():
    rows = pd.DataFrame([ROWS[2] | {"answer": date(2020, 3, 5), "answers": ["Acme", "staff"]}])
    [question] = read(rows.to_parquet(), ".parquet").questions
    assert question.golds == [("5 March 2020",), ("Acme",), ("staff",)]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("1/2/2019", "can be read as several dates"),
        ("13-Jan-65", "can be read as several dates"),
        ("Jun-19", "a date that a spreadsheet cut"),
        ("1.234", "may have thousands or decimals"),
        ("['a', b]", "is no JSON list"),
        ("1.23457E+11", "a number that a spreadsheet cut"),
    ],
)
def test_an_ambiguous_answer_is_named_and_not_guessed(answer, cause):
    corpus = read(as_csv([ROWS[1], ROWS[0] | {"answer": answer}], delimiter=";"))
    [record] = corpus.set_aside
    assert len(corpus.questions) == 1 and record.place == "row 3" and cause in record.detail


def test_ids_that_are_not_given_survive_sorting():
    rows = [row | {"id": ""} for row in ROWS]
    assert read(as_csv(rows)).questions == read(as_csv(rows[::-1])).questions[::-1]


def test_none_is_no_program_and_a_blank_is_unspecified():
    rows = [ROWS[0] | {"program": program} for program in ("None", " ", "NULL", "count(find)")]
    questions = read(json.dumps(rows), ".json").questions
    assert [(q.program, q.reject_reason) for q in questions] == [
        (None, "given_none"),
        (None, None),
        (None, None),
        ("count(find)", None),
    ]


@pytest.mark.parametrize(
    ("content", "suffix", "message"),
    [
        (as_csv().encode("cp1252"), ".csv", "line 3: not UTF-8 .*paths. encoding.*--encoding"),
        (b"PK\x03\x04...", ".xlsx", "save the sheet as 'CSV UTF-8'"),
        ("text,question\na,b\n", ".csv", "no 'passage' or 'context'; it has text, question"),
        ("passage,question,question\n", ".csv", "row 1: two columns are called 'question'"),
        ("passage,question\nOne, two,Who?\n", ".csv", "in line 2, saw 3; put quotes around"),
        (as_csv()[:60], ".csv", "row 2: not a readable CSV"),
        ("passage,question\n", ".csv", "has no rows"),
        (as_csv([ROWS[0] | {"passage": "x" * 30_001}]), ".csv", "row 2: 30,001 characters"),
        (as_csv([ROWS[1], ROWS[0] | {"passage": "x, " * 50_000}]), ".csv", "row 3: 149,999 char"),
        ('{"passage": "a", "question": "b", "Question": "c"}', ".jsonl", "two columns are called"),
        (as_csv(ROWS[1:2] * 1001), ".csv", "row 1002: 1,001 questions on one passage"),
        (as_csv([ROWS[0] | {"passage": "7, " * 2001}]), ".csv", "row 2: 2,001 numbers is past"),
        (as_csv([ROWS[0] | {"passage": "5 May 1990. " * 667}]), ".csv", "2,001 words in dates"),
        (as_csv([ROWS[0] | {"question": "x" * 2001}]), ".csv", "row 2: 2,001 characters"),
        ('passage,question\n"We won,Who?\nHe is 5 ft 2",How tall?\n', ".csv", "row 2: .*a quote"),
        ('passage\tquestion\tid\n"We\tWho?\n5 ft 2"\tWho?\t1\n', ".tsv", "row 2: .*a quote"),
        ("passage,question\n#REF!,Who?\n", ".csv", "row 2: set aside: it has no 'passage'"),
        ('{"data": [{"title": "A"}]}', ".json", "article 1: not in SQuAD's layout"),
        ("[1]", ".json", "item 1: expected one JSON object"),
    ],
    ids=range(19),
)
def test_a_wrong_file_is_refused_with_its_cause(content, suffix, message):
    with pytest.raises(InputError, match=message):
        read(content, suffix)


def test_a_csvs_encoding_does_not_garble_the_json_beside_it():
    row = '{"passage": "Zoë ran.", "question": "Who ran?"}'.encode()
    corpus = parse_questions(row, "test.jsonl", ".jsonl", encoding="cp1252")
    assert list(corpus.passages.values()) == ["Zoë ran."]


@pytest.mark.parametrize("column", ["is_impossible", "Unanswerable"])
@pytest.mark.parametrize(("yes", "no"), [(True, False), (1.0, None), ("TRUE", "no"), (" x", "")])
def test_a_question_is_marked_as_unanswerable_in_any_layout(column, yes, no):
    rows = [row | {column: mark} for row, mark in zip(ROWS, (no, no, yes), strict=True)]
    articles = [as_squad(row) for row in rows]
    for article, row in zip(articles, rows, strict=True):
        article["paragraphs"][0]["qas"][0][column] = row[column]
    files = [
        (as_csv(rows), ".csv"),
        (json.dumps(rows), ".json"),
        (json.dumps({"data": articles}), ".json"),
        (pd.DataFrame(rows).to_parquet(), ".parquet"),
    ]
    for file in files:
        questions = read(*file).questions
        assert [(q.unanswerable, q.own_cells) for q in questions] == [(False, ())] * 2 + [
            (True, ())
        ]
        assert score(questions, {"3": [""]}).f1 == 33.33
    assert score(read(as_csv()).questions, {"3": [""]}).f1 == 0  # a blank alone is unknown


@pytest.mark.parametrize(
    ("mark", "message"),
    [("1", "is marked as unanswerable, and has the answer 'Bolt'"), ("WAHR", "'is_impossible' sh")],
)
def test_a_doubtful_mark_is_an_error(mark, message):
    with pytest.raises(InputError, match=f"f: row 2: {message}"):
        read(as_csv([ROWS[1] | {"is_impossible": mark}]))
    asked = {"question": "Who?", "answer": {"spans": ["Bolt"]}, "is_impossible": mark}
    with pytest.raises(InputError, match=f"f: passage p, question 1: {message}"):
        read(json.dumps({"p": {"passage": "Bolt left.", "qa_pairs": [asked]}}), ".json")
