"""Splits an instruction's TD error into four effects, each with a price in units of reward.

    TD error = the words' quality + a failure of unclear words + a slip + the rest

The TD error is mostly luck: a follower slips, or the dialogue has much at stake. Each effect by
itself is far easier to predict, so the subtasks learn those, and act on their priced sum. Every
price is measured on the environment's own reward, and the rest holds whatever the others miss.
"""

import math

import numpy as np

from jointnlg.agents.additive import Numbers
from jointnlg.core.storage import Json
from jointnlg.core.validation import Count, Number, expect

EFFECTS = ("words", "unclear", "slip", "rest")
REST = EFFECTS.index("rest")
_FAILURES = EFFECTS[1:REST]
_MEANS = (
    *("quality", "words", "unclear rate", "slip rate"),  # from which the effects are measured
    *("performed", *_FAILURES),  # the TD error after each outcome, but for the words' worth
    *("square of the rest", "product x instructions", "square of instructions"),
)
_RATE = 0.005  # the least weight of a new value in a running mean
# The share of the words' worth that is priced as such. The rest takes up the remainder. At 1 the
# subtasks trust their guesses of quality too far, and lose reward on validation worlds.
_PRICED = 0.7
StoredPrices = dict[str, tuple[Number, Count]]  # each running mean, with its count


class Prices:
    """The prices for one kind of follower, which follow from running means."""

    def __init__(self) -> None:
        self.means, self.counts = dict.fromkeys(_MEANS, 0.0), dict.fromkeys(_MEANS, 0)

    def _add(self, name: str, value: float) -> float:
        self.counts[name] += 1
        self.means[name] += max(1 / self.counts[name], _RATE) * (value - self.means[name])
        return self.means[name]

    @property
    def spread(self) -> float:
        """The standard deviation of the rest, which is that effect's unit."""
        return math.sqrt(self.means["square of the rest"]) or 1.0

    @property
    def worth(self) -> float:
        """The price of quality: an instruction's share of the product, by least squares."""
        means = self.means
        return _PRICED * means["product x instructions"] / (means["square of instructions"] or 1)

    def all(self) -> Numbers:
        failures = (self.means[name] - self.means["performed"] for name in _FAILURES)
        return np.array([self.worth, *failures, self.spread], np.float32)

    def split(self, error: float, info: Json) -> Numbers:
        """Return an instruction's effects, each less its mean, and bring the prices up to date."""
        quality = info["quality"]
        if info["reaction"] == "perform":
            outcome, words = "performed", quality - self._add("quality", quality)
        else:  # Words that fail can lower the product, but not raise it.
            outcome = "unclear" if info["caused_turn"] else "slip"
            words = min(quality - self.means["quality"], 0.0)
        words -= self._add("words", words)
        error -= self.worth * words
        rest = error - self._add(outcome, error)
        self._add("square of the rest", rest * rest)
        failures = [(outcome == n) - self._add(f"{n} rate", outcome == n) for n in _FAILURES]
        return np.array([words, *failures, rest / self.spread], np.float32)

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
