"""The Naive Bayes model of how a follower reacts to an instruction, fitted with scikit-learn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from jointnlg.core.cache import cached
from jointnlg.core.errors import CorpusError
from jointnlg.core.storage import Json, Stored
from jointnlg.corpora.annotation import FEATURES
from jointnlg.corpora.records import REACTIONS
from jointnlg.corpora.tables import Key, Tables

FEATURE_NAMES = ("type", *FEATURES)
_NEVER_SEEN = 0.01  # the weight of a reaction that the corpus lacks, so that none is impossible


@dataclass(frozen=True)
class ReactionModel:
    """The probability of each of ``REACTIONS``, overall and for every set of features."""

    prior: Sequence[float]
    table: Mapping[Key, Sequence[float]]

    def to_json(self) -> Json:
        def named(row: Sequence[float]) -> Json:
            return dict(zip(REACTIONS, row, strict=True))

        rows = {"|".join(key): named(row) for key, row in self.table.items()}
        return {"features": list(FEATURE_NAMES), "prior": named(self.prior), "table": rows}

    @classmethod
    def from_json(cls, body: Json) -> "ReactionModel":
        def ordered(row: Json) -> list[float]:
            return [float(row[name]) for name in REACTIONS]

        table = {tuple(key.split("|")): ordered(row) for key, row in body["table"].items()}
        return cls(ordered(body["prior"]), table)


def fit_reactions(tables: Tables, types: tuple[str, ...], used: tuple[str, ...]) -> ReactionModel:
    """Fit a model of the fitting speakers' followers on the features in ``used``."""
    counts = tables.fitting_counts().reactions
    if not counts:
        raise CorpusError(
            "the corpus shows no reaction of a human follower to a fitting speaker. "
            "Include dialogues from SCOUT's experiments 1 to 3."
        )
    inputs = ["follower", sorted(counts.items()), types, used]
    stored = cached(inputs, ["scikit-learn"], lambda: Stored(_fit(counts, types, used).to_json()))
    return ReactionModel.from_json(stored.body)


def _fit(counts: Mapping[Key, int], types: tuple[str, ...], used: tuple[str, ...]) -> ReactionModel:
    from sklearn.naive_bayes import CategoricalNB

    values = dict(zip(FEATURE_NAMES, (types, *FEATURES.values()), strict=True))
    columns = [n for n, name in enumerate(FEATURE_NAMES) if name in used]

    def encode(key: Key) -> list[int]:
        return [values[FEATURE_NAMES[n]].index(key[n]) for n in columns]

    keys = list(product(*values.values()))
    weights: dict[Key, float] = dict(sorted(counts.items()))
    for reaction in REACTIONS:
        if not any(key[-1] == reaction for key in counts):
            weights[(*keys[0], reaction)] = _NEVER_SEEN
    model = CategoricalNB(min_categories=[len(values[FEATURE_NAMES[n]]) for n in columns]).fit(
        [encode(key) for key in weights],
        [REACTIONS.index(key[-1]) for key in weights],
        sample_weight=list(weights.values()),
    )
    rows = model.predict_proba([encode(key) for key in keys]).tolist()
    return ReactionModel(
        np.exp(model.class_log_prior_).tolist(), dict(zip(keys, rows, strict=True))
    )
