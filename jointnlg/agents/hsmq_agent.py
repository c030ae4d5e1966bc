"""The hierarchy as the 2012 paper trains it: by HSMQ-learning, with a table for each subtask."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from jointnlg.agents.hierarchical import Experience, HierarchicalAgent, SubtaskPolicy
from jointnlg.agents.hierarchy import Subtask
from jointnlg.agents.hsmq import QTable, Row, Visit
from jointnlg.agents.hsmq_settings import HSMQSettings
from jointnlg.agents.pseudo_rewards import shaped
from jointnlg.dialogue.decisions import State
from jointnlg.speaker.vocabulary import Vocabulary
from jointnlg.storage import Json, Stored


class _Learner(SubtaskPolicy):
    """A subtask with its table, and its decisions since it was last started."""

    def __init__(self, subtask: Subtask, settings: HSMQSettings, vocabulary: Vocabulary) -> None:
        super().__init__(subtask, settings, vocabulary)
        self.table = QTable(settings.gamma, settings.alpha_decay)
        self.visits: list[Visit] = []
        self.rewards = subtask.rewards or subtask.stage


class HSMQAgent(HierarchicalAgent[_Learner]):
    def __init__(self, settings: HSMQSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary, _Learner)

    def begin(self, rng: Random, learning: bool) -> None:
        super().begin(rng, learning)
        self._exploration, self._time = self.settings.exploration if learning else 0.0, 0
        self._costs: list[float] = []  # the rewards since the last instruction
        # The episode's rewards before those, as each kind of subtask is paid them.
        self._rewards: dict[str, list[float]] = {e.rewards: [] for e in self.learners.values()}
        self._running: list[_Learner] = []
        for learner in self.learners.values():
            learner.visits.clear()

    def _choose(self, learner: _Learner, observation: State, info: Json) -> int:
        legal: Sequence[int] = info["legal"]
        state, action = learner.state(observation), legal[0]
        if len(legal) > 1:
            # Exploration goes by the state's own visits: a repair is rare, and must be tried again
            # once the subtasks below it have improved.
            row, weights = learner.table.rows.get(state), info["prior"]
            chance = self._rng.random() * (self._exploration + (row.visits if row else 0))
            if chance >= self._exploration:
                weights = learner.weights(row.values(legal) if row else [0.0] * len(legal), weights)
            elif not learner.temperature:
                weights = learner.weights([0.0] * len(legal), weights)
            (action,) = self._rng.choices(legal, weights)
        if self._learning:
            if not learner.visits:
                self._running.append(learner)
            learner.visits.append((state, legal, action, self._time))
        return action

    def _judge(
        self, learner: _Learner, observation: State, info: Json
    ) -> tuple[list[float], Sequence[float]]:
        row, legal = learner.table.rows.get(learner.state(observation)), info["legal"]
        values = row.values(legal) if row else [0.0] * len(legal)
        return values, learner.weights(values, info["prior"])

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

        subtasks = {
            name: {"variables": list(each.variables), "rows": rows(each)}
            for name, each in self.learners.items()
        }
        return Stored({"subtasks": subtasks})

    def restore(self, stored: Stored, other_game: bool = False) -> None:
        numbers, actions = self.vocabulary.value_number, self.vocabulary.action_number
        for name, learner in self.learners.items():
            body = stored.body["subtasks"][name]
            if tuple(body["variables"]) != learner.variables:
                raise ValueError(f"the subtask {name} was trained with other state variables")
            for each in body["rows"]:
                pairs = list(zip(learner.variables, each["state"], strict=True))
                if other_game and not all(value in numbers[n] for n, value in pairs):
                    continue
                state = tuple(numbers[n][value] for n, value in pairs)
                row = learner.table.rows[state] = Row(float(each["mean"]))
                for action, (q, count) in each["actions"].items():
                    row.q[actions[action]], row.counts[actions[action]] = float(q), int(count)
                row.visits = sum(row.counts.values())
