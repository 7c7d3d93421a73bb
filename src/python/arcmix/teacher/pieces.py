"""From words to the encoder's pieces, in batches."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch

from arcmix import Sentence
from arcmix.teacher.network import Batch

_MOST_PIECES = 510
_MOST_PIECES_OF_A_WORD = 8  # The rest of an address tells nothing more.


@dataclass
class Window:
    """As many of a sentence's words as the encoder can read at once, which is mostly all."""

    sentence: Sentence
    start: int
    pieces: list[list[int]]  # Of each word.

    def size(self) -> int:
        return sum(map(len, self.pieces))


class Splitter:
    def __init__(self, tokenizer: Any, config: Any, word_prefix: str) -> None:
        self._tokenizer, self._word_prefix = tokenizer, word_prefix
        marks: list[int] = tokenizer("")["input_ids"]
        self._opening, self._closing = marks[:-1], marks[-1:]
        # RoBERTa's positions start at 2. XLNet has no limit, and gives -1.
        positions = getattr(config, "max_position_embeddings", _MOST_PIECES)
        self._room = (
            min(positions - len(marks) - 2, _MOST_PIECES) if positions > 0 else _MOST_PIECES
        )

    def windows(self, sentence: Sentence) -> Iterator[Window]:
        encoded = self._tokenizer(
            [self._word_prefix + word.form for word in sentence],
            is_split_into_words=True,
            add_special_tokens=False,
            split_special_tokens=True,
            verbose=False,
        )
        by_word: list[list[int]] = [[] for _ in sentence]
        for piece, word in zip(encoded["input_ids"], encoded.word_ids(), strict=True):
            by_word[word].append(piece)
        window, size = Window(sentence, 0, []), 0
        for number, pieces in enumerate(by_word):
            pieces = pieces[:_MOST_PIECES_OF_A_WORD] or [self._tokenizer.unk_token_id or 0]
            if window.pieces and size + len(pieces) > self._room:
                yield window
                window, size = Window(sentence, number, []), 0
            window.pieces.append(pieces)
            size += len(pieces)
        yield window

    def batch(self, windows: list[Window], device: Any) -> Batch:
        rows = [
            [*self._opening, *(piece for word in w.pieces for piece in word), *self._closing]
            for w in windows
        ]
        firsts = [
            list(accumulate(map(len, w.pieces[:-1]), initial=len(self._opening))) for w in windows
        ]
        return Batch(
            padded(rows, self._tokenizer.pad_token_id or 0, device),
            padded([[1] * len(row) for row in rows], 0, device),
            padded(firsts, 0, device),
            padded([[1] * len(row) for row in firsts], 0, device).bool(),
        )


def word_prefix_for(tokenizer: Any) -> str:
    """A space, if a word gets the pieces that it has in running text only after one, as with
    ModernBERT."""

    def pieces(*words: str) -> Any:
        return tokenizer(list(words), is_split_into_words=True)["input_ids"]

    return " " if pieces("in", "it") != pieces("in it") == pieces("in", " it") else ""


def padded(rows: list[list[int]], fill: int, device: Any) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [fill] * (width - len(row)) for row in rows], device=device)


def group_by_size(windows: Iterable[Window], most_pieces: int) -> list[list[Window]]:
    """Windows of like size go together, so that little of a batch is padding."""
    groups: list[list[Window]] = []
    for window in sorted(windows, key=Window.size):
        if not groups or (len(groups[-1]) + 1) * (window.size() + 2) > most_pieces:
            groups.append([])
        groups[-1].append(window)
    return groups
