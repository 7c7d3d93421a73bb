"""All the steps from a treebank and raw text to a student. Each leaves its result in a folder."""

import contextlib
import copy
import fcntl
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import arcmix
from arcmix import Error, Model, Sentence, _core
from arcmix.teacher import training
from arcmix.teacher.files import duration, find_files, fingerprint, replacing, require_room, say
from arcmix.teacher.labelling import write_labelled
from arcmix.teacher.teacher import SETTINGS, Teacher, in_blocks, load_encoder
from arcmix.teacher.texts import Sieve, TextReader

_PART_WORDS = 50_000  # A kill loses the labels of at most one part.
_BYTES_PER_TEXT_BYTE = 12
_MARK = "arcmix-distil.fingerprint"


@dataclass
class Distillation:
    gold: training.Gold
    recipe: training.Recipe
    text: list[Path]
    reader: TextReader  # Without a model as yet.
    work: Path

    def run(self, output: Path, force: bool) -> None:
        if any(self.work.resolve().is_relative_to(path.resolve()) for path in self.text):
            raise Error(f"--work {self.work} lies in a folder of --text; choose one outside it")
        files = find_files(self.text)
        self._check(files, output, force)
        with self._claim_folder(files):
            plain = self._train("plain.model", None)
            parts = self._split_text(files)
            if not (self.work / "teacher" / SETTINGS).exists():
                shutil.rmtree(self.work / "teacher", ignore_errors=True)
                training.train(self.gold, self.recipe, self.work / "teacher")
            teacher = Teacher.load(self.work / "teacher")
            self._label(teacher, parts)
            student = self._train_student()
            is_better = self._compare(plain, teacher, student)
            (student if student and is_better else plain).save(output, force=force)
        chosen = "the student" if is_better else "the plain model, as no student was as good on dev"
        say(f"wrote {output}, which is {chosen}")

    def _train_student(self) -> Model | None:
        try:
            return self._train("student.model", self.work / "labelled")
        except _core.RefusedSource as error:
            say(f"the labels are of no use, as the teacher is poor or the text foreign: {error}")
            return None

    def _check(self, files: list[Path], output: Path, force: bool) -> None:
        size = sum(file.stat().st_size for file in files if file.is_file())
        if size == 0 and all(map(Path.is_file, files)):
            raise Error(f"{self.text[0]}: there is no text")
        if output.exists() and any(map(output.samefile, [*files, *self.gold.files])):
            raise Error(f"{output}: this is an input, and writing it would destroy it")
        if output.exists() and output.stat().st_size > 0 and not force:
            try:
                arcmix.load(output)
            except Error:
                raise Error(f"{output}: this file is not a model; --force replaces it") from None
        require_room(output, 64 << 20)
        if not (self.work / "teacher" / SETTINGS).exists():
            encoder = load_encoder(self.recipe.encoder)[0]
            for_teacher = training.bytes_needed(encoder, self.work / "teacher")
            require_room(self.work, for_teacher + _BYTES_PER_TEXT_BYTE * size)

    @contextlib.contextmanager
    def _claim_folder(self, files: list[Path]) -> Iterator[None]:
        inputs = fingerprint(files, self.gold.as_text(), self.recipe, self.reader) + "\n"
        self.work.mkdir(mode=0o700, exist_ok=True)
        if not (self.work / _MARK).exists() and any(self.work.iterdir()):
            raise Error(f"{self.work}: this folder has other files; choose another for --work")
        with (self.work / _MARK).open("a+", encoding="utf-8") as mark:
            try:
                fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Error(f"{self.work}: another run is using this folder") from None
            mark.seek(0)
            if (found := mark.read()) not in ("", inputs) and (self.work / "text").exists():
                raise Error(
                    f"{self.work}: this is the work of a run with other data or options; choose "
                    "another folder for --work"
                )
            if found != inputs:  # A run that never got as far as its text leaves little to lose.
                for name in ("plain.model", "plain.model.checkpoint"):
                    (self.work / name).unlink(missing_ok=True)
                mark.truncate(0)
                mark.write(inputs)
                mark.flush()
            yield

    def _train(self, name: str, also: Path | None) -> Model:
        path, checkpoint = self.work / name, self.work / f"{name}.checkpoint"
        if not path.exists():
            say(f"training {path}")
            has_spacing = any(c.startswith("# text") for s in self.gold.train for c in s.comments)
            arcmix.train(
                self.gold.train,
                also=also,
                dev=self.gold.dev,
                model=path,
                raw_text=has_spacing,
                tagger=True,
                seed=self.recipe.seed,
                checkpoint=checkpoint,
                resume=True,
                progress=also is not None,
            )
        checkpoint.unlink(missing_ok=True)
        return arcmix.load(path)

    def _split_text(self, files: list[Path]) -> list[Path]:
        folder, partial = self.work / "text", self.work / "text.partial"
        if not folder.exists():
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            reader = replace(self.reader, model=str(self.work / "plain.model"))
            sieve = Sieve(self.gold.dev)
            sentences = sieve(chain.from_iterable(map(reader.sentences, files)))
            for number, block in enumerate(in_blocks(sentences, _PART_WORDS), 1):
                with replacing(partial / f"{number:06}.conllu.gz") as part:
                    part.writelines(map(str, block))
            if not sieve.counts["kept"]:
                raise Error(f"{self.text[0]}: there is no text to label ({sieve})")
            partial.rename(folder)
            say(f"the text has {sieve}")
        return sorted(folder.glob("*.conllu.gz"))

    def _label(self, teacher: Teacher, parts: list[Path]) -> None:
        folder = self.work / "labelled"
        folder.mkdir(exist_ok=True)
        wanted = [part for part in parts if not (folder / part.name).exists()]
        start = time.monotonic()
        for number, part in enumerate(wanted, 1):
            with replacing(folder / part.name) as output:
                write_labelled(teacher, arcmix.stream(part), output, fingerprint([part]))
            left = (time.monotonic() - start) / number * (len(wanted) - number)
            say(f"labelled part {number} of {len(wanted)}, {duration(left)} left")

    def _compare(self, plain: Model, teacher: Teacher, student: Model | None) -> bool:
        """Prints the table, and says whether the student is at least as good as the plain model."""
        print(f"{'On dev, from bare words':<24}{'UPOS':>8}{'UAS':>8}{'LAS':>8}{'Words/s':>10}")
        before = self._score("Plain model", lambda dev: plain.pipe(dev, retag=True))
        self._score("Teacher", lambda dev: teacher.annotate(dev, teacher.fastest_precision()))
        if student is None:
            return False
        return self._score("Student", lambda dev: student.pipe(dev, retag=True)) >= before

    def _score(self, name: str, parse: Callable[[list[Sentence]], Iterable[Sentence]]) -> float:
        dev = list(map(copy.copy, self.gold.dev))
        start = time.perf_counter()
        parsed = list(parse(dev))
        speed = sum(map(len, dev)) / (time.perf_counter() - start)
        scores = arcmix.evaluate(self.gold.dev, parsed)
        figures = (scores.upos_accuracy, scores.uas, scores.las)
        cells = "".join("       -" if value is None else f"{value:8.2f}" for value in figures)
        print(f"{name:<24}{cells}{speed:10.0f}", flush=True)
        return training.attachment_score(scores)
