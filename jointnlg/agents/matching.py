"""The policy ``matched``, which says each thing as often as people do and learns only when.

Each instruction type, and each variant after each beginning of a wording, has a bias on the
logarithm of its prior. What the policy has said more often than people loses bias, and what it has
said less often gains. Only words to strangers count, since people's directions were written for
strangers.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import exp, log

from jointnlg.core.storage import Json
from jointnlg.core.validation import Count, Number, Shape
from jointnlg.dialogue.decisions import State
from jointnlg.language.speaking import pattern
from jointnlg.speaker.vocabulary import Vocabulary

# The start of an instruction: nothing, or its type and then some variants. A level stands apart.
Start = tuple[str, ...]
_LEVEL: Start = ("level",)
ROUND = 500  # instructions, after which the biases move
STEP = 0.8  # the share of a gap, in logarithms, by which they move
MOST_BIAS = 30.0
_SMOOTHING = 0.5  # added to each count, so that a rare word's bias moves slowly


class StoredMatching(Shape):
    biases: list[tuple[list[str], dict[str, Number]]] = []
    said: list[tuple[list[str], dict[str, Count]]] = []
    levels: list[tuple[str, str, Count]] = []


def _abstract(variant: str) -> str:
    return pattern((variant,))


class Matching:
    """Keeps the biases, and follows the instruction in hand from the agent's own actions."""

    def __init__(self, wordings: Mapping[tuple[str, ...], int], vocabulary: Vocabulary) -> None:
        """Count what follows each start in people's wordings, each a type and its variants."""
        self._vocabulary = vocabulary
        self._people = defaultdict[Start, Counter[str]](Counter)
        for (kind, *variants), count in wordings.items():
            wording = (kind, *map(_abstract, variants))
            for length, choice in enumerate(wording):
                self._people[wording[:length]][choice] += count
        self._choices = [_abstract(name.partition(":")[2]) for name in vocabulary.actions]
        self._biases = defaultdict[Start, dict[str, float]](dict)
        self._said = defaultdict[Start, Counter[str]](Counter)  # in this round
        self._levels = Counter[tuple[str, str]]()  # with each type, likewise
        self._wording: Start = ()

    def _value(self, observation: State, name: str) -> str:
        return self._vocabulary.variables[name][observation[self._vocabulary.column[name]]]

    def _start(self, observation: State) -> Start | None:
        """Return what the decision that is due goes on from, or None if it has no bias."""
        due = self._value(observation, "decision")
        if due in ("level", "type") and self._value(observation, "familiar") == "no":
            return _LEVEL if due == "level" else ()
        if due in self._vocabulary.choices:
            return None
        kind = self._value(observation, "type")
        begins = due == self._vocabulary.grammar.types[kind].constituents[0].name
        return (kind,) if begins else self._wording

    def biased(self, observation: State, info: Json) -> Sequence[float]:
        """Return the prior of each legal action, times the exponential of its bias."""
        start = self._start(observation)
        biases = {} if start is None else self._biases.get(start, {})
        pairs = zip(info["legal"], info["prior"], strict=True)
        return [prior * exp(biases.get(self._choices[action], 0.0)) for action, prior in pairs]

    def note(self, observation: State, action: int, learning: bool) -> None:
        """Follow an action, and count it in training."""
        start, choice = self._start(observation), self._choices[action]
        if start is None or start == _LEVEL:
            return
        self._wording = (*start, choice)
        if learning and self._value(observation, "familiar") == "no":
            self._said[start][choice] += 1
            if not start:
                self._levels[self._value(observation, "level"), choice] += 1
                if self._levels.total() == ROUND:
                    self._move_biases()

    def _move_biases(self) -> None:
        gaps = {start: self._gaps(start) for start in self._said if start in self._people}
        # No corpus marks levels, so a level moves as the types do that were said at it.
        at_level = Counter(level for level, _ in self._levels.elements())
        gaps[_LEVEL] = dict.fromkeys(at_level, 0.0)
        for (level, kind), count in self._levels.items():
            gaps[_LEVEL][level] += gaps[()][kind] * count / at_level[level]
        for start, each in gaps.items():
            for choice, gap in each.items():
                moved = self._biases[start].get(choice, 0.0) + STEP * gap
                self._biases[start][choice] = max(-MOST_BIAS, min(moved, MOST_BIAS))
        self._said.clear()
        self._levels.clear()

    def _gaps(self, start: Start) -> dict[str, float]:
        """Return log(people's count / the policy's) of each choice, in samples of one size."""
        people, said = self._people[start], self._said[start]
        scale = said.total() / people.total()
        return {
            choice: log((scale * people[choice] + _SMOOTHING) / (said[choice] + _SMOOTHING))
            for choice in dict.fromkeys([*people, *said])
        }

    def to_json(self) -> Json:
        return {
            "biases": [[list(start), dict(each)] for start, each in self._biases.items()],
            "said": [[list(start), dict(each)] for start, each in self._said.items()],
            "levels": [[*pair, count] for pair, count in self._levels.items()],
        }

    def restore(self, stored: StoredMatching) -> None:
        for start, biases in stored.biases:
            self._biases[tuple(start)].update(biases)
        for start, counts in stored.said:
            self._said[tuple(start)].update(counts)
        self._levels.update({(level, kind): count for level, kind, count in stored.levels})
