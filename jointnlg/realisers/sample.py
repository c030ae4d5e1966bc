"""Realisers are fitted and judged on a sample, which holds weighted wordings by type."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from jointnlg.core.errors import CorpusError
from jointnlg.corpora.tables import Counts
from jointnlg.language.grammar import ABSENT, Grammar, InstructionType, Wording
from jointnlg.language.parsing import Parser
from jointnlg.realisers.protocol import NEEDS

Array = NDArray[np.float64]
Weights = Mapping[Wording, float]
Sample = Mapping[str, Weights]
Labels = Mapping[tuple[str, Wording, str], float]  # how often a wording is marked with a need

_NOMINAL = 1000  # the instructions that a type is taken to have if the corpus has none
_FEWEST = 10  # A type with fewer instructions is treated in the same way.
_UNSEEN = 0.1  # the count that a variant has in the unigram distribution before any is seen


def _padded(wording: Sequence[str], kind: InstructionType) -> Wording:
    """Leave out the last constituents, if the wording was counted before the grammar had them."""
    return (*wording, *[ABSENT] * (len(kind.constituents) - len(wording)))


def observed(counts: Counts, grammar: Grammar) -> dict[str, dict[Wording, float]]:
    sample: dict[str, dict[Wording, float]] = {name: {} for name in grammar.types}
    for (kind, *counted), count in sorted(counts.wordings.items()):
        parts = grammar.types[kind].constituents if kind in grammar.types else ()
        wording = _padded(counted, grammar.types[kind]) if parts else tuple(counted)
        if len(parts) != len(wording) or any(
            name not in part.variants for part, name in zip(parts, wording, strict=True)
        ):
            raise CorpusError(
                f"the tables count a {kind} instruction {counted} that is outside the generation "
                "space. Make them again with `jointnlg corpus tables`."
            )
        sample[kind][wording] = count
    return sample


def labelled(counts: Counts, grammar: Grammar) -> Labels:
    return {
        (kind, _padded(wording, grammar.types[kind]), need): n
        for (kind, *wording, need), n in counts.needs.items()
        if kind in grammar.types
    }


def by_need(
    kind: InstructionType, weights: Weights, labels: Labels | None
) -> dict[tuple[Wording, str], float]:
    """Divide the weights by need. Where it is not marked, a detailed wording has a high need."""
    found: dict[tuple[Wording, str], float] = {}
    for wording, weight in weights.items():
        counts = {need: (labels or {}).get((kind.name, wording, need), 0.0) for need in NEEDS}
        counts[NEEDS[kind.is_detailed(wording)]] += weight - sum(counts.values())
        found |= {(wording, need): count for need, count in counts.items() if count > 0}
    return found


def with_assumed(sample: Sample, grammar: Grammar, scale: float) -> Sample:
    """Give each assumed wording at least its share, times the scale.

    A type that has nothing else keeps its assumed wordings at a scale of 0.
    """
    parser = Parser(grammar)
    result = {kind: dict(weights) for kind, weights in sample.items()}
    for text, share in grammar.assumed.items():
        (instruction,) = parser.parse(text) or ()
        weights, size = result[instruction.type], sum(sample[instruction.type].values())
        if size and not scale:
            continue
        seen = weights.get(instruction.wording, 0)
        assumed = (scale or 1) * share * (_NOMINAL if size < _FEWEST else size)
        weights[instruction.wording] = max(seen, assumed)
    return result


def unigram(kind: InstructionType, position: int, weights: Weights) -> Array:
    """Return how common each variant of a constituent is. The HMM and BN back off to this."""
    counts = dict.fromkeys(kind.constituents[position].variants, _UNSEEN)
    for wording, weight in weights.items():
        counts[wording[position]] += weight
    values: Array = np.array(list(counts.values()))
    return values / float(values.sum())
