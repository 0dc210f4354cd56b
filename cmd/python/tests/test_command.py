import datetime
import json
import os
import pickle
import re
import runpy
import signal
import subprocess
import sys
import sysconfig
import threading
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from packaging.version import Version

import scorebook
from scorebook._arguments import Speller

COMMAND = Path(sysconfig.get_path("scripts"), "scorebook")


@pytest.fixture
def python_version(checkout):
    return runpy.run_path(str(checkout / "cmd/python/hatch_build.py"))["python_version"]


def test_the_wheel_installs_the_command_and_both_give_the_same(book):
    line = [COMMAND, "leaderboard", "--store", "study.book", "--lenient", "--min-n", "5", "--tag", "category=weather", "--json"]
    assert json.loads(subprocess.check_output(line)) == book.leaderboard(lenient=True, min_n=5, tag={"category": "weather"}).json


def test_the_package_has_the_version_of_its_command(python_version):
    printed = subprocess.check_output([COMMAND, "--version"], text=True)
    version = printed.split()[2]
    assert scorebook.__version__ == str(Version(python_version(version)))


@pytest.mark.parametrize(
    ("go", "python"),
    [
        ("v1.2.3", "1.2.3"),
        ("v1.2.3-rc.1+dirty", "1.2.3rc1+dirty"),
        ("v0.0.0-20260102030405-0123456789ab", "0.0.0.dev20260102030405+g0123456789ab"),
        ("v1.2.4-0.20260102030405-0123456789ab+dirty", "1.2.4.dev20260102030405+g0123456789ab.dirty"),
        ("v1.2.3-rc.1.0.20260102030405-0123456789ab", "1.2.3rc1.dev20260102030405+g0123456789ab"),
    ],
)
def test_every_version_of_a_go_module_is_one_for_python(go, python, python_version):
    assert str(Version(python_version(go))) == python


def test_keyword_arguments_follow_the_flags(book, forecasts):
    def candidates(**options):
        return book.evaluate(lenient=True, **options).json["counts"]["candidates"]

    assert candidates(forecaster=None, save=False) == len(forecasts)
    assert candidates(not_forecaster="bold") == (forecasts.forecaster != "bold").sum()
    for names in (["careful", "bold"], pd.Series(["careful", "bold"]), {"careful", "bold"}):
        assert candidates(forecaster=names) == forecasts.forecaster.isin(names).sum()
    two = list(forecasts.category.unique()[:2])
    assert candidates(tag={"category": two}) == forecasts.category.isin(two).sum()
    for day in (datetime.date(2025, 2, 2), pd.Timestamp("2025-02-02"), datetime.datetime(2025, 2, 2, tzinfo=datetime.UTC)):
        assert candidates(issued_to=day, wait=datetime.timedelta(minutes=1)) == (forecasts.issued_at < "2025-02-02").sum()
    assert list(book.run("log", from_=7, limit=2).frame.position) == [7, 8]
    assert book.results().json == []
    assert 'min_n="N"' in repr(book.leaderboard(help=True))


def test_flags_that_may_be_repeated_take_lists(book):
    result = book.evaluate(
        waive=["incomplete_question", "missing_time"],
        by=["family", "category"],
        aggregate={"both": "mean"},
        members=["careful", "bold"],
    )
    assert set(result.frame["split.category"]) == {"sport", "weather"}
    assert result.frame.n.min() > 0


@pytest.mark.parametrize("unit", ["D", "s", "ns"])
def test_numpys_values_are_read_as_pythons(book, forecasts, unit):
    result = book.evaluate(lenient=np.True_, issued_to=np.datetime64("2025-02-02", unit), wait=np.timedelta64(10**9, "ns"))
    assert result.json["counts"]["candidates"] == (forecasts.issued_at < "2025-02-02").sum()


def test_a_saved_result_stands_for_its_id(book):
    saved = book.compare("careful", "bold", lenient=True, name="main")
    assert book.audit(saved).json == book.audit("main").json
    assert book.evaluate(evaluation=saved).json == book.evaluate(evaluation="main").json
    with pytest.raises(scorebook.UsageError, match="was not saved"):
        book.audit(book.compare("careful", "bold", lenient=True))


