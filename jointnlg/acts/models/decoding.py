"""Over-generation by beam search or sampling (section 3.5 of the 2015 paper)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from jointnlg.acts.models.inventory import UNKNOWN, Inventory
from jointnlg.acts.settings import Decoding
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import AGAIN, FINAL_MARKS, Tokens, slot_token
from jointnlg.realisers.sclstm.settings import BOUNDARY

Indices = NDArray[np.intp]
Sentence = tuple[int, ...]
_ROWS_AT_ONCE = 2560  # unfinished sentences in one batch
_RUN = 5  # words in a row that a banked beam never repeats
_BRANCHES = 6  # the words that it tries after each sentence, besides the values
_MISPLACED = 6.0  # what it charges for a value after a word that never led up to its slot
_UNMENTIONED = 1.0  # and for a yes/no slot that a whole sentence has no keyword for
_ANSWERS = 30  # the most yes/no slots of an act that it looks for
_HOPELESS = 4.0  # how much more than its best a sentence may cost


class Stepper(Protocol):
    """A batch of unfinished sentences. It begins with one empty sentence for each act."""

    def advance(self, parents: Indices, tokens: Indices) -> NDArray[np.floating]:
        """Keep these sentences, add a token to each, and give the next log probabilities."""


class Quotas(NamedTuple):
    """Says how often a sentence must and may hold certain tokens, by act and token."""

    tokens: Indices
    least: Indices
    most: Indices
    banned: NDArray[np.bool_] | None = None  # by act, for the whole vocabulary
    misplaced: NDArray[np.bool_] | None = None  # by the word before, for each of the tokens
    answers: Indices | None = None  # by act, the bits of the yes/no slots that each word mentions

    def owed(self, owners: Indices, said: Indices) -> Indices:
        """Return how often each sentence must still say each of the tokens."""
        counts = (said[:, :, None] == self.tokens).sum(axis=1)
        return np.asarray(np.maximum(self.least[owners] - counts, 0), np.intp)

    def unmentioned(self, owners: Indices, said: Indices) -> Indices:
        """Return the bits of the yes/no slots for which each sentence has no keyword yet."""
        if self.answers is None:
            return 0 * owners
        wanted = np.bitwise_or.reduce(self.answers, axis=1)[owners]
        return np.asarray(wanted & ~np.bitwise_or.reduce(self.answers[owners[:, None], said], 1))

    def apply(
        self, logs: NDArray[np.floating], owners: Indices, said: Indices, steps_left: int
    ) -> None:
        if self.banned is not None:
            logs[self.banned[owners]] = -np.inf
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


def banked_beam(
    stepper: Stepper, quotas: Quotas, number: int, longest: int, normalise: float
) -> list[list[Sentence]]:
    """Search as ``beam`` does, but keep room for sentences that have said more of their values.

    A plain beam puts an unlikely value off for ever, and loops meanwhile. Here no run of words may
    come twice, and half of the beam is shared among banks of sentences that owe equally many
    values and keywords. That is the dynamic beam allocation of Post and Vilar (2018).
    """
    found: list[list[tuple[float, Sentence]]] = [[] for _ in quotas.least]
    acts = parents = np.arange(len(found))
    said, tokens = np.zeros((len(acts), 0), np.intp), np.full(len(acts), BOUNDARY)
    totals, limits = np.zeros((len(acts), 1), np.float32), np.full(len(acts), np.inf)
    while len(acts):
        width, scale = totals.shape[1], (said.shape[1] + 1) ** -normalise
        owners = acts.repeat(width)
        logs = _constrained(stepper.advance(parents, tokens), quotas, owners, said, longest)
        _ban_repeats(logs, said, quotas.tokens)
        if quotas.misplaced is not None:
            logs[:, quotas.tokens] -= _MISPLACED * quotas.misplaced[tokens]
        logs += totals.reshape(-1, 1)
        costs = _UNMENTIONED * _bits(quotas.unmentioned(owners, said)) - scale * logs[:, BOUNDARY]
        for row in (ended := np.flatnonzero(costs < limits[owners])):
            found[owners[row]].append((costs[row], tuple(said[row].tolist())))
        for act in np.unique(owners[ended]):
            limits[act] = min(_worst(found[act], number), min(found[act])[0] + _HOPELESS)
        logs[:, BOUNDARY] = -np.inf
        parents, tokens, totals = _allocated(logs, quotas, owners, said, width, number)
        going = np.flatnonzero(-scale * totals.max(axis=1) < limits[acts])
        acts, totals = acts[going], totals[going]
        parents, tokens = parents[going].ravel(), tokens[going].ravel()
        said = np.column_stack([said[parents], tokens])
    return [[sentence for _, sentence in sorted(each)[:number]] for each in found]


def _bits(numbers: Indices) -> Indices:
    """Count the bits that are set in each number."""
    places = np.arange(int(numbers.max(initial=0)).bit_length())
    return np.asarray((numbers[..., None] >> places & 1).sum(axis=-1))


def _ban_repeats(logs: NDArray[np.floating], said: Indices, spared: Indices) -> None:
    """Ban each token that would end a run of words for the second time, unless it is a value's."""
    if said.shape[1] >= _RUN:
        runs = sliding_window_view(said, _RUN, axis=1)
        same = (runs[:, :, :-1] == said[:, None, 1 - _RUN :]).all(axis=2)
        rows, places = np.nonzero(same)
        plain = ~np.isin(runs[rows, places], spared).any(axis=1)
        logs[rows[plain], runs[rows, places, -1][plain]] = -np.inf


