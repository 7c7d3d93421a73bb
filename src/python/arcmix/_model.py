"""Loading and running models."""

from __future__ import annotations

import copy
import itertools
import operator
import os
import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeAlias, overload

from arcmix import _core
from arcmix._annotation import annotate_in_place
from arcmix._arguments import FilePath, encode_path, is_missing, require_many, require_text
from arcmix._batches import map_in_batches
from arcmix._sentence import Sentence
from arcmix._word import Word, WordList

if TYPE_CHECKING:
    from spacy.language import Language

_TEXTS_CHECKED = 1000
_MOST_THREADS = 1024
_MAKER = _core.ObjectMaker(Sentence, Word, WordList)

# With its warnings.
_Result: TypeAlias = tuple[list[Sentence] | Sentence, list[str]]


class Model:
    """A trained model, from `load` or `train`. It never changes, so threads may share it.

    A pickle holds the whole model, and needs no file.
    """

    __slots__ = ("_bytes", "_name", "_native", "_sources")

    _bytes: bytes
    _sources: list[bytes]
    _name: bytes
    _native: _core.Model

    def __init__(self) -> None:
        raise TypeError("a Model comes from arcmix.load or arcmix.train")

    @property
    def can_tokenise(self) -> bool:
        """Whether it reads raw text."""
        return self._native.has_stage("tokeniser")

    @property
    def can_tag(self) -> bool:
        """Whether it reads bare words."""
        return self._native.has_stage("tagger")

    @property
    def can_lemmatise(self) -> bool:
        """Whether it fills in lemmas."""
        return self._native.has_stage("lemmatiser")

    @property
    def can_parse(self) -> bool:
        """False if it only tags."""
        return self._native.has_stage("parser")

    @property
    def has_confidence(self) -> bool:
        """Whether it takes `confidence=True`, which a model from release 1.0 does not."""
        return self._native.has_confidence()

    @overload
    def parse(
        self, text: str, *, lines: bool = False, confidence: bool = False
    ) -> list[Sentence]: ...
    @overload
    def parse(
        self,
        text: Sentence,
        *,
        confidence: bool = False,
        keep_arcs: bool = False,
        retag: bool = False,
    ) -> Sentence: ...
    def parse(
        self,
        text: str | Sentence,
        *,
        lines: bool = False,
        confidence: bool = False,
        keep_arcs: bool = False,
        retag: bool = False,
    ) -> list[Sentence] | Sentence:
        """Parses raw text into a list of sentences, or gives a parsed copy of one sentence.

        Args:
            lines: Each line of the text is a sentence.
            confidence: Adds each word's probabilities, and the sentence's confidence.
            keep_arcs: Keeps the heads and labels that are given, and finds the rest.
            retag: Replaces the tags that are given. Otherwise only missing ones are filled in.
        """
        return self._run_one(text, lines, _parsing(confidence, keep_arcs, retag))

    def parse_words(
        self, words: Iterable[Word | str], *, confidence: bool = False, keep_arcs: bool = False
    ) -> Sentence:
        """Parses one sentence that is already split. The keywords are those of `parse`."""
        sentence = Sentence(map(copy.copy, require_many(words, "words")))
        return self.parse(sentence, confidence=confidence, keep_arcs=keep_arcs)

    @overload
    def tag(self, text: str, *, lines: bool = False) -> list[Sentence]: ...
    @overload
    def tag(self, text: Sentence) -> Sentence: ...
    def tag(self, text: str | Sentence, *, lines: bool = False) -> list[Sentence] | Sentence:
        """Like `parse`, but it replaces the tags, features and lemmas, and leaves the tree."""
        return self._run_one(text, lines, _core.Task(False, True, False, False))

    @overload
    def pipe(
        self,
        texts: Iterable[str | float | None],
        *,
        threads: int | None = None,
        lines: bool = False,
        confidence: bool = False,
    ) -> Iterator[list[Sentence]]: ...
    @overload
    def pipe(
        self,
        texts: Iterable[Sentence],
        *,
        threads: int | None = None,
        confidence: bool = False,
        keep_arcs: bool = False,
        retag: bool = False,
    ) -> Iterator[Sentence]: ...
    def pipe(
        self,
        texts: Iterable[str | float | Sentence | None],
        *,
        threads: int | None = None,
        lines: bool = False,
        confidence: bool = False,
        keep_arcs: bool = False,
        retag: bool = False,
    ) -> Iterator[list[Sentence] | Sentence]:
        """Yields what `parse` would give for each text or sentence, lazily and in order.

        It reads a few thousand words ahead for each thread, so a source that waits for the answers
        needs `parse`. An error comes in its place in the order. By default there is a thread for
        each core that the process may use. Once started, it cannot go on in a forked child.
        A missing value, such as None or NaN, is an empty text.
        """
        threads = _core.usable_cores() if threads is None else operator.index(threads)
        if not 1 <= threads <= _MOST_THREADS:
            raise _core.Error(f"threads must be from 1 to {_MOST_THREADS}, not {threads}")
        task = _parsing(confidence, keep_arcs, retag)
        results = map_in_batches(
            lambda batch, cancellation: self._run(batch, lines, task, cancellation),
            self._checked(("" if is_missing(t) else t for t in require_many(texts, "texts")), task),
            _characters_in,
            threads,
        )
        return (_finish(result, stacklevel=3) for result in results)

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Writes the model's file atomically. Only `force` replaces a file that is no model."""
        _core.write_file(encode_path(path), True, [self._bytes], self._sources, bool(force), [])

    def to_spacy(self, lang: str = "xx") -> Language:
        """A spaCy pipeline that gives this model's parses. It needs the extra `spacy`.

        Args:
            lang: spaCy's code for the language, which decides such things as `is_stop`.
        """
        from arcmix._spacy import make_pipeline

        return make_pipeline(self, lang)

    def __repr__(self) -> str:
        return f"<Model {os.fsdecode(self._name)!r}>"

    def __reduce__(self) -> tuple[object, ...]:
        return from_bytes, (self._bytes, self._name, self._sources)

    def __copy__(self) -> Model:
        return self

    def __deepcopy__(self, memo: object) -> Model:
        return self

    def _run_one(
        self, text: str | Sentence, lines: bool, task: _core.Task
    ) -> list[Sentence] | Sentence:
        batch = list(self._checked([text], task))
        return _finish(self._run(batch, lines, task)[0], stacklevel=4)

    def _parse_any_script(self, text: str) -> list[Sentence]:
        texts, task = [require_text(text, "text")], _parsing(False, False, False)
        return self._native.annotate_texts(texts, False, task, _MAKER, None)[0]

    def _checked(self, texts: Iterable[object], task: _core.Task) -> Iterator[str | Sentence]:
        """Raises if the texts as a whole are in a script that the model never saw."""
        script = self._native.script_check("<text>")
        items = map(_prepare, texts)
        for item in itertools.islice(items, _TEXTS_CHECKED):
            script.add(item if isinstance(item, str) else _letters_to_tag(item, task))
            yield item
        script.finish()
        yield from items

    def _run(
        self,
        batch: list[str | Sentence],
        lines: bool,
        task: _core.Task,
        cancellation: _core.Cancellation | None = None,
    ) -> list[_Result]:
        texts = [item for item in batch if isinstance(item, str)]
        sentences = [item for item in batch if not isinstance(item, str)]
        split: Iterator[list[Sentence]] = iter(())
        cautions: list[str] = []
        if texts:
            native = self._native
            split = iter(native.annotate_texts(texts, bool(lines), task, _MAKER, cancellation))
        if sentences:
            cautions = annotate_in_place(self._native, sentences, task, cancellation)
        return [
            (next(split) if isinstance(item, str) else item, cautions if place == 0 else [])
            for place, item in enumerate(batch)
        ]


