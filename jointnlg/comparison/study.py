"""Runs conditions with their seeds, and keeps each finished trial in a folder."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jointnlg.comparison.conditions import Condition
from jointnlg.comparison.paired_results import Trials
from jointnlg.comparison.plans import Entry, Plan, read_plan, read_trial
from jointnlg.comparison.software import Software
from jointnlg.comparison.trials import prepare, run_trial
from jointnlg.comparison.workers import Calls, Results
from jointnlg.comparison.worlds import forget_worlds
from jointnlg.core.arguments import FilePath
from jointnlg.core.errors import StorageError
from jointnlg.core.progress import tracked
from jointnlg.core.rules import rules
from jointnlg.core.settings import difference
from jointnlg.core.storage import Json, claim, contents, fresh_folder, remove_partial, write_json
from jointnlg.corpora.loading import load_tables
from jointnlg.evaluation.naturalness import require_speakers
from jointnlg.language.extending import load_grammar
from jointnlg.migrations.comparisons import PLAN_VERSION, TRIAL_VERSION
from jointnlg.runs.record import RunRecord, library_versions

TEST_EPISODES = 500


@dataclass(frozen=True)
class Study:
    """A study holds the conditions of a comparison or a sweep, fitted and ready for workers."""

    kind: str  # "comparison" or "sweep", which also names the file of its plan
    conditions: Sequence[Condition]
    records: Sequence[RunRecord]  # an untrained run for each condition
    plan: Plan

    @classmethod
    def of(
        cls,
        kind: str,
        conditions: Sequence[Condition],
        corpus: FilePath | None,
        words: FilePath | None,
        test_episodes: int,
    ) -> "Study":
        """Read the corpus and the words, and fit the conditions' models."""
        grammar = load_grammar(words)
        tables = load_tables(corpus, grammar)
        require_speakers(tables)
        plan = Plan.model_validate(
            {
                "rules": rules(),
                "corpus": {"name": tables.corpus, "checksum": tables.checksum},
                "space": grammar.checksum,
                "test_episodes": test_episodes,
                "conditions": [Entry.of(each) for each in conditions],
            }
        )
        return cls(kind, conditions, list(prepare(conditions, tables, grammar)), plan)

    def facts(self, seeds: int, failures: list[Json]) -> Json:
        """Return what results.json says beside its tables."""
        return {
            "failures": failures,
            "seeds": seeds,
            "test_episodes": self.plan.test_episodes,
            "corpus": self.plan.corpus.to_json(),
            "rules": self.plan.rules,
            "libraries": library_versions(),
        }

    def run(
        self, seeds: Sequence[int], folder: Path, spread: Callable[[Calls], Results], progress: bool
    ) -> tuple[Trials, list[Json]]:
        """Run the trials that the folder lacks.

        Args:
            seeds: How many seeds each condition gets.
            folder: A claimed folder that is empty, or holds this study.
            spread: The function that runs calls, from ``workers``.
            progress: Whether to show a progress bar.

        Returns:
            The finished trials of each condition by seed, and the failures.
        """
        self._open(folder)
        # Seed by seed, so that a worker can use its worlds again.
        order = [(n, seed) for seed in range(max(seeds)) for n, s in enumerate(seeds) if seed < s]
        done: dict[int, Json | str] = {}
        files = [self.plan.trial_file(folder, number, seed) for number, seed in order]
        own_rules = [Software.of([each]).rules() for each in self.conditions]
        calls, tests = {}, self.plan.test_episodes
        for key, (number, seed) in enumerate(order):
            try:
                done[key] = trial = read_trial(files[key])
            except StorageError:  # one that is missing or damaged is run again
                condition = self.conditions[number]
                calls[key] = partial(run_trial, self.records[number], condition, tests, seed)
                continue
            if trial["rules"] != own_rules[number]:
                raise StorageError(
                    f"{files[key]} was made under other rules, or with other code in a plug-in, "
                    "and is never pooled with today's trials. Delete it, or choose another --out."
                )
        for key, result in tracked(spread(calls), len(calls), "Trials", progress and bool(calls)):
            if not isinstance(result, str):
                result = {"rules": own_rules[order[key][0]]} | result
                write_json(files[key], "trial", TRIAL_VERSION, result)
            done[key] = result
        forget_worlds()  # which this process has, if it ran the trials itself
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
        """Check that the folder's plan is this one, but for the controls at its end."""
        stored, ours = read_plan(folder, self.kind), self.plan.conditions
        known = stored.conditions if stored else []
        if stored:
            shared = max(min(len(known), len(ours)), _required(known), _required(ours))
            plans = (each.to_json() for each in (stored, self.plan))
            cut = (each | {"conditions": each["conditions"][:shared]} for each in plans)
            if place := difference(*cut):
                raise StorageError(
                    f"{folder} holds another {self.kind}: it differs in {place}. "
                    "Repeat its command to go on with it, or choose another --out."
                )
        elif found := contents(folder):
            raise StorageError(f"{folder} already holds {found[0]}. Choose another --out.")
        if len(ours) > len(known):
            write_json(folder / f"{self.kind}.json", self.kind, PLAN_VERSION, self.plan.to_json())
        (folder / "trials").mkdir(exist_ok=True)


@contextmanager
def claimed(out: FilePath | None, label: str, progress: bool) -> Iterator[Path]:
    """Claim the given folder, or a fresh one. Then clear away what a kill left half written."""
    folder = fresh_folder(label) if out is None else Path(out)
    if progress and out is None:
        print(f"If this is interrupted, --out {folder} goes on with it.", file=sys.stderr)
    with claim(folder):
        yield folder
        remove_partial(folder)
        remove_partial(folder / "trials")


def _required(conditions: Sequence[Entry]) -> int:
    return sum(not each.control for each in conditions)
