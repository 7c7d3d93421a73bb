import contextlib
import os
import subprocess
import sys

import pytest
from support import SAMPLE, output_of

import arcmix
from arcmix import Sentence, Word

ODD = [None, "", "\ud800", "a\0b", "a\tb\n", b"\xff", -1, 2**70, 1.5, [], [None], [""], [[]], {}]
ODD += [["\ud800"], object(), Sentence(), [Sentence()], Sentence([Word("a", head=9)])]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("odd", ODD, ids=lambda odd: ascii(type(odd).__name__))
def test_an_odd_argument_works_or_gets_a_fitting_exception(model, gold, odd):
    def use_with(field):
        sentence = Sentence(["a", "b"])
        setattr(sentence.words[0], field, odd)
        return model.parse(sentence), sentence._repr_html_()

    calls = [
        *(lambda call=call: call(odd) for call in [arcmix.load, arcmix.read, arcmix.train, Word]),
        *(lambda call=call: call(odd) for call in [model.parse, model.parse_words, model.tag]),
        *(lambda name=name: use_with(name) for name in ["form", "feats", "head", "label", "misc"]),
        lambda: list(model.pipe(odd)),
        lambda: list(model.pipe(["a"], threads=odd)),
        lambda: model.save(odd),
        lambda: Sentence(odd, odd)._repr_html_(),
        lambda: arcmix.read(SAMPLE / "dev.conllu", format=odd),
        lambda: arcmix.read(SAMPLE / "dev.conllu", columns=odd),
        lambda: arcmix.write(odd, gold),
        lambda: arcmix.write("out", odd),
        lambda: arcmix.write("out", gold, format=odd),
        lambda: arcmix.evaluate(odd, odd),
        lambda: arcmix.evaluate(gold, odd),
        lambda: arcmix.evaluate(gold, gold, convention=odd),
        lambda: arcmix.train(gold, dev=odd, dry_run=True, progress=False),
        lambda: arcmix.train(gold, epochs=odd, dry_run=True, progress=False),
    ]
    for call in calls:
        with contextlib.suppress(arcmix.Error, OSError, UnicodeEncodeError):
            message = ""
            try:
                call()
            except TypeError as error:
                message = str(error)
            assert "incompatible function arguments" not in message


def test_nothing_gives_nothing(model):
    assert model.parse("") == model.parse(" \n") == list(model.pipe([])) == []
    assert model.parse_words([]) == Sentence()


@pytest.mark.parametrize("form", ["a\tb", "a\n2\tb", "a\0"])
def test_a_field_cannot_break_out_of_its_column(form):
    with pytest.raises(arcmix.Error, match="word 1: a field holds a tab"):
        arcmix.write("out", [Sentence([form])])
    assert os.listdir() == []


def test_a_string_is_not_taken_for_its_characters(model):
    for call in [model.parse_words, model.pipe, Sentence]:
        with pytest.raises(TypeError, match="must be a list"):
            call("The ferry")


def test_a_misspelt_switch_is_refused_even_when_off():
    with pytest.raises(arcmix.Error, match="did you mean tagger=True"):
        arcmix.train(SAMPLE / "train.conllu", tager=False)


def test_missing_files(gold):
    for call in [arcmix.load, arcmix.read, lambda path: arcmix.write(path, gold)]:
        with pytest.raises(FileNotFoundError, match=r"cannot .*no/such"):
            call("no/such")
    with pytest.raises(FileNotFoundError):
        arcmix.evaluate(gold, "no/such")
    with pytest.raises(arcmix.Error, match=r"test\.conllu: .*model"):
        arcmix.load(SAMPLE / "test.conllu")


def test_the_command_comes_with_the_package():
    printed = subprocess.check_output([sys.executable, "-m", "arcmix", "--version"], text=True)
    assert printed == output_of("--version") == f"arcmix {arcmix.__version__}\n"


def test_messages_name_options_as_keywords():
    plain = arcmix.train(SAMPLE / "train.conllu", epochs=1, progress=False)
    with pytest.raises(arcmix.Error, match=r"`arcmix\.train\(raw_text=True\)`"):
        plain.parse("The ferry left.")
    with pytest.raises(arcmix.Error, match=r"^resume=True needs checkpoint$"):
        arcmix.train(SAMPLE / "train.conllu", resume=True)
    with pytest.raises(arcmix.Error, match=r"^--seed: there are no sentences"):
        arcmix.train(empty_file("--seed"), progress=False)


def empty_file(name):
    with open(name, "w"):
        return name
