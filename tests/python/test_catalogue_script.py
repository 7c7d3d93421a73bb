import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/build-catalogue.py"
CHECKS = """
    'UD_English-Big' => {'desc' => 'en_big-[ab]', 'files' => ['train-a-1', 'train-b']},
    'UD_.+-Exempt' => {'train' => 1, 'dev' => 1},
    if($nwall>200 && $nwtrain<100)
    if($nwall>300 && $nwdev<50)
"""
# Repository, prefix, words on the page, and the sizes of train, dev and test in stats.xml.
TREEBANKS = [
    ("UD_Old_Elvish-Songs", "qoe_songs", 1, (60, 0, 40)),
    ("UD_Old_Elvish-Hidden", "qoe_hidden", 900, None),
    ("UD_Old_Elvish-Tales", "qoe_tales", 1, (20, 10, 10)),
    ("UD_English-EWT", "en_ewt", 400, None),
    ("UD_English-Big", "en_big", 800, None),
    ("UD_Orcish-Exempt", "qor_exempt", 500, None),
    ("UD_Orcish-Small", "qor_small", 300, None),
    ("UD_Orcish-Tiny", "qor_tiny", 1, (0, 0, 7)),
]


@pytest.fixture
def source(tmp_path):
    releases = {"releases": {"9.1": {"treebanks": [row[0] for row in TREEBANKS]}}}
    files = {
        "docs-automation/master/valdan/releases.json": json.dumps(releases),
        "tools/r9.1/udlib.pm": CHECKS,
        "docs/r9.1/_includes/at_glance.html": "".join(
            f'<a href="/{name}/tree/master">\n<a href="treebanks/{prefix}/index.html">\n'
            for name, prefix, _, _ in TREEBANKS
        ),
    }
    for name, prefix, words, sizes in TREEBANKS:
        language = name[3:].split("-")[0].replace("_", " ")
        remark = ". The underlying text is not included; ask" if "Hidden" in name else ""
        files[f"docs/r9.1/treebanks/{prefix}/index.md"] = (
            f"Language: [{language}](index.html) (code: `{prefix.split('_')[0]}`)\n"
            "The following people have contributed to it: Zoë Ash, B. Elm.\n"
            f"License: CC BY 4.0{remark}\n"
            f"This corpus contains 3 sentences, 5 tokens and {words} syntactic words.\n"
        )
        if sizes:
            parts = zip(["total", "train", "dev", "test"], [sum(sizes), *sizes], strict=True)
            files[f"{name}/r9.1/stats.xml"] = "".join(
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
    release, columns, *rows = result.stdout.splitlines()
    assert release == "# release r9.1"
    assert columns.startswith("# repository\t")
    assert columns.count("\t") == 9
    assert [row.split("\t") for row in rows] == [
        [*row.split("|"), "CC BY 4.0", "Zoë Ash, B. Elm"]
        for row in [
            "UD_English-Big|en_big|en|English|0|800|train-a-1 train-b dev test|1",
            "UD_English-EWT|en_ewt|en|English|1|400|train dev test|1",
            "UD_Old_Elvish-Hidden|qoe_hidden|qoe|Old Elvish|0|900|train dev test|0",
            "UD_Old_Elvish-Songs|qoe_songs|qoe|Old Elvish|1|100|train test|1",
            "UD_Old_Elvish-Tales|qoe_tales|qoe|Old Elvish|0|40|train dev test|1",
            "UD_Orcish-Exempt|qor_exempt|qor|Orcish|0|500|?|1",
            "UD_Orcish-Small|qor_small|qor|Orcish|0|300|?|1",
            "UD_Orcish-Tiny|qor_tiny|qor|Orcish|0|7|test|1",
        ]
    ]


def test_unknown_release(source):
    result = build(source, "r9.2")
    assert (result.returncode, result.stdout) == (1, "")
    assert "there is no release r9.2" in result.stderr


def test_page_without_its_facts(source):
    (source / "docs/r9.1/treebanks/en_ewt/index.md").write_text("Moved.\n")
    result = build(source)
    assert (result.returncode, result.stdout) == (1, "")
    assert "en_ewt/index.md" in result.stderr
