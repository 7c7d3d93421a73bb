import pytest
from support import SAMPLE, read_text

import arcmix


@pytest.fixture(scope="session")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "raw.model"
    arcmix.train(SAMPLE / "train.conllu", model=path, raw_text=True, threads=1, progress=False)
    return path


@pytest.fixture(scope="session")
def model(model_path):
    return arcmix.load(model_path)


@pytest.fixture(scope="session")
def multiword_model():
    """It has seen a token that its words spell, and one that they do not."""
    sentences = []
    for noun in ["boat", "gull", "pier", "rope", "mast", "wave", "sail", "deck", "oar", "net"]:
        rows = [
            "1-2 We've _ _ _",
            "1 We PRON 3 nsubj",
            "2 've AUX 3 aux",
            "3 heard VERB 0 root",
            "4-5 du _ _ _",
            "4 de ADP 6 case",
            "5 le DET 6 det",
            f"6 {noun} NOUN 3 obl",
            "7 . PUNCT 3 punct",
        ]
        lines = ["{0}\t{1}\t{1}\t{2}\t_\t_\t{3}\t{4}\t_\t_\n".format(*row.split()) for row in rows]
        sentences += read_text(f"# text = We've heard du {noun}.\n" + "".join(lines))
    return arcmix.train(sentences, raw_text=True, threads=1, progress=False)


@pytest.fixture
def gold():
    return arcmix.read(SAMPLE / "test.conllu")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
