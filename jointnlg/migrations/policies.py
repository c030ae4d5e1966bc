"""The policies of the learner with a critic.

Format 2 told a failure of unclear words from a slip, by a hidden flag of the follower. Today both
are one effect, whose chance is the sum of theirs and whose price is the mean.
"""

import numpy as np

from jointnlg.core.storage import Json
from jointnlg.core.validation import Count, Number, Shape, expect
from jointnlg.core.weights import from_text, to_text

# Which of the old effects (words, unclear, slip, rest) add up to each of today's.
_MERGED = np.array([[1, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]], np.float32)
_FAILURES = ("unclear", "slip")


class _Table(Shape):
    features: list[str]
    rows: list[Json]
    numbers: str
    tries: Json = {}


class _Subtask(Shape):
    variables: list[str]
    decisions: dict[str, _Table]


class _Policy(Shape):
    subtasks: dict[str, _Subtask]
    prices: list[dict[str, tuple[Number, Count]]]


def upgrade(body: Json, version: int) -> Json:
    """Return a stored policy in today's format. Those of other learners have not changed."""
    if version != 2 or "critics" not in body:
        return body
    old = _Policy.model_validate(body)
    for table in (table for each in old.subtasks.values() for table in each.decisions.values()):
        numbers = from_text(table.numbers, (3, len(table.rows), 4, len(table.features)))
        table.numbers = to_text(_MERGED @ numbers)
    for means in old.prices:
        names = (name for each in _FAILURES for name in (each, f"{each} rate"))
        expect(all(name in means for name in names), "a price is missing")
        count = sum(means[each][1] for each in _FAILURES)
        total = sum(means[each][0] * means[each][1] for each in _FAILURES)
        means["failure"] = total / max(count, 1), count
        means["failure rate"] = sum(means[f"{e} rate"][0] for e in _FAILURES), means["slip rate"][1]
    return body | old.model_dump(mode="json")
