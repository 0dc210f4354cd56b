import datetime
import math
import os
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import scorebook

UTC = datetime.UTC


@pytest.mark.parametrize(
    ("make", "gives"),
    [
        (pd.DataFrame, pd.DataFrame),
        (pl.DataFrame, pl.DataFrame),
        (pl.LazyFrame, pl.DataFrame),
        (pa.table, pa.Table),
        (dict, pd.DataFrame),
    ],
)
def test_score_answers_in_the_library_that_asked_and_keeps_nothing(small, make, gives):
    frame = scorebook.score(make(small)).frame
    assert isinstance(frame, gives)
    assert pa.table(frame)["forecaster"].to_pylist() == ["a", "b"]
    assert pa.table(frame)["mean"].to_pylist() == pytest.approx([0.065, 0.25])
    assert os.listdir() == os.listdir(os.environ["TMPDIR"]) == []


def test_the_same_rows_add_nothing_from_any_library_or_from_their_file(book, forecasts, checkout):
    path = checkout / "fixtures/synthetic/forecasts.csv"
    with_dates = pd.read_csv(path, parse_dates=["issued_at", "known_at"], dtype={"forecaster": "category"})
    for again in (forecasts, with_dates, pl.read_csv(path, try_parse_dates=True, infer_schema_length=None), path, [path]):
        account = book.add(again).json
        assert (account["rows"], account["appended"]) == (len(forecasts), 0)


AWKWARD = {
    "an index of names": lambda f: f.set_index(["question", "forecaster"]),
    "an index that is also a column": lambda f: f.set_index("question", drop=False),
    "a shuffled index": lambda f: f.iloc[[3, 0, 2, 1]],
    "booleans": lambda f: f.assign(outcome=f.outcome == 1),
    "single precision": lambda f: f.astype({"probability": "float32"}),
    "nullable types": lambda f: f.convert_dtypes(),
    "Arrow's types": lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
    "a missing outcome": lambda f: pd.concat([f, pd.DataFrame([{"question": "hail", "forecaster": "a", "probability": 0.1}])]),
    "mixed outcomes": lambda f: pd.concat([f, pd.DataFrame([["hail", "a", 0.1, "annulled"]], columns=f.columns)]),
    "a column of objects": lambda f: f.assign(model=[object()] * 4),
    "a header that is a number": lambda f: f.join(pd.Series([1, 2, 3, 4], name=0.5)),
}


@pytest.mark.parametrize("change", AWKWARD.values(), ids=AWKWARD)
def test_frames_as_people_have_them(small, change):
    frame = scorebook.score(change(pd.DataFrame(small))).frame
    assert dict(zip(frame.forecaster, frame["mean"], strict=True)) == pytest.approx({"a": 0.065, "b": 0.25}, rel=1e-12)


def test_a_nan_in_polars_is_a_missing_outcome(small):
    result = scorebook.score(pl.DataFrame(small | {"outcome": [1.0, math.nan, 1.0, math.nan]}))
    assert result.frame["mean"].to_list() == pytest.approx([0.04, 0.25])


def test_a_period_keeps_its_name(small):
    months = pd.PeriodIndex(["2025-01", "2025-02"] * 2, freq="M")
    for category in (months, pd.Categorical(months)):
        frame = scorebook.score(pd.DataFrame(small).assign(category=category), by="category").frame
        assert set(frame["split.category"]) == {"2025-01", "2025-02"}


def test_several_frames_are_one_import(small):
    frame = pd.DataFrame(small)
    both = [frame.drop(columns="outcome"), frame[["question", "outcome"]].drop_duplicates()]
    for result in (scorebook.score(*both), scorebook.score(both)):
        assert list(result.frame["mean"]) == pytest.approx([0.065, 0.25])


def test_a_filter_is_recorded_once_and_without_a_temporary_path(small):
    book = scorebook.open("a.book")
    book.add(small, where='forecaster == "a"')
    log = book.run("log").json
    book.add(small, where='forecaster == "a"')
    assert book.run("log").json == log
    assert "frame.parquet" in str(log)
    book.run("export", "log.jsonl")
    assert os.environ["TMPDIR"] not in Path("log.jsonl").read_text()


def test_rows_have_real_times_and_give_the_mean(small):
    book = scorebook.open("a.book")
    noon = pd.Timestamp("2025-01-06 12:30", tz="America/New_York")
    book.add(pd.DataFrame(small).assign(issued_at=noon, known_at=["2025-01-08", None] * 2))
    rows = book.rows(lenient=True)
    assert set(rows.issued_at) == {datetime.datetime(2025, 1, 6, 17, 30, tzinfo=UTC)}
    assert rows.known_at[0] == datetime.datetime(2025, 1, 8, tzinfo=UTC)
    assert pd.isna(rows.known_at[1])
    assert list(rows[rows.picked].groupby("forecaster").loss.mean()) == pytest.approx([0.065, 0.25])
    assert scorebook.open("a.book", frames="polars").rows(lenient=True).schema["issued_at"] == pl.Datetime("us", "UTC")


def test_an_interval_is_two_columns_and_an_object_is_several(book):
    result = book.compare("careful", "bold", lenient=True)
    (row,) = result.frame.to_dict("records")
    assert [row["interval.low"], row["interval.high"]] == result.json["interval"]
    assert (row["a.forecaster"], row["b.forecaster"]) == ("careful", "bold")
    assert row["difference"] == pytest.approx(row["a.mean"] - row["b.mean"])


