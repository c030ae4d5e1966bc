"""Reranking by cost and slot errors (equation 14 of the 2015 paper), and by the values read."""

from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from jointnlg.acts.models.decoding import Candidate, Proposer
from jointnlg.acts.models.inventory import Inventory
from jointnlg.acts.polarity import PolarityJudge
from jointnlg.acts.settings import MOST_CANDIDATES, Decoding
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import Tokens

_ADDED = 2  # a value that the act lacks is false, and so counts as this many that are left out


class Ranked(NamedTuple):
    """A template with the act that fills it, and what is wrong with it."""

    template: Tokens
    act: Act
    cost: float
    faults: int  # features left out by a stored sentence, and cues of values that the act lacks
    doubts: Set[str]  # values that seem to be left out, added, misplaced or contradicted

    @property
    def errors(self) -> int:
        """Return the weighted number of faults and doubts."""
        added = len(self.doubts - self.act.meanings)
        return self.faults + len(self.doubts) + (_ADDED - 1) * added


def search(
    proposer: Proposer,
    acts: Sequence[Act],
    inventory: Inventory,
    decoding: Decoding,
    rng: np.random.Generator,
) -> list[list[Ranked]]:
    """Over-generate and rerank. A model with a lexicon tries again where its best has an error.

    It first widens the search. If its best is then still false about a slot, it also searches for
    sentences that leave that slot out.

    Args:
        proposer: The model.
        acts: The acts, as the inventory planned them.
        inventory: What the model has learnt.
        decoding: The settings of the search.
        rng: The stream for any sampling.

    Returns:
        Each act's templates, best first.
    """
    proposed = proposer.propose(acts, decoding, rng)
    ranked = rerank(proposed, acts, inventory, decoding)
    is_stored = any(each.act for some in proposed for each in some)  # then there are no more
    if is_stored or not (inventory.lexicon and decoding.slot_penalty and decoding.widen > 1):
        return ranked
    check = inventory.check(decoding.keywords)

    def again(asked: dict[int, Act], settings: Decoding) -> None:
        for n, more in zip(asked, proposer.propose([*asked.values()], settings, rng), strict=True):
            proposed[n] = [*{each.template: each for each in more + proposed[n]}.values()]
        some = [proposed[n] for n in asked], [acts[n] for n in asked]
        for n, better in zip(asked, rerank(*some, inventory, decoding), strict=True):
            ranked[n] = better

    best = {n: some[0] for n, some in enumerate(ranked) if some}
    wrong = [n for n, x in best.items() if x.errors or check.count(x.template, x.act)[0]]
    wider = decoding.changed(candidates=min(decoding.candidates * decoding.widen, MOST_CANDIDATES))
    again({n: acts[n] for n in wrong}, wider)
    fewer = {n: _without_false(acts[n], ranked[n][0].doubts) for n in wrong}
    again({n: act for n, act in fewer.items() if act != acts[n]}, wider)
    return ranked


def _without_false(act: Act, doubts: Set[str]) -> Act:
    """Leave out the unquoted slots for which a sentence was read as giving another value."""
    false = {each.partition("=")[0] for each in doubts - act.meanings}
    kept = (slot for slot in act.slots if not (slot.closed and slot.key in false))
    return replace(act, slots=tuple(kept))


def rerank(
    proposed: Sequence[Sequence[Candidate]],
    acts: Sequence[Act],
    inventory: Inventory,
    decoding: Decoding,
) -> list[list[Ranked]]:
    """Sort each act's candidates by R of equation 14, best first. A neural cost is F_f + F_b."""
    check, lexicon, every = inventory.check(decoding.keywords), inventory.lexicon, []
    for candidates, planned in zip(proposed, acts, strict=True):
        for template, own_cost, own, faults in candidates:
            act = own or planned
            if lexicon:
                template = lexicon.resized(template, act)
                faults += sum(lexicon.is_foreign(word, act) for word in template)
            every.append(Ranked(template, act, own_cost, faults, frozenset()))
    if lexicon and decoding.keywords != "none":
        doubts = lexicon.reader.errors([(each.act, each.template) for each in every])
        judge = PolarityJudge(inventory.keywords["learnt"], inventory.polarity)
        for each, some in zip(every, doubts, strict=True):
            some |= lexicon.misplaced(each.template, each.act)
            some |= judge.contradictions(each.act, each.template)
        every = [each._replace(doubts=x) for each, x in zip(every, doubts, strict=True)]

    def cost(each: Ranked) -> float:
        errors, slots = check.count(each.template, each.act)
        return each.cost + decoding.slot_penalty * (errors + each.errors) / max(slots, 1)

    read = iter(every)
    return [sorted(islice(read, len(some)), key=cost) for some in proposed]
