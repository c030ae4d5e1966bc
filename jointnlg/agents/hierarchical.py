"""The agent that runs the hierarchy: each decision goes to the subtask that owns it."""

from collections.abc import Sequence
from functools import partial
from math import exp, inf
from operator import itemgetter
from random import Random
from typing import NamedTuple

from jointnlg.agents.critic import Critic, Features
from jointnlg.agents.hierarchy import Subtask, hierarchy
from jointnlg.agents.hsmq import Key, QTable, Row, Visit
from jointnlg.agents.hsmq_settings import HSMQSettings
from jointnlg.agents.pseudo_rewards import shaped
from jointnlg.dialogue.decisions import State, Suggestion
from jointnlg.speaker.vocabulary import Vocabulary
from jointnlg.storage import Json, Stored


class Explanation(NamedTuple):
    """Why a decision falls as it does. The last four have an entry for each legal action."""

    subtask: str
    state: dict[str, str]  # the variables that the subtask sees
    actions: list[str]
    prior: list[float]  # how likely people are to take each
    values: list[float]  # what has been learnt of each, in units of reward
    probabilities: list[float]  # with which the trained policy draws them


class _Learner:
    """A subtask with its table, and its decisions since it was last started."""

    def __init__(self, subtask: Subtask, settings: HSMQSettings, vocabulary: Vocabulary) -> None:
        self.subtask, self.variables = subtask, subtask.variables
        first, *more = (vocabulary.column[name] for name in self.variables)
        self.state = itemgetter(first, *more) if more else lambda values: (values[first],)
        table = partial(QTable, settings.gamma, settings.alpha_decay, settings.backup == "sampled")
        self.table, self.trust = table(), settings.trust
        # A state that has been seen little leans on all that agree with it in the own variables.
        self.own = len(subtask.own)
        self.pooled = table() if self.trust and len(self.variables) > self.own else None
        self.visits: list[Visit] = []
        self.rewards = subtask.rewards or subtask.stage
        surface = subtask.stage == "surface"
        self.policy = settings.policy if surface else "anchored"
        self.learns = self.policy in ("anchored", "argmax")
        self.temperature = settings.temperature if surface else settings.content_temperature
        self.floor = 0.0  # of a variant's probability, next to the likeliest
        if self.policy == "argmax":
            self.temperature, self.floor = 0.0, settings.floor

    def values(self, state: Key, row: Row | None, legal: Sequence[int]) -> list[float]:
        found = [0.0] * len(legal)
        if not self.trust:
            return row.values(legal) if row else found
        if self.pooled and (pooled := self.pooled.rows.get(state[: self.own])):
            found = pooled.advantages(legal, found, self.trust)
        return row.advantages(legal, found, self.trust) if row else found

    def learn(self, rewards: Sequence[float]) -> None:
        self.table.learn(self.visits, rewards)
        if self.pooled:
            self.pooled.learn(
                [(s[: self.own], legal, a, t) for s, legal, a, t in self.visits], rewards
            )

    def weights(self, q: Sequence[float], prior: Sequence[float]) -> Sequence[float]:
        """Weigh actions by prior x exp(Q / temperature). At 0, the best ones share it all."""
        if temperature := self.temperature:
            best = max(q)
            return [p * exp((v - best) / temperature) for v, p in zip(q, prior, strict=False)]
        least = self.floor * max(prior)
        q = [value if p >= least else -inf for value, p in zip(q, prior, strict=True)]
        best = max(q)
        return [float(value == best) for value in q]