def test_a_path_may_start_in_the_home_folder(small, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    pd.DataFrame(small).to_csv(tmp_path / "small.csv", index=False)
    for path in ("~/small.csv", Path("~/small.csv"), ["~/small.csv"]):
        assert list(scorebook.score(path).frame.n) == [2, 2]


def test_names_stay_text(small):
    names = ["--save", "$(touch made); <script>alert(1)</script> 模型"]
    book = scorebook.open("-odd name.book")
    book.add(small | {"forecaster": [names[0]] * 2 + [names[1]] * 2})
    result = book.compare(*names, lenient=True, forecaster=names)
    assert [result.json[side]["forecaster"] for side in "ab"] == names
    assert "<script>" not in result._repr_html_() + result.plot()._repr_html_()
    assert os.listdir() == ["-odd name.book"]


def test_a_book_stays_where_it_was_opened(book):
    os.chdir("..")
    assert book.verify().json["records"] > 0


def test_a_result_shows_its_sentence_table_and_plot(book):
    result = book.compare("careful", "bold", lenient=True)
    assert result.conclusion == result.json["conclusion"]
    assert result.id is None
    assert result.conclusion in repr(result)
    assert f"<td>{result.json['difference']:.3f}" in result._repr_html_()
    result.plot().save("difference.svg")
    assert "<svg" in Path("difference.svg").read_text()
    assert "ranks first" in book.leaderboard(lenient=True).conclusion
    assert "Reliability" in book.calibration(lenient=True).plot().title
    assert book.compare("careful", "bold", lenient=True, table="latex").text.startswith(r"\begin{tabular}")
    with pytest.raises(scorebook.UsageError, match="no figures"):
        book.verify().plot()


def test_findings_are_listed(book):
    book.correct(outcome_of="week05-b", set={"outcome": 1}, reason="the gauge was misread")
    result = book.audit("careful", "bold", lenient=True)
    assert result.findings == [scorebook.Finding(f["code"], f["message"]) for f in result.json["findings"]] != []


def test_a_refusal_lists_its_faults_and_names_keyword_arguments(small):
    book = scorebook.open("a.book")
    percentages = small | {"probability": [80, 30, 50, 50]}
    with pytest.raises(scorebook.RefusedError, match="percent=True") as refused:
        book.add(percentages)
    fault = refused.value.faults[0]
    assert (fault.file, fault.row, fault.column, fault.value, fault.options) == (
        "frame.parquet",
        1,
        "probability",
        "80",
        ["percent"],
    )
    assert "--" not in str(refused.value) + fault.message
    assert pickle.loads(pickle.dumps(refused.value)).faults == refused.value.faults  # as it leaves a worker process
    assert book.add(percentages, percent=True).json["appended"] == 8


MISTAKES = {
    "unexpected keyword argument `lenint`": lambda book: book.evaluate(lenint=False),
    '`known_to` cannot be "soon"': lambda book: book.evaluate(known_to="soon"),
    '`min_n` cannot be "1.5": want a whole number': lambda book: book.leaderboard(min_n=1.5),
    '`name` takes a value, not True or False: give name="NAME"': lambda book: book.evaluate(lenient=True, name=True),
    "`rule` takes a value": lambda book: book.evaluate(rule=False),
    '`correct` takes a value, not True or False: give correct="REASON"': lambda book: book.add("a.csv", correct=True),
    '`lenient` takes True or False, and was given "False"': lambda book: book.evaluate(lenient="False"),
    "`rule` takes one value": lambda book: book.evaluate(rule=["binary-log-v1", "binary-brier-v1"]),
    "`name` does not take a dict": lambda book: book.evaluate(name={"a": "b"}),
    "`forecaster` cannot be an empty list": lambda book: book.evaluate(forecaster=[]),
    "`forecaster` cannot hold True": lambda book: book.evaluate(forecaster=[True]),
    "`set` cannot hold None": lambda book: book.correct(outcome_of="week05-b", set={"outcome": None}, reason="x"),
    "`issued_to` cannot hold NaT": lambda book: book.evaluate(issued_to=pd.NaT),
    "`known_to` cannot hold nan": lambda book: book.evaluate(known_to=np.datetime64("NaT", "s")),
    "`name` cannot be of the type object": lambda book: book.evaluate(name=object()),
    "`name` cannot be of the type bytes": lambda book: book.evaluate(name=b"main"),
    "an argument cannot hold None": lambda book: book.add(None),
    "cannot be of the type Series": lambda book: book.add(pd.Series([0.5])),
    "cannot be of the type ndarray": lambda book: book.add(np.zeros((2, 2))),
    "pandas.DataFrame(records)": lambda book: book.add([{"question": "ab", "probability": 0.5}]),
    'to_dict("list")': lambda book: book.add({"question": {0: "a"}, "probability": {0: 0.5}}),
    "cannot be read as a table": lambda book: book.add({"question": ["a", "b"], "probability": [0.5]}),
    "`reason` is required": lambda book: book.correct(outcome_of="week05-b", set={"outcome": 1}),
    "`lenient` and `strict` cannot go together": lambda book: scorebook.score("a.csv", strict=True, lenient=True),
    'book.run("rows", ...)': lambda book: book.rows(output="rows.csv"),
    "rows returns a frame": lambda book: book.rows(format="csv"),
    "a book takes no `store`": lambda book: book.evaluate(store="other.book"),
    "opened by its path": lambda book: scorebook.open(None),
    "no list named 'binz': it has 'bins'": lambda book: book.calibration(lenient=True).frame_of("binz"),
    'unknown command "evaluat"': lambda book: book.run("evaluat"),
}


def test_a_mistake_is_named_and_changes_nothing(book):
    before = book.run("checkpoint").json
    for message, mistake in MISTAKES.items():
        with pytest.raises(scorebook.UsageError, match=re.escape(message)):
            mistake(book)
    assert book.run("checkpoint").json == before


def test_the_text_of_a_result_names_keyword_arguments(book):
    assert 'name="NAME"' in book.results().text


def test_warnings_and_notes_point_to_the_callers_line(book, small):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        book.evaluate()
        scorebook.score(small, wait="1s")
    said = {(warning.category, str(warning.message)) for warning in caught}
    assert (scorebook.ScorebookWarning, "`wait` has no effect without `store`") in said
    assert any(category is scorebook.Note and "lenient=True" in message for category, message in said)
    assert {warning.filename for warning in caught} == {__file__}


def test_a_mismatch_is_an_exception(book):
    with pytest.raises(scorebook.UnavailableError, match="no result has been saved"):
        book.reproduce()
    book.compare("careful", "bold", lenient=True, name="main")
    book.publish("paper")
    assert set(book.reproduce().frame.status) == set(scorebook.reproduce("paper").frame.status) == {"match"}
    for checked in (book.reproduce(), book.reproduce("main"), scorebook.reproduce("paper")):
        assert ["main"] in [list(names) for names in checked.frame.names]

    numbers = Path("paper/numbers.tex")
    numbers.write_text(numbers.read_text().replace("{115}", "{116}", 1))
    with pytest.raises(scorebook.MismatchError, match=r"^mismatch \(folder\): numbers\.tex") as mismatch:
        scorebook.reproduce("paper")
    assert "mismatch" in set(mismatch.value.result.frame.status)
    with pytest.raises(scorebook.UnavailableError, match=r"^unavailable \(nope\)"):
        book.reproduce("nope")


def test_a_log_that_fails_to_verify_is_a_mismatch(book, small):
    book.run("checkpoint", output="study.checkpoint")
    other = scorebook.open("other.book")
    other.add(small)
    with pytest.raises(scorebook.MismatchError, match="checkpoint_mismatch"):
        other.verify(checkpoint="study.checkpoint")


def test_a_set_is_given_in_one_order_whatever_its_hashes(tmp_path):
    assert Speller(tmp_path).keyword("by", set("hgfedcba"))["values"] == list("abcdefgh")


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a named pipe")
def test_an_interrupt_stops_the_command_and_loses_nothing(book, small):
    before = book.run("checkpoint").json
    os.mkfifo("slow.csv")
    written = []

    def interrupt_while_it_reads():
        with open("slow.csv", "wb", buffering=0) as pipe:
            pipe.write(b"question,forecaster,probability\n")
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            try:
                for i in range(1_000_000):
                    written.append(pipe.write(b"q%d,a,0.5\n" % i))
            except BrokenPipeError:
                written.append("broken")

    writer = threading.Thread(target=interrupt_while_it_reads)
    writer.start()
    with pytest.raises(KeyboardInterrupt):
        book.add(small, "slow.csv")
    writer.join()
    assert written[-1] == "broken"
    assert book.run("checkpoint").json == before
    assert os.listdir(os.environ["TMPDIR"]) == []
