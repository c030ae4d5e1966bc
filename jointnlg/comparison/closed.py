"""A comparison or a sweep that was made under other rules. It reports, and gains no trial.

Its settings may no longer exist, so a command is checked against them only as plain data.
"""

import logging
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from jointnlg.comparison.plans import Entry, Plan, read_plan, read_trial, validated
from jointnlg.comparison.study import TEST_EPISODES
from jointnlg.core.arguments import FilePath
from jointnlg.core.errors import SettingsError, StorageError
from jointnlg.core.rules import rules
from jointnlg.core.settings import read_toml
from jointnlg.core.storage import Json, claim, contents, read_json, read_text
from jointnlg.corpora.loading import load_tables

RESULTS_VERSION = 1
RESULTS_FORMATS = {"comparison": "results", "sweep": "sweep-results"}
_SCALAR = str | int | float


class _Seed(BaseModel):
    seed: int


class _Row(BaseModel):
    by_seed: list[_Seed]


class _Reported(BaseModel):
    """What results.json says of how it was made, and of which trials it holds."""

    preset: str | None = None
    libraries: dict[str, str] = {}
    conditions: list[_Row] = []
    controls: list[_Row] = []
    points: list[_Row] = []


class _Claim(BaseModel, extra="allow"):
    claim: str
    paper: str
    verdict: str
    seeds: int
    percent: float | None
    low: float | None
    high: float | None


class _Judged(BaseModel):
    """What results.json concluded, by the tests of its own day."""

    claims: list[_Claim] = []
    answers: dict[str, list[str]] = {}
    findings: list[Json] = []
    tests: list[Json] = []