class HierarchicalAgent:
    def __init__(self, settings: HSMQSettings, vocabulary: Vocabulary) -> None:
        self.settings, self.vocabulary = settings, vocabulary
        self.suggest: Suggestion = "likeliest" if settings.policy == "greedy" else None
        self.learners = {
            subtask.name: _Learner(subtask, settings, self.vocabulary)
            for subtask in hierarchy(vocabulary, settings)
        }
        starts = {each.subtask.when[0] for each in self.learners.values() if each.subtask.when}
        self._where = itemgetter(*(self.vocabulary.column[n] for n in ("decision", *starts)))
        self._owners: dict[object, _Learner] = {}
        self.critic = Critic(vocabulary) if settings.critic else None
        self.begin(Random(0), learning=False)

    def begin(self, rng: Random, learning: bool) -> None:
        self._rng, self._learning, self._time = rng, learning, 0
        self._exploration = self.settings.exploration if learning else 0.0
        self._costs: list[float] = []  # the rewards since the last instruction
        # The episode's rewards before those, as each kind of subtask is paid them.
        self._rewards: dict[str, list[float]] = {e.rewards: [] for e in self.learners.values()}
        self._running: list[_Learner] = []
        self._states: list[Features] = []  # the critic's, between the instructions
        self._earned: list[float] = []  # from each of those to the next
        for learner in self.learners.values():
            learner.visits.clear()

    def owner(self, observation: State) -> _Learner:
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
        legal: Sequence[int] = info["legal"]
        if not learner.learns:
            if learner.policy == "greedy":
                return int(info["suggested"])
            return self._rng.choices(
                legal, info["prior"] if learner.policy == "sampling" else None
            )[0]
        state, action = learner.state(observation), legal[0]
        if len(legal) > 1:
            # Exploration goes by the state's own visits: a repair is rare, and must be tried again
            # once the subtasks below it have improved.
            row, weights = learner.table.rows.get(state), info["prior"]
            chance = self._rng.random() * (self._exploration + (row.visits if row else 0))
            if chance >= self._exploration:
                weights = learner.weights(learner.values(state, row, legal), weights)
            elif not learner.temperature:
                weights = learner.weights([0.0] * len(legal), weights)
            (action,) = self._rng.choices(legal, weights)
        if self._learning:
            if self.critic and not self._states:
                self._states.append(self.critic.features(observation, info))
            if not learner.visits:
                self._running.append(learner)
            learner.visits.append((state, legal, action, self._time))
        return action

    def explain(self, observation: State, info: Json) -> Explanation:
        """Show how the decision that is due would be taken outside training."""
        learner, legal, prior = self.owner(observation), info["legal"], info["prior"]
        state, now = learner.state(observation), self.vocabulary.describe(observation)
        values = learner.values(state, learner.table.rows.get(state), legal)
        if learner.learns:
            weights = learner.weights(values, prior)
        elif learner.policy == "greedy":
            weights = [float(action == info["suggested"]) for action in legal]
        else:
            weights = prior if learner.policy == "sampling" else [1.0] * len(legal)
        return Explanation(
            learner.subtask.name,
            {name: now[name] for name in learner.variables},
            [self.vocabulary.actions[action] for action in legal],
            list(prior),
            values,
            [weight / sum(weights) for weight in weights],
        )

    def learn(self, reward: float, observation: State, info: Json) -> None:
        self._time += 1
        if "instruction" not in info:
            self._costs.append(reward)
            return
        if critic := self.critic:
            reward += self._gain_in_value(critic, reward, observation, info)
        last = shaped(self.settings, reward, info)
        for name, rewards in self._rewards.items():
            rewards += [0.0] * len(self._costs) if name == "warning" and not critic else self._costs
            rewards.append(last[name])
        self._costs.clear()
        ended = {"instruction": True, "turn": info["turn_over"], "dialogue": "is_success" in info}
        for learner in self._running:
            until = learner.subtask.until
            if not (ended[until] or (critic and ended["turn"])):  # The critic has all that follows.
                continue
            # What becomes of an instruction after an earlier one has failed says nothing of it.
            telling = until != "instruction" or info["on_plan"]
            if telling and not (critic and info["forfeit"] and learner.rewards != "warning"):
                learner.learn(self._rewards[learner.rewards])
            learner.visits.clear()
        self._running = [learner for learner in self._running if learner.visits]

    def _gain_in_value(
        self, critic: Critic, reward: float, observation: State, info: Json
    ) -> float:
        """Return the value of the state after an instruction, less that of the state before it."""
        before, ended = self._states[-1], "is_success" in info
        after = 0 * before if ended else critic.features(observation, info)
        gain = float(critic.weights.dot(after - before))
        if not info["forfeit"]:
            self._states.append(after)
            self._earned.append(sum(self._costs) + reward)
        if ended:
            critic.learn(self._states, self._earned)
        return gain

    def stored(self) -> Stored:
        """Return the tables, with states and actions by name."""
        names, actions = self.vocabulary.variables, self.vocabulary.actions

        def rows(learner: _Learner, table: QTable) -> list[Json]:
            return [
                {
                    "state": [names[v][n] for v, n in zip(learner.variables, state, strict=False)],
                    "mean": row.mean,
                    "actions": {actions[a]: [q, row.counts[a]] for a, q in row.q.items()},
                }
                for state, row in table.rows.items()
            ]

        subtasks = {
            name: {"variables": list(each.variables), "rows": rows(each, each.table)}
            | ({"pooled": rows(each, each.pooled)} if each.pooled else {})
            for name, each in self.learners.items()
        }
        critic = {"critic": self.critic.to_json()} if self.critic else {}
        return Stored({"subtasks": subtasks} | critic)

    def restore(self, stored: Stored, other_game: bool = False) -> None:
        if self.critic:
            self.critic.restore(stored.body["critic"])
        for name, learner in self.learners.items():
            body = stored.body["subtasks"][name]
            if tuple(body["variables"]) != learner.variables:
                raise ValueError(f"the subtask {name} was trained with other state variables")
            self._read(body["rows"], learner.variables, learner.table, other_game)
            if learner.pooled:
                self._read(body["pooled"], learner.subtask.own, learner.pooled, other_game)

    def _read(self, rows: list[Json], names: Sequence[str], table: QTable, partly: bool) -> None:
        numbers, actions = self.vocabulary.value_number, self.vocabulary.action_number
        for each in rows:
            pairs = list(zip(names, each["state"], strict=True))
            if partly and not all(value in numbers[name] for name, value in pairs):
                continue
            row = table.rows[tuple(numbers[n][value] for n, value in pairs)] = Row(
                float(each["mean"])
            )
            for action, (q, count) in each["actions"].items():
                row.q[actions[action]], row.counts[actions[action]] = float(q), int(count)
            row.visits = sum(row.counts.values())