def test_a_column_has_its_type_whatever_its_values_look_like():
    certain = {"question": ["q"], "forecaster": ["Infinity"], "category": ["2025-01-06"], "probability": [0.0], "outcome": [1]}
    frame = scorebook.score(pl.DataFrame(certain), rule="binary-log-v1", by="category").frame
    assert frame.select("forecaster", "split.category", "mean", "se").row(0) == ("Infinity", "2025-01-06", math.inf, None)
    assert frame.schema["se"] == frame.schema["interval.low"] == pl.Float64


def test_times_in_json_are_timestamps(book):
    before = pd.Timestamp.now(UTC)
    saved = book.evaluate(lenient=True, name="main")
    listed = book.results().frame.set_index("id").loc[saved.id]
    assert list(listed.names) == ["main"]
    assert before <= listed.recorded <= pd.Timestamp.now(UTC)


def test_inner_lists_are_frames_that_say_whose_they_are(book):
    result = book.calibration(lenient=True, bins=4)
    counted = result.frame_of("bins").groupby("forecaster").n.sum()
    assert counted.to_dict() == result.frame.set_index("forecaster").n.to_dict()
    assert counted["careful"] == 115


@pytest.mark.parametrize(
    ("command", "arguments", "column"),
    [
        ("leaderboard", [], "rank"),
        ("audit", ["main"], "changes_verdict"),
        ("reproduce", ["main"], "status"),
        ("diff", ["main", "main"], None),
        ("verify", [], "records"),
        ("log", [], "position"),
        ("show", ["main"], None),
        ("checkpoint", [], None),
        ("plan list", [], None),
        ("refresh", [], None),
    ],
)
def test_every_sort_of_answer_is_a_flat_frame(book, command, arguments, column):
    book.compare("careful", "bold", lenient=True, name="main")
    result = book.run(command, *arguments, **({"lenient": True} if command == "leaderboard" else {}))
    assert column is None or column in result.frame
    assert not any(isinstance(cell, dict) for cell in result.frame.to_numpy().flat)


def test_refresh_gives_the_scores_before_and_after(small):
    book = scorebook.open("a.book")
    book.add(small)
    book.evaluate(lenient=True, name="scores")
    nothing_stale = book.refresh().frame
    book.correct(outcome_of="snow", set={"outcome": True}, reason="it did snow")
    frame = book.refresh().frame
    moved = frame.set_index("forecaster").loc["a"]
    assert (moved["name"], moved["from"], moved["to"]) == ("scores", pytest.approx(0.065), pytest.approx((0.2**2 + 0.7**2) / 2))
    assert nothing_stale.empty
    assert set(frame.columns) <= set(nothing_stale.columns)


def test_an_empty_frame_has_its_columns(book):
    full, empty = (book.evaluate(lenient=True, known_to=day, frames="polars").frame for day in ("2030-01-01", "2020-01-01"))
    assert empty.is_empty()
    assert full.schema.items() <= empty.schema.items()
    assert not [name for name in empty.columns if name.startswith(("warnings", "findings"))]  # Those are other frames.
    assert book.results(frames="polars").frame.schema["names"] == pl.List(pl.String)
    assert "position" in book.run("log", kind="correction").frame


def test_the_log_has_real_times(book):
    book.correct(outcome_of="week05-b", set={"known_at": datetime.datetime(2025, 3, 1, 12)}, reason="it was later")
    log = book.run("log").frame
    assert log.recorded.max() <= pd.Timestamp.now(UTC)
    assert log["record.forecast.issued_at"].min() == datetime.datetime(2025, 1, 6, tzinfo=UTC)
    assert log["record.correction.replacement.outcome.known_at"].max() == datetime.datetime(2025, 3, 1, 12, tzinfo=UTC)


def test_a_duration_keeps_its_unit(small):
    spans = pd.to_timedelta(["36h", "90min", "1.5s", "10s"])
    for frame in (pd.DataFrame(small | {"category": spans}), pl.DataFrame(small | {"category": list(spans.to_pytimedelta())})):
        split = scorebook.score(frame, column={"tag.span": "category"}, set={"category": "all"}, by="span").frame["split.span"]
        assert set(split) == {"36h", "90m", "1.5s", "10s"}


def test_a_frame_with_no_question_column_is_added_once(small):
    frame = pd.DataFrame(small).drop(columns="question").iloc[::-1].assign(issued_at=pd.Timestamp("2025-01-06 12:00", tz="UTC"))
    book = scorebook.open("a.book")
    assert book.add(frame).json["appended"] == 12
    other_types = frame.astype({"forecaster": "category", "issued_at": "datetime64[ns, UTC]"})
    for again in (other_types, pl.from_pandas(frame), pl.from_pandas(other_types), frame.to_dict("list")):
        assert book.add(again).json["appended"] == 0


def test_a_header_of_two_levels_is_joined(small):
    wide = pd.DataFrame(small).pivot(index=["question", "outcome"], columns="forecaster", values=["probability"])
    frame = scorebook.score(wide, melt="probability_{forecaster}").frame
    assert list(frame["mean"]) == pytest.approx([0.065, 0.25])
