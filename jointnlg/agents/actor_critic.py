"""The agent ``hierarchy``, which has a critic: each subtask is paid the value of where it ends.

The subtasks and their actions are the 2012 paper's. docs/hierarchy.md names the departures from its
HSMQ-learning, and benchmarks/ablate_learner.py measures each. For each instruction:

1. the critic gives the TD error, r + gamma^tau * V(s') - V(s);
2. the error is split into effects that have prices;
3. the decisions that made the instruction are regressed on those effects together;
4. the decisions that opened its turn are regressed on the errors from there on.
"""

import warnings
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from random import Random
from typing import Literal

import numpy as np
from pydantic import Field

from jointnlg.agents.additive import Term, Weights
from jointnlg.agents.advantages import Advantages, Options
from jointnlg.agents.critic import Critic, Features, Step, StoredCritic, features_of
from jointnlg.agents.effects import EFFECTS, Prices, StoredPrices, price_lists
from jointnlg.agents.hierarchical import Chances, Experience, HierarchicalAgent, SubtaskPolicy
from jointnlg.agents.matching import Matching, StoredMatching
from jointnlg.agents.named_table import StoredTable
from jointnlg.agents.subtask_settings import SubtaskSettings
from jointnlg.agents.subtasks import Subtask, subtasks
from jointnlg.core.storage import Json, Stored
from jointnlg.core.validation import Count, Shape, expect
from jointnlg.dialogue.decisions import State
from jointnlg.speaker.vocabulary import Vocabulary

WARM_UP = 50  # dialogues from which only the critic and the prices learn
AVERAGE_EVERY = 20  # dialogues, after which the estimates join the average that acts
RECENCY = 2  # the average weighs the n-th estimate by n to this power
MOST_EXPLORATION = 0.25
# After two failures in a row the state must be hiding their cause. Even the trained policy then
# explores with this chance, or it would say the same for ever.
WHEN_STUCK = 0.3
LAMBDA = 0.7  # by which a turn's decisions answer less for each instruction after the turn
FOREGONE = 0.98  # A choice that was this likely teaches too little to be worth the time.
# Some BLAS builds flag finite products of short 32-bit vectors as invalid.
warnings.filterwarnings("ignore", "invalid value encountered in dot", module="jointnlg.agents")


class HierarchySettings(SubtaskSettings):
    kind: Literal["hierarchy"] = "hierarchy"
    temperature: float = Field(1.0, gt=0, description="of `anchored`, in action costs")
    content_temperature: float = Field(
        1.0, ge=0, description="of content and plan; 0 always takes the best"
    )
    gamma: float = Field(1.0, gt=0, le=1, description="the discount for each choice")
    exploration: float = Field(
        120.0, ge=0, description="training explores with the chance this / (this + dialogues)"
    )


class _StoredSubtask(Shape):
    variables: list[str]
    decisions: dict[str, StoredTable]


class _StoredPolicy(Shape):
    dialogues: Count
    subtasks: dict[str, _StoredSubtask]
    critics: tuple[StoredCritic, StoredCritic]
    prices: tuple[StoredPrices, StoredPrices]
    matching: StoredMatching = StoredMatching()


@dataclass
class _Instruction:
    """The decisions that led to one instruction in training, and what came of it."""

    own: list[Term] = field(default_factory=list)  # the decisions that end with it
    opening: list[tuple[Term, str]] = field(default_factory=list)  # those that last, by name
    error: float = 0.0  # the TD error
    ends_turn: bool = False
    alarm: bool = False


class _Learner(SubtaskPolicy):
    """A subtask, with the advantages of each of its decisions."""

    def __init__(
        self, subtask: Subtask, settings: SubtaskSettings, vocabulary: Vocabulary, weights: Weights
    ) -> None:
        super().__init__(subtask, settings, vocabulary)
        due = vocabulary.value_number["decision"]
        self.tables = {
            due[name]: Advantages(weights, subtask, name, vocabulary) for name in subtask.decisions
        }
        self.sees_follower = "familiar" in self.variables
        self.varies_when_stuck = "failures" in self.variables and self.temperature > 0


