"""The command's JSON as flat tables."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import pyarrow as pa

from ._errors import UsageError
from ._frames import TIME, array_of, to_time

Types: TypeAlias = Mapping[str, str]
"""The type that the command gives for each part of its JSON, by a path such as "summary.interval"."""

Row: TypeAlias = dict[str, tuple[Any, pa.DataType | None]]
"""The value and the type of each cell, by the name of its column. A cell with no type has the type of its value."""

ARROW_TYPES = {
    "number": pa.float64(),
    "integer": pa.int64(),
    "boolean": pa.bool_(),
    "text": pa.string(),
    "texts": pa.list_(pa.string()),
    "time": TIME,
}


def flatten(value: Any, path: str, types: Types) -> pa.Table:
    """Returns a row for each object at a path within a JSON value. The empty path is the value itself."""
    found = list(rows(value, path.split(".") if path else [], path, types, {}))
    if not found:
        return empty_table(path, types)
    columns = {}
    for name in dict.fromkeys(name for row in found for name in row):
        first_type = next(row[name][1] for row in found if name in row)
        columns[name] = array_of([row[name][0] if name in row else None for row in found], first_type)
    return pa.table(columns)


def rows(value: Any, keys: list[str], path: str, types: Types, labels: Row, is_listed: bool = False) -> Iterator[Row]:
    """Follows the keys into a value. The text of each listed object on the way says to which of them a row belongs."""
    if isinstance(value, list):
        for each in value:
            yield from rows(each, keys, path, types, labels, is_listed=True)
    elif keys and isinstance(value, dict):
        if is_listed:
            own_path = ".".join(path.split(".")[: -len(keys)])
            labels = labels | {name: cell for name, cell in cells(value, "", own_path, types) if cell[1] == pa.string()}
        yield from rows(value.get(keys[0]), keys[1:], path, types, labels)
    elif value is not None and not keys:
        yield labels | dict(cells(value, "" if isinstance(value, dict) else path, path, types))


def cells(value: Any, name: str, path: str, types: Types) -> Iterator[tuple[str, tuple[Any, pa.DataType | None]]]:
    """Yields the cells of a value. A list of objects is no cell, and has a table of its own."""
    kind = types.get(path, "")
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from cells(inner, join(name, key), join(path, key), types)
    elif kind == "interval" and value and not isinstance(value[0], list):
        for end, figure in zip(("low", "high"), value, strict=True):
            yield f"{name}.{end}", (to_number(figure), pa.float64())
    elif kind == "texts" and not isinstance(value, str):
        yield name, (value or [], ARROW_TYPES[kind])
    elif isinstance(value, list):
        if value and not isinstance(value[0], dict | list):
            yield name, ([to_number(each) for each in value] if kind == "number" else value, None)
    elif kind == "number":
        yield name, (to_number(value), pa.float64())
    elif kind == "time":
        yield name, (to_time(value), TIME)
    elif value is not None:
        yield name, (value, pa.string() if isinstance(value, str) else None)


def empty_table(path: str, types: Types) -> pa.Table:
    """Returns a table with no rows, and with the columns that its rows could have had."""
    if path and path not in types:
        lists = ", ".join(repr(each) for each, kind in types.items() if each and kind == "table")
        raise UsageError(f"this result has no list named {path!r}: it has {lists or 'none'}")
    prefix = path + "." if path else ""
    other_tables = tuple(each + "." for each, kind in types.items() if kind == "table" and not prefix.startswith(each + "."))
    columns: dict[str, pa.DataType] = {}
    for each, kind in types.items():
        is_label = kind == "text" and types.get("") == "table"
        if kind == "table" or each.startswith(other_tables) or not (each.startswith(prefix) or is_label):
            continue
        name = each.removeprefix(prefix)
        if kind == "interval":
            columns |= {f"{name}.low": pa.float64(), f"{name}.high": pa.float64()}
        else:
            columns[name] = ARROW_TYPES[kind]
    return pa.schema(columns).empty_table()


def join(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def to_number(figure: float | str | None) -> float | None:
    return None if figure is None else float(figure)  # JSON has "Infinity" as text.
