"""The agent ``hierarchy``, which has a critic: each subtask is paid the value of where it ends.

The subtasks and their actions are the 2012 paper's. docs/hierarchy.md names the departures from its
HSMQ-learning. For each instruction:

1. the critic gives the TD error, r + gamma^tau * V(s') - V(s);
2. the error is split into effects that have prices;
3. the decisions that made the instruction are regressed on those effects together;
4. the decisions that opened its turn are regressed on the errors from there on.
"""

import warnings
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from random import Random
from typing import Literal

import numpy as np
from pydantic import Field

from jointnlg.agents.additive import Numbers, Rows, Term, predict, regress, total
from jointnlg.agents.advantages import Advantages, NamedTable, StoredTable, content_groups
from jointnlg.agents.critic import Critic, Features, Step, StoredCritic
from jointnlg.agents.effects import EFFECTS, REST, Prices, StoredPrices
from jointnlg.agents.hierarchical import Experience, HierarchicalAgent, SubtaskPolicy
from jointnlg.agents.subtask_settings import SubtaskSettings
from jointnlg.agents.subtasks import Subtask, subtasks
from jointnlg.core.storage import Json, Stored
from jointnlg.core.validation import Count, Shape, expect
from jointnlg.dialogue.decisions import State
from jointnlg.speaker.vocabulary import Vocabulary

# What is expected of an instruction before any choice goes by these. It lessens the noise alone.
_BASELINE = ("familiar", "echo", "shortcut", "leg", "way", "readings", "failures", "place")
_WARM_UP = 50  # dialogues from which only the critic and the prices learn
_AVERAGE_EVERY, _FORGET_EVERY = 20, 100  # dialogues
_RECENCY = 2  # the average weighs the n-th estimate by n to this power
_MOST_EXPLORATION = 0.25  # at which planning stays, since its choices are close and cheap to try
# After two failures in a row the state must be hiding their cause. Even the trained policy then
# explores, with these chances for content and for wording, or it would say the same for ever.
_WHEN_STUCK = 0.3, 0.4
_LAMBDA = 0.7  # by which a turn's decisions answer for each instruction after the turn
_BUT_LUCK = np.array([1, 0, 0, 1], np.float32)  # there, failures are not counted
_FOREGONE = 0.98  # A choice that was this likely teaches too little to be worth the time.
_ONE = np.ones(1, np.float32)
# Some BLAS builds flag finite products of short 32-bit vectors as invalid.
warnings.filterwarnings("ignore", "invalid value encountered in dot", module="jointnlg.agents")


class HierarchySettings(SubtaskSettings):
    kind: Literal["hierarchy"] = "hierarchy"
    temperature: float = Field(0.5, gt=0, description="of `anchored`, in action costs")
    content_temperature: float = Field(
        0.5, ge=0, description="of content and plan; 0 always takes the best"
    )
    gamma: float = Field(1.0, gt=0, le=1, description="the discount for each decision")
    alpha_decay: float = Field(1.0, gt=0, le=1, description="below 1, old dialogues fade")
    exploration: float = Field(
        120.0, ge=0, description="training explores with the chance this / (this + dialogues)"
    )


class _StoredSubtask(Shape):
    variables: list[str]
    decisions: dict[str, StoredTable]


class _StoredPolicy(Shape):
    dialogues: Count
    subtasks: dict[str, _StoredSubtask]
    baseline: StoredTable
    critics: tuple[StoredCritic, StoredCritic]
    prices: tuple[StoredPrices, StoredPrices]


@dataclass
class _Instruction:
    """The decisions that led to one instruction in training, and what came of it."""

    expected: Term  # the baseline
    terms: list[Term] = field(default_factory=list)
    opening: list[tuple[Term, str]] = field(default_factory=list)  # with each one's decision
    effects: Numbers = field(default_factory=lambda: np.zeros(len(EFFECTS), np.float32))
    ends_turn: bool = False
    alarm: bool = False


class _Learner(SubtaskPolicy):
    """A subtask, with the advantages of each of its decisions."""

    def __init__(
        self, subtask: Subtask, settings: HierarchySettings, vocabulary: Vocabulary
    ) -> None:
        super().__init__(subtask, settings, vocabulary)
        due = vocabulary.value_number["decision"]
        self.tables = {due[d]: Advantages(subtask, d, vocabulary) for d in subtask.decisions}
        self.varies_when_stuck = "failures" in self.variables and self.temperature > 0


