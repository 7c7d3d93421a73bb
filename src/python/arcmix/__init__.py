"""Train and run dependency parsers.

    model = arcmix.train(train="train.conllu", model="my.model", raw_text=True)
    for sentence in model.parse("The ferry left. Gulls followed it."):
        print(sentence)

The names in `__all__` are the whole public interface.
"""

from arcmix._core import Error
from arcmix._core import version as _version
from arcmix._evaluation import Scores, evaluate
from arcmix._model import Model, load
from arcmix._sentence import Sentence
from arcmix._training import train
from arcmix._treebank import read, stream, write
from arcmix._word import Word

__version__: str = _version
__all__ = [
    "Error",
    "Model",
    "Scores",
    "Sentence",
    "Word",
    "evaluate",
    "load",
    "read",
    "stream",
    "train",
    "write",
]
