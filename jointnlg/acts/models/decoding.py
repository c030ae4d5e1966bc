"""Over-generation by beam search or sampling (section 3.5 of the 2015 paper)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from jointnlg.acts.models.inventory import UNKNOWN, Inventory
from jointnlg.acts.settings import Decoding
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import AGAIN, Tokens, slot_token
from jointnlg.realisers.sclstm.settings import BOUNDARY

Indices = NDArray[np.intp]
Sentence = tuple[int, ...]
_ROWS_AT_ONCE = 2560  # unfinished sentences in one batch


class Stepper(Protocol):
    """A batch of unfinished sentences. It begins with one empty sentence for each act."""

    def advance(self, parents: Indices, tokens: Indices) -> NDArray[np.floating]:
        """Keep these sentences, add a token to each, and give the next log probabilities."""


class Quotas(NamedTuple):
    """Says how often a sentence must and may hold certain tokens, by act and token."""

    tokens: Indices
    least: Indices
    most: Indices

    def apply(
        self, logs: NDArray[np.floating], owners: Indices, said: Indices, steps_left: int
    ) -> None:
        counts = (said[:, :, None] == self.tokens).sum(axis=1)
        allowed = np.where(counts < self.most[owners], logs[:, self.tokens], -np.inf)
        owed = np.maximum(self.least[owners] - counts, 0)
        due = owed.sum(axis=1)
        logs[due > 0, BOUNDARY] = -np.inf
        pressed = (due > 0) & (due >= steps_left)  # there is just room for what is owed
        logs[pressed] = -np.inf
        logs[:, self.tokens] = np.where(pressed[:, None] & (owed == 0), -np.inf, allowed)


def _constrained(
    logs: NDArray[np.floating], quotas: Quotas, owners: Indices, said: Indices, longest: int
) -> NDArray[np.floating]:
    length = said.shape[1]
    if length == longest:
        logs[:, BOUNDARY + 1 :] = -np.inf
    else:
        quotas.apply(logs, owners, said, longest - length)
    if not length:
        logs[:, BOUNDARY] = -np.inf
    return logs


def sample(
    stepper: Stepper, quotas: Quotas, number: int, longest: int, rng: np.random.Generator
) -> list[list[Sentence]]:
    """Draw ``number`` sentences for each act (equation 11). Some may be the same."""
    found: list[list[Sentence]] = [[] for _ in quotas.least]
    owners = parents = np.repeat(np.arange(len(found)), number)
    said, tokens = np.zeros((len(owners), 0), np.intp), np.full(len(owners), BOUNDARY)
    while len(owners):
        logs = _constrained(stepper.advance(parents, tokens), quotas, owners, said, longest)
        logs[np.isneginf(logs).all(axis=1), BOUNDARY] = 0
        mass = np.exp(logs - logs.max(axis=1, keepdims=True)).cumsum(axis=1, dtype=np.float64)
        tokens = (mass <= rng.random((len(mass), 1)) * mass[:, -1:]).sum(axis=1)
        for row in np.flatnonzero(tokens == BOUNDARY):
            found[owners[row]].append(tuple(said[row].tolist()))
        parents = np.flatnonzero(tokens != BOUNDARY)
        owners, tokens = owners[parents], tokens[parents]
        said = np.column_stack([said[parents], tokens])
    return found


def beam(
    stepper: Stepper, quotas: Quotas, number: int, longest: int, normalise: float
) -> list[list[Sentence]]:
    """Find each act's ``number`` best sentences by log probability / length ** ``normalise``."""
    found: list[list[tuple[float, Sentence]]] = [[] for _ in quotas.least]
    acts = parents = np.arange(len(found))  # the acts that are still searched
    said, tokens = np.zeros((len(acts), 0), np.intp), np.full(len(acts), BOUNDARY)
    totals = np.zeros((len(acts), 1), np.float32)  # by act and beam
    while len(acts):
        width, scale = totals.shape[1], (said.shape[1] + 1) ** -normalise
        logs = _constrained(
            stepper.advance(parents, tokens), quotas, acts.repeat(width), said, longest
        )
        words = logs.shape[1]
        scores = logs.reshape(len(acts), width, words) + totals[:, :, None]
        ended = scores[:, :, BOUNDARY].copy()
        scores[:, :, BOUNDARY] = -np.inf
        chosen, totals = _top(scores.reshape(len(acts), -1), number)
        for row, column in np.argwhere((ended >= totals[:, -1:]) & np.isfinite(ended)):
            sentence = tuple(said[row * width + column].tolist())
            found[acts[row]].append((-scale * ended[row, column], sentence))
        going = np.flatnonzero(-scale * totals[:, 0] < [_worst(found[a], number) for a in acts])
        acts, chosen, totals = acts[going], chosen[going], totals[going]
        parents, tokens = (going[:, None] * width + chosen // words).ravel(), chosen.ravel() % words
        said = np.column_stack([said[parents], tokens])
    return [[sentence for _, sentence in sorted(each)[:number]] for each in found]


def _top(scores: NDArray[np.floating], number: int) -> tuple[Indices, NDArray[np.float32]]:
    """Return the positions and the values of each row's highest scores, best first."""
    number = min(number, scores.shape[1])
    places = np.argpartition(scores, -number, axis=1)[:, -number:]
    values = np.take_along_axis(scores, places, 1)
    order = np.lexsort((places, -values))
    return np.take_along_axis(places, order, 1), np.take_along_axis(values, order, 1)


def _worst(found: Sequence[tuple[float, Sentence]], number: int) -> float:
    return sorted(found)[number - 1][0] if len(found) >= number else np.inf


class Candidate(NamedTuple):
    """A template that a model proposes for an act. The last two fields are a stored sentence's."""

    template: Tokens
    cost: float
    act: Act | None = None  # with the values worded that the template has words for
    omits: int = 0  # features in which the stored act differs


class Proposer(Protocol):
    def propose(
        self, acts: Sequence[Act], decoding: Decoding, rng: np.random.Generator
    ) -> list[list[Candidate]]:
        """Return up to ``decoding.candidates`` different templates for each act."""


def over_generate(
    stepper: Callable[[Sequence[Act]], Stepper],
    costs: Callable[[Sequence[tuple[Act, Sentence]]], Sequence[float]],
    inventory: Inventory,
    acts: Sequence[Act],
    decoding: Decoding,
    rng: np.random.Generator,
) -> list[list[Candidate]]:
    """Search with a model of the next token. A beam is run once for all acts that are alike."""
    by_features = {act.features: act for act in acts}
    draws = decoding.search == "sample"
    wanted, number = list(acts if draws else by_features.values()), decoding.candidates
    found: list[list[Sentence]] = []
    for start in range(0, len(wanted), size := _ROWS_AT_ONCE // number):
        some = wanted[start : start + size]
        quotas = _quotas(inventory, some, decoding)
        longest = 2 * inventory.longest + len(inventory.features)
        if draws:
            found += sample(stepper(some), quotas, number, longest, rng)
        else:
            found += beam(stepper(some), quotas, number, longest, decoding.normalise)
    keys = [[(act.features, x) for x in each] for act, each in zip(wanted, found, strict=True)]
    distinct = list(dict.fromkeys(key for each in keys for key in each))
    totals = costs([(by_features[features], sentence) for features, sentence in distinct])
    candidates = {
        (features, sentence): Candidate(
            tuple(inventory.words[token] for token in sentence),
            total / (len(sentence) + 1) ** decoding.normalise,
        )
        for (features, sentence), total in zip(distinct, totals, strict=True)
    }
    lists = [[candidates[key] for key in dict.fromkeys(each)] for each in keys]
    if draws:
        return lists
    found_for = dict(zip(by_features, lists, strict=True))
    return [found_for[act.features] for act in acts]


def _quotas(inventory: Inventory, acts: Sequence[Act], decoding: Decoding) -> Quotas:
    enforce = decoding.enforce_values
    keys = [key for key in inventory.slots if enforce and slot_token(key) in inventory.numbers]
    most = np.array([[0, *(len(act.values.get(key, ())) for key in keys)] for act in acts])
    least = most * [False, *(key in inventory.required for key in keys)]
    tokens = [*map(slot_token, keys)]
    again = [n for n, token in enumerate(tokens, 1) if token + AGAIN in inventory.numbers]
    tokens += [tokens[n - 1] + AGAIN for n in again]
    least, most = np.hstack([least, 0 * most[:, again]]), np.hstack([most, 2 * most[:, again]])
    return Quotas(np.array([UNKNOWN, *inventory.tokens(tuple(tokens))]), least, most)
