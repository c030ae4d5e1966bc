"""``world``, ``instruct`` and ``follow``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import jointnlg
from jointnlg.cli import options
from jointnlg.cli.options import percent, print_json, print_table
from jointnlg.core.outputs import check_output
from jointnlg.core.storage import write_atomically

World = Annotated[Path, Option(metavar="FILE", help="A drawn world, or a SAIL map.")]
_WORLDS = "A floor plan, a drawn world or a SAIL map"
OwnWorld = Annotated[Path, Option(metavar="FILE", help=f"{_WORLDS}.")]


def world(
    file: Annotated[Path, Argument(metavar="FILE", help=f"{_WORLDS}.")],
    picture: Annotated[Path | None, Option(metavar="FILE", help="Draw it in a PNG.")] = None,
    replace: options.Replace = False,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Say what a world holds, how much of it can be reached, and what is wrong with it."""
    check_output(picture, "picture", replace, [file])
    plan = jointnlg.load_world(file, encoding=encoding)
    found = plan.summary()
    if picture is not None:
        from jointnlg.render.plans import world_picture

        write_atomically(picture, world_picture(plan))
    if as_json:
        print_json(found)
        return
    rows = [("levels", ", ".join(f"{level:g}" for level in found["levels"]))]
    rows += [(name, str(found[name])) for name in ("rooms", "doors")]
    rows += [("reachable", percent(found["reachable"])), ("problems", str(len(found["problems"])))]
    print_table(rows)
    for number, each in enumerate(found["problems"], 1):
        level = "" if each["level"] is None else f"level {each['level']:g}"
        where = ", at ".join(filter(None, (level, ",".join(map(str, each["place"] or ())))))
        print(f"{number:2}. {each['problem']}" + f" ({where})" * bool(where))


def instruct(
    run: options.RunFolder,
    world: OwnWorld,
    start: Annotated[
        str,
        Option(
            "--from",
            metavar="PLACE",
            help="A name, a number, a kind or x,y; may end in 'facing east'.",
        ),
    ],
    goal: Annotated[
        str, Option("--to", metavar="PLACE", help="Likewise. Of several, the nearest.")
    ],
    familiar: Annotated[
        bool, Option("--familiar/--unfamiliar", help="Whether the follower knows rooms by name.")
    ] = False,
    step_free: Annotated[
        bool, Option("--step-free", help="Take lifts and ramps, and no stairs or escalators.")
    ] = False,
    units: Annotated[
        str | None, Option(metavar="metres|feet", help="For the words. [default: the run's]")
    ] = None,
    geojson: Annotated[
        Path | None, Option(metavar="FILE", help="Write the steps and their lines.")
    ] = None,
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
        world,
        start,
        goal,
        familiar=familiar,
        step_free=step_free,
        units=units,
        seed=seed,
        picture=picture,
        geojson=geojson,
        replace=replace,
        encoding=encoding,
    )
    if as_json:
        print_json(asdict(found))
        return
    if draw:
        print(found.map, end="\n\n")
    print(found.start)
    for number, words in enumerate(found.instructions, 1):
        print(f"{number:2}. {words}")
    for note in found.notes:
        print(f"Note: {note}")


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
