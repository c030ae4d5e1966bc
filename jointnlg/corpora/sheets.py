"""Users' tables, however they were saved: CSV, TSV, xlsx, JSON Lines or plain lines of text."""

import ast
import csv
import io
import json
import logging
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from jointnlg.core import limits
from jointnlg.core.errors import CorpusError
from jointnlg.core.storage import read_bytes, read_text

_DELIMITERS = ("\t", ",", ";", "|")
_ABOVE_HEADER = 20  # lines of titles and notes that may come first
_AS_TYPED = ContextVar("as_typed", default=False)
_NOT_SPACE = re.compile(r"\S")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_LIST_IN_CELL = re.compile(rf"\[\s*+(?:(?:{_QUOTED.pattern})[\s,]*+)*+\]")  # as pandas saves one
# What zipfile and openpyxl raise for a damaged workbook. They have no common base.
_DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)
_Lines = Iterator[tuple[int, list[str]]]
# As in "1. Go", "(2) Go", "3 - Go", "Step 4: Go", "5 Go", "b) Go" and "- Go", but not "2.5 feet".
_LIST_MARK = re.compile(
    r"^\s*(?:(?:[Ss]tep |[(#])?\d{1,6}(?:[.):]+(?=[^\d.):])|\s+[-\u2013]\s|\t|\s(?=[A-Z][a-z]))"
    r"|\(?[a-z]\)\s|[-*\u2022\u2013]\s)\s*(?=\S)"
)
# What people also call a column. Such a column is not read, but a note says what to call it.
_ALSO_CALLED = {
    "speaker": ("participant", "subject", "writer", "author", "worker", "user", "person"),
    "reaction": ("response", "outcome"),
    "text": ("utterance", "sentence", "instruction", "command"),
    "split": ("partition", "subset", "set", "fold"),
}


class NoHeaderError(CorpusError):
    """A file has no line that names the required columns."""


@dataclass(frozen=True)
class Row:
    place: str  # the file and the line, for messages
    cells: Mapping[str, str]  # by column. A cell that is empty or absent is "".


