"""Fine-tuning an encoder on a treebank."""

from __future__ import annotations

import copy
import random
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch.nn.functional import cross_entropy, nll_loss

import arcmix
from arcmix import Error, Sentence, Word, _core
from arcmix.teacher.files import duration, require_room, say
from arcmix.teacher.network import TAG_COLUMNS
from arcmix.teacher.pieces import Window, group_by_size, padded
from arcmix.teacher.precision import DEVICE, autocast, faster_precisions
from arcmix.teacher.teacher import Settings, Teacher, load_encoder, require_replaceable
from arcmix.teacher.texts import letters_of

_UNKNOWN = -100  # What PyTorch's losses pass over.
_MOST_LOSS = 0.1  # Of LAS, for a cheaper precision.
_DEV_SAMPLE_WORDS = 30_000
_TIMED_STEPS = 6


@dataclass(frozen=True)
class Recipe:
    encoder: str
    epochs: int | None = None
    seed: int = 1


@dataclass
class Gold:
    train: list[Sentence]
    dev: list[Sentence]
    files: list[Path]

    @staticmethod
    def read(train_paths: list[Path], dev_paths: list[Path]) -> Gold:
        train_paths, dev_beside = _core.find_parts(train_paths, False)
        dev_paths = _core.find_parts(dev_paths, True)[0] or dev_beside
        train, dev = _read_trees(train_paths), _read_trees(dev_paths)
        if not dev:
            say("there is no --dev, so every twentieth sentence of --train is held out")
            dev = train[::20]
        # A copy of a dev sentence would give its answer away.
        held_out = set(map(letters_of, dev))
        train = [sentence for sentence in train if letters_of(sentence) not in held_out]
        if not train:
            raise Error(f"{train_paths[0]}: there are no sentences but those of the dev data")
        return Gold(train, dev, [*train_paths, *dev_paths])


def _read_trees(paths: list[Path]) -> list[Sentence]:
    sentences = []
    for path in paths:
        for number, sentence in enumerate(arcmix.stream(path), 1):
            if any(word.head is None for word in sentence):
                raise Error(
                    f"{path}: sentence {number} lacks heads, and a teacher needs whole trees"
                )
            sentences.append(sentence)
    if paths and not sentences:
        raise Error(f"{paths[0]}: there are no sentences")
    return sentences


