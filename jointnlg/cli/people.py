"""``play``, ``rate``, ``logs report`` and ``logs export``."""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import jointnlg
from jointnlg.cli import options
from jointnlg.cli.options import print_json
from jointnlg.core.errors import SettingsError
from jointnlg.core.extras import require
from jointnlg.core.storage import claim

if TYPE_CHECKING:
    from jointnlg.agents.protocol import Instructor
    from jointnlg.studies.games import Games
    from jointnlg.studies.log import Log, System
    from jointnlg.studies.ratings import Ratings

app = typer.Typer(
    help="Read the logs of `play` and `rate`.", no_args_is_help=True, rich_markup_mode=None
)

Port = Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free one.")]
Host = Annotated[
    str, Option(metavar="ADDRESS", help="To listen on. 0.0.0.0 opens it to the network.")
]
Names = Annotated[
    list[str] | None,
    Option("--name", metavar="HOST", help="A name by which browsers reach the server."),
]
LogOption = Annotated[
    Path | None,
    Option(
        "--log",
        metavar="DIR",
        help="The study's folder. [default: that of these systems in runs/, or a fresh one]",
    ),
]
LogFolder = Annotated[
    Path,
    Argument(metavar="LOG", help="The --log of `play` or `rate`, or a copy of its log.sqlite."),
]
Pilot = Annotated[bool, Option("--scripted", help="Mark all that is logged as not from people.")]
Scripted = Annotated[
    bool, Option("--scripted", help="Read what scripts did, and not what people did.")
]


Study = Callable[["Log"], "Games | Ratings"]


def _serve(
    prepare: Callable[[Sequence[str], list[str]], Study],
    systems: Sequence[tuple[Path, "System"]],
    log: Path | None,
    address: tuple[str, int],
    hosts: Sequence[str] | None,
    scripted: bool,
    as_json: bool,
    todays: Mapping[str, str],
) -> None:
    """Serve the study in the ``log`` folder, or else the one that these systems already have.

    ``systems`` has each one's path and identity. ``prepare`` gets their names and a list for notes.
    It runs before a new log is made, so that bad input leaves nothing behind. ``todays`` has the
    systems' checksums by those that an earlier release gave them.
    """
    from jointnlg.studies.log import FILE, Log
    from jointnlg.studies.server import listen, make_app, server_of
    from jointnlg.studies.systems import name_systems, study_of

    paths, known_by = zip(*systems, strict=True)
    log, stored, notes = log or study_of(paths, known_by, todays), {}, list[str]()
    with ExitStack() as stack:
        listener = stack.enter_context(listen(*address))

        def open_log() -> tuple[Path, Log]:
            folder = stack.enter_context(options.output_folder(log, "people", "--log"))
            stack.enter_context(claim(folder, "--log"))
            return folder, stack.enter_context(closing(Log(folder, create=True)))

        if begun := open_log() if log and (log / FILE).is_file() else None:
            begun[1].replace_checksums(todays)
            stored = begun[1].systems()
        names = name_systems(paths, known_by, stored)
        make = prepare(names, notes)
        folder, opened = begun or open_log()
        server = server_of(make_app(make(opened), [*(hosts or ()), address[0]], scripted))
        host = f"[{address[0]}]" if ":" in address[0] else address[0]
        url = f"http://{host}:{listener.getsockname()[1]}/"
        which = "The study goes on" if stored else "A new study begins"
        status = f"{which} in {folder}, with {', '.join(names)}. Ctrl-C stops the server."
        print(*notes, status, sep="\n", file=sys.stderr)
        found = {"url": url, "log": str(folder), "systems": names, "notes": notes}
        print(json.dumps(found) if as_json else f"Open {url}", flush=True)
        server.run([listener])


