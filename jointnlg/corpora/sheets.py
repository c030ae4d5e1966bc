"""Users' tables, however they were saved: CSV, TSV, xlsx, JSON Lines or plain lines of text."""

import csv
import io
import json
import logging
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from jointnlg import limits
from jointnlg.errors import CorpusError
from jointnlg.storage import read_bytes, read_text

_DELIMITERS = ("\t", ",", ";", "|")
_ABOVE_HEADER = 20  # lines of titles and notes that may come first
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
    notes: dict[str, None] = field(default_factory=dict)

    def names(self, header: Iterable[str]) -> list[str]:
        plain = [cell.strip().strip('"').lower() for cell in header]
        return [n if self.aliases.get(n, n) in plain else self.aliases[n] for n in plain]

    def found_in(self, header: Iterable[str]) -> int:
        """Count the wanted columns in a line, or return 0 if it lacks a required one."""
        names = {*self.names(header)}
        return len(names & {*self.wanted}) if names >= {*self.required} else 0

    def near_misses(self, header: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Yield each name that seems to be meant for a missing column, with that column."""
        names = self.names(header)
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

    def row(self, place: str, found: Mapping[str, object]) -> Row:
        cells = {column: _text(found.get(column)) for column in self.wanted}
        if len(self.required) == 1:
            cells[self.required[0]] = _LIST_MARK.sub("", cells[self.required[0]])
        return Row(place, cells)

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

    Returns:
        The rows, of which there is at least one.
    """
    if path.is_dir():
        raise CorpusError(f"{path} is a folder. Give a table with the columns {_list(required)}.")
    columns = _Columns(required, (*required, *optional), aliases or {})
    if is_workbook(path):
        rows = _from_workbook(path, columns)
    elif re.match(r"\s*(\[\s*)?\{", text := read_text(path)) or path.suffix in (".json", ".jsonl"):
        rows = _from_json(path, text, columns)
    else:
        rows = _from_text(path, text, columns)
    if not rows:
        raise CorpusError(f"{path} has no rows.")
    for row in rows:
        if max(map(len, row.cells.values())) > limits.LINE_CHARACTERS:
            raise CorpusError(f"{row.place}: a cell has over {limits.LINE_CHARACTERS} characters.")
        for column in required:
            if not row.cells[column]:
                raise CorpusError(f"{row.place}: the {column} is empty. Fill it or remove the row.")
    for note in columns.notes:
        (logging.getLogger("jointnlg").warning if notes is None else notes.append)(note)
    return rows


def is_workbook(path: Path) -> bool:
    return read_bytes(path).startswith(b"PK\x03\x04")


def _list(columns: Sequence[str]) -> str:
    return " and ".join(map(repr, columns))


def _text(value: object) -> str:
    text = "" if value is None else str(value).encode(errors="replace").decode()
    return " ".join(unicodedata.normalize("NFC", text).split())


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
            yield columns.row(place, dict(zip(names, cells, strict=False)))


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
        found = dict(zip(columns.names(record), record.values(), strict=True))
        for column in columns.wanted:
            if isinstance(found.get(column), list | dict) or (
                column in columns.required and column not in found
            ):
                raise CorpusError(f"{place}: it needs the key {column!r}, with a text as value.")
        if not rows:
            columns.note_unused(path, [*record])
        rows.append(columns.row(place, found))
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
        for sheet in load_workbook(data, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs state them wrongly
            rows = sheet.iter_rows(values_only=True)
            cells = ([_text(unescape(_text(value))) for value in row] for row in rows)
            sheets[sheet.title] = list(cells) if sheet.sheet_state == "visible" else None
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise CorpusError(
            f"{path} is not a readable xlsx workbook ({error}). Save it again, or as CSV."
        ) from None
    return sheets