@dataclass
class _Columns:
    """The columns that a reader wants, and its notes on what the file holds besides."""

    required: Sequence[str]
    wanted: Sequence[str]
    aliases: Mapping[str, str]
    several: Mapping[str, str]
    notes: dict[str, None] = field(default_factory=dict)

    def names(self, header: Iterable[str]) -> list[str]:
        plain = [cell.strip().strip('"').lower() for cell in header]
        return [n if self.aliases.get(n, n) in plain else self.aliases[n] for n in plain]

    def column_of(self, name: str) -> str:
        """Return the column to which this name adds values, or else the name itself."""
        return next((x for x, names in self.several.items() if re.fullmatch(names, name)), name)

    def found_in(self, header: Iterable[str]) -> int:
        """Count the wanted columns in a line, or return 0 if it lacks a required one."""
        names = {*map(self.column_of, self.names(header))}
        return len(names & {*self.wanted}) if names >= {*self.required} else 0

    def near_misses(self, header: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Yield each name that seems to be meant for a missing column, with that column."""
        names = [*map(self.column_of, self.names(header))]
        for cell, name in zip(header, names, strict=True):
            words = [] if name in self.wanted else re.findall("[a-z]+", name[:40])
            for column in (each for each in self.wanted if each not in names):
                like = [column, *_ALSO_CALLED.get(column, ())]
                if any(get_close_matches(word, like, cutoff=0.8) for word in words):
                    yield cell.strip(), column
                    break

    def note_unused(self, path: Path, header: Sequence[str]) -> None:
        for cell, column in self.near_misses(header):
            note = f"{path.name}: the column {cell!r} is not used. To use it, call it {column!r}."
            self.notes[note] = None
        for name in self.names(header):
            if column := self.aliases.get(name, ""):
                note = f"{path.name}: the column {name!r} is not used, since there is {column!r}."
                self.notes[note] = None

    def row(self, place: str, found: Mapping[str, object]) -> Row:
        cells = {column: cell_text(found.get(column)) for column in self.wanted}
        if len(self.required) == 1 and not _AS_TYPED.get():
            cells[self.required[0]] = _LIST_MARK.sub("", cells[self.required[0]])
        return Row(place, cells)

    def rows(self, place: str, found: Mapping[str, object]) -> list[Row]:
        """Return a line's row, or one for each different value where a column has several."""
        lines = [found]
        for column in self.several:
            values = _listed(place, found.get(column))
            for name, cell in found.items():
                if name != column and self.column_of(name) == column:
                    values += _listed(place, _unpacked(cell))
            lines = [{**x, column: each} for x in lines for each in dict.fromkeys(values or [""])]
        return [self.row(place, each) for each in lines]

    def no_header(self, path: Path, lines: Iterable[Sequence[str]]) -> NoHeaderError:
        """Suggest new names for the line that is nearest to being the header."""
        remedy = "Add one as line 1."
        for cells in lines:
            meant = {column: cell for cell, column in self.near_misses(cells)}
            missing = [each for each in self.required if each not in self.names(cells)]
            if missing and all(0 < len(meant.get(each, "").split()) < 3 for each in missing):
                remedy = f"Rename {' and '.join(f'{meant[c]!r} to {c!r}' for c in missing)}."
                break
        return NoHeaderError(f"{path} has no header that names {_list(self.required)}. {remedy}")


def read_rows(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    notes: list[str] | None = None,
    may_be_empty: Collection[str] = (),
    several: Mapping[str, str] | None = None,
) -> list[Row]:
    """Read every row that is not empty. Columns are found by name, in any case and order.

    Where one column is required, a file without a header has one value of it on each line, and
    the numbers or bullets of a list are no part of the values.

    Args:
        path: The file.
        required: The columns that every row must fill.
        optional: The other columns that are read.
        aliases: Other names for columns, in lower case. A column with the proper name wins.
        notes: A list for the notes on what was left out. Without one they are logged.
        may_be_empty: Required columns that the file must have, but a row need not fill.
        several: By a column that may have a list of values, a pattern for the names of further
            columns that add to it. Each value gets a row.

    Returns:
        The rows, of which there is at least one.
    """
    if path.is_dir():
        raise CorpusError(f"{path} is a folder. Give a table with the columns {_list(required)}.")
    columns = _Columns(required, (*required, *optional), aliases or {}, several or {})
    if is_workbook(path):
        rows = _from_workbook(path, columns)
    elif is_json(path, text := read_text(path)):
        rows = _from_json(path, text, columns)
    else:
        rows = _from_text(path, text, columns)
    if not rows:
        raise CorpusError(f"{path} has no rows.")
    for row in rows:
        if max(map(len, row.cells.values())) > limits.LINE_CHARACTERS:
            raise CorpusError(f"{row.place}: a cell has over {limits.LINE_CHARACTERS} characters.")
        for column in required:
            if not row.cells[column] and column not in may_be_empty:
                raise CorpusError(f"{row.place}: the {column} is empty. Fill it or remove the row.")
    for note in columns.notes:
        (logging.getLogger("jointnlg").warning if notes is None else notes.append)(note)
    return rows


def is_workbook(path: Path) -> bool:
    return read_bytes(path).startswith(b"PK\x03\x04")


def is_json(path: Path, text: str) -> bool:
    return bool(re.match(r"\s*(\[\s*)?\{", text)) or path.suffix.lower() in (".json", ".jsonl")


def grids(path: Path) -> Iterator[list[tuple[int, list[str]]]]:
    """Yield each way to read a file that has no header: a workbook by sheet, a text by separator.

    Each is a list of the rows' cells, with the number of the line on which the row begins.
    """
    if is_workbook(path):
        yield from (list(enumerate(table, 1)) for table in _sheets(path).values() if table)
        return
    lines = read_text(path).removesuffix("\n").split("\n")
    for delimiter in _DELIMITERS:
        with suppress(CorpusError):
            yield _cells(path, lines, 1, delimiter)


def _list(columns: Sequence[str]) -> str:
    return " and ".join(map(repr, columns))


@contextmanager
def as_typed() -> Iterator[None]:
    """Within this, a cell keeps its inner spaces, its line breaks and any number before it."""
    token = _AS_TYPED.set(True)
    try:
        yield
    finally:
        _AS_TYPED.reset(token)


def cell_text(value: object) -> str:
    """Return a cell as text, with single spaces and each accented letter as one character."""
    text = "" if value is None else str(value).encode(errors="replace").decode()
    return text.strip() if _AS_TYPED.get() else " ".join(unicodedata.normalize("NFC", text).split())


def _listed(place: str, cell: object) -> list[str]:
    """Return the texts of a cell or of a JSON list, without the empty ones."""
    values = cell if isinstance(cell, list) else [cell]
    if any(isinstance(each, list | dict) for each in values):
        raise CorpusError(f"{place}: {cell!s:.100} must be a text, or a list of texts.")
    return [text for each in values if (text := cell_text(each))]


def _unpacked(cell: object) -> object:
    """Return the list that a cell spells out, as in ``['one', "two"]``, or else the cell."""
    if isinstance(cell, str) and _LIST_IN_CELL.fullmatch(text := cell_text(cell)):
        with suppress(SyntaxError, ValueError):
            return [ast.literal_eval(each) for each in _QUOTED.findall(text)]
    return cell


def _below(origin: str, header: Sequence[str], lines: _Lines, columns: _Columns) -> Iterator[Row]:
    names = columns.names(header)
    for column in columns.wanted:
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
        if any(map(str.strip, cells)) and columns.names(cells[: len(names)]) != names:
            yield from columns.rows(place, dict(zip(names, cells, strict=False)))


def _from_text(path: Path, text: str, columns: _Columns) -> list[Row]:
    """Read a text table, whose header is the line near the top that names the most columns."""
    lines = text.split("\n")
    is_table = len(columns.required) > 1 or path.suffix.lower() in (".csv", ".tsv")
    top = [(n, line) for n, line in enumerate(lines[:_ABOVE_HEADER], 1) if line.strip()]
    headers = [
        (-named, number, -line.count(delimiter), delimiter)
        for number, line in top
        for delimiter in _DELIMITERS
        if (named := columns.found_in(line.split(delimiter)))
        and (named > 1 or is_table or number == top[0][0])
    ]
    if headers:
        _, number, _, delimiter = min(headers)
        rest = iter(_cells(path, lines[number - 1 :], number, delimiter))
        columns.note_unused(path, header := next(rest)[1])
        return list(_below(str(path), header, rest, columns))
    if is_table:
        raise columns.no_header(path, (re.split("[\t,;|]", line[:1000]) for _, line in top))
    return [
        columns.row(f"{path}, line {number}", {columns.required[0]: re.sub(r"^\d+\t", "", line)})
        for number, line in enumerate(lines, 1)
        if line.strip()
    ]


def _cells(
    path: Path, lines: Sequence[str], first: int, delimiter: str
) -> list[tuple[int, list[str]]]:
    """Return the cells of each row, with the number of the line on which it begins."""
    source = (f"{line}\n" for line in lines)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, number = [], first
    try:
        for cells in reader:
            if any("\t" in cell and "\n" in cell for cell in cells):
                raise ValueError("a cell would take in whole rows")
            rows.append((number, cells))
            number = first + reader.line_num
    except (csv.Error, ValueError) as error:
        if isinstance(error, csv.Error) and delimiter == "\t" and '"' not in lines[0]:
            with suppress(csv.Error):  # Tab-separated files are also written with no quoting.
                plain = csv.reader(lines, delimiter=delimiter, quoting=csv.QUOTE_NONE)
                return list(enumerate(plain, first))
        raise CorpusError(
            f"{path}, line {number}: the double quotes do not pair up, "
            f"or a cell is too long ({error}). "
            'Inside a quoted cell, write a quote as "".'
        ) from None
    return rows


def _from_json(path: Path, text: str, columns: _Columns) -> list[Row]:
    rows: list[Row] = []
    for place, record in json_records(path, text):
        names = columns.names(record)
        found = dict(zip(names, record.values(), strict=True))
        for column in columns.wanted:
            if column in columns.required and column not in map(columns.column_of, names):
                raise CorpusError(
                    f"{place}: it needs the key {column!r}, and this JSON object has only "
                    f"{[*record]!s:.200}. Give an object for each row, in a list or one on a line."
                )
            if names.count(column) > 1:
                raise CorpusError(f"{place}: two keys stand for {column!r}. Rename one.")
            if isinstance(found.get(column), list | dict) and column not in columns.several:
                raise CorpusError(f"{place}: it needs the key {column!r}, with a text as value.")
        if not rows:
            columns.note_unused(path, [*record])
        rows += columns.rows(place, found)
    return rows


def json_records(path: Path, text: str) -> Iterator[tuple[str, dict[str, object]]]:
    """Yield the place and the contents of each object, in one JSON list or one after another."""
    records = [(f"{path}, line {line}", value) for line, value in _json_values(path, text)]
    if len(records) == 1 and isinstance(items := records[0][1], list):
        records = [(f"{path}, item {number}", each) for number, each in enumerate(items, 1)]
    for place, record in records:
        if not isinstance(record, dict):
            raise CorpusError(f"{place}: this is not a JSON object. Write it in braces.")
        yield place, record


def _json_values(path: Path, text: str) -> Iterator[tuple[int, object]]:
    """Yield each JSON value in a text, with the number of the line on which it begins."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while found := _NOT_SPACE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise CorpusError(f"{path}, line {line}: this is not valid JSON ({error}).") from None
        yield line, value


def _from_workbook(path: Path, columns: _Columns) -> list[Row]:
    """Read the rows of every visible sheet that has the header."""
    sheets, rows, has_header = _sheets(path), list[Row](), False
    for title, table in sheets.items():
        lines = enumerate(table or (), 1)
        if header := next((cells for _, cells in lines if columns.found_in(cells)), None):
            columns.note_unused(path, header)
            rows += _below(f"{path}, sheet {title!r}", header, lines, columns)
            has_header = True
        elif table is None or any(map(any, table)):
            cause = "is hidden" if table is None else "has no header"
            columns.notes[f"{path.name}: the sheet {title!r} {cause}, and is left out."] = None
    if has_header:
        return rows
    tops = (cells for table in sheets.values() for cells in (table or ())[:_ABOVE_HEADER])
    hidden = " Its hidden sheets are not read." * (None in sheets.values())
    raise NoHeaderError(f"{columns.no_header(path, tops)}{hidden}")


def _sheets(path: Path) -> dict[str, list[list[str]] | None]:
    """Return the cells of each sheet as text, or None for a hidden sheet."""
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    sheets: dict[str, list[list[str]] | None] = {}
    try:
        with zipfile.ZipFile(data := io.BytesIO(read_bytes(path))) as packed:
            if sum(each.file_size for each in packed.infolist()) > limits.FILE_BYTES:
                raise CorpusError(f"{path} unpacks to more than {limits.FILE_BYTES >> 20} MB.")
            if damaged := packed.testzip():  # openpyxl would pass over a sheet that it cannot find
                raise zipfile.BadZipFile(f"its part {damaged!r} fails its check")
        for sheet in load_workbook(data, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs state them wrongly
            rows = sheet.iter_rows(values_only=True)
            cells = ([cell_text(unescape(cell_text(value))) for value in row] for row in rows)
            sheets[sheet.title] = list(cells) if sheet.sheet_state == "visible" else None
    except _DAMAGED as error:
        raise CorpusError(
            f"{path} is damaged, or is not a readable xlsx workbook ({error}). "
            "Save it again, or as CSV."
        ) from None
    return sheets
