"""Users' tables, however they were saved: CSV, TSV, xlsx, JSON Lines or plain lines of text."""

import csv
import io
import json
import logging
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from jointnlg import limits
from jointnlg.errors import CorpusError
from jointnlg.storage import read_bytes, read_text

_DELIMITERS = ("\t", ",", ";", "|")
_ABOVE_HEADER = 20  # lines of titles and notes that may come first
_Lines = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Row:
    place: str  # the file and the line, for messages
    cells: Mapping[str, str]  # by column. A cell that is empty or absent is "".


def read_rows(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """Every row that is not empty. Columns are found by name, in any case and order.

    Where one column is required, a file without a header has one value of it on each line.
    """
    if path.is_dir():
        raise CorpusError(f"{path} is a folder. Give a table with the columns {_list(required)}.")
    columns = (*required, *optional)
    if read_bytes(path).startswith(b"PK\x03\x04"):
        rows = _from_workbook(path, required, columns)
    elif re.match(r"\s*(\[\s*)?\{", text := read_text(path)) or path.suffix in (".json", ".jsonl"):
        rows = _from_json(path, text, required, columns)
    else:
        rows = _from_text(path, text, required, columns)
    if not rows:
        raise CorpusError(f"{path} has no rows.")
    for row in rows:
        if max(map(len, row.cells.values())) > limits.LINE_CHARACTERS:
            raise CorpusError(f"{row.place}: a cell has over {limits.LINE_CHARACTERS} characters.")
        for column in required:
            if not row.cells[column]:
                raise CorpusError(f"{row.place}: the {column} is empty. Fill it or remove the row.")
    return rows


def _list(columns: Sequence[str]) -> str:
    return " and ".join(map(repr, columns))


def _no_header(path: Path, required: Sequence[str]) -> CorpusError:
    return CorpusError(f"{path} has no header that names {_list(required)}. Add one as line 1.")


def _name(cell: str) -> str:
    return cell.strip().strip('"').lower()


def _text(value: object) -> str:
    text = "" if value is None else str(value).encode(errors="replace").decode()
    return " ".join(unicodedata.normalize("NFC", text).split())


def _is_header(cells: Sequence[str], required: Sequence[str]) -> bool:
    return {*required} <= {*map(_name, cells)}


def _below(
    origin: str, header: Sequence[str], lines: _Lines, columns: Sequence[str]
) -> Iterator[Row]:
    names = [*map(_name, header)]
    for column in columns:
        if names.count(column) > 1:
            raise CorpusError(f"{origin}: two columns are called {column!r}. Rename one.")
    while not names[-1]:
        names.pop()
    for number, cells in lines:
        place = f"{origin}, line {number}"
        if any(map(str.strip, cells[len(names) :])):
            raise CorpusError(
                f"{place}: there are more cells than the header has names. "
                "Put double quotes round a cell that holds the separator."
            )
        if any(map(str.strip, cells)) and [*map(_name, cells[: len(names)])] != names:
            found = dict(zip(names, cells, strict=False))
            yield Row(place, {column: _text(found.get(column)) for column in columns})


def _from_text(path: Path, text: str, required: Sequence[str], columns: Sequence[str]) -> list[Row]:
    """Read a text table, whose header is the line near the top that names the most columns."""
    lines, is_table = text.split("\n"), len(required) > 1 or path.suffix.lower() in (".csv", ".tsv")
    first = next((n for n, line in enumerate(lines, 1) if line.strip()), 0)
    headers = [
        (-named, number, -line.count(delimiter), delimiter)
        for number, line in enumerate(lines[:_ABOVE_HEADER], 1)
        for delimiter in _DELIMITERS
        if _is_header(cells := line.split(delimiter), required)
        and ((named := len({*map(_name, cells)} & {*columns})) > 1 or is_table or number == first)
    ]
    if headers:
        _, number, _, delimiter = min(headers)
        rest = _cells(path, lines[number - 1 :], number - 1, delimiter)
        return list(_below(str(path), next(rest)[1], rest, columns))
    if is_table:
        raise _no_header(path, required)
    blank = dict.fromkeys(columns, "")
    said = ((number, _text(line)) for number, line in enumerate(lines, 1) if line.strip())
    return [Row(f"{path}, line {number}", blank | {required[0]: line}) for number, line in said]


def _cells(path: Path, lines: Sequence[str], above: int, delimiter: str) -> _Lines:
    """Programs write tab-separated files with and without quoting, so there it is by the cell."""
    if delimiter == "\t" and not any(_opens_a_quote(line) for line in lines):
        for number, line in enumerate(lines, above + 1):
            yield number, [_unquoted(cell) for cell in line.split("\t")]
        return
    source = (f"{line}\n" for line in lines)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = above + 1
    try:
        for cells in reader:
            if any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error("a cell would take in whole rows")
            yield number, cells
            number = above + reader.line_num + 1
    except csv.Error as error:
        raise CorpusError(
            f"{path}, line {number}: the double quotes do not pair up, "
            f"or a cell is too long ({error}). "
            'Inside a quoted cell, write a quote as "".'
        ) from None


def _opens_a_quote(line: str) -> bool:
    return any(cell.startswith('"') and cell.count('"') % 2 for cell in line.split("\t"))


def _unquoted(cell: str) -> str:
    inner = cell[1:-1]
    quoted = cell == f'"{inner}"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"') if quoted else cell


