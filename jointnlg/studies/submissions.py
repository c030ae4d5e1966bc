"""Reads a system's outputs for rating, from any file that `acts score` reads, as they were typed.

What a system was asked to say need not be a dialogue act here. Any prompt will do.
"""

import hashlib
import json
import logging
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

from jointnlg.acts.corpus import Utterance
from jointnlg.acts.outputs import OutputsFile, read_outputs
from jointnlg.acts.readers import ACT_COLUMNS, divided, read_published
from jointnlg.core import limits
from jointnlg.core.errors import CorpusError
from jointnlg.core.storage import read_text
from jointnlg.corpora.sheets import (
    NoHeaderError,
    as_typed,
    grids,
    is_json,
    is_workbook,
    json_records,
    read_rows,
)
from jointnlg.studies.explanations import act_in, meaning_of

_TOP_ROWS = 20  # in which a table without a header shows its first act


class Row(NamedTuple):
    place: str  # the file and the line, for messages
    act: str
    texts: list[str]  # best first
    tokenised: bool = False  # the line says that its texts are RNNLG's tokens


class Submission(NamedTuple):
    """One system's outputs."""

    path: Path
    rows: list[Row]

    def checksum(self) -> str:
        """Return the same for the same acts and outputs, however the file is laid out or saved."""
        rows = sorted([row.act.strip(), *map(str.strip, row.texts)] for row in self.rows)
        text = unicodedata.normalize("NFC", json.dumps(rows, ensure_ascii=False))
        return hashlib.sha256(text.encode()).hexdigest()


def read_submissions(paths: Iterable[Path], acts: Path | None = None) -> list[Submission]:
    """Read each system's outputs.

    Args:
        paths: JSON Lines, tables of acts and outputs, or plain lines of outputs.
        acts: What plain lines answer, in their order: a corpus, or a list of acts or prompts.

    Returns:
        A submission for each path.
    """
    with as_typed():
        orders = _orders(acts) if acts else []
        return [Submission(path, [*map(_checked, _rows(path, acts, orders))]) for path in paths]


def _orders(path: Path) -> list[list[str]]:
    """Return each list of acts that plain lines may follow. A corpus has several."""
    try:
        corpus = read_published(path)
    except CorpusError as error:
        if path.is_dir() or (path.suffix == ".txt" and not isinstance(error, NoHeaderError)):
            raise
        lists = [[row.cells["act"] for row in read_rows(path, ["act"], (), ACT_COLUMNS)]]
    else:
        parts = [corpus.parts.get("test", []), corpus.rows]
        with suppress(CorpusError):  # It may be too small to hold rows out.
            parts.append(divided(corpus, "standard").parts["test"])
        lists = [[row.written for row in part] for part in parts if part]
    return [order for every in lists for order in (_distinct(every), every)]


def _distinct(acts: Sequence[str]) -> list[str]:
    first: dict[object, str] = {}
    for act in acts:
        first.setdefault(meaning_of(act), act)
    return [*first.values()]


def _rows(path: Path, acts: Path | None, orders: Sequence[list[str]]) -> list[Row]:
    if not is_workbook(path) and is_json(path, text := read_text(path)):
        marked = {place for place, line in json_records(path, text) if line.get("tokenised")}
        if rows := [Row(*record, record[0] in marked) for record in read_outputs(path)]:
            return rows
        raise CorpusError(f"{path} is empty. Give a file with a line for each act.")
    # The reader knows a column without a header by the acts in it.
    cells = {cell for grid in grids(path) for _, row in grid[:_TOP_ROWS] for cell in row}
    known = [Utterance(cell, act, "") for cell in cells if (act := act_in(cell))]
    records, lines = OutputsFile(path, known).contents()
    if records:
        has_header = any(cell.strip().lower() in ("act", *ACT_COLUMNS) for cell in cells)
        if not (has_header or (first := records[0][0]).endswith(", line 1")):
            logging.getLogger("jointnlg").warning(
                "%s is the first act. What is above is left out.", first
            )
        return [Row(*record) for record in records]
    if acts is None:
        raise CorpusError(
            f"{path} has no column of acts. If it is a table, give it a header that names 'act' "
            "and 'output'. If it has an output on each line, name their acts with --acts FILE."
        )
    return _answers(path, lines, acts, orders)


def _answers(path: Path, lines: list[str], acts: Path, orders: Sequence[list[str]]) -> list[Row]:
    """Pair plain lines with acts. An empty line is an empty output, unless it is one too many."""
    every = [(f"{path}, line {number}", line) for number, line in enumerate(lines, 1)]
    filled = [(place, line) for place, line in every if line]
    without_last_empty = every[: every.index(filled[-1]) + 1]
    for found, order in product((every, without_last_empty, filled), orders):
        if len(found) != len(order):
            continue
        rows = [Row(place, act, [line]) for (place, line), act in zip(found, order, strict=True)]
        if all(re.match(f'"?{re.escape(row.act)}"?[,;|]', row.texts[0]) for row in rows):
            raise CorpusError(
                f"{path} seems to be a table. Give it a header that names 'act' and 'output'."
            )
        return rows
    counts = " or ".join(map(str, sorted({*map(len, orders)})))
    raise CorpusError(
        f"{path} has {len(filled)} lines, and {acts} asks for {counts}. "
        "Give a line for each act or for each row, in their order."
    )


def _checked(row: Row) -> Row:
    if not row.act.strip():
        raise CorpusError(f"{row.place}: the act is empty. Fill it or remove the row.")
    for text in (row.act, *row.texts):
        if half := re.search("[\ud800-\udfff]", text):
            raise CorpusError(
                f"{row.place}: {half[0]!a} is half of a character, and cannot be shown. "
                "Mend or remove it."
            )
        if len(text) > limits.LINE_CHARACTERS:
            raise CorpusError(
                f"{row.place}: a text has over {limits.LINE_CHARACTERS} characters. Shorten it."
            )
    return row
