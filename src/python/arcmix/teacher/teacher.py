"""A teacher: its folder, and its predictions. docs/teacher.md describes the folder."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
import transformers

from arcmix import Error, Sentence, _core
from arcmix.teacher.network import Network
from arcmix.teacher.pieces import Splitter, Window, group_by_size, padded
from arcmix.teacher.precision import DEVICE, Predicting, faster_precisions

SETTINGS = "teacher.json"
WEIGHTS = "model.safetensors"
_VERSION = 1
_SORTED_WORDS = 20_000  # So many are read ahead, to batch them by length.
_BATCH_PIECES = 300 if DEVICE.type == "cpu" else 4000  # On a CPU, a batch stays in the cache.

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@dataclass
class Settings:
    encoder: str
    classes: dict[str, list[str]]
    root_labels: list[str]
    other_labels: list[str]
    dev_las: float = 0
    precisions: list[str] = field(default_factory=list)  # Those that lose next to nothing.
    version: int = _VERSION


def load_pretrained(kind: str, name: str, **options: object) -> Any:
    """`kind` is `Config`, `Tokenizer` or `Model`. No code of the model's own is run."""
    try:
        loader = getattr(transformers, f"Auto{kind}")
        return loader.from_pretrained(name, trust_remote_code=False, **options)
    except Exception as error:  # The hub's client has many kinds of its own.
        cause = str(error).strip().partition("\n")[0]
        raise Error(f"{name}: cannot load this encoder: {cause}") from None


def load_encoder(name: str) -> tuple[Any, Any]:
    """With its tokenizer."""
    if load_pretrained("Config", name).is_encoder_decoder:
        raise Error(f"{name}: this model has a decoder too; choose one like BERT or RoBERTa")
    tokenizer = load_pretrained("Tokenizer", name, add_prefix_space=True)
    return load_pretrained("Model", name, use_safetensors=True, dtype=torch.float32), tokenizer


class Teacher:
    def __init__(self, encoder: Any, tokenizer: Any, settings: Settings) -> None:
        self.network = Network(encoder, settings.classes).to(DEVICE)
        self.tokenizer = tokenizer
        self.splitter = Splitter(tokenizer, encoder.config)
        self.settings = settings

    @staticmethod
    def load(folder: Path) -> Teacher:
        try:
            stored = json.loads((folder / SETTINGS).read_text(encoding="utf-8"))
            if stored["version"] > _VERSION:
                raise Error("it is from a newer release")
            config = load_pretrained("Config", str(folder))
            encoder = transformers.AutoModel.from_config(
                config, trust_remote_code=False, dtype=torch.float32
            )
            teacher = Teacher(
                encoder, load_pretrained("Tokenizer", str(folder)), Settings(**stored)
            )
            safetensors.torch.load_model(teacher.network, folder / WEIGHTS)
        except (
            OSError,
            ValueError,
            KeyError,
            TypeError,
            RuntimeError,
            safetensors.SafetensorError,
        ) as error:
            raise Error(f"{folder}: cannot load this as a teacher: {error}") from None
        return teacher

    def save(self, folder: Path) -> None:
        """It replaces the folder, which `require_replaceable` must have allowed."""
        folder = folder.resolve()
        partial = folder.with_name(f".{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        try:
            self.network.encoder.config.save_pretrained(partial)
            self.tokenizer.save_pretrained(partial)
            safetensors.torch.save_model(self.network, str(partial / WEIGHTS))
            text = json.dumps(asdict(self.settings), ensure_ascii=False, indent=1)
            (partial / SETTINGS).write_text(text + "\n", encoding="utf-8")
            # Files of the user's own may lie beside an earlier teacher's. The settings come last,
            # since they mark a whole one.
            folder.mkdir(exist_ok=True)
            (folder / SETTINGS).unlink(missing_ok=True)
            for file in sorted(partial.iterdir(), key=lambda path: path.name == SETTINGS):
                file.replace(folder / file.name)
        except safetensors.SafetensorError as error:
            raise Error(f"{folder}: cannot write the teacher: {error}") from None
        finally:
            shutil.rmtree(partial, ignore_errors=True)

    def fastest_precision(self) -> str:
        return next((p for p in faster_precisions() if p in self.settings.precisions), "float32")

    def annotate(self, sentences: Iterable[Sentence], precision: str) -> Iterator[Sentence]:
        """Replaces the tags and trees of the sentences, and yields them in order."""
        self.network.eval()
        predicting = Predicting(self.network.encoder, precision, self._try_out)
        for block in in_blocks(sentences, _SORTED_WORDS):
            windows = [window for sentence in block for window in self.splitter.windows(sentence)]
            with predicting():
                for group in group_by_size(windows, _BATCH_PIECES):
                    self._annotate(group)
            for sentence in block:
                # The root of each later window of a long sentence goes under the first one.
                first, *others = (word for word in sentence if word.head == 0)
                for word in others:
                    word.head = first.id
            yield from block

    def _try_out(self) -> None:
        """The encoder's huge values are in the same places whatever it reads."""
        text = "It is 9 o'clock , and ( as Ann said ) we do n't know why they left . " * 2
        windows = list(self.splitter.windows(Sentence(text.split())))
        self.network(self.splitter.batch(windows, DEVICE))

    def _annotate(self, windows: list[Window]) -> None:
        network = self.network
        batch = self.splitter.batch(windows, DEVICE)
        vectors = network(batch)
        trees = [
            _core.best_tree(scores[:words, : words + 1].numpy().tobytes(), words)
            for scores, words in zip(
                network.head_scores(vectors, batch.is_word).cpu(),
                (len(window.pieces) for window in windows),
                strict=True,
            )
        ]
        heads = padded(trees, 0, DEVICE)
        scores = network.class_scores(vectors, heads)
        is_root = (heads == 0) & padded([[w.start == 0] for w in windows], 0, DEVICE)
        allowed = self._allowed_labels()[is_root.long()]
        scores["label"] = scores["label"].masked_fill(~allowed, -torch.inf)
        best = {column: values.argmax(-1).tolist() for column, values in scores.items()}
        for row, (window, tree) in enumerate(zip(windows, trees, strict=True)):
            for place, head in enumerate(tree):
                word = window.sentence.words[window.start + place]
                word.head = head and window.start + head
                word.lemma = word.upos = word.xpos = word.feats = word.deps = ""
                for column, choices in best.items():
                    setattr(word, column, self.settings.classes[column][choices[row][place]])

    def _allowed_labels(self) -> torch.Tensor:
        """A row for other words, and one for the root."""
        places = (self.settings.other_labels, self.settings.root_labels)
        labels = self.settings.classes["label"]
        return torch.tensor([[label in own for label in labels] for own in places], device=DEVICE)


def require_replaceable(folder: Path) -> None:
    if folder.exists() and not (folder / SETTINGS).exists() and any(folder.iterdir()):
        raise Error(f"{folder}: this folder has other files than a teacher's; choose another")


def in_blocks(sentences: Iterable[Sentence], words: int) -> Iterator[list[Sentence]]:
    block: list[Sentence] = []
    size = 0
    for sentence in sentences:
        block.append(sentence)
        size += len(sentence)
        if size >= words:
            yield block
            block, size = [], 0
    if block:
        yield block
