"""Prints the catalogue of one Universal Dependencies release from the project's own metadata.

Example: python3 scripts/build-catalogue.py r2.16 >data/treebanks.tsv

The sources are the lists of releases, of languages and of ISO 639 codes, each treebank's stats.xml
and README, and udlib.pm, which names the files of the train parts that are split. A treebank
without a stats.xml at the tag is described from the latest earlier release that has one, with "?"
for its parts.
"""

import argparse
import json
import re
import sys
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

GITHUB = "https://raw.githubusercontent.com/UniversalDependencies"
# This list has no tags and languages get renamed in it, so it is read as it was at release r2.16.
LANGUAGES = "docs-automation/bc0cc9b94112253e3ea1e00b2dbe3a46c5f53fe3/codes_and_flags.yaml"
ISO_639 = "docs-automation/04353bd41fa4c933a8636b0a54dcdfd59d4990e7/iso639.txt"
# ISO 639 has one code for a group of languages and another for its usual member. UD names only one.
RELATED_CODES = {"ar": "arb", "et": "ekk", "fa": "pes", "kmr": "kur", "lv": "lvs"}
# Codes and language tags that mean one treebank, whichever is the language's default.
LANGUAGE_TAGS = {
    "no_bokmaal": "nb nob",
    "no_nynorsk": "nn nno",
    "sr_set": "sr-latn",
    "zh_gsd": "zh-hant zh-tw zh-hk zh-mo",
    "zh_gsdsimp": "zh-hans zh-cn zh-sg",
}
# These follow Stanza and UDPipe. Where those differ, the one nearer to ordinary text is taken:
# grc_proiel has no punctuation, is_icepahc and oc_corag are historical, and gl_ctg is
# technical and has no features. Other languages get their largest trainable treebank.
USUAL = {
    "de_gsd", "en_ewt", "es_ancora", "fi_tdt", "fr_gsd", "gl_treegal", "grc_perseus", "he_htb",
    "hu_szeged", "is_modern", "it_isdt", "ja_gsd", "ko_kaist", "la_ittb", "nl_alpino", "oc_ttb",
    "pl_pdb", "pt_bosque", "ro_rrt", "ru_syntagrus", "sv_talbanken", "tr_imst", "zh_gsdsimp",
}  # fmt: skip


@dataclass
class Treebank:
    repository: str
    prefix: str
    code: str
    language: str
    default: int
    words: int
    parts: str
    train_words: int
    has_text: int
    other_codes: str
    language_tags: str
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


def read_first(source: str, paths: list[str]) -> tuple[str, str]:
    """Returns the first of the paths that exists, and its text."""
    for path in paths:
        with suppress(FileNotFoundError):
            return path, read(source, path)
    raise FileNotFoundError(f"{paths[0]} does not exist")


def other_codes(code: str, iso3: str, table: str) -> str:
    """Returns the language's codes in all parts of ISO 639, but for UD's own."""
    known = {code, iso3, RELATED_CODES.get(code, code)}
    rows = [set(line.split("\t")[:4]) for line in table.splitlines()]
    return " ".join(sorted(known.union(*(row for row in rows if row & known)) - {code, ""}))


def describe(
    source: str, tags: list[str], repository: str, languages: str, iso: str, checks: str
) -> Treebank:
    """Returns the row, from the first tag that has the treebank."""
    place, stats = read_first(source, [f"{repository}/{tag}/stats.xml" for tag in tags])
    tag = place.split("/")[1]
    words = int(find(r"<total>.*<words>(\d+)", stats, place))
    parts = re.findall(r"<(train|dev|test)><sentences>[1-9]", stats)
    train_words = int(find(r"<train>.*<words>(\d+)", stats, place)) if "train" in parts else 0
    if tag != tags[0]:
        print(f"{repository} is described from {tag}", file=sys.stderr)
        parts = ["?"]
    elif split := re.search(rf"'{repository}'.*'files' => \[(.*)\]", checks):
        files = " ".join(re.findall(r"[\w-]+", split[1]))
        parts = [files if part == "train" else part for part in parts]
    language, name = repository.removeprefix("UD_").replace("_", " ").split("-")
    code = find(rf"^{language}:\n(?: .*\n)*? +lcode: '?(\w+)", languages, LANGUAGES)
    iso3 = find(rf"^{language}:\n(?: .*\n)*? +iso3: '?(\w+)", languages, LANGUAGES)
    prefix = f"{code}_{name.lower()}"
    place, readme = read_first(source, [f"{repository}/{tag}/README.{x}" for x in ("md", "txt")])
    has_text = find(r"^Includes text: *(yes|no)\b", readme, place) == "yes"
    # The README has "Surname, Name; Surname, Name".
    people = [person.split(",") for person in find(r"^Contributors:(.+)", readme, place).split(";")]
    names = [" ".join(piece.strip() for piece in reversed(person)) for person in people]
    return Treebank(
        repository=repository,
        prefix=prefix,
        code=code,
        language=language,
        default=0,
        words=words,
        parts=" ".join(parts),
        train_words=train_words,
        has_text=int(has_text),
        other_codes=other_codes(code, iso3, iso),
        language_tags=LANGUAGE_TAGS.get(prefix, ""),
        licence=find(r"^License:(.+)", readme, place),
        contributors=", ".join(filter(None, names)),
    )


def catalogue(source: str, release: str) -> list[Treebank]:
    releases = json.loads(read(source, "docs-automation/master/valdan/releases.json"))["releases"]
    tags = [f"r{number}" for number in reversed(releases)]
    if release not in tags:
        raise ValueError(f"there is no release {release}")
    tags = tags[tags.index(release) :]
    languages = read(source, LANGUAGES)
    iso = read(source, ISO_639)
    checks = read(source, f"tools/{release}/udlib.pm")
    names = sorted(releases[release[1:]]["treebanks"])
    described = [describe(source, tags, name, languages, iso, checks) for name in names]
    trainable = [bank for bank in described if bank.has_text and bank.train_words]
    for code in {bank.code for bank in trainable}:
        candidates = [bank for bank in trainable if bank.code == code]
        max(candidates, key=lambda bank: (bank.prefix in USUAL, bank.words)).default = 1
    return described


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints the catalogue of one UD release.")
    parser.add_argument("release", help="the release's tag, such as r2.16")
    parser.add_argument("--source", default=GITHUB, help="URL or folder of REPOSITORY/TAG/FILE")
    arguments = parser.parse_args()
    try:
        treebanks = catalogue(arguments.source, arguments.release)
    except (OSError, ValueError) as error:
        sys.exit(f"{parser.prog}: {error}")
    lines = [f"# release {arguments.release}", "# " + "\t".join(f.name for f in fields(Treebank))]
    lines += ["\t".join(map(str, vars(bank).values())) for bank in treebanks]
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())


if __name__ == "__main__":
    main()
