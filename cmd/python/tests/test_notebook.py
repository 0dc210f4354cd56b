import doctest
import json
import os
import re
import shutil
from pathlib import Path

import nbclient
import nbformat
import pytest

import scorebook

# Jupyter's own libraries warn of one another.
pytestmark = pytest.mark.filterwarnings("default")


def execute(notebook, folder="."):
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    return "".join(output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", []))


@pytest.fixture
def notebook(checkout):
    return nbformat.read(checkout / "examples/notebook/study.ipynb", as_version=4)


def test_the_example_publishes_a_folder(notebook, checkout):
    shutil.copytree(checkout / "fixtures/synthetic", "fixtures/synthetic")
    os.makedirs("examples/notebook")
    shown = execute(notebook, "examples/notebook")
    assert '<p class="lead">' in shown
    assert "data:image/svg+xml" in shown
    assert "careful" in Path("examples/notebook/paper/numbers.tex").read_text()


def test_the_example_on_real_forecasts(notebook):
    data = os.environ.get("SCOREBOOK_REFERENCE_DATA") or pytest.skip("SCOREBOOK_REFERENCE_DATA is not set")
    first = notebook.cells[1]
    first.source = first.source.replace("../../fixtures/synthetic/forecasts.csv", f"{data}/538/governors.csv")
    first.source = first.source.replace('"careful", "bold"', '"deluxe", "lite"')
    execute(notebook)
    expected = json.loads(Path(data, "538/expected.json").read_text())["paired"]["deluxe-lite/latest"]["iid"]["value"]["mean"]
    published = scorebook.run("compare", "deluxe", "lite", store="paper/log.cbor.gz", evaluation="main")
    assert published.json["difference"] == pytest.approx(expected, rel=1e-9)


def test_the_guide_prints_what_it_shows(checkout):
    shutil.copytree(checkout / "fixtures/synthetic", "fixtures/synthetic")
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", (checkout / "doc/python.md").read_text(), re.DOTALL))
    guide = doctest.DocTestParser().get_doctest(session, {}, "python.md", None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(guide)
    assert outcome.attempted > 0
    assert outcome.failed == 0
