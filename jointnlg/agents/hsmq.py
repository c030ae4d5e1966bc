"""The hierarchy as the 2012 paper trains it: by HSMQ-learning, with a table for each subtask.

A subtask ends before its consequences do, and *pseudo-rewards* stand in for those. They belong to
the learner, and are in no reported reward.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from random import Random
from typing import Literal

from pydantic import Field

from jointnlg.agents.hierarchical import Chances, Experience, HierarchicalAgent, SubtaskPolicy
from jointnlg.agents.matching import Matching, StoredMatching
from jointnlg.agents.q_table import Key, QTable, Row, Visit
from jointnlg.agents.subtask_settings import SubtaskSettings
from jointnlg.agents.subtasks import Subtask, subtasks
from jointnlg.core.storage import Json, Stored
from jointnlg.core.validation import Count, Number, Shape, expect
from jointnlg.dialogue.decisions import State
from jointnlg.speaker.vocabulary import Vocabulary


class HSMQSettings(SubtaskSettings):
    kind: Literal["hsmq"] = "hsmq"
    temperature: float = Field(1.5, gt=0, description="of `anchored`, in action costs")
    content_temperature: float = Field(
        2.5, ge=0, description="of content and plan; 0 always takes the best"
    )
    gamma: float = Field(0.99, gt=0, le=1, description="the discount for each decision")
    alpha_decay: float = Field(0.7, gt=0, le=1, description="how fast the learning rate falls")
    exploration: float = Field(
        10.0, ge=0, description="training ignores Q with the chance this / (this + visits)"
    )
    turn_penalty: float = Field(
        12.0, ge=0, description="pseudo-reward: words that fail cost a turn"
    )
    contradiction_penalty: float = Field(
        6.0, ge=0, description="pseudo-reward: the wording contradicts content's decision"
    )
    leg_worth: float = Field(24.0, ge=0, description="pseudo-reward: a leg of progress")
    alarm_penalty: float = Field(500.0, ge=0, description="pseudo-reward: an alarm is set off")
    warning_penalty: float = Field(4.0, ge=0, description="pseudo-reward: the words of a warning")


def shaped(settings: HSMQSettings, reward: float, info: Json) -> dict[str, float]:
    """Return what each kind of subtask is paid for the step that finishes an instruction."""
    # An alarm's charge is rare and large enough to swamp the others' values, so only the warning
    # subtask answers for it. That one weighs nothing but these two terms.
    reward += info["forfeit"]
    warning = settings.warning_penalty * (info["type"] == "warn")
    blame = settings.turn_penalty * (info["on_plan"] and info["reaction"] != "perform")
    progress = settings.leg_worth * info["progress"]
    return {
        "content": reward + progress - blame,
        "planning": reward + progress,
        "surface": reward - blame - settings.contradiction_penalty * info["contradiction"],
        "warning": -warning - settings.alarm_penalty * bool(info["forfeit"]),
    }


class _StoredRow(Shape):
    state: list[str]
    mean: Number
    actions: dict[str, tuple[Number, Count]]  # each one's value, and how often it was tried


class _StoredSubtask(Shape):
    variables: list[str]
    rows: list[_StoredRow]


class _StoredPolicy(Shape):
    subtasks: dict[str, _StoredSubtask]
    matching: StoredMatching = StoredMatching()


class _Learner(SubtaskPolicy):
    """A subtask with its table, and its decisions since it was last started."""

    def __init__(self, subtask: Subtask, settings: HSMQSettings, vocabulary: Vocabulary) -> None:
        super().__init__(subtask, settings, vocabulary)
        self.table = QTable(settings.gamma, settings.alpha_decay)
        self.visits: list[Visit] = []
        self.rewards = subtask.rewards or subtask.stage


class HSMQAgent(HierarchicalAgent[_Learner]):
    skips_forced = False  # since each decision is a step of Q-learning

    def __init__(
        self, settings: HSMQSettings, vocabulary: Vocabulary, matching: Matching | None = None
    ) -> None:
        self.settings = settings
        learners = [_Learner(each, settings, vocabulary) for each in subtasks(vocabulary, settings)]
        super().__init__(learners, vocabulary, matching)

    def begin(self, rng: Random, learning: bool) -> None:
        super().begin(rng, learning)
        self._exploration, self._time = self.settings.exploration if learning else 0.0, 0
        self._costs: list[float] = []  # the rewards since the last instruction
        # The episode's rewards before those, as each kind of subtask is paid them.
        self._rewards: dict[str, list[float]] = {e.rewards: [] for e in self.learners.values()}
        self._running: list[_Learner] = []
        for learner in self.learners.values():
            learner.visits.clear()

    def _choose(self, learner: _Learner, observation: State, info: Json, anchor: Chances) -> int:
        legal: Sequence[int] = info["legal"]
        state, action = learner.state(observation), legal[0]
        if len(legal) > 1:
            # Exploration goes by the state's own visits: a repair is rare, and must be tried again
            # once the subtasks below it have improved.
            row, weights = learner.table.rows.get(state), info["prior"]
            chance = self._rng.random() * (self._exploration + (row.visits if row else 0))
            if chance >= self._exploration:
                weights = learner.weights(row.values(legal) if row else [0.0] * len(legal), anchor)
            elif not learner.temperature:
                weights = learner.weights([0.0] * len(legal), weights)
            (action,) = self._rng.choices(legal, weights)
        if self._learning:
            if not learner.visits:
                self._running.append(learner)
            learner.visits.append((state, legal, action, self._time))
        return action

    def _judge(
        self, learner: _Learner, observation: State, info: Json, anchor: Chances
    ) -> tuple[list[float], Chances]:
        row, legal = learner.table.rows.get(learner.state(observation)), info["legal"]
        values = row.values(legal) if row else [0.0] * len(legal)
        return values, learner.weights(values, anchor)

    def learn(self, reward: float, observation: State, info: Json) -> None:
        self._time += 1
        if "instruction" not in info:
            self._costs.append(reward)
            return
        last = shaped(self.settings, reward, info)
        for name, rewards in self._rewards.items():
            rewards += [0.0] * len(self._costs) if name == "warning" else self._costs
            rewards.append(last[name])
        self._costs.clear()
        ended = {"instruction": True, "turn": info["turn_over"], "dialogue": "is_success" in info}
        for learner in self._running:
            if not ended[until := learner.subtask.until]:
                continue
            # What becomes of an instruction after an earlier one has failed says nothing of it.
            if until != "instruction" or info["on_plan"]:
                learner.table.learn(learner.visits, self._rewards[learner.rewards])
            learner.visits.clear()
        self._running = [learner for learner in self._running if learner.visits]

    def experience(self, subtask: str) -> Experience:
        rows, tries = self.learners[subtask].table.rows, Counter[str]()
        for row in rows.values():
            tries.update({self.vocabulary.actions[a]: n for a, n in row.counts.items()})
        return Experience(len(rows), tries)

    def stored(self) -> Stored:
        """Return the tables, with states and actions by name."""
        names, actions = self.vocabulary.variables, self.vocabulary.actions

        def rows(learner: _Learner) -> list[Json]:
            return [
                {
                    "state": [names[v][n] for v, n in zip(learner.variables, state, strict=True)],
                    "mean": row.mean,
                    "actions": {actions[a]: [q, row.counts[a]] for a, q in row.q.items()},
                }
                for state, row in learner.table.rows.items()
            ]

        learnt = {
            name: {"variables": list(each.variables), "rows": rows(each)}
            for name, each in self.learners.items()
        }
        return Stored({"subtasks": learnt} | self._stored_matching())

    def restore(self, stored: Stored, partly: bool = False) -> None:
        body = _StoredPolicy.model_validate(stored.body)
        learnt = body.subtasks
        if self.matching:
            self.matching.restore(body.matching)
        if not partly:
            self._expect_own({name: each.variables for name, each in learnt.items()})
        actions = self.vocabulary.action_number
        for name in learnt.keys() & self.learners.keys():
            learner, variables = self.learners[name], learnt[name].variables
            for each in learnt[name].rows:
                expect(len(each.state) == len(variables), "a state is incomplete")
                states = self._states(learner, dict(zip(variables, each.state, strict=True)))
                known = {actions[a]: pair for a, pair in each.actions.items() if a in actions}
                is_whole = states and len(known) == len(each.actions)
                expect(partly or is_whole, f"the subtask {name} has an unknown state or action")
                for state in states:
                    row = learner.table.rows[state] = Row(each.mean)
                    for action, (q, count) in known.items():
                        row.q[action], row.counts[action] = q, count
                    row.visits = sum(row.counts.values())

    def _states(self, learner: _Learner, values: Mapping[str, str]) -> list[Key]:
        """Return the states that a stored one stands for. A variable that it lacks is free."""
        choices = [
            [
                n
                for value, n in self.vocabulary.value_number[name].items()
                if values.get(name, value) == value
            ]
            for name in learner.variables
        ]
        return list(product(*choices))
