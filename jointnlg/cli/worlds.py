"""``instruct`` and ``follow``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

import jointnlg
from jointnlg.cli import options
from jointnlg.cli.options import percent, print_json, print_table

World = Annotated[Path, Option(metavar="FILE", help="A drawn world, or a SAIL map.")]


def instruct(
    run: options.RunFolder,
    world: World,
    start: Annotated[
        str,
        Option(
            "--from", metavar="PLACE", help="A room, a landmark or x,y; may end in 'facing east'."
        ),
    ],
    goal: Annotated[str, Option("--to", metavar="PLACE", help="A room, a landmark or x,y.")],
    familiar: Annotated[
        bool, Option("--familiar/--unfamiliar", help="Whether the follower knows rooms by name.")
    ] = False,
    draw: Annotated[bool, Option("--draw", help="Also print the map with the way on it.")] = False,
    picture: Annotated[Path | None, Option(metavar="FILE", help="Draw the way in a PNG.")] = None,
    seed: options.Seed = 0,
    allow_import: options.AllowImport = False,
    replace: options.Replace = False,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Give directions from one place to another in your own world."""
    found = jointnlg.load(run, allow_import=allow_import).instruct(
        world, start, goal, familiar=familiar, seed=seed, picture=picture, replace=replace
    )
    if as_json:
        print_json(asdict(found))
        return
    if draw:
        print(found.map, end="\n\n")
    print(found.start)
    for number, words in enumerate(found.instructions, 1):
        print(f"{number:2}. {words}")


def follow(
    world: World,
    routes: Annotated[Path, Option(metavar="FILE", help="Sentences or routes, in SAIL's XML.")],
    samples: Annotated[
        int | None,
        Option(metavar="N", help="Simulated people for each. --outputs and --traces imply 50."),
    ] = None,
    outputs: Annotated[
        Path | None, Option(metavar="FILE", help="Write each example's success as a JSON line.")
    ] = None,
    traces: Annotated[
        Path | None, Option(metavar="DIR", help="Real people's walks, to compare with.")
    ] = None,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE", help="Plot simulated against human success: PNG or SVG."),
    ] = None,
    seed: options.Seed = 0,
    replace: options.Replace = False,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Execute what people typed, and estimate how many people would arrive by it."""
    found = jointnlg.follow(
        world,
        routes,
        samples=samples,
        outputs=outputs,
        traces=traces,
        plot=plot,
        seed=seed,
        replace=replace,
    )
    if as_json:
        print_json(found.to_json())
        return
    rows = []
    for name, value in found.to_json().items():
        shown = str(value) if isinstance(value, int) else percent(value)
        if name == "correlation" and value is not None:
            shown = f"{value:.2f}"
        rows.append((name.replace("_", " "), shown))
    print_table(rows)
