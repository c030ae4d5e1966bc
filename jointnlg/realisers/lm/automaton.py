"""A language model's distribution over the grammar's wordings, as a finite automaton.

One type can have most of a million wordings, so they are not scored one by one. Beginnings that
end in the same few spoken constituents are merged, as in lattice rescoring, and the model reads
the first of them in the grammar's order. A backward pass then makes the probability of a wording
its score over the sum of the scores of all grammatical wordings of its type.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from jointnlg.core.storage import Json, Stored
from jointnlg.core.validation import expect
from jointnlg.language.grammar import ABSENT, NO_TAGS, Grammar, InstructionType, Tags, Wording
from jointnlg.realisers.compiled import UNKNOWN_WORD
from jointnlg.realisers.phrases import END, Phrase, phrases_of, value_classes
from jointnlg.realisers.protocol import Context

# What has been said, and what follows it. The answer is the log probability of the second.
Question = tuple[Sequence[Phrase], Sequence[Phrase]]
Ask = Callable[[Sequence[Question], bool], list[float]]  # the flag asks for a progress bar
_Said = tuple[str, ...]  # the variants of a beginning, without those that are left out
_STOP = ""  # in place of a variant, for the end of the instruction
_DIGITS = 5  # that are stored of a probability


class _State(NamedTuple):
    said: _Said  # the beginning that the model reads here
    onward: dict[str, int]  # by variant, the next constituent's state


def _lattice(kind: InstructionType, memory: int) -> list[list[_State]]:
    """Return the states before each constituent, and lastly those before the end."""
    parts, standing_for = kind.constituents, dict[_Said, _Said]()
    beginnings: list[tuple[Tags, _Said]] = [(NO_TAGS, ())]
    layers = []
    for position in range(len(parts) + 1):
        layer = [_State(standing_for.setdefault(s[-memory:], s), {}) for _, s in beginnings]
        layers.append(layer)
        later = (each for part in parts[position + 1 :] for each in part.variants.values())
        tested = NO_TAGS.union(*(each.after.tested for each in later))
        numbers: dict[tuple[Tags, _Said], int] = {}
        following: list[tuple[Tags, _Said]] = []
        for state, (tags, said) in zip(layer, beginnings, strict=True):
            for variant in kind.allowed(position, tags, None) if position < len(parts) else ():
                longer = said if variant.name == ABSENT else (*said, variant.name)
                key = (tags | variant.gives) & tested, longer[-memory:]
                if key not in numbers:
                    numbers[key] = len(following)
                    following.append((key[0], longer))
                state.onward[variant.name] = numbers[key]
        beginnings = following
    return layers


def _normalised(
    layers: list[list[_State]], scores: Mapping[tuple[_Said, str], float]
) -> list[Json]:
    """Weigh each variant by its own score and by the summed scores of all its endings."""
    ahead, stored = [scores[state.said, _STOP] for state in layers[-1]], list[Json]()
    for layer in reversed(layers[:-1]):
        totals, states = [], []
        for said, onward in layer:
            own = [0.0 if name == ABSENT else scores[said, name] for name in onward]
            weights = np.add(own, [ahead[number] for number in onward.values()])
            totals.append(float(np.logaddexp.reduce(weights)))
            shares = (float(f"{each:.{_DIGITS}g}") for each in np.exp(weights - totals[-1]))
            states.append({n: [p, onward[n]] for n, p in zip(onward, shares, strict=True)})
        ahead = totals
        stored.insert(0, {"states": states})
    return stored


def compile_grammar(grammar: Grammar, memory: int, ask: Ask) -> Json:
    """Return each type's automaton.

    Returns:
        By type and constituent, ``states``. A state maps each grammatical variant to its
        probability and to the number of the next constituent's state.
    """
    lattices = {name: _lattice(kind, memory) for name, kind in grammar.types.items()}
    wanted = {
        (state.said, name): None
        for layers in lattices.values()
        for layer in layers
        for state in layer
        for name in state.onward or [_STOP]
        if name != ABSENT
    }
    classes = value_classes(grammar)
    phrases = {name: phrases_of(name, classes) or [END] for name in {name for _, name in wanted}}
    questions = [([p for each in said for p in phrases[each]], phrases[n]) for said, n in wanted]
    scores = dict(zip(wanted, ask(questions, True), strict=True))
    return {name: _normalised(layers, scores) for name, layers in lattices.items()}


class AutomatonRealiser:
    """Reads the automata, and so needs neither torch nor the model. It ignores the context."""

    def __init__(self, grammar: Grammar, body: Json) -> None:
        self.grammar, self._body = grammar, body
        self._layers = {
            name: [each["states"] for each in body["types"][name]] for name in grammar.types
        }
        self._rows: dict[tuple[str, int, int | None], dict[str, float]] = {}
        for name, kind in grammar.types.items():
            _check(kind, self._layers[name])

    @property
    def parameters(self) -> int:
        """Count the free probabilities in the automata."""
        layers = (layer for each in self._layers.values() for layer in each)
        return sum(len(state) - 1 for layer in layers for state in layer)

    def stored(self) -> Stored:
        return Stored(self._body)

    def probability(self, kind: str, wording: Wording, context: Context) -> float:
        rows = (self.next_distribution(kind, wording[:n], context) for n in range(len(wording)))
        return math.prod(row.get(v, UNKNOWN_WORD) for row, v in zip(rows, wording, strict=True))

    def next_distribution(
        self, kind: str, prefix: Wording, context: Context
    ) -> Mapping[str, float]:
        layers, number = self._layers[kind], 0
        for layer, name in zip(layers, prefix, strict=False):
            if name not in layer[number]:
                return self._row(kind, len(prefix), None)
            number = layer[number][name][1]
        return self._row(kind, len(prefix), number)

    def _row(self, kind: str, position: int, number: int | None) -> Mapping[str, float]:
        """Give what is ungrammatical a trace. After it there is no state, and all are alike."""
        if row := self._rows.get((kind, position, number)):
            return row
        state = {} if number is None else self._layers[kind][position][number]
        names = self.grammar.types[kind].constituents[position].variants
        odds = {name: UNKNOWN_WORD + (state[name][0] if name in state else 0) for name in names}
        total = sum(odds.values())
        row = self._rows[kind, position, number] = {n: x / total for n, x in odds.items()}
        return row


def _check(kind: InstructionType, layers: list[list[Json]]) -> None:
    """Check that each state of a stored automaton is a distribution that leads on."""
    expect(len(layers) == len(kind.constituents), f"the {kind.name}'s automaton is incomplete")
    sizes = [*map(len, layers[1:]), math.inf]
    for part, layer, size in zip(kind.constituents, layers, sizes, strict=True):
        for state in layer or [{}]:
            leads_on = all(name in part.variants and n < size for name, (_, n) in state.items())
            is_whole = abs(sum(share for share, _ in state.values()) - 1) < 1e-3
            expect(leads_on and is_whole, f"a state of the {kind.name}'s {part.name} is unsound")
