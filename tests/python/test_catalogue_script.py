import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/build-catalogue.py"
CHECKS = """
    'UD_English-Big' => {'desc' => 'en_big-[ab]', 'files' => ['train-a-1', 'train-b']},
"""
LANGUAGES = """\
Old Elvish:
  flag: NZ
  lcode: qoe
  iso3: qoe
English:
  lcode: en
  iso3: eng
Norwegian:
  lcode: 'no'
  iso3: nor
Orcish:
  lcode: qor
  iso3: qog
"""
ISO_639 = "eng\teng\teng\ten\tI\nnob\tnob\tnob\tnb\tI\nqor\tqob\tqor\t\tM\n"
# Repository, the tag that has its files, and the sizes of train, dev and test.
TREEBANKS = [
    ("UD_Old_Elvish-Songs", "r9.1", (60, 0, 40)),
    ("UD_Old_Elvish-Hidden", "r9.1", (700, 100, 100)),
    ("UD_Old_Elvish-Tales", "r9.1", (20, 10, 10)),
    ("UD_English-EWT", "r9.1", (200, 100, 100)),
    ("UD_English-Big", "r9.1", (600, 100, 100)),
    ("UD_Norwegian-Nynorsk", "r9.0", (300, 100, 100)),
    ("UD_Orcish-Tiny", "r9.1", (0, 0, 7)),
]


@pytest.fixture
def source(tmp_path):
    release = {"treebanks": [row[0] for row in TREEBANKS]}
    releases = {"releases": {"9.0": release, "9.1": release}}
    files = {
        "docs-automation/master/valdan/releases.json": json.dumps(releases),
        runpy.run_path(str(SCRIPT))["LANGUAGES"]: LANGUAGES,
        runpy.run_path(str(SCRIPT))["ISO_639"]: ISO_639,
        "tools/r9.1/udlib.pm": CHECKS,
        "UD_English-EWT/r9.0/stats.xml": "<total><words>1</words></total>",
    }
    for name, tag, sizes in TREEBANKS:
        files[f"{name}/{tag}/README.{'txt' if 'Tales' in name else 'md'}"] = (
            "License: CC BY 4.0\n"
            f"Includes text: {'no' if 'Hidden' in name else 'yes'}\n"
            "Contributors: Ash, Zoë; Elm, B.;\n"
        )
        parts = zip(["total", "train", "dev", "test"], [sum(sizes), *sizes], strict=True)
        files[f"{name}/{tag}/stats.xml"] = "".join(
            f"<{part}><sentences>{size}</sentences><words>{size}</words></{part}>\n"
            for part, size in parts
        )
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text, encoding="utf-8")
    return tmp_path


def build(source, release="r9.1"):
    command = [sys.executable, SCRIPT, release, "--source", source]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_rows(source):
    result = build(source)
    assert result.returncode == 0, result.stderr
    assert result.stderr == "UD_Norwegian-Nynorsk is described from r9.0\n"
    release, columns, *rows = result.stdout.splitlines()
    assert release == "# release r9.1"
    assert columns.startswith("# repository\t")
    assert columns.count("\t") == 12
    assert [row.split("\t") for row in rows] == [
        [*row.split("|"), "CC BY 4.0", "Zoë Ash, B. Elm"]
        for row in [
            "UD_English-Big|en_big|en|English|0|800|train-a-1 train-b dev test|600|1|eng|",
            "UD_English-EWT|en_ewt|en|English|1|400|train dev test|200|1|eng|",
            "UD_Norwegian-Nynorsk|no_nynorsk|no|Norwegian|1|500|?|300|1|nor|nn nno",
            "UD_Old_Elvish-Hidden|qoe_hidden|qoe|Old Elvish|0|900|train dev test|700|0||",
            "UD_Old_Elvish-Songs|qoe_songs|qoe|Old Elvish|1|100|train test|60|1||",
            "UD_Old_Elvish-Tales|qoe_tales|qoe|Old Elvish|0|40|train dev test|20|1||",
            "UD_Orcish-Tiny|qor_tiny|qor|Orcish|0|7|test|0|1|qob qog|",
        ]
    ]


def test_unknown_release(source):
    result = build(source, "r9.2")
    assert (result.returncode, result.stdout) == (1, "")
    assert "there is no release r9.2" in result.stderr


def test_readme_without_its_facts(source):
    (source / "UD_English-EWT/r9.1/README.md").write_text("Moved.\n")
    result = build(source)
    assert (result.returncode, result.stdout) == (1, "")
    assert "UD_English-EWT/r9.1/README.md" in result.stderr


def test_treebank_in_no_release(source):
    (source / "UD_Orcish-Tiny/r9.1/stats.xml").unlink()
    result = build(source)
    assert (result.returncode, result.stdout) == (1, "")
    assert "UD_Orcish-Tiny/r9.1/stats.xml does not exist" in result.stderr
