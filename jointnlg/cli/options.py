"""Arguments that several commands share, and how results are printed."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from jointnlg.core.storage import fresh_folder, use_encoding

# A command only declares this one. Every reader of text heeds it, through ``storage.read_text``.
Encoding = Annotated[
    str | None,
    Option(
        metavar="NAME",
        callback=use_encoding,
        help="The encoding of text files that are not Unicode. [default: a guess]",
    ),
]
Replace = Annotated[
    bool,
    Option("--replace", help="Write over a file that is not an earlier output. Never an input."),
]
RunFolder = Annotated[Path, Argument(metavar="RUN", help="A folder that `train` made.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same result.")]
AllowImport = Annotated[
    bool, Option("--allow-import", help="Import the plug-in modules that the run names.")
]
Words = Annotated[
    Path | None, Option(metavar="FILE", help="Your own words for the generation space.")
]
ENV = Option(
    metavar="navigate|treasure-hunt|FILE",
    help="The game, its settings, or a world file.",
)
Policy = Annotated[
    str | None, Option(metavar="anchored|argmax", help="How wording is chosen. [default: anchored]")
]
Corpus = Annotated[
    str | None,
    Option(
        metavar="r2r|scout|PATH",
        help="Built-in counts, a table, R2R's files, SAIL's XML or a SCOUT clone. [default: r2r]",
    ),
]
Episodes = Annotated[
    int | None, Option(min=0, metavar="N", help="Dialogues to train on, in place of the agent's.")
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="Where to write. [default: a fresh folder in runs/]")
]


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Print the rows with the first column aligned to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        cells = (cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        print("  ".join([first.ljust(widths[0]), *cells]).rstrip())


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


@contextmanager
def output_folder(out: Path | None, label: str, flag: str = "--out") -> Iterator[Path]:
    """Yield the given folder, or a fresh one that is removed again if nothing gets written."""
    folder = out or fresh_folder(label, flag)
    try:
        yield folder
    finally:
        with suppress(OSError):
            for empty in () if out else (folder, folder.parent):
                empty.rmdir()
