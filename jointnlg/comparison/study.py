"""Runs conditions with their seeds, and keeps each finished trial in a folder."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jointnlg.arguments import FilePath
from jointnlg.comparison.conditions import EXPERT, Condition
from jointnlg.comparison.paired_results import Trials
from jointnlg.comparison.trials import prepare, run_trial
from jointnlg.comparison.workers import Calls, Results
from jointnlg.corpora.loading import load_tables
from jointnlg.errors import StorageError
from jointnlg.evaluation.naturalness import require_speakers
from jointnlg.language.extending import load_grammar
from jointnlg.progress import tracked
from jointnlg.runs.record import RunRecord, library_versions
from jointnlg.runs.settings import VERSION, migrate
from jointnlg.settings import difference, validate
from jointnlg.storage import (
    Json,
    claim,
    contents,
    fresh_folder,
    read_json,
    remove_partial,
    reporting_damage,
    write_json,
)

TRIAL_VERSION = 1
TEST_EPISODES = 500


@dataclass(frozen=True)
class Study:
    """A study holds the conditions of a comparison or a sweep, fitted and ready for workers."""

    kind: str  # "comparison" or "sweep", which also names the file of its plan
    conditions: Sequence[Condition]
    records: Sequence[RunRecord]  # an untrained run for each condition
    plan: Json  # all that the results depend on, apart from the seed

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
        versions = dict.fromkeys(each.env.version for each in conditions)
        grammars = {version: load_grammar(words, version) for version in versions}
        data = {version: (load_tables(corpus, g), g) for version, g in grammars.items()}
        for tables, _ in data.values():
            require_speakers(tables)
        first, *more = (
            {"corpus": {"name": t.corpus, "checksum": t.checksum}, "space": g.checksum}
            for t, g in data.values()
        )
        plan: Json = first | {
            "jointnlg": library_versions()["jointnlg"],
            "test_episodes": test_episodes,
            "conditions": [each.model_dump(mode="json") for each in conditions],
        }
        plan |= {"other_versions": more} if more else {}
        return cls(kind, conditions, list(prepare(conditions, data)), plan)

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
        order = [(n, seed) for seed in range(max(seeds)) for n, s in enumerate(seeds) if seed < s]
        done: dict[int, Json | str] = {}
        files, calls, tests = [], {}, self.plan["test_episodes"]
        for key, (number, seed) in enumerate(order):
            condition = self.conditions[number]
            files.append(folder / "trials" / f"{number}-{condition.mode}-seed{seed}.json")
            try:
                done[key] = read_json(files[key], "trial", TRIAL_VERSION)
            except StorageError:  # one that is missing or damaged is run again
                calls[key] = partial(run_trial, self.records[number], condition, tests, seed)
        for key, result in tracked(spread(calls), len(calls), "Trials", progress and bool(calls)):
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
        """Check that the folder's plan is this one, but for experts and controls at its end."""
        stored, ours = read_plan(folder, self.kind), self.plan["conditions"]
        known = stored["conditions"] if stored else []
        if stored:
            shared = max(min(len(known), len(ours)), _required(known), _required(ours))
            cut = (p | {"conditions": p["conditions"][:shared]} for p in (stored, self.plan))
            if place := difference(*cut):
                raise StorageError(
                    f"{folder} holds another {self.kind}: it differs in {place}. "
                    "Repeat its command to go on with it, or choose another --out."
                )
        elif found := contents(folder):
            raise StorageError(f"{folder} already holds {found[0]}. Choose another --out.")
        if len(ours) > len(known):
            write_json(folder / f"{self.kind}.json", self.kind, VERSION, self.plan)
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


def _required(conditions: Sequence[Json]) -> int:
    return sum(not each["control"] and each["mode"] != EXPERT for each in conditions)


def read_plan(folder: Path, kind: str) -> Json | None:
    """Return the plan of the comparison or the sweep that the folder holds, if it holds one."""
    if (name := f"{kind}.json") not in contents(folder):
        return None

    def upgrade(plan: Json, version: int) -> Json:
        if version == 1:  # which had only the -v0 tasks, and every release gives those alike
            plan = plan | {"jointnlg": library_versions()["jointnlg"]}
        found = (validate(Condition, migrate(each, version), name) for each in plan["conditions"])
        return plan | {"conditions": [each.model_dump(mode="json") for each in found]}

    with reporting_damage(folder / name) as path:
        return read_json(path, kind, VERSION, upgrade)
