"""``sweep`` and ``plot``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import jointnlg
from jointnlg.cli import options
from jointnlg.cli.comparison import Jobs, Scheduler, TestEpisodes, exit_on_failures
from jointnlg.cli.options import print_json, print_table


def sweep(
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=A,B",
            help="A setting and its values, as in agent.temperature=1,3 or realiser=bn,hmm. "
            "Repeat it to try every combination.",
        ),
    ] = None,
    out: options.Out = None,
    realiser: Annotated[str, Option(metavar="NAME|FILE", help="The model of wording.")] = "bn",
    agent: Annotated[str, Option(metavar="NAME|FILE", help="The learner.")] = "hierarchy",
    env: Annotated[str, Option(metavar="NAME|FILE", help="The task or its world.")] = "navigate",
    corpus: options.Corpus = None,
    words: options.Words = None,
    seeds: Annotated[int, Option(min=1, metavar="N", help="Runs of each combination.")] = 3,
    episodes: options.Episodes = None,
    test_episodes: TestEpisodes = 500,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Train and score every combination of some settings, and write tables and a plot.

    The same command goes on with an interrupted sweep. The exit status is 1 if a run fails.
    """
    from jointnlg.comparison.report_tables import sweep_table

    results = jointnlg.sweep(
        vary or (),
        out=out,
        realiser=realiser,
        agent=agent,
        env=env,
        corpus=corpus,
        words=words,
        seeds=seeds,
        episodes=episodes,
        test_episodes=test_episodes,
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
    )
    if as_json:
        print_json(results)
    else:
        table = sweep_table(results, intervals=False)
        print_table([table.header, *table.rows])
        if any(point["strangers"] for point in results["points"]):
            print("\nScores are for strangers to the building, unless a heading says otherwise.")
        print(f"\nresults.csv, means.csv and plot.png are in {results['out']}")
    exit_on_failures(results)


def plot(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Folders that `train` made.")],
    out: Annotated[Path, Option(metavar="FILE", help="The figure: .png, .svg or .pdf.")],
    replace: options.Replace = False,
    as_json: options.AsJson = False,
) -> None:
    """Draw the learning curves of several runs in one figure."""
    labels = jointnlg.plot(runs, out, replace=replace)
    if as_json:
        print_json({"out": str(out), "runs": labels})
    else:
        print(f"The curves of {', '.join(labels)} are in {out}")
