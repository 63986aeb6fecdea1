"""Tables given in Python: data frames, mappings of columns and lists of rows."""

import datetime
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from costgrade.core.errors import CostgradeError
from costgrade.core.place import Place
from costgrade.io.files import InputFile
from costgrade.io.formats.cells import Amount, Cell, Grid, SheetRow, cell_text, check_size, to_cell

_ORIGIN = Place("the data")


class _Labels(list[Any]):
    """The values of a categorical column, which are labels even if they are numbers."""


def frame_as_file(source: object) -> InputFile:
    """The cells of a data frame, a mapping of columns or a list of rows, as JSON."""
    if isinstance(source, Mapping):
        columns = _of_mapping(source)
    elif isinstance(source, Sequence) and all(isinstance(row, Mapping) for row in source):
        check_size(len(source), 0, _ORIGIN)
        names = dict.fromkeys(name for row in source for name in row)
        columns = [(name, [row.get(name) for row in source]) for name in names]
    else:
        columns = _of_frame(source)
    check_size(max((len(values) for _, values in columns), default=0), len(columns), _ORIGIN)
    cells = [[cell_text(_cell(name)), *map(_cell, values)] for name, values in columns]
    categorical = [at for at, (_, values) in enumerate(columns) if isinstance(values, _Labels)]
    content = json.dumps([cells, categorical], default=lambda date: {"day": date.toordinal()})
    return InputFile(_ORIGIN.source, content.encode(), from_python=True)


def read_frame_grid(file: InputFile, *, keep_blank_rows: bool) -> Grid:
    """The header is row 1, as it would be in a spreadsheet."""
    cells, categorical = json.loads(
        file.content, object_hook=lambda date: datetime.date.fromordinal(date["day"])
    )
    columns = [[Amount(*cell) if type(cell) is list else cell for cell in column] for column in cells]
    lines = [SheetRow(number, list(row)) for number, row in enumerate(zip(*columns, strict=True), 1)]
    kept = [line for line in lines if keep_blank_rows or line.filled()]
    return Grid(Place(file.name), kept, categorical=frozenset(categorical))


def _listed(column: Any) -> list[Any]:
    values = column.to_list() if hasattr(column, "to_list") else list(column)
    # pandas, polars and narwhals name these types category, Categorical and Enum.
    is_categorical = str(getattr(column, "dtype", "")).lower().startswith(("categor", "enum"))
    return _Labels(values) if is_categorical else values


def _cell(value: object) -> Cell:
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[D]")
    elif isinstance(value, np.timedelta64):
        value = value.astype("timedelta64[us]")  # finer units turn into plain integers
    cell = to_cell(value.item() if isinstance(value, np.generic) else value)
    return "" if cell == "<NA>" else cell


def _of_mapping(source: Mapping[Any, Any]) -> list[tuple[object, list[Any]]]:
    lists = {
        name: _listed(values.values() if isinstance(values, Mapping) else values)
        for name, values in source.items()
        if isinstance(values, Iterable)
        and not isinstance(values, str)
        and getattr(values, "shape", None) != ()
    }
    lengths = {len(values): name for name, values in lists.items()}
    if len(lengths) > 1:
        found = " but ".join(f"'{name}' has {length}" for length, name in list(lengths.items())[:2])
        raise CostgradeError(
            "uneven-columns",
            f"The columns differ in length: {found}.",
            "Give None for a missing value.",
            _ORIGIN,
        )
    return [(name, lists.get(name, [values] * next(iter(lengths), 1))) for name, values in source.items()]


def _of_frame(source: Any) -> list[tuple[object, list[Any]]]:
    import narwhals as nw

    if nw.dependencies.is_pandas_series(source):
        source = source.to_frame().T
    try:
        frame = nw.from_native(source)
    except nw.exceptions.DuplicateError as error:
        problem = " ".join(str(error).split())
        raise CostgradeError("duplicate-header", f"{problem}.", "Rename one of them.", _ORIGIN) from error
    except TypeError as error:
        raise CostgradeError(
            "not-a-table",
            f"A table cannot be read from a value of type {type(source).__name__}.",
            "Give a file path, a data frame, a mapping of column names to values, or a list of such rows.",
        ) from error
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    check_size(len(frame), len(frame.columns), _ORIGIN)
    columns = [(series.name, _listed(series)) for series in frame.iter_columns()]
    return _of_index(nw.maybe_get_index(frame), frame.columns) + columns


def _of_index(index: Any, headers: Sequence[str]) -> list[tuple[object, list[Any]]]:
    """A pandas index counts as columns when it has a name or holds text."""
    if index is None:
        return []
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    return [
        (level.name or "", _listed(level))
        for level in levels
        if level.name not in headers and (level.name or level.inferred_type == "string")
    ]
