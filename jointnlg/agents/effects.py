"""Splits an instruction's TD error into three effects, each with a price in units of reward.

    TD error = the words' quality + a failure + the rest

The TD error is mostly luck: a follower slips, or the dialogue has much at stake. Each effect by
itself is far easier to predict, so the subtasks learn those, and act on their priced sum. Every
price is measured on the environment's own reward, and the rest holds whatever the others miss.
"""

import math
from collections.abc import Sequence

import numpy as np

from jointnlg.agents.additive import Numbers
from jointnlg.core.storage import Json
from jointnlg.core.validation import Count, Number, expect

EFFECTS = ("words", "failure", "rest")
_MEANS = (
    *("quality", "failure rate"),  # from which the effects are measured
    *("performed", "failure"),  # the TD error after each outcome, but for the words' worth
    *("square of the rest", "product x instructions", "square of instructions"),
)
LEAST_WEIGHT = 0.005  # of a new value in a running mean, since the policy changes
StoredPrices = dict[str, tuple[Number, Count]]  # each running mean, with its count


class Prices:
    """The prices for one kind of follower, which follow from running means."""

    def __init__(self) -> None:
        self.means, self.counts = dict.fromkeys(_MEANS, 0.0), dict.fromkeys(_MEANS, 0)

    def _add(self, name: str, value: float) -> float:
        self.counts[name] += 1
        self.means[name] += max(1 / self.counts[name], LEAST_WEIGHT) * (value - self.means[name])
        return self.means[name]

    @property
    def of_words(self) -> float:
        """An instruction's share of the dialogue's product, by least squares."""
        return self.means["product x instructions"] / (self.means["square of instructions"] or 1)

    @property
    def of_failure(self) -> float:
        return self.means["failure"] - self.means["performed"]

    @property
    def of_rest(self) -> float:
        """The standard deviation of the rest, which is that effect's unit."""
        return math.sqrt(self.means["square of the rest"]) or 1.0

    def split(self, error: float, info: Json) -> Numbers:
        """Return an instruction's effects, each less its mean, and bring the prices up to date."""
        failed = info["reaction"] != "perform"
        words = info["quality"] - self._add("quality", info["quality"])
        failure = failed - self._add("failure rate", failed)
        error -= self.of_words * words
        rest = error - self._add("failure" if failed else "performed", error)
        self._add("square of the rest", rest * rest)
        return np.array([words, failure, rest / self.of_rest], np.float32)

    def unsplit(self, error: float) -> Numbers:
        """Return the effects of an error that is all put down to the rest."""
        return np.array([0, 0, error / self.of_rest], np.float32)

    def note_ending(self, info: Json) -> None:
        instructions = max(info["counted"], 1)
        self._add("product x instructions", info["product"] * instructions)
        self._add("square of instructions", instructions**2)

    def to_json(self) -> Json:
        return {name: [mean, self.counts[name]] for name, mean in self.means.items()}

    def restore(self, stored: StoredPrices) -> None:
        expect(stored.keys() >= self.means.keys(), "a price is missing")
        for name in self.means:
            self.means[name], self.counts[name] = stored[name]
        expect(self.means["square of the rest"] >= 0, "a square is negative")


def price_lists(followers: Sequence[Prices]) -> tuple[list[Numbers], Numbers]:
    """Return each kind of follower's prices, and their mean over all instructions so far."""
    own = np.array([[e.of_words, e.of_failure, e.of_rest] for e in followers], np.float32)
    heard = np.array([each.counts["quality"] for each in followers], np.float32)
    return list(own), heard.dot(own) / max(heard.sum(), 1)
