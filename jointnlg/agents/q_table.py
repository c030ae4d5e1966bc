"""HSMQ-learning (Dietterich, 2000) for one SMDP. It knows nothing of navigation."""

from collections.abc import Sequence

Key = tuple[int, ...]  # a subtask's state: the values of its variables


class Row:
    """The values of the actions tried in one state. An untried one is worth the state's mean."""

    __slots__ = ("counts", "mean", "q", "visits")

    def __init__(self, mean: float) -> None:
        self.q: dict[int, float] = {}
        self.counts: dict[int, int] = {}
        self.mean, self.visits = mean, 0

    def values(self, legal: Sequence[int]) -> list[float]:
        q, mean = self.q, self.mean
        return [q.get(action, mean) for action in legal]


# A subtask's decision: its state, the legal actions, the one taken, and the time in primitive
# steps. It lasts, through any children, until the subtask's next decision.
Visit = tuple[Key, Sequence[int], int, int]


class QTable:
    def __init__(self, gamma: float, alpha_decay: float) -> None:
        self.gamma, self.alpha_decay = gamma, alpha_decay
        self.rows: dict[Key, Row] = {}

    def update(self, state: Key, action: int, target: float) -> Row:
        """Apply Q(s,a) += alpha * (target - Q(s,a)), where alpha decays with the pair's count."""
        row = self.rows.get(state)
        if row is None:
            row = self.rows[state] = Row(target)
        mean, decay = row.mean, -self.alpha_decay
        count, value = row.counts.get(action, 0), row.q.get(action, mean)
        row.q[action] = value + (count + 2) ** decay * (target - value)
        row.counts[action] = count + 1
        row.visits += 1
        row.mean = mean + row.visits**decay * (target - mean)
        return row

    def learn(self, visits: Sequence[Visit], rewards: Sequence[float], after: float = 0.0) -> None:
        """Learn from one run of the subtask, which lasted until the last of the rewards.

        The target is r + gamma^tau * max Q(s', .), where r is the discounted reward over the tau
        steps that the action took. Going backwards lets one run reach its first decision.
        ``after`` is the value of the state in which the run ends.
        """
        end, gamma, first = len(rewards), self.gamma, visits[0][3]
        for state, legal, action, time in reversed(visits):
            while end > time:
                end -= 1
                after = rewards[end] + gamma * after
            row = self.update(state, action, after)
            if time > first:
                after = max(row.values(legal)) if len(legal) > 1 else row.q[action]
