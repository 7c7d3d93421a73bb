import pickle
import textwrap
from pathlib import Path

import pytest
from support import ROOT, SAMPLE, output_of, read_text, run

import arcmix


def analysis(sentences):
    return [[(word.upos, word.head, word.label) for word in sentence] for sentence in sentences]


def forms(model, text):
    return [word.form for sentence in model.parse(text) for word in sentence]


@pytest.mark.parametrize(
    "typed",
    [
        "“The well‐known baker didn’t ﬁnd it,” she said — twice.",
        "«The well‑known baker didn´t find it,» she said -- twice.",
        '"Ｔｈｅ well-known ba\xadker didn\'t find it," she\xa0said – twice.',
    ],
)
def test_typography_changes_no_tree_and_is_kept(model, typed):
    plain = """"The well-known baker didn't find it," she said — twice."""
    assert analysis(model.parse(typed)) == analysis(model.parse(plain))
    assert "".join(forms(model, typed)) == "".join(typed.split())


def test_a_symbol_that_training_never_saw_is_split_off(model):
    assert forms(model, "The ferry left‽") == ["The", "ferry", "left", "‽"]
    assert forms(model, "The ferry left👍🏽")[-2:] == ["left", "👍🏽"]


def test_wrapped_prose_stays_whole_and_items_are_sentences(model, gold):
    text = " ".join(sentence.text for sentence in gold[:20])
    wrapped = textwrap.fill(text, 60, break_on_hyphens=False)
    assert analysis(model.parse(wrapped)) == analysis(model.parse(text))
    assert len(model.parse("- fresh bread\n- the old rope\n- two nets")) == 3


@pytest.mark.parametrize(
    "name",
    [
        "@old_baker",
        "@97sides",
        "&amp;",
        "/etc/hosts",
        "#ferries",
        "notes_2.txt",
        "ann...@example.org",
        "https://example.org/boats",
    ],
)
def test_addresses_are_whole_and_their_own_lemmas(model, name):
    lemmas = {word.form: word.lemma for s in model.parse(f"We saw {name} there.") for word in s}
    assert lemmas[name] == name


def test_initials_and_handles_end_no_sentence(model):
    assert "J. K." in model.parse("We saw J. K. Lee.")[0].text
    assert len(model.parse("@ann @bob We missed the ferry.")[0]) > 2


def test_words_that_end_inside_a_grapheme_are_learnt():
    sentences = []
    for stem in ["घर", "वन", "मन", "जल", "फल", "नगर", "कमल", "वचन"] * 3:
        rows = [(stem, "NOUN", 3, "obl"), ("ात", "ADP", 1, "case"), ("आहे", "VERB", 0, "root")]
        line = "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n"
        words = "".join(line.format(n, *row) for n, row in enumerate(rows, 1))
        sentences += read_text(f"# text = {stem}ात आहे\n1-2\t{stem}ात" + "\t_" * 8 + "\n" + words)
    model = arcmix.train(sentences, raw_text=True, threads=1, progress=False)
    assert forms(model, "घरात आहे") == ["घर", "ात", "आहे"]


def test_exceptions_keep_tokens_whole_in_every_front(model_path):
    Path("words.tsv").write_bytes("\ufeffleft,right\tside\r\n\r\nOp.\r\n".encode())
    text = "We saw left,right in Op. Nine today."
    loaded = pickle.loads(pickle.dumps(arcmix.load(model_path, exceptions="words.tsv")))
    (sentence,) = loaded.parse(text)
    assert [(word.form, word.lemma) for word in sentence][2] == ("left,right", "side")
    assert sentence.words[4].form == "Op."
    options = ["--format", "text"]
    printed = output_of(
        "parse", "--model", model_path, "--exceptions", "words.tsv", *options, text=text
    )
    assert printed == str(sentence)
    trained = arcmix.train(
        SAMPLE / "train.conllu", raw_text=True, exceptions="words.tsv", progress=False
    )
    assert "left,right" in forms(trained, text)
    assert forms(loaded, "Left,right")[0] == "Left,right"
    Path("words.tsv").write_text("didn\n")
    assert forms(arcmix.load(model_path, exceptions="words.tsv"), "We didn't.") == forms(
        loaded, "We didn't."
    )
    Path("words.tsv").write_text("Op.\na\tb\tc\n")
    assert (
        b"words.tsv:2: " in run("parse", "--model", model_path, "--exceptions", "words.tsv").stderr
    )


def test_a_stored_model_with_an_alphabet_parses_as_it_did():
    stored = ROOT / "tests/data/formats"
    expected = (stored / "v2.alphabet.parsed.conllu").read_text()
    text = output_of("convert", "--to", "text", text=expected)
    model = stored / "v1.cache/en_ewt.model"
    assert output_of("parse", "--model", model, "--format", "text", text=text) == expected