class ActorCriticAgent(HierarchicalAgent[_Learner]):
    def __init__(
        self, settings: HierarchySettings, vocabulary: Vocabulary, matching: Matching | None = None
    ) -> None:
        self.settings, self.weights, self.dialogues = settings, Weights(len(EFFECTS)), 0
        self.skips_forced = matching is None  # which must hear every word
        # Strangers and familiar followers have a critic and prices each.
        self.critics, self.prices = (Critic(), Critic()), (Prices(), Prices())
        tenth = max(settings.episodes // 10, 1)  # A short training learns too.
        self._warm_up, self._average_every = min(WARM_UP, tenth), min(AVERAGE_EVERY, tenth)
        self._due, self._familiar, self._failures, self._left = (
            vocabulary.column[name] for name in ("decision", "familiar", "failures", "left")
        )
        wired = subtasks(vocabulary, settings, more=True)
        learners = [_Learner(each, settings, vocabulary, self.weights) for each in wired]
        super().__init__(learners, vocabulary, matching)

    def begin(self, rng: Random, learning: bool) -> None:
        super().begin(rng, learning)
        self._exploration = 0.0
        if learning and (early := self.settings.exploration):
            self._exploration = min(early / (early + self.dialogues), MOST_EXPLORATION)
        self._own_prices, self._mean_prices = price_lists(self.prices)
        self._state: Features | None = None  # the critic's, before the instruction in hand
        self._rewards: list[float] = []  # since that state
        self._paid = 0.0  # of the product, before it
        self._steps: list[Step] = []
        self._said = [_Instruction()]

    # Acting

    def act(self, observation: State, info: Json) -> int:
        if self._learning and self._state is None:
            self._state = features_of(observation[self._left], info)
        return super().act(observation, info)

    def _choose(self, learner: _Learner, observation: State, info: Json, anchor: Chances) -> int:
        legal: Sequence[int] = info["legal"]
        if len(legal) == 1:
            return legal[0]
        table = learner.tables[observation[self._due]]
        options = table.options(observation, info, add=self._learning)
        explore = WHEN_STUCK if self._is_stuck(learner, observation) else self._exploration
        if explore and self._rng.random() < explore:
            weights = info["prior"]
        else:
            weights = learner.weights(self._values(learner, observation, options), anchor)
        totals = [*accumulate(weights)]
        at = bisect(totals, self._rng.random() * totals[-1], hi=len(totals) - 1)
        if self._learning:
            table.tries[self.vocabulary.actions[legal[at]]] += 1
            if weights[at] <= FOREGONE * totals[-1] and self.dialogues >= self._warm_up:
                term = options.term(at, [weight / totals[-1] for weight in weights])
                if learner.subtask.until == "instruction" or table.decision == "join":
                    self._said[-1].own.append(term)
                else:
                    self._said[-1].opening.append((term, table.decision))
        return legal[at]

    def _is_stuck(self, learner: _Learner, observation: State) -> bool:
        return observation[self._failures] == 2 and learner.varies_when_stuck

    def _values(self, learner: _Learner, observation: State, options: Options) -> list[float]:
        """Price each action's effects. Prices tell no subtask who the follower is, if unseen."""
        follower = observation[self._familiar]
        prices = self._own_prices[follower] if learner.sees_follower else self._mean_prices
        return options.values(self.weights.average, prices)

    def _judge(
        self, learner: _Learner, observation: State, info: Json, anchor: Chances
    ) -> tuple[list[float], Chances]:
        options = learner.tables[observation[self._due]].options(observation, info, add=False)
        values = self._values(learner, observation, options)
        explore = WHEN_STUCK * self._is_stuck(learner, observation)
        usual, prior = learner.weights(values, anchor), info["prior"]
        chances = (1 - explore) * np.divide(usual, sum(usual))
        chances += explore * np.divide(prior, sum(prior))
        return (values - chances @ values).tolist(), chances.tolist()

    # Learning

    def learn(self, reward: float, observation: State, info: Json) -> None:
        self._rewards.append(reward)
        if "instruction" not in info:
            return
        said, follower = self._said[-1], observation[self._familiar]
        critic, prices = self.critics[follower], self.prices[follower]
        step = self._step(observation, info)
        said.error = critic.error(step)
        said.alarm, said.ends_turn = bool(info["forfeit"]), info["turn_over"]
        # An alarm's charge is rare and large enough to swamp all values but the warning's.
        if not said.alarm:
            self._steps.append(step)
            if info["on_plan"]:  # An instruction is not to blame for an earlier one's failure.
                self.weights.regress(said.own, prices.split(said.error, info))
        if "is_success" in info:
            self._learn_openings(prices)
            critic.learn(self._steps)
            prices.note_ending(info)
            self._count_dialogue()
        else:
            self._said.append(_Instruction())

    def _step(self, observation: State, info: Json) -> Step:
        """Describe the instruction that has just ended, for the critic."""
        gamma, before, ended = self.settings.gamma, self._state, "is_success" in info
        assert before is not None
        self._state = 0 * before if ended else features_of(observation[self._left], info)
        paid, discount = 0.0 if ended else info["product"], gamma ** len(self._rewards)
        earned = sum([reward * gamma**time for time, reward in enumerate(self._rewards)])
        step = Step(before, discount * self._state, earned + self._paid - discount * paid)
        self._paid, self._rewards = paid, []
        return step

    def _learn_openings(self, prices: Prices) -> None:
        """Go through the dialogue backwards, and teach the decisions that last for a turn."""
        in_turn = after_turn = to_end = 0.0  # sums of TD errors
        alarm = False  # in the turn at hand
        for said in reversed(self._said):
            if said.ends_turn:
                in_turn, after_turn, alarm = 0.0, to_end, said.alarm
            in_turn += said.error
            to_end = 0.0 if alarm else said.error + LAMBDA * to_end
            for term, decision in said.opening:
                if decision == "warning" or not alarm:
                    self.weights.regress([term], prices.unsplit(in_turn + after_turn))

    def _count_dialogue(self) -> None:
        self.dialogues += 1
        estimates, rest = divmod(self.dialogues, self._average_every)
        if not rest:
            self.weights.move_average((RECENCY + 1) / (estimates + RECENCY))

    # Storing

    def experience(self, subtask: str) -> Experience:
        tables = self.learners[subtask].tables.values()
        tries = sum((Counter(each.tries) for each in tables), Counter[str]())
        return Experience(sum(len(each.first) for each in tables), tries)

    def stored(self) -> Stored:
        """Return all that has been learnt, with variables, states and features by name."""
        learnt = {
            name: {
                "variables": list(each.variables),
                "decisions": {table.decision: table.to_json() for table in each.tables.values()},
            }
            for name, each in self.learners.items()
        }
        body = {
            "dialogues": self.dialogues,
            "subtasks": learnt,
            "critics": [each.to_json() for each in self.critics],
            "prices": [each.to_json() for each in self.prices],
        }
        return Stored(body | self._stored_matching())

    def restore(self, stored: Stored, partly: bool = False) -> None:
        body = _StoredPolicy.model_validate(stored.body)
        if not partly:
            self._expect_own({name: each.variables for name, each in body.subtasks.items()})
        for name, subtask in body.subtasks.items():
            for table in self.learners[name].tables.values() if name in self.learners else ():
                if table.decision in subtask.decisions:
                    table.restore(subtask.decisions[table.decision], partly)
                else:
                    expect(partly, f"the subtask {name} is incomplete")
        for follower in range(2):
            self.critics[follower].restore(body.critics[follower])
            self.prices[follower].restore(body.prices[follower])
        if self.matching:
            self.matching.restore(body.matching)
        self.dialogues = body.dialogues
        self.begin(self._rng, False)
