"""``play``, ``rate``, ``logs report`` and ``logs export``."""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import jointnlg
from jointnlg.cli import options
from jointnlg.cli.options import print_json
from jointnlg.errors import SettingsError
from jointnlg.extras import require
from jointnlg.storage import claim

if TYPE_CHECKING:
    from jointnlg.agents.protocol import Instructor
    from jointnlg.play.games import Games
    from jointnlg.play.log import Log
    from jointnlg.play.ratings import Ratings

app = typer.Typer(
    help="Read the logs of `play` and `rate`.", no_args_is_help=True, rich_markup_mode=None
)

Port = Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free one.")]
Host = Annotated[
    str, Option(metavar="ADDRESS", help="To listen on. 0.0.0.0 opens it to the network.")
]
Names = Annotated[
    list[str] | None, Option("--name", metavar="HOST", help="A name that this machine goes by.")
]
LogOption = Annotated[
    Path | None, Option("--log", metavar="DIR", help="[default: a fresh folder in runs/]")
]
LogFolder = Annotated[Path, Argument(metavar="LOG", help="The --log of `play` or `rate`.")]
Pilot = Annotated[bool, Option("--scripted", help="Mark all that is logged as not from people.")]
Scripted = Annotated[
    bool, Option("--scripted", help="Read what scripts did, and not what people did.")
]


def _named(paths: Sequence[Path]) -> dict[str, Path]:
    """Name each system by the last part of its path, or by more of it where those clash."""
    for parts in range(1, 4):
        names = ["/".join(path.resolve().parts[-parts:]).removesuffix(".jsonl") for path in paths]
        if len({*names}) == len(paths):
            return dict(zip(names, paths, strict=True))
    raise SettingsError("two systems have the same name. Give each once, under a name of its own.")


def _serve(
    make: Callable[["Log"], "Games | Ratings"],
    log: Path | None,
    address: tuple[str, int],
    names: Sequence[str] | None,
    scripted: bool,
    as_json: bool,
) -> None:
    from jointnlg.play.log import Log
    from jointnlg.play.server import listen, make_app, server_of

    with (
        listen(*address) as listener,
        options.output_folder(log, "people") as folder,
        claim(folder),
        closing(Log(folder, create=True)) as opened,
    ):
        host = f"[{address[0]}]" if ":" in address[0] else address[0]
        server = server_of(make_app(make(opened), [*(names or ()), address[0]], scripted))
        url = f"http://{host}:{listener.getsockname()[1]}/"
        print(
            json.dumps({"url": url, "log": str(folder)}) if as_json else f"Open {url}",
            flush=True,
        )
        print(f"The log is in {folder}. Ctrl-C stops the server.", file=sys.stderr)
        server.run([listener])


def play(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Players are spread over these.")],
    env: Annotated[
        str | None, Option(metavar="NAME|FILE", help="In place of the first run's, in its version.")
    ] = None,
    port: Port = 8000,
    host: Host = "127.0.0.1",
    name: Names = None,
    log: LogOption = None,
    seed: options.Seed = 0,
    scripted: Pilot = False,
    allow_import: options.AllowImport = False,
    as_json: options.AsJson = False,
) -> None:
    """Let people follow trained policies in a browser."""
    require("play", "`play`", "fastapi", "uvicorn")
    from jointnlg.play.games import Games
    from jointnlg.play.systems import system_checksum
    from jointnlg.runs.run import agent_of

    folders, checksums = _named(runs), {}
    agents: dict[str, Instructor] = {}
    for system, folder in folders.items():
        shared = next(iter(agents.values())).env.simulation.settings if agents else env
        agents[system] = agent = agent_of(jointnlg.load(folder, allow_import=allow_import), shared)
        checksums[system] = system_checksum(folder, agent.env.simulation.settings, seed)
    _serve(
        lambda opened: Games(opened, agents, checksums, seed),
        log,
        (host, port),
        name,
        scripted,
        as_json,
    )


def rate(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Two or more systems' outputs.")],
    pairs: Annotated[int, Option(min=1, max=1000, metavar="N", help="In a rater's round.")] = 10,
    port: Port = 8000,
    host: Host = "127.0.0.1",
    name: Names = None,
    log: LogOption = None,
    scripted: Pilot = False,
    as_json: options.AsJson = False,
) -> None:
    """Let people rate systems' sentences blind. `acts evaluate --outputs` writes such files."""
    require("play", "`rate`", "fastapi", "uvicorn")
    from jointnlg.play.ratings import Ratings, pairs_of

    if len(files) < 2:
        raise SettingsError("a rating needs the files of at least two systems.")
    named = _named(files)
    items = pairs_of(named)
    _serve(
        lambda opened: Ratings(opened, named, items, pairs),
        log,
        (host, port),
        name,
        scripted,
        as_json,
    )


@app.command()
def report(log: LogFolder, scripted: Scripted = False, as_json: options.AsJson = False) -> None:
    """Set the simulator beside what people did, and test the ratings."""
    from jointnlg.cli.findings import print_findings
    from jointnlg.play import findings

    (print_json if as_json else print_findings)(
        findings.report(findings.read_records(log, scripted))
    )


@app.command()
def export(
    log: LogFolder,
    out: options.Out = None,
    scripted: Scripted = False,
    as_json: options.AsJson = False,
) -> None:
    """Write corpus.csv for --corpus, env.toml for --env, and the games and ratings as tables."""
    from jointnlg.play import exports, findings

    records = findings.read_records(log, scripted)
    with options.output_folder(out, "export") as out:
        files, notes = exports.export(records, out), findings.report(records)["notes"]
    if as_json:
        print_json({"out": str(out), "who": records.who, "files": files, "notes": notes})
    else:
        print(*notes, *(f"Wrote {out / name}, from {records.who}" for name in files), sep="\n")
