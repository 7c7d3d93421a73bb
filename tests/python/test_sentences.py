import copy
import gc
import json
import multiprocessing
import pickle
from xml.etree import ElementTree

import pytest
from support import CASES, read_text

import arcmix
from arcmix import Sentence, Word

CONLLU = """\
# sent_id = 1
1\tOh\toh\tINTJ\t_\t_\t4\tdiscourse\t_\tFlag
2-3\tdu\t_\t_\t_\t_\t_\t_\t_\tNote=1
2\tde\tde\tADP\t_\t_\t4\tcase\t_\t_
3\tle\tle\tDET\t_\tNumber=Sing\t4\tdet\t_\t_
3.1\tx\t_\t_\t_\t_\t_\t_\t4:dep\t_
4\tpain\tpain\tNOUN\t_\t_\t0\troot\t0:root\tSpaceAfter=No

"""


@pytest.fixture
def sentence():
    return read_text(CONLLU)[0]


def test_only_what_is_changed_changes(sentence):
    assert str(sentence) == CONLLU
    sentence.words[2].feats["Gender"] = "Masc"
    sentence.words[3].form = "vin"
    sentence.words[0].misc["Seen"] = "Yes"
    sentence.comments.insert(0, "checked")
    assert str(sentence) == "# checked\n" + (
        CONLLU.replace("Number", "Gender=Masc|Number")
        .replace("4\tpain", "4\tvin")
        .replace("Flag", "Flag|Seen=Yes")
    )


def test_ids_tokens_and_empty_nodes_follow_their_words(sentence):
    def ids():
        return [line.split("\t")[0] for line in str(sentence).splitlines()[1:-1]]

    pain = sentence.words[3]
    del sentence.words[0]
    assert (pain.id, ids()) == (3, ["1-2", "1", "2", "2.1", "3"])
    sentence.words = [word for word in sentence.words if word.form != "de"]
    assert (pain.id, ids()) == (2, ["1", "1.1", "2"])
    sentence.words.append(stop := Word(".", head=2))
    sentence.words += ["!"]
    assert (stop.id, pain.children, sentence.text) == (3, [stop], "le pain. !")


def test_a_word_is_in_one_sentence(sentence):
    other = Sentence(sentence.words[2:])
    other.words[0].form = "la"
    assert (other.words[0].id, sentence.words[2].id, str(sentence)) == (1, 3, CONLLU)


def test_features_read_as_a_mapping():
    word = Word("le", feats={"Number": "Sing", "Case": "Nom"})
    assert word.feats == {"Case": "Nom", "Number": "Sing"}
    assert (str(word.feats), word.feats.get("Mood")) == ("Case=Nom|Number=Sing", None)
    del word.feats["Case"]
    assert word == Word("le", feats="Number=Sing") != Word("le")
    word.feats["Case"] = "Nom|Acc"
    with pytest.raises(arcmix.Error, match="cannot hold"):
        str(word)


def test_features_behave_as_dicts():
    one, two = Word("a", feats="A=1", misc="Z|G=|Z"), Word("b", feats="B=2")
    one.feats, two.feats = two.feats, one.feats
    assert (json.dumps(one.feats), two.feats | {"C": "3"}) == ('{"B": "2"}', {"A": "1", "C": "3"})
    twin = copy.copy(one)
    twin.feats.clear()
    assert (one.feats, one.misc, str(one.misc)) == ({"B": "2"}, {"Z": "", "G": ""}, "Z|G=|Z")


def test_a_word_has_one_place(sentence):
    sentence.words.append(sentence.words[0])
    sentence.words[3:3] = sentence.words[1:3]
    assert [word.id for word in sentence] == [1, 2, 3, 4, 5, 6, 7]
    assert sentence.text == "Oh du du painOh"
    words = list(sentence.words)
    sentence.words[0], sentence.words[5] = words[5], words[0]
    assert (words[0].id, words[5].id) == (6, 1)


def test_a_word_knows_its_parent_and_token(sentence):
    assert [word.parent for word in sentence] == [sentence.words[3]] * 3 + [None]
    assert [word.token for word in sentence] == ["Oh", "du", "du", "pain"]


def test_equal_words_in_other_places_differ():
    sentence = Sentence([",", "a", ","])
    sentence.words.remove(sentence.words[2])
    assert sentence == Sentence([",", "a"]) != Sentence(["a", ","])


def test_a_word_outlives_its_sentence_and_model(model_path):
    root = arcmix.load(model_path).parse("The baker opens.")[0].words[2]
    gc.collect()
    assert [child.form for child in root.children] == ["baker", "."]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_copies_are_whole_and_apart(model, sentence, duplicate):
    twin, word = duplicate((sentence, sentence.words[3]))
    assert twin == sentence
    assert word is twin.words[3]
    word.children[0].form = "Ah"
    assert (twin.text, sentence.text) == ("Ah du pain", "Oh du pain")
    assert duplicate(duplicate(model).parse(" Go."))[0].words[0].start == 1


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_other_processes_need_no_file(model, tmp_path, method):
    model.save("copy.model")
    loaded = arcmix.load("copy.model")
    (tmp_path / "copy.model").unlink()
    texts = ["The baker opens.", "Gulls followed it."]
    expected = list(loaded.pipe(texts))
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map(loaded.parse, texts) == expected


def test_a_picture_keeps_text_as_text():
    words = [Word("<b>&", head=2, label="<i>"), Word("go", head=0, label="root")]
    for sentence, labels in [(Sentence(words), {"<i>", "root"}), (Sentence(["<b>&", "go"]), set())]:
        picture = ElementTree.fromstring(sentence._repr_html_())
        texts = {text.text for text in picture.iter("text")}
        assert texts - {None} == {"<b>&", "go", "1", "2"} | labels


def test_a_picture_is_shaded_by_confidence(model):
    def shades(**options):
        picture = model.parse_words(["Gulls", "followed", "it"], **options)._repr_html_()
        return ElementTree.fromstring(picture).findall(".//path[@class='shade']")

    assert (len(shades()), len(shades(confidence=True))) == (0, 3)


def test_offsets_are_read_from_a_file():
    word = read_text("# a\n1\tGo\t_\t_\t_\t_\t_\t_\t_\tTokenRange=3:5\n")[0].words[0]
    assert (word.start, word.end, word.head, word.lemma) == (3, 5, None, "")
    assert arcmix.read(CASES / "twins/plain.conllu")[0].words[0].start is None


def test_words_go_in_sets_and_stay_there_while_they_are_annotated(model):
    words = model.parse("The ferry left the pier.")[0].words
    seen = set(words)
    words[1].label = "changed"
    assert len(seen) == len(words)
    assert words[1] in seen
    assert arcmix.Word("ferry") not in seen
