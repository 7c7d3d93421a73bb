"""The command line. It imports PyTorch only when there is work to do."""

import argparse
import importlib.util
import sys
from pathlib import Path

import arcmix
from arcmix.teacher.files import say

_DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"must be a whole number above 0, not {text!r}")
    return int(text)


def _add_training_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--train", nargs="+", type=Path, required=True, metavar="GOLD", help="the treebank")
    add("--dev", nargs="+", type=Path, default=[], help="(default: a twentieth of --train)")
    add(
        "--encoder",
        default=_DEFAULT_ENCODER,
        metavar="NAME|FOLDER",
        help="a Hugging Face encoder (default: %(default)s; for English, "
        "distilbert/distilroberta-base is quicker)",
    )
    add("--epochs", type=_positive, help="of the teacher (default: by the treebank's size)")
    add("--seed", type=_positive, default=1)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="arcmix-teacher", description="Teach an arcmix model with a transformer."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    train = commands.add_parser("train", help="fine-tune an encoder on a treebank")
    _add_training_options(train)
    train.add_argument("--teacher", type=Path, required=True, metavar="FOLDER", help="to write")

    label = commands.add_parser("label", help="tag and parse text with a teacher")
    label.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="text or tables")
    label.add_argument("--teacher", type=Path, required=True, metavar="FOLDER")
    label.add_argument("--model", help="an arcmix model, to split raw text")
    output = label.add_mutually_exclusive_group()
    output.add_argument("--output", type=Path, metavar="FILE", help="(default: standard output)")
    output.add_argument(
        "--output-dir",
        type=Path,
        metavar="DIR",
        help="an output for each file, passing over those that are done; under mpirun or in a "
        "Slurm array the files are shared out",
    )

    distil = commands.add_parser(
        "distil", aliases=["distill"], help="all steps, from a treebank and text to a model"
    )
    _add_training_options(distil)
    distil.add_argument("--text", nargs="+", type=Path, required=True, metavar="PATH")
    distil.add_argument("--work", type=Path, required=True, metavar="FOLDER", help="for each step")
    distil.add_argument("--model", type=Path, required=True, metavar="FILE", help="to write")

    for command in (label, distil):
        command.add_argument("--format", help="of the text, as for `arcmix parse`")
        command.add_argument("--text-field", metavar="NAME", help="for jsonl, csv or tsv")
        command.add_argument("--force", action="store_true", help="replace what would be kept")
    return parser


def _run(options: argparse.Namespace) -> bool:
    from arcmix.teacher import distilling, labelling, training
    from arcmix.teacher.texts import TextReader

    if options.command == "label":
        reader = TextReader(options.model, options.format, options.text_field)
        if options.output_dir:
            return labelling.label_into_folder(
                options.teacher, reader, options.paths, options.output_dir, options.force
            )
        labelling.label(options.teacher, reader, options.paths, options.output, options.force)
        return True
    recipe = training.Recipe(options.encoder, options.epochs, options.seed)
    gold = training.Gold.read(options.train, options.dev)
    if options.command == "train":
        training.train(gold, recipe, options.teacher)
    else:
        reader = TextReader(None, options.format, options.text_field)
        job = distilling.Distillation(gold, recipe, options.text, reader, options.work)
        job.run(options.model, options.force)
    return True


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        say(
            'arcmix-teacher needs PyTorch and transformers; in the source: pip install ".[teacher]"'
        )
        return 1
    try:
        return 0 if _run(options) else 1
    except (arcmix.Error, OSError) as error:
        say(f"arcmix-teacher: {error}")
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
