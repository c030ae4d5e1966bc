"""``compare``: the 2012 paper's experiment, with the controls of its findings."""

from collections.abc import Sequence
from pathlib import Path

from jointnlg import limits
from jointnlg.arguments import FilePath, checked, require_between
from jointnlg.comparison.analysis import analyse
from jointnlg.comparison.conditions import EXPERT, Condition, plan_conditions
from jointnlg.comparison.controls import plan_controls
from jointnlg.comparison.report import write_report
from jointnlg.comparison.software import Software
from jointnlg.comparison.study import TEST_EPISODES, Study, claimed, read_plan
from jointnlg.comparison.workers import workers
from jointnlg.dialogue.settings import EnvSettings, default_settings, env_settings
from jointnlg.runs.record import library_versions
from jointnlg.settings import Source
from jointnlg.storage import Json

SEEDS = 10
# Unless seeds are asked for, the controls get this many, and so do the two baselines on which no
# verdict rests. Fewer seeds widen an interval, where fewer episodes would bias its mean.
FEWER_SEEDS = 4
_UNJUDGED = ("sampling", "random")


def seeds_of(conditions: Sequence[Condition], seeds: int | None) -> list[int]:
    """Return how many seeds each condition gets."""
    if seeds or not any(each.control for each in conditions):
        return [seeds or SEEDS] * len(conditions)
    return [FEWER_SEEDS if c.control or c.mode in _UNJUDGED else SEEDS for c in conditions]


def _with_controls(
    conditions: list[Condition], controls: bool | None, begun: Sequence[Condition]
) -> list[Condition]:
    """Add the controls. Unless told otherwise, a begun comparison goes on as it was."""
    if controls is None:
        if begun and all(each.mode != EXPERT for each in begun):  # as the first release's are
            return [each for each in conditions if each.mode != EXPERT]
        controls = not begun or any(each.control for each in begun)
    return conditions + plan_controls(conditions) if controls else conditions


def _listed(sources: object) -> Sequence[object]:
    if isinstance(sources, str):
        return [name.strip() for name in sources.split(",") if name.strip()]
    return sources if isinstance(sources, list | tuple) else [sources]


@checked
def compare(
    realisers: Source | object | Sequence[Source | object] = ("bn", "hmm"),
    *,
    out: FilePath | None = None,
    agent: Source | object | Sequence[Source | object] = "hsmq",
    env: Source | EnvSettings = "navigate",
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
    The same call goes on from the trials that the folder holds, and may ask for more seeds. It
    keeps the version of the task that the folder was begun with.

    Args:
        realisers: The models of wording, each in a form that ``train`` takes.
        out: The folder for the trials and the report. The default is a fresh one in ``runs/``.
        agent: The hierarchy's settings, or a list of those and other agents to compare with it.
        env: A name, a settings file, a world file or a dictionary of settings.
            ``"navigate-v0"`` and ``"treasure-hunt-v0"`` are the tasks of the first release.
        policy: How the hierarchy chooses wording: ``"anchored"`` or ``"argmax"``.
        preset: ``"paper-2012"`` takes the settings that are nearest to the paper's.
        corpus: Human instructions to fit on and to score against, in place of the built-in tables.
        words: A file of your own words, which extends the grammar.
        seeds: How many trials each condition and each control gets. The default is 10, but 4 for
            the controls and, when those are run, for the baselines ``sampling`` and ``random``.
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
    stored = None if out is None else read_plan(Path(out), "comparison")
    begun = [Condition.model_validate(each) for each in stored["conditions"]] if stored else []
    task = env_settings(env, default_settings(begun[0].env.version) if begun else None)
    conditions = plan_conditions(_listed(realisers), _listed(agent), task, preset, policy, episodes)
    conditions = _with_controls(conditions, controls, begun)
    require_between("episodes", max(c.agent.episodes for c in conditions), 0, limits.EPISODES)
    with workers(jobs, scheduler, Software.of(conditions)) as spread:
        study = Study.of("comparison", conditions, corpus, words, test_episodes)
        with claimed(out, "compare", progress) as folder:
            trials, failures = study.run(seeds_of(conditions, seeds), folder, spread, progress)
            results = analyse(conditions, trials) | {
                "failures": failures,
                "preset": preset,
                "seeds": seeds or SEEDS,
                "test_episodes": test_episodes,
                "corpus": study.plan["corpus"],
                "libraries": library_versions(),
            }
            write_report(folder, results, conditions, trials)
    return results | {"out": str(folder)}
