"""Files of a system's outputs, and the rows of a corpus that they answer."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from jointnlg import limits
from jointnlg.acts.corpus import Utterance
from jointnlg.acts.readers import ACT_COLUMNS, act_at
from jointnlg.acts.syntax import Act
from jointnlg.corpora.sheets import NoHeaderError, is_workbook, json_records, read_rows
from jointnlg.errors import CorpusError
from jointnlg.outputs import marked_line
from jointnlg.storage import read_text

TOP = 5  # outputs of a row that are scored
OUTPUTS = "outputs"  # the kind that the lines are marked with
Outputs = Sequence[tuple[Act, Sequence[str]]]
_ALIASES = ACT_COLUMNS | dict.fromkeys(("outputs", "prediction", "hypothesis", "text"), "output")


def outputs_file(rows: Sequence[Utterance], outputs: Outputs, tokenised: bool) -> str:
    """Return the JSON Lines of each row's act and outputs, with a mark if they are tokens."""
    mark = {"tokenised": True} if tokenised else {}
    pairs = zip(rows, outputs, strict=True)
    return "".join(
        marked_line(OUTPUTS, {"act": r.written, "outputs": x} | mark) for r, (_, x) in pairs
    )


def read_outputs(path: Path) -> Iterator[tuple[str, str, list[str]]]:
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
                    "with at least one output."
                )


def _composed(text: str) -> str:
    """Write each accented letter as one character, as the references have it."""
    return unicodedata.normalize("NFC", text)


class OutputsFile:
    """A system's outputs: with their acts, in JSON Lines or a table, or else as plain lines."""

    def __init__(self, path: Path) -> None:
        self._path, self._lines = path, list[str]()
        self._records: list[tuple[str, str, list[str]]] = []
        text = "" if is_workbook(path) else read_text(path)
        if re.match(r"\s*(\[\s*)?\{", text) or path.suffix.lower() in (".json", ".jsonl"):
            self._records = [
                (place, _composed(act), [*map(_composed, texts)])
                for place, act, texts in read_outputs(path)
            ]
        elif text.strip() or is_workbook(path):
            try:
                table = read_rows(path, ("act", "output"), (), _ALIASES)
                self._records = [(x.place, x.cells["act"], [x.cells["output"]]) for x in table]
            except NoHeaderError:
                if is_workbook(path):
                    raise
                self._lines = _composed(text).removesuffix("\n").split("\n")
        if not self._records and not text.strip().strip("[]"):
            raise CorpusError(f"{path} has no outputs.")
        lines = ((f"{path}, line {n}", "", [line]) for n, line in enumerate(self._lines, 1))
        for place, _, texts in (*self._records, *lines):
            if max(map(len, texts)) > limits.LINE_CHARACTERS:
                raise CorpusError(
                    f"{place}: an output has over {limits.LINE_CHARACTERS} characters."
                )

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
        as_written, owed = {row.written: row.act for row in rows}, Counter(row.act for row in rows)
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
