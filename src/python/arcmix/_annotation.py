"""Running a model over sentences that are already split into words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from arcmix import _core
from arcmix._sentence import Sentence, to_record
from arcmix._word import Word

if TYPE_CHECKING:
    from arcmix._core import _Given

_PROBABILITIES = ("HeadProb=", "LabelProb=")


def annotate_in_place(
    model: _core.Model,
    sentences: list[Sentence],
    task: _core.Task,
    cancellation: _core.Cancellation | None,
) -> list[str]:
    """Returns the warnings. If it raises, no sentence has changed."""
    try:
        given = [_given(sentence, task.keep_arcs) for sentence in sentences]
        results, cautions = model.annotate_words(given, task, cancellation)
    except TypeError:
        for sentence in sentences:
            to_record(sentence)  # It names the field that has the wrong type.
        raise _core.Error("a word's head is out of range") from None
    for sentence, (words, confidence) in zip(sentences, results, strict=True):
        is_whole = task.keep_arcs and all(w.head is not None and w.label for w in sentence)
        for word, (annotation, *probabilities) in zip(sentence, words, strict=True):
            word.lemma, word.upos, word.xpos, word._feats, word.head, word.label = annotation
            if task.parse:
                _set_probabilities(word, probabilities)
            if task.parse and not is_whole:
                word.deps, word._empty_nodes = "", ()
        if task.parse:
            _set_confidence(sentence, confidence)
        if task.parse and not is_whole:
            sentence._empty_nodes = ()
    return cautions


def _given(sentence: Sentence, keep_arcs: bool) -> _Given:
    words = []
    for word in sentence:
        tags = word.upos or "", word.xpos or "", str(word._feats)
        head, label = (word.head_probability, word.label_probability) if keep_arcs else (None, None)
        words.append(
            (word.form, (word.lemma or "", *tags, word.head, word.label or ""), head, label)
        )
    return words, sentence._origin[0]


def _set_probabilities(word: Word, probabilities: list[float | None]) -> None:
    misc = str(word._misc)
    if probabilities[0] is None and "Prob=" not in misc:
        return
    items = [item for item in misc.split("|") if item and not item.startswith(_PROBABILITIES)]
    named = zip(_PROBABILITIES, probabilities, strict=True)
    word._misc = "|".join(items + [f"{name}{p:.3f}" for name, p in named if p is not None])


def _set_confidence(sentence: Sentence, confidence: float | None) -> None:
    comments = sentence.comments
    sentence.comments = [c for c in comments if c.partition("=")[0].strip("# ") != "confidence"]
    if confidence is not None:
        sentence.comments.append(f"# confidence = {confidence:.3f}")
