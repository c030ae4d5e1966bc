"""What both learners of the hierarchy share: each decision goes to the subtask that owns it."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from math import exp, inf
from operator import itemgetter
from random import Random
from typing import Generic, NamedTuple, TypeVar

from jointnlg.agents.matching import Matching
from jointnlg.agents.subtask_settings import SubtaskSettings
from jointnlg.agents.subtasks import Subtask
from jointnlg.core.storage import Json, Stored
from jointnlg.core.validation import expect
from jointnlg.dialogue.decisions import State, Suggestion
from jointnlg.speaker.vocabulary import Vocabulary

Chances = Sequence[float]  # one for each legal action, in proportion to its probability


class Explanation(NamedTuple):
    """Why a decision falls as it does. The last four have an entry for each legal action."""

    subtask: str
    state: dict[str, str]  # the variables that the subtask sees
    actions: list[str]
    prior: list[float]  # how likely people are to take each
    values: list[float]  # what has been learnt of each, in units of reward
    probabilities: list[float]  # with which the trained policy draws them


class Experience(NamedTuple):
    """What one subtask has met in training."""

    rows: int  # in its tables
    tries: Counter[str]  # by action


class SubtaskPolicy:
    """A subtask, with the rule by which it turns its values into a choice."""

    def __init__(self, subtask: Subtask, settings: SubtaskSettings, vocabulary: Vocabulary) -> None:
        self.subtask, self.variables = subtask, subtask.variables
        first, *more = (vocabulary.column[name] for name in self.variables)
        self.state = itemgetter(first, *more) if more else lambda values: (values[first],)
        surface = subtask.stage == "surface"
        self.policy = settings.policy if surface else "anchored"
        self.learns = self.policy in ("anchored", "matched", "argmax")
        self.temperature = settings.temperature if surface else settings.content_temperature
        self.floor = 0.0  # of a variant's probability, next to the likeliest
        if self.policy == "argmax":
            self.temperature, self.floor = 0.0, settings.floor

    def weights(self, q: Sequence[float], prior: Chances) -> Chances:
        """Weigh actions by prior x exp(Q / temperature). At 0, the best ones share it all."""
        if temperature := self.temperature:
            best = max(q)
            return [p * exp((v - best) / temperature) for v, p in zip(q, prior, strict=False)]
        least = self.floor * max(prior)
        q = [value if p >= least else -inf for value, p in zip(q, prior, strict=True)]
        best = max(q)
        return [float(value == best) for value in q]


Learner = TypeVar("Learner", bound=SubtaskPolicy)


class HierarchicalAgent(ABC, Generic[Learner]):
    """Runs the hierarchy. A subclass says how the subtasks' values are kept and learnt."""

    skips_forced: bool

    def __init__(
        self, learners: Sequence[Learner], vocabulary: Vocabulary, matching: Matching | None
    ) -> None:
        self.matching = matching
        self.learners, self.vocabulary = {each.subtask.name: each for each in learners}, vocabulary
        is_greedy = any(each.policy == "greedy" for each in learners)
        self.suggest: Suggestion = "likeliest" if is_greedy else None
        starts = {each.subtask.when[0] for each in self.learners.values() if each.subtask.when}
        self._where = itemgetter(*(vocabulary.column[n] for n in ("decision", *starts)))
        self._owners: dict[object, Learner] = {}
        self.begin(Random(0), learning=False)

    def begin(self, rng: Random, learning: bool) -> None:
        self._rng, self._learning = rng, learning

    def owner(self, observation: State) -> Learner:
        """Find the subtask whose decision is due."""
        now = self.vocabulary.describe(observation)
        found = self._owners[self._where(observation)] = next(
            learner
            for learner in self.learners.values()
            if now["decision"] in learner.subtask.decisions
            and ((when := learner.subtask.when) is None or now[when[0]] == when[1])
        )
        return found

    def act(self, observation: State, info: Json) -> int:
        learner = self._owners.get(self._where(observation)) or self.owner(observation)
        if self.matching:
            anchor = self.matching.biased(observation, info)
            action = self._choose(learner, observation, info, anchor)
            self.matching.note(observation, action, self._learning)
            return action
        if learner.learns:
            return self._choose(learner, observation, info, info["prior"])
        if learner.policy == "greedy":
            return int(info["suggested"])
        legal: Sequence[int] = info["legal"]
        if len(legal) == 1:
            return legal[0]
        return self._rng.choices(legal, info["prior"] if learner.policy == "sampling" else None)[0]

    def explain(self, observation: State, info: Json) -> Explanation:
        """Show how the decision that is due would be taken outside training."""
        learner, legal, prior = self.owner(observation), info["legal"], info["prior"]
        anchor = self.matching.biased(observation, info) if self.matching else prior
        values, weights = self._judge(learner, observation, info, anchor)
        if learner.policy == "greedy":
            weights = [float(action == info["suggested"]) for action in legal]
        elif not learner.learns:
            weights = prior if learner.policy == "sampling" else [1.0] * len(legal)
        now = self.vocabulary.describe(observation)
        return Explanation(
            learner.subtask.name,
            {name: now[name] for name in learner.variables},
            [self.vocabulary.actions[action] for action in legal],
            list(prior),
            values,
            [weight / sum(weights) for weight in weights],
        )

    def _stored_matching(self) -> Json:
        return {"matching": self.matching.to_json()} if self.matching else {}

    def _expect_own(self, variables: Mapping[str, Sequence[str]]) -> None:
        """Check that a stored policy has this agent's subtasks, each with the same variables."""
        for name, learner in self.learners.items():
            same = tuple(variables.get(name, ())) == learner.variables
            expect(same, f"its subtask {name} is missing, or does not match config.toml")

    @abstractmethod
    def _choose(self, learner: Learner, observation: State, info: Json, anchor: Chances) -> int:
        """Draw an action of a subtask that learns, and in training take note of it.

        The ``anchor`` is the prior, with the biases of the policy ``matched``.
        """

    @abstractmethod
    def _judge(
        self, learner: Learner, observation: State, info: Json, anchor: Chances
    ) -> tuple[list[float], Chances]:
        """Return the legal actions' values, and the weights that the trained policy draws by."""

    @abstractmethod
    def learn(self, reward: float, observation: State, info: Json) -> None: ...

    @abstractmethod
    def experience(self, subtask: str) -> Experience: ...

    @abstractmethod
    def stored(self) -> Stored: ...

    @abstractmethod
    def restore(self, stored: Stored, partly: bool = False) -> None: ...
