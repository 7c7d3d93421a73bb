import pickle

import pytest
import spacy
from spacy import displacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc
from support import odd_texts

import arcmix

TEXT = "The baker opens her shop. A cold wind shook the windows."


def test_a_doc_has_the_models_parse(model):
    doc = model.to_spacy("en")(TEXT)
    for span, sentence in zip(doc.sents, model.parse(TEXT), strict=True):
        for token, word in zip(span, sentence, strict=True):
            assert (token.idx, token.lemma_, token.pos_) == (word.start, word.lemma, word.upos)
            assert (token.tag_, token.morph.to_dict()) == (word.xpos, word.feats)
            assert token.head == (span[word.head - 1] if word.head else token)
            assert token.dep_ == (word.label if word.head else "ROOT")


def test_displacy_and_the_dependency_matcher_work(model):
    nlp = model.to_spacy()
    doc = nlp(TEXT)
    assert ">nsubj</textPath>" in displacy.render(doc)
    matcher = DependencyMatcher(nlp.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}
    subject = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "s", "RIGHT_ATTRS": {"DEP": "nsubj"}}
    matcher.add("subject", [[verb, subject]])
    found = [[doc[i].lemma_ for i in tokens] for _, tokens in matcher(doc)]
    assert found == [["open", "baker"], ["shake", "wind"]]


def test_a_doc_spells_any_text(multiword_model):
    nlp = multiword_model.to_spacy()
    texts = odd_texts(200)
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        assert doc.text == text
        if sentences := multiword_model.parse(text):
            assert sum(token.dep_ == "ROOT" for token in doc) == len(sentences)
    tokens = [(token.text, token.head.text) for token in nlp("We've heard du boat.")]
    assert tokens[:4] == [("We", "heard"), ("'ve", "heard"), ("heard", "heard"), ("du", "boat")]


def test_a_pipeline_is_saved_with_its_model(model):
    nlp = model.to_spacy()
    nlp.to_disk("saved")
    for again in [spacy.load("saved"), pickle.loads(pickle.dumps(nlp))]:
        assert again(TEXT).to_json() == nlp(TEXT).to_json()


def test_a_doc_of_split_words_is_parsed(model):
    nlp = model.to_spacy()
    words = ["\n", "The", "baker", "opens", ".", " ", "The", "baker", "left", "."]
    doc = nlp(Doc(nlp.vocab, words=words, sent_starts=[i in (0, 6) for i in range(len(words))]))
    assert [token.head.i for token in doc] == [1, 2, 3, 3, 3, 4, 7, 8, 8, 8]
    assert (doc[3].lemma_, doc[3].pos_, doc[3].dep_) == ("open", "VERB", "ROOT")


@pytest.mark.parametrize("lang", ["en", "fa", "xx"])
def test_noun_chunks_are_the_noun_phrases_in_every_language(model, lang):
    phrases = [phrase.text for sentence in model.parse(TEXT) for phrase in sentence.noun_phrases]
    doc = model.to_spacy(lang)(TEXT)
    assert [" ".join(chunk.text.split()) for chunk in doc.noun_chunks] == phrases
    assert next(next(doc.sents).noun_chunks).text == "The baker"


def test_noun_chunks_need_the_labels_of_ud(model):
    doc = model.to_spacy("fr")(TEXT)
    assert next(doc.noun_chunks).text == "The baker"
    doc[1].dep_ = "SBJ"
    with pytest.raises(NotImplementedError, match="SBJ"):
        list(doc.noun_chunks)


def test_the_tokenizer_takes_a_stream(model):
    nlp = model.to_spacy()
    texts = [TEXT, "", "The ferry left."]
    docs = nlp.tokenizer.pipe(iter(texts), batch_size=2)
    assert [doc.to_json() for doc in docs] == [nlp(text).to_json() for text in texts]
    assert [doc.text for doc in nlp.tokenizer.pipe([None, "Go.", float("nan")])] == ["", "Go.", ""]
    with pytest.raises(TypeError, match="must be a list"):
        next(nlp.tokenizer.pipe("Go."))


def test_the_parser_joins_another_pipeline_and_is_saved_with_it(model, model_path):
    by_path, by_source, without = (spacy.blank("en") for _ in range(3))
    by_path.add_pipe("arcmix", config={"model": str(model_path)})
    by_source.add_pipe("arcmix", source=model.to_spacy("en"))
    for nlp in [by_path, by_source]:
        nlp.to_disk("saved")
        for doc in [nlp("The baker left."), spacy.load("saved")("The baker left.")]:
            assert [token.dep_ for token in doc] == ["det", "nsubj", "ROOT", "punct"]
            assert next(doc.noun_chunks).text == "The baker"
    without.add_pipe("arcmix")
    with pytest.raises(arcmix.Error, match="needs a model"):
        without(TEXT)


def test_one_foreign_text_does_not_stop_spacys_pipe(model):
    texts = ["Мы ждали лодку. " * 20, TEXT]
    assert [doc.text for doc in model.to_spacy("en").pipe(texts)] == texts
