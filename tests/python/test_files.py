"""What is replaced, what is lost, and what the user is told."""

import io
import re
import warnings
from pathlib import Path

import pytest
from support import SAMPLE, read_text

import arcmix


def test_a_file_of_another_kind_is_replaced_only_by_force(model, gold):
    for write in [model.save, lambda path, **options: arcmix.write(path, gold, **options)]:
        Path("novel").write_text("It was a dark night.\n")
        with pytest.raises(arcmix.Error, match="force=True"):
            write("novel")
        assert Path("novel").read_text() == "It was a dark night.\n"
        write("novel", force=True)
        write("novel")
    with pytest.raises(arcmix.Error, match="not a model"):
        arcmix.train(gold, model="novel", progress=False)
    arcmix.train(gold, model="novel", force=True, epochs=1, progress=False)


def test_a_treebank_that_arcmix_did_not_write_is_kept(gold):
    Path("gold.conllu").write_text((SAMPLE / "dev.conllu").read_text())
    with pytest.raises(arcmix.Error, match="force=True"):
        arcmix.write("gold.conllu", gold)


@pytest.mark.filterwarnings("ignore")
def test_the_extension_chooses_the_format_or_is_refused(gold):
    arcmix.write("a.conllx", gold)
    arcmix.write("b", gold, format="conllx")
    assert Path("a.conllx").read_text() == Path("b").read_text()
    for name, format in [("a.csv", None), ("a.conllu", "malt")]:
        with pytest.raises(arcmix.Error, match="would mislead"):
            arcmix.write(name, gold, format=format)


def test_a_saved_model_is_as_private_as_what_it_came_from(gold):
    arcmix.write("secret", gold)
    Path("secret").chmod(0o600)
    arcmix.train("secret", epochs=1, progress=False).save("trained")
    arcmix.load("trained").save("copied")
    arcmix.load("copied").save("copied")
    assert {Path(name).stat().st_mode & 0o777 for name in ["trained", "copied"]} == {0o600}


def warnings_of(call):
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        call()
    return "\n".join(str(warning.message) for warning in seen)


def test_writing_warns_of_what_the_format_cannot_hold(gold):
    def lost(sentences, format):
        return warnings_of(lambda: arcmix.write(io.StringIO(), sentences, format=format))

    assert lost(gold, "conllu") == ""
    assert all(name in lost(gold, "malt") for name in ["LEMMA", "FEATS", "MISC", "comments"])
    assert "spaces in words" in lost([arcmix.Sentence(["New York", "sleeps"])], "tokens")
    roles = read_text("1\tGo\tgo\tgo\tVB\tVB\t_\t_\t0\t_\tROOT\t_\tY\tgo.01\t_\n", format="conll09")
    assert "PRED" in lost(roles, "conllu")
    assert lost(roles, "conll09") == ""
    assert "further columns" in warnings_of(lambda: read_text("O\tGo\n", columns="_,FORM"))


def test_files_that_are_passed_over_are_named(gold):
    Path("folder").mkdir()
    arcmix.write("folder/a.conllu", gold)
    Path("folder/changes.txt").write_text("Nothing has changed.\n")
    for call in [
        lambda: arcmix.read("folder"),
        lambda: arcmix.evaluate("folder", gold),
        lambda: arcmix.train("folder", epochs=1, progress=False),
    ]:
        assert "folder/changes.txt" in warnings_of(call)


def test_several_texts_make_one_valid_file(model):
    arcmix.write("out", [s for text in ["We left.", "They stayed."] for s in model.parse(text)])
    written = Path("out").read_text()
    assert len(set(re.findall("# sent_id = .*", written))) == written.count("# newdoc") == 2
    assert "SpaceAfter=No\n\n# newdoc" not in written


def test_a_closed_standard_error_stops_no_training(monkeypatch):
    closed = io.StringIO()
    closed.close()
    monkeypatch.setattr("sys.stderr", closed)
    assert arcmix.train(SAMPLE / "train.conllu", epochs=1) is not None
