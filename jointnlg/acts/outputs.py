"""Files of a system's outputs, and the rows of a corpus that they answer."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path

from jointnlg.acts.corpus import Utterance
from jointnlg.acts.readers import ACT_COLUMNS, act_at
from jointnlg.acts.syntax import Act, parse_act
from jointnlg.core import limits
from jointnlg.core.errors import ActError, CorpusError
from jointnlg.core.outputs import marked_line
from jointnlg.core.storage import read_text
from jointnlg.corpora.sheets import (
    NoHeaderError,
    cell_text,
    grids,
    is_json,
    is_workbook,
    json_records,
    read_rows,
)

TOP = 5  # outputs of a row that are scored
OUTPUTS = "outputs"  # the kind that the lines are marked with
Outputs = Sequence[tuple[Act, Sequence[str]]]
_Record = tuple[str, str, list[str]]  # a line's place in its file, its act as written, its outputs
_OUTPUT_COLUMNS = ("outputs", "system output", "system_output", "prediction", "hypothesis")
_ALIASES = ACT_COLUMNS | dict.fromkeys(_OUTPUT_COLUMNS, "output")
_ABOVE_ROWS = 20  # lines, within which a table shows its first act
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')
_NUMBER = re.compile(r"\s*(\d{1,9})(?:[.):]?\t|[.):] |[,;]|[.):]?\Z)")  # before a numbered line


def outputs_file(rows: Sequence[Utterance], outputs: Outputs, tokenised: bool) -> str:
    """Return the JSON Lines of each row's act and outputs, with a mark if they are tokens."""
    mark = {"tokenised": True} if tokenised else {}
    pairs = zip(rows, outputs, strict=True)
    return "".join(
        marked_line(OUTPUTS, {"act": r.written, "outputs": x} | mark) for r, (_, x) in pairs
    )


def read_outputs(path: Path) -> Iterator[_Record]:
    """Yield each line's place in the file, its act as written and its outputs."""
    for place, record in json_records(path, read_text(path)):
        match record:
            case {"act": str(written), "outputs": [*texts]} if texts and all(
                isinstance(text, str) for text in texts
            ):
                yield place, written, [*map(str, texts)]
            case _:
                raise CorpusError(
                    f'{place}: write it as {{"act": "...", "outputs": ["...", ...]}}, '
                    'with at least one output. "" stands for no sentence.'
                )


def _from_table(path: Path, rows: Sequence[Utterance]) -> list[_Record]:
    """Read a table of acts and outputs. Return nothing if the file has no column of acts.

    Two columns need no header, or may have any: the one that holds the corpus's acts is known.
    """
    with suppress(NoHeaderError):
        table = read_rows(path, ("act", "output"), (), _ALIASES, may_be_empty=["output"])
        return [(row.place, row.cells["act"], [row.cells["output"]]) for row in table]
    known = {row.act for row in rows}
    for grid in grids(path):
        grid = [(number, cells) for number, cells in grid if any(map(str.strip, cells))]
        for start, (_, cells) in enumerate(grid[:_ABOVE_ROWS]):
            for at, cell in enumerate(cells):
                if _is_among(cell, known):
                    return _two_columns(path, grid[start:], at)
    return []


def _is_among(written: str, acts: Collection[Act]) -> bool:
    try:
        return parse_act(cell_text(written)) in acts
    except ActError:
        return False


def _two_columns(path: Path, grid: Sequence[tuple[int, list[str]]], acts_at: int) -> list[_Record]:
    filled = {at for _, cells in grid for at, cell in enumerate(cells) if cell.strip()}
    if len(filled) != 2:
        raise CorpusError(
            f"{path} has acts, but not in one of just two columns. Give it a header that names "
            "'act' and 'output', and put double quotes round a cell that holds the separator."
        )
    (outputs_at,) = filled - {acts_at}
    records = []
    for number, cells in grid:
        row = dict(enumerate(cell_text(cell) for cell in cells))
        records.append((f"{path}, line {number}", row.get(acts_at, ""), [row.get(outputs_at, "")]))
    return records


