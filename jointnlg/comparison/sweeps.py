"""``sweep``: trains and scores every combination of some settings' values."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from jointnlg.comparison.analysis import summary_of
from jointnlg.comparison.closed import RESULTS_FORMATS, RESULTS_VERSION, Closed
from jointnlg.comparison.conditions import AGENT, ENV
from jointnlg.comparison.grid import is_grid_of, plan_points, read_grid
from jointnlg.comparison.paired_results import Trials
from jointnlg.comparison.plans import Entry
from jointnlg.comparison.report_tables import as_csv, as_text
from jointnlg.comparison.software import Software
from jointnlg.comparison.study import TEST_EPISODES, Study, claimed
from jointnlg.comparison.sweep_figure import draw_sweep
from jointnlg.comparison.workers import workers
from jointnlg.core import limits
from jointnlg.core.arguments import FilePath, checked, require_between
from jointnlg.core.plotting import image
from jointnlg.core.settings import Source
from jointnlg.core.storage import Json, write_atomically, write_json
from jointnlg.dialogue.settings import EnvSettings

REALISER, SEEDS = "bn", 3


@checked
def sweep(
    vary: Mapping[str, Any] | Sequence[str] | str = (),
    *,
    out: FilePath | None = None,
    realiser: Source | object = REALISER,
    agent: Source | object = AGENT,
    env: Source | EnvSettings = ENV,
    corpus: FilePath | None = None,
    words: FilePath | None = None,
    seeds: int = SEEDS,
    episodes: int | None = None,
    test_episodes: int = TEST_EPISODES,
    jobs: int | None = None,
    scheduler: str | object | None = None,
    progress: bool = False,
    encoding: str | None = None,
) -> Json:
    """Train and score a run for each combination of the values, with each seed.

    The same call goes on from the runs that the folder holds, and may ask for more seeds. A folder
    that was made under other rules gives its stored figures, and gains no run.

    Args:
        vary: Each key's values, as ``{"agent.temperature": [1, 3]}`` or as
            ``["agent.temperature=1,3"]``. A key is ``realiser``, ``agent`` or ``env``, or the
            dotted path to a setting in one of them.
        out: The folder for the tables and the plot. The default is a fresh one in ``runs/``.
        realiser: The model of wording whose settings are changed, in a form that ``train`` takes.
        agent: The learner, likewise.
        env: The environment, likewise.
        corpus: Human instructions to fit on and to score against, in place of the built-in tables.
        words: A file of your own words, which extends the grammar.
        seeds: How many runs each combination gets.
        episodes: How many dialogues a run trains on, in place of the agent's setting.
        test_episodes: How many unseen worlds a run is scored in, under its own settings.
        jobs: How many processes to use. The default is one for each core.
        scheduler: The address of a Dask scheduler, to use in place of this machine's cores.
        progress: Whether to show a progress bar on standard error.
        encoding: The encoding of text files that are not Unicode, in place of a guess.

    Returns:
        What results.json holds: under ``points``, each combination's values and mean scores, with
        ``intervals`` and ``by_seed``. ``failures`` lists failed runs, and ``out`` is the folder.
    """
    require_between("seeds", seeds, 1, limits.SEEDS)
    require_between("test episodes", test_episodes, 50, limits.TEST_EPISODES)
    sources = {"realiser": realiser, "agent": agent, "env": env}
    if closed := Closed.at(out, "sweep"):
        stored = closed.plan.conditions
        closed.require(
            "--vary", not vary or is_grid_of(read_grid(vary), [c.values for c in stored])
        )
        overridden = ["episodes", *(key.rpartition(".")[2] for key in stored[0].values)]
        for (part, source), usual in zip(sources.items(), (REALISER, AGENT, ENV), strict=True):
            if source != usual and part not in stored[0].values:
                closed.require_sources(part, [source], overridden)
        closed.require_flags(episodes, test_episodes, corpus)
        trials, *_ = closed.by_rules(stored, seeds if vary or seeds != SEEDS else None).values()
        results = _tabulated(stored, trials) | closed.facts(trials)
        return closed.report(results, "plot.svg", partial(_write, closed.folder, results))
    conditions = plan_points(read_grid(vary), sources, seeds, episodes)
    with workers(jobs, scheduler, Software.of(conditions)) as spread:
        study = Study.of("sweep", conditions, corpus, words, test_episodes)
        with claimed(out, "sweep", progress) as folder:
            done, failures = study.run([seeds] * len(conditions), folder, spread, progress)
            results = _tabulated(study.plan.conditions, done) | study.facts(seeds, failures)
            _write(folder, results)
    return results | {"out": str(folder)}


def _tabulated(points: Sequence[Entry], trials: Trials) -> Json:
    rows = [each.values | summary_of(trials[each.name]) for each in points]
    return {"keys": list(points[0].values), "points": rows}


def _write(folder: Path, results: Json) -> None:
    write_json(folder / "results.json", RESULTS_FORMATS["sweep"], RESULTS_VERSION, results)
    runs, means = [], []
    for point in results["points"]:
        values = {
            key: as_text(point[key]) if isinstance(point[key], list | dict) else point[key]
            for key in results["keys"]
        }
        runs += [values | each for each in point["by_seed"]]
        means.append(point | values)
    write_atomically(folder / "results.csv", as_csv(runs))
    write_atomically(folder / "means.csv", as_csv(means))
    figure = draw_sweep(results["points"], results["keys"])
    for kind in ("png", "svg"):
        write_atomically(folder / f"plot.{kind}", image(figure, kind))