def load(path: FilePath, *, exceptions: FilePath | None = None) -> Model:
    """Opens a model's file or, if no file has that name, the model that `get` made for it.

    Args:
        exceptions: A file of tokens to keep whole, each with a tab and its lemma if wanted. They
            become part of the model, so `save` and `pickle` keep them.
    """
    name = encode_path(path)
    more = None if exceptions is None else encode_path(exceptions)
    return from_bytes(_core.read_model(name, more), name, filter(None, [name, more]))


def from_bytes(data: bytes, name: bytes, sources: Iterable[bytes] = ()) -> Model:
    """When it is saved, it is open only to those who can read the files `sources`."""
    model = Model.__new__(Model)
    model._sources = list(map(os.path.abspath, sources))
    model._bytes, model._name, model._native = data, name, _core.Model(data, name)
    return model


def _parsing(confidence: bool, keep_arcs: bool, retag: bool) -> _core.Task:
    return _core.Task(True, bool(retag), bool(keep_arcs), bool(confidence))


def _prepare(text: object) -> str | Sentence:
    """A sentence is copied at once, since its owner may change it while it waits in a batch."""
    if isinstance(text, str):
        return require_text(text, "text")
    if not isinstance(text, Sentence):
        raise TypeError(
            f"text must be a str or a Sentence, not {type(text).__name__}; for a list of words, "
            "use parse_words or Sentence(words)"
        )
    return copy.copy(text)


def _letters_to_tag(sentence: Sentence, task: _core.Task) -> str:
    forms = (str(word.form) for word in sentence if task.retag or not (word.upos or word.xpos))
    return "".join(forms).encode(errors="replace").decode()


def _characters_in(item: str | Sentence) -> int:
    return len(item) if isinstance(item, str) else 5 * len(item)


def _finish(result: _Result, stacklevel: int) -> list[Sentence] | Sentence:
    parsed, cautions = result
    for caution in cautions:
        warnings.warn(caution, stacklevel=stacklevel)
    return parsed
