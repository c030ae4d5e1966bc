"""The commands. Each imports what it needs when it runs, so that ``--help`` is quick."""

import io
import sys

import typer

from jointnlg.cli import acts, benchmark, comparison, corpus, people, runs, workbench, worlds
from jointnlg.core.errors import JointNLGError
from jointnlg.core.storage import one_command

app = typer.Typer(
    help="Learn to give navigation instructions.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _command in (
    runs.train,
    runs.evaluate,
    runs.demo,
    runs.draw,
    worlds.world,
    worlds.instruct,
    worlds.follow,
    comparison.compare,
    workbench.sweep,
    workbench.plot,
    comparison.naturalness,
    benchmark.benchmark,
    people.play,
    people.rate,
):
    app.command()(_command)
app.add_typer(corpus.app, name="corpus")
app.add_typer(acts.app, name="acts")
app.add_typer(people.app, name="logs")


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # whose encoding may lack a user's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with one_command():
            app(arguments, prog_name="jointnlg")
    except (JointNLGError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
