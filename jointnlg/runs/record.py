"""A run in memory, and the one form in which folders, checkpoints and workers get it."""

import logging
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from platform import python_version

from jointnlg.agents.episodes import Outcome
from jointnlg.agents.learning import make_agent
from jointnlg.agents.protocol import Instructor, StoredAgent
from jointnlg.core.cache import installed
from jointnlg.core.errors import CorpusError
from jointnlg.core.rules import rules
from jointnlg.core.storage import CHECKPOINT, Json, Stored
from jointnlg.core.validation import DamageError, reporting_damage
from jointnlg.corpora.tables import Tables
from jointnlg.dialogue.simulation import Simulation
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.follower.reactions import ReactionModel
from jointnlg.language.extending import extended
from jointnlg.language.grammar import Grammar
from jointnlg.realisers.fitting import fit_realiser, restore_realiser
from jointnlg.realisers.protocol import Fitted
from jointnlg.runs import checks
from jointnlg.runs.settings import RunSettings

_log = logging.getLogger("jointnlg")
_LIBRARIES = "jointnlg gymnasium hmmlearn numpy pgmpy scikit-learn torch sb3-contrib"


def library_versions() -> dict[str, str]:
    found = {name: installed(name) for name in _LIBRARIES.split()}
    return {"python": python_version()} | {name: each for name, each in found.items() if each}


@dataclass(frozen=True)
class RunParts:
    """The fitted models and the agent of a run, with the outcome of each training episode."""

    settings: RunSettings
    libraries: dict[str, str]  # the versions that trained it
    rules: list[str]  # that it was trained under, in turn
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
        return cls(settings, library_versions(), [rules()], tables, realiser, env, agent, [])

    def record(self, with_policy: bool = True) -> "RunRecord":
        """Return the run as plain data. A run that has yet to start needs no policy."""
        grammar = self.realiser.grammar
        return RunRecord(
            self.settings,
            self.libraries,
            self.rules,
            replace(self.tables, notes=()).to_json(),  # A note may quote the corpus.
            {"variants": grammar.variants, "words": grammar.definition.get("words", {})},
            self.history,
            self.agent.stored() if with_policy else None,
            self.realiser.stored(),
            self.env.simulation.reactions.to_json(),
        )


def _refitted(settings: RunSettings, tables: Tables, grammar: Grammar) -> RunParts:
    """Fit stored tables again. They were fitted once, so any fault in them now is damage."""
    try:
        return RunParts.fit(settings, tables, grammar)
    except CorpusError as error:
        raise DamageError(str(error).partition(". ")[0]) from None


@dataclass(frozen=True)
class RunRecord:
    """A run as plain data. A checkpoint has no realiser or follower, since fitting repeats them."""

    settings: RunSettings
    libraries: dict[str, str]
    rules: list[str]
    corpus: Json
    space: Json  # the grammar's variants, and the user's own words
    history: list[Outcome]
    policy: Stored | None
    realiser: Stored | None = None
    follower: Json | None = None
    trainer: Stored | None = None  # what unfinished training needs to go on
    folder: Path = Path()  # where it was read from

    @property
    def has_other_rules(self) -> bool:
        return self.rules != [rules()]

    def restore(self) -> RunParts:
        """Check the data and rebuild the run. An error names the file that is at fault.

        A run that was trained under other rules keeps what today's still have a name for.
        """
        settings = self.settings
        with self._reading("corpus.json"):
            tables = Tables.from_json(self.corpus)
        with self._reading("space.json"):
            space = checks.Space.model_validate(self.space)
        grammar, left_out, _ = extended(space.words)
        if self.realiser is None or self.follower is None or space.variants != grammar.variants:
            with self._reading("corpus.json or space.json"):
                parts = _refitted(settings, tables, grammar)
            realiser, env, agent = parts.realiser, parts.env, parts.agent
        else:
            with self._reading("realiser.json", self.realiser):
                checks.check_realiser(self.realiser.body, settings.realiser, grammar)
                realiser = restore_realiser(settings.realiser, self.realiser, tables, grammar)
            with self._reading("follower.json"):
                checks.check_follower(self.follower, grammar)
            reactions = ReactionModel.from_json(self.follower)
            simulation = Simulation(settings.env, grammar, realiser, reactions, tables)
            env = NavigateEnv(simulation=simulation)
            agent = make_agent(settings.agent, env)
        if self.policy is not None:
            with self._reading("policy.json", self.policy):
                agent.restore(self.policy, partly=self.has_other_rules)
        if self.has_other_rules:
            _log.warning(
                f"{self.folder} was trained under other rules ({self.rules[0]}). It now runs under "
                f"today's ({rules()}), so its dialogues and scores may differ."
            )
        for fault in left_out:
            _log.warning(f"{self.folder}: one of its own words is left out. {fault}")
        history = list(self.history)
        return RunParts(settings, self.libraries, self.rules, tables, realiser, env, agent, history)

    def _reading(self, name: str, part: Stored | None = None) -> AbstractContextManager[None]:
        if part and part.weights:
            name += f" or {Path(name).stem}.safetensors"
        return reporting_damage(self.folder / (CHECKPOINT if self.trainer else name))
