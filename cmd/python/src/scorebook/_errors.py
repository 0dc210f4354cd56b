"""The exceptions and warnings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._result import Result


@dataclass(frozen=True)
class Fault:
    """One reason for refusing a frame or a file. Rows and lines count from 1."""

    message: str
    file: str
    line: int | None = None
    row: int | None = None
    column: str | None = None
    value: str | None = None
    options: Sequence[str] = ()
    """The keyword arguments that the message names."""


class Error(Exception):
    """The command failed. Whatever it found is in `result`, and the faults of a refused import are in `faults`."""

    result: Result | None = None
    faults: Sequence[Fault] = ()


class RefusedError(Error):
    """The data, the store or the request was refused."""


class UsageError(Error):
    """An argument is unknown, has a bad value, or cannot go with another."""


class MismatchError(Error):
    """A check failed: a result, a file or the log is not what it should be."""


class UnavailableError(Error):
    """Something could not be checked or reached. That is no pass."""


class ScorebookWarning(UserWarning):
    """The data may not mean what was read, or a figure deserves less trust than it seems to."""


class Note(UserWarning):
    """Advice, such as the argument that would score the rows that were excluded."""