def play(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Players are spread over these.")],
    env: Annotated[
        str | None, Option(metavar="NAME|FILE", help="In place of the first run's.")
    ] = None,
    port: Port = 8000,
    host: Host = "127.0.0.1",
    name: Names = None,
    log: LogOption = None,
    seed: options.Seed = 0,
    scripted: Pilot = False,
    allow_import: options.AllowImport = False,
    as_json: options.AsJson = False,
    encoding: options.Encoding = None,
) -> None:
    """Let people follow trained policies in a browser."""
    require("play", "`play`", "fastapi", "uvicorn")
    from jointnlg.runs.run import agent_of, settings_of
    from jointnlg.studies.games import Games
    from jointnlg.studies.systems import system_of

    agents: list[Instructor] = []
    for folder in runs:
        run = jointnlg.load(folder, allow_import=allow_import)
        shared = agents[0].env.simulation.settings if agents else settings_of(run, env)
        agents.append(agent_of(run, shared))
    settings = agents[0].env.simulation.settings
    if settings.plan:
        settings.plan.require_grid("the browser game")
    systems = [(folder, system_of(folder, settings, seed)) for folder in runs]

    def prepare(names: Sequence[str], _: list[str]) -> Study:
        by_name = dict(zip(names, agents, strict=True))
        checksums = {name: each.checksum for name, (_, each) in zip(names, systems, strict=True)}
        return lambda opened: Games(opened, by_name, checksums, seed)

    _serve(prepare, systems, log, (host, port), name, scripted, as_json, {})


def rate(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Two or more systems' outputs.")],
    acts: Annotated[
        Path | None,
        Option(metavar="FILE", help="What plain lines answer: a corpus, or an act on each line."),
    ] = None,
    pairs: Annotated[int, Option(min=1, max=1000, metavar="N", help="In a rater's round.")] = 10,
    port: Port = 8000,
    host: Host = "127.0.0.1",
    name: Names = None,
    log: LogOption = None,
    scripted: Pilot = False,
    as_json: options.AsJson = False,
    tokenised: Annotated[
        bool,
        Option("--tokenised", help='Show RNNLG\'s tokens, such as "room -s", as ordinary text.'),
    ] = False,
    encoding: options.Encoding = None,
) -> None:
    """Let people rate systems' sentences blind. It reads what `acts score` reads."""
    require("play", "`rate`", "fastapi", "uvicorn")
    from jointnlg.migrations.logs import former_checksums
    from jointnlg.studies.log import System
    from jointnlg.studies.pairs import pairs_of
    from jointnlg.studies.ratings import Ratings
    from jointnlg.studies.submissions import read_submissions

    if len(files) < 2:
        raise SettingsError("a rating needs the files of at least two systems.")
    outputs = read_submissions(files, acts)
    systems = [(each.path, System(each.checksum())) for each in outputs]
    todays = {old: each.checksum for path, each in systems for old in former_checksums(path)}

    def prepare(names: Sequence[str], notes: list[str]) -> Study:
        items = pairs_of(dict(zip(names, outputs, strict=True)), notes, tokenised)
        checksums = {name: each.checksum for name, (_, each) in zip(names, systems, strict=True)}
        return lambda opened: Ratings(opened, checksums, items, pairs)

    _serve(prepare, systems, log, (host, port), name, scripted, as_json, todays)


@app.command()
def report(log: LogFolder, scripted: Scripted = False, as_json: options.AsJson = False) -> None:
    """Set the simulator beside what people did, and test the ratings."""
    from jointnlg.cli.findings import print_findings
    from jointnlg.studies import findings
    from jointnlg.studies.records import read_records

    (print_json if as_json else print_findings)(findings.report(read_records(log, scripted)))


@app.command()
def export(
    log: LogFolder,
    out: options.Out = None,
    scripted: Scripted = False,
    as_json: options.AsJson = False,
) -> None:
    """Write corpus.csv for --corpus, env.toml for --env, and the games and ratings as tables."""
    from jointnlg.studies import exports
    from jointnlg.studies.records import read_records

    records = read_records(log, scripted)
    with options.output_folder(out, "export") as out:
        files, notes = exports.export(records, out)
    if as_json:
        print_json({"out": str(out), "who": records.who, "files": files, "notes": notes})
    else:
        print(*notes, *(f"Wrote {out / name}, from {records.who}" for name in files), sep="\n")
