"""How well a fitted realiser or follower predicts counts."""

import math

from jointnlg.corpora.records import REACTIONS
from jointnlg.corpora.tables import Counts
from jointnlg.follower.reactions import ReactionModel
from jointnlg.realisers.protocol import Context, Realiser
from jointnlg.realisers.sample import Sample


def log_likelihood(realiser: Realiser, sample: Sample) -> float:
    """Return mean bits per instruction. The need is summed out, as it is read off the words."""
    pairs = [
        (weight, math.log2(realiser.probability(kind, wording, Context())))
        for kind, weights in sample.items()
        for wording, weight in weights.items()
    ]
    return sum(weight * bits for weight, bits in pairs) / sum(weight for weight, _ in pairs)


def log_loss(reactions: ReactionModel, counts: Counts) -> tuple[float, float]:
    """Return the log loss of the model and of its prior alone, in nats per reaction."""
    model = prior = 0.0
    for (*features, reaction), n in counts.reactions.items():
        model -= n * math.log(reactions.table[tuple(features)][REACTIONS.index(reaction)])
        prior -= n * math.log(reactions.prior[REACTIONS.index(reaction)])
    return model / counts.reactions.total(), prior / counts.reactions.total()
