"""How well a classifier tells a system's text from people's: a classifier two-sample test.

The score is the AUC, the chance that a system's unit of text looks more like the system's than a
person's unit does. It is 0.5 where the two cannot be told apart, and 1 where they always can.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jointnlg.core.storage import Json

# The AUC grows with the sample, so each side gives the largest of these numbers of clauses that
# both have. Systems that say more or less then still share a signature.
SIZES = (500, 1000, 2000)
FOLDS = 5
DRAWS = 3  # of the samples and the folds
PENALTY = 0.1  # logistic regression's C
_LISTED = 8

Features = Sequence[str]  # each as often as it occurs
Unit = tuple[Features, int]  # a person's unit of text, and the number of clauses in it
Indices = NDArray[np.int64]
Matrix = Any  # of scipy.sparse


@dataclass(frozen=True)
class Separation:
    """A classifier's score, or the reason why there is none."""

    auc: float | None = None
    size: int = 0  # clauses on each side
    # The features that most mark each side, with how often each side has them in a clause.
    system: Sequence[Json] = field(default_factory=list)
    people: Sequence[Json] = field(default_factory=list)
    lack: str = ""


def separate(
    system: Sequence[Sequence[Features]], people: Sequence[Sequence[Unit]], seed: int
) -> Separation:
    """Cross-validate a logistic regression between the two sides.

    Each person's unit is matched by a unit of as many consecutive clauses of the system's. So the
    classes are of one size, and the number of clauses tells nothing.

    Args:
        system: The clauses of each dialogue or line, which is never split between folds.
        people: The units of each speaker, who is never split between folds.
        seed: It fixes the samples and the folds.
    """
    system, people = [each for each in system if each], [each for each in people if each]
    lengths = np.array([length for units in people for _, length in units], dtype=np.int64)
    groups = np.array([len(each) for each in system], dtype=np.int64)
    if lack := _lack(groups, len(people), int(lengths.sum())):
        return Separation(lack=lack)
    size = max(each for each in SIZES if each <= min(groups.sum(), lengths.sum()))
    names, matrix = _count([*(bag for units in people for bag, _ in units), *chain(*system)])
    theirs, ours = matrix[: len(lengths)], matrix[len(lengths) :]
    speakers = np.repeat(np.arange(len(people)), [len(units) for units in people])
    scores, weights = [], []
    for draw in range(DRAWS):
        random = np.random.default_rng([seed, draw])
        folds = [
            (theirs[units], _sum_runs(ours[clauses], lengths[units]))
            for units, clauses in _folds(speakers, lengths, groups, size, random)
        ]
        if len(folds) < 2:
            return Separation(lack="needs text from more speakers, and more lines or dialogues")
        for score, weight in _cross_validate(folds):
            scores.append(score)
            weights.append(weight)
    rates = ours.sum(axis=0) / groups.sum(), theirs.sum(axis=0) / lengths.sum()
    marks = _marks(names, np.mean(weights, axis=0), *rates)
    return Separation(float(np.mean(scores)), size, *marks)


def _lack(groups: Indices, speakers: int, theirs: int) -> str:
    if theirs < SIZES[0] or speakers < 2:
        return (
            f"needs {SIZES[0]} clauses from at least 2 held-out speakers, "
            f"and the corpus has {theirs} from {speakers}"
        )
    if groups.sum() < SIZES[0] or len(groups) < 2 * FOLDS:
        return (
            f"needs {SIZES[0]} clauses in at least {2 * FOLDS} lines or dialogues, "
            f"and the system gave {groups.sum()} in {len(groups)}"
        )
    return ""


def _count(bags: Sequence[Features]) -> tuple[list[str], Matrix]:
    """Return the features' names, and a matrix with a row of their counts for each bag."""
    from scipy.sparse import csr_array

    names = sorted(set(chain(*bags)))
    numbers = {name: n for n, name in enumerate(names)}
    columns = np.array([numbers[name] for bag in bags for name in bag], dtype=np.int32)
    rows = np.repeat(np.arange(len(bags), dtype=np.int32), [len(bag) for bag in bags])
    return names, csr_array((np.ones(len(rows)), (rows, columns)), (len(bags), len(names)))


def _folds(
    speakers: Indices, lengths: Indices, groups: Indices, size: int, random: np.random.Generator
) -> Iterator[tuple[Indices, Indices]]:
    """Yield for each fold the people's units, and as many of the system's clauses as they hold."""
    sample = random.permutation(len(lengths))
    sample = sample[np.cumsum(lengths[sample]) <= size]
    said = np.bincount(speakers[sample], lengths[sample], speakers.max() + 1)
    fold_of, filled = np.zeros(len(said), dtype=np.int64), np.zeros(FOLDS)
    for speaker in random.permutation(len(said)):
        fold_of[speaker] = filled.argmin()
        filled[fold_of[speaker]] += said[speaker]
    # The system's groups are dealt out in the same proportions.
    order, starts = random.permutation(len(groups)), np.cumsum(groups) - groups
    bounds = np.cumsum(filled)[:-1] / max(filled.sum(), 1) * groups.sum()
    for fold, dealt in enumerate(np.split(order, np.cumsum(groups[order]).searchsorted(bounds))):
        clauses = np.array([n for g in dealt for n in range(starts[g], starts[g] + groups[g])])
        units = sample[fold_of[speakers[sample]] == fold]
        units = units[np.cumsum(lengths[units]) <= len(clauses)]
        if len(units):
            yield units, clauses[: lengths[units].sum()]


def _sum_runs(rows: Matrix, lengths: Indices) -> Matrix:
    """Add up consecutive rows, in runs of these lengths."""
    from scipy.sparse import csr_array

    ends, total = np.cumsum([0, *lengths], dtype=np.int32), rows.shape[0]
    return csr_array((np.ones(total), np.arange(total, dtype=np.int32), ends)) @ rows


def _cross_validate(
    folds: Sequence[tuple[Matrix, Matrix]],
) -> Iterator[tuple[float, NDArray[np.float64]]]:
    """Yield each fold's AUC, and the weights that were fitted on the other folds."""
    from scipy.sparse import vstack
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score

    counts = vstack(list(chain(*folds)), format="csr")
    counts.sort_indices()  # so that equal units are summed in one order, and tie exactly
    sizes = [side.shape[0] for side in chain(*folds)]
    fold_of, is_system = np.divmod(np.repeat(np.arange(len(sizes)), sizes), 2)
    for fold in range(len(folds)):
        test = fold_of == fold
        model = LogisticRegression(C=PENALTY, solver="liblinear", random_state=0)
        model.fit(counts[~test], is_system[~test])
        score = roc_auc_score(is_system[test], model.decision_function(counts[test]))
        yield float(score), model.coef_[0]


def _marks(
    names: Sequence[str],
    weights: NDArray[np.float64],
    ours: NDArray[np.float64],
    theirs: NDArray[np.float64],
) -> tuple[list[Json], list[Json]]:
    """Rank each side's features by what they add to the gap between the sides' mean scores."""
    added = weights * (ours - theirs)
    order = [n for n in np.argsort(-added, kind="stable") if added[n] > 0]
    rows = [
        {"feature": names[n], "system": float(ours[n]), "human": float(theirs[n])} for n in order
    ]
    return (
        [row for row in rows if row["system"] > row["human"]][:_LISTED],
        [row for row in rows if row["system"] < row["human"]][:_LISTED],
    )
