"""Times `Model.pipe` against `arcmix parse` on the same raw text, taking turns.

Both times include loading the model. Each paragraph is a text for `pipe`.
"""

import argparse
import statistics
import subprocess
import time
from pathlib import Path

import arcmix


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("text", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--runs", type=int, default=5)
    given = parser.parse_args()
    program = str(Path(arcmix.__file__).parent / "bin" / "arcmix")
    command = [program, "parse", "--format=text", "--model", given.model, given.text]

    ratios = []
    for _ in range(given.runs):
        start = time.perf_counter()
        subprocess.run(
            [*command, f"--threads={given.threads}"], stdout=subprocess.DEVNULL, check=True
        )
        middle = time.perf_counter()
        texts = given.text.read_text(encoding="utf-8").split("\n\n")
        parsed = arcmix.load(given.model).pipe(texts, threads=given.threads)
        words = sum(1 for text in parsed for sentence in text for word in sentence if word.label)
        by_command, by_pipe = words / (middle - start), words / (time.perf_counter() - middle)
        ratios.append(by_pipe / by_command)
        print(f"words/s: command {by_command:,.0f}, pipe {by_pipe:,.0f}")
    print(f"pipe reaches {statistics.median(ratios):.0%} of the command (median)")


if __name__ == "__main__":
    main()