class ActorCriticAgent(HierarchicalAgent[_Learner]):
    def __init__(self, settings: HierarchySettings, vocabulary: Vocabulary) -> None:
        # Strangers and familiar followers have a critic and prices each.
        self.critics, self.prices = [Critic(vocabulary) for _ in "ny"], [Prices() for _ in "ny"]
        features = {"expected": [0.05] * len(EFFECTS)}
        self.baseline = NamedTable(vocabulary, _BASELINE, content_groups(_BASELINE), features)
        self.dialogues, tenth = 0, max(settings.episodes // 10, 1)  # A short training learns too.
        self._warm_up, self._average_every = min(_WARM_UP, tenth), min(_AVERAGE_EVERY, tenth)
        self._due, self._familiar, self._failures = (
            vocabulary.column[name] for name in ("decision", "familiar", "failures")
        )
        self.settings, wired = settings, subtasks(vocabulary, settings, more=True)
        super().__init__([_Learner(each, settings, vocabulary) for each in wired], vocabulary)

    def begin(self, rng: Random, learning: bool) -> None:
        super().begin(rng, learning)
        exploration = self.settings.exploration * learning
        chance = exploration and exploration / (exploration + self.dialogues)
        self._exploration = min(chance, _MOST_EXPLORATION)
        self._price = [each.all() for each in self.prices]
        self._premium = self._price[1] - self._price[0]  # for a familiar follower
        self._state: Features | None = None  # the critic's, before the instruction in hand
        self._rewards: list[float] = []  # since that state
        self._paid = 0.0  # of the product, before it
        self._steps: list[Step] = []
        self._said: list[_Instruction] = []

    def act(self, observation: State, info: Json) -> int:
        if self._learning and not self._rewards:  # An instruction begins.
            self._follower = observation[self._familiar]
            expected = Term(self.baseline.table, self.baseline.rows(observation, True), _ONE)
            self._said.append(_Instruction(expected))
            if self._state is None:
                self._state = self.critics[self._follower].features(observation, info)
        legal: Sequence[int] = info["legal"]
        return legal[0] if len(legal) == 1 else super().act(observation, info)

    def _weigh(
        self, learner: _Learner, observation: State, info: Json, learning: bool
    ) -> tuple[Advantages, Rows, Numbers, list[float], list[float]]:
        """Return the decision's table and rows, and its actions' features, values and chances."""
        legal, prior = info["legal"], info["prior"]
        table = learner.tables[observation[self._due]]
        rows = table.rows(observation, learning)
        features, others = table.describe(legal, prior, info["balance"])
        strangers, familiars = table.followers(observation, learning)
        price = self._price[bool(familiars)]
        if strangers and familiars:
            price = self._price[0] + familiars / (strangers + familiars) * self._premium
        q = features.dot(price.dot(total(table.table.average.take(rows, 0)))).tolist()
        explore = self._exploration * learning
        if learner.varies_when_stuck and observation[self._failures] == 2:
            explore = _WHEN_STUCK[table.wording]
        elif explore and learner.subtask.stage == "planning":
            explore = _MOST_EXPLORATION
        weights = learner.weights(q, prior)
        share = (1 - explore) / sum(weights)
        chances = [w * share + p * explore for w, p in zip(weights, others, strict=False)]
        return table, rows, features, q, chances

    def _judge(
        self, learner: _Learner, observation: State, info: Json
    ) -> tuple[list[float], Sequence[float]]:
        *_, q, chances = self._weigh(learner, observation, info, False)
        mean = sum(value * chance for value, chance in zip(q, chances, strict=True))
        return [value - mean for value in q], chances

    def _choose(self, learner: _Learner, observation: State, info: Json) -> int:
        legal: Sequence[int] = info["legal"]
        table, rows, features, _, chances = self._weigh(learner, observation, info, self._learning)
        totals = [*accumulate(chances)]  # which is `choices`, without its checks
        at = bisect(totals, self._rng.random() * totals[-1], hi=len(totals) - 1)
        if self._learning:
            table.followers(observation, True)[self._follower] += 1
            table.tries[self.vocabulary.actions[legal[at]]] += 1
            if chances[at] > _FOREGONE:
                return legal[at]
            # Features less their mean under the policy predict an advantage, and not a value.
            centred = features[at] - np.array(chances, np.float32).dot(features)
            said, term = self._said[-1], Term(table.table, rows, centred)
            if learner.subtask.until == "instruction" or table.decision == "join":
                said.terms.append(term)
            else:
                said.opening.append((term, table.decision))
        return legal[at]

    def learn(self, reward: float, observation: State, info: Json) -> None:
        self._rewards.append(reward)
        if "instruction" in info:
            self._learn_instruction(observation, info)

    def _learn_instruction(self, observation: State, info: Json) -> None:
        error = self._td_error(observation, info)
        said, prices = self._said[-1], self.prices[self._follower]
        said.alarm, said.ends_turn = bool(info["forfeit"]), info["turn_over"]
        # An instruction is not to blame for an alarm, nor for what follows an earlier failure.
        if said.alarm or not info["on_plan"]:
            said.effects[REST] = error / prices.spread
        else:
            said.effects = prices.split(error, info)
            if self.dialogues >= self._warm_up:
                # What its own decisions explain is mere noise to the decisions before them.
                expected = predict(said.expected)
                said.effects = expected + regress([*said.terms, said.expected], said.effects)
        if "is_success" in info:
            if self.dialogues >= self._warm_up:
                self._learn_openings(prices.all())
            self._end_dialogue(info)

    def _td_error(self, observation: State, info: Json) -> float:
        critic, gamma, before = self.critics[self._follower], self.settings.gamma, self._state
        assert before is not None
        ended, discount = "is_success" in info, gamma ** len(self._rewards)
        self._state = 0 * before if ended else critic.features(observation, info)
        paid = 0.0 if ended else info["product"]
        earned = sum([reward * gamma**time for time, reward in enumerate(self._rewards)])
        step = Step(before, discount * self._state, earned + self._paid - discount * paid)
        self._paid, self._rewards = paid, []
        if not info["forfeit"]:
            self._steps.append(step)
        return critic.error(step)

    def _learn_openings(self, price: Numbers) -> None:
        """Go through the dialogue backwards, and teach the decisions that last for a turn."""
        in_turn = later = to_end = nothing = np.zeros(len(EFFECTS), np.float32)
        alarm = False  # in the turn at hand
        for said in reversed(self._said):
            if said.ends_turn:
                in_turn, later, alarm = nothing, to_end * _BUT_LUCK, said.alarm
            in_turn = in_turn + said.effects
            to_end = nothing if alarm else said.effects + _LAMBDA * to_end
            for term, decision in said.opening:
                # An alarm's charge is rare and large enough to swamp the other subtasks' values.
                if alarm and decision != "warning":
                    continue
                worth = price @ (in_turn + later)
                if decision == "count":  # which has no say in how the first instruction fares
                    worth -= price[:REST] @ said.effects[:REST]
                targets = nothing.copy()
                targets[REST] = worth / price[REST]
                regress([term], targets)

    def _end_dialogue(self, info: Json) -> None:
        self.critics[self._follower].learn(self._steps)
        self.prices[self._follower].note_ending(info)
        self.dialogues = done = self.dialogues + 1
        if done % self._average_every == 0:
            step = (_RECENCY + 1) / (done / self._average_every + _RECENCY)
            for each in self._tables():
                each.table.move_average(step)
        if done % _FORGET_EVERY == 0 and self.settings.alpha_decay < 1:
            kept = (max(done - _FORGET_EVERY, _WARM_UP) / done) ** (1 - self.settings.alpha_decay)
            for each in self._tables():
                each.table.forget(kept)

    def _tables(self) -> Iterator[Advantages]:
        return (table for each in self.learners.values() for table in each.tables.values())

    def experience(self, subtask: str) -> Experience:
        tables = self.learners[subtask].tables.values()
        tries = sum((Counter(each.tries) for each in tables), Counter[str]())
        return Experience(sum(len(each.table.keys) for each in tables), tries)

    def stored(self) -> Stored:
        """Return all that has been learnt, with variables, states and features by name."""
        decisions = self.vocabulary.variables["decision"]
        learnt = {
            name: {
                "variables": list(each.variables),
                "decisions": {decisions[n]: table.to_json() for n, table in each.tables.items()},
            }
            for name, each in self.learners.items()
        }
        return Stored(
            {
                "dialogues": self.dialogues,
                "subtasks": learnt,
                "baseline": self.baseline.to_json(),
                "critics": [each.to_json() for each in self.critics],
                "prices": [each.to_json() for each in self.prices],
            }
        )

    def restore(self, stored: Stored, partly: bool = False) -> None:
        body = _StoredPolicy.model_validate(stored.body)
        if not partly:
            self._expect_own({name: each.variables for name, each in body.subtasks.items()})
        for name in body.subtasks.keys() & self.learners.keys():
            learnt = body.subtasks[name].decisions
            for table in self.learners[name].tables.values():
                expect(partly or table.decision in learnt, f"the subtask {name} is incomplete")
                if table.decision in learnt:
                    table.restore(learnt[table.decision], partly)
                    table.restore_counts(learnt[table.decision])
        self.baseline.restore(body.baseline, partly)
        for follower in range(2):
            self.critics[follower].restore(body.critics[follower])
            self.prices[follower].restore(body.prices[follower])
        self.dialogues = body.dialogues
        self.begin(self._rng, False)