class Closed:
    """A folder whose plan has other rules than today's."""

    def __init__(self, folder: Path, kind: str, plan: Plan) -> None:
        self.folder, self.kind, self.plan = folder, kind, plan
        self.trials = {each.name: self._read(n) for n, each in enumerate(plan.conditions)}
        self.reported, self.judged, path = _Reported(), _Judged(), folder / "results.json"
        with suppress(StorageError):  # Without it, the report is written anew.
            body = read_json(path, RESULTS_FORMATS[kind], RESULTS_VERSION)
            self.reported = validated(_Reported, body, path)
            self.judged = validated(_Judged, body, path)

    @classmethod
    def at(cls, out: FilePath | None, kind: str) -> "Closed | None":
        if out is None or (plan := read_plan(Path(out), kind)) is None or plan.rules == rules():
            return None
        return cls(Path(out), kind, plan)

    def _read(self, number: int) -> dict[int, Json]:
        start = self.plan.trial_file(self.folder, number, 0).name.removesuffix("0.json")
        names = (name for name in contents(self.folder / "trials") if name.startswith(start))
        ends = (name.removeprefix(start).removesuffix(".json") for name in names)
        seeds = sorted(int(end) for end in ends if end.isdecimal())
        return {seed: read_trial(self.plan.trial_file(self.folder, number, seed)) for seed in seeds}

    def refuse(self, what: str) -> StorageError:
        return StorageError(
            f"{self.folder} holds a {self.kind} that was made under other rules "
            f"({self.plan.rules}, and today's are {rules()}), and {what}. Trials under other rules "
            "are never pooled. Choose another --out, or give only --out to see what it has."
        )

    def require(self, flag: str, is_met: bool) -> None:
        if not is_met:
            raise self.refuse(f"it has no trials for this {flag}")

    def require_sources(
        self, part: str, sources: Iterable[object], overridden: Collection[str]
    ) -> None:
        """Refuse a name or a file for the realiser, the agent or the env that no condition has.

        Args:
            part: One of those three.
            sources: What the command gives for it.
            overridden: The names of settings that other flags may have changed.
        """
        stored = [each.to_json()[part] for each in self.plan.conditions]
        for source in sources:
            given = _as_plain_settings(source)
            self.require(f"--{part}", any(_agrees(given, each, overridden) for each in stored))

    def require_flags(
        self, episodes: int | None, test_episodes: int, corpus: FilePath | None
    ) -> None:
        """Refuse a flag that both commands have, unless it has its default or the stored value."""
        self.require("--episodes", episodes in (None, self.plan.conditions[0].agent.episodes))
        self.require("--test-episodes", test_episodes in (TEST_EPISODES, self.plan.test_episodes))
        if corpus is not None:
            self.require("--corpus", load_tables(corpus).corpus == self.plan.corpus.name)

    def by_rules(
        self, conditions: Sequence[Entry], seeds: int | None
    ) -> dict[str, dict[str, dict[int, Json]]]:
        """Return the trials that are asked for, grouped by their rules, or refuse if any lack.

        The first group has the most trials of the first condition.
        """
        groups: dict[str, dict[str, dict[int, Json]]] = {}
        for each in conditions:
            own = self.trials[each.name]
            for seed in range(seeds) if seeds else own:
                if seed not in own:
                    raise self.refuse(f"it lacks seed {seed} of {each.name}")
                empty: dict[str, dict[int, Json]] = {c.name: {} for c in conditions}
                groups.setdefault(own[seed]["rules"], empty)[each.name][seed] = own[seed]
        if not groups:
            raise self.refuse("it has no finished trial")
        sizes = Counter({key: len(group[conditions[0].name]) for key, group in groups.items()})
        return {key: groups[key] for key, _ in sizes.most_common()}

    def facts(self, trials: Mapping[str, Mapping[int, Json]]) -> Json:
        """Return what results.json says beside its tables, for trials of one set of rules."""
        return {
            "failures": [],
            "seeds": max(map(len, trials.values())),
            "test_episodes": self.plan.test_episodes,
            "corpus": self.plan.corpus.to_json(),
            "rules": next(trial["rules"] for own in trials.values() for trial in own.values()),
            "libraries": self.reported.libraries,
        }

    def report(self, results: Json, last_file: str, write: Callable[[], None]) -> Json:
        """Write the report, unless the folder has a whole one of just these trials."""
        is_kept = _Reported(**results) == self.reported and (self.folder / last_file).exists()
        if is_kept and self.judged.claims:  # so that what is told agrees with the kept report
            results = results | self.judged.model_dump()
        if not is_kept:
            with claim(self.folder):
                write()
        logging.getLogger("jointnlg").warning(
            "%s was made under other rules (%s), so it gains no trial. These are its stored "
            "figures, for its own settings.%s",
            self.folder,
            results["rules"],
            f" Its files are as they were. Delete {last_file} to have them redrawn." * is_kept,
        )
        return results | {"out": str(self.folder)}


def _as_plain_settings(source: object) -> Mapping[str, object]:
    """Return what a name, a file or a dictionary says, without asking today's settings classes."""
    if not isinstance(source, str | os.PathLike):
        values = source if isinstance(source, Mapping) else {}
    elif not Path(source).is_file():
        name = str(source).partition("=")[0]
        return {"kind": "custom", "factory": name} if ":" in name else {"kind": name}
    else:
        try:
            values = read_toml(Path(source))
        except SettingsError:
            return {"map": read_text(Path(source))}
    return {key: value for key, value in values.items() if key != "map"}  # which names a file


def _agrees(given: Mapping[str, object], stored: Json, overridden: Collection[str]) -> bool:
    """Tell whether each value that both have is the same. A kind may lack its suffix."""
    for key in (given.keys() & stored.keys()) - {*overridden}:
        value, held = given[key], stored[key]
        if isinstance(value, Mapping) and isinstance(held, dict):
            is_same = _agrees(value, held, overridden)
        elif key == "kind":
            is_same = f"{held}-".startswith(f"{value}-")
        elif isinstance(value, list | tuple) and isinstance(held, list):
            is_same = to_jsonable_python(value, fallback=str) == held
        elif isinstance(value, _SCALAR) and isinstance(held, _SCALAR) and key != "folder":
            is_same = value == held or Path(str(value)).is_absolute()
        else:
            continue
        if not is_same:
            return False
    return True
