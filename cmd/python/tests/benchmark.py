"""Prints what the package adds to the command, on a million forecasts. Run it with the package installed."""

import os
import statistics
import subprocess
import sysconfig
import tempfile
import time
import warnings

import numpy as np
import pandas as pd
import polars as pl

import scorebook

QUESTIONS, FORECASTERS, RUNS = 10_000, 100, 3
COMMAND = os.path.join(sysconfig.get_path("scripts"), "scorebook")


def table():
    random = np.random.default_rng(1)
    question = np.repeat(np.arange(QUESTIONS), FORECASTERS)
    return pd.DataFrame(
        {
            "question": [f"q{i}" for i in question],
            "forecaster": [f"f{i}" for i in range(FORECASTERS)] * QUESTIONS,
            "issued_at": pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(question % 365, unit="D"),
            "probability": random.random(len(question)).round(4),
            "outcome": random.integers(2, size=QUESTIONS)[question],
        }
    )


def seconds(job):
    """Returns the time on the clock, and the processor time of this process and its children."""
    clock, processor = time.perf_counter(), sum(os.times()[:4])
    job()
    return time.perf_counter() - clock, sum(os.times()[:4]) - processor


def report(name, line, job):
    def command():
        subprocess.run([COMMAND, *line.split(), "--json"], check=True, capture_output=True)

    runs = [(*seconds(command), *seconds(job)) for _ in range(RUNS)]
    clock, processor, own_clock, own_processor = map(statistics.median, zip(*runs, strict=True))
    print(f"{name}: {own_clock:.2f} s against {clock:.2f} s; processor time {own_processor:.2f} s against {processor:.2f} s")


def main():
    frame = table()
    frame.to_parquet("table.parquet")
    polars_frame = pl.from_pandas(frame)
    book = scorebook.open("scorebook.book")
    book.add(frame)
    report("score, pandas", "score table.parquet", lambda: scorebook.score(frame).frame)
    report("score, polars", "score table.parquet", lambda: scorebook.score(polars_frame).frame)
    report("evaluate", "evaluate --lenient", lambda: book.evaluate(lenient=True).frame)
    report("rows, pandas", "rows --lenient -o rows.parquet", lambda: book.rows(lenient=True))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
