"""The commands that a study needs, as functions and methods."""

import os
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

from . import _frames
from ._command import run
from ._errors import UsageError
from ._result import Result

StrPath: TypeAlias = str | os.PathLike[str]


def score(*data: StrPath | _frames.Frame, **options: Any) -> Result:
    """Imports, evaluates leniently and summarises frames or files. It keeps nothing unless `store` is given."""
    return run("score", *expand_home(data), **options)


def reproduce(path: StrPath, /, **options: Any) -> Result:
    """Checks a published folder, or every result of an export or a store. It raises an Error unless all of it matches."""
    return run("reproduce", expand_home(path), **{"all": True} | options)


class Book:
    """A store. It is locked only while a call runs, so there is nothing to close."""

    def __init__(self, path: StrPath, *, frames: _frames.Library | None = None, **options: Any) -> None:
        if not isinstance(path, str | os.PathLike):
            raise UsageError(f"a store is opened by its path, and not by a value of the type {type(path).__name__}")
        self.path = Path(path).expanduser().absolute()
        self._options = {"frames": _frames.choose_library(frames)} | options

    def __repr__(self) -> str:
        return f"scorebook.open({str(self.path)!r})"

    def run(self, command: str, /, *arguments: object, **options: Any) -> Result:
        """Runs any command on this store, such as "log" or "plan register"."""
        options = self._options | options
        if "store" in options:
            raise UsageError("a book takes no `store`: scorebook.open opens another")
        return run(command, *arguments, store=self.path, **options)

    def add(self, *data: StrPath | _frames.Frame, **options: Any) -> Result:
        """Imports frames, files or a hub, wholly or not at all. What the store already has is not added again."""
        return self.run("import", *expand_home(data), **options)

    def correct(self, *record: str, **options: Any) -> Result:
        """Corrects or withdraws one record."""
        return self.run("correct", *record, **options)

    def evaluate(self, **options: Any) -> Result:
        """Scores the forecasts. Rows whose times cannot be checked are excluded, unless `lenient` is given."""
        return self.run("evaluate", **options)

    def compare(self, *names: str, **options: Any) -> Result:
        """Says whether one forecaster or family is better than another."""
        return self.run("compare", *names, **options)

    def leaderboard(self, **options: Any) -> Result:
        """Ranks the forecasters, allowing for the difficulty of what they answered."""
        return self.run("leaderboard", **options)

    def calibration(self, **options: Any) -> Result:
        """Says whether probabilities and quantiles mean what they say."""
        return self.run("calibration", **options)

    def audit(self, *names: str | Result, **options: Any) -> Result:
        """Shows what other choices would have concluded, for a saved result or for two forecasters."""
        return self.run("audit", *names, **options)

    def rows(self, **options: Any) -> _frames.Frame:
        """Returns a row for each forecast, with its status, reasons and loss, and every field and tag."""
        if options.keys() & {"output", "format"}:
            raise UsageError('rows returns a frame: to write a file, give `output` and `format` to book.run("rows", ...)')
        library = _frames.choose_library((self._options | options)["frames"])
        with tempfile.TemporaryDirectory(prefix="scorebook-") as folder:
            path = Path(folder, "rows.parquet")
            result = self.run("rows", output=path, format="parquet", **options)
            if not path.exists():  # Only the help was asked for.
                return result
            return _frames.read(path, library, times=["issued_at", "known_at"])

    def results(self, **options: Any) -> Result:
        """Lists the saved results, with their names and whether each is stale."""
        return self.run("results", **options)

    def refresh(self, *names: str, **options: Any) -> Result:
        """Computes the stale named results again. Its frame has each forecaster's score before and after."""
        return self.run("refresh", *names, **options)

    def verify(self, **options: Any) -> Result:
        """Checks the log. It raises an Error if there is any problem."""
        return self.run("verify", **options)

    def reproduce(self, *name: str | Result, **options: Any) -> Result:
        """Computes one saved result again, or all of them. It raises an Error unless each matches."""
        return self.run("reproduce", *name, **{"all": not name} | options)

    def report(self, output: StrPath = "report.html", **options: Any) -> Result:
        """Writes one HTML page that works offline."""
        return self.run("report", output=expand_home(output), **options)

    def publish(self, folder: StrPath, /, **options: Any) -> Result:
        """Writes the log and every named result to a folder that a reviewer can check."""
        return self.run("publish", expand_home(folder), **options)


def open(path: StrPath, *, frames: _frames.Library | None = None, **options: Any) -> Book:
    """Returns the store at a path. The first `add` creates it.

    `frames` is the library of the frames that come back: by default the first that is installed of pandas,
    polars and pyarrow. Any other keyword argument, such as wait="1m", goes to every call.
    """
    return Book(path, frames=frames, **options)


def expand_home(paths: Any) -> Any:
    """Reads ~ as the home folder in a path, or in each of several, as pandas does."""
    if isinstance(paths, list | tuple):
        return [expand_home(each) for each in paths]
    return os.path.expanduser(paths) if isinstance(paths, str) else paths
