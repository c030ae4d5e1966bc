"""The reward: the paper's product over the whole dialogue, paid as it accrues.

    G(t) = 12.5 x weight x legs x satisfaction(t) x P(words)(t) x CAS(t)
    r(t) = G(t) - G(t - 1) - costs

The payments add up to the last G, so no instruction can earn the product a second time.
"""

import math
from collections.abc import Sequence

from jointnlg.core.storage import Json
from jointnlg.dialogue.reward import Factors, RewardSettings
from jointnlg.tasks.navigation import Game

SCALE = 12.5  # so that the usual weight of 8 makes a leg worth 100 actions at most
_USUAL_TURN_WEIGHT = 0.4  # 1 - success_weight, at which satisfaction falls linearly with the turns
_LEAST_LOG = -20.0  # of a probability in an instruction's quality
_USUAL_MEAN = 0.68  # of CAS, round which the product is taken to be linear
_LEAST = 1e-300  # a probability whose logarithm is still finite


class _Mean:
    """A running mean that a value joins only if it is earned, or if it lowers the mean."""

    def __init__(self, before_any: float) -> None:
        self.value, self.count = before_any, 0

    def add(self, value: float, earned: bool) -> None:
        if earned or value < self.value:
            self.count += 1
            self.value += (value - self.value) / self.count


class DialogueProduct:
    """Keeps the three factors of one dialogue, and what has been paid for them.

    P(words) is the geometric mean over the instructions, and CAS the mean. An instruction that
    takes the follower no further than it has been can lower them but not raise them, so that
    likely words are no reason to dawdle or to walk to and fro.
    """

    def __init__(self, game: Game, reward: RewardSettings) -> None:
        self._game, self._reward, route = game, reward, game.route(game.task.start)
        self.legs, self.paid = route.legs, 0.0
        self._whole = self._least = self._remaining = route.remaining
        self._log_probability, self._cas = _Mean(0.0), _Mean(1.0)
        self.quality = 0.0  # of the last instruction
        self._own = [_Mean(1.0) for _ in reward.custom]  # a user's factors, kept as CAS is

    def note(self, probability: float, cas: float, own: Sequence[float] = ()) -> None:
        """Take in an instruction that the follower has just had the chance to act on."""
        self._remaining = self._game.route(self._game.pose).remaining
        gained, self._least = self._remaining < self._least, min(self._remaining, self._least)
        log, used = math.log(max(probability, _LEAST)), self._reward.factors
        # To a first approximation, the product's logarithm is the mean of this, and a constant.
        means = cas * ("cas" in used) + sum(own)
        self.quality = max(log, _LEAST_LOG) * ("probability" in used) + means / _USUAL_MEAN
        self._log_probability.add(log, gained)
        self._cas.add(cas, gained)
        for mean, value in zip(self._own, own, strict=True):
            mean.add(value, gained)

    def pay(self, failed: bool = False) -> float:
        """Return what the product has gained since it was last paid."""
        before, self.paid = self.paid, self._worth(self.factors(failed))
        return self.paid - before

    def factors(self, failed: bool = False) -> Factors:
        """Satisfaction is the share of the way that is done, less the share of the turns used."""
        done = self._done() * (self._reward.partial_success if failed else 1.0)
        probability, cas = math.exp(self._log_probability.value), self._cas.value
        return Factors(done * self._brevity(), probability, cas)

    def outlook(self) -> Json:
        """Return the ``info`` keys from which a critic can tell what is still to be had."""
        _, probability, cas = self.factors()
        return {
            "product": self.paid,
            "product_on_arrival": self._worth(Factors(self._brevity(), probability, cas)),
            "stake": self._worth(Factors(self._brevity(), 1.0, 1.0)),
            "done": self._done(),
            "remaining": self._remaining,
            "counted": self._cas.count,
        }

    def to_json(self) -> Json:
        means = [[each.value, each.count] for each in self._means()]
        way = [self._whole, self._least, self._remaining]
        return {"legs": self.legs, "paid": self.paid, "way": way, "means": means}

    def restore(self, body: Json) -> None:
        self.legs, self.paid = body["legs"], body["paid"]
        self._whole, self._least, self._remaining = body["way"]
        for mean, stored in zip(self._means(), body["means"], strict=True):
            mean.value, mean.count = stored

    def _means(self) -> list[_Mean]:
        return [self._log_probability, self._cas, *self._own]

    def _done(self) -> float:
        return 0.0 if self._game.tripped else max(1 - self._remaining / self._whole, 0.0)

    def _brevity(self) -> float:
        share = 1 - self._game.turns / (self._game.limit + 1)
        return float(share ** ((1 - self._reward.success_weight) / _USUAL_TURN_WEIGHT))

    def _worth(self, factors: Factors) -> float:
        worth = SCALE * self.legs * self._reward.earned(factors)
        for mean in self._own:
            worth *= mean.value
        return worth
