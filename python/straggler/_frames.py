"""DataFrames, in and out. pandas and pyarrow are imported on first use, so that the command starts quickly."""

from __future__ import annotations

import contextlib
import io
from typing import TYPE_CHECKING, Any, cast

from . import _native

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

_TEXT = ("scenario", "note", "uses", "variant", "setting", "handler", "kind", "family", "key", "source", "id", "fate")


def read(csv: bytes) -> pd.DataFrame:
    import pandas as pd

    header = csv.partition(b"\n")[0].decode().split(",")
    text = [name for name in header if name in _TEXT]
    # Before pandas 3.1 the default parser may get a float's last digit wrong.
    is_old = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
    exact: dict[str, Any] = {"float_precision": "round_trip"} if is_old else {}
    # With gaps in it, a column of whole numbers would pass through floats.
    whole: dict[str, Any] = {"sequence": "Int64"} if "source" in header else {}
    if "first_at_ns" in header:
        whole = {"first_at_ns": "Int64", "last_corrected_ns": "Int64"}
    frame: pd.DataFrame = pd.read_csv(
        io.BytesIO(csv),
        dtype={**dict.fromkeys(text, str), **whole},
        keep_default_na=False,
        na_values={name: [""] for name in header if name not in text},
        **exact,
    )
    for name in text if b"'" in csv else ():
        # The apostrophe that keeps a spreadsheet from running a cell is not part of the text.
        frame[name] = frame[name].str.replace(r"(?s)^'.*", lambda cell: _native.plain_text(cell[0]), regex=True)
    return frame


def read_stream(csv: bytes) -> pd.DataFrame:
    import pandas as pd

    frame = read(csv)
    for name in ("event_time", "arrival_time"):
        frame[name] = pd.to_datetime(frame[name], format="ISO8601", utc=True)
    return frame


def table(frame: object) -> pa.Table:
    """The same columns in Arrow's form, mostly without a copy. A table can be read twice, and sent to a worker."""
    import pandas as pd
    import pyarrow as pa

    if isinstance(frame, pd.DataFrame):
        # A named index counts as columns.
        named = [name for name in frame.index.names if name is not None and name not in frame.columns]
        columns = list((frame.reset_index(named) if named else frame).items())
        return pa.table([_array(column) for _, column in columns], names=[str(name) for name, _ in columns])
    if not hasattr(frame, "__arrow_c_stream__"):
        raise TypeError(
            f"a trace is a path, or a table of pandas, Polars, pyarrow or DuckDB, not {type(frame).__name__}. "
            "Convert it first"
        )
    if type(frame).__module__.startswith("polars.dataframe"):
        series = cast("Any", frame).get_columns()
        return pa.table([_polars_array(column) for column in series], names=[column.name for column in series])
    return pa.table(frame)


def _text(cell: object) -> str:
    """Python keeps bytes that were no text as lone surrogates, which Arrow refuses."""
    return str(cell).encode(errors="backslashreplace").decode()


def _polars_array(column: Any) -> pa.ChunkedArray:
    """A column of a type that Arrow lacks, such as a 128-bit integer, becomes text."""
    import pyarrow as pa

    # Polars would give the objects' addresses.
    if not column.dtype.is_object():
        with contextlib.suppress(pa.ArrowException):
            return pa.chunked_array(column)
    return pa.chunked_array([[None if cell is None else _text(cell) for cell in column.to_list()]], pa.string())


def _array(column: pd.Series[Any]) -> pa.Array:
    """A column that mixes types, as pandas allows, becomes text."""
    import pyarrow as pa

    try:
        array = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        array = None
    # A period is stored as a count of its own unit, which would pass for a time.
    if array is None or isinstance(array.type, pa.ExtensionType):
        return pa.array(column.astype(object).map(_text, na_action="ignore"), pa.string(), from_pandas=True)
    return array
