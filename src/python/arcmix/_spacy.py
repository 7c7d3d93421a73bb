"""A spaCy pipeline whose tokenizer is a model, and so gives Docs that are already parsed."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS  # type: ignore[import-not-found]
from spacy.tokens import Doc, Span
from spacy.util import registry
from spacy.vocab import Vocab

from arcmix._core import Error
from arcmix._model import Model, from_bytes, load
from arcmix._sentence import Sentence, tokens_of
from arcmix._word import Word

_TOKENIZER = "arcmix.Tokenizer.v1"
_ANNOTATION: list[int | str] = ["LEMMA", "POS", "TAG", "MORPH", "HEAD", "DEP"]

# spaCy's rules for noun chunks are written for UD's labels in these languages. In others they would
# miss many.
_LANGUAGES_WITH_CHUNKS = {
    *("ca", "da", "el", "es", "fi", "fr", "ht", "id"),
    *("it", "la", "ms", "nb", "nl", "pt", "sv", "tr"),
}
_UD_RELATIONS = {
    *("acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound"),
    *("conj", "cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat"),
    *("goeswith", "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan"),
    *("parataxis", "punct", "reparandum", "ROOT", "vocative", "xcomp"),
}


def make_pipeline(model: Model, lang: str) -> Language:
    model.parse("")  # It raises if the model cannot parse raw text.
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": {"@tokenizers": _TOKENIZER}}})
    nlp.tokenizer = Tokenizer(nlp.vocab, model)
    nlp.add_pipe("arcmix")
    return nlp


def create_tokenizer() -> Callable[[Language], Tokenizer]:
    """How `spacy.load` starts, before it calls `from_disk`."""

    def create(nlp: Language) -> Tokenizer:
        _guard_noun_chunks(nlp)
        return Tokenizer(nlp.vocab, None)

    return create


registry.tokenizers.register(_TOKENIZER, func=create_tokenizer)


@Language.factory("arcmix", default_config={"model": None})
def create_parser(nlp: Language, name: str, model: str | None) -> Parser:
    """`model` is a path. Without one, it has the model of the pipeline's tokenizer."""
    _guard_noun_chunks(nlp)
    tokenizer = nlp.tokenizer if isinstance(nlp.tokenizer, Tokenizer) else None
    return Parser(model, tokenizer)


def _guard_noun_chunks(nlp: Language) -> None:
    rule = nlp.Defaults.syntax_iterators.get("noun_chunks")
    is_for_ud = rule is not None and nlp.lang in _LANGUAGES_WITH_CHUNKS
    nlp.vocab.get_noun_chunks = functools.partial(_chunks_of_ud_trees, rule) if is_for_ud else None


def _chunks_of_ud_trees(rule: Any, tokens: Doc | Span) -> Any:
    labels = {token.dep_.partition(":")[0] for token in tokens if token.dep_}
    if others := labels - _UD_RELATIONS:
        raise NotImplementedError(f"noun_chunks needs UD's labels, and not {min(others)!r}")
    # So it is with a model that has no labels, or no UPOS.
    words = [token for token in tokens if not token.is_space]
    if len(words) > 1 and (labels <= {"dep", "ROOT"} or all(w.pos_ == "X" for w in words)):
        raise NotImplementedError("noun_chunks needs UD's labels and UPOS, which this Doc lacks")
    return rule(tokens)


@dataclass
class Parser:
    """Parses a Doc that came from another tokenizer."""

    path: str | None
    tokenizer: Tokenizer | None
    model: Model | None = None

    def __call__(self, doc: Doc) -> Doc:
        return doc if doc.has_annotation("DEP") else _parse_split_words(self._loaded(), doc)

    def to_bytes(self, **_: object) -> bytes:
        return self._loaded()._bytes

    def from_bytes(self, data: bytes, **_: object) -> Parser:
        self.model = from_bytes(data, b"<model>")
        return self

    def to_disk(self, path: Path, **_: object) -> None:
        self._loaded().save(path)

    def from_disk(self, path: Path, **_: object) -> Parser:
        if Path(path).exists():  # Release 1.1 saved the tokenizer's alone.
            self.model = load(path)
        return self

    def _loaded(self) -> Model:
        if self.model is None and self.path is not None:
            self.model = load(self.path)
        if self.model is not None:
            return self.model
        if self.tokenizer is None:
            raise Error('the component needs a model: add_pipe("arcmix", config={"model": PATH})')
        return self.tokenizer._loaded()


@dataclass
class Tokenizer:
    vocab: Vocab
    model: Model | None

    def __call__(self, text: str) -> Doc:
        return self._doc_of(text, self._loaded().parse(text))

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        """The model makes its own batches, so `batch_size` changes nothing."""
        ours, models = itertools.tee(texts)
        for sentences in self._loaded().pipe(models):
            yield self._doc_of(next(ours), sentences)

    def _doc_of(self, text: str, sentences: list[Sentence]) -> Doc:
        return _make_doc(self.vocab, text, [t for s in sentences for t in _place_words(s, text)])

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


def _parse_split_words(model: Model, doc: Doc) -> Doc:
    """For a Doc that came from elsewhere. It is one sentence, unless it marks their starts."""
    tokens = []
    for span in doc.sents if doc.has_annotation("SENT_START") else [doc[:]]:
        words = iter(model.parse_words(t.text for t in span if not t.is_space))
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
    if getattr(doc.vocab.get_noun_chunks, "func", None) is not _chunks_of_ud_trees:
        doc.noun_chunks_iterator = None  # type: ignore[attr-defined]  # From another pipeline.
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
