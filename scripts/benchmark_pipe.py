"""Times Python's ways of parsing raw text against `arcmix parse` and each other, taking turns.

Every time includes loading the model, and reading each word's head.
"""

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import arcmix

SHORT_TEXTS = 20_000


def seconds_for(
    path: str, parse: Callable[[arcmix.Model], Iterable[list[arcmix.Sentence]]]
) -> float:
    start = time.perf_counter()
    parsed = parse(arcmix.load(path))
    if not sum(word.head == 0 for text in parsed for sentence in text for word in sentence):
        raise SystemExit("the text has no sentence")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("text", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--runs", type=int, default=5)
    given = parser.parse_args()
    program = str(Path(arcmix.__file__).parent / "bin" / "arcmix")
    command = [program, "parse", "--format=text", "--model", given.model, given.text]
    path, threads = given.model, given.threads
    paragraphs = given.text.read_text(encoding="utf-8").split("\n\n")
    short = [s.text for text in arcmix.load(path).pipe(paragraphs) for s in text][:SHORT_TEXTS]

    ratios: dict[str, list[float]] = {}
    for _ in range(given.runs):
        start = time.perf_counter()
        subprocess.run([*command, f"--threads={threads}"], stdout=subprocess.DEVNULL, check=True)
        by_command = time.perf_counter() - start
        by_pipe = seconds_for(path, lambda model: model.pipe(paragraphs, threads=threads))
        as_one = seconds_for(path, lambda model: [model.parse("\n\n".join(short))])
        in_pipe = seconds_for(path, lambda model: model.pipe(short, threads=threads))
        in_loop = seconds_for(path, lambda model: map(model.parse, short))
        for name, ratio in [
            ("pipe against the command", by_command / by_pipe),
            (f"{len(short)} sentences in pipe against one text", as_one / in_pipe),
            ("the same by parse in a loop", as_one / in_loop),
        ]:
            ratios.setdefault(name, []).append(ratio)
    for name, values in ratios.items():
        print(f"{name}: {statistics.median(values):.0%}")


if __name__ == "__main__":
    main()
