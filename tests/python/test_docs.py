import re
import shutil
from pathlib import Path

import pytest
from support import ROOT, SAMPLE


def examples_in(page):
    return re.findall(r"^```python\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if examples_in(page)
]


def test_the_examples_are_found():
    assert ROOT / "docs/python.md" in PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_in_turn(page, model_path, monkeypatch):
    """The sample stands in for the treebanks and models that the manual names."""
    for folder in [".", "ewt", "data/sample"]:
        shutil.copytree(SAMPLE, folder, dirs_exist_ok=True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))
    shutil.copytree(ROOT / "tests/data/formats/v1.cache", "cache/arcmix")
    for name in ["my.model", "ewt.model", "cache/arcmix/en_ewt.model"]:
        Path(name).write_bytes(model_path.read_bytes())
    names = {}
    for example in examples_in(page):
        exec(compile(example, page.name, "exec"), names)
