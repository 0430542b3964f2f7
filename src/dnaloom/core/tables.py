"""Tables: those that users save, and the TSV files that we write."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dnaloom.core.errors import UserError
from dnaloom.core.files import StrPath, create, open_text
from dnaloom.core.text import as_cell, from_cell

SEPARATORS = "\t,;| "
TITLE_LINES = 50
_DECIMAL = r"[+-]?(0M\d+|[\d.,\s']*M(\d\d?|\d{4,})|\d{4,}M\d+|\dM\d+[eE].+)"  # M cannot be parting thousands

# Columns of our tables that hold names, which must not turn into numbers ("007") or missing values ("NA").
_NAME_COLUMNS = (
    *("file", "dataset", "sample", "name", "model", "a", "b", "example", "probe", "class", "tube", "codec"),
    *("predicted", "runner_up", "backbone_predicted", "pairs_predicted", "measured", "pixels", "tested_on"),
    *("species", "motif", "contig", "sha256"),
)


def read_table(path: StrPath, required: Sequence[str], aliases: Mapping[str, str] | None = None) -> pd.DataFrame:
    """A user's table as stripped text, with lower-case column names and line numbers as its index.

    The header is the first line that holds all `required` columns. That settles the separator too,
    and lets a title stand above. Empty rows are passed over, and so is a lone cell that starts with '#'.
    """
    with open_text(path) as handle:
        head = list(islice(handle, TITLE_LINES))
        start, separator, columns = _find_header(path, head, required, aliases or {})
        reader = _reader(chain(head[start:], handle), separator)
        rows = {}
        try:
            for row in reader:
                cells = [cell.strip() for cell in row]
                if not any(cells) or (cells[0].startswith("#") and not any(cells[1:])):
                    continue
                line = start + reader.line_num
                if any(cells[len(columns) :]):
                    raise UserError(f"{path}, line {line}: {len(cells)} cells under {len(columns)} columns")
                rows[line] = (cells + [""] * len(columns))[: len(columns)]
        except csv.Error as error:
            raise UserError(f"{path}, line {start + reader.line_num}: {error}") from None
    if not rows:
        raise UserError(f"{path}: no rows under the header")
    table = pd.DataFrame(list(rows.values()), index=list(rows), columns=columns, dtype=object)
    return table.loc[:, table.columns != ""]


def to_numbers(path: StrPath, table: pd.DataFrame) -> NDArray[np.float64]:
    """The cells of a table from `read_table`, which must all be finite numbers, with one decimal mark throughout."""
    cells = pd.Series(table.to_numpy().ravel(), dtype=object)
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, copy=True)
    if np.isnan(numbers).any():
        text = cells.str.replace("\N{MINUS SIGN}", "-")
        # 1,234 could be either, unless some cell shows which mark is the decimal one. The other then parts thousands.
        for mark, other in (",.", ".,"):
            if text.str.fullmatch(_DECIMAL.replace("M", f"[{mark}]")).any():
                grouped = text.str.fullmatch(rf"[+-]?[1-9]\d?\d?([{other}\s']\d{{3}})+([{mark}]\d*)?")
                text = text.mask(grouped, text.str.replace(rf"[{other}\s']", "", regex=True))
                text = text.mask(text.str.contains(other, regex=False), "").str.replace(mark, ".")
                break
        numbers = pd.to_numeric(text, errors="coerce").to_numpy(float)
    if len(wrong := np.flatnonzero(~np.isfinite(numbers))):
        row, column = divmod(int(wrong[0]), table.shape[1])
        cell = cells[wrong[0]]
        cause = f"'{cell[:40]}' is not a number" if cell else "the value is missing"
        raise UserError(f"{path}, line {table.index[row]}, column {table.columns[column]}: {cause}")
    return numbers.reshape(table.shape)


def _reader(lines: Iterable[str], separator: str) -> "csv._reader":  # type: ignore[name-defined]
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_header(
    path: StrPath, head: list[str], required: Sequence[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    # Spaces come last of all, or a title that happens to hold the column names would be taken for the header.
    for separators in (SEPARATORS[:-1], SEPARATORS[-1]):
        for number, line in enumerate(head, 1):
            for separator in separators:
                try:
                    cells: list[str] = next(_reader([line], separator), [])
                except csv.Error:  # a long line, which is one huge cell under the wrong separator
                    continue
                names = [re.sub(r"[\s-]+", "_", cell.strip("# \t\n\xa0").lower()) for cell in cells]
                names = [aliases.get(name, name) for name in names]
                if set(required) <= set(names):
                    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
                        raise UserError(f"{path}, line {number}: two columns are '{twice[0]}'")
                    return number, separator, names
    raise UserError(f"{path}: found no header with the columns {', '.join(required)}")


def write_results(path: StrPath, table: pd.DataFrame) -> None:
    """Write a TSV. Text that a spreadsheet would run gets a leading apostrophe."""
    table = _map_names(table, as_cell)
    with create(path) as handle:
        table.to_csv(handle, sep="\t", index=False, float_format="%.6g", lineterminator="\n")


def read_results(*paths: StrPath) -> pd.DataFrame:
    """The rows of tables that `write_results` wrote, one after another."""
    tables = []
    for path in paths:
        with open_text(path) as handle:
            names = dict.fromkeys(_NAME_COLUMNS, str)
            tables.append(pd.read_csv(handle, sep="\t", dtype=names, keep_default_na=False, na_values=[""]))
    filled = [table for table in tables if len(table)]  # an empty one would turn numbers into objects
    return _map_names(pd.concat(filled or tables, ignore_index=True), from_cell)


def _map_names(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    names = [column for column in _NAME_COLUMNS if column in table]
    return table.assign(**{name: [x if pd.isna(x) else change(str(x)) for x in table[name]] for name in names})


def shard(rows: int, number: int, shards: int) -> slice:
    return slice(rows * number // shards, rows * (number + 1) // shards)


def gather(paths: Sequence[StrPath], output: StrPath) -> None:
    write_results(output, read_results(*paths))
