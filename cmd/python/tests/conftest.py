"""These tests are for the package as a wheel installs it. .ci/python builds one and runs them."""

from pathlib import Path

import pandas as pd
import pytest

import scorebook

CHECKOUT = Path(__file__).resolve().parents[3]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Runs each test in an empty folder, with a folder of temporary files of its own."""
    for name in ("work", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr("tempfile.tempdir", None)


@pytest.fixture
def checkout():
    return CHECKOUT


@pytest.fixture
def small():
    """Its Brier scores are (0.2² + 0.3²) / 2 = 0.065 for a, and 0.25 for b."""
    return {
        "question": ["rain", "snow", "rain", "snow"],
        "forecaster": ["a", "a", "b", "b"],
        "probability": [0.8, 0.3, 0.5, 0.5],
        "outcome": [1, 0, 1, 0],
    }


@pytest.fixture
def forecasts():
    return pd.read_csv(CHECKOUT / "fixtures/synthetic/forecasts.csv")


@pytest.fixture
def book(forecasts):
    book = scorebook.open("study.book")
    book.add(forecasts)
    return book
