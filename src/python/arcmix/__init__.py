"""Train and run dependency parsers.

    model = arcmix.get("en")
    for sentence in model.parse("The ferry left. Gulls followed it."):
        print(sentence)

The names in `__all__` are the whole public interface.
"""

from arcmix._core import Error
from arcmix._core import version as _version
from arcmix._evaluation import Scores, evaluate
from arcmix._model import Model, load
from arcmix._phrases import NounPhrase
from arcmix._records import records
from arcmix._sentence import Sentence
from arcmix._training import get, train
from arcmix._treebank import read, stream, write
from arcmix._word import Word

__version__: str = _version
__all__ = [
    "Error",
    "Model",
    "NounPhrase",
    "Scores",
    "Sentence",
    "Word",
    "evaluate",
    "get",
    "load",
    "read",
    "records",
    "stream",
    "train",
    "write",
]
