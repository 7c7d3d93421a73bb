import csv
import io
import json
from pathlib import Path

import pandas
import pytest
from support import SAMPLE, odd_texts, output_of, read_text, run

import arcmix

ROWS = [
    {
        "id": "a 1",
        "text": 'The ferry left, she said.\n\n"Gulls" followed it. They cried.',
        "stars": "5",
    },
    {"id": "b", "text": "", "stars": ""},
    {"id": "=c", "text": "=SUM(A1) @baker opens; we wait.", "stars": "é"},
]
FIELDS = ["--text-field", "text", "--id-field", "id"]


def as_csv(rows, header=None, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header or rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def as_jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def parse(model_path):
    def parse(form, text, *options):
        return output_of(
            "parse", "--model", model_path, "--format", form, *FIELDS, *options, text=text
        )

    return parse


def test_rows_give_the_same_result_however_they_were_saved(parse):
    clean = parse("jsonl", as_jsonl(ROWS))
    assert "# newdoc id = a 1\n# newpar\n# sent_id = a%201-1\n" in clean
    assert "# sent_id = =c-1\n" in clean
    for text in [
        as_csv(ROWS),
        as_csv(ROWS, quoting=csv.QUOTE_ALL, lineterminator="\n").rstrip(),
        "\ufeff" + as_csv(ROWS, ["ID", " Text", "Stars"], delimiter=";") + ";;\r\n\r\n",
        "sep=;\n" + as_csv(ROWS, delimiter=";"),
    ]:
        assert parse("csv", text) == clean
    assert parse("json", json.dumps(ROWS, indent=2)) == clean
    assert parse("tsv", as_csv(ROWS, delimiter="\t")) == clean


def test_quotes_in_a_table_that_quotes_nothing_are_text(parse):
    assert '# text = "Go," she said.' in parse("tsv", 'id\ttext\n1\t"Go," she said.\n2\tNo.\n')
    assert parse("tsv", 'id\ttext\n1\t"Go.\n2\tNo.\n3\tIt is 5"\n').count("# newdoc") == 3
    assert '5"' in parse("csv", 'id,text\n1,A 5" nail\n')


def test_sentence_ids_differ_even_if_the_rows_ids_do_not(parse):
    lines = parse("csv", "id,text\n7,Go.\n7,No.\n,Yes.\n7~2,Stop.\n").splitlines()
    ids = [line.split()[-1] for line in lines if line.startswith("# sent_id")]
    assert ids == ["7-1", "7~2-1", "row-3-1", "7~2~2-1"]


def test_json_lines_keep_their_fields_and_agree_with_python(parse, model):
    texts = odd_texts(300)
    rows = ROWS + [{"id": str(n), "text": text, "n": 10**30} for n, text in enumerate(texts)]
    lines = parse("jsonl", as_jsonl(rows), "--to", "jsonl", "--threads", "3").split("\n")[:-1]
    documents = [json.loads(line) for line in lines]
    words = [
        word for row in documents for sentence in row.pop("sentences") for word in sentence["words"]
    ]
    assert documents == rows
    parsed = model.pipe(row["text"] for row in rows)
    assert words == list(arcmix.records(parsed, ids=[row["id"] for row in rows]))


def test_csv_opens_in_pandas_and_holds_no_formula(parse):
    Path("out.csv").write_text(parse("csv", as_csv(ROWS), "--to", "csv"))
    table = pandas.read_csv("out.csv", keep_default_na=False)
    assert list(table.columns[:5]) == ["doc_id", "paragraph", "sentence", "id", "form"]
    assert list(table.doc_id.unique()) == ["a 1", "'=c"]
    assert "'@baker" in list(table.form)
    first = table[table.doc_id == "a 1"]
    assert [ROWS[0]["text"][w.start : w.end] for w in first.itertuples()] == list(first.form)
    assert first.paragraph.max() == 2


def test_convert_writes_the_records_that_parse_does(parse):
    rows = as_jsonl([{**ROWS[0], "id": "a"}, {**ROWS[2], "id": "c"}])
    converted = output_of("convert", "--to", "csv", text=parse("jsonl", rows, "--offsets"))
    assert converted == parse("jsonl", rows, "--to", "csv")
    documents = output_of("convert", "--to", "jsonl", SAMPLE / "dev.conllu").splitlines()
    sentences = [s["text"] for line in documents for s in json.loads(line)["sentences"]]
    assert sentences == [sentence.text for sentence in arcmix.read(SAMPLE / "dev.conllu")]


@pytest.mark.parametrize(
    "name", ["in.csv", "in.jsonl", "in.tsv", "piped csv", "piped jsonl", "piped json"]
)
def test_rows_without_their_options_are_refused_with_their_fields(model_path, name):
    text = as_jsonl(ROWS) if "jsonl" in name else as_csv(ROWS, delimiter=",\t"["tsv" in name])
    text = json.dumps(ROWS, indent=2) if name.endswith("json") else text
    Path(name).write_text(text)
    result = run("parse", "--model", model_path, "-" if "piped" in name else name, text=text)
    assert result.returncode == 1
    for fact in [
        "id, text, stars",
        "--text-field",
        f"--format {name.replace(' ', '.').split('.')[1]}",
    ]:
        assert fact in result.stderr.decode()


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ("csv", "id,text\n1,Go.\n2,Wait, she said.\n3,No.\n"),
        ("tsv", "id\ttext\n1\tGo.\nWait.\n3\tNo.\n"),
        ("json", '[{"id":1,"text":"Go."},\n\n{"id":2},\n{"id":3,"text":"No."}]'),
        ("csv", 'id,text\n1,Go.\n2,"Wait," she said.\n3,No.\n'),
        ("csv", 'id,text\n1,Go.\n2,"Wait\n3,"No, no."\n'),
        ("csv", 'id,text\n1,Go.\n2,"A "b" c\nd,e\nf."\n3,No.\n'),
        ("jsonl", '{"id":1,"text":"Go."}\n\n{"id":2,"text":\n{"id":3,"text":"No."}\n'),
        ("jsonl", '{"id":1,"text":"Go."}\n\n{"id":2,"text":["a"]}\n{"id":3,"text":"No."}\n'),
    ],
)
def test_a_bad_row_gives_its_line_or_is_counted(model_path, form, text):
    command = ["parse", "--model", model_path, "--format", form, *FIELDS]
    refused = run(*command, text=text)
    assert (refused.returncode, b":3: " in refused.stderr) == (1, True)
    skipped = run(*command, "--skip-invalid", text=text)
    assert b"skipped 1 invalid row" in skipped.stderr
    assert skipped.stdout.count(b"# newdoc") == 2