def _allocated(
    scores: NDArray[np.floating],
    quotas: Quotas,
    owners: Indices,
    said: Indices,
    width: int,
    number: int,
) -> tuple[Indices, Indices, NDArray[np.float32]]:
    """Choose each act's next beam, as the rows of its parents, its tokens and its scores."""
    rows, acts = np.arange(len(scores)), len(scores) // width
    of_values = scores[:, quotas.tokens]
    scores[:, quotas.tokens] = -np.inf
    words, best = _top(scores, max(_BRANCHES, -(-number // width)))
    tokens = np.hstack([words, np.broadcast_to(quotas.tokens, of_values.shape)])
    owed = quotas.owed(owners, said)
    banks = owed.sum(axis=1, keepdims=True) - np.hstack([0 * words, owed > 0])
    if quotas.answers is not None:
        unmentioned = quotas.unmentioned(owners, said)[:, None]
        banks += _bits(unmentioned & ~quotas.answers[owners[:, None], tokens])
    totals = np.hstack([best, of_values]).reshape(acts, -1)
    order = np.argsort(-totals, axis=1, kind="stable")
    banks = np.take_along_axis(banks.reshape(acts, -1), order, 1)
    ranks = sum((banks == x) * (banks == x).cumsum(axis=1) for x in np.unique(banks))
    turns = np.where(np.arange(order.shape[1]) < (number + 1) // 2, 0, ranks)
    turns[np.isneginf(np.take_along_axis(totals, order, 1))] = order.shape[1] + 1
    chosen = np.take_along_axis(order, np.argsort(turns, axis=1, kind="stable")[:, :number], 1)
    parents = rows.repeat(tokens.shape[1])
    return (
        np.take_along_axis(parents.reshape(acts, -1), chosen, 1),
        np.take_along_axis(tokens.reshape(acts, -1), chosen, 1),
        np.take_along_axis(totals, chosen, 1),
    )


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
    if inventory.lexicon:
        acts = [*map(inventory.lexicon.with_known_lengths, acts)]
    kinds = [(act.features, _allowed(inventory, act)) for act in acts]
    alike = dict(zip(kinds, acts, strict=True))
    by_features = {act.features: act for act in acts}
    draws = decoding.search == "sample"
    wanted, number = list(acts if draws else alike.values()), decoding.candidates
    found: list[list[Sentence]] = []
    for start in range(0, len(wanted), size := _ROWS_AT_ONCE // number):
        some = wanted[start : start + size]
        quotas = _quotas(inventory, some, decoding)
        longest = 2 * inventory.longest + len(inventory.features)
        if draws:
            found += sample(stepper(some), quotas, number, longest, rng)
        else:
            find = banked_beam if inventory.lexicon and decoding.enforce_values else beam
            found += find(stepper(some), quotas, number, longest, decoding.normalise)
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
    by_kind = dict(zip(alike, lists, strict=True))
    return [by_kind[kind] for kind in kinds]


def _allowed(inventory: Inventory, act: Act) -> frozenset[int]:
    """Return the cues that the act's topics allow."""
    return frozenset(token for each in act.topics for token in inventory.guarded.get(each, ()))


def _banned(inventory: Inventory, acts: Sequence[Act], keywords: str) -> NDArray[np.bool_]:
    """Mark the cues of the topics, and the keywords of the yes/no slots, that each act lacks."""
    banned = np.zeros((len(acts), len(inventory.words)), bool)
    banned[:, [token for tokens in inventory.guarded.values() for token in tokens]] = True
    for row, act in zip(banned, acts, strict=True):
        row[[*_allowed(inventory, act)]] = False
        for key, words in inventory.check(keywords).keywords.items():
            row[inventory.tokens(tuple(words))] |= all(slot.key != key for slot in act.slots)
    return banned


def _answers(inventory: Inventory, acts: Sequence[Act], keywords: str) -> Indices:
    """Give each yes/no slot of an act a bit, and set it for that slot's keywords."""
    answers = np.zeros((len(acts), len(inventory.words)), np.intp)
    known = inventory.check(keywords).keywords
    for row, act in zip(answers, acts, strict=True):
        keys = sorted(known.keys() & {slot.key for slot in act.slots})
        for bit, key in enumerate(keys[:_ANSWERS]):
            row[inventory.tokens(tuple(known[key]))] |= 1 << bit
    return answers


def _quotas(inventory: Inventory, acts: Sequence[Act], decoding: Decoding) -> Quotas:
    enforce = decoding.enforce_values
    keys = [key for key in inventory.slots if enforce and slot_token(key) in inventory.numbers]
    most = np.array([[0, *(len(act.values.get(key, ())) for key in keys)] for act in acts])
    least = most * [False, *(key in inventory.required for key in keys)]
    tokens = [*map(slot_token, keys)]
    again = [n for n, token in enumerate(tokens, 1) if token + AGAIN in inventory.numbers]
    tokens += [tokens[n - 1] + AGAIN for n in again]
    least, most = np.hstack([least, 0 * most[:, again]]), np.hstack([most, 2 * most[:, again]])
    quotas = Quotas(np.array([UNKNOWN, *inventory.tokens(tuple(tokens))]), least, most)
    if not (enforce and inventory.lexicon):
        return quotas
    misplaced = np.zeros((len(inventory.words), 1 + len(tokens)), bool)
    for column, token in enumerate(tokens, 1):
        if leads := inventory.lexicon.leads.get(token):
            misplaced[:, column] = True
            misplaced[inventory.tokens((*leads, *FINAL_MARKS * ("" in leads))), column] = False
    banned = _banned(inventory, acts, decoding.keywords)
    answers = _answers(inventory, acts, decoding.keywords)
    return quotas._replace(banned=banned, misplaced=misplaced, answers=answers)
