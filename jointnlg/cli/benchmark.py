"""``benchmark``."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import jointnlg
from jointnlg.cli import options

_FORMATS = {"success": ".1%", "turns": ".2f", "reward": ".1f"}


def benchmark(
    giver: Annotated[
        str,
        Argument(
            metavar="GIVER",
            help="A run's folder, silence, scripted, expert, or module:function. The function "
            "gets the observation (and info, if it takes that) and returns a turn's words.",
        ),
    ],
    suite: Annotated[
        str, Option(metavar="small|large|hunts", help="The worlds. Add -v2 to fix the version.")
    ] = "small",
    episodes: Annotated[
        int | None, Option(min=1, metavar="N", help="Play only the suite's first N dialogues.")
    ] = None,
    dialogues: Annotated[
        Path | None, Option(metavar="FILE", help="Write a JSON line for each dialogue.")
    ] = None,
    replace: options.Replace = False,
    allow_import: options.AllowImport = False,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Score any instruction giver on a fixed suite of worlds and followers."""
    with redirect_stdout(sys.stderr):  # A giver's own printing must not mix with the result.
        scores = jointnlg.benchmark(
            giver,
            suite,
            episodes=episodes,
            dialogues=dialogues,
            replace=replace,
            allow_import=allow_import,
            progress=True,
        )
    if as_json:
        options.print_json(asdict(scores))
        return
    rows = [("", "mean", "95% interval")]
    for name, form in _FORMATS.items():
        ends = " to ".join(format(end, form) for end in scores.intervals.get(name, ()))
        rows.append((name, format(getattr(scores, name), form), ends or "-"))
    options.print_table(rows)
    print(f"Signature: {scores.signature}")
