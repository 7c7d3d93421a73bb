"""Prints the catalogue of one Universal Dependencies release from the project's own metadata.

Example: python3 scripts/build-catalogue.py r2.14 >data/treebanks.tsv

The sources are the list of releases, the website's page about each treebank, and udlib.pm, which
holds the checks that a treebank must pass to be released. A treebank's stats.xml is optional:
without it, the parts are those that the checks require, or "?" if the checks leave them open.
"""

import argparse
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

GITHUB = "https://raw.githubusercontent.com/UniversalDependencies"
COLUMNS = "repository prefix code language default words parts has_text licence contributors"
# Other parsers use these by default. Other languages get their largest trainable treebank.
USUAL = {"en_ewt", "de_gsd", "fr_gsd", "es_ancora", "it_isdt", "fi_tdt", "he_htb", "zh_gsd"}
NO_TEXT = ". The underlying text is not included"


@dataclass
class Treebank:
    repository: str
    prefix: str
    code: str
    language: str
    default: int
    words: int
    parts: str
    has_text: int
    licence: str
    contributors: str


def read(source: str, path: str) -> str:
    if "://" not in source:
        return Path(source, path).read_text(encoding="utf-8")
    try:
        with urlopen(f"{source.rstrip('/')}/{path}", timeout=60) as response:
            return str(response.read(), "utf-8")
    except HTTPError as error:
        if error.code == 404:
            raise FileNotFoundError(f"{error.url} does not exist") from error
        raise


def find(pattern: str, text: str, place: str) -> str:
    if match := re.search(pattern, text, re.MULTILINE):
        return " ".join(match[1].split())
    raise ValueError(f"nothing matches {pattern} in {place}")


def required_parts(repository: str, words: int, checks: str) -> list[str]:
    """Above some size a treebank must have all three parts, unless it is exempt from one."""
    for part in ("train", "dev"):
        limit = int(find(rf"\$nwall>(\d+) && \$nw{part}<", checks, "udlib.pm"))
        exempt = re.findall(rf"^\s*'(UD_\S+)'\s*=> \{{.*'{part}' => 1", checks, re.MULTILINE)
        if words <= limit or any(re.fullmatch(pattern, repository) for pattern in exempt):
            return ["?"]
    return ["train", "dev", "test"]


def describe(source: str, release: str, repository: str, overview: str, checks: str) -> Treebank:
    link = rf'/{repository}/tree/master[\s\S]*?"treebanks/(\w+)/index.html"'
    prefix = find(link, overview, "at_glance.html")
    place = f"docs/{release}/treebanks/{prefix}/index.md"
    page = read(source, place)
    place_of_stats = f"{repository}/{release}/stats.xml"
    try:
        stats = read(source, place_of_stats)
    except FileNotFoundError:
        # Only a fallback: the r2.14 page of Czech-PDT counts just its dev and test parts.
        size = r"This corpus contains \d+ sentences.* (\d+) (?:syntactic words|tokens)\."
        words = int(find(size, page, place))
        parts = required_parts(repository, words, checks)
    else:
        words = int(find(r"<total>.*<words>(\d+)", stats, place_of_stats))
        parts = re.findall(r"<(train|dev|test)><sentences>[1-9]", stats)
    if split := re.search(rf"'{repository}'.*'files' => \[(.*)\]", checks):
        files = " ".join(re.findall(r"[\w-]+", split[1]))
        parts = [files if part == "train" else part for part in parts]
    licence, no_text, _ = find(r"^License: (.+)", page, place).partition(NO_TEXT)
    return Treebank(
        repository=repository,
        prefix=prefix,
        code=find(r"^Language: .*\(code: `(\w+)`\)", page, place),
        language=find(r"^Language: \[(.+?)\]", page, place),
        default=0,
        words=words,
        parts=" ".join(parts),
        has_text=int(not no_text),
        licence=licence,
        contributors=find(r"^The following people have contributed .*?: (.+)\.$", page, place),
    )


def catalogue(source: str, release: str) -> list[Treebank]:
    releases = json.loads(read(source, "docs-automation/master/valdan/releases.json"))["releases"]
    if not release.startswith("r") or release[1:] not in releases:
        raise ValueError(f"there is no release {release}")
    overview = read(source, f"docs/{release}/_includes/at_glance.html")
    checks = read(source, f"tools/{release}/udlib.pm")
    names = sorted(releases[release[1:]]["treebanks"])
    treebanks = [describe(source, release, name, overview, checks) for name in names]
    trainable = [bank for bank in treebanks if bank.has_text and "train" in bank.parts]
    for code in {bank.code for bank in trainable}:
        candidates = [bank for bank in trainable if bank.code == code]
        max(candidates, key=lambda bank: (bank.prefix in USUAL, bank.words)).default = 1
    return treebanks


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints the catalogue of one UD release.")
    parser.add_argument("release", help="the release's tag, such as r2.14")
    parser.add_argument("--source", default=GITHUB, help="URL or folder of REPOSITORY/TAG/FILE")
    arguments = parser.parse_args()
    try:
        treebanks = catalogue(arguments.source, arguments.release)
    except (OSError, ValueError) as error:
        sys.exit(f"{parser.prog}: {error}")
    lines = [f"# release {arguments.release}", "# " + "\t".join(COLUMNS.split())]
    lines += ["\t".join(map(str, vars(bank).values())) for bank in treebanks]
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())


if __name__ == "__main__":
    main()
