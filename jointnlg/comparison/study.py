"""Runs every condition with every seed, keeping each finished trial in a folder."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jointnlg import limits
from jointnlg.arguments import FilePath, checked, require_between
from jointnlg.comparison.analysis import analyse
from jointnlg.comparison.conditions import Condition, plan_conditions
from jointnlg.comparison.paired_results import Trials
from jointnlg.comparison.report import write_report
from jointnlg.comparison.trials import prepare, run_trial
from jointnlg.comparison.workers import Calls, Results, workers
from jointnlg.corpora.loading import load_tables
from jointnlg.corpora.tables import Tables
from jointnlg.dialogue.settings import EnvSettings, default_settings, env_settings
from jointnlg.errors import StorageError
from jointnlg.evaluation.naturalness import require_speakers
from jointnlg.language.extending import load_grammar
from jointnlg.language.grammar import Grammar
from jointnlg.progress import tracked
from jointnlg.runs.record import RunRecord, library_versions
from jointnlg.runs.settings import VERSION, migrate
from jointnlg.settings import Source, difference, validate
from jointnlg.storage import (
    Json,
    claim,
    contents,
    fresh_folder,
    read_json,
    reporting_damage,
    write_json,
)

TRIAL_VERSION = 1
PLAN = "comparison.json"
TEST_EPISODES = 500


@dataclass(frozen=True)
class Study:
    """A study holds a comparison's conditions, fitted and ready to be sent to workers."""

    conditions: Sequence[Condition]
    records: Sequence[RunRecord]  # an untrained run for each condition
    plan: Json  # all that the results depend on, apart from the seed

    @classmethod
    def of(
        cls, conditions: Sequence[Condition], tables: Tables, grammar: Grammar, test_episodes: int
    ) -> "Study":
        require_speakers(tables)
        plan = {
            "corpus": {"name": tables.corpus, "checksum": tables.checksum},
            "space": grammar.checksum,
            "jointnlg": library_versions()["jointnlg"],
            "test_episodes": test_episodes,
            "conditions": [each.model_dump(mode="json") for each in conditions],
        }
        return cls(conditions, [prepare(each, tables, grammar) for each in conditions], plan)

    def run(
        self, seeds: int, folder: Path, spread: Callable[[Calls], Results], progress: bool
    ) -> tuple[Trials, list[Json]]:
        """Return the finished trials of each condition by seed, and the failures."""
        self._open(folder)
        order = [(number, seed) for seed in range(seeds) for number in range(len(self.conditions))]
        done: dict[int, Json | str] = {}
        files, calls, tests = [], {}, self.plan["test_episodes"]
        for key, (number, seed) in enumerate(order):
            mode = self.conditions[number].mode
            files.append(folder / "trials" / f"{number}-{mode}-seed{seed}.json")
            try:
                done[key] = read_json(files[key], "trial", TRIAL_VERSION)
            except StorageError:  # one that is missing or damaged is run again
                calls[key] = partial(run_trial, self.records[number], mode, tests, seed)
        for key, result in tracked(
            spread(calls), len(calls), "Comparing", progress and bool(calls)
        ):
            if not isinstance(result, str):
                write_json(files[key], "trial", TRIAL_VERSION, result)
            done[key] = result
        trials: dict[str, dict[int, Json]] = {each.name: {} for each in self.conditions}
        failures = []
        for key, (number, seed) in enumerate(order):
            name, result = self.conditions[number].name, done[key]
            if isinstance(result, str):
                failures.append({"condition": name, "seed": seed, "error": result})
            else:
                trials[name][seed] = result
        return trials, failures

    def _open(self, folder: Path) -> None:
        found = contents(folder)
        if stored := _read_plan(folder):
            if place := difference(stored, self.plan):
                raise StorageError(
                    f"{folder} holds another comparison: it differs in {place}. "
                    "Repeat its command to go on with it, or choose another --out."
                )
        elif found:
            raise StorageError(f"{folder} already holds {found[0]}. Choose another --out.")
        else:
            write_json(folder / PLAN, "comparison", VERSION, self.plan)
        (folder / "trials").mkdir(exist_ok=True)


def _read_plan(folder: Path) -> Json | None:
    if PLAN not in contents(folder):
        return None
    with reporting_damage(folder / PLAN) as path:
        return read_json(path, "comparison", VERSION, _upgrade)


def _usual_task(out: FilePath | None) -> EnvSettings | None:
    """Return the default task in the version of the comparison that the folder holds, if any."""
    stored = None if out is None else _read_plan(Path(out))
    for condition in stored["conditions"] if stored else ():
        return default_settings(validate(EnvSettings, condition["env"], PLAN).version)
    return None


def _upgrade(plan: Json, version: int) -> Json:
    if version == 1:  # which had only the -v0 tasks, and every release gives those alike
        plan = plan | {"jointnlg": library_versions()["jointnlg"]}
    found = (validate(Condition, migrate(each, version), PLAN) for each in plan["conditions"])
    return plan | {"conditions": [each.model_dump(mode="json") for each in found]}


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
    seeds: int = 10,
    episodes: int | None = None,
    test_episodes: int = TEST_EPISODES,
    jobs: int | None = None,
    scheduler: str | object | None = None,
    progress: bool = False,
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
        seeds: How many trials each condition gets.
        episodes: How many dialogues a trial trains on, in place of the agents' settings.
        test_episodes: How many unseen worlds a trial is scored in.
        jobs: How many processes to use. The default is one for each core.
        scheduler: The address of a Dask scheduler, to use in place of this machine's cores.
        progress: Whether to show a progress bar on standard error.

    Returns:
        What results.json holds, with the folder under ``out`` and failed trials under ``failures``.
    """
    require_between("seeds", seeds, 1, limits.SEEDS)
    require_between("test episodes", test_episodes, 50, limits.TEST_EPISODES)
    task = env_settings(env, _usual_task(out))
    conditions = plan_conditions(_listed(realisers), _listed(agent), task, preset, policy, episodes)
    require_between("episodes", max(c.agent.episodes for c in conditions), 0, limits.EPISODES)
    grammar = load_grammar(words, task.version)
    tables = load_tables(corpus, grammar)
    with workers(jobs, scheduler) as spread:
        study = Study.of(conditions, tables, grammar, test_episodes)
        folder = fresh_folder("compare") if out is None else Path(out)
        if progress and out is None:
            print(f"If this is interrupted, --out {folder} goes on with it.", file=sys.stderr)
        with claim(folder):
            trials, failures = study.run(seeds, folder, spread, progress)
            results = analyse(conditions, trials) | {
                "failures": failures,
                "preset": preset,
                "seeds": seeds,
                "test_episodes": test_episodes,
                "corpus": study.plan["corpus"],
                "libraries": library_versions(),
            }
            write_report(folder, results, conditions, trials)
    return results | {"out": str(folder)}
