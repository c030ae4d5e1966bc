"""``compare``: the 2012 paper's experiment, with the controls of its findings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from jointnlg.comparison.analysis import analyse, rows_of
from jointnlg.comparison.closed import Closed
from jointnlg.comparison.conditions import ENV, MATCHED, PAPER, SCRIPTED, Condition, plan_conditions
from jointnlg.comparison.controls import plan_controls
from jointnlg.comparison.plans import read_plan
from jointnlg.comparison.report import write_report
from jointnlg.comparison.software import Software
from jointnlg.comparison.study import TEST_EPISODES, Study, claimed
from jointnlg.comparison.workers import workers
from jointnlg.core import limits
from jointnlg.core.arguments import FilePath, checked, require_between
from jointnlg.core.settings import Source
from jointnlg.core.storage import Json
from jointnlg.dialogue.settings import EnvSettings, env_settings

REALISERS = ("bn", "hmm")
SEEDS = 10
# Unless seeds are asked for, the controls get fewer, and so do the conditions on which no claim
# rests. Fewer seeds widen an interval, where fewer episodes would bias its mean.
CONTROL_SEEDS, BASELINE_SEEDS = 4, 3
_BASELINES = (MATCHED, "sampling", "random", SCRIPTED)
# The settings that flags and the preset put in the place of those in a file.
_OVERRIDDEN = ("episodes", "mode", "policy")
_OF_PRESET = ("content_temperature", "probability", "weight")


def seeds_of(conditions: Sequence[Condition], seeds: int | None) -> list[int]:
    """Return how many seeds each condition gets."""
    if seeds or not any(each.control for each in conditions):
        return [seeds or SEEDS] * len(conditions)
    fewer = dict.fromkeys(_BASELINES, BASELINE_SEEDS)
    return [CONTROL_SEEDS if each.control else fewer.get(each.mode, SEEDS) for each in conditions]


def _listed(sources: object) -> Sequence[object]:
    if isinstance(sources, str):
        return [name.strip() for name in sources.split(",") if name.strip()]
    return sources if isinstance(sources, list | tuple) else [sources]


@checked
def compare(
    realisers: Source | object | Sequence[Source | object] = REALISERS,
    *,
    out: FilePath | None = None,
    agent: Source | object | Sequence[Source | object] = (),
    env: Source | EnvSettings = ENV,
    policy: str | None = None,
    preset: str | None = None,
    corpus: FilePath | None = None,
    words: FilePath | None = None,
    seeds: int | None = None,
    controls: bool | None = None,
    episodes: int | None = None,
    test_episodes: int = TEST_EPISODES,
    jobs: int | None = None,
    scheduler: str | object | None = None,
    progress: bool = False,
    encoding: str | None = None,
) -> Json:
    """Run the 2012 paper's experiment, and write its report.

    A condition is one realiser with one way of learning, and a trial is a condition with one seed.
    The same call goes on from the trials that the folder holds, and may ask for more seeds. A
    folder that was made under other rules gives its stored figures, and gains no trial.

    Args:
        realisers: The models of wording, each in a form that ``train`` takes.
        out: The folder for the trials and the report. The default is a fresh one in ``runs/``.
        agent: The hierarchy's settings, or a list of those and other agents to compare with it.
        env: A name, a settings file, a world file or a dictionary of settings.
        policy: How the hierarchy chooses wording: ``"anchored"``, ``"argmax"`` or ``"matched"``.
        preset: ``"paper-2012"`` takes the learner ``hsmq``, and the settings that are nearest
            to the paper's.
        corpus: Human instructions to fit on and to score against, in place of the built-in tables.
        words: A file of your own words, which extends the grammar.
        seeds: How many trials each condition and each control gets. The default is 10, but 4 for
            the controls and, when those are run, 3 for ``matched`` and the lesser baselines.
        controls: Whether to run the controls, without which some verdicts are withheld. The
            default is to run them, unless the folder was begun without them.
        episodes: How many dialogues a trial trains on, in place of the agents' settings.
        test_episodes: How many unseen worlds a trial is scored in.
        jobs: How many processes to use. The default is one for each core.
        scheduler: The address of a Dask scheduler, to use in place of this machine's cores.
        progress: Whether to show a progress bar on standard error.
        encoding: The encoding of text files that are not Unicode, in place of a guess.

    Returns:
        What results.json holds, with the folder under ``out`` and failed trials under ``failures``.
    """
    if seeds is not None:
        require_between("seeds", seeds, 1, limits.SEEDS)
    require_between("test episodes", test_episodes, 50, limits.TEST_EPISODES)
    realisers, agents = _listed(realisers), _listed(agent)
    if closed := Closed.at(out, "comparison"):
        first, overridden = (
            closed.plan.conditions[0],
            (*_OVERRIDDEN, *(_OF_PRESET if preset else ())),
        )
        if tuple(realisers) != REALISERS:
            closed.require_sources("realiser", realisers, ())
        closed.require_sources("agent", agents, overridden)
        closed.require_sources("env", [] if env == ENV else [env], overridden)
        closed.require_flags(episodes, test_episodes, corpus)
        closed.require("--policy", policy in (None, first.policy))
        is_papers = preset == PAPER and first.env.reward.probability == "raw"
        closed.require("--preset", preset is None or is_papers)
        return _stored_results(closed, seeds, controls)
    conditions = plan_conditions(realisers, agents, env_settings(env), preset, policy, episodes)
    if controls is None:  # A comparison that is begun goes on as it was.
        begun = None if out is None else read_plan(Path(out), "comparison")
        controls = begun is None or any(each.control for each in begun.conditions)
    if controls:
        conditions += plan_controls(conditions)
    require_between("episodes", max(c.agent.episodes for c in conditions), 0, limits.EPISODES)
    with workers(jobs, scheduler, Software.of(conditions)) as spread:
        study = Study.of("comparison", conditions, corpus, words, test_episodes)
        with claimed(out, "compare", progress) as folder:
            trials, failures = study.run(seeds_of(conditions, seeds), folder, spread, progress)
            results = analyse(study.plan.conditions, trials)
            results |= study.facts(seeds or SEEDS, failures)
            results.update(other_rules=[], preset=preset)
            write_report(folder, results, study.plan.conditions, trials)
    return results | {"out": str(folder)}


def _stored_results(closed: Closed, seeds: int | None, controls: bool | None) -> Json:
    """Report a comparison of other rules. If it has trials of several, the rest stand apart."""
    conditions = [c for c in closed.plan.conditions if controls is not False or not c.control]
    closed.require("--controls", not controls or any(each.control for each in conditions))
    (_, trials), *others = closed.by_rules(conditions, seeds).items()
    apart = [row | {"rules": rules} for rules, own in others for row in rows_of(conditions, own)]
    results = analyse(conditions, trials) | {"other_rules": apart, "preset": closed.reported.preset}
    results |= closed.facts(trials)
    write = partial(write_report, closed.folder, results, conditions, trials)
    return closed.report(results, "report.html", write)