def test_records_replace_only_records_also_in_a_folder(parse, model_path):
    Path("in").mkdir()
    Path("in/a.csv").write_text(as_csv(ROWS))
    for target in ["csv", "jsonl"]:
        for _ in range(2):
            parse("csv", "", "--to", target, "--output", f"out.{target}", "in")
        parse("csv", "", "--to", target, "--output-dir", target, "in")
        assert Path(f"{target}/a.csv.{target}").read_text() == Path(f"out.{target}").read_text()
    assert b"--force" in run("convert", "--output", "in/a.csv", SAMPLE / "dev.conllu").stderr


def test_stream_is_lazy_and_raises_a_fault_in_its_place():
    Path("in.conllu").write_text((SAMPLE / "dev.conllu").read_text() + "1\tbroken\n")
    sentences = arcmix.stream("in.conllu")
    whole = arcmix.read(SAMPLE / "dev.conllu")
    assert [next(sentences) for _ in whole] == whole
    with pytest.raises(arcmix.Error, match=r"in\.conllu:"):
        next(sentences)


def test_records_need_an_id_for_each_document(model):
    for ids in (["a"], ["a", "b", "c"]):
        with pytest.raises(arcmix.Error, match="there are more"):
            list(arcmix.records(model.pipe(["Go.", ""]), ids=ids))


def test_subtrees_ancestors_and_noun_phrases():
    rows = """Ann PROPN 5 nmod:poss|'s PART 1 case|very ADV 4 advmod|old ADJ 5 amod|dog NOUN 6 nsubj
    |saw VERB 0 root|it PRON 6 obj|in ADP 11 case|the DET 11 det|fish NOUN 11 compound
    |market NOUN 6 obl|of ADP 13 case|Tom PROPN 11 nmod|Lee PROPN 13 flat|. PUNCT 6 punct"""
    line = "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n"
    lines = (line.format(n, *row.split()) for n, row in enumerate(rows.split("|"), 1))
    (sentence,) = read_text("".join(lines))
    phrases = [(phrase.text, phrase.head.form) for phrase in sentence.noun_phrases]
    assert phrases == [
        ("Ann 's very old dog", "dog"),
        ("it", "it"),
        ("the fish market", "market"),
        ("Tom Lee", "Tom"),
    ]
    market, lee = sentence.words[10], sentence.words[13]
    assert " ".join(word.form for word in market.subtree) == "in the fish market of Tom Lee"
    assert [word.form for word in lee.ancestors] == ["Tom", "market", "saw"]
    market.head = lee.id
    assert (len(market.subtree), len(lee.ancestors)) == (7, 2)
