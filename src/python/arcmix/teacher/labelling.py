"""Writing what a teacher makes of texts."""

import contextlib
import os
import sys
import time
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import IO

from arcmix import Error, Sentence
from arcmix.teacher.files import find_files, fingerprint, open_text, replacing, say
from arcmix.teacher.teacher import SETTINGS, WEIGHTS, Teacher
from arcmix.teacher.texts import Sieve, TextReader

# The first line of an output ends in a fingerprint of all that it was made from.
_OPENING = "# labelled_by = arcmix-teacher "
_ON_EACH = "# annotation = model-labelled"
_SECONDS_BETWEEN_NEWS = 60

# How many copies a launcher has started, and which this is. mpirun may run inside a Slurm job.
_LAUNCHERS = (
    ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    ("PMI_SIZE", "PMI_RANK"),
    ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
)


def write_labelled(
    teacher: Teacher, sentences: Iterable[Sentence], output: IO[str], origin: str
) -> None:
    start = last_news = time.monotonic()
    words = 0
    for number, sentence in enumerate(teacher.annotate(sentences, teacher.fastest_precision()), 1):
        output.write(f"{_OPENING}{origin}\n" if number == 1 else "")
        output.write(_as_labelled(sentence, f"{origin}-{number}"))
        words += len(sentence)
        if time.monotonic() - last_news > _SECONDS_BETWEEN_NEWS:
            last_news = time.monotonic()
            say(f"labelled {words} words, {words / (last_news - start):.0f} a second")


def _as_labelled(sentence: Sentence, name: str) -> str:
    """Sentences are dropped, so nothing of the documents or of an earlier analysis stays."""
    sentence.comments = [f"# sent_id = {name}", f"# text = {sentence.text}", _ON_EACH]
    sentence._empty_nodes = ()
    for word in sentence:
        word._empty_nodes = ()
        word.misc = "SpaceAfter=No" if "SpaceAfter=No" in str(word._misc) else ""
    return str(sentence)


def _origin_of(output: Path) -> str | None:
    """None if there is nothing to lose, and empty for a file that is no output of `label`."""
    if not output.is_file() or output.stat().st_size == 0:
        return None
    try:
        with open_text(output, output.suffix.lower() == ".gz", "r") as file:
            line = file.readline(200)
    except (OSError, ValueError, EOFError):
        return ""
    return line.removeprefix(_OPENING).strip() if line.startswith(_OPENING) else ""


def _settings_of(folder: Path, reader: TextReader) -> str:
    files = [folder / SETTINGS, folder / WEIGHTS, Path(reader.model or "")]
    return fingerprint(files, reader.format, reader.text_field)


def _own_share() -> tuple[int, int]:
    """The number of this copy of the command, from 0, and how many there are."""
    own, count = 0, 1
    if os.environ.get("ARCMIX_ALONE") == "1":
        return own, count
    for size, rank in _LAUNCHERS:
        if size in os.environ and rank in os.environ:
            own, count = int(os.environ[rank]), int(os.environ[size])
            break
    if "SLURM_ARRAY_TASK_COUNT" not in os.environ:
        return own, count
    task, first, last, tasks, step = (
        int(os.environ.get(f"SLURM_ARRAY_TASK_{name}", default))
        for name, default in [("ID", 0), ("MIN", 0), ("MAX", -1), ("COUNT", 1), ("STEP", 1)]
    )
    if last >= 0 and (last - first) // step + 1 != tasks:
        raise Error("the Slurm array has gaps, so its tasks cannot share the files; use a range")
    return (task - first) // step * count + own, tasks * count


def label(
    folder: Path, reader: TextReader, paths: list[Path], output: Path | None, force: bool
) -> None:
    files = find_files(paths)
    if _own_share()[1] > 1:
        raise Error("each of the launcher's copies would label all the text; use --output-dir")
    if output and output.exists() and any(f.exists() and f.samefile(output) for f in files):
        raise Error(f"{output}: this is an input, and writing it would destroy it")
    if output and not force and _origin_of(output) == "":
        raise Error(f"{output}: this file is no teacher's output; --force replaces it")
    teacher = Teacher.load(folder)
    sieve = Sieve()
    with replacing(output, files) if output else contextlib.nullcontext(sys.stdout) as file:
        sentences = sieve(chain.from_iterable(map(reader.sentences, files)))
        write_labelled(teacher, sentences, file, fingerprint(files, _settings_of(folder, reader)))
        if not sieve.counts["kept"]:
            raise Error(f"{paths[0]}: there is no text to label ({sieve})")
    say(f"labelled {sieve}")


def label_into_folder(
    folder: Path, reader: TextReader, paths: list[Path], outputs: Path, force: bool
) -> bool:
    """False if any file failed or was kept."""
    places = [Path(os.path.abspath(path)) for path in paths]
    if any(outputs.resolve().is_relative_to(place.resolve()) for place in places):
        raise Error(f"--output-dir {outputs} lies in an input folder; choose one outside it")
    top = os.path.commonpath([place if place.is_dir() else place.parent for place in places])
    own, count = _own_share()
    files = sorted(set(find_files(places)), key=lambda file: (-file.stat().st_size, file))
    teacher = Teacher.load(folder)
    settings = _settings_of(folder, reader)
    done = failed = 0
    for file in files[own::count]:
        output = outputs / f"{file.relative_to(top)}.conllu"
        try:
            origin = fingerprint([file], settings)
            if (found := _origin_of(output)) == origin:
                done += 1
                continue
            if found is not None and not force:
                raise Error(f"{output}: kept, as it was made otherwise; --force replaces it")
            output.parent.mkdir(parents=True, exist_ok=True)
            # Repeats are looked for within a file, so that no output depends on the sharing.
            sieve = Sieve()
            with replacing(output, [file]) as text:
                write_labelled(teacher, sieve(reader.sentences(file)), text, origin)
            say(f"{output}: {sieve}")
        except (Error, OSError) as error:
            say(str(error))
            failed += 1
    say(f"{len(files[own::count])} files: {done} done already, {failed} failed")
    return failed == 0
