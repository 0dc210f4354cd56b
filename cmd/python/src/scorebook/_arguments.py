"""Spells Python's values as text for the command. Any value that has no clear spelling is refused."""

import datetime
import decimal
import numbers
import os
import zoneinfo
from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import Any

from . import _frames
from ._errors import UsageError
from ._result import Result


class Speller:
    """Spells the arguments of one call, and saves each frame among them in a folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._frames_saved = 0

    def keyword(self, name: str, given: object) -> dict[str, object]:
        """Describes a keyword argument. The command knows its flags, so it checks that the type fits."""
        where, value = f"`{name}`", plain(given)
        if value is None:
            return {"name": name}
        if isinstance(value, bool):
            return {"name": name, "switch": value}
        if isinstance(value, Mapping):
            pairs = [f"{text(key, where)}={cell(each, where)}" for key in value for each in several(value[key], where)]
            return {"name": name, "values": pairs, "is_dict": True}
        return {"name": name, "values": [self.argument(each, where) for each in several(value, where)]}

    def argument(self, value: object, where: str = "an argument") -> str:
        """Spells one value. A frame is spelled as the path of a file that holds it."""
        if not _frames.is_frame(value):
            return text(value, where)
        self._frames_saved += 1
        path = self._folder / ("frame.parquet" if self._frames_saved == 1 else f"frame-{self._frames_saved}.parquet")
        _frames.write(value, path)
        return str(path)


def several(value: object, where: str) -> list[object]:
    """Returns the elements of a list, a set or a column. Anything else is its own only element."""
    if isinstance(value, str | bytes) or _frames.is_frame(value) or not isinstance(value, Iterable):
        return [value]
    elements = sorted(value, key=str) if isinstance(value, Set) else list(value)
    if not elements:
        # With no flag at all, forecaster=[] would take everyone.
        raise UsageError(f"{where} cannot be an empty list: give None to leave it out")
    return elements


def cell(value: object, where: str) -> str:
    """Spells a value in a dict, which may be True or False, as an outcome may."""
    value = plain(value)
    return str(value).lower() if isinstance(value, bool) else text(value, where)


def text(value: object, where: str) -> str:
    """Spells one value as the command reads it."""
    match value := plain(value):
        case str():
            return value
        case bool() | None:
            raise UsageError(f"{where} cannot hold {value}")
        case numbers.Real() | decimal.Decimal() | datetime.date() if value != value:
            raise UsageError(f"{where} cannot hold {value}, which is a missing value")
        case numbers.Real() | decimal.Decimal() | zoneinfo.ZoneInfo():
            return str(value)
        case datetime.datetime() if value.tzinfo is None:
            return value.isoformat() + "Z"
        case datetime.date():
            return value.isoformat()
        case datetime.timedelta():
            return _frames.duration(value)
        case os.PathLike():
            return os.path.expanduser(os.fsdecode(value))
        case Result() if value.id is not None:
            return value.id
        case Result():
            raise UsageError(f'{where} cannot be a result that was not saved: compute it with name="NAME" or save=True')
    wanted = "text, a number, a time, a path, a saved result or a whole data frame"
    raise UsageError(f"{where} cannot be of the type {type(value).__name__}: give {wanted}")


def plain(value: Any) -> object:
    """Returns Python's own value for a scalar of Arrow's, or for one of NumPy's booleans, times and durations."""
    if hasattr(type(value), "as_py"):
        return value.as_py()
    if _frames.library_of(value) != "numpy" or getattr(value, "ndim", None) != 0 or value.dtype.kind not in "bMm":
        return value
    if value != value:
        return float("nan")  # It is NaT, for which item() gives None. That would leave the argument out.
    if value.dtype.kind != "b" and isinstance(value.item(), int):  # Its unit is finer than Python's.
        value = value.astype(f"{value.dtype.kind}8[us]")
    return value.item()
