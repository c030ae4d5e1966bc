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
    as_json: options.AsJson = False,
) -> None:
    """Give directions from one place to another in your own world."""
    found = jointnlg.load(run, allow_import=allow_import).instruct(
        world, start, goal, familiar=familiar, seed=seed, picture=picture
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
    as_json: options.AsJson = False,
) -> None:
    """Measure how much of what people typed the follower can execute."""
    found = jointnlg.follow(world, routes)
    if as_json:
        print_json(asdict(found))
        return
    shares = ("accuracy", found.accuracy), ("standing still", found.standing_still)
    print_table([("examples", str(found.examples)), *((n, percent(share)) for n, share in shares)])
