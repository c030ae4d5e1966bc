"""Reranking by cost and slot errors (equation 14 of the 2015 paper), and the search for truth."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from jointnlg.acts.models.decoding import Candidate, Proposer
from jointnlg.acts.models.inventory import Inventory
from jointnlg.acts.models.phrasebook import Phrasebook
from jointnlg.acts.settings import MOST_CANDIDATES, Decoding
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import Tokens


class Said(NamedTuple):
    """A template with the act that fills it."""

    template: Tokens
    act: Act
    is_composed: bool = False


def rerank(
    candidates: Iterable[Candidate], act: Act, inventory: Inventory, decoding: Decoding
) -> list[Candidate]:
    """Sort an act's candidates by R of equation 14, best first. A neural cost is F_f + F_b."""
    check = inventory.check(decoding.keywords)

    def cost(each: Candidate) -> float:
        errors, slots = check.count(each.template, each.act or act)
        return each.cost + decoding.slot_penalty * (errors + each.omits) / max(slots, 1)

    return sorted(candidates, key=cost)


def search(
    proposer: Proposer,
    acts: Sequence[Act],
    inventory: Inventory,
    phrasebook: Phrasebook,
    decoding: Decoding,
    rng: np.random.Generator,
) -> list[list[Said]]:
    """Over-generate and rerank, and with ``verify`` keep only the candidates that are judged true.

    Where none is, the search is widened. Where that fails too, a sentence is composed from parts.

    Args:
        proposer: The model.
        acts: The acts, as the inventory planned them.
        inventory: What the model has learnt.
        phrasebook: The parts of its training sentences.
        decoding: The settings of the search.
        rng: The stream for any sampling.

    Returns:
        Each act's templates, best first. An act may have none.
    """

    def best(some: Sequence[Act], settings: Decoding) -> list[list[Said]]:
        found = []
        for act, proposed in zip(some, proposer.propose(some, settings, rng), strict=True):
            ranked = rerank(proposed, act, inventory, settings)
            found.append([Said(x.template, x.act or act) for x in ranked if passes(x, act)])
        return found

    def passes(each: Candidate, act: Act) -> bool:
        if not decoding.verify:
            return True
        is_sound = not each.omits if each.act else inventory.is_sound(act, each.template)
        return is_sound and inventory.is_true(each.act or act, each.template, decoding.keywords)

    found = best(acts, decoding)
    if not decoding.verify:
        return found
    if decoding.widen > 1 and (lacking := [n for n, some in enumerate(found) if not some]):
        wider = min(decoding.candidates * decoding.widen, MOST_CANDIDATES)
        more = best([acts[n] for n in lacking], decoding.changed(candidates=wider))
        for number, some in zip(lacking, more, strict=True):
            found[number] = some
    for act, some in zip(acts, found, strict=True):
        if not some and (composed := phrasebook.compose(act, inventory.lexicon)):
            some.append(Said(composed[1], composed[0], is_composed=True))
    return found
