"""The 2012 paper's reward (section 4): satisfaction x P(words) x CAS, and a cost per action."""

import math
from typing import Literal, NamedTuple

from pydantic import Field

from jointnlg.core.plugins import Plugin
from jointnlg.core.settings import Settings
from jointnlg.speaker.alignment import cas
from jointnlg.tasks.navigation import Game

FACTORS = ("satisfaction", "probability", "cas")


class Factors(NamedTuple):
    """The reward's factors. Each lies in [0, 1], so none can reverse another's preference."""

    satisfaction: float
    probability: float
    cas: float


class RewardSettings(Settings):
    action_cost: float = Field(
        1.0, ge=0, le=1e6, description="of every decision, an omission included"
    )
    weight: float = Field(8.0, ge=0, le=1e6, description="of the product")
    factors: tuple[Literal["satisfaction", "probability", "cas"], ...] = Field(
        ("satisfaction", "probability", "cas"), description="one that is left out counts as 1"
    )
    custom: dict[str, Plugin] = Field({}, description="factors of your own, by name")
    probability: Literal["geometric", "raw"] = Field(
        "geometric", description="P(words) as the mean per constituent, or as the product"
    )
    success_weight: float = Field(
        0.6, ge=0, le=1, description="in satisfaction; the higher, the less the turns lower it"
    )
    partial_success: float = Field(0.5, ge=0, le=1, description="credit for all but arriving")
    cas_peak: float = Field(0.5, ge=0, le=1, description="the best share of repeated words")
    cas_width: float = Field(0.2, ge=0.001, description="the bell curve's standard deviation")
    cas_memory: int = Field(2, ge=1, description="how many instructions count as recent")
    turn_cost: float = Field(
        0.0,
        ge=0,
        le=1e6,
        description="on failure, for each turn that the rest of the route is allowed",
    )
    masked_cost: float = Field(10.0, ge=0, le=1e6, description="of an action that the mask forbids")

    def satisfaction_terms(
        self, reached: bool, share_of_way: float, turns: int, limit: int
    ) -> tuple[float, float]:
        """Return graded task success and brevity, on which PARADISE regresses people's marks."""
        success = 1.0 if reached else self.partial_success * min(max(share_of_way, 0.0), 1.0)
        return success, max(1 - turns / limit, 0.0)

    def word_probability(self, probability: float, constituents: int) -> float:
        return (
            probability if self.probability == "raw" else float(probability ** (1 / constituents))
        )

    def alignment(self, repeated: float | None) -> float:
        """Return CAS. None stands for a first instruction, which has nothing to align with."""
        return 1.0 if repeated is None else cas(repeated, self.cas_peak, self.cas_width)

    def shortfall(self, game: Game) -> float:
        """Return the charge for running out of turns."""
        return self.turn_cost * game.turns_per_leg * game.route(game.pose).legs

    def forfeit(self, game: Game, actions_a_turn: int) -> float:
        """Return the charge for an alarm: the most that playing on and failing could have cost."""
        turns = game.limit - game.turns + 1
        unspent = self.action_cost * actions_a_turn * turns
        return unspent + max(self.shortfall(game), self.turn_cost * game.limit)

    def earned(self, factors: Factors) -> float:
        if self.factors == FACTORS:
            return self.weight * factors[0] * factors[1] * factors[2]
        used = (value for name, value in zip(FACTORS, factors, strict=True) if name in self.factors)
        return math.prod(used, start=self.weight)