def train(gold: Gold, recipe: Recipe, folder: Path) -> None:
    require_replaceable(folder)
    torch.manual_seed(recipe.seed)
    teacher = Teacher(*load_encoder(recipe.encoder), _settings_for(gold.train, recipe.encoder))
    require_room(folder, 4 * sum(weights.numel() for weights in teacher.network.parameters()))
    words = sum(map(len, gold.train))
    # Four for 200,000 words, and eight for a tenth of that.
    epochs = recipe.epochs or min(max(round(4 * (200_000 / words) ** 0.3), 2), 30)
    dev = gold.dev[:: sum(map(len, gold.dev)) // _DEV_SAMPLE_WORDS + 1]
    trainer = _Trainer(teacher, gold.train, epochs, recipe.seed)
    trainer.announce(recipe.encoder, sum(map(len, dev)) / words)

    best_las, best_weights = -1.0, {}
    for epoch in range(1, epochs + 1):
        start = time.monotonic()
        loss = trainer.run_epoch()
        las = score(teacher, dev, trainer.precision)
        left = duration((time.monotonic() - start) * (epochs - epoch))
        say(f"teacher epoch {epoch}/{epochs}: loss {loss:.3f}, dev LAS {las:.2f}, {left} left")
        if las >= best_las:
            best_las, best_weights = las, trainer.learnt_weights()
    teacher.network.load_state_dict(best_weights, strict=False)

    exact = best_las if trainer.precision == "float32" else score(teacher, dev, "float32")
    teacher.settings.dev_las = round(exact, 2)
    for precision in faster_precisions():
        loss = exact - score(teacher, dev, precision)
        say(f"{precision} is faster here, and changes dev LAS by {-loss:+.2f}")
        if loss < _MOST_LOSS:
            teacher.settings.precisions.append(precision)
    teacher.save(folder)
    say(f"wrote {folder}, with dev LAS {exact:.2f}")


def score(teacher: Teacher, dev: list[Sentence], precision: str) -> float:
    return attachment_score(arcmix.evaluate(dev, teacher.annotate(map(copy.copy, dev), precision)))


def attachment_score(scores: arcmix.Scores) -> float:
    """LAS, or for a treebank without labels UAS."""
    return scores.las if scores.las is not None else scores.uas or 0


def _value(word: Word, column: str) -> str:
    return str(getattr(word, column))


def _settings_for(sentences: list[Sentence], encoder: str) -> Settings:
    words = [word for sentence in sentences for word in sentence]
    classes = {"label": sorted({word.label for word in words})}
    for column in TAG_COLUMNS:
        values = {_value(word, column) for word in words}
        if any(values):
            classes[column] = sorted(values if column == "feats" else values - {""})
    on_root = {word.label for word in words if word.head == 0}
    on_others = {word.label for word in words if word.head} - {"root", "ROOT"}
    return Settings(encoder, classes, sorted(on_root), sorted(on_others or on_root))


class _Trainer:
    def __init__(self, teacher: Teacher, sentences: list[Sentence], epochs: int, seed: int) -> None:
        self._teacher, self._epochs, self._random = teacher, epochs, random.Random(seed)
        self._numbers = {
            column: {value: number for number, value in enumerate(values)}
            for column, values in teacher.settings.classes.items()
        }
        self._windows = [w for sentence in sentences for w in teacher.splitter.windows(sentence)]
        self._steps = len(group_by_size(self._windows)) * epochs
        self.precision = "bfloat16" if "bfloat16" in faster_precisions() else "float32"

        network = teacher.network
        # The embeddings are most of a multilingual encoder, and a treebank has few of its pieces.
        network.encoder.get_input_embeddings().requires_grad_(False)
        self._learning = {name: p for name, p in network.named_parameters() if p.requires_grad}
        pretrained = [p for name, p in self._learning.items() if name.startswith("encoder.")]
        new = [p for name, p in self._learning.items() if not name.startswith("encoder.")]
        # A deeper encoder needs smaller steps.
        rate = 9e-4 / network.encoder.config.num_hidden_layers
        self._optimiser = torch.optim.AdamW(
            [{"params": pretrained, "lr": rate}, {"params": new, "lr": 2e-3}], fused=True
        )
        warm_up = self._steps // 10 + 1
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            self._optimiser, lambda step: min((step + 1) / warm_up, max(1 - step / self._steps, 0))
        )

    def announce(self, encoder: str, dev_share: float) -> None:
        """Times a few steps, which change no weight."""
        groups = group_by_size(self._windows)
        sample = groups[:: len(groups) // _TIMED_STEPS + 1]
        start = time.monotonic()
        for group in sample:
            self._loss(group).backward()
        self._optimiser.zero_grad()
        # Scoring a word takes about a third as long as learning from it.
        seconds = (time.monotonic() - start) / len(sample) * self._steps * (1.1 + dev_share / 3)
        say(
            f"training {encoder} for {self._epochs} epochs on the {DEVICE.type} in "
            f"{self.precision}, which will take about {duration(seconds)}"
        )

    def run_epoch(self) -> float:
        self._teacher.network.train()
        self._random.shuffle(self._windows)
        groups = group_by_size(self._windows)
        self._random.shuffle(groups)
        total = 0.0
        for group in groups:
            loss = self._loss(group)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._learning.values(), 5)
            self._optimiser.step()
            self._optimiser.zero_grad()
            self._schedule.step()
            total += loss.item()
        return total / len(groups)

    def learnt_weights(self) -> dict[str, Any]:
        return {name: p.detach().to("cpu", copy=True) for name, p in self._learning.items()}

    def _loss(self, windows: list[Window]) -> Any:
        network = self._teacher.network
        batch = self._teacher.splitter.batch(windows, DEVICE)
        heads = padded([_heads_within(window) for window in windows], _UNKNOWN, DEVICE)
        with autocast(self.precision):
            vectors = network(batch)
            head_scores = network.head_scores(vectors, batch.is_word)
            class_scores = network.class_scores(vectors, heads.clamp(min=0))
        loss = nll_loss(head_scores.flatten(0, 1), heads.flatten(), reduction="sum")
        for column, scores in class_scores.items():
            numbers = self._numbers[column]
            rows = [[numbers.get(_value(w, column), _UNKNOWN) for w in _words(x)] for x in windows]
            wanted = padded(rows, _UNKNOWN, DEVICE)
            if column == "label":
                wanted[heads == _UNKNOWN] = _UNKNOWN
            loss += cross_entropy(scores.float().flatten(0, 1), wanted.flatten(), reduction="sum")
        return loss / batch.is_word.sum()


def _words(window: Window) -> list[Word]:
    return window.sentence.words[window.start : window.start + len(window.pieces)]


def _heads_within(window: Window) -> list[int]:
    places = {0: 0} | {word.id: word.id - window.start for word in _words(window)}
    return [places.get(word.head or 0, _UNKNOWN) for word in _words(window)]
