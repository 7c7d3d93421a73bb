import io
import random
import subprocess
from pathlib import Path

import arcmix

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "data/sample"
CASES = ROOT / "tests/data/cases"
OLD_MODEL = ROOT / "tests/data/formats/v1.model"
PROGRAM = Path(arcmix.__file__).parent / "bin/arcmix"


def run(*words, text=""):
    return subprocess.run([PROGRAM, *words], input=text.encode(), capture_output=True, check=False)


def output_of(*words, text=""):
    result = run(*words, text=text)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


def read_text(text, **options):
    return arcmix.read(io.StringIO(text), **options)


def conllu_of(sentences):
    return "".join(map(str, sentences))


def odd_texts(count):
    pieces = [
        "The",
        "ferry",
        "We've",
        "du",
        "left",
        ".",
        "?!",
        "#",
        "_",
        '"',
        ",",
        "|",
        "\\",
        "3-4",
    ]
    pieces += [
        "é",
        "e\u0301",
        "大海",
        "שלום",
        "😀",
        "👩\u200d👩\u200d👧",
        "a\xadb",
        "\u200b",
        "\ufeff",
    ]
    pieces += [" "] * 12 + ["\t", "\n", "\r\n", "\r", "\n\n", "\xa0", "\u2028", "\x1b", "\x85"]
    draw = random.Random(1)
    return ["".join(draw.choices(pieces, k=draw.randrange(30))) for _ in range(count)]