def _from_json(path: Path, text: str, required: Sequence[str], columns: Sequence[str]) -> list[Row]:
    rows = []
    for place, record in json_records(path, text):
        found = {_name(key): value for key, value in record.items()}
        for column in columns:
            if isinstance(found.get(column), list | dict) or (
                column in required and column not in found
            ):
                raise CorpusError(f"{place}: it needs the key {column!r}, with a text as value.")
        rows.append(Row(place, {column: _text(found.get(column)) for column in columns}))
    return rows


def json_records(path: Path, text: str) -> Iterator[tuple[str, dict[str, object]]]:
    """Yield the place and the contents of each object in JSON Lines, or in one JSON list."""

    def load(place: str, source: str) -> object:
        try:
            return json.loads(source)
        except (ValueError, RecursionError) as error:
            raise CorpusError(f"{place}: this is not valid JSON ({error}).") from None

    if text.lstrip().startswith("["):
        whole = load(str(path), text)
        assert isinstance(whole, list)
        records = [(f"{path}, item {number}", each) for number, each in enumerate(whole, 1)]
    else:
        lines = [(f"{path}, line {n}", line) for n, line in enumerate(text.split("\n"), 1)]
        records = [(place, load(place, line)) for place, line in lines if line.strip()]
    for place, record in records:
        if not isinstance(record, dict):
            raise CorpusError(f"{place}: this is not a JSON object. Write it in braces.")
        yield place, record


def _from_workbook(path: Path, required: Sequence[str], columns: Sequence[str]) -> list[Row]:
    """Read the rows of every sheet that has the header."""
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(data := io.BytesIO(read_bytes(path))) as packed:
            if sum(each.file_size for each in packed.infolist()) > limits.FILE_BYTES:
                raise CorpusError(f"{path} unpacks to more than {limits.FILE_BYTES >> 20} MB.")
        book = load_workbook(data, read_only=True, data_only=True)
        sheets = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs state them wrongly
            sheets[sheet.title] = [[*map(_text, row)] for row in sheet.iter_rows(values_only=True)]
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise CorpusError(
            f"{path} is not a readable xlsx workbook ({error}). Save it again, or as CSV."
        ) from None
    rows: list[Row] = []
    headers = 0
    for title, table in sheets.items():
        lines = enumerate(table, 1)
        if header := next((cells for _, cells in lines if _is_header(cells, required)), None):
            rows += _below(f"{path}, sheet {title!r}", header, lines, columns)
            headers += 1
        elif any(map(any, table)):
            logging.getLogger("jointnlg").warning(
                "%s: the sheet %r has no header, and is left out.", path, title
            )
    if not headers:
        raise _no_header(path, required)
    return rows
