"""The SC-LSTM as a realiser of navigation instructions.

A token is a variant of a constituent, and the vector holds the instruction's type and the
information need. torch fits the network, and numpy runs it.
"""

import math
from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import Field

from jointnlg.language.grammar import Grammar, Wording
from jointnlg.realisers.compiled import UNKNOWN_WORD
from jointnlg.realisers.lookup import keep
from jointnlg.realisers.protocol import NEEDS, Context
from jointnlg.realisers.sample import Labels, Sample, by_need, with_assumed
from jointnlg.realisers.sclstm.settings import (
    BOUNDARY,
    Design,
    Example,
    NetworkSettings,
    check_shapes,
    require_torch,
)
from jointnlg.realisers.sclstm.stepping import State, Stepper
from jointnlg.storage import Stored
from jointnlg.weights import Arrays, from_safetensors, to_safetensors

_VALIDATION = 0.1  # of the fitting speakers' instructions, for early stopping
# After a prefix: the state, the softmax over the next variants, and the prefix's probability.
_Step = tuple[State, dict[str, float], float]


class SCLSTMSettings(NetworkSettings):
    kind: Literal["sclstm"] = "sclstm"
    hidden: int = Field(48, ge=1, le=4096, description="units in each layer")
    embedding: int = Field(32, ge=1, le=4096, description="the size of a variant's vector")
    learning_rate: float = Field(0.01, gt=0, description="halved when validation stalls")
    batch: int = Field(64, ge=1, description="instructions in a step")
    assumed_wording: float = Field(1.0, ge=0, description="scales the wording that SCOUT lacks")
    seed: int = Field(0, ge=0, lt=2**63, description="of the fit, which all runs share")

    def fit(
        self, sample: Sample, grammar: Grammar, labels: Labels | None = None
    ) -> "NeuralRealiser":
        require_torch()
        from jointnlg.realisers.sclstm.learning import learn
        from jointnlg.realisers.sclstm.network import Network

        code, rng = _Code(grammar), np.random.default_rng(self.seed)
        training: list[Example] = []
        validation: list[Example] = []
        priors = {kind: dict.fromkeys(NEEDS, 1.0) for kind in grammar.types}
        for kind, weights in with_assumed(sample, grammar, self.assumed_wording).items():
            for (wording, need), weight in by_need(grammar.types[kind], weights, labels).items():
                copies = math.ceil(weight)
                priors[kind][need] += weight
                tokens = [code.tokens[kind][n][name] for n, name in enumerate(wording)]
                example = Example(tokens, code.features(kind, need), weight / copies)
                held = rng.binomial(int(min(sample[kind].get(wording, 0), weight)), _VALIDATION)
                validation += [example] * held
                training += [example] * (copies - held)
        network = Network.random(self, code.design, self.seed)
        for _ in learn(network, training, validation or training, self.seed):
            pass
        return NeuralRealiser(self, grammar, priors, network.arrays())

    def restore(self, stored: Stored, grammar: Grammar) -> "NeuralRealiser":
        return NeuralRealiser(self, grammar, stored.body["needs"], from_safetensors(stored.weights))


class _Code:
    """The tokens and the features of a generation space. Types share a constituent's variants."""

    def __init__(self, grammar: Grammar) -> None:
        parts = [part for kind in grammar.types.values() for part in kind.constituents]
        names = sorted({(part.name, variant) for part in parts for variant in part.variants})
        numbers = {name: number for number, name in enumerate(names, BOUNDARY + 1)}
        self.tokens = {
            name: [{v: numbers[part.name, v] for v in part.variants} for part in kind.constituents]
            for name, kind in grammar.types.items()
        }
        self._features = [*grammar.types, *NEEDS]
        self.design = Design(len(names) + 1, len(self._features))

    def features(self, kind: str, need: str) -> list[int]:
        return [self._features.index(kind), self._features.index(need)]


class NeuralRealiser:
    def __init__(
        self,
        settings: SCLSTMSettings,
        grammar: Grammar,
        needs: Mapping[str, Mapping[str, float]],
        arrays: Arrays,
    ) -> None:
        self.grammar, self.settings, self.arrays, self.code = (
            grammar,
            settings,
            arrays,
            _Code(grammar),
        )
        check_shapes(arrays, settings, self.code.design)
        self._needs = {
            kind: {need: float(needs[kind][need]) for need in NEEDS} for kind in grammar.types
        }
        self._stepper = Stepper(settings, arrays)
        self._outputs = {
            kind: [self._stepper.output(list(variants.values())) for variants in parts]
            for kind, parts in self.code.tokens.items()
        }
        self._known: dict[object, _Step] = {}

    @property
    def parameters(self) -> int:
        return sum(each.size for each in self.arrays.values())

    def stored(self) -> Stored:
        return Stored({"needs": self._needs}, to_safetensors(self.arrays))

    def probability(self, kind: str, wording: Wording, context: Context) -> float:
        if context.need in NEEDS:
            return self._product(kind, wording, context.need)
        return sum(self._shares(kind, wording).values())

    def next_distribution(
        self, kind: str, prefix: Wording, context: Context
    ) -> Mapping[str, float]:
        if context.need in NEEDS:
            return self._after(kind, prefix, context.need)[1]
        shares = self._shares(kind, prefix)
        total = sum(shares.values())
        rows = [(share / total, self._after(kind, prefix, n)[1]) for n, share in shares.items()]
        return {name: sum(share * row[name] for share, row in rows) for name in rows[0][1]}

    def _shares(self, kind: str, prefix: Wording) -> dict[str, float]:
        """The prefix's probability jointly with each need."""
        counts, total = self._needs[kind], sum(self._needs[kind].values())
        return {need: n / total * self._product(kind, prefix, need) for need, n in counts.items()}

    def _product(self, kind: str, prefix: Wording, need: str) -> float:
        if not prefix:
            return 1.0
        _, row, before = self._after(kind, prefix[:-1], need)
        return before * row.get(prefix[-1], UNKNOWN_WORD)

    def _after(self, kind: str, prefix: Wording, need: str) -> _Step:
        if found := self._known.get(key := (kind, prefix, need)):
            return found
        tokens, stepper = self.code.tokens[kind], self._stepper
        if prefix:
            state, row, product = self._after(kind, prefix[:-1], need)
            state = stepper.step(state, tokens[len(prefix) - 1].get(prefix[-1], BOUNDARY))
            product *= row.get(prefix[-1], UNKNOWN_WORD)
        else:
            state, product = (
                stepper.step(stepper.start(self.code.features(kind, need)), BOUNDARY),
                1.0,
            )
        weights, bias = self._outputs[kind][len(prefix)]
        odds = np.exp(state[0].dot(weights) + bias).tolist()
        row = dict(zip(tokens[len(prefix)], map((1 / sum(odds)).__mul__, odds), strict=False))
        return keep(self._known, key, (state, row, product))
