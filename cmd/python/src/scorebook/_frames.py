"""Data frames to Parquet files, and back. Both ways go through Arrow."""

import datetime
import importlib
import importlib.util
from collections.abc import Callable, Iterable, Mapping, Sized
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import pyarrow as pa
import pyarrow.parquet as pq

from ._errors import UsageError

Library: TypeAlias = Literal["pandas", "polars", "pyarrow"]
LIBRARIES: tuple[Library, ...] = get_args(Library)

Frame: TypeAlias = Any
"""A data frame of one of those libraries. Only pyarrow need be installed, so their types cannot be named."""

TIME = pa.timestamp("us", "UTC")


def library_of(value: object) -> str:
    """Names the package of a value's class. For a subclass of a frame, that is the frame's library."""
    packages = [cls.__module__.partition(".")[0] for cls in type(value).__mro__]
    return next((package for package in packages if package in LIBRARIES), packages[0])


def is_frame(value: object) -> bool:
    """Says whether a value is a whole table. One column of a table is not."""
    if library_of(value) in LIBRARIES:
        return hasattr(type(value), "columns") or isinstance(value, pa.RecordBatchReader)
    return hasattr(value, "__arrow_c_stream__") or isinstance(value, Mapping)


def choose_library(wanted: Library | None, arguments: Iterable[object] = ()) -> Library:
    """Returns the library that is wanted, or else that of a frame among the arguments, or else one that is installed."""
    if wanted is not None:
        if wanted not in LIBRARIES:
            raise UsageError(f"`frames` cannot be {wanted!r}: want one of {', '.join(LIBRARIES)}")
        if not importlib.util.find_spec(wanted):
            raise UsageError(f"`frames` cannot be {wanted!r}, which is not installed")
        return wanted
    given = [library for argument in arguments for library in LIBRARIES if library == library_of(argument)]
    return given[0] if given else next(library for library in LIBRARIES if importlib.util.find_spec(library))


def write(frame: Frame, path: Path) -> None:
    """Saves a frame as Parquet. The same cells give the same bytes, whichever library held them.

    That matters for a frame with no question column, whose questions are named after a digest of the file.
    """
    try:
        table = to_arrow(frame)
        plain = pa.table([plain_column(column) for column in table.columns], names=table.column_names)
        pq.write_table(plain, path, store_schema=False)
    except (pa.ArrowException, TypeError, OverflowError) as error:
        raise UsageError(f"the frame cannot be read as a table: {error}") from error


def to_arrow(frame: Frame) -> pa.Table:
    if library_of(frame) == "pandas":
        return from_pandas(frame)
    if library_of(frame) == "polars":
        return frame.lazy().collect().to_arrow()
    if isinstance(frame, Mapping):
        return from_dict(frame)
    return pa.table(frame)


def from_dict(columns: Mapping[Any, Any]) -> pa.Table:
    for name, column in columns.items():
        # Arrow would take the letters of a text, or the keys of a dict, for the values.
        if isinstance(column, str | bytes | Mapping) or not isinstance(column, Sized):
            raise UsageError(
                f"a dict must hold a list for each column, and {name!r} is of the type {type(column).__name__}: "
                'for a list of records give pandas.DataFrame(records), and for a frame give its to_dict("list")'
            )
    return pa.table([array_of(column) for column in columns.values()], names=[str(name) for name in columns])


def from_pandas(frame: Frame) -> pa.Table:
    """Takes an index as columns if it has names. The levels of a header are joined by underscores."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named:
        frame = frame.reset_index(level=named)
    names, columns = [], []
    for header, column in frame.items():
        levels = header if isinstance(header, tuple) else [header]
        names.append("_".join(str(level) for level in levels if level != ""))
        try:
            array = pa.array(column)
        except (pa.ArrowInvalid, pa.ArrowTypeError):  # It mixes types, as outcomes of 0, 1 and "annulled" do.
            array = pa.array(column.astype("string"))
        if isinstance(getattr(array.type, "value_type", array.type), pa.ExtensionType):  # A period would be read as its ordinal.
            array = pa.array(column.astype("string"))
        columns.append(array)
    return pa.table(columns, names=names)


def array_of(values: Any, of_type: pa.DataType | None = None) -> pa.Array:
    """Returns values as an array. If they mix types, as outcomes of 0, 1 and "annulled" do, it is an array of text."""
    try:
        return pa.array(values, of_type, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return pa.array([None if value is None or value != value else str(value) for value in values])


def plain_column(column: pa.ChunkedArray) -> pa.Array:
    """Removes what differs between libraries: the chunks, the order of categories, and the unit of times."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_string(column.type):
        column = column.cast(pa.large_string())  # Otherwise one chunk could not hold more than 2 GiB.
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    if pa.types.is_duration(column.type):  # Parquet has no durations, and would keep a count of some unit.
        return map_distinct(column, duration, pa.string())
    return column.combine_chunks()


def map_distinct(column: pa.ChunkedArray, change: Callable[[Any], object], to_type: pa.DataType) -> pa.Array:
    """Changes each cell that is not missing, with one call for each distinct value."""
    encoded = column.combine_chunks().dictionary_encode()
    return pa.array([change(value) for value in encoded.dictionary.to_pylist()], to_type).take(encoded.indices)


def duration(span: datetime.timedelta) -> str:
    """Spells a duration in the largest unit that divides it, as in 36h, 90m or 1.5s."""
    seconds = span.total_seconds()
    for unit, size in (("h", 3600), ("m", 60)):
        if seconds % size == 0:
            return f"{seconds / size:.0f}{unit}"
    return f"{seconds:f}".rstrip("0").removesuffix(".") + "s"


def read(path: Path, library: Library, times: Iterable[str]) -> Frame:
    """Reads a Parquet file, and makes timestamps of the columns that hold times as text."""
    table = pq.read_table(path)
    for name in times:
        table = table.set_column(table.column_names.index(name), name, map_distinct(table[name], to_time, TIME))
    return convert(table, library)


def convert(table: pa.Table, library: Library) -> Frame:
    if library == "polars":
        return importlib.import_module("polars").from_arrow(table)
    return table.to_pandas() if library == "pandas" else table


def to_time(text: str | None) -> datetime.datetime | None:
    """Reads a time in RFC 3339, or a date as its midnight in UTC."""
    if not text:
        return None
    time = datetime.datetime.fromisoformat(text)
    return time if time.tzinfo else time.replace(tzinfo=datetime.UTC)
