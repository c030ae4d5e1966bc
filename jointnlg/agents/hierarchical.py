"""The agent that runs the hierarchy: each decision goes to the subtask that owns it."""

import math
from collections.abc import Sequence
from operator import itemgetter
from random import Random

from jointnlg.agents.hierarchy import Subtask, hierarchy
from jointnlg.agents.hsmq import QTable, Row, Visit
from jointnlg.agents.hsmq_settings import HSMQSettings
from jointnlg.envs.navigate import NavigateEnv, Observation
from jointnlg.storage import Json, Stored


class _Learner:
    """A subtask with its table, and its decisions since it was last started."""

    def __init__(self, subtask: Subtask, settings: HSMQSettings, env: NavigateEnv) -> None:
        self.subtask = subtask
        self.variables = subtask.variables(settings.mode)
        self.state = itemgetter(*(env.vocabulary.column[name] for name in self.variables))
        self.table = QTable(settings.gamma, settings.alpha_decay)
        self.visits: list[Visit] = []


class HierarchicalAgent:
    def __init__(self, settings: HSMQSettings, env: NavigateEnv) -> None:
        self.settings, self.env, self.vocabulary = settings, env, env.vocabulary
        seen = ("familiar", "readings") if settings.surface_sees_situation else ()
        self.learners = {
            subtask.name: _Learner(subtask, settings, env)
            for subtask in hierarchy(env.simulation.grammar, seen)
        }
        self._where = itemgetter(
            *(self.vocabulary.column[v] for v in ("decision", "level", "type"))
        )
        self._owners: dict[tuple[int, ...], _Learner] = {}
        self.begin(Random(0), learning=False)

    def begin(self, rng: Random, learning: bool) -> None:
        self._rng, self._learning = rng, learning
        self._exploration = self.settings.exploration if learning else 0.0
        # The episode's rewards with each stage's pseudo-rewards added.
        self._rewards: dict[str, list[float]] = {
            learner.subtask.rewards: [] for learner in self.learners.values()
        }
        for learner in self.learners.values():
            learner.visits.clear()

    def owner(self, values: Sequence[int]) -> _Learner:
        """The subtask whose decision it is."""
        where = self._where(values)
        if where not in self._owners:
            now = {
                n: self.vocabulary.variables[n][values[c]]
                for n, c in self.vocabulary.column.items()
            }
            self._owners[where] = next(
                learner
                for learner in self.learners.values()
                if now["decision"] in learner.subtask.decisions
                and ((when := learner.subtask.when) is None or now[when[0]] == when[1])
            )
        return self._owners[where]

    def act(self, observation: Observation, info: Json) -> int:
        values, legal = observation.tolist(), info["legal"]
        learner, policy = self.owner(values), self.settings.policy
        surface = learner.subtask.stage == "surface"
        if surface and policy == "greedy":
            return self.env.dialogue.likeliest()
        if surface and policy in ("sampling", "random"):
            return int(self._rng.choices(legal, info["prior"] if policy == "sampling" else None)[0])
        state, action = learner.state(values), int(legal[0])
        if len(legal) > 1:
            # By the state's own visits: a repair is rare, and must be tried again once the
            # subtasks below it have improved.
            visits = row.visits if (row := learner.table.rows.get(state)) else 0
            exploring = self._rng.random() * (self._exploration + visits) < self._exploration
            q = [0.0] * len(legal) if exploring else learner.table.values(state, legal)
            action = self._rng.choices(legal, self._weights(q, info["prior"], surface))[0]
        if self._learning:
            learner.visits.append(Visit(state, legal, action, len(self._rewards["content"])))
        return action

    def _weights(self, q: Sequence[float], prior: Sequence[float], surface: bool) -> list[float]:
        """In proportion to prior x exp(Q / temperature). At 0, the best actions share it all."""
        settings = self.settings
        temperature = settings.temperature if surface else settings.content_temperature
        if surface and settings.policy == "argmax":
            temperature, least = 0.0, settings.floor * max(prior)
            q = [value if p >= least else -math.inf for value, p in zip(q, prior, strict=True)]
        best = max(q)
        if not temperature:
            return [float(value == best) for value in q]
        return [
            p * math.exp((value - best) / temperature) for value, p in zip(q, prior, strict=True)
        ]

    def learn(self, reward: float, observation: Observation, info: Json) -> None:
        rewards, settings = self._rewards, self.settings
        if "instruction" not in info:
            for name, each in rewards.items():
                each.append(0.0 if name == "warning" else reward)
            return
        if "warning" in rewards:
            # It weighs a warning's words against alarms, and the others do not answer for those.
            words = settings.warning_penalty * (info["type"] == "warn")
            rewards["warning"].append(-words - settings.alarm_penalty * bool(info["forfeit"]))
            reward += info["forfeit"]
        # These subtasks end before the repair that they cause, and before the goal that they near.
        blame = settings.turn_penalty * info["caused_turn"]
        progress = settings.leg_worth * info["progress"]
        rewards["content"].append(reward + progress - blame)
        rewards["planning"].append(reward + progress)
        contradiction = settings.contradiction_penalty * info["contradiction"]
        rewards["surface"].append(reward - blame - contradiction)
        ended = {"instruction": True, "turn": info["turn_over"], "dialogue": "is_success" in info}
        for learner in self.learners.values():
            subtask = learner.subtask
            if not (learner.visits and ended[subtask.until]):
                continue
            after = 0.0
            cut_short = subtask.until == "dialogue" and not (info["is_success"] or info["forfeit"])
            if cut_short:
                after = max(
                    learner.table.values(learner.state(observation.tolist()), info["legal"])
                )
            # What becomes of an instruction after an earlier one has failed says nothing of it.
            if subtask.until != "instruction" or info["on_plan"]:
                learner.table.learn(learner.visits, rewards[subtask.rewards], after)
            learner.visits.clear()

    def stored(self) -> Stored:
        """States and actions go by name."""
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
            name: {"variables": list(learner.variables), "rows": rows(learner)}
            for name, learner in self.learners.items()
        }
        return Stored({"subtasks": subtasks})

    def restore(self, stored: Stored, other_game: bool = False) -> None:
        numbers, actions = self.vocabulary.value_number, self.vocabulary.action_number
        for name, learner in self.learners.items():
            table = stored.body["subtasks"][name]
            if tuple(table["variables"]) != learner.variables:
                raise ValueError(f"the subtask {name} was trained with other state variables")
            for each in table["rows"]:
                pairs = list(zip(learner.variables, each["state"], strict=True))
                if other_game and not all(value in numbers[v] for v, value in pairs):
                    continue
                row = learner.table.rows[tuple(numbers[v][value] for v, value in pairs)] = Row()
                for action, (q, count) in each["actions"].items():
                    row.q[actions[action]], row.counts[actions[action]] = float(q), int(count)
                row.mean, row.visits = float(each["mean"]), sum(row.counts.values())
