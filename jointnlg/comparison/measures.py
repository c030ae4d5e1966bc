"""The table of what a trial measures."""

import math
from typing import NamedTuple

from numpy.typing import ArrayLike

from jointnlg.evaluation.statistics import Estimate, estimate


class Measure(NamedTuple):
    """How a measure is shown, and the values that it can take."""

    heading: str
    digits: int
    least: float = 0.0
    most: float = math.inf

    def estimate(self, values: ArrayLike) -> Estimate:
        """Return the mean over the seeds, with an interval that holds no impossible value."""
        return estimate(values).within(self.least, self.most)


MEASURES = {
    "success": Measure("Success", 3, most=1),
    "turns": Measure("Turns", 2, least=1),
    "satisfaction": Measure("Satisfaction", 3, most=1),
    "reward": Measure("Reward", 1, least=-math.inf),
    "kl_ratio": Measure("KL ratio", 2),
    "kl_ratio_all": Measure("KL ratio of all text", 2),
    "kl": Measure("KL", 2),
    "human_kl": Measure("People's own KL", 2),
    "words_per_instruction": Measure("Words", 1),
    "unaided": Measure("Unaided", 3, most=1),
    "auc": Measure("AUC", 2, most=1),
    "auc_wording": Measure("AUC of wording", 2, most=1),
    "unsaid": Measure("Unsaid", 2, most=1),
    "auc_all": Measure("AUC of all text", 2, most=1),
    "people_ratio": Measure("People's ratio", 2),
    "probability": Measure("Likelihood", 3, most=1),
    "cas": Measure("Alignment", 3, most=1),
}
FOLLOWERS = ("strangers", "familiar")
BY_FOLLOWER = ("success", "turns", "satisfaction", "reward", "unaided")  # also for each of those
