"""A run in memory, and the one form in which folders, checkpoints and workers get it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from platform import python_version
from typing import Any

from jointnlg.agents.episodes import Outcome
from jointnlg.agents.hsmq_agent import HSMQAgent
from jointnlg.agents.learning import make_agent
from jointnlg.agents.protocol import Instructor, StoredAgent
from jointnlg.cache import installed
from jointnlg.corpora.tables import Tables
from jointnlg.dialogue.simulation import Simulation
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.follower.reactions import ReactionModel
from jointnlg.language.grammar import Grammar
from jointnlg.realisers.fitting import fit_realiser, restore_realiser
from jointnlg.realisers.protocol import Fitted
from jointnlg.runs import checks
from jointnlg.runs.settings import RunSettings
from jointnlg.storage import CHECKPOINT, Json, Stored, reporting_damage

_LIBRARIES = "jointnlg gymnasium hmmlearn numpy pgmpy scikit-learn torch sb3-contrib"


def library_versions() -> dict[str, str]:
    found = {name: installed(name) for name in _LIBRARIES.split()}
    return {"python": python_version()} | {name: each for name, each in found.items() if each}


@dataclass(frozen=True)
class RunParts:
    """The fitted models and the agent of a run, with the outcome of each training episode."""

    settings: RunSettings
    libraries: dict[str, str]  # the versions that trained it
    tables: Tables
    realiser: Fitted
    env: NavigateEnv
    agent: StoredAgent
    history: list[Outcome]

    @property
    def instructor(self) -> Instructor:
        return Instructor(self.env, self.agent)

    @classmethod
    def fit(cls, settings: RunSettings, tables: Tables, grammar: Grammar) -> "RunParts":
        """Fit the realiser and the follower on the tables, and make an untrained agent."""
        realiser = fit_realiser(settings.realiser, tables, grammar)
        env = NavigateEnv(simulation=Simulation.fit(settings.env, realiser, tables))
        agent = make_agent(settings.agent, env)
        return cls(settings, library_versions(), tables, realiser, env, agent, [])

    def record(self, with_policy: bool = True) -> "RunRecord":
        """Return the run as plain data. A run that has yet to start needs no policy."""
        return RunRecord(
            self.settings,
            self.libraries,
            self.tables.to_json(),
            self.realiser.grammar.definition,
            self.history,
            self.agent.stored() if with_policy else None,
            self.realiser.stored(),
            self.env.simulation.reactions.to_json(),
        )


@dataclass(frozen=True)
class RunRecord:
    """A run as plain data. A checkpoint has no realiser or follower, since fitting repeats them."""

    settings: RunSettings
    libraries: dict[str, str]
    corpus: Json
    space: Json  # the definition of the grammar
    history: Sequence[Sequence[Any]]  # the fields of an Outcome for each episode
    policy: Stored | None
    realiser: Stored | None = None
    follower: Json | None = None
    trainer: Stored | None = None  # what unfinished training needs to go on
    folder: Path = Path()  # where it was read from

    def restore(self) -> RunParts:
        """Check the data and rebuild the run. An error names the file that is at fault."""
        settings = self.settings
        with self._reading("corpus.json"):
            checks.check_corpus(self.corpus)
            tables = Tables.from_json(self.corpus)
        with self._reading("space.json"):
            grammar = Grammar(self.space)
            checks.require_numbers("an assumed weight", *grammar.assumed.values())
        with self._reading("progress.csv"):
            history = [Outcome(*row) for row in self.history]
            for outcome in history:
                checks.check_outcome(outcome)
            checks.require_numbers("its length", len(history), high=settings.agent.episodes)
        if self.realiser is None or self.follower is None:
            fitted = RunParts.fit(settings, tables, grammar)
            realiser, env, agent = fitted.realiser, fitted.env, fitted.agent
        else:
            with self._reading("realiser.json"):
                checks.check_realiser(self.realiser.body, settings.realiser, grammar)
            with self._reading("realiser.json", self.realiser):
                realiser = restore_realiser(settings.realiser, self.realiser, tables, grammar)
            with self._reading("follower.json"):
                checks.check_follower(self.follower, grammar)
                reactions = ReactionModel.from_json(self.follower)
            with self._reading("space.json"):
                env = NavigateEnv(
                    simulation=Simulation(settings.env, grammar, realiser, reactions, tables)
                )
            agent = make_agent(settings.agent, env)
        if self.policy is not None:
            with self._reading("policy.json", self.policy):
                if isinstance(agent, HSMQAgent):
                    checks.check_hierarchy(self.policy.body, len(history))
                agent.restore(self.policy)
        return RunParts(settings, self.libraries, tables, realiser, env, agent, history)

    def _reading(self, name: str, part: Stored | None = None) -> AbstractContextManager[Path]:
        if part and part.weights:
            name += f" or {Path(name).stem}.safetensors"
        return reporting_damage(self.folder / (CHECKPOINT if self.trainer else name))
