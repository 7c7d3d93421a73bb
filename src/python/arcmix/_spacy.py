"""A spaCy pipeline whose tokenizer is a model, and so gives Docs that are already parsed."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import spacy
from spacy.language import Language
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS  # type: ignore[import-not-found]
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab

from arcmix._core import Error
from arcmix._model import Model, from_bytes, load
from arcmix._sentence import Sentence, tokens_of
from arcmix._word import Word

_TOKENIZER = "arcmix.Tokenizer.v1"
_ANNOTATION: list[int | str] = ["LEMMA", "POS", "TAG", "MORPH", "HEAD", "DEP"]

# spaCy's rules for their noun chunks expect other labels than UD's, and would miss most.
_LANGUAGES_WITHOUT_CHUNKS = ("en", "de")


def make_pipeline(model: Model, lang: str) -> Language:
    model.parse("")  # It raises if the model cannot parse raw text.
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": {"@tokenizers": _TOKENIZER}}})
    nlp.tokenizer = Tokenizer(nlp.vocab, model)
    nlp.add_pipe("arcmix")
    return nlp


def create_tokenizer() -> Callable[[Language], Tokenizer]:
    """How `spacy.load` starts, before it calls `from_disk`."""
    return lambda nlp: Tokenizer(nlp.vocab, None)


registry.tokenizers.register(_TOKENIZER, func=create_tokenizer)


@Language.factory("arcmix")
def create_parser(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    if nlp.lang in _LANGUAGES_WITHOUT_CHUNKS:
        nlp.vocab.get_noun_chunks = None
    return functools.partial(_parse_split_words, cast(Tokenizer, nlp.tokenizer))


@dataclass
class Tokenizer:
    vocab: Vocab
    model: Model | None

    def __call__(self, text: str) -> Doc:
        tokens = [token for s in self._loaded().parse(text) for token in _place_words(s, text)]
        return _make_doc(self.vocab, text, tokens)

    def to_bytes(self, **_: object) -> bytes:
        return self._loaded()._bytes

    def from_bytes(self, data: bytes, **_: object) -> Tokenizer:
        self.model = from_bytes(data, b"<model>")
        return self

    def to_disk(self, path: Path, **_: object) -> None:
        self._loaded().save(path)

    def from_disk(self, path: Path, **_: object) -> Tokenizer:
        self.model = load(path)
        return self

    def _loaded(self) -> Model:
        if self.model is None:
            raise Error("this pipeline has no model; make one with Model.to_spacy")
        return self.model


@dataclass(eq=False)
class _Token:
    start: int
    end: int
    word: Word
    head: _Token | None = None


def _place_words(sentence: Sentence, text: str) -> list[_Token]:
    """A Doc's tokens must spell its text.

    So words that do not spell their multiword token, as `de le` for `du`, become one, which is
    annotated as the word that is nearest the root.
    """
    tokens: list[_Token] = []
    token_of: dict[int | None, _Token] = {}
    for words in tokens_of(sentence):
        start, end = words[0].start or 0, words[0].end or 0
        if len(words) == 1 or "".join(word.form for word in words) == text[start:end]:
            for word in words:
                tokens.append(_Token(start, start := start + len(word.form), word))
                token_of[word.id] = tokens[-1]
        else:
            tokens.append(_Token(start, end, min(words, key=lambda word: _depth(word, sentence))))
            token_of.update((word.id, tokens[-1]) for word in words)
    for token in tokens:
        token.head = token_of.get(token.word.head)
    return tokens


def _parse_split_words(tokenizer: Tokenizer, doc: Doc) -> Doc:
    """For a Doc that came from elsewhere. It is one sentence, unless it marks their starts."""
    if doc.has_annotation("DEP"):
        return doc
    tokens = []
    for span in doc.sents if doc.has_annotation("SENT_START") else [doc[:]]:
        words = iter(tokenizer._loaded().parse_words(t.text for t in span if not t.is_space))
        placed = [
            _Token(t.idx, t.idx + len(t), _space(t.text) if t.is_space else next(words))
            for t in span
        ]
        token_of = {token.word.id: token for token in placed if token.word.id}
        last = token_of.get(1)
        for token in placed:
            token.head = token_of.get(token.word.head or 0) if token.word.id else last
            last = token if token.word.id else last
        tokens += placed
    columns: Any = _make_doc(doc.vocab, doc.text, tokens).to_array(_ANNOTATION)
    return doc.from_array(_ANNOTATION, columns)


def _space(text: str) -> Word:
    return Word(text, lemma=text, upos="SPACE", xpos="_SP")


def _depth(word: Word, sentence: Sentence) -> int:
    depth = 0
    while word.head:
        word, depth = sentence.words[word.head - 1], depth + 1
    return depth


def _with_gaps(text: str, tokens: list[_Token]) -> Iterator[_Token]:
    """As in spaCy's own pipelines, any gap but one space is a token that hangs on its neighbour."""
    last = None
    for token in [*tokens, None]:
        start, end = last.end if last else 0, token.start if token else len(text)
        if last and start < end and text[start] == " ":
            start += 1
        if start < end:
            yield _Token(start, end, _space(text[start:end]), last or token)
        if token:
            yield token
        last = token


def _make_doc(vocab: Vocab, text: str, word_tokens: list[_Token]) -> Doc:
    tokens = list(_with_gaps(text, word_tokens))
    places = {token: place for place, token in enumerate(tokens)}
    starts = [token.start for token in tokens] + [len(text)]
    words = [token.word for token in tokens]
    return Doc(
        vocab,
        words=[text[token.start : token.end] for token in tokens],
        spaces=[token.end < start for token, start in zip(tokens, starts[1:], strict=True)],
        lemmas=[word.lemma for word in words],
        pos=[word.upos if word.upos in UNIVERSAL_TAGS else "X" for word in words],
        tags=[word.xpos or word.upos for word in words],
        morphs=["|".join(f"{k}={v}" for k, v in word.feats.items() if v) for word in words],
        heads=[places[token.head or token] for token in tokens],
        deps=[token.word.label or "dep" if token.head else "ROOT" for token in tokens],
    )
