"""Noun phrases, from the relations of Universal Dependencies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from arcmix._core import Error
from arcmix._word import Word

_UD_RELATIONS = {
    *("acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound"),
    *("conj", "cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat"),
    *("goeswith", "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan"),
    *("parataxis", "punct", "reparandum", "root", "vocative", "xcomp"),
}
_NOMINAL = {"NOUN", "PROPN", "PRON"}
_MODIFIERS = {"amod", "clf", "compound", "det", "fixed", "flat", "goeswith", "nummod"}


@dataclass(frozen=True)
class NounPhrase:
    """A noun or a pronoun with its determiners, possessors, numbers, adjectives and name parts.

    Attributes:
        start, end: `text[start:end]` is the phrase in the raw text, if its words have offsets.
    """

    words: tuple[Word, ...]
    head: Word
    text: str
    start: int | None
    end: int | None

    def __str__(self) -> str:
        return self.text


def find_phrases(
    upos: Sequence[str], heads: Sequence[int | None], labels: Sequence[str]
) -> Iterator[tuple[int, int, int]]:
    """The first word, the end and the head of each, from 0 and in order. None overlap.

    The root's head is None.
    """
    relations = [label.partition(":")[0] for label in labels]
    if others := set(relations) - _UD_RELATIONS:
        raise Error(f"noun phrases need UD's labels, and not {min(others)!r}")
    if len(upos) > 1 and not any(upos):
        raise Error("noun phrases need UPOS, which this sentence lacks")

    def modifies(word: int) -> bool:
        return relations[word] in _MODIFIERS or labels[word] in ("nmod:poss", "nmod:desc")

    def is_within(word: int, noun: int) -> bool:
        """Whether it is one of the noun's modifiers, or below one."""
        for _ in heads:  # Edited heads may have a cycle.
            head = heads[word]
            if head is None or head == noun:
                return head == noun and modifies(word)
            word = head
        return False

    def extent(noun: int, step: int) -> int:
        """The last word of the phrase in that direction. Punctuation counts only inside it."""
        last, word = noun, noun + step
        while 0 <= word < len(heads):
            if relations[word] != "punct":
                if not is_within(word, noun):
                    break
                # What follows a modifier after the noun, as in "a man proud of it", is left out.
                if step > 0 and not modifies(word) and relations[word] != "advmod":
                    break
                last = word if step < 0 or modifies(word) else last
            word += step
        return last

    nouns = [word for word, tag in enumerate(upos) if tag in _NOMINAL]
    spans = [(extent(noun, -1), extent(noun, 1) + 1, noun) for noun in nouns]
    taken = 0
    for first, end, noun in sorted(spans, key=lambda span: (span[0], -span[1])):
        if noun >= taken:
            yield max(first, taken), end, noun
            taken = end