def _plain_lines(path: Path, rows: Sequence[Utterance]) -> list[str]:
    """Read a sentence from each line, without a header, a line's number or a table's quotes."""
    if is_workbook(path):
        sheet = next(grids(path), [])
        lines = ["\t".join(cells).strip() for _, cells in sheet]
    else:
        lines = read_text(path).removesuffix("\n").split("\n")
    if lines and lines[0].strip('" ').lower() in ("output", "text", *_OUTPUT_COLUMNS):
        del lines[0]
    lines = _unnumbered(lines)
    if path.suffix.lower() in (".csv", ".tsv"):
        lines = [x[1:-1].replace('""', '"') if _QUOTED_CELL.fullmatch(x) else x for x in lines]
    written = {row.written for row in rows}
    for number, line in enumerate(lines[:_ABOVE_ROWS], 1):
        if "\t" in line.strip() or any(act in line for act in written):
            raise CorpusError(
                f"{path}, line {number} has an act or a tab, and so is no plain sentence. "
                "Give just the sentences, or a table whose header names 'act' and 'output'."
            )
    return [*map(cell_text, lines)]


def _unnumbered(lines: list[str]) -> list[str]:
    """Remove the lines' numbers, if they count up from 0 or 1."""
    marks = [_NUMBER.match(line) for line in lines if line.strip()]
    numbers = [int(mark[1]) if mark else None for mark in marks]
    if len(numbers) > 1 and numbers in ([*range(len(marks))], [*range(1, len(marks) + 1)]):
        return [_NUMBER.sub("", line, count=1) for line in lines if line.strip()]
    return lines


class OutputsFile:
    """A system's outputs: with their acts, in JSON Lines or a table, or else as plain lines.

    Args:
        path: The file.
        rows: All rows of the corpus, by whose acts a column of acts is recognised.
    """

    def __init__(self, path: Path, rows: Sequence[Utterance]) -> None:
        self._path, self._records, self._lines = path, list[_Record](), list[str]()
        text = "" if is_workbook(path) else read_text(path)
        if is_json(path, text):
            self._records = [
                (place, cell_text(act), [*map(cell_text, texts)])
                for place, act, texts in read_outputs(path)
            ]
        elif text.strip() or is_workbook(path):
            self._records = _from_table(path, rows)
            self._lines = [] if self._records else _plain_lines(path, rows)
        if not self._records and not any(map(str.strip, self._lines)):
            raise CorpusError(f"{path} has no outputs.")
        lines = ((f"{path}, line {n}", "", [line]) for n, line in enumerate(self._lines, 1))
        for place, _, texts in (*self._records, *lines):
            if max(map(len, texts)) > limits.LINE_CHARACTERS:
                raise CorpusError(
                    f"{place}: an output has over {limits.LINE_CHARACTERS} characters."
                )

    def __len__(self) -> int:
        return len(self._records or self._lines)

    def contents(self) -> tuple[list[_Record], list[str]]:
        return self._records, self._lines

    def answering(self, rows: Sequence[Utterance], what: str) -> Outputs:
        """Pair the outputs with acts. There must be a line for each row, or for each distinct act.

        Args:
            rows: The rows, in the order that plain lines follow.
            what: What messages call the rows.

        Returns:
            The act and the outputs of each line.
        """
        every = [row.act for row in rows]
        distinct = list(dict.fromkeys(every))
        if self._records:
            return self._by_acts(rows, len(distinct), what)
        filled = [line for line in self._lines if line.strip()]
        for lines, acts in product((self._lines, filled), (distinct, every)):
            if len(lines) == len(acts):
                return [(act, [line]) for act, line in zip(acts, lines, strict=True)]
        raise CorpusError(
            f"{self._path} has {len(filled)} lines, and {what} has {len(distinct)} different acts "
            f"in {len(rows)} rows. Give a line for each act or for each row, in their order."
        )

    def _by_acts(self, rows: Sequence[Utterance], distinct: int, what: str) -> Outputs:
        as_written = {cell_text(row.written): row.act for row in rows}
        owed = Counter(row.act for row in rows)
        outputs = []
        for place, written, texts in self._records:
            act = as_written.get(written) or act_at(place, written)
            if not owed[act]:
                raise CorpusError(
                    f"{place}: {what} has no {'further ' * (act in owed)}"
                    f"row with the act {written!r}. Check DATA and --split."
                )
            owed[act] -= 1
            outputs.append((act, texts))
        answered = {act for act, _ in outputs}
        if len(outputs) != len(rows) and not len(outputs) == len(answered) == distinct:
            lacking = min((row for row in rows if owed[row.act]), key=lambda x: x.act in answered)
            raise CorpusError(
                f"{self._path} has {len(outputs)} rows, and {what} has {len(rows)}, with "
                f"{distinct} different acts. Give a line for each row or for each act, such as "
                f"{lacking.written!r}."
            )
        return outputs
