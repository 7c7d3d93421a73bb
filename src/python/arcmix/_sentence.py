"""Sentences, and their way to and from files, which is CoNLL-U."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import TYPE_CHECKING

from arcmix import _core
from arcmix._arguments import require, require_many, require_text
from arcmix._phrases import NounPhrase, find_phrases
from arcmix._word import Word, WordList, format_word, read_probability

if TYPE_CHECKING:
    from arcmix._core import _FromPython, _ToPython


class Sentence:
    """Words with the comments above them. `str` gives CoNLL-U, and Jupyter draws the tree.

    Multiword tokens and empty nodes are not among the words, but stay with them. Sentences are
    equal if their CoNLL-U is.

    Attributes:
        comments: Whole lines, such as `# sent_id = 1`.
    """

    __slots__ = ("_empty_nodes", "_origin", "_words", "comments")

    def __init__(self, words: Iterable[Word | str] = (), comments: Iterable[str] = ()) -> None:
        self._words = WordList()
        self._words.extend(words)
        self.comments: list[str] = list(require_many(comments, "comments"))
        self._empty_nodes: tuple[str, ...] = ()  # The lines of those before the first word.
        self._origin = ("conllu", "")

    @property
    def words(self) -> list[Word]:
        """Change it as any list. Each word's `id` follows; heads are yours to renumber."""
        return self._words

    @words.setter
    def words(self, words: Iterable[Word]) -> None:
        self._words[:] = words

    @property
    def text(self) -> str:
        """Its tokens, with a space after each but where MISC says `SpaceAfter=No`."""
        return _text_of(self._words)

    @property
    def noun_phrases(self) -> list[NounPhrase]:
        """In order, and without overlap. It needs UD's labels and UPOS."""
        words = self._words
        spans = find_phrases(
            [word.upos for word in words],
            [word.head - 1 if word.head else None for word in words],
            [word.label for word in words],
        )
        phrases = [(tuple(words[first:end]), words[head]) for first, end, head in spans]
        return [
            NounPhrase(own, head, _text_of(own), own[0].start, own[-1].end) for own, head in phrases
        ]

    @property
    def confidence(self) -> float | None:
        """The probability that an average arc is right: `# confidence`, from `confidence=True`."""
        parts = (comment.partition("=") for comment in self.comments)
        values = (value for name, _, value in parts if name.strip("# ") == "confidence")
        return read_probability(next(values, None))

    def __len__(self) -> int:
        return len(self._words)

    def __iter__(self) -> Iterator[Word]:
        return iter(self._words)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sentence):
            return NotImplemented
        return str(self) == str(other)

    def __str__(self) -> str:
        return "".join(f"{line}\n" for line in self._lines()) + "\n"

    def __repr__(self) -> str:
        return f"<Sentence {self.text!r}>"

    def __getstate__(self) -> list[object]:
        return [getattr(self, name) for name in Sentence.__slots__]

    def __setstate__(self, state: list[object]) -> None:
        for name, value in zip(Sentence.__slots__, state, strict=True):
            setattr(self, name, value)

    def __copy__(self) -> Sentence:
        """A word has one sentence, so no copy is shallow."""
        copied = Sentence(map(copy.copy, self._words), self.comments)
        copied._empty_nodes, copied._origin = self._empty_nodes, self._origin
        return copied

    def _repr_html_(self) -> str:
        return _core.draw(to_record(self))

    def _lines(self) -> Iterator[str]:
        yield from map(_format_comment, require_many(self.comments, "comments"))
        yield from _renumber_empty_nodes(self._empty_nodes, 0)
        number = 0
        for words in tokens_of(self):
            if len(words) > 1:
                yield _with_id(words[0]._token, f"{number + 1}-{number + len(words)}")
            for word in words:
                number += 1
                yield format_word(word, number)
                if word._empty_nodes:
                    yield from _renumber_empty_nodes(word._empty_nodes, number)


def _text_of(all_words: Iterable[Word]) -> str:
    pieces = []
    for words in tokens_of(all_words):
        form, misc = words[0].form, str(words[0]._misc)
        if len(words) > 1:
            _, form, *_, misc = words[0]._token.split("\t")
        pieces += [form, "" if "SpaceAfter=No" in misc.split("|") else " "]
    return "".join(pieces[:-1])


def tokens_of(sentence: Iterable[Word]) -> Iterator[list[Word]]:
    """The words of each token."""
    for token, words in groupby(sentence, lambda word: word._token):
        if token:
            # Copies of a token may stand side by side.
            first, _, last = token.partition("\t")[0].partition("-")
            while piece := list(islice(words, max(1, int(last) - int(first) + 1))):
                yield piece
        else:
            yield from ([word] for word in words)


def to_record(sentence: Sentence) -> _FromPython:
    conllu = str(require(sentence, Sentence, "a sentence"))
    return require_text(conllu[:-1], "a sentence"), sentence._origin


def to_records(sentences: Iterable[Sentence]) -> list[_FromPython]:
    """An error says which sentence is at fault."""
    records = []
    for number, sentence in enumerate(sentences, 1):
        try:
            records.append(to_record(sentence))
        except _core.Error as error:
            raise _core.Error(f"sentence {number}, {error}") from None
    return records


def from_record(record: _ToPython) -> Sentence:
    """Every word that is read comes through this loop, so it avoids calls."""
    conllu, origin, starts, ends = record
    sentence = Sentence.__new__(Sentence)
    sentence._words = words = WordList()
    sentence.comments = []
    sentence._empty_nodes = ()
    sentence._origin = origin
    new_word, append = Word.__new__, list.append
    number = token_end = 0
    token = ""
    for line in conllu.split("\n"):
        if not line[:1].isdigit():
            if line:
                sentence.comments.append(line)
            continue
        index, form, lemma, upos, xpos, feats, head, label, deps, misc = line.split("\t", 9)
        if "-" in index:
            token, token_end = line, int(index.partition("-")[2])
        elif "." in index:
            (words[-1] if words else sentence)._empty_nodes += (line,)
        else:
            word = new_word(Word)
            word.form = form
            word.lemma = "" if lemma == "_" else lemma
            word.upos = "" if upos == "_" else upos
            word.xpos = "" if xpos == "_" else xpos
            word._feats = "" if feats == "_" else feats
            word.head = None if head == "_" else int(head)
            word.label = "" if label == "_" else label
            word.deps = "" if deps == "_" else deps
            word._misc = "" if misc == "_" else misc
            word.start = starts[number]
            word.end = ends[number]
            word._token = token if number < token_end else ""
            word._empty_nodes = ()
            word._id = number = number + 1
            word._siblings = words
            append(words, word)
    return sentence


def _format_comment(comment: str) -> str:
    if "\n" in require(comment, str, "a comment") or "\r" in comment:
        raise _core.Error(f"{comment!r}: a comment holds a line break")
    return comment if comment.lstrip(" \t").startswith("#") else f"# {comment}"


def _with_id(line: str, index: str) -> str:
    return index + line[line.index("\t") :]


def _renumber_empty_nodes(lines: tuple[str, ...], word: int) -> Iterator[str]:
    return (_with_id(line, f"{word}.{number}") for number, line in enumerate(lines, 1))
